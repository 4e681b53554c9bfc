/** Reads the facts, the value, the text or the rows of one element. */
import type { Deadline } from "../core/deadline.ts";
import type { TableData } from "../core/driver.ts";
import { descendants, type Element, type ElementInfo, FIELD_ROLES } from "../core/element.ts";
import { AgentError } from "../core/errors.ts";
import type { Desktop } from "./desktop.ts";
import { MAX_TEXT } from "./read-back.ts";
import { describeElement, type Match } from "./match.ts";

export async function infoOf(
  { driver, refs }: Desktop,
  deadline: Deadline,
  { element, window }: Match,
): Promise<ElementInfo> {
  const [{ value, automationId: id, bounds, range } = {}] = await driver.inspect(deadline, [element.id], {
    value: 10_000,
    automationId: true,
    bounds: true,
  });
  const { role, name, states } = element;
  return {
    ref: refs.issue(window.id, element),
    role,
    name,
    states,
    value,
    id,
    bounds,
    range,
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

/** The cells of each row. In a list or tree without rows, each item counts as a row of one cell. */
function cellsByRow(table: Element): Element[][] {
  const elements = descendants(table);
  const rows = elements.filter(({ role }) => role === "row");
  if (rows.length) return rows.map(({ children }) => children);
  return elements.filter(({ role }) => ["listitem", "option", "treeitem"].includes(role)).map((
    item,
  ) => [item]);
}

export async function tableOf(
  desktop: Desktop,
  deadline: Deadline,
  element: Element,
  page: { from: number; count: number },
): Promise<TableData> {
  const native = await desktop.driver.table(deadline, element.id, page);
  if (native) return native;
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
    total: bodyRows.length,
  };
}
