import { writeXlsx } from "hucre/xlsx";
import { addressOf } from "../../core/cell-address.ts";
import { Problem } from "../../core/errors.ts";
import type { CellValue } from "./grid.ts";

const MAX_CELL_CHARACTERS = 32_767;

/** A text is stored as a text, so it never becomes a formula and keeps its leading zeros. */
export function writeWorkbook(rows: CellValue[][]): Promise<Uint8Array> {
  for (const [row, cells] of rows.entries()) {
    const column = cells.findIndex((cell) => typeof cell === "string" && cell.length > MAX_CELL_CHARACTERS);
    if (column < 0) continue;
    throw new Problem(
      `the text for ${
        addressOf({ row, column })
      } has over the ${MAX_CELL_CHARACTERS} characters that a cell holds`,
      "Shorten it, or write a CSV file.",
    );
  }
  // In this format `_x0041_` stands for "A", unless its underscore is itself written that way.
  const escape = (cell: CellValue): CellValue =>
    typeof cell === "string" ? cell.replace(/_(?=x[\da-f]{4}_)/gi, "_x005F_") : cell;
  return writeXlsx({ sheets: [{ name: "Sheet1", rows: rows.map((cells) => cells.map(escape)) }] });
}
