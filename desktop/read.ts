/** What can be read from one element. */
import type { Deadline } from "../core/deadline.ts";
import type { TableData } from "../core/driver.ts";
import { descendants, type Element, type ElementInfo, FIELD_ROLES } from "../core/element.ts";
import { AgentError } from "../core/errors.ts";
import type { Desktop } from "./desktop.ts";
import { MAX_TEXT } from "./element-actions.ts";
import { describeElement, type Match } from "./locate.ts";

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

/** `undefined` if it holds none. */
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

/** A field's content, a control's name, or the lines inside a container. */
export async function textOf(desktop: Desktop, deadline: Deadline, element: Element): Promise<string> {
  const { role, name, children } = element;
  const holdsValue = FIELD_ROLES.has(role) ||
    ["cell", "paragraph", "terminal", "progressbar", "meter"].includes(role);
  const value = holdsValue ? await valueOf(desktop, deadline, element) : undefined;
  if (value !== undefined || FIELD_ROLES.has(role)) return value ?? "";
  if (!children.length || name && ["tab", "button", "link", "menuitem", "listitem", "cell"].includes(role)) {
    return name;
  }
  const parts = await Promise.all(
    children.filter((child) => child.role !== "img").map((child) => textOf(desktop, deadline, child)),
  );
  return parts.filter(Boolean).join(role === "row" || role === "paragraph" ? " " : "\n");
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
  const all = descendants(element);
  const rows = all.filter(({ role }) => role === "row").map(({ children }) => children);
  const lines = rows.length
    ? rows
    : all.filter(({ role }) => ["listitem", "option", "treeitem"].includes(role)).map((item) => [item]);
  const head = lines[0]?.some(({ role }) => role === "columnheader") ? lines.shift()! : [];
  const texts = (cells: Element[]): Promise<string[]> =>
    Promise.all(cells.map((cell) => textOf(desktop, deadline, cell)));
  return {
    headers: await texts(head),
    rows: await Promise.all(lines.slice(page.from, page.from + page.count).map(texts)),
    total: lines.length,
  };
}
