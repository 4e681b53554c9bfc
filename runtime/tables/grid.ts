/** Finds the header among the rows of a sheet or a CSV file, and makes an object of each row below it. */
import { columnLetters } from "../../core/cell-address.ts";
import { Problem } from "../../core/errors.ts";
import { quote } from "../../core/text.ts";
import { MAX_TABLE_CELLS } from "../limits.ts";

export interface GridRow {
  /** The number that a spreadsheet shows beside the row, counted from 1. */
  number: number;
  cells: string[];
}

/** Receives what a person should know about how a file was read or written. */
export type Notify = (text: string) => void;

/** A value that can be written to a cell. */
export type CellValue = string | number | boolean | null;

/** So many rows from the start show which columns a table has. */
const SAMPLE_ROWS = 100;
/** A table has one column if none of these first rows has two cells, and most other rows do not either. */
const FIRST_ROWS = 6;

const NUMBER = /^\s*[+-]?\d[\d.,]*\s*$/;
const TOTAL_LABEL = /^((grand )?totals?|sum|summe|gesamt|合计|总计|合計)[:：]?$/i;

function isFilled(cell: string | undefined): boolean {
  return cell !== undefined && cell.trim() !== "";
}

function countFilled({ cells }: GridRow): number {
  return cells.filter(isFilled).length;
}

export function checkCellCount(count: number): void {
  if (count <= MAX_TABLE_CELLS) return;
  throw new Problem(
    `the table is over the limit of ${MAX_TABLE_CELLS} cells`,
    "Split it into several files.",
  );
}

/** Whether the row states one fact about the table, as "Customer:" and a name do. */
function isCaption({ cells }: GridRow): boolean {
  const [label, value, ...others] = cells.filter(isFilled).map((cell) => /[:：]$/.test(cell.trim()));
  return label && value === false && others.length === 0;
}

/** The header is the first row that has a name for every column that most rows fill. */
function findHeader(rows: GridRow[]): GridRow {
  const sample = rows.slice(Math.max(0, rows.findIndex((row) => !isCaption(row)))).slice(0, SAMPLE_ROWS);
  const wide = sample.filter((row) => countFilled(row) > 1);
  const hasOneColumn = sample.indexOf(wide[0]) >= FIRST_ROWS && wide.length < sample.length / 2;
  if (!wide.length || hasOneColumn) return sample[0];
  const width = Math.max(...wide.map(({ cells }) => cells.length));
  const usualColumns = [...Array(width).keys()].filter((column) =>
    wide.filter(({ cells }) => isFilled(cells[column])).length > wide.length / 2
  );
  // The first column often has no name, as when it numbers the rows.
  const namesAll = ({ cells }: GridRow): boolean =>
    usualColumns.slice(1).every((column) => isFilled(cells[column]));
  const hasOnlyNumbering = ({ cells }: GridRow): boolean => width === 2 && !isFilled(cells[0]);
  let header = sample.find((row) => namesAll(row) && (countFilled(row) > 1 || hasOnlyNumbering(row))) ??
    wide[0];
  // A line such as "Exported:, 1 March" can fill the usual columns too, but the real header below it is wider.
  for (const next of sample.slice(sample.indexOf(header) + 1, FIRST_ROWS)) {
    if (!isFilled(header.cells[0]) || countFilled(next) <= countFilled(header)) break;
    header = next;
  }
  const above = rows[rows.indexOf(header) - 1];
  const mayBeHeader = above?.number === header.number - 1 && !isCaption(above) && countFilled(above) > 1 &&
    countFilled(above) * 2 >= countFilled(header);
  if (mayBeHeader) {
    throw new Problem(
      `row ${above.number} has fewer cells than the rows below it, so it may be a title or the header`,
      `Give { headerRow: ${above.number} } or { headerRow: ${header.number} }.`,
    );
  }
  return header;
}

function chooseHeader(rows: GridRow[], headerRow: number | undefined, notify: Notify): GridRow {
  if (headerRow !== undefined) {
    const header = rows.find(({ number }) => number === headerRow);
    if (header) return header;
    throw new Problem(`row ${headerRow} is empty`, "Count headerRow from 1, as a spreadsheet does.");
  }
  const header = findHeader(rows);
  if (header === rows[0]) return header;
  const names = header.cells.filter(isFilled);
  if (names.some((name) => NUMBER.test(name))) {
    throw new Problem(
      `row ${header.number} would be the header, but it holds a number`,
      'Give { headerRow }. For a CSV file with one column and decimal commas, give { separator: ";" }.',
    );
  }
  notify(
    `row ${header.number}, which starts with ${
      quote(names[0], 40)
    }, is taken as the header. The rows above it are left out.`,
  );
  return header;
}

/** Returns the name of each column that has a header or any data, by its index. */
function nameColumns(header: GridRow, rows: GridRow[], notify: Notify): [number, string][] {
  const width = rows.reduce((most, { cells }) => Math.max(most, cells.length), header.cells.length);
  const names = new Map<string, number>();
  for (let column = 0; column < width; column++) {
    let name = header.cells[column]?.trim();
    if (!name && !rows.some(({ cells }) => isFilled(cells[column]))) continue;
    if (!name) {
      name = `column ${columnLetters(column)}`;
      notify(`${name} has no header, so its cells go by the name ${quote(name)}.`);
    }
    const twin = names.get(name);
    if (twin !== undefined) {
      throw new Problem(
        `columns ${columnLetters(twin)} and ${
          columnLetters(column)
        } of row ${header.number} have the same header, ${quote(name)}`,
        "Rename one, or give { headerRow } if another row is the header.",
      );
    }
    names.set(name, column);
  }
  return [...names].map(([name, column]) => [column, name]);
}

/** Splits the rows into the header and the data, and leaves out empty rows and those above the header. */
export function splitAtHeader(
  grid: GridRow[],
  headerRow: number | undefined,
  notify: Notify,
): { header: GridRow; rows: GridRow[] } {
  const rows = grid.filter(({ cells }) => cells.some(isFilled));
  if (!rows.length) throw new Problem("it is empty", "A table needs at least a row of headers.");
  const header = chooseHeader(rows, headerRow, notify);
  return { header, rows: rows.slice(rows.indexOf(header) + 1) };
}

export function toObjects(
  { header, rows }: { header: GridRow; rows: GridRow[] },
  notify: Notify,
): Record<string, string>[] {
  const columns = nameColumns(header, rows, notify);
  checkCellCount(columns.length * rows.length);
  const last = rows.at(-1);
  if (last && TOTAL_LABEL.test(last.cells.find(isFilled)!.trim())) {
    notify(`row ${last.number} looks like a total, and is given like any other row.`);
  }
  return rows.map(({ cells }) =>
    Object.fromEntries(columns.map(([index, name]) => [name, cells[index] ?? ""]))
  );
}
