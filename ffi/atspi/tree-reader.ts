/** Reads a window's accessible objects with as few calls as its toolkit allows, and siblings concurrently. */
import type { Deadline } from "../../core/deadline.ts";
import type { WindowInfo } from "../../core/driver.ts";
import { FIELD_ROLES, type Role, type TreeOptions } from "../../core/element.ts";
import { NoAnswer } from "../../core/errors.ts";
import type { App, Reference } from "./app.ts";
import { ariaRole, CALL, IFACE, PATH, RELATION, ROLE } from "./constants.ts";
import { recogniseControls } from "./composed.ts";
import { GridReader, MAX_WHOLE_CELLS, PAGE_ROWS } from "./grid-reader.ts";
import { arrangeChildren } from "./layout.ts";
import { hasState, isOnPage, isVclSheet, type Node, range, readRelation, supports } from "./node.ts";
import { type Item, ObjectCache } from "./object-cache.ts";
import { findOmission, findSizeless } from "./omissions.ts";
import { attachCellWidgets } from "./qt-cell-widgets.ts";
import { reachableChildren, withoutHiddenPages } from "./reachable.ts";
import { findParagraphsOutOfView, withTrueShowing } from "./text-flow.ts";
import { readText } from "./text.ts";

/** Requesting all children of a container that has more than this can freeze its program. */
const MAX_CHILDREN = 50_000;
const MAX_MANAGED_CHILDREN = 500;
const MAX_DEPTH = 200;
const MAX_CONTENT_LENGTH = 20_000;

const LEAVES: ReadonlySet<Role> = new Set(["checkbox", "radio", "slider", "separator", "progressbar", "img"]);
/** The roles of the ATK objects whose children are widgets, and not the items of a model. */
const BOXES: ReadonlySet<number> = new Set([ROLE.filler, ROLE.panel, ROLE.listItem]);
const GRIDS: ReadonlySet<Role> = new Set(["table", "tree", "list"]);

function isUnnamedControl(node: Node): boolean {
  const role = ariaRole(node.role);
  return !node.name &&
    (GRIDS.has(role) || LEAVES.has(role) && role !== "separator" || role === "button" || role === "tooltip");
}

export class TreeReader {
  readonly #cache = new ObjectCache();
  /** The names of the objects that have been read one by one. */
  readonly #names = new Map<string, string>();
  readonly #visited = new Set<string>();

  /** `popups` are the program's open menus and drop-downs. */
  constructor(
    private readonly deadline: Deadline,
    private readonly app: App,
    private readonly popups: WindowInfo[] = [],
    private readonly options: TreeOptions = {},
  ) {}

  /** The program's top-level objects that are on screen, without their children. */
  async readTopLevels({ useCache = true } = {}): Promise<Node[]> {
    const { deadline, app } = this;
    const [tops, items] = await Promise.all([
      app.call<Reference[]>(deadline, PATH.root, CALL.children),
      useCache && app.hasUsableCache ? app.call<Item[]>(deadline, PATH.cache, CALL.items) : [],
    ]);
    this.#cache.add(items ?? []);
    const nodes = await Promise.all((tops ?? []).map(([, path]) => this.readNode(path)));
    return nodes.filter((node) => node !== undefined).filter((node) =>
      hasState(node, "visible") || hasState(node, "showing")
    );
  }

  get wasCacheWasted(): boolean {
    return this.#cache.wasWasted;
  }

