/** The accessible object as it is read from a program, and the basic queries on it. */
import type { Deadline } from "../../core/deadline.ts";
import type { WindowInfo } from "../../core/driver.ts";
import type { CellPosition, Element } from "../../core/element.ts";
import type { Rect } from "../../core/geometry.ts";
import type { App, Reference } from "./app.ts";
import { CALL, IFACE, ROLE, STATE } from "./constants.ts";

/** An accessible object as its program reports it. */
export interface Node {
  path: string;
  role: number;
  name: string;
  states: [number, number];
  /** The object's D-Bus interfaces, taken from the program's cache or read on first need. */
  interfaces?: string[];
  description?: string;
  parent?: Node;
  /** The children that a person could reach. Hidden children are left out. */
  children: Node[];
  /** The same children as a person reads them, where the toolkit lists them in another order. */
  readingOrder?: Node[];
  /** The sibling that stands directly left of the object or above it. */
  neighbour?: Node;
  label?: string;
  /** The text of a paragraph or a heading that has no name. */
  content?: string;
  /** For a cell, its place in its table. A header is in row -1. */
  position?: CellPosition;
  /** For the current cell of a Qt view whose states were read anew: whether that view has the focus. */
  viewHasFocus?: boolean;
  /** For the first cell of a row in a tree, how deep the row lies, counted from 1. */
  level?: number;
  /** Identifies the object in place of its path, where the program makes a new object for each request. */
  key?: string;
  /** The object is a drop-down that its program has put together from a button, a field and a popup. */
  isComposed?: boolean;
  /** The popup is drawn inside the window that it belongs to. */
  isEmbedded?: boolean;
  /** For an object that has no name of its own: the texts inside it that its element is named by. */
  nameSources?: Node[];
  /** True if the object is the root of a window of its own: a menu or a drop-down. */
  popup?: boolean;
  /** The cells, row by row, of a table that is read through the Table interface. */
  rows?: Node[][];
  page?: Element["page"];
  omits?: Element["omits"];
  fetchesOnScroll?: Element["fetchesOnScroll"];
  statedRows?: number;
  hidesWidgets?: boolean;
  cut?: boolean;
}

/** The accessible objects of one window, as they were read at one time. */
export interface Tree {
  app: App;
  window: WindowInfo;
  frame: Node;
}

export function hasState(node: Pick<Node, "states">, state: keyof typeof STATE): boolean {
  return (node.states[STATE[state] >> 5] >>> (STATE[state] & 31) & 1) === 1;
}

/** Returns the node and its ancestors, up to the frame. */
export function selfAndAncestors(node: Node): Node[] {
  const chain = [];
  for (let next: Node | undefined = node; next; next = next.parent) chain.push(next);
  return chain;
}

/** Whether the object is part of a web page, or of a program that is built on Chromium. */
export function isOnPage({ toolkit }: Pick<App, "toolkit">, node: Node): boolean {
  return toolkit === "chromium" || selfAndAncestors(node).some(({ role }) => role === ROLE.documentWeb);
}

/** Whether the object is a sheet of LibreOffice Calc. All its cells have one role, a text and no children. */
export function isVclSheet(app: App, node?: Node): boolean {
  return app.usesVcl && node?.parent?.role === ROLE.documentSpreadsheet &&
    hasState(node, "managesDescendants");
}

export async function supports(
  deadline: Deadline,
  app: App,
  node: Node,
  iface: keyof typeof IFACE,
): Promise<boolean> {
  node.interfaces ??= await app.call<string[]>(deadline, node.path, CALL.interfaces) ?? [];
  return node.interfaces.includes(IFACE[iface]);
}

/** GTK 4 knows only its window's coordinates; Qt gets those wrong, but knows the screen's. */
export function coordinateType(app: App): ["u", number] {
  return ["u", app.toolkit === "gtk4" ? 1 : 0];
}

/** Reads an object's rectangle in the toolkit's own units. Returns `undefined` if it has no position or size. */
export async function readExtents(deadline: Deadline, app: App, path: string): Promise<Rect | undefined> {
  const reply = await app.call<number[]>(deadline, path, CALL.extents, coordinateType(app));
  const [x, y, width, height] = reply ?? [];
  return width > 0 && height > 0 && x > -1e9 ? { x, y, width, height } : undefined;
}

export function range(from: number, count: number): number[] {
  return Array.from({ length: count }, (_, index) => from + index);
}

/** Returns the path of the first object to which the object has this relation. */
export async function readRelation(
  deadline: Deadline,
  app: App,
  path: string,
  relation: number,
): Promise<string | undefined> {
  const relations = await app.call<[number, Reference[]][]>(deadline, path, CALL.relations) ?? [];
  return relations.find(([type]) => type === relation)?.[1][0]?.[1];
}

export async function readAttribute(
  deadline: Deadline,
  app: App,
  path: string,
  name: string,
): Promise<string | undefined> {
  const attributes = await app.call<[string, string][]>(deadline, path, CALL.attributes);
  return attributes?.find(([key]) => key === name)?.[1];
}

/** Whether the object is a popover of GTK 3, which lies inside its window. */
export function isGtk3Popover({ toolkit }: Pick<App, "toolkit">, node: Node): boolean {
  return toolkit === "atk" && node.role === ROLE.panel && hasState(node, "modal") &&
    !isOnPage({ toolkit }, node);
}
