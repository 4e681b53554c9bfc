// Reads and writes tables. test/tables-calc.test.ts holds both to what a real spreadsheet shows.
import assert from "node:assert/strict";
import * as fc from "fast-check";
import { strToU8, unzipSync, zipSync } from "fflate";
import { writeXlsx } from "hucre/xlsx";
import { createAgent } from "../mod.ts";
import { tempFolder } from "./support/folder.ts";

function withFiles(files = {}) {
  const folder = tempFolder(files);
  const notices = [];
  const permissions = { allow: { read: ["."], write: ["."] } };
  const agent = createAgent({
    cwd: folder.path,
    permissions,
    yes: true,
    onNotice: (line) => notices.push(line),
  });
  return {
    ...{ folder, notices, fs: agent.fs },
    async [Symbol.asyncDispose]() {
      await agent.close();
      folder[Symbol.dispose]();
    },
  };
}

const ROWS = [{ zip: "00731", name: "Müller, Jo", amount: "1,50" }, {
  zip: "10115",
  name: "张三",
  amount: "",
}];
const CLEAN = 'zip,name,amount\n00731,"Müller, Jo","1,50"\n10115,张三,\n';
const SEMICOLONS = "zip;name;amount\n00731;Müller, Jo;1,50\n10115;张三;\n";

const SAVED_FORMS = {
  clean: CLEAN,
  semicolons: SEMICOLONS,
  tabs: SEMICOLONS.replaceAll(";", "\t"),
  bars: SEMICOLONS.replaceAll(";", "|"),
  "BOM and CRLF": `\ufeff${CLEAN.replaceAll("\n", "\r\n")}`,
  "mixed line ends": CLEAN.replace("\n", "\r\n").replace(/\n$/, "\r"),
  "a line that names the separator": `sep=;\n${SEMICOLONS}`,
  "empty rows": `\n;;\n${SEMICOLONS.replaceAll("\n", "\n;;\n\n")}`,
  "a title": `Orders, March\n\n${SEMICOLONS}`,
  "a padded title and a date": `Orders,,\nExported:,2024-03-01,\n,,\n${CLEAN}`,
  comments: `# made by hand, twice\n${CLEAN}# the end\n`,
  "spaces around headers": CLEAN.replace("zip,name", " zip ,name "),
  "spaces after separators": SEMICOLONS.replaceAll(";", "; "),
  "an empty first and last column": SEMICOLONS.replace(/^.+/gm, ";$&;"),
  "a short last row": CLEAN.replace(/,\n$/, ""),
  "a text kept by a formula": CLEAN.replace("00731", '"=""00731"""'),
};

Deno.test("readTable: a CSV file as people save it reads like a clean one", async () => {
  for (const [form, text] of Object.entries(SAVED_FORMS)) {
    await using place = withFiles({ "订单 1.CSV": text });
    assert.deepEqual(await place.fs.readTable("订单 1.CSV"), ROWS, form);
    assert.equal(place.notices.length > 0, /title|comments/.test(form), form);
  }
});

Deno.test("readTable: odd but clear tables keep all their data", async () => {
  const cases = [
    ["id\n1\n2;3\n4\n", [{ id: "1" }, { id: "2;3" }, { id: "4" }]],
    ["a,b\n", []],
    ["Customer:,Acme\n\na,b\n1,2\n", [{ a: "1", b: "2" }]],
    ["#,b\n#1,x\n", [{ "#": "#1", b: "x" }]],
    [",a,b\n0,x,y\n", [{ "column A": "0", a: "x", b: "y" }]],
    ["Title\na,b\n1,\n2,\n3,\n", ["1", "2", "3"].map((a) => ({ a, b: "" }))],
    ['a,b\n"x\r\ny",12" nail\n', [{ a: "x\ny", b: '12" nail' }]],
    ["__proto__,b\n1,2\n", [JSON.parse('{"__proto__":"1","b":"2"}')]],
  ];
  for (const [text, rows] of cases) {
    await using place = withFiles({ "a.csv": text });
    assert.deepEqual(await place.fs.readTable("a.csv"), rows, text);
  }
});

Deno.test("readTable: a row of totals is kept, and pointed out", async () => {
  await using place = withFiles({ "a.csv": "name,amount\nAnn,1\nTotal:,1\n" });
  assert.equal((await place.fs.readTable("a.csv")).length, 2);
  assert.match(place.notices.join(), /row 3 looks like a total/);
});

