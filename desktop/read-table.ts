/** Reads the rows of a table or a list, also those that its program has yet to load. */
import type { Deadline } from "../core/deadline.ts";
import type { TableData, TablePart } from "../core/driver.ts";
import { descendants, type Element } from "../core/element.ts";
import { AgentError } from "../core/errors.ts";
import { NotYet } from "../core/retry.ts";
import type { Desktop } from "./desktop.ts";
import { fetchAllRows, hasAllRows } from "./fetch-rows.ts";
import { describeUnread } from "./gaps.ts";
import { describeElement, type Match } from "./match.ts";
import { hasRole } from "./matching.ts";
import { readAgainWhole, textOf } from "./read.ts";
import { reusesRows, scrollThrough } from "./scroll-through.ts";

export function isTable({ role }: Element): boolean {
  return ["table", "tree", "list", "listbox"].includes(role);
}

/** The cells of each row. In a list or tree without rows, each item counts as a row of one cell. */
function cellsByRow(table: Element): Element[][] {
  const elements = descendants(table);
  const rows = elements.filter((element) => hasRole(element, "row"));
  if (rows.length) return rows.map(({ children }) => children);
  return elements.filter(({ role }) => ["listitem", "option", "treeitem"].includes(role)).map((
    item,
  ) => [item]);
}

function isHeaderRow(cells: Element[] = []): boolean {
  return cells.some(({ role }) => role === "columnheader");
}

export function bodyRowsOf(table: Element): Element[][] {
  const rows = cellsByRow(table);
  return isHeaderRow(rows[0]) ? rows.slice(1) : rows;
}

function textsOf(desktop: Desktop, deadline: Deadline, rows: Element[][]): Promise<string[][]> {
  return Promise.all(rows.map((cells) => Promise.all(cells.map((cell) => textOf(desktop, deadline, cell)))));
}

async function rowsInTree(
  desktop: Desktop,
  deadline: Deadline,
  element: Element,
  { from, count }: TablePart,
): Promise<TableData> {
  if (!isTable(element)) {
    throw new AgentError({
      goal: `read rows of ${describeElement(element)}`,
      found: "it is no table or list",
    });
  }
  const [firstRow] = cellsByRow(element);
  const bodyRows = bodyRowsOf(element);
  const [headers] = await textsOf(desktop, deadline, [isHeaderRow(firstRow) ? firstRow : []]);
  return {
    headers,
    rows: await textsOf(desktop, deadline, bodyRows.slice(from, from + count)),
    total: element.page?.total ?? bodyRows.length,
  };
}

/** Reads rows from the top until there are `wanted` of them, or the list ends. */
async function rowsByScrolling(
  desktop: Desktop,
  deadline: Deadline,
  match: Match,
  wanted: number,
): Promise<string[][] | NotYet> {
  const rows: string[][] = [];
  const notScrolled = await scrollThrough(desktop, deadline, match, {
    rowsOf: bodyRowsOf,
    async visit(added) {
      rows.push(...await textsOf(desktop, deadline, added));
      return rows.length >= wanted;
    },
  });
  return notScrolled ?? rows;
}

/** Reads a range of rows, and throws if the program does not describe all of that range. */
async function readRows(
  desktop: Desktop,
  deadline: Deadline,
  match: Match,
  range: TablePart,
): Promise<TableData | NotYet> {
  let { element } = match;
  const goal = `read the rows of ${describeElement(element)}`;
  const loading = [element, ...descendants(match.root ?? element)].find((other) =>
    other.busy && (other === element || descendants(other).includes(element))
  );
  if (loading) return new NotYet(`${describeElement(loading)} is still loading`);
  const end = range.from + range.count;
  let hasAll = hasAllRows(desktop, element);
  if (!hasAll && end > element.fetchesOnScroll!.total) {
    hasAll = await fetchAllRows(desktop, deadline, match);
  }
  let table = await desktop.driver.table(deadline, element.id, range);
  if (!table && element.page) ({ element } = await readAgainWhole(desktop, deadline, match));
  const isNative = table !== undefined;
  table ??= await rowsInTree(desktop, deadline, element, range);
  // A column view keeps its rows in a list of its own.
  const partial = [element, ...element.children].find(({ omits, page }) =>
    omits && omits !== "columns" || !isNative && (page || omits)
  );
  if (!partial && hasAll) return table;
  const startsAtTop = !partial || partial.omits === "later rows" ||
    !partial.omits && partial.page?.from === 0;
  if (!range.count || startsAtTop && table.rows.length === range.count) {
    return { ...table, mayHaveMore: true };
  }
  const { statedRows } = element;
  if (reusesRows(element) && statedRows !== Infinity) {
    // A page may keep rows behind a button. Unless its first row is there, only their number shows that none is.
    const wanted = statedRows && !startsAtTop ? Infinity : end;
    const rows = await rowsByScrolling(desktop, deadline, match, wanted);
    if (rows instanceof NotYet) return rows;
    const read = { headers: table.headers, rows: rows.slice(range.from, end), total: rows.length };
    if (rows.length >= wanted) return { ...read, mayHaveMore: true };
    if (rows.length + Number(table.headers.length > 0) >= (statedRows ?? 0)) return read;
  }
  throw new AgentError({
    goal,
    found: partial ? describeUnread(partial)! : `it has loaded ${table.total} rows, and may load more`,
    hint: startsAtTop
      ? "Give { from, limit } for the rows that it has. For the others, scroll it and take a snapshot of each part."
      : "Scroll through it and take a snapshot of each part, or filter it in the program.",
  });
}

export async function tableOf(
  desktop: Desktop,
  deadline: Deadline,
  match: Match,
  part: TablePart,
): Promise<TableData | NotYet> {
  const table = await readRows(desktop, deadline, match, part);
  if (table instanceof NotYet || !part.columns || table.firstColumn !== undefined) return table;
  const { from, count } = part.columns;
  const cut = (texts: string[]): string[] => texts.slice(from, from + count);
  return { ...table, headers: cut(table.headers), rows: table.rows.map(cut) };
}
