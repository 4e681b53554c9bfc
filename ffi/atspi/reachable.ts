/** Decides which children of an object a person could reach, and which of them start a popup. */
import type { Deadline } from "../../core/deadline.ts";
import type { WindowInfo } from "../../core/driver.ts";
import type { App, Reference } from "./app.ts";
import { ariaRole, IFACE, ROLE } from "./constants.ts";
import { isDrawn } from "./cover.ts";
import { hasState, isOnPage, type Node, readExtents, selfAndAncestors, supports } from "./node.ts";
import { isInVclText } from "./text-flow.ts";

interface Reading {
  deadline: Deadline;
  app: App;
  /** The program's open menus and drop-downs. */
  popups: WindowInfo[];
}

function isReachable(app: App, node: Node): boolean {
  const { toolkit } = app;
  const parent = node.parent!;
  if (hasState(node, "defunct")) return false;
  if (hasState(node, "showing") && toolkit !== "chromium") return true;
  if (isInVclText(app, node)) return true;
  // Rows that are out of view can be reached by scrolling.
  if (parent.rows) return node.position!.row >= 0 || toolkit === "swing";
  if (toolkit === "swing") return node.key !== undefined && ariaRole(node.role) !== "generic";
  if (!hasState(node, "visible")) return false;
  // GTK 4 leaves SHOWING unset, and a web page leaves hidden things out.
  if (toolkit !== "atk" || isOnPage(app, parent)) return true;
  // Gecko's own drop-down holds the options of a page's drop-down while that is open.
  if (app.usesGecko && parent.parent?.role === ROLE.comboBox) {
    return hasState(parent.parent, "expanded");
  }
  // For GTK 3, hidden and scrolled away look alike; only the containers tell them apart.
  if (parent.role === ROLE.pageTab && !hasState(parent, "selected")) return false;
  if (hasState(parent, "expandable") && !hasState(parent, "expanded") || parent.role === ROLE.menu) {
    return false;
  }
  return node.role !== ROLE.scrollBar && selfAndAncestors(node).some(({ role }) => role === ROLE.viewport);
}

function startsPopup(app: App, node: Node): boolean {
  const parent = node.parent!;
  if (parent.role === ROLE.comboBox) {
    return ["menu", "list", "listbox"].includes(ariaRole(node.role)) || node.name === "GtkPopover";
  }
  if (app.toolkit === "gtk4") {
    return node.role === ROLE.menu || /^Gtk(\w*Popover(Menu)?|TooltipWindow)$/.test(node.name);
  }
  if (app.toolkit === "swing") {
    return node.role === ROLE.popupMenu || ariaRole(node.role) === "tooltip";
  }
  // A GTK 3 menu item holds the items of its submenu itself.
  return node.role === ROLE.popupMenu || app.toolkit === "atk" && parent.role === ROLE.menu;
}

/** GTK 4.8 reports every page of a stack as visible. A page is an object without the Component interface. */
export async function withoutHiddenPages(deadline: Deadline, app: App, children: Node[]): Promise<Node[]> {
  if (children.length < 2) return children;
  const visible = await Promise.all(children.map(async (child) => {
    if (await supports(deadline, app, child, "component")) return true;
    const [content] = child.children;
    return !content || await isDrawn(deadline, app, content);
  }));
  return children.filter((_, index) => visible[index]);
}

/** LibreOffice keeps a second menu bar, which has no height and whose items lie over the toolbar. */
async function withoutFlatMenuBar({ deadline, app }: Reading, children: Node[]): Promise<Node[]> {
  const bar = children.find(({ role }) => ariaRole(role) === "menubar");
  if (!bar) return children;
  const area = await readExtents(deadline, app, bar.path);
  return area ? children : children.filter((child) => child !== bar);
}

/** Qt reports a drop-down's list as showing even while it is closed, but gives a closed list no rectangle. */
async function withoutClosedList({ deadline, app, popups }: Reading, children: Node[]): Promise<Node[]> {
  const open = await Promise.all(children.map(async (child) => {
    if (!child.popup) return true;
    if (!popups.length) return false;
    return await readExtents(deadline, app, child.path) !== undefined;
  }));
  return children.filter((_, index) => open[index]);
}

/** Swing lists the popup of a drop-down twice: in the drop-down, and in the panel that draws the popup. */
async function withoutSecondPopups(
  { deadline, app }: Reading,
  parent: Node,
  children: Node[],
): Promise<Node[]> {
  const isOwn = await Promise.all(children.map(async ({ role, path }) => {
    if (role !== ROLE.popupMenu) return true;
    const owner = await app.getProperty<Reference>(deadline, path, IFACE.accessible, "Parent");
    return owner?.[1] === parent.path;
  }));
  return children.filter((_, index) => isOwn[index]);
}

export async function reachableChildren(reading: Reading, parent: Node, all: Node[]): Promise<Node[]> {
  const { toolkit } = reading.app;
  const children = all.filter((child) => isReachable(reading.app, child));
  for (const child of children) child.popup = startsPopup(reading.app, child);
  if (toolkit === "swing") return await withoutSecondPopups(reading, parent, children);
  if (toolkit === "qt" && parent.role === ROLE.comboBox) return await withoutClosedList(reading, children);
  return parent.role === ROLE.rootPane ? await withoutFlatMenuBar(reading, children) : children;
}
