/** Reads the texts of a table's cells, wherever they lie. */
import type { Deadline } from "../../core/deadline.ts";
import type { TableData, TablePart } from "../../core/driver.ts";
import { descendants } from "../../core/element.ts";
import type { App } from "./app.ts";
import { ariaRole, CALL, PATH } from "./constants.ts";
import { type Node, range, supports } from "./node.ts";
import { readText } from "./text.ts";
import { TreeReader } from "./tree-reader.ts";

/** A table with this many rows and columns is a spreadsheet, most of whose columns are empty. */
const SHEET = { rows: 65_536, columns: 1024 };
/** A spreadsheet is read in blocks of this many columns, until a block ends in `EMPTY_MARGIN` empty ones. */
const SHEET_BLOCK = 256;
const EMPTY_MARGIN = 32;
const MAX_CELL_CHARACTERS = 10_000;
const ROWS_PER_BATCH = 20;

/** Removes the columns at the end that are empty in every row. */
function withoutPadding(rows: string[][]): string[][] {
  const width = rows.reduce((widest, row) => Math.max(widest, row.findLastIndex(Boolean) + 1), 0);
  return rows.map((row) => row.slice(0, width));
}

export async function readTable(
  deadline: Deadline,
  app: App,
  table: Node,
  { from, count, columns: wanted }: TablePart,
): Promise<TableData> {
  const reader = new TreeReader(deadline, app);
  const grid = reader.gridReader(table);
  const [total, width] = await grid.readSize();
  const isSheet = total >= SHEET.rows && width >= SHEET.columns;

  async function cellText(column: number, row?: number): Promise<string> {
    if (isSheet) {
      // A sheet has many cells, so each is read with as few calls as can be.
      const path = await grid.readCellPath(column, row) ?? PATH.none;
      return path === PATH.none
        ? ""
        : await app.call<string>(deadline, path, CALL.text, ["i", 0], ["i", -1]) ?? "";
    }
    const cell = await grid.readCell(column, row);
    if (!cell) return "";
    if (app.toolkit === "atk" && await supports(deadline, app, cell, "text")) {
      return (await readText(deadline, app, cell, MAX_CELL_CHARACTERS)).value ?? "";
    }
    // A cell of a text document is named by its address.
    if (cell.name && !app.usesVcl) return cell.name;
    await reader.readSubtree(cell);
    const paragraphs = cell.children.filter(({ content }) => content !== undefined);
    if (paragraphs.length) return paragraphs.map(({ content }) => content).join("\n");
    return descendants(cell).map(({ name }) => name).filter(Boolean).join(" ") || cell.name;
  }
  const readCells = (columns: number[], row?: number): Promise<string[]> =>
    Promise.all(columns.map((column) => cellText(column, row)));

  const rowIndexes = range(from, Math.max(0, Math.min(count, total - from)));
  const rows: string[][] = rowIndexes.map(() => []);
  const first = wanted?.from ?? 0;
  const end = Math.min(width, first + (wanted?.count ?? width));
  const searchesForEnd = isSheet && !wanted;
  let next = first;
  do {
    const columns = range(next, Math.max(0, Math.min(SHEET_BLOCK, end - next)));
    // A program keeps each requested cell in memory for a while, so rows are read in batches.
    for (let batch = 0; batch < rows.length; batch += ROWS_PER_BATCH) {
      await Promise.all(
        rowIndexes.slice(batch, batch + ROWS_PER_BATCH).map(async (row) => {
          rows[row - from].push(...await readCells(columns, row));
        }),
      );
    }
    next += columns.length;
  } while (next < end && (!searchesForEnd || rows.some((row) => row.slice(-EMPTY_MARGIN).some(Boolean))));
  const hasHeaders = ariaRole(table.role) !== "list" && !isSheet;
  const headers = hasHeaders ? await readCells(range(first, next - first)) : [];
  const data: TableData = { headers: headers.some(Boolean) ? headers : [], rows, total };
  if (wanted) data.firstColumn = first;
  if (searchesForEnd) data.rows = withoutPadding(rows);
  return next < end ? { ...data, columns: width, searchedColumns: next } : data;
}
