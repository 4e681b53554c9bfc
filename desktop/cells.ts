/** Finds a cell of a table by its address, or by its row and column, wherever the table is scrolled to. */
import type { Deadline } from "../core/deadline.ts";
import { type CellPosition, descendants, type Element } from "../core/element.ts";
import { AgentError } from "../core/errors.ts";
import { NotYet } from "../core/retry.ts";
import { parseAddress } from "../core/cell-address.ts";
import { type CellQuery, describeCell, describePattern, type Pattern } from "../core/target.ts";
import { nearest, quote } from "../core/text.ts";
import type { Desktop } from "./desktop.ts";
import { describeUnread, isSheet } from "./gaps.ts";
import { describeElement, type Match } from "./match.ts";
import { matchTexts } from "./matching.ts";
import { bodyRowsOf, isTable, tableOf } from "./read-table.ts";
import { readWholeTree } from "./tree.ts";

/** A row is searched for by its text among this many rows. */
const MAX_SEARCHED_ROWS = 20_000;
/** A spreadsheet is searched in blocks of rows, until a whole block is empty. */
const SHEET_BLOCK = 200;
const MAX_SUGGESTIONS = 5;

/** Returns the index of the only list of texts that holds a match. */
function indexOfOnly(kind: "row" | "column", wanted: Pattern, lists: string[][]): number | NotYet {
  const owners = lists.flatMap((texts, index) => texts.map(() => index));
  const texts = lists.flat();
  const hits = [
    ...new Set(matchTexts(wanted, texts).flatMap((isHit, index) => isHit ? [owners[index]] : [])),
  ];
  if (hits.length === 1) return hits[0];
  if (hits.length) {
    throw new AgentError({
      goal: `tell which ${kind} ${describePattern(wanted)} means`,
      found: `${hits.length} match, with the indexes ${hits.slice(0, MAX_SUGGESTIONS).join(", ")}`,
      hint: `Give a text that only one ${kind} has, or its index.`,
    });
  }
  const named = texts.filter(Boolean);
  const suggestions = typeof wanted === "string" ? nearest(wanted, named, MAX_SUGGESTIONS) : [];
  return new NotYet(`no ${kind} has the text ${describePattern(wanted)}`, {
    hint: suggestions.length
      ? `Nearest: ${suggestions.map((text) => quote(text, 80)).join(", ")}`
      : undefined,
  });
}

/** A table without headers, such as a spreadsheet, has them in its first row. */
async function readHeaders(desktop: Desktop, deadline: Deadline, table: Match): Promise<string[] | NotYet> {
  const top = await tableOf(desktop, deadline, table, { from: 0, count: 1 });
  if (top instanceof NotYet) return top;
  return top.headers.length ? top.headers : top.rows[0] ?? [];
}

async function readAllRows(desktop: Desktop, deadline: Deadline, table: Match): Promise<string[][] | NotYet> {
  if (!isSheet(table.element)) {
    const data = await tableOf(desktop, deadline, table, { from: 0, count: MAX_SEARCHED_ROWS });
    if (data instanceof NotYet || data.total <= MAX_SEARCHED_ROWS) {
      return data instanceof NotYet ? data : data.rows;
    }
    throw new AgentError({
      goal: `search the rows of ${describeElement(table.element)}`,
      found: `it has over ${MAX_SEARCHED_ROWS}`,
      hint: "Give the row's index.",
    });
  }
  const headers = await readHeaders(desktop, deadline, table);
  if (headers instanceof NotYet) return headers;
  const columns = headers.length ? { from: 0, count: headers.length } : undefined;
  const rows: string[][] = [];
  do {
    const block = await tableOf(desktop, deadline, table, { from: rows.length, count: SHEET_BLOCK, columns });
    if (block instanceof NotYet) return block;
    rows.push(...block.rows);
  } while (rows.length < MAX_SEARCHED_ROWS && rows.slice(-SHEET_BLOCK).flat().some(Boolean));
  return rows;
}

async function positionOf(
  desktop: Desktop,
  deadline: Deadline,
  table: Match,
  query: CellQuery,
): Promise<CellPosition | NotYet> {
  if (typeof query === "string") return parseAddress(query);
  let { row, column }: { row: Pattern | number | NotYet; column: Pattern | number | NotYet } = query;
  if (typeof query.column !== "number") {
    const headers = await readHeaders(desktop, deadline, table);
    if (headers instanceof NotYet) return headers;
    column = indexOfOnly("column", query.column, headers.map((header) => [header]));
    if (column instanceof NotYet) return column;
  }
  if (typeof query.row !== "number") {
    const rows = await readAllRows(desktop, deadline, table);
    if (rows instanceof NotYet) return rows;
    row = indexOfOnly("row", query.row, rows);
    if (row instanceof NotYet) return row;
  }
  return { row: Number(row), column: Number(column) };
}

function cellAt(table: Element, { row, column }: CellPosition): Element | undefined {
  const placed = descendants(table).filter(({ position }) => position);
  if (placed.length) {
    return placed.find(({ position }) => position!.row === row && position!.column === column);
  }
  // Without positions, the cells can be counted only if none before them is left out.
  const isShifted = [table, ...table.children].some(({ omits }) => omits && omits !== "later rows");
  return isShifted ? undefined : bodyRowsOf(table)[row - (table.page?.from ?? 0)]?.[column];
}

/** Returns the tables that a step for a cell searches: the scopes that are tables, or else those inside them. */
export function tablesIn(scopes: Match[]): Match[] {
  return scopes.flatMap((scope) => {
    if (isTable(scope.element)) return [scope];
    const tables = descendants(scope.element).filter(({ role }) => role === "table" || role === "tree");
    return tables.map((element) => ({ ...scope, element }));
  });
}

export async function findCell(
  desktop: Desktop,
  deadline: Deadline,
  table: Match,
  query: CellQuery,
): Promise<Match | NotYet> {
  const position = await positionOf(desktop, deadline, table, query);
  if (position instanceof NotYet) return position;
  const { window, element: { id } } = table;
  const isSearchedByText = typeof query !== "string" && typeof query.row !== "number";
  // The rows may have moved while their texts were read, so the tree from before that does not serve.
  let element = isSearchedByText ? undefined : cellAt(table.element, position);
  if (element) return { ...table, element };
  const root = await readWholeTree(desktop, deadline, window, { cell: { ...position, table: id } });
  const current = descendants(root).find((other) => other.id === id);
  element = current && cellAt(current, position);
  if (element) return { window, element, root };
  const isCounted = current && !descendants(current).some((inner) => inner.position);
  const unread = isCounted && [current, ...current.children].map(describeUnread).find(Boolean);
  return new NotYet(unread || `${describeElement(table.element)} has no ${describeCell(query)}`, {
    hint: unread ? "Scroll to the row, and find it by its text." : undefined,
  });
}