  async readNode(path: string, parent?: Node): Promise<Node | undefined> {
    const { deadline, app } = this;
    if (path === PATH.none) return undefined;
    app.unlisted?.notice(path);
    const cached = this.#cache.node(path, parent);
    if (cached) return cached;
    const [role, states, name = ""] = await Promise.all([
      isVclSheet(app, parent) ? ROLE.tableCell : app.call<number>(deadline, path, CALL.role),
      app.call<[number, number]>(deadline, path, CALL.state),
      app.getProperty<string>(deadline, path, IFACE.accessible, "Name"),
    ]);
    if (role === undefined || !states) return undefined;
    this.#names.set(path, name);
    const node: Node = { path, role, name, states, parent, children: [] };
    if (app.usesVcl) node.states = await withTrueShowing(deadline, app, node);
    return node;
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
      if (this.#hasOwnContent(node)) work.push(this.#readContent(node));
      if (this.#mayHaveChildren(node)) work.push(this.#readChildren(node, depth));
      if (work.length) await Promise.all(work);
    } catch (error) {
      if (!(error instanceof NoAnswer)) throw error;
      node.cut = true;
    }
  }

  /** Chromium names the pieces of a text, but elsewhere a paragraph or a heading only holds its text. */
  #hasOwnContent(node: Node): boolean {
    if (this.app.toolkit !== "atk" || node.name) return false;
    // The same goes for the fields of LibreOffice's status bar.
    return ["paragraph", "heading"].includes(ariaRole(node.role)) ||
      node.role === ROLE.label && ariaRole(node.parent!.role) === "status";
  }

  #mayHaveChildren(node: Node): boolean {
    const { toolkit } = this.app;
    const role = ariaRole(node.role);
    if (LEAVES.has(role) && toolkit !== "gtk4") return false;
    if (isVclSheet(this.app, node.parent) || this.#isClosedGtkMenu(node)) return false;
    if (toolkit === "chromium" && node.role === ROLE.static) return false;
    // The items of an open Swing menu are read in its popup, and those of a closed branch are placeholders.
    if (toolkit === "swing" && (node.role === ROLE.menu || hasState(node, "transient"))) return false;
    // The second viewport of a scroll pane holds headers, which are read with their table.
    if (
      toolkit === "swing" && node.role === ROLE.viewport &&
      node.parent!.children.find(({ role }) => role === ROLE.viewport) !== node
    ) return false;
    if (toolkit === "swing" && role === "text") return hasState(node, "expanded");
    if (toolkit === "qt") return role !== "text" && role !== "textbox" && role !== "scrollbar";
    return GRIDS.has(role) || this.#cache.childCountOf(node.path) !== 0;
  }

