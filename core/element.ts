import type { Point, Rect } from "./geometry.ts";

/** ARIA's roles, and `window`, `text` and `terminal` for what ARIA has no word for. */
// deno-fmt-ignore
export const ROLES = [
  "alert", "article", "button", "cell", "checkbox", "columnheader", "combobox", "dialog", "document", "form",
  "generic", "group", "heading", "img", "link", "list", "listbox", "listitem", "menu", "menubar", "menuitem",
  "menuitemcheckbox", "menuitemradio", "meter", "option", "paragraph", "progressbar", "radio", "region", "row",
  "rowheader", "scrollbar", "separator", "slider", "spinbutton", "status", "switch", "tab", "table", "tablist",
  "terminal", "text", "textbox", "toolbar", "tooltip", "tree", "treeitem", "window",
] as const;

/** The role of an element. These are ARIA's roles, and `window`, `text` and `terminal`, which ARIA lacks. */
export type Role = typeof ROLES[number];

/**
 * A state of an element. An `offscreen` element is scrolled out of view. An element that a person could not
 * reach at all is not in the accessibility tree.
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

/** The way in which vision found an element: by OCR, by a template image, or by asking a model. */
export type FoundBy = "OCR" | "template" | "the model";

/** What an element's children lack. With "later rows", the rows that are there start with the first one. */
export type Omission = "rows" | "later rows" | "columns" | "depth" | "text";

/** A cell's place in its table, counted from 0. */
export interface CellPosition {
  row: number;
  column: number;
}

export interface TreeOptions {
  /** Reads long tables and lists whole, as far as the driver can afford that, and not one page of each. */
  wholeTables?: boolean;
  /** Leaves out the widgets without a size, where a toolkit lists those. A search checks its matches instead. */
  drawnOnly?: boolean;
  /** Of the long table with the id `table`, reads the part that holds this cell, and not the part in view. */
  cell?: CellPosition & { table: string };
}

/** What is cheap to read about an element, and enough to find it. */
export interface Element {
  /** The driver's handle, the same for as long as the element lives. */
  id: string;
  role: Role;
  /** Another role that finds the element. An item of a tree is also a row, for instance. */
  secondRole?: Role;
  name: string;
  /** The text of the element's label. */
  label?: string;
  /** The program has not tied the label to the element. The label is the text that stands before it. */
  labelIsNearby?: boolean;
  /** The text of a paragraph, which has no name. */
  content?: string;
  /** The place of a cell, if its program tells it. */
  position?: CellPosition;
  /** How deep an item lies in a tree that lists its items side by side, counted from 1. */
  level?: number;
  /** The element is a field for a date or a time, and holds a spin button for each part of that. */
  isDateField?: boolean;
  /** The element is a toolkit's own dialog, or part of a dialog, for choosing a file. */
  isFileChooser?: boolean;
  /** What the program will do with the file of this chooser, if the system tells that in every language. */
  filePurpose?: "open" | "save";
  /** The chooser takes a path only in a sheet of its own, which Shift+Command+G opens. */
  hasGoToFolder?: boolean;
  /**
   * The element is the name field of a file chooser, its button that accepts or cancels, the button that agrees to
   * replace a file, the control that shows the current folder, or the field of the sheet for a path.
   */
  fileChooserPart?: "name" | "accept" | "cancel" | "replace" | "folder" | "path";
  /** The field loses characters beyond U+FFFF, such as emoji, whether they are typed or set. */
  losesAstral?: boolean;
  /** The element lies in a popup that its program draws inside the window. */
  inEmbeddedPopup?: boolean;
  states: State[];
  children: Element[];
  /** For a table or list that is read only in part: the rows in `children`, counted from 0. */
  page?: { from: number; count: number; total: number };
  /** Enter presses this button while the focus is in a field of its window or form. */
  isDefault?: boolean;
  /** The field holds several lines, but passes Enter on to its dialog. */
  passesEnter?: boolean;
  /** The element reports no tick, but its program may draw one there without saying so. */
  checkUnknown?: boolean;
  /** What `children` lacks, besides the rows outside `page`. */
  omits?: Omission;
  /** The view may fetch more rows at its end. `above` and `below` estimate the rows that are out of view. */
  fetchesOnScroll?: { above: number; below: number; total: number };
  /** How many rows, with those of the headers, a page says that the element has. Infinity if it does not know. */
  statedRows?: number;
  /** The table's cells out of view hold widgets, which the tree has only while they are in view. */
  hidesWidgets?: boolean;
  /** The program says that the element's content is still loading. */
  busy?: boolean;
  /** The element may show what the tree leaves out: a widget in a cell, or the choice of a drop-down. */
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
  /** The part in view of the table, or else of the pane, that the wheel can scroll the element in. It is read along with `visible`. */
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
  /** The formula whose result a spreadsheet's cell shows. */
  formula?: string;
  /** The part of the element's text that is selected. */
  selectedText?: string;
  /** Where a click opens an item of a tree or checks a cell, if the program has no action for that. */
  toggles?: Partial<Record<"expanded" | "checked", Point>>;
  automationId?: string;
  /** The chords that press the control from elsewhere in its window, each as its keys, such as Alt and d. */
  shortcuts?: string[][];
  /** What `Driver.perform` can do with the element. */
  actions?: ActionKind[];
  /** With `positionUnknown`: the `click` action can stand in for the pointer. */
  directClick?: boolean;
}

