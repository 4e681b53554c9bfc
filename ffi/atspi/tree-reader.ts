/** Reads a window's accessible objects with as few calls as its toolkit allows, and siblings concurrently. */
import type { Deadline } from "../../core/deadline.ts";
import type { TreeOptions, WindowInfo } from "../../core/driver.ts";
import { FIELD_ROLES, type Role } from "../../core/element.ts";
import { NoAnswer } from "../../core/errors.ts";
import type { App, Reference } from "./app.ts";
import { ariaRole, CALL, IFACE, LABELLED_BY, PATH, ROLE } from "./constants.ts";
import { hitTest, isDrawn } from "./cover.ts";
import { hasState, isOnPage, type Node, readExtents, selfAndAncestors, supports } from "./node.ts";
import { findOmission, measureQtOverflow } from "./omissions.ts";

/** A row of `Cache.GetItems`. */
type Item = [
  object: Reference,
  application: Reference,
  parent: Reference,
  indexInParent: number,
  childCount: number,
  interfaces: string[],
  name: string,
  role: number,
  description: string,
  states: [number, number],
];
const ITEM = { childCount: 4, name: 6 } as const;

/** A table with more cells than this is read one page at a time. */
const MAX_UNPAGED_CELLS = 600;
/** The same limit, and the limit on managed children, when whole tables are asked for. */
const MAX_WHOLE_CELLS = 10_000;
export const PAGE_ROWS = 30;
const PAGE_COLUMNS = 20;
/** Requesting all children of a container that has more than this can freeze its program. */
const MAX_CHILDREN = 50_000;
const MAX_MANAGED_CHILDREN = 500;
const MAX_DEPTH = 200;

const LEAVES: ReadonlySet<Role> = new Set(["checkbox", "radio", "slider", "separator", "progressbar", "img"]);
const GRIDS: ReadonlySet<Role> = new Set(["table", "tree", "list"]);

export function range(from: number, count: number): number[] {
  return Array.from({ length: count }, (_, index) => from + index);
}

function isUnnamedControl(node: Node): boolean {
  const role = ariaRole(node.role);
  return !node.name && (GRIDS.has(role) || LEAVES.has(role) && role !== "separator" || role === "button");
}

export class TreeReader {
  readonly #items = new Map<string, Item>();
  readonly #cachedChildren = new Map<string, string[]>();
  readonly #visited = new Set<string>();

  /** `popups` are the program's open menus and drop-downs. */
  constructor(
    private readonly deadline: Deadline,
    private readonly app: App,
    private readonly popups: WindowInfo[] = [],
    private readonly options: TreeOptions = {},
  ) {}

  /** The program's top-level objects that are on screen, without their children. */
  async readTopLevels(): Promise<Node[]> {
    const { deadline, app } = this;
    const [tops, items] = await Promise.all([
      app.call<Reference[]>(deadline, PATH.root, CALL.children),
      app.hasUsableCache ? app.call<Item[]>(deadline, PATH.cache, CALL.items) : [],
    ]);
    for (const item of items ?? []) {
      const [[, path], , [, parent], index] = item;
      // Before AT-SPI 2.46 an item had another layout, with a list of its children in this position.
      if (typeof index !== "number") break;
      this.#items.set(path, item);
      const siblings = this.#cachedChildren.get(parent) ?? [];
      // If two objects claim the same index, the slot is left empty, so that the parent is asked for its
      // children.
      if (index >= 0 && index < MAX_CHILDREN) siblings[index] = index in siblings ? "" : path;
      this.#cachedChildren.set(parent, siblings);
    }
    const nodes = await Promise.all((tops ?? []).map(([, path]) => this.readNode(path)));
    return nodes.filter((node) => node !== undefined).filter((node) =>
      hasState(node, "visible") || hasState(node, "showing")
    );
  }

  async readNode(path: string, parent?: Node): Promise<Node | undefined> {
    const { deadline, app } = this;
    if (path === PATH.none) return undefined;
    const item = this.#items.get(path);
    if (item) {
      const [, , , , , interfaces, name, role, description, states] = item;
      return { path, role, name, states, interfaces, description, parent, children: [] };
    }
    const [role, states, name = ""] = await Promise.all([
      app.call<number>(deadline, path, CALL.role),
      app.call<[number, number]>(deadline, path, CALL.state),
      app.getProperty<string>(deadline, path, IFACE.accessible, "Name"),
    ]);
    return role === undefined || !states ? undefined : { path, role, name, states, parent, children: [] };
  }