  /** A menu of a GTK 3 menu bar lists its items while it is closed, but none of them can be reached then. */
  #isClosedGtkMenu(node: Node): boolean {
    return this.app.toolkit === "atk" && node.role === ROLE.menu && !this.popups.length &&
      !hasState(node, "selected") && node.parent !== undefined && ariaRole(node.parent.role) === "menubar" &&
      !this.app.usesGecko && !isOnPage(this.app, node);
  }

  async #readChildren(node: Node, depth: number): Promise<void> {
    const { toolkit } = this.app;
    const role = ariaRole(node.role);
    const grid = GRIDS.has(role) && toolkit !== "chromium" && toolkit !== "gtk4" &&
      await supports(this.deadline, this.app, node, "table");
    const found = grid
      ? await this.#readGrid(node)
      : await Promise.all((await this.#readChildPaths(node)).map((path) => this.readNode(path, node)));
    const all = found.filter((child) => child !== undefined);
    recogniseControls(this.app, node, all);
    this.#giveKeys(node, all);
    const children = await reachableChildren(
      { deadline: this.deadline, app: this.app, popups: this.popups },
      node,
      all,
    );
    node.children = children;
    const [sizeless] = await Promise.all([
      toolkit === "gtk4" && this.options.drawnOnly
        ? findSizeless(this.deadline, this.app, children)
        : undefined,
      arrangeChildren(this.deadline, this.app, node),
      toolkit === "swing" && this.#readSwingLabels(children),
      ...children.map((child) => this.readSubtree(child, depth + 1)),
    ]);
    if (grid && toolkit === "qt") {
      const widgets = await attachCellWidgets(this.deadline, this.app, node, this);
      await Promise.all(widgets.map((widget) => this.readSubtree(widget, depth + 2)));
    }
    if (this.app.usesVcl && node.role === ROLE.documentText) await this.#readRestOfText(node, depth);
    // A hit test finds only what has been read, so this comes last.
    if (toolkit === "gtk4") node.children = await withoutHiddenPages(this.deadline, this.app, children);
    if (sizeless) node.children = node.children.filter((child) => !sizeless.includes(child));
    node.omits ??= await findOmission(this.deadline, this.app, node);
  }

  async #readRestOfText(document: Node, depth: number): Promise<void> {
    const readsAll = Boolean(this.options.wholeTables);
    const { before, after, isWhole } = await findParagraphsOutOfView(
      this.deadline,
      this.app,
      document,
      readsAll,
    );
    const read = async (paths: string[]): Promise<Node[]> => {
      const nodes = (await Promise.all(paths.map((path) => this.readNode(path, document)))).filter((node) =>
        node !== undefined
      );
      await Promise.all(nodes.map((node) => this.readSubtree(node, depth + 1)));
      return nodes;
    };
    document.children = [...await read(before), ...document.children, ...await read(after)];
    if (!isWhole) document.omits = "text";
  }

  /** Qt, Swing and VCL may make a new object for an item at each request, so items go by their place. */
  #giveKeys(parent: Node, children: Node[]): void {
    const { toolkit, usesVcl } = this.app;
    const holdsSwingItems = toolkit === "swing" &&
      (GRIDS.has(ariaRole(parent.role)) || parent.key && parent.role !== ROLE.comboBox);
    if (!holdsSwingItems && !(parent.rows && (toolkit === "qt" || usesVcl))) return;
    for (const [index, child] of children.entries()) {
      const place = child.position ? `${child.position.row},${child.position.column}` : index;
      child.key = `${parent.key ?? parent.path}/${place}`;
    }
  }

  async #readChildPaths(node: Node): Promise<string[]> {
    const { deadline, app } = this;
    const cached = this.#cache.childrenOf(node.path);
    if (cached) return cached;
    const cachedCount = this.#cache.childCountOf(node.path);
    const managed = hasState(node, "managesDescendants") ||
      app.toolkit === "swing" && GRIDS.has(ariaRole(node.role));
    // Qt marks every container that can be huge, and Chromium holds all its objects anyway, so their other
    // containers need not be counted first. Neither need a box of widgets.
    const holdsItsChildren = app.toolkit === "qt" || app.toolkit === "chromium" ||
      app.toolkit === "atk" && BOXES.has(node.role);
    const skipCount = cachedCount > 0 || holdsItsChildren && !managed;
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
      if (all.length > MAX_CHILDREN) node.page = { from: 0, count: PAGE_ROWS.min, total: all.length };
      return all.slice(0, node.page?.count).map(([, path]) => path);
    }
    if (!readAll) node.page = { from: 0, count: PAGE_ROWS.min, total };
    const first = range(0, readAll ? total : PAGE_ROWS.min).map((index) =>
      app.call<Reference>(deadline, node.path, CALL.childAt, ["i", index])
    );
    return (await Promise.all(first)).map((child) => child?.[1] ?? PATH.none);
  }

  gridReader(table: Node): GridReader {
    return new GridReader(this.deadline, this.app, table, (path, parent) => this.readNode(path, parent));
  }

  #readGrid(table: Node): Promise<Node[]> {
    const { cell } = this.options;
    const isAskedFor = cell?.table.endsWith(` ${table.path}`);
    return this.gridReader(table).read(this.options, isAskedFor ? cell : undefined);
  }

  /** Swing ties a label to its field only from the label's side. */
  async #readSwingLabels(children: Node[]): Promise<void> {
    const labels = children.filter((child) => child.role === ROLE.label && !hasState(child, "transient"));
    await Promise.all(labels.map(async ({ path, name }) => {
      const labelled = await readRelation(this.deadline, this.app, path, RELATION.labelFor);
      const field = children.find((child) => child.path === labelled);
      if (field) field.label = name;
    }));
  }

  async #readLabel(node: Node): Promise<void> {
    const { deadline, app } = this;
    const path = await readRelation(deadline, app, node.path, RELATION.labelledBy);
    if (path) {
      node.label = this.#names.get(path) ?? this.#cache.nameOf(path) ??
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

  async #readContent(node: Node): Promise<void> {
    node.content = (await readText(this.deadline, this.app, node, MAX_CONTENT_LENGTH)).value;
  }
}
