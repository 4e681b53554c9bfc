import type { Deadline } from "../../core/deadline.ts";
import type { WindowInfo } from "../../core/driver.ts";
import type { Element } from "../../core/element.ts";
import type { Rect } from "../../core/geometry.ts";
import type { App } from "./app.ts";
import { CALL, IFACE, STATE } from "./constants.ts";

/** An accessible object as its program reports it. */
export interface Node {
  path: string;
  role: number;
  name: string;
  states: [number, number];
  /** Known from the program's cache, or read on first need. */
  interfaces?: string[];
  description?: string;
  parent?: Node;
  /** Only those that a person could reach. */
  children: Node[];
  label?: string;
  /** Starts a window of its own: a menu or a drop-down. */
  popup?: boolean;
  /** For a table that is read through its own interface: its cells, row by row. */
  rows?: Node[][];
  page?: Element["page"];
  cut?: boolean;
}

/** One reading of one window. */
export interface Tree {
  app: App;
  window: WindowInfo;
  frame: Node;
}

export function has(node: Pick<Node, "states">, state: keyof typeof STATE): boolean {
  return (node.states[STATE[state] >> 5] >>> (STATE[state] & 31) & 1) === 1;
}

/** The node and what contains it, up to the frame. */
export function lineage(node: Node): Node[] {
  const chain = [];
  for (let next: Node | undefined = node; next; next = next.parent) chain.push(next);
  return chain;
}

export async function supports(
  deadline: Deadline,
  app: App,
  node: Node,
  iface: keyof typeof IFACE,
): Promise<boolean> {
  node.interfaces ??= await app.ask<string[]>(deadline, node.path, CALL.interfaces) ?? [];
  return node.interfaces.includes(IFACE[iface]);
}

/** GTK 4 knows only its window's coordinates; Qt gets those wrong, but knows the screen's. */
export function coordinateType(app: App): ["u", number] {
  return ["u", app.toolkit === "gtk4" ? 1 : 0];
}

/** In the toolkit's own units. `undefined` if it has no place or no size. */
export async function extents(deadline: Deadline, app: App, path: string): Promise<Rect | undefined> {
  const [x, y, width, height] = await app.ask<number[]>(deadline, path, CALL.extents, coordinateType(app)) ??
    [];
  return width > 0 && height > 0 && x > -1e9 ? { x, y, width, height } : undefined;
}
