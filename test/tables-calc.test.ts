// LibreOffice Calc makes the workbook that is read, and opens the files that are written.
import assert from "node:assert/strict";
import Papa from "papaparse";
import { createAgent } from "../mod.ts";
import { command } from "./support/desktop.ts";
import { tempFolder } from "./support/folder.ts";

/** Comma, double quote, UTF-8, US English; special numbers are detected, and cells are saved as shown. */
const CSV_OPTIONS = "44,34,76,1,,1033,false,true,true";

function convert(folder, file, format, ...flags) {
  const profile = `-env:UserInstallation=file://${folder.at("profile")}`;
  command(
    "soffice",
    profile,
    "--headless",
    ...flags,
    "--convert-to",
    format,
    "--outdir",
    folder.at("calc"),
    folder.at(file),
  );
}

function shownByCalc(folder, file, ...flags) {
  convert(folder, file, `csv:Text - txt - csv (StarCalc):${CSV_OPTIONS}`, ...flags);
  const name = file.replace(/^.*\//, "").replace(/\.\w+$/, ".csv");
  return Papa.parse(folder.read(`calc/${name}`), { delimiter: ",", skipEmptyLines: "greedy" }).data;
}

const agentIn = ({ path }) =>
  createAgent({ cwd: path, permissions: { allow: { read: ["."], write: ["."] } } });

Deno.test("readTable gives the texts that Calc shows for its own workbook", async () => {
  const typed = [
    "2024-02-29",
    "3/4/2024",
    "13:05:00",
    "36:30:00",
    "2024-03-31 02:30:00",
    "12.5%",
    '"$1,234.50"',
    "-$3.00",
    "1.5E+10",
    "TRUE",
    "=1/4",
    '"=""00""&7"',
    "=1/0",
    "-0.5",
  ];
  using folder = tempFolder({
    "a.csv": `Title\n\nkind,value\n${typed.map((text, index) => `k${index},${text}\n`).join("")}`,
  });
  convert(folder, "a.csv", "xlsx", `--infilter=CSV:${CSV_OPTIONS}`);
  const shown = shownByCalc(folder, "calc/a.xlsx").slice(2).map(([kind, value]) => ({ kind, value }));
  assert.deepEqual([shown.length, shown[10].value, shown[11].value], [typed.length, "0.25", "007"]);
  await using agent = agentIn(folder);
  assert.deepEqual(await agent.fs.readTable("calc/a.xlsx"), shown);
});

Deno.test("no text of writeTable becomes a formula in Calc", async () => {
  const texts = ["=1+1", "+1+1", "-1+1", "@SUM(1)", " =1+1", "x;=1+1"];
  using folder = tempFolder();
  await using agent = agentIn(folder);
  const rows = texts.map((text) => ({ "=2+2": text, zip: "007" }));
  await agent.fs.writeTable("a.xlsx", rows);
  assert.deepEqual(shownByCalc(folder, "a.xlsx"), [["=2+2", "zip"], ...rows.map(Object.values)]);
  await agent.fs.writeTable("b.csv", rows);
  const shown = shownByCalc(folder, "b.csv", `--infilter=CSV:${CSV_OPTIONS}`);
  assert.deepEqual(shown.map(([text]) => text.replace(/^'/, "")), ["=2+2", ...texts]);
});