  /**
   * Reads all descendants of the node. A node that the deadline cuts off is marked `cut`, and nothing is
   * thrown.
   */
  async readSubtree(node: Node, depth = 0): Promise<void> {
    if (this.#visited.has(node.path)) return;
    if (depth > MAX_DEPTH) {
      if (this.#mayHaveChildren(node)) node.omits = "depth";
      return;
    }
    this.#visited.add(node.path);
    try {
      const work = [];
      if (FIELD_ROLES.has(ariaRole(node.role)) || isUnnamedControl(node)) work.push(this.#readLabel(node));
      if (this.#mayHaveChildren(node)) work.push(this.#readChildren(node, depth));
      if (work.length) await Promise.all(work);
    } catch (error) {
      if (!(error instanceof NoAnswer)) throw error;
      node.cut = true;
    }
  }

  #mayHaveChildren(node: Node): boolean {
    const { toolkit } = this.app;
    const role = ariaRole(node.role);
    if (LEAVES.has(role) && toolkit !== "gtk4") return false;
    if (toolkit === "qt") return role !== "text" && role !== "textbox" && role !== "scrollbar";
    return GRIDS.has(role) || this.#items.get(node.path)?.[ITEM.childCount] !== 0;
  }

  async #readChildren(node: Node, depth: number): Promise<void> {
    const { toolkit } = this.app;
    const role = ariaRole(node.role);
    const grid = GRIDS.has(role) && toolkit !== "chromium" && toolkit !== "gtk4" &&
      await supports(this.deadline, this.app, node, "table");
    const found = grid
      ? await this.#readGrid(node)
      : await Promise.all((await this.#readChildPaths(node)).map((path) => this.readNode(path, node)));
    let children = found.filter((child) => child !== undefined).filter((child) => this.#isReachable(child));
    for (const child of children) child.popup = this.#startsPopup(child);
    if (toolkit === "qt" && node.role === ROLE.comboBox) children = await this.#withoutClosedList(children);
    if (node.role === ROLE.rootPane) children = await this.#withoutFlatMenuBar(children);
    node.children = children;
    await Promise.all(children.map((child) => this.readSubtree(child, depth + 1)));
    // A hit test finds only what has been read, so this comes last.
    if (toolkit === "gtk4") node.children = await this.#withoutHiddenPages(children);
    node.omits ??= await findOmission(this.deadline, this.app, node);
  }

  async #readChildPaths(node: Node): Promise<string[]> {
    const { deadline, app } = this;
    const cachedCount = this.#items.get(node.path)?.[ITEM.childCount] ?? -1;
    const cached = this.#cachedChildren.get(node.path) ?? [];
    if (cachedCount === 0) return [];
    if (cached.length === cachedCount && cached.filter(Boolean).length === cachedCount) return cached;
    const managed = hasState(node, "managesDescendants");
    // Qt marks every container that can be huge, and Chromium holds all its objects anyway, so their other
    // containers need not be counted first.
    const skipCount = cachedCount > 0 || (app.toolkit === "qt" || app.toolkit === "chromium") && !managed;
    const total = skipCount
      ? cachedCount
      : await app.getProperty<number>(deadline, node.path, IFACE.accessible, "ChildCount") ?? 0;
    if (total === 0) return [];
    const maxManaged = this.options.wholeTables ? MAX_WHOLE_CELLS : MAX_MANAGED_CHILDREN;
    const readAll = total <= (managed ? maxManaged : MAX_CHILDREN);
    // GTK 4.8 leaves the pages of a stack out of `GetChildren`. The pages show what is hidden, so GTK 4's
    // children are read by index.
    if (readAll && app.toolkit !== "gtk4") {
      const all = await app.call<Reference[]>(deadline, node.path, CALL.children) ?? [];
      if (all.length > MAX_CHILDREN) node.page = { from: 0, count: PAGE_ROWS, total: all.length };
      return all.slice(0, node.page?.count).map(([, path]) => path);
    }
    if (!readAll) node.page = { from: 0, count: PAGE_ROWS, total };
    const first = range(0, readAll ? total : PAGE_ROWS).map((index) =>
      app.call<Reference>(deadline, node.path, CALL.childAt, ["i", index])
    );
    return (await Promise.all(first)).map((child) => child?.[1] ?? PATH.none);
  }

  async readTableSize(table: Node): Promise<[rows: number, columns: number]> {
    const count = async (property: string): Promise<number> =>
      Math.max(0, await this.app.getProperty<number>(this.deadline, table.path, IFACE.table, property) ?? 0);
    return await Promise.all([count("NRows"), count("NColumns")]);
  }

  /** Reads a cell, or the column's header if no row is given. */
  async readCell(table: Node, column: number, row?: number): Promise<Node | undefined> {
    const cell = row === undefined
      ? await this.app.call<Reference>(this.deadline, table.path, CALL.columnHeader, ["i", column])
      : await this.app.call<Reference>(this.deadline, table.path, CALL.cellAt, ["i", row], ["i", column]);
    return cell ? await this.readNode(cell[1], table) : undefined;
  }

  async #readGrid(table: Node): Promise<Node[]> {
    const [total, width] = await this.readTableSize(table);
    const readAll = total * width <= (this.options.wholeTables ? MAX_WHOLE_CELLS : MAX_UNPAGED_CELLS);
    const from = readAll ? 0 : await this.#firstRowInView(table, total);
    const count = readAll ? total : Math.min(PAGE_ROWS, total - from);
    const columns = range(0, readAll ? width : Math.min(width, PAGE_COLUMNS));
    const rowIndexes = ariaRole(table.role) === "list"
      ? range(from, count)
      : [undefined, ...range(from, count)];
    const rows = await Promise.all(
      rowIndexes.map((row) => Promise.all(columns.map((column) => this.readCell(table, column, row)))),
    );
    table.rows = rows.map((cells) => cells.filter((cell) => cell !== undefined));
    if (count < total) table.page = { from, count, total };
    if (columns.length < width) table.omits = "columns";
    if (this.app.toolkit === "qt") {
      table.fetchesOnScroll = await measureQtOverflow(this.deadline, this.app, table, total);
    }
    return table.rows.flat();
  }

  async #firstRowInView(table: Node, total: number): Promise<number> {
    const { deadline, app } = this;
    const area = await readExtents(deadline, app, table.path);
    if (!area) return 0;
    // The top may be a header, so a point a little below it is tried as well.
    for (const offset of [4, 36]) {
      const point = { x: area.x + Math.min(60, area.width / 2), y: area.y + offset };
      const path = await hitTest(deadline, app, table.path, point);
      if (!path) continue;
      const index = await app.call<number>(deadline, path, CALL.indexInParent) ?? -1;
      if (index < 0) continue;
      const row = await app.call<number>(deadline, table.path, CALL.rowAtIndex, ["i", index]) ?? -1;
      if (row >= 0 && row < total) return offset > 4 ? Math.max(0, row - 1) : row;
    }
    return 0;
  }

  #isReachable(node: Node): boolean {
    const { toolkit } = this.app;
    const parent = node.parent!;
    if (hasState(node, "defunct")) return false;
    if (hasState(node, "showing") && toolkit !== "chromium") return true;
    // Rows that are out of view can be reached by scrolling.
    if (parent.rows) return ariaRole(node.role) !== "columnheader";
    if (!hasState(node, "visible")) return false;
    // GTK 4 leaves SHOWING unset, and a web page leaves hidden things out.
    if (toolkit !== "atk" || isOnPage(this.app, parent)) return true;
    // For GTK 3, hidden and scrolled away look alike; only the containers tell them apart.
    if (parent.role === ROLE.pageTab && !hasState(parent, "selected")) return false;
    if (hasState(parent, "expandable") && !hasState(parent, "expanded") || parent.role === ROLE.menu) {
      return false;
    }
    return node.role !== ROLE.scrollBar && selfAndAncestors(node).some(({ role }) => role === ROLE.viewport);
  }

  #startsPopup(node: Node): boolean {
    const parent = node.parent!;
    if (parent.role === ROLE.comboBox) {
      return ["menu", "list", "listbox"].includes(ariaRole(node.role)) || node.name === "GtkPopover";
    }
    if (this.app.toolkit === "gtk4") {
      return node.role === ROLE.menu || /^Gtk\w*Popover(Menu)?$/.test(node.name);
    }
    // A GTK 3 menu item holds the items of its submenu itself.
    return node.role === ROLE.popupMenu || this.app.toolkit === "atk" && parent.role === ROLE.menu;
  }

