/** Reads the facts, the value, the text or the rows of one element. */
import type { Deadline } from "../core/deadline.ts";
import type { TableData } from "../core/driver.ts";
import { descendants, type Element, type ElementInfo, FIELD_ROLES } from "../core/element.ts";
import { AgentError } from "../core/errors.ts";
import { NotYet } from "../core/retry.ts";
import type { Desktop } from "./desktop.ts";
import { MAX_TEXT } from "./read-back.ts";
import { fetchAllRows, hasAllRows } from "./fetch-rows.ts";
import { describeUnread } from "./gaps.ts";
import { describeElement, type Match } from "./match.ts";
import { readWholeTree } from "./tree.ts";

export async function infoOf(
  { driver, refs }: Desktop,
  deadline: Deadline,
  { element, window }: Match,
): Promise<ElementInfo> {
  const [{ value, automationId: id, bounds, range, confidence } = {}] = await driver.inspect(deadline, [
    element.id,
  ], {
    value: 10_000,
    automationId: true,
    bounds: true,
  });
  const { role, name, states, foundBy } = element;
  return {
    ref: refs.issue(window.id, element),
    role,
    name,
    states,
    value,
    id,
    bounds,
    range,
    ...foundBy ? { seen: foundBy, confidence: confidence ?? element.confidence } : {},
    app: window.names[0],
    window: window.title,
  };
}

/** Returns `undefined` if the element holds no value. */
export async function valueOf(
  { driver }: Desktop,
  deadline: Deadline,
  element: Element,
): Promise<string | undefined> {
  const [details] = await driver.inspect(deadline, [element.id], { value: MAX_TEXT });
  if (details?.valueCut) {
    throw new AgentError({
      goal: `read ${describeElement(element)}`,
      found: `it holds over ${MAX_TEXT} characters`,
      hint: "Save it to a file.",
    });
  }
  return details?.value;
}

/** Returns a field's content, a control's name, or the lines inside a container. */
export async function textOf(desktop: Desktop, deadline: Deadline, element: Element): Promise<string> {
  const { role, name, children } = element;
  const holdsValue = FIELD_ROLES.has(role) ||
    ["cell", "paragraph", "terminal", "progressbar", "meter"].includes(role);
  const value = holdsValue ? await valueOf(desktop, deadline, element) : undefined;
  if (value !== undefined || FIELD_ROLES.has(role)) return value ?? "";
  const nameIsText = name !== "" && ["tab", "button", "link", "menuitem", "listitem", "cell"].includes(role);
  if (nameIsText || !children.length) return name;
  const parts = await Promise.all(
    children.filter((child) => child.role !== "img").map((child) => textOf(desktop, deadline, child)),
  );
  return parts.filter(Boolean).join(role === "row" || role === "paragraph" ? " " : "\n");
}

/** Says which part of the element `textOf` leaves out because it was not read, if there is one. */
export function unreadInside(element: Element): string | undefined {
  return [element, ...descendants(element)].map(describeUnread).find(Boolean);
}

/** The cells of each row. In a list or tree without rows, each item counts as a row of one cell. */
function cellsByRow(table: Element): Element[][] {
  const elements = descendants(table);
  const rows = elements.filter(({ role }) => role === "row");
  if (rows.length) return rows.map(({ children }) => children);
  return elements.filter(({ role }) => ["listitem", "option", "treeitem"].includes(role)).map((
    item,
  ) => [item]);
}

interface RowRange {
  from: number;
  count: number;
}

async function rowsInTree(
  desktop: Desktop,
  deadline: Deadline,
  element: Element,
  page: RowRange,
): Promise<TableData> {
  if (!["table", "tree", "list", "listbox"].includes(element.role)) {
    throw new AgentError({
      goal: `read rows of ${describeElement(element)}`,
      found: "it is no table or list",
    });
  }
  const rows = cellsByRow(element);
  const hasHeaderRow = rows[0]?.some(({ role }) => role === "columnheader");
  const headerCells = hasHeaderRow ? rows[0] : [];
  const bodyRows = hasHeaderRow ? rows.slice(1) : rows;
  const textsOf = (cells: Element[]): Promise<string[]> =>
    Promise.all(cells.map((cell) => textOf(desktop, deadline, cell)));
  return {
    headers: await textsOf(headerCells),
    rows: await Promise.all(bodyRows.slice(page.from, page.from + page.count).map(textsOf)),
    total: element.page?.total ?? bodyRows.length,
  };
}

async function readAgainWhole(desktop: Desktop, deadline: Deadline, match: Match): Promise<Element> {
  const root = await readWholeTree(desktop, deadline, match.window, { wholeTables: true });
  return descendants(root).find(({ id }) => id === match.element.id) ?? match.element;
}

/** Reads a range of rows, and throws if the program does not describe all of that range. */
export async function tableOf(
  desktop: Desktop,
  deadline: Deadline,
  match: Match,
  range: RowRange,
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
  if (!table && element.page) element = await readAgainWhole(desktop, deadline, match);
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
  throw new AgentError({
    goal,
    found: partial ? describeUnread(partial)! : `it has loaded ${table.total} rows, and may load more`,
    hint: startsAtTop
      ? "Give { from, limit } for the rows that it has. For the others, scroll it and take a snapshot of each part."
      : "Scroll through it and take a snapshot of each part, or filter it in the program.",
  });
}
