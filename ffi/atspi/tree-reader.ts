/** Reads a window's accessible objects with as few calls as its toolkit allows, all of a level at once. */
import type { Deadline } from "../../core/deadline.ts";
import type { WindowInfo } from "../../core/driver.ts";
import { FIELD_ROLES, type Role } from "../../core/element.ts";
import { NoAnswer } from "../../core/errors.ts";
import type { App, Reference } from "./app.ts";
import { ariaRole, CALL, IFACE, LABELLED_BY, PATH, ROLE } from "./constants.ts";
import { isDrawn, nodeAt } from "./cover.ts";
import { extents, has, lineage, type Node, supports } from "./node.ts";

/** A row of `Cache.GetItems`. */
type Item = [
  Reference,
  Reference,
  Reference,
  number,
  number,
  string[],
  string,
  number,
  string,
  [number, number],
];

/** A table with more cells than this is read one page at a time. */
const WHOLE_TABLE_CELLS = 600;
export const PAGE_ROWS = 30;
const PAGE_COLUMNS = 20;
/** Asking a container for all of more children than this can freeze its program. */
const MAX_CHILDREN = 50_000;
const MAX_MANAGED_CHILDREN = 500;
const DEEPEST = 200;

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
  readonly #seen = new Set<string>();

  /** `popups` are the program's open menus and drop-downs. */
  constructor(
    private readonly deadline: Deadline,
    private readonly app: App,
    private readonly popups: WindowInfo[] = [],
  ) {}

  /** The program's top-level objects that are on screen, without their children. */
  async topLevels(): Promise<Node[]> {
    const { deadline, app } = this;
    const [tops, items] = await Promise.all([
      app.ask<Reference[]>(deadline, PATH.root, CALL.children),
      app.toolkit === "qt" ? [] : app.ask<Item[]>(deadline, PATH.cache, CALL.items),
    ]);
    for (const item of items ?? []) {
      const [[, path], , [, parent], index] = item;
      // Before 2.46 an item listed its children here, in another layout.
      if (typeof index !== "number") break;
      this.#items.set(path, item);
      const siblings = this.#cachedChildren.get(parent) ?? [];
      // Two objects that claim one place make it unusable, and the parent is asked.
      if (index >= 0 && index < MAX_CHILDREN) siblings[index] = index in siblings ? "" : path;
      this.#cachedChildren.set(parent, siblings);
    }
    const nodes = await Promise.all((tops ?? []).map(([, path]) => this.node(path)));
    return nodes.filter((node) => node !== undefined).filter((node) =>
      has(node, "visible") || has(node, "showing")
    );
  }

  async node(path: string, parent?: Node): Promise<Node | undefined> {
    const { deadline, app } = this;
    if (path === PATH.none) return undefined;
    const item = this.#items.get(path);
    if (item) {
      const [, , , , , interfaces, name, role, description, states] = item;
      return { path, role, name, states, interfaces, description, parent, children: [] };
    }
    const [role, states, name = ""] = await Promise.all([
      app.ask<number>(deadline, path, CALL.role),
      app.ask<[number, number]>(deadline, path, CALL.state),
      app.get<string>(deadline, path, IFACE.accessible, "Name"),
    ]);
    return role === undefined || !states ? undefined : { path, role, name, states, parent, children: [] };
  }

  /** Fills in all below the node. What the deadline cuts off is marked, not thrown. */
  async descend(node: Node, depth = 0): Promise<void> {
    if (this.#seen.has(node.path) || depth > DEEPEST) return;
    this.#seen.add(node.path);
    try {
      const work = [];
      if (FIELD_ROLES.has(ariaRole(node.role)) || isUnnamedControl(node)) work.push(this.#label(node));
      if (this.#mayHaveChildren(node)) work.push(this.#children(node, depth));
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
    return GRIDS.has(role) || this.#items.get(node.path)?.[4] !== 0;
  }

  async #children(node: Node, depth: number): Promise<void> {
    const { toolkit } = this.app;
    const role = ariaRole(node.role);
    const grid = GRIDS.has(role) && toolkit !== "chromium" && toolkit !== "gtk4" &&
      await supports(this.deadline, this.app, node, "table");
    const found = grid
      ? await this.#grid(node)
      : await Promise.all((await this.#childPaths(node)).map((path) => this.node(path, node)));
    let children = found.filter((child) => child !== undefined).filter((child) => this.#reachable(child));
    for (const child of children) child.popup = this.#startsPopup(child);
    if (toolkit === "qt" && node.role === ROLE.comboBox) children = await this.#withoutClosedList(children);
    if (node.role === ROLE.rootPane) children = await this.#withoutFlatMenuBar(children);
    node.children = children;
    await Promise.all(children.map((child) => this.descend(child, depth + 1)));
    // A hit test finds only what has been read, so this comes last.
    if (toolkit === "gtk4") node.children = await this.#withoutHiddenPages(children);
  }

  async #childPaths(node: Node): Promise<string[]> {
    const { deadline, app } = this;
    const cachedCount = this.#items.get(node.path)?.[4] ?? -1;
    const cached = this.#cachedChildren.get(node.path) ?? [];
    if (cachedCount === 0) return [];
    if (cached.length === cachedCount && cached.filter(Boolean).length === cachedCount) return cached;
    const managed = has(node, "managesDescendants");
    // Qt marks every container that can be huge, and Chromium holds all its objects anyway.
    const total = cachedCount > 0 || (app.toolkit === "qt" || app.toolkit === "chromium") && !managed
      ? cachedCount
      : await app.get<number>(deadline, node.path, IFACE.accessible, "ChildCount") ?? 0;
    if (total === 0) return [];
    const whole = total <= (managed ? MAX_MANAGED_CHILDREN : MAX_CHILDREN);
    // GTK 4.8 leaves the pages of a stack out of the list of its children, and they tell what is hidden.
    if (whole && app.toolkit !== "gtk4") {
      const all = await app.ask<Reference[]>(deadline, node.path, CALL.children) ?? [];
      if (all.length > MAX_CHILDREN) node.page = { from: 0, count: PAGE_ROWS, total: all.length };
      return all.slice(0, node.page?.count).map(([, path]) => path);
    }
    if (!whole) node.page = { from: 0, count: PAGE_ROWS, total };
    const first = range(0, whole ? total : PAGE_ROWS).map((index) =>
      app.ask<Reference>(deadline, node.path, CALL.childAt, ["i", index])
    );
    return (await Promise.all(first)).map((child) => child?.[1] ?? PATH.none);
  }

  async size(table: Node): Promise<[rows: number, columns: number]> {
    const count = async (what: string): Promise<number> =>
      Math.max(0, await this.app.get<number>(this.deadline, table.path, IFACE.table, what) ?? 0);
    return await Promise.all([count("NRows"), count("NColumns")]);
  }

  /** Without a row, the column's header. */
  async cell(table: Node, column: number, row?: number): Promise<Node | undefined> {
    const cell = row === undefined
      ? await this.app.ask<Reference>(this.deadline, table.path, CALL.columnHeader, ["i", column])
      : await this.app.ask<Reference>(this.deadline, table.path, CALL.cellAt, ["i", row], ["i", column]);
    return cell && await this.node(cell[1], table);
  }

  async #grid(table: Node): Promise<Node[]> {
    const [total, width] = await this.size(table);
    const whole = total * width <= WHOLE_TABLE_CELLS;
    const from = whole ? 0 : await this.#firstRowInView(table, total);
    const count = whole ? total : Math.min(PAGE_ROWS, total - from);
    const columns = range(0, whole ? width : Math.min(width, PAGE_COLUMNS));
    const lines = ariaRole(table.role) === "list" ? range(from, count) : [undefined, ...range(from, count)];
    const rows = await Promise.all(
      lines.map((row) => Promise.all(columns.map((column) => this.cell(table, column, row)))),
    );
    table.rows = rows.map((cells) => cells.filter((cell) => cell !== undefined));
    if (count < total) table.page = { from, count, total };
    return table.rows.flat();
  }

  async #firstRowInView(table: Node, total: number): Promise<number> {
    const { deadline, app } = this;
    const area = await extents(deadline, app, table.path);
    // The top may be a header, so a point a little below it is tried as well.
    for (const down of area ? [4, 36] : []) {
      const path = await nodeAt(deadline, app, table.path, {
        x: area!.x + Math.min(60, area!.width / 2),
        y: area!.y + down,
      });
      const index = path ? await app.ask<number>(deadline, path, CALL.indexInParent) ?? -1 : -1;
      const row = index < 0
        ? -1
        : await app.ask<number>(deadline, table.path, CALL.rowAtIndex, ["i", index]) ?? -1;
      if (row >= 0 && row < total) return down > 4 ? Math.max(0, row - 1) : row;
    }
    return 0;
  }

  #reachable(node: Node): boolean {
    const { toolkit } = this.app;
    const parent = node.parent!;
    if (has(node, "defunct")) return false;
    if (has(node, "showing") && toolkit !== "chromium") return true;
    // Rows out of view are a scroll away.
    if (parent.rows) return ariaRole(node.role) !== "columnheader";
    if (!has(node, "visible")) return false;
    // GTK 4 leaves SHOWING unset, and Chromium leaves hidden things out.
    if (toolkit !== "atk") return true;
    // For GTK 3, hidden and scrolled away look alike; only the containers tell them apart.
    if (parent.role === ROLE.pageTab && !has(parent, "selected")) return false;
    if (has(parent, "expandable") && !has(parent, "expanded") || parent.role === ROLE.menu) return false;
    return node.role !== ROLE.scrollBar && lineage(node).some(({ role }) => role === ROLE.viewport);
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

  /** GTK 4.8 reports every page of a stack as visible. Pages are the objects without a place of their own. */
  async #withoutHiddenPages(children: Node[]): Promise<Node[]> {
    const { deadline, app } = this;
    if (children.length < 2) return children;
    const shown = await Promise.all(children.map(async (child) => {
      if (await supports(deadline, app, child, "component")) return true;
      const [content] = child.children;
      return !content || await isDrawn(deadline, app, content);
    }));
    return children.filter((_, index) => shown[index]);
  }

  /** LibreOffice keeps a second menu bar, which has no height and whose items lie over the toolbar. */
  async #withoutFlatMenuBar(children: Node[]): Promise<Node[]> {
    const bar = children.find(({ role }) => ariaRole(role) === "menubar");
    return bar && !await extents(this.deadline, this.app, bar.path)
      ? children.filter((child) => child !== bar)
      : children;
  }

  /** Qt reports a drop-down's list as showing also while it is closed, then with no place on screen. */
  async #withoutClosedList(children: Node[]): Promise<Node[]> {
    const open = await Promise.all(
      children.map(async (child) =>
        !child.popup ||
        this.popups.length > 0 && await extents(this.deadline, this.app, child.path) !== undefined
      ),
    );
    return children.filter((_, index) => open[index]);
  }

  async #label(node: Node): Promise<void> {
    const { deadline, app } = this;
    const relations = await app.ask<[number, Reference[]][]>(deadline, node.path, CALL.relations) ?? [];
    const path = relations.find(([type]) => type === LABELLED_BY)?.[1][0]?.[1];
    if (path) {
      node.label = this.#items.get(path)?.[6] ??
        await app.get<string>(deadline, path, IFACE.accessible, "Name");
    }
    if (isUnnamedControl(node) && !node.label) {
      node.description ??= await app.get<string>(deadline, node.path, IFACE.accessible, "Description");
    }
  }
}
