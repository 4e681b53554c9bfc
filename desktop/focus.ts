/**
 * Finds the control that a window's keys go to. Programs report a change of the focus late: until then,
 * GTK 3 names no control, and a web page names the previous one.
 */
import type { Deadline } from "../core/deadline.ts";
import type { WindowInfo } from "../core/driver.ts";
import { descendants, type Element, MENU_ITEM_ROLES, type Role } from "../core/element.ts";
import { hasCode } from "../core/errors.ts";
import { NotYet, until } from "../core/retry.ts";
import type { Desktop } from "./desktop.ts";
import { requireTree } from "./tree.ts";

export interface Focus {
  control?: Element;
  /** All elements of the window. The list is empty if the window has no accessibility tree. */
  elements: Element[];
}

/** Controls of these roles may report the focus on one of their parts. */
const COMPOSITE_ROLES: ReadonlySet<Role> = new Set(["combobox", "spinbutton", "table"]);
/** Elements of these roles hold one text, if they are editable. An editable table or document does not. */
const EDITABLE_TEXT_ROLES: ReadonlySet<Role> = new Set([
  "combobox",
  "paragraph",
  "heading",
  "text",
  "generic",
]);

export function isTextField({ role, states }: Element): boolean {
  if (role === "textbox" || role === "spinbutton") return true;
  return states.includes("editable") && EDITABLE_TEXT_ROLES.has(role);
}

export async function hasFocus({ driver }: Desktop, deadline: Deadline, element: Element): Promise<boolean> {
  const parts = COMPOSITE_ROLES.has(element.role) ? descendants(element) : [];
  const details = await driver.inspect(deadline, [element, ...parts].map(({ id }) => id), { states: true });
  return details.some((part) => part?.states?.includes("focused"));
}

export async function readFocus(desktop: Desktop, deadline: Deadline, window: WindowInfo): Promise<Focus> {
  const tree = await requireTree(desktop, deadline, window);
  const elements = tree instanceof NotYet ? [] : descendants(tree);
  // An open menu takes the keys, though GTK 3 leaves the focus where it was.
  const highlighted = elements.findLast(({ id, role, states }) =>
    MENU_ITEM_ROLES.has(role) && states.includes("selected") && desktop.driver.inPopup(id)
  );
  return { elements, control: highlighted ?? elements.findLast(({ states }) => states.includes("focused")) };
}

/**
 * Waits until the window reports a focused control that `accepts` agrees to. Returns `undefined` if that
 * does not happen in time, or if the window is no longer the active one.
 */
export async function waitForFocus(
  desktop: Desktop,
  deadline: Deadline,
  { id }: WindowInfo,
  accepts: (control: Element) => boolean,
): Promise<Element | undefined> {
  try {
    return await until(deadline.child(deadline.waits.focusReport), { goal: "find the focus" }, async () => {
      const window = (await desktop.windows(deadline)).find((other) => other.id === id);
      if (!window?.active) return undefined;
      const { control } = await readFocus(desktop, deadline, window);
      if (control && accepts(control)) return control;
      return new NotYet("the program has not reported where the focus is");
    });
  } catch (error) {
    if (!hasCode(error, "timeout") && !hasCode(error, "gone")) throw error;
    return undefined;
  }
}

export function keepsTabAndEnter({ role, states, passesEnter }: Element): boolean {
  return role === "terminal" || states.includes("multiline") && !passesEnter;
}

function isInDocument(control: Element, elements: Element[]): boolean {
  return elements.some((element) => element.role === "document" && descendants(element).includes(control));
}

/** Makes each Tab of one action end only when the program has reported where the focus went. */
export class TabTracker {
  /** An earlier Tab stayed in a text area, so the later ones need no wait. */
  #inTextArea = false;

  constructor(private readonly desktop: Desktop, private readonly deadline: Deadline) {}

  /** `send` sends the Tab, and throws if it cannot. */
  async sendAndWait<T>(window: WindowInfo, send: () => Promise<T>): Promise<T> {
    if (this.#inTextArea) return await send();
    const { control: before, elements } = await readFocus(this.desktop, this.deadline, window);
    const result = await send();
    if (!elements.length) return result;
    const wasInTextArea = before !== undefined && keepsTabAndEnter(before);
    // A text area of a web page may keep a Tab or pass it on, and only waiting shows which.
    const focusStays = wasInTextArea && !isInDocument(before, elements);
    const isFinal = ({ id }: Element): boolean => focusStays || id !== before?.id;
    const after = await waitForFocus(this.desktop, this.deadline, window, isFinal);
    this.#inTextArea = wasInTextArea && (!after || after.id === before.id);
    return result;
  }
}
