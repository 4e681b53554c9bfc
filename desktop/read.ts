/** What can be read from one element. */
import type { Context } from "../core/deadline.ts";
import type { TableData } from "../core/driver.ts";
import { descendants, type Element, FIELD_ROLES, type Role, type State } from "../core/element.ts";
import { AgentError } from "../core/errors.ts";
import type { Rect } from "../core/geometry.ts";
import type { Desktop } from "./desktop.ts";
import { MAX_TEXT } from "./element-actions.ts";
import { describeElement, type Match } from "./locate.ts";

export interface ElementInfo {
  /** Names this very element in later calls of the same run. */
  ref: string;
  role: Role;
  name: string;
  states: State[];
  value?: string;
  /** For `getById`. */
  id?: string;
  bounds?: Rect;
  range?: { min: number; max: number; now: number };
  app: string;
  window: string;
}

export async function infoOf(
  { driver, refs }: Desktop,
  context: Context,
  { element, window }: Match,
): Promise<ElementInfo> {
  const [{ value, automationId: id, bounds, range } = {}] = await driver.inspect(context, [element.id], {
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

/** `undefined` if it holds none. */
export async function valueOf(
  { driver }: Desktop,
  context: Context,
  element: Element,
): Promise<string | undefined> {
  const [details] = await driver.inspect(context, [element.id], { value: MAX_TEXT });
  if (details?.valueCut) {
    throw new AgentError(
      `Cannot read ${describeElement(element)}: it holds over ${MAX_TEXT} characters. Save it to a file.`,
    );
  }
  return details?.value;
}

/** A field's content, a control's name, or the lines inside a container. */
export async function textOf(desktop: Desktop, context: Context, element: Element): Promise<string> {
  const { role, name, children } = element;
  const holdsValue = FIELD_ROLES.has(role) ||
    ["cell", "paragraph", "terminal", "progressbar", "meter"].includes(role);
  const value = holdsValue ? await valueOf(desktop, context, element) : undefined;
  if (value !== undefined || FIELD_ROLES.has(role)) return value ?? "";
  if (!children.length || name && ["tab", "button", "link", "menuitem", "listitem", "cell"].includes(role)) {
    return name;
  }
  const parts = await Promise.all(
    children.filter((child) => child.role !== "img").map((child) => textOf(desktop, context, child)),
  );
  return parts.filter(Boolean).join(role === "row" || role === "paragraph" ? " " : "\n");
}

export async function tableOf(
  desktop: Desktop,
  context: Context,
  element: Element,
  page: { from: number; count: number },
): Promise<TableData> {
  const native = await desktop.driver.table(context, element.id, page);
  if (native) return native;
  if (!["table", "tree", "list", "listbox"].includes(element.role)) {
    throw new AgentError(`Cannot read rows of ${describeElement(element)}: it is no table or list.`);
  }
  const all = descendants(element);
  const rows = all.filter(({ role }) => role === "row").map(({ children }) => children);
  const lines = rows.length
    ? rows
    : all.filter(({ role }) => ["listitem", "option", "treeitem"].includes(role)).map((item) => [item]);
  const head = lines[0]?.some(({ role }) => role === "columnheader") ? lines.shift()! : [];
  const texts = (cells: Element[]): Promise<string[]> =>
    Promise.all(cells.map((cell) => textOf(desktop, context, cell)));
  return {
    headers: await texts(head),
    rows: await Promise.all(lines.slice(page.from, page.from + page.count).map(texts)),
    total: lines.length,
  };
}
