/** Reads a window's elements in as few requests as is safe, and of a huge list or grid one page. */
import type { Deadline } from "../../../core/deadline.ts";
import type { WindowInfo } from "../../../core/driver.ts";
import { descendants, FIELD_ROLES, type Role } from "../../../core/element.ts";
import { NoAnswer } from "../../../core/errors.ts";
import { handleOf, rootOf } from "../handles.ts";
import { type Client, ifThere, type Request } from "./client.ts";
import { unlessRefused } from "./com.ts";
import { CONTROL, ENUM } from "./constants.ts";
import {
  columnHeaders,
  current,
  currentNumber,
  each,
  type Facts,
  factsOf,
  labelOf,
  lineage,
  nativeHandle,
  type Node,
  offers,
  patternOf,
  rectOf,
  type Remote,
  text,
  type Tree,
} from "./node.ts";
import { expansionOf, roleOf } from "./roles.ts";

/** A grid with more cells, or a list with more items, is read one page at a time. */
const WHOLE = { cells: 600, items: 300 };
const PAGE = { rows: 30, mostRows: 80, columns: 20 };
const MAX_NODES = 20_000;
const DEEPEST = 200;

// deno-fmt-ignore
const LEAVES: ReadonlySet<Role> = new Set([
  "checkbox", "radio", "slider", "separator", "progressbar", "img", "scrollbar", "textbox",
]);

/** The first of `total` rows or columns that is in view, and how many are. */
function inView(
  grid: Remote,
  axis: "Vertical" | "Horizontal",
  total: number,
): { first: number; shown: number } {
  const percent = currentNumber(grid, `Scroll${axis}ScrollPercent`);
  const shown = total * currentNumber(grid, `Scroll${axis}ViewSize`) / 100;
  return percent < 0
    ? { first: 0, shown: 0 }
    : { first: Math.round((total - shown) * percent / 100), shown: Math.ceil(shown) };
}

/** Items may know their places. That also shows up a list which makes them only as they come into view. */
function toldPage({ children, facts }: Node, long: boolean): Node["page"] {
  const items = children.filter(({ facts }) => offers(facts, "SelectionItem"));
  if (!items.length || !long && !offers(facts, "Scroll")) return undefined;
  const [place, total] = (["PositionInSet", "SizeOfSet"] as const).map((name) =>
    currentNumber(items[0].remote, name)
  );
  return place >= 1 && total > items.length ? { from: place - 1, count: items.length, total } : undefined;
}

/** For a list that is known to be long, from how it is scrolled. */
function estimatedPage({ children, remote }: Node): Node["page"] {
  const shown = children.filter(({ facts }) => !facts.IsOffscreen).length;
  const share = currentNumber(remote, "ScrollVerticalViewSize") || 100;
  const total = Math.max(Math.round(shown * 100 / share), WHOLE.items + 1);
  const count = children.length;
  return { from: Math.min(inView(remote, "Vertical", total).first, total - count), count, total };
}

class TreeReader {
  readonly #known = new Map<string, Node>();
  #count = 0;

  constructor(
    readonly deadline: Deadline,
    readonly client: Client,
    readonly window: WindowInfo,
    readonly popups: bigint[],
    readonly held: DisposableStack,
  ) {}

  /** Reads a native window. `parent` is given for a popup. */
  top(handle: bigint, parent?: Node): Node | undefined {
    const { client } = this;
    client.limit(this.deadline);
    using bare = unlessRefused(() => client.api.get("IUIAutomationElement", "ElementFromHandle", handle));
    using remote = bare && unlessRefused(() => client.refresh(bare));
    const node = remote && this.#add(remote, parent, parent && handle);
    if (node) this.#descend(node);
    return node;
  }

