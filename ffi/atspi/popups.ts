/** Joins a program's open menus, drop-down lists and tooltips to the window that they belong to. */
import type { Deadline } from "../../core/deadline.ts";
import type { WindowInfo } from "../../core/driver.ts";
import { descendants } from "../../core/element.ts";
import { sameRect } from "../../core/geometry.ts";
import type { App, Reference } from "./app.ts";
import { ariaRole, CALL, IFACE, ROLE } from "./constants.ts";
import { hasState, type Node, type Tree } from "./node.ts";
import { Placer } from "./placement.ts";
import type { TreeReader } from "./tree-reader.ts";

export interface PopupSearch {
  app: App;
  reader: TreeReader;
  tops: Node[];
  /** Those of the top-level objects that are the program's windows. */
  frames: Node[];
  /** The program's popups, as the window system lists them. */
  windows: WindowInfo[];
}

/** Returns the open Qt menus that the tree lacks. Submenus come last, since their menus may hold them. */
async function findQtMenus(
  deadline: Deadline,
  { app, reader, windows }: PopupSearch,
  frame: Node,
): Promise<Node[]> {
  const described = descendants(frame).filter(({ popup, role }) => popup && ariaRole(role) !== "tooltip");
  if (!app.unlisted || described.length >= windows.filter(({ tooltip }) => !tooltip).length) return [];
  await app.unlisted.search(deadline);
  const known = new Set(described.map(({ path }) => path));
  const menus = await Promise.all(
    app.unlisted.menus.filter((path) => !known.has(path)).map((path) => reader.readNode(path)),
  );
  const open = menus.filter((menu) => menu !== undefined).filter((menu) => hasState(menu, "showing"));
  const isSubmenu = await Promise.all(open.map(async ({ path }) => {
    const parent = await app.getProperty<Reference>(deadline, path, IFACE.accessible, "Parent");
    return parent && ariaRole(await app.call<number>(deadline, parent[1], CALL.role) ?? 0) === "menuitem";
  }));
  return open.toSorted((a, b) => Number(isSubmenu[open.indexOf(a)]) - Number(isSubmenu[open.indexOf(b)]));
}

/** Adds the popups that are top-level objects to the frame, which must have been read. */
export async function attachPopups(deadline: Deadline, search: PopupSearch, frame: Node): Promise<void> {
  const { app, reader, tops, frames } = search;
  const taken = new Set([...frames, ...descendants(frame)].map(({ path }) => path));

  async function attach(top: Node): Promise<void> {
    const opener = ariaRole(top.role) === "window"
      ? descendants(frame).find((node) => node.isComposed && hasState(node, "expanded"))
      : undefined;
    top.popup = true;
    top.parent = opener ?? frame;
    await reader.readSubtree(top);
    const inside = descendants(top);
    if (inside.some(({ path }) => taken.has(path))) return;
    const list = inside.find(({ rows }) => rows);
    if (opener && list) app.dropDownLists.set(opener.path, list.path);

    top.parent.children.push(top);
    top.parent.readingOrder?.push(top);
  }
  for (const top of tops.filter(({ path }) => !taken.has(path))) await attach(top);
  for (const menu of await findQtMenus(deadline, search, frame)) {
    if (!descendants(frame).some(({ path }) => path === menu.path)) await attach(menu);
  }
}

/** Marks the Swing popups that fit into their window, where Swing draws them without a window of their own. */
export function markEmbeddedPopups(frame: Node, windows: WindowInfo[]): void {
  const hasOwnWindow = windows.some(({ tooltip }) => !tooltip);
  function mark(node: Node): void {
    if (node.popup && ariaRole(node.role) === "window") return;
    if (node.popup) node.isEmbedded = node.parent!.role !== ROLE.comboBox || !hasOwnWindow;
    node.children.forEach(mark);
  }
  mark(frame);
}

/** Gecko lists a panel, such as Firefox's main menu, in its frame, although the panel has a window of its own. */
export async function markPanels(deadline: Deadline, tree: Tree, windows: WindowInfo[]): Promise<void> {
  const placer = new Placer(deadline, tree, windows);
  const popups = windows.filter(({ kind }) => kind === "popup");
  await Promise.all(tree.frame.children.map(async (child) => {
    const area = await placer.bounds(child);
    child.popup ||= popups.some(({ bounds }) => sameRect(bounds, area));
  }));
}
