/** Finds out when a toolkit has objects for only some of the rows of a list or table. */
import type { Deadline } from "../../core/deadline.ts";
import type { Element, Omission, Role } from "../../core/element.ts";
import type { App, Reference } from "./app.ts";
import { ariaRole, CALL, ROLE } from "./constants.ts";
import { isDrawn } from "./cover.ts";
import { cleanGtk4Name } from "./names.ts";
import { hasState, type Node, readExtents, selfAndAncestors } from "./node.ts";

const COLLECTIONS: ReadonlySet<Role> = new Set(["table", "tree", "list", "listbox"]);
const WEB_ITEMS: ReadonlySet<Role> = new Set(["row", "listitem", "option", "treeitem", "article"]);

/** A GTK 4 list view makes widgets for this many rows, and reuses them if it has more rows. */
const GTK4_LIST_WIDGETS = 205;
/** A GTK 4 grid view makes widgets for this many rows of as many columns as it may have, and one more widget. */
const GTK4_GRID_ROWS = 32;
/** GTK 4 also keeps the widgets around the focused item and the selected item. */
const GTK4_EXTRA_WIDGETS = 6;

/** Whether this is a GTK 4 list, grid or column view. A list box scrolls inside a viewport instead. */
function isGtk4View({ role, parent }: Node): boolean {
  if (!parent || !COLLECTIONS.has(ariaRole(role))) return false;
  return parent.children.some((sibling) => sibling.role === ROLE.scrollBar) || isGtk4View(parent);
}

/** Whether a GTK 4 widget that is not drawn is only scrolled out of its view. */
export async function isScrolledOutOfGtk4View(deadline: Deadline, app: App, node: Node): Promise<boolean> {
  const item = selfAndAncestors(node).find(({ parent }) => parent && isGtk4View(parent));
  if (!item) return false;
  const [itemDrawn, viewDrawn] = await Promise.all([
    isDrawn(deadline, app, item),
    isDrawn(deadline, app, item.parent!),
  ]);
  return viewDrawn && !itemDrawn;
}

/** Whether this is the label or the icon of a GTK 4 button that has a name. It gets no element of its own. */
function isFaceOfNamedButton({ role, parent }: Node): boolean {
  return ["text", "img"].includes(ariaRole(role)) && ariaRole(parent!.role) === "button" &&
    !hasState(parent!, "expanded") && cleanGtk4Name(parent!.name, "button").trim() !== "";
}

/** GTK 4 lists the widgets of a folded bar, but gives them no size. So it does with rows out of view. */
export async function findSizeless(deadline: Deadline, app: App, children: Node[]): Promise<Node[]> {
  const isShown = await Promise.all(
    children.map(async (child) =>
      ariaRole(child.role) === "generic" || child.role === ROLE.scrollBar || isFaceOfNamedButton(child) ||
      selfAndAncestors(child).some((link) => link.popup || isGtk4View(link)) ||
      await readExtents(deadline, app, child.path) !== undefined
    ),
  );
  return children.filter((_, index) => !isShown[index]);
}

async function omittedByGtk4(deadline: Deadline, app: App, view: Node): Promise<Omission | undefined> {
  if (!isGtk4View(view)) return undefined;
  const { length } = view.children;
  const isFull = ariaRole(view.role) === "list"
    ? length >= GTK4_LIST_WIDGETS
    : length > GTK4_GRID_ROWS && (length - 1) % GTK4_GRID_ROWS <= GTK4_EXTRA_WIDGETS;
  if (!isFull) return undefined;
  const [startsInView, endsInView] = await Promise.all(
    [view.children[0], view.children.at(-1)!].map((item) => isDrawn(deadline, app, item)),
  );
  if (!startsInView) return "rows";
  return endsInView ? undefined : "later rows";
}