  /** The system lists a window's dialogs among its children, and some programs list what they have hidden. */
  #belongs(facts: Facts, parent: Node, popup?: bigint): boolean {
    if (facts.ControlType === CONTROL.TitleBar) return false;
    const handle = nativeHandle(facts);
    if (handle && !popup && rootOf(handle) !== handleOf(this.window.id)) return false;
    return !facts.IsOffscreen || !!rectOf(facts.BoundingRectangle) || this.window.minimized ||
      offers(facts, "ScrollItem") || lineage(parent).some(({ facts }) => offers(facts, "Scroll"));
  }

  /** Makes a node, with a reference of its own, for an element that belongs in the tree and is not there yet. */
  #add(remote: Remote, parent?: Node, popup = parent?.popup, given?: Role): Node | undefined {
    const facts = factsOf(remote);
    popup = this.popups.find((handle) => handle === nativeHandle(facts)) ?? popup;
    const key = String(facts.RuntimeId ?? "");
    const twin = this.#known.get(key);
    if (twin) {
      // Some programs list an open menu both under its item and as a window.
      for (const node of [twin, ...descendants(twin)]) node.popup ??= popup;
      return undefined;
    }
    if (parent && !this.#belongs(facts, parent, popup)) return undefined;
    if (parent && (this.#count >= MAX_NODES || lineage(parent).length > DEEPEST)) {
      parent.cut = true;
      return undefined;
    }
    const role = given ?? roleOf(facts, parent);
    const node: Node = { remote: this.held.use(remote.copy()), facts, role, parent, popup, children: [] };
    if (FIELD_ROLES.has(role)) node.label = ifThere(() => labelOf(remote));
    if (role === "cell" && offers(facts, "Value") && !facts.IsPassword) {
      node.shown = text(ifThere(() => current(remote, "ValueValue")));
    }
    this.#count++;
    if (key) this.#known.set(key, node);
    parent?.children.push(node);
    return node;
  }

  #isLeaf({ role, facts }: Node): boolean {
    return LEAVES.has(role) || role !== "combobox" && expansionOf(facts) === "collapsed" &&
        (role === "treeitem" || role === "menuitem");
  }

  /** Adds what came with a request for a subtree. */
  #unpack(node: Node, remote: Remote): void {
    if (this.#isLeaf(node)) return;
    for (const child of each(remote.get("IUIAutomationElementArray", "GetCachedChildren"))) {
      const added = this.#add(child, node);
      if (added) this.#unpack(added, child);
    }
  }

  #descend(node: Node): void {
    if (this.#isLeaf(node)) return;
    try {
      this.client.limit(this.deadline);
      ifThere(() => unlessRefused(() => this.#readChildren(node)));
    } catch (error) {
      if (!(error instanceof NoAnswer) || !node.parent && !node.children.length) throw error;
      node.cut = true;
    }
  }

  /** A request cannot be told to stop at a list, so one that would reach a list is split at each level above it. */
  #readChildren(node: Node): void {
    const { facts, remote } = node;
    if (offers(facts, "Grid")) return this.#readGrid(node);
    if (offers(facts, "Selection") || node.role === "treeitem") return this.#readItems(node);
    const { collection } = this.client;
    const plain = collection && unlessRefused(() => {
      using found = remote.get(
        "IUIAutomationElement",
        "FindFirst",
        ENUM.TreeScope_Descendants,
        collection,
      );
      return !found;
    });
    if (!plain || !this.#readWhole(node)) this.#walk(node, this.client.single);
  }

  #readWhole(node: Node): boolean {
    const { subtree } = this.client;
    using whole = subtree && unlessRefused(() => this.client.refresh(node.remote, subtree));
    if (whole) this.#unpack(node, whole);
    return !!whole;
  }

  /** Each is released when the next is asked for. `first` is taken over. */
  *#siblings(node: Node, request: Request, first?: Remote): Generator<Remote> {
    const { walker } = this.client;
    let next = first ??
      walker.get("IUIAutomationElement", "GetFirstChildElementBuildCache", node.remote, request);
    while (next) {
      using child = next;
      yield child;
      this.client.limit(this.deadline);
      next = walker.get("IUIAutomationElement", "GetNextSiblingElementBuildCache", child, request);
    }
  }

  #take(node: Node, child: Remote, request: Request): void {
    const added = this.#add(child, node);
    if (added && request === this.client.subtree) this.#unpack(added, child);
    else if (added) this.#descend(added);
  }

  #walk(node: Node, request: Request): void {
    let steps = 0;
    for (const child of this.#siblings(node, request)) {
      // Siblings may form a ring.
      if (this.#count >= MAX_NODES || ++steps > MAX_NODES) return void (node.cut = true);
      this.#take(node, child, request);
    }
  }

  /** A list does not tell its length, so it is walked until it ends or proves too long. */
  #readItems(node: Node): void {
    const { single, subtree, onScreen } = this.client;
    // The items of these hold lists of their own.
    const nested = ["tree", "treeitem", "combobox", "tablist"].includes(node.role);
    const request = !nested && subtree || single;
    using walked = new DisposableStack();
    const collect = (most: number, first?: Remote): Remote[] =>
      this.#siblings(node, request, first).take(most).map((item) => walked.use(item.copy())).toArray();
    let items = collect(WHOLE.items + 1);
    const long = items.length > WHOLE.items;
    if (long) {
      items = collect(
        PAGE.mostRows,
        node.remote.get(
          "IUIAutomationElement",
          "FindFirstBuildCache",
          ENUM.TreeScope_Children,
          onScreen,
          request,
        ),
      );
    }
    for (const item of items) this.#take(node, item, request);
    node.page = toldPage(node, long) ?? (long ? estimatedPage(node) : undefined);
  }

  #readGrid(node: Node): void {
    const total = currentNumber(node.remote, "GridRowCount");
    const width = currentNumber(node.remote, "GridColumnCount");
    if (total * Math.max(width, 1) > WHOLE.cells) return this.#readPage(node, total, width);
    if (!this.#readWhole(node)) this.#walk(node, this.client.single);
    const rows = node.children.filter(({ role }) => role === "row");
    const cell = rows[0]?.children.find(({ role }) => role === "cell");
    if (cell && rows.length < total) {
      node.page = { from: currentNumber(cell.remote, "GridItemRow"), count: rows.length, total };
    }
  }

  #readPage(node: Node, total: number, width: number): void {
    const { client } = this;
    using grid = patternOf(node.remote, "Grid");
    const { first, shown } = inView(node.remote, "Vertical", total);
    const count = Math.min(Math.max(PAGE.rows, shown), PAGE.mostRows, total);
    const from = Math.min(first, total - count);
    const left = Math.max(0, Math.min(inView(node.remote, "Horizontal", width).first, width - PAGE.columns));
    const right = Math.min(width, left + PAGE.columns);
    const add = (remote?: Remote, role?: Role): Node | undefined => {
      using fresh = remote && ifThere(() => unlessRefused(() => client.refresh(remote)));
      return fresh && this.#add(fresh, node, node.popup, role);
    };
    for (const header of columnHeaders(node.remote).drop(left).take(right - left)) {
      add(header, "columnheader");
    }
    node.rows = [];
    node.page = { from, count: 0, total };
    for (; node.page.count < count; node.page.count++) {
      client.limit(this.deadline);
      const cells: Node[] = [];
      for (let column = left; column < right; column++) {
        using item = unlessRefused(() =>
          grid?.get("IUIAutomationElement", "GetItem", from + node.page!.count, column)
        );
        const cell = add(item, node.role === "table" ? "cell" : undefined);
        if (cell) cells.push(cell);
      }
      if (cells.length && node.role === "table") node.rows.push(cells);
    }
  }
}

/** `undefined` if the window has no element. */
export function readTree(
  deadline: Deadline,
  client: Client,
  window: WindowInfo,
  popups: WindowInfo[],
): Tree | undefined {
  using held = new DisposableStack();
  const reader = new TreeReader(deadline, client, window, popups.map(({ id }) => handleOf(id)), held);
  const root = reader.top(handleOf(window.id));
  if (!root) return undefined;
  for (const popup of root.cut ? [] : reader.popups) ifThere(() => reader.top(popup, root));
  return { window, root, held: held.move() };
}