export type Action =
  | { kind: "click" | "focus" | "expand" | "select" | "caretToEnd" | "selectAll" | "edit" }
  /** Selects the phrase, which must occur in the element's own text. */
  | { kind: "selectText"; phrase: string; occurrence: number }
  /** With `height`, the element is to lie that share of the way down its scrolling container, where possible. */
  | { kind: "reveal"; height?: number }
  /** Scrolls a list down, or with a negative number up, by that many times its own height. */
  | { kind: "scrollPages"; pages: number }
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

export function findChooserPart(root: Element, part: Element["fileChooserPart"]): Element | undefined {
  return descendants(root).find(({ fileChooserPart }) => fileChooserPart === part);
}

/** The properties of one element, which {@link Locator.info} and {@link Agent.focused} return. */
export interface ElementInfo {
  /** A handle such as `e7`, by which tool calls in the same run can address exactly this element. */
  ref: string;
  /** The element's role. */
  role: Role;
  /** The element's accessible name, which may be empty. */
  name: string;
  /** The states that the element is in. */
  states: State[];
  /**
   * The content of a field, the choice of a drop-down or the number of a slider, cut at 10,000 characters.
   */
  value?: string;
  /** The id that {@link Scope.getById} matches, if the element has one. */
  id?: string;
  /** The position and the size of the element on the screen, if the program reports them. */
  bounds?: Rect;
  /** The minimum, the maximum and the current number of a control such as a slider or a spin button. */
  range?: { min: number; max: number; now: number };
  /** The formula whose result a spreadsheet's cell shows. */
  formula?: string;
  /**
   * Set if `states` cannot tell whether the element is checked, because the program may draw a check mark
   * that it does not report.
   */
  checkUnknown?: boolean;
  /** How the element was found, if it is not in the accessibility tree. */
  seen?: FoundBy;
  /**
   * The confidence of `name` and `value` from 0 to 100, if OCR has read them. A reading below 80 is doubtful.
   */
  confidence?: number;
  /** The name of the element's program. */
  app: string;
  /** The title of the element's window. */
  window: string;
}

/** Why nothing is said or done about the check box of an element with `checkUnknown`. */
export const UNKNOWN_CHECK = {
  found: "its program reports no tick there, and may draw one of its own",
  hint: "Take a screenshot, and click the box if it needs changing.",
};
