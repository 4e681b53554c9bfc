/** Reads one sheet of an XLSX workbook as a table. */
import { parseRange } from "../../core/cell-address.ts";
import { Problem } from "../../core/errors.ts";
import { quote } from "../../core/text.ts";
import { checkCellCount, type GridRow, type Notify, splitAtHeader, toObjects } from "./grid.ts";
import { CellFormatter } from "./xlsx-cells.ts";
import { hasValues, openWorkbook, readSheet, type SheetPart } from "./xlsx-parts.ts";

interface ReadOptions {
  sheet?: string | number;
  headerRow?: number;
  locale?: string;
}

function chooseSheet(sheets: SheetPart[], wanted: ReadOptions["sheet"], notify: Notify): SheetPart {
  const listed = (some: SheetPart[]): string => some.map(({ name }) => quote(name)).join(", ");
  if (wanted === undefined) {
    const [first = sheets[0], ...others] = sheets.filter((sheet) => !sheet.isHidden && hasValues(sheet));
    if (others.length) {
      notify(`the sheet ${quote(first.name)} is read. Give { sheet } for ${listed(others)}.`);
    }
    return first;
  }
  const sheet = typeof wanted === "number"
    ? sheets[wanted]
    : sheets.find(({ name }) => name.trim().toLowerCase() === wanted.trim().toLowerCase());
  if (sheet) return sheet;
  throw new Problem(
    `it has no sheet ${JSON.stringify(wanted)}`,
    `Its sheets are ${listed(sheets)}; indexes count from 0.`,
  );
}

/** A cell that is merged over several rows shows its text for each of them. `grid` goes by the row's index. */
function fillMergedRows(merges: string[], grid: Map<number, GridRow>, header: GridRow): void {
  const lastRow = grid.keys().reduce((last, row) => Math.max(last, row), 0);
  for (const { row, column, rows } of merges.map(parseRange)) {
    const text = grid.get(row)?.cells[column];
    if (row < header.number || text === undefined) continue;
    for (let below = row + 1; below <= Math.min(row + rows - 1, lastRow); below++) {
      const cells = grid.get(below)?.cells;
      if (cells) cells[column] = text;
    }
  }
}

export function readWorkbook(
  bytes: Uint8Array,
  { sheet: wanted, headerRow, locale }: ReadOptions,
  notify: Notify,
): Record<string, string>[] {
  const workbook = openWorkbook(bytes);
  const formatter = new CellFormatter(workbook, locale);
  const grid = new Map<number, GridRow>();
  let cellCount = 0;
  const { hiddenRows, merges } = readSheet(chooseSheet(workbook.sheets, wanted, notify), (cell) => {
    if (!grid.has(cell.row)) grid.set(cell.row, { number: cell.row + 1, cells: [] });
    const { cells } = grid.get(cell.row)!;
    cellCount += Math.max(0, cell.column + 1 - cells.length);
    checkCellCount(cellCount);
    cells[cell.column] = formatter.textOf(cell);
  });
  const { header, rows } = splitAtHeader([...grid.values()], headerRow, notify);
  fillMergedRows(merges, grid, header);
  const shown = rows.filter(({ number }) => !hiddenRows.has(number - 1));
  if (shown.length < rows.length) {
    notify(
      `rows that are hidden or filtered out are left out: ${rows.length - shown.length} of ${rows.length}.`,
    );
  }
  if (formatter.guessedDate) {
    notify(
      `dates such as ${formatter.guessedDate} are given month first. Give { locale } for another order.`,
    );
  }
  return toObjects({ header, rows: shown }, notify);
}
