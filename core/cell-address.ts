/** Addresses of cells and ranges as spreadsheets write them, such as `B150` and `A1:E5`. */
import type { CellPosition } from "./element.ts";
import { AgentError } from "./errors.ts";
import { quote } from "./text.ts";

const ADDRESS = /^\$?([A-Z]{1,3})\$?([1-9]\d{0,7})$/i;
const LETTERS = 26;
const CODE_OF_A = 65;

export interface CellRange extends CellPosition {
  rows: number;
  columns: number;
}

export function parseAddress(address: string): CellPosition {
  const [, letters, digits] = ADDRESS.exec(address.trim()) ?? [];
  if (!letters) {
    throw new AgentError({
      goal: `use ${quote(address)} as the address of a cell`,
      found: "expected a column's letters and a row's number, as in B150",
      code: "usage",
    });
  }
  const number = [...letters.toUpperCase()].reduce(
    (sum, letter) => sum * LETTERS + letter.charCodeAt(0) - CODE_OF_A + 1,
    0,
  );
  return { row: Number(digits) - 1, column: number - 1 };
}

/** The corners may come in any order, and one address alone is a range of one cell. */
export function parseRange(range: string): CellRange {
  const [first, ...rest] = range.split(":");
  const [a, b] = [parseAddress(first), parseAddress(rest.length ? rest.join(":") : first)];
  return {
    row: Math.min(a.row, b.row),
    column: Math.min(a.column, b.column),
    rows: Math.abs(a.row - b.row) + 1,
    columns: Math.abs(a.column - b.column) + 1,
  };
}

export function columnLetters(column: number): string {
  const last = String.fromCharCode(CODE_OF_A + column % LETTERS);
  return column < LETTERS ? last : columnLetters(Math.floor(column / LETTERS) - 1) + last;
}

export function addressOf({ row, column }: CellPosition): string {
  return `${columnLetters(column)}${row + 1}`;
}
