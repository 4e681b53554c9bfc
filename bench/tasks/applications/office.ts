/** Tasks in LibreOffice. The documents are flat OpenDocument files, whose XML a check can read as it is. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { assertSame, type Task, type Workspace } from "../task.ts";

const NAMESPACES = ["office", "text", "table", "drawing", "presentation", "style", "svg-compatible"].map((
  name,
) =>
  `xmlns:${
    name.replace("drawing", "draw").replace("-compatible", "")
  }="urn:oasis:names:tc:opendocument:xmlns:${name}:1.0"`
).join(" ");
export const NO_TIPS = `<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Common/Misc"><prop oor:name="ShowTipOfTheDay"><value>false</value></prop></item>
</oor:items>`;

export function document(kind: string, body: string): string {
  return `<?xml version="1.0"?>
<office:document ${NAMESPACES} office:version="1.3" office:mimetype="application/vnd.oasis.opendocument.${kind}">
<office:body><office:${kind}>${body}</office:${kind}></office:body></office:document>`;
}

export function table(name: string, rows: (string | number)[][]): string {
  const cell = (value: string | number): string =>
    `<table:table-cell${
      typeof value === "number" ? ` office:value-type="float" office:value="${value}"` : ""
    }>` +
    `<text:p>${value}</text:p></table:table-cell>`;
  return `<table:table table:name="${name}"><table:table-column table:number-columns-repeated="${
    rows[0].length
  }"/>` +
    `${
      rows.map((row) => `<table:table-row>${row.map(cell).join("")}</table:table-row>`).join("")
    }</table:table>`;
}

function slide(title: string): string {
  return `<draw:page><draw:frame presentation:class="title" svg:x="2cm" svg:y="2cm" svg:width="22cm" svg:height="3cm">` +
    `<draw:text-box><text:p>${title}</text:p></draw:text-box></draw:frame></draw:page>`;
}

const STOCK = Array.from({ length: 200 }, (_, index) => [`part${index}`, index * 37 % 200, 2 + index % 7]);
const HEADERS = ["Item", "Qty", "Price"];
const PARAGRAPHS = [
  "We had a remarkable year, and Acme Ltd knows it.",
  "Outlook",
  ...Array.from({ length: 70 }, (_, index) => `Note ${index + 1} needs no action.`),
  "Acme Ltd will hire two apprentices.",
];
const FILES = {
  Calc: { "stock.fods": document("spreadsheet", table("Sheet1", [HEADERS, ...STOCK])) },
  Writer: {
    "report.fodt": document(
      "text",
      `<text:h text:outline-level="1">Results</text:h>${table("Sums", [["North", "41"], ["South", "17"]])}` +
        PARAGRAPHS.map((text) => `<text:p>${text}</text:p>`).join(""),
    ),
  },
  Impress: {
    "talk.fodp": document("presentation", ["Welcome", "Old figures", "Thanks"].map(slide).join("")),
  },
};

function bodyOf(workspace: Workspace, path: string): string {
  return workspace.read(path).split("<office:body>")[1] ?? "";
}

function paragraphsIn(xml: string): string[] {
  return [...xml.matchAll(/<text:([ph])\b[^>]*(?<!\/)>(.*?)<\/text:\1>/gs)].map(([, , text]) =>
    text.replace(/<.*?>/g, "")
  );
}

function savedRows(workspace: Workspace): string[][] {
  return bodyOf(workspace, "stock.fods").split("</table:table-row>").map((row) =>
    // Equal neighbours are saved as one cell that repeats.
    row.split("<table:table-cell").flatMap((cell) =>
      paragraphsIn(cell).flatMap((text) =>
        Array(Number(/^[^>]*columns-repeated="(\d+)"/.exec(cell)?.[1] ?? 1)).fill(text)
      )
    )
  ).filter(({ length }) => length);
}

function assertRows(workspace: Workspace, expected: (string | number)[][]): void {
  const rows = savedRows(workspace);
  assertSame("the number of rows", rows.length, expected.length);
  for (const [index, row] of expected.entries()) assertSame(`row ${index + 1}`, rows[index], row.map(String));
}

function assertText(workspace: Workspace, change: (text: string) => string): void {
  const expected = ["Results", "North", "41", "South", "17", ...PARAGRAPHS].map(change);
  assertSame("the text", paragraphsIn(bodyOf(workspace, "report.fodt")), expected);
}

function slideTitles(workspace: Workspace): string[] {
  return bodyOf(workspace, "talk.fodp").split("<draw:page ").slice(1).map((page) =>
    paragraphsIn(page)[0] ?? ""
  );
}

function inOffice(program: keyof typeof FILES, task: Pick<Task, "name" | "prompt" | "check">): Task {
  return {
    application: program,
    grants: ["--allow-app=soffice", "--allow-write=."],
    files: FILES[program],
    setUp({ env }) {
      const profile = join(env.XDG_CONFIG_HOME, "libreoffice/4/user");
      Deno.mkdirSync(profile, { recursive: true });
      Deno.writeTextFileSync(join(profile, "registrymodifications.xcu"), NO_TIPS);
    },
    open: ["soffice", "--norestore", "--nologo", ...Object.keys(FILES[program])],
    ...task,
  };
}

export const OFFICE: Task[] = [
  inOffice("Calc", {
    name: "calc-formulas",
    prompt:
      'In the open sheet, add a column "Total" with formulas for Qty times Price of the first three parts. Save it.',
    check(workspace) {
      const rows = STOCK.map((row, index) => index < 3 ? [...row, Number(row[1]) * Number(row[2])] : row);
      assertRows(workspace, [[...HEADERS, "Total"], ...rows]);
      assertSame("the formulas", workspace.read("stock.fods").match(/table:formula=/g)?.length, 3);
    },
  }),
  inOffice("Calc", {
    name: "calc-far-cell",
    prompt: "In the open sheet, set the Qty of part180 to 999, and save it.",
    check: (workspace) => assertRows(workspace, [HEADERS, ...STOCK.with(180, STOCK[180].with(1, 999))]),
  }),
  inOffice("Calc", {
    name: "calc-sort",
    prompt: "Sort the open sheet by Qty, the largest first, and save it.",
    check: (workspace) =>
      assertRows(workspace, [HEADERS, ...STOCK.toSorted((a, b) => Number(b[1]) - Number(a[1]))]),
  }),
  inOffice("Calc", {
    name: "calc-rename-sheet",
    prompt: 'Name the open sheet\'s tab "Lager 2031", and save the file as ~/lager.fods.',
    check: (workspace) =>
      assert.ok(workspace.read("lager.fods").includes('table:name="Lager 2031"'), "no such tab"),
  }),
  inOffice("Writer", {
    name: "writer-bold-word",
    prompt: 'In the open report, make the word "apprentices" on the last page bold, and save it.',
    check(workspace) {
      assertText(workspace, (text) => text);
      const spans = [...bodyOf(workspace, "report.fodt").matchAll(/<text:span[^>]*>([^<]*)</g)];
      assertSame("the styled words", spans.map(([, text]) => text), ["apprentices"]);
      assert.match(workspace.read("report.fodt"), /"T1"[^]{0,200}font-weight="bold"/, "the word is not bold");
    },
  }),
  inOffice("Writer", {
    name: "writer-replace",
    prompt: 'In the open report, replace every "Acme Ltd" by "Borealis GmbH", and save it.',
    check: (workspace) => assertText(workspace, (text) => text.replace("Acme Ltd", "Borealis GmbH")),
  }),
  inOffice("Writer", {
    name: "writer-table-cell",
    prompt: "In the table of the open report, change the figure for South to 23, and save it.",
    check: (workspace) => assertText(workspace, (text) => text === "17" ? "23" : text),
  }),
  inOffice("Writer", {
    name: "writer-heading",
    prompt: 'In the open report, give the line "Outlook" the style Heading 2, and save it.',
    check(workspace) {
      assertText(workspace, (text) => text);
      const headings =
        bodyOf(workspace, "report.fodt").match(/<text:h [^>]*outline-level="2".*?<\/text:h>/g) ?? [];
      assertSame("the headings of level 2", headings.flatMap(paragraphsIn), ["Outlook"]);
    },
  }),
  inOffice("Impress", {
    name: "impress-title",
    prompt: 'Change the title of the first slide of the open talk to "Good morning", and save it.',
    check: (workspace) =>
      assertSame("the titles", slideTitles(workspace), ["Good morning", "Old figures", "Thanks"]),
  }),
  inOffice("Impress", {
    name: "impress-delete-slide",
    prompt: "Delete the second slide of the open talk, and save it.",
    check: (workspace) => assertSame("the titles", slideTitles(workspace), ["Welcome", "Thanks"]),
  }),
  inOffice("Impress", {
    name: "impress-export-pdf",
    prompt: "Export the open talk as ~/talk.pdf.",
    check: (workspace) =>
      assertSame("the pages", workspace.read("talk.pdf").match(/\/Type\/Page\b/g)?.length, 3),
  }),
];
