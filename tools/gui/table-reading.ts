/** Reads the rows or a range of a table for `gui_read`, and warns of what the texts leave out. */
import { parseRange } from "../../core/cell-address.ts";
import type { TableData, TablePart } from "../../core/driver.ts";
import { CONTROL_ROLES, descendants } from "../../core/element.ts";
import { AgentError } from "../../core/errors.ts";
import { NotYet } from "../../core/retry.ts";
import { describeTarget, type Target } from "../../core/target.ts";
import { quote } from "../../core/text.ts";
import type { Desktop } from "../../desktop/desktop.ts";
import { describeElement } from "../../desktop/match.ts";
import { tableOf } from "../../desktop/read-table.ts";
import { printCells } from "../../desktop/snapshot-lines.ts";
import { showsUndescribedCells } from "../../desktop/vision/sight-gaps.ts";
import type { GuiCall } from "../tool.ts";
import { findElement } from "./target.ts";

const MAX_CELLS = 100_000;

export async function readRows(
  desktop: Desktop,
  call: GuiCall,
  wanted: Target,
  range: TablePart,
): Promise<TableData> {
  const { deadline } = call;
  return await desktop.waitFor(deadline, `read the rows of ${describeTarget(wanted)}`, async () => {
    const match = await findElement(desktop, call, wanted, "read");
    const data = await tableOf(desktop, deadline, match, range);
    if (data instanceof NotYet) return data;
    const { searchedColumns, firstColumn: _, ...table } = data;
    if (!table.rows.length) return table;
    const subject = describeElement(match.element);
    if (table.columns) {
      const text = `Only the first ${
        searchedColumns ?? table.rows[0].length
      } of the ${table.columns} columns of ${subject} were read.`;
      call.remark({ text, warns: true });
    }
    const skipsWidgets = descendants(match.element).some(({ position, children }) =>
      position && children.some(({ role }) => CONTROL_ROLES.has(role)) &&
      table.rows[position.row - range.from]?.[position.column - (range.columns?.from ?? 0)] === ""
    );
    if (skipsWidgets) {
      call.remark({
        text:
          `Some cells of ${subject} read as empty, but hold controls. Read each of those cells by itself.`,
        warns: true,
      });
    } else if (await showsUndescribedCells(desktop, deadline, match)) {
      const text =
        `Some cells of ${subject} read as empty, but show something that the program does not describe.`;
      call.remark({ text, warns: true });
    }
    return table;
  });
}

/** Reads a range such as "A1:E5". A row may be shorter than the range in the table, and is filled up. */
export async function readCells(
  desktop: Desktop,
  call: GuiCall,
  wanted: Target,
  cells: string,
): Promise<string[][]> {
  const { row, column, rows, columns } = parseRange(cells);
  const goal = `read ${quote(cells)} of ${describeTarget(wanted)}`;
  if (rows * columns > MAX_CELLS) {
    throw new AgentError({ goal, found: `it has over ${MAX_CELLS} cells`, hint: "Read it in parts." });
  }
  const table = await readRows(desktop, call, wanted, {
    from: row,
    count: rows,
    columns: { from: column, count: columns },
  });
  if (table.rows.length < rows) throw new AgentError({ goal, found: `it has only ${table.total} rows` });
  if (table.rows.every(({ length }) => length < columns)) {
    throw new AgentError({ goal, found: "it has fewer columns" });
  }
  return table.rows.map((texts) => Array.from({ length: columns }, (_, index) => texts[index] ?? ""));
}

/** A table or a range as one line for each row. Returns `undefined` for any other result of `gui_read`. */
export function printReading(result: unknown): string | undefined {
  if (Array.isArray(result)) return result.map(printCells).join("\n");
  const { headers, rows, total, mayHaveMore } = Object(result) as Partial<TableData>;
  if (!rows) return undefined;
  const lines = [`${rows.length} of ${mayHaveMore ? "at least " : ""}${total} rows`];
  if (headers?.some(Boolean)) lines.push(`Headers: ${printCells(headers)}`);
  return [...lines, ...rows.map(printCells)].join("\n");
}
