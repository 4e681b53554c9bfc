/** A rectangle of a table's cells, which is read in one call and filled cell by cell. */
import { addressOf, parseRange } from "../core/cell-address.ts";
import { AgentError } from "../core/errors.ts";
import { quote } from "../core/text.ts";
import type { ActionResult, CellRange, Locator, Timed } from "./types.ts";

interface Table {
  read(options?: Timed): Promise<string[][]>;
  cell(address: string): Locator;
}

export function createRange(cells: string, table: Table): CellRange {
  const { row, column, rows: height, columns: width } = parseRange(String(cells));
  return {
    values: (options) => table.read(options),
    async fill(rows, options) {
      const isValue = (value: unknown): boolean => typeof value === "string" || Number.isFinite(value);
      const fits = Array.isArray(rows) && rows.length === height &&
        rows.every((values) =>
          Array.isArray(values) && values.length === width && [...values].every(isValue)
        );
      if (!fits) {
        throw new AgentError({
          goal: `fill ${quote(cells)}`,
          found: `expected ${height} rows of ${width} texts or numbers`,
          code: "usage",
        });
      }
      const results: ActionResult[] = [];
      for (const [down, values] of rows.entries()) {
        for (const [across, value] of values.entries()) {
          const address = addressOf({ row: row + down, column: column + across });
          results.push(await table.cell(address).fill(String(value), options));
        }
      }
      return results.find(({ effect }) => effect !== "confirmed") ?? results[0];
    },
  };
}