Deno.test("readTable: a file that could be misread gives its cause, and an option reads it", async () => {
  const latin = Uint8Array.from("a\nMü", (char) => char.charCodeAt(0));
  const cases = [
    ["a.csv", latin, /not UTF-8/, { encoding: "windows-1252" }, [{ a: "Mü" }]],
    ["a.csv", Uint8Array.of(255, 254, 97, 0, 10, 0, 49, 0), /not UTF-8/, { encoding: "utf-16" }, [{
      a: "1",
    }]],
    ["a.csv", "From,2024\na,b,c\n1,2,3\n", /row 1 .* title or the header/, { headerRow: 2 }, [{
      a: "1",
      b: "2",
      c: "3",
    }]],
    ["a.csv", "Amount\n1,50\n2,50\n", /holds a number/, { separator: ";" }, [{ Amount: "1,50" }, {
      Amount: "2,50",
    }]],
    ["a.csv", "Name\nLee, Ann\nWu, Bo\n", /one column/, { separator: ";" }, [{ Name: "Lee, Ann" }, {
      Name: "Wu, Bo",
    }]],
    ["a.csv", "a,b\n1,2\nSmith, Jo,3\n4,5\n", /row 3 has 3 cells/],
    ["a.csv", 'a,b\n1,"2\n3,4\n', /in row 2 a quoted text/],
    ["a.csv", "a,b,a\n1,2,3\n", /columns A and C .* same header/],
    ["a.csv", "\n\n", /empty/],
    ["a.xlsx", "a,b\n", /cannot be read as an XLSX/],
    ["a.ods", "PK", /\.ods files are not read/],
    ["a.csv", "1,".repeat(999).concat("1\n").repeat(2100), /over the limit of 2000000 cells/],
    ["a.xlsx", zipSync({ "xl/a.xml": new Uint8Array(129 << 20) }, { level: 1 }), /unpacks to over the limit/],
  ];
  for (const [name, content, found, options, rows] of cases) {
    await using place = withFiles({ [name]: content });
    await assert.rejects(place.fs.readTable(name), { found });
    if (options) assert.deepEqual(await place.fs.readTable(name, options), rows);
  }
});

/** `edit` may change the XML of each part. */
async function workbook(sheets, edit) {
  const parts = Object.entries(unzipSync(await writeXlsx({ sheets })));
  return zipSync(
    Object.fromEntries(parts.map(([name, part]) => [name, strToU8(edit(new TextDecoder().decode(part)))])),
  );
}

Deno.test("readTable: a workbook's other sheets, hidden rows and dates of the user's country are told", async () => {
  const date = { value: new Date("2024-02-01T00:00:00Z"), style: { numFmt: "m/d/yyyy" } };
  await using place = withFiles({
    "a.xlsx": await workbook([
      { name: "Lists", hidden: true, rows: [["x"], ["y"]] },
      {
        name: "March",
        rows: [["team", "day", "code"], ["Red", null, 4006381333931], [null, null, 0.1 + 0.2], [
          "Blue",
          null,
          3,
        ]],
        cells: new Map([["1,1", date]]),
        merges: [{ startRow: 1, endRow: 2, startCol: 0, endCol: 0 }],
        rowDefs: new Map([[3, { hidden: true }]]),
      },
      {
        name: "April",
        rows: [["a"]],
        cells: new Map([["1,0", { value: 1234, style: { numFmt: "#,##0 [$€-407]" } }]]),
      },
    ], (xml) => xml.replace('<xf numFmtId="164"', '<xf numFmtId="14"')),
    "formula.xlsx": await workbook(
      [{ name: "A", rows: [["a"], [7]] }],
      (xml) => xml.replace("<v>7</v>", "<f>3+4</f>"),
    ),
  });
  assert.deepEqual(await place.fs.readTable("a.xlsx"), [
    { team: "Red", day: "2/1/2024", code: "4006381333931" },
    { team: "Red", day: "", code: "0.3" },
  ]);
  assert.match(place.notices.join("\n"), /"March" is read.*"April"[^]*hidden.* 1 of 3[^]*month first/);
  const german = await place.fs.readTable("a.xlsx", { locale: "de-DE" });
  assert.deepEqual([german[0].day, german[1].code], ["01.02.2024", "0,3"]);
  assert.deepEqual(await place.fs.readTable("a.xlsx", { sheet: "april" }), [{ a: "1,234 €" }]);
  await assert.rejects(place.fs.readTable("a.xlsx", { sheet: "May" }), { hint: /"March", "April"/ });
  await assert.rejects(place.fs.readTable("formula.xlsx"), { found: /formula in A2 has no stored result/ });
});

