/** The tools that read and write CSV, TSV and XLSX files. Their libraries load on first use. */
import { extname } from "node:path";
import { z } from "zod";
import { explained, Problem } from "../core/errors.ts";
import { quote } from "../core/text.ts";
import { readRealFile } from "../runtime/disk.ts";
import { type CellValue, checkCellCount, type Notify } from "../runtime/tables/grid.ts";
import { planWrite } from "./file-changes.ts";
import { readablePath } from "./files.ts";
import { fileTool } from "./tool.ts";

const OTHER_SPREADSHEETS = [".xls", ".xlsb", ".ods", ".fods", ".numbers", ".gnumeric"];

const readTable = fileTool.read({
  name: "fs_read_table",
  needs: ["read"],
  description: "Read a CSV, TSV or XLSX file as an object of texts for each row, by header.",
  unlisted: true,
  input: z.strictObject({
    path: z.string(),
    sheet: z.union([z.string(), z.int().min(0)]).optional().describe("its name, or its index from 0"),
    encoding: z.string().optional().describe("of a CSV or TSV file; default UTF-8"),
    separator: z.string().regex(/^[^"\r\n]$/).optional().describe("of a CSV file; by default it is found"),
    headerRow: z.int().min(1).optional().describe("from 1; by default it is found"),
    locale: z.string().optional().describe(
      "in which a workbook's dates and numbers are shown; default en-US",
    ),
  }),
  run: ({ path, ...options }, call): Promise<Record<string, string>[]> =>
    explained(`read the table ${quote(path)}`, async () => {
      const bytes = readRealFile(await readablePath(path, call));
      const notify: Notify = (text) => call.remark({ text: `In ${quote(path)}, ${text}`, warns: true });
      const extension = extname(path).toLowerCase();
      if (OTHER_SPREADSHEETS.includes(extension)) {
        throw new Problem(`${extension} files are not read`, "Save it as XLSX or CSV.");
      }
      if (extension === ".xlsx" || extension === ".xlsm") {
        const { readWorkbook } = await import("../runtime/tables/xlsx-read.ts");
        return readWorkbook(bytes, options, notify);
      }
      const { readCsv } = await import("../runtime/tables/csv.ts");
      return readCsv(bytes, options, notify);
    }),
});

function cellValueOf(row: Record<string, unknown>, name: string, index: number): CellValue {
  const value = Object.hasOwn(row, name) ? row[name] : undefined;
  if (value instanceof Date) return value.toJSON();
  if (typeof value === "string" || typeof value === "boolean" || typeof value === "number") return value;
  if (value === undefined || value === null) return null;
  throw new Problem(`${quote(name)} of rows[${index}] is no text, number or boolean`, "Turn it into a text.");
}

/** The header has every key of any row, in the order in which the keys first appear. */
function gridOf(rows: Record<string, unknown>[], columns: string[] | undefined): CellValue[][] {
  const header = columns ?? [...new Set(rows.values().flatMap(Object.keys))];
  checkCellCount(header.length * rows.length);
  if (!header.length) return [];
  return [
    header,
    ...rows.map((row, index) => header.map((name) => cellValueOf(row, name, index))),
  ];
}

async function encodeTable(path: string, grid: CellValue[][]): Promise<Uint8Array> {
  const extension = extname(path).toLowerCase();
  if (extension === ".xlsx") {
    return await (await import("../runtime/tables/xlsx-write.ts")).writeWorkbook(grid);
  }
  if (extension !== ".csv" && extension !== ".tsv") {
    throw new Problem("its name does not tell the format", "End it in .csv, .tsv or .xlsx.");
  }
  return (await import("../runtime/tables/csv.ts")).writeCsv(grid, extension === ".tsv" ? "\t" : ",");
}

const row = z.custom<Record<string, unknown>>(
  (value) => typeof value === "object" && value !== null && !Array.isArray(value),
  "expected an object whose keys are the headers",
);

const writeTable = fileTool.change({
  name: "fs_write_table",
  needs: ["write"],
  description: "Write objects as the rows of a CSV, TSV or XLSX file, with their keys as the header.",
  unlisted: true,
  input: z.strictObject({
    path: z.string(),
    rows: z.array(row),
    columns: z.array(z.string()).optional().describe("the keys to write, in order; default all"),
  }),
  async plan({ path, rows, columns }, call) {
    const content = await explained(
      `write the table ${quote(path)}`,
      () => encodeTable(path, gridOf(rows, columns)),
    );
    return await planWrite({ path, content, append: false }, call);
  },
});

export const tableTools = [readTable, writeTable];