  /** GTK 4.8 reports every page of a stack as visible. A page is an object without the Component interface. */
  async #withoutHiddenPages(children: Node[]): Promise<Node[]> {
    const { deadline, app } = this;
    if (children.length < 2) return children;
    const visible = await Promise.all(children.map(async (child) => {
      if (await supports(deadline, app, child, "component")) return true;
      const [content] = child.children;
      return !content || await isDrawn(deadline, app, content);
    }));
    return children.filter((_, index) => visible[index]);
  }

  /** LibreOffice keeps a second menu bar, which has no height and whose items lie over the toolbar. */
  async #withoutFlatMenuBar(children: Node[]): Promise<Node[]> {
    const bar = children.find(({ role }) => ariaRole(role) === "menubar");
    if (!bar) return children;
    const area = await readExtents(this.deadline, this.app, bar.path);
    return area ? children : children.filter((child) => child !== bar);
  }

  /** Qt reports a drop-down's list as showing even while it is closed, but gives a closed list no rectangle. */
  async #withoutClosedList(children: Node[]): Promise<Node[]> {
    const open = await Promise.all(children.map(async (child) => {
      if (!child.popup) return true;
      if (!this.popups.length) return false;
      return await readExtents(this.deadline, this.app, child.path) !== undefined;
    }));
    return children.filter((_, index) => open[index]);
  }

  async #readLabel(node: Node): Promise<void> {
    const { deadline, app } = this;
    const relations = await app.call<[number, Reference[]][]>(deadline, node.path, CALL.relations) ?? [];
    const path = relations.find(([type]) => type === LABELLED_BY)?.[1][0]?.[1];
    if (path) {
      node.label = this.#items.get(path)?.[ITEM.name] ??
        await app.getProperty<string>(deadline, path, IFACE.accessible, "Name");
    }
    if (isUnnamedControl(node) && !node.label) {
      node.description ??= await app.getProperty<string>(
        deadline,
        node.path,
        IFACE.accessible,
        "Description",
      );
    }
  }
}