async function readNumbers(deadline: Deadline, app: App, node?: Node): Promise<Record<string, number>> {
  if (!node) return {};
  const attributes = await app.call<[string, string][]>(deadline, node.path, CALL.attributes) ?? [];
  return Object.fromEntries(attributes.map(([key, value]) => [key, Number(value)]));
}

/** Returns the items of a web collection, which may lie inside row groups and other wrappers. */
function itemsOf({ children }: Node): Node[] {
  return children.flatMap((child) => {
    const role = ariaRole(child.role);
    if (WEB_ITEMS.has(role)) return [child];
    return role === "generic" || role === "group" ? itemsOf(child) : [];
  });
}

/** A page states the full size with `aria-rowcount`, `aria-colcount` or `aria-setsize`. -1 means unknown. */
async function omittedByPage(deadline: Deadline, app: App, collection: Node): Promise<Omission | undefined> {
  // Firefox's tables are read through the Table interface, which gives cells and no rows.
  const items =
    collection.rows?.filter(({ length }) => length).map((children) => ({ ...children[0], children })) ??
      itemsOf(collection);
  const isHeaderRow = ({ children }: Node): boolean =>
    children.some(({ role }) => ariaRole(role) === "columnheader");
  const firstIndex = Math.max(0, items.findIndex((item) => !isHeaderRow(item)));
  const item: Node | undefined = items[firstIndex];
  const [own, first] = await Promise.all([collection, item].map((node) => readNumbers(deadline, app, node)));
  const total = own.rowcount ?? first.setsize;
  if (total < 0 || total > (collection.page?.total ?? items.length)) {
    collection.statedRows = total < 0 ? Infinity : total;
    // Chromium reports a row's index on its cells, and only if that differs from the row's place in the page.
    const index = (await readNumbers(deadline, app, item?.children[0])).rowindex ?? first.rowindex ??
      first.posinset;
    return (index ?? 1) <= firstIndex + 1 ? "later rows" : "rows";
  }
  const width = items.reduce((widest, { children }) => Math.max(widest, children.length), 0);
  return items.length && (own.colcount < 0 || own.colcount > width) ? "columns" : undefined;
}

/** Says what a collection leaves out. Its descendants must have been read. */
export async function findOmission(deadline: Deadline, app: App, node: Node): Promise<Omission | undefined> {
  if (app.toolkit === "gtk4") return await omittedByGtk4(deadline, app, node);
  // A feed has no role of its own in AT-SPI, and is known by its articles.
  const isCollection = COLLECTIONS.has(ariaRole(node.role)) ||
    node.children.some(({ role }) => ariaRole(role) === "article");
  if (!isCollection || !selfAndAncestors(node).some(({ role }) => role === ROLE.documentWeb)) {
    return undefined;
  }
  return await omittedByPage(deadline, app, node);
}

/**
 * Estimates how many rows of a Qt view are scrolled out of it. A Qt model may fetch more rows when its view
 * reaches the end, and nothing tells beforehand whether it will.
 */
export async function measureQtOverflow(
  deadline: Deadline,
  app: App,
  view: Node,
  total: number,
  shownColumn: number,
): Promise<Element["fetchesOnScroll"]> {
  if (total === 0 || selfAndAncestors(view).some(({ popup }) => popup)) return undefined;
  const [area, first, last] = await Promise.all([
    readExtents(deadline, app, view.path),
    ...[0, total - 1].map(async (row) => {
      const cell = await app.call<Reference>(deadline, view.path, CALL.cellAt, ["i", row], [
        "i",
        shownColumn,
      ]);
      return cell && await readExtents(deadline, app, cell[1]);
    }),
  ]);
  if (!area || !first || !last) return undefined;
  const rowHeight = (last.y + last.height - first.y) / total;
  const rowsIn = (pixels: number): number => Math.max(0, pixels / rowHeight);
  return {
    above: rowsIn(area.y - first.y),
    below: rowsIn(last.y + last.height - area.y - area.height),
    total,
  };
}