Deno.test("readTable: a workbook reads the same in the forms that other programs write", async () => {
  const link = (id, type, target) =>
    `<Relationship Id="${id}" Type="http://purl.oclc.org/${type}" Target="${target}"/>`;
  const parts = {
    "_rels/.rels": `<Relationships>${link("a", "officeDocument", "book/main.xml")}</Relationships>`,
    "book/_rels/main.xml.rels": `<Relationships>${link("s", "worksheet", "/Book/One.xml")}${
      link("t", "sharedStrings", "texts.xml")
    }${link("u", "styles", "styles.xml")}</Relationships>`,
    "book/main.xml":
      '<x:workbook><x:workbookPr date1904="true"/><x:sheet name="A &amp; B" rel:id="s"/></x:workbook>',
    "book/texts.xml":
      '<sst><si><r><t>東</t></r><r><t xml:space="preserve">京 </t></r><rPh><t>トウキョウ</t></rPh></si></sst>',
    "book/styles.xml":
      `<styleSheet><numFmts><numFmt numFmtId="164" formatCode="00000"/></numFmts><cellStyleXfs><xf numFmtId="9"/></cellStyleXfs>
      <cellXfs><xf/><xf numFmtId="164"/><xf numFmtId="14"/><xf numFmtId="46"/></cellXfs></styleSheet>`,
    "book/one.xml": `<x:worksheet><x:row><x:c t="inlineStr"><x:is><x:t>value</x:t></x:is></x:c></x:row>${
      [
        't="s"><x:v>0</x:v>',
        't="inlineStr"><x:is><x:t>&#128512;&lt;a_x000D_\nb</x:t></x:is>',
        's="1"><x:v>731</x:v>',
        's="2"><x:v>0</x:v>',
        's="3"><x:v>1.5</x:v>',
        't="d" s="2"><x:v>2024-02-29T00:00:00</x:v>',
        't="b"><x:v>0</x:v>',
        't="str"><x:f>""</x:f><x:v></x:v>',
        't="e"><x:f>NA()</x:f><x:v>#N/A</x:v>',
      ].map((cell) => `<x:row><x:c ${cell}</x:c></x:row>`).join("\n")
    }</x:worksheet>`,
  };
  const bytes = zipSync(Object.fromEntries(Object.entries(parts).map(([name, xml]) => [name, strToU8(xml)])));
  await using place = withFiles({ "a.xlsx": bytes });
  assert.deepEqual(
    (await place.fs.readTable("a.xlsx", { sheet: "A & B" })).map(({ value }) => value),
    ["東京 ", "😀<a\nb", "00731", "1/1/1904", "36:00:00", "2/29/2024", "FALSE", "#N/A"],
  );
});

Deno.test("writeTable: any texts read back the same from each format", async () => {
  await using place = withFiles();
  const piece = fc.constantFrom(
    "=",
    "+",
    "-",
    "@",
    "'",
    '"',
    ",",
    ";",
    "\t",
    "\n",
    "#",
    " ",
    "1",
    "a",
    "张",
    "<",
    "&",
    "_x0041_",
  );
  const text = fc.array(piece, { maxLength: 5 }).map((pieces) => pieces.join(""));
  const row = fc.record({ first: text, second: text }).map((cells) => ({ ...cells, last: "x" }));
  const property = fc.asyncProperty(fc.array(row, { minLength: 1, maxLength: 4 }), async (rows) => {
    for (const name of ["a.csv", "a.tsv", "a.xlsx"]) {
      await place.fs.writeTable(name, rows);
      assert.deepEqual(await place.fs.readTable(name), rows, name);
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 150 });
});

Deno.test("writeTable: the header has all keys, no value is lost, and the grants apply", async () => {
  await using place = withFiles({ "old.csv": "kept" });
  await place.fs.writeTable("out/a.csv", [{ a: -1.5, b: null }, { c: true, a: NaN, b: "+49 30" }]);
  assert.equal(place.folder.read("out/a.csv"), "a,b,c\r\n-1.5,,\r\nNaN,'+49 30,true\r\n");
  await place.fs.writeTable("out/a.csv", [], { columns: ["é"] });
  assert.equal(place.folder.read("out/a.csv"), "\ufeffé\r\n");
  await assert.rejects(place.fs.writeTable("old.csv", [{ a: {} }]), { found: /"a" of rows\[0\]/ });
  await assert.rejects(place.fs.writeTable("a.txt", [{ a: 1 }]), { hint: /\.csv/ });
  assert.equal(place.folder.read("old.csv"), "kept");
  assert.deepEqual(await Promise.all(["old.csv", "out", "none", "old.csv/x"].map(place.fs.exists)), [
    true,
    true,
    false,
    false,
  ]);
  for (const use of [place.fs.exists, place.fs.readTable, (path) => place.fs.writeTable(path, [])]) {
    await assert.rejects(use("../outside.csv"), { code: "denied" });
  }
});
