import type { Rect } from "./geometry.ts";

/** ARIA's roles, and `window`, `text` and `terminal` for what ARIA has no word for. */
// deno-fmt-ignore
export const ROLES = [
  "alert", "article", "button", "cell", "checkbox", "columnheader", "combobox", "dialog", "document", "form",
  "generic", "group", "heading", "img", "link", "list", "listbox", "listitem", "menu", "menubar", "menuitem",
  "menuitemcheckbox", "menuitemradio", "meter", "option", "paragraph", "progressbar", "radio", "region", "row",
  "rowheader", "scrollbar", "separator", "slider", "spinbutton", "status", "switch", "tab", "table", "tablist",
  "terminal", "text", "textbox", "toolbar", "tooltip", "tree", "treeitem", "window",
] as const;

export type Role = typeof ROLES[number];

/**
 * An `offscreen` element is scrolled out of view. What a person could not reach at all is not in the tree.
 */
export type State =
  | "disabled"
  | "focused"
  | "checkable"
  | "checked"
  | "mixed"
  | "selected"
  | "expanded"
  | "collapsed"
  | "editable"
  | "readonly"
  | "multiline"
  | "password"
  | "offscreen";

export type FoundBy = "OCR" | "template" | "the model";

/** What an element's children lack. With "later rows", the rows that are there start with the first one. */
export type Omission = "rows" | "later rows" | "columns" | "depth";

/** What is cheap to read about an element, and enough to find it. */
export interface Element {
  /** The driver's handle, the same for as long as the element lives. */
  id: string;
  role: Role;
  name: string;
  /** The text of the label that is tied to the element. */
  label?: string;
  states: State[];
  children: Element[];
  /** For a table or list that is read only in part: the rows in `children`, counted from 0. */
  page?: { from: number; count: number; total: number };
  /** Enter presses this button while the focus is in a field of its window or form. */
  isDefault?: boolean;
  /** What `children` lacks, besides the rows outside `page`. */
  omits?: Omission;
  /** The view may fetch more rows at its end. `above` and `below` estimate the rows that are out of view. */
  fetchesOnScroll?: { above: number; below: number; total: number };
  /** The program says that the element's content is still loading. */
  busy?: boolean;
  /** The cell has no name, and may show a widget that the tree leaves out. */
  opaque?: boolean;
  /** The deadline passed before the element's children were read. */
  cut?: boolean;
  /** How vision found the element, which is in no accessibility tree. */
  foundBy?: FoundBy;
  /** If OCR read the element: how sure it is of the name and the value, from 0 to 100. */
  confidence?: number;
  /** How vision found the element's position, at which the accessibility tree then had this element. */
  pointedAtBy?: FoundBy;
}

/** What costs extra to read. Each field is present only if it was asked for and the element has it. */
export interface Details {
  states?: State[];
  bounds?: Rect;
  /** The part of `bounds` that the element's containers do not clip. */
  visible?: Rect;
  /** The areas that take the element's clicks, where some of `bounds` does not: the lines of a wrapped link. */
  parts?: Rect[];
  /** For a cell, the part of its table that is in view. It is read along with `visible`. */
  viewport?: Rect;
  /**
   * Replaces the rectangles where the position cannot be known. The pointer cannot reach such an
   * element.
   */
  positionUnknown?: { inView: boolean };
  /** A field's text, a drop-down's choice or a slider's number. */
  value?: string;
  /** `value` is only the start of a longer text. */
  valueCut?: boolean;
  /** As in `Element`, for the reading that gave `value`. */
  confidence?: number;
  range?: { min: number; max: number; now: number };
  automationId?: string;
  /** The chords that press the control from elsewhere in its window, each as its keys, such as Alt and d. */
  shortcuts?: string[][];
  /** What `Driver.perform` can do with the element. */
  actions?: ActionKind[];
  /** With `positionUnknown`: the `click` action can stand in for the pointer. */
  directClick?: boolean;
}

export type Action =
  | { kind: "click" | "focus" | "expand" | "select" | "caretToEnd" | "selectAll" }
  /** With `height`, the element is to lie that share of the way down its scrolling container, where possible. */
  | { kind: "reveal"; height?: number }
  | { kind: "setText"; text: string }
  | { kind: "setNumber"; value: number };

export type ActionKind = Action["kind"];

/** The roles of elements that hold a value which the user sets. Such an element's name is its label. */
export const FIELD_ROLES: ReadonlySet<Role> = new Set(["textbox", "combobox", "slider", "spinbutton"]);

export const MENU_ITEM_ROLES: ReadonlySet<Role> = new Set(["menuitem", "menuitemcheckbox", "menuitemradio"]);

/** The roles of elements that take a click for themselves, and do not leave it to their container. */
// deno-fmt-ignore
export const CONTROL_ROLES: ReadonlySet<Role> = new Set([
  "button", "checkbox", "radio", "switch", "link", "tab", "scrollbar", ...FIELD_ROLES, ...MENU_ITEM_ROLES,
]);

/** Everything below `root`, in reading order. */
export function descendants<T extends { children: T[] }>(root: T, collected: T[] = []): T[] {
  for (const child of root.children) {
    collected.push(child);
    descendants(child, collected);
  }
  return collected;
}

/** What `locator.info()` gives. */
export interface ElementInfo {
  /** Names this very element in later calls of the same run. */
  ref: string;
  role: Role;
  name: string;
  states: State[];
  value?: string;
  /** The id that `getById` matches. */
  id?: string;
  bounds?: Rect;
  range?: { min: number; max: number; now: number };
  /** How the element was found, if it is in no accessibility tree. */
  seen?: FoundBy;
  /** If OCR read the element: how sure it is of `name` and `value`, from 0 to 100. Below 80 is doubtful. */
  confidence?: number;
  app: string;
  window: string;
}
