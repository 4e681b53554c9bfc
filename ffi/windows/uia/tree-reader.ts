/** Reads a window's elements in as few requests as is safe. Of a huge list or grid, only one page is read. */
import type { Deadline } from "../../../core/deadline.ts";
import type { WindowInfo } from "../../../core/driver.ts";
import { descendants, FIELD_ROLES, type Role } from "../../../core/element.ts";
import { NoAnswer } from "../../../core/errors.ts";
import { handleOf, rootOf } from "../handles.ts";
import { type Client, ignoreGone, type Request } from "./client.ts";
import { unlessRefused } from "./com.ts";
import { CONTROL, ENUM } from "./constants.ts";
import {
  asString,
  columnHeaders,
  currentNumber,
  currentProperty,
  elementsOf,
  type Facts,
  factsOf,
  hasPattern,
  labelOf,
  nativeHandle,
  type Node,
  patternOf,
  rectOf,
  type Remote,
  selfAndAncestors,
  type Tree,
} from "./node.ts";
import { expansionOf, roleOf } from "./roles.ts";

/** A grid with more cells, or a list with more items, is read one page at a time. */
const MAX_UNPAGED = { cells: 600, items: 300 };
const PAGE = { rows: 30, maxRows: 80, columns: 20 };
const MAX_NODES = 20_000;
const MAX_DEPTH = 200;

// deno-fmt-ignore
const LEAVES: ReadonlySet<Role> = new Set([
  "checkbox", "radio", "slider", "separator", "progressbar", "img", "scrollbar", "textbox",
]);

/** Returns the first of `total` rows or columns that is in view, and how many are in view. */
function visibleRange(
  grid: Remote,
  axis: "Vertical" | "Horizontal",
  total: number,
): { first: number; visibleCount: number } {
  const percent = currentNumber(grid, `Scroll${axis}ScrollPercent`);
  const visibleCount = total * currentNumber(grid, `Scroll${axis}ViewSize`) / 100;
  return percent < 0
    ? { first: 0, visibleCount: 0 }
    : { first: Math.round((total - visibleCount) * percent / 100), visibleCount: Math.ceil(visibleCount) };
}

/**
 * Returns the page as its first item reports it. This also detects a virtualised list, which creates items
 * only as they come into view.
 */
function reportedPage({ children, facts }: Node, isLong: boolean): Node["page"] {
  const items = children.filter(({ facts }) => hasPattern(facts, "SelectionItem"));
  if (!items.length || !isLong && !hasPattern(facts, "Scroll")) return undefined;
  const [position, total] = (["PositionInSet", "SizeOfSet"] as const).map((name) =>
    currentNumber(items[0].remote, name)
  );
  return position >= 1 && total > items.length
    ? { from: position - 1, count: items.length, total }
    : undefined;
}

/** Estimates the page of a list that is known to be long from its scroll position. */
function estimatedPage({ children, remote }: Node): Node["page"] {
  const visibleCount = children.filter(({ facts }) => !facts.IsOffscreen).length;
  const share = currentNumber(remote, "ScrollVerticalViewSize") || 100;
  const total = Math.max(Math.round(visibleCount * 100 / share), MAX_UNPAGED.items + 1);
  const count = children.length;
  return { from: Math.min(visibleRange(remote, "Vertical", total).first, total - count), count, total };
}

class TreeReader {
  readonly #known = new Map<string, Node>();
  #count = 0;

  constructor(
    readonly deadline: Deadline,
    readonly client: Client,
    readonly window: WindowInfo,
    readonly popups: bigint[],
    readonly references: DisposableStack,
  ) {}

  /** Reads a native window. `parent` is given for a popup. */
  readWindow(handle: bigint, parent?: Node): Node | undefined {
    const { client } = this;
    client.applyDeadline(this.deadline);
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
      hasPattern(facts, "ScrollItem") ||
      selfAndAncestors(parent).some(({ facts }) => hasPattern(facts, "Scroll"));
  }

  /**
   * Adds a node with its own COM reference, unless the element does not belong in the tree or is there
   * already.
   */
  #add(remote: Remote, parent?: Node, popup = parent?.popup, givenRole?: Role): Node | undefined {
    const facts = factsOf(remote);
    popup = this.popups.find((handle) => handle === nativeHandle(facts)) ?? popup;
    const key = String(facts.RuntimeId ?? "");
    const duplicate = this.#known.get(key);
    if (duplicate) {
      // Some programs list an open menu both under its item and as a window.
      for (const node of [duplicate, ...descendants(duplicate)]) node.popup ??= popup;
      return undefined;
    }
    if (parent && !this.#belongs(facts, parent, popup)) return undefined;
    if (parent && (this.#count >= MAX_NODES || selfAndAncestors(parent).length > MAX_DEPTH)) {
      parent.cut = true;
      return undefined;
    }
    const role = givenRole ?? roleOf(facts, parent);
    const node: Node = {
      remote: this.references.use(remote.copy()),
      facts,
      role,
      parent,
      popup,
      children: [],
    };
    if (FIELD_ROLES.has(role)) node.label = ignoreGone(() => labelOf(remote));
    if (role === "cell" && hasPattern(facts, "Value") && !facts.IsPassword) {
      node.cellText = asString(ignoreGone(() => currentProperty(remote, "ValueValue")));
    }
    this.#count++;
    if (key) this.#known.set(key, node);
    parent?.children.push(node);
    return node;
  }

  #isLeaf({ role, facts }: Node): boolean {
    if (LEAVES.has(role)) return true;
    return (role === "treeitem" || role === "menuitem") && expansionOf(facts) === "collapsed";
  }

  /** Adds the descendants that came with a request for a subtree. */
  #unpack(node: Node, remote: Remote): void {
    if (this.#isLeaf(node)) return;
    for (const child of elementsOf(remote.get("IUIAutomationElementArray", "GetCachedChildren"))) {
      const added = this.#add(child, node);
      if (added) this.#unpack(added, child);
    }
  }

  #descend(node: Node): void {
    if (this.#isLeaf(node)) return;
    try {
      this.client.applyDeadline(this.deadline);
      ignoreGone(() => unlessRefused(() => this.#readChildren(node)));
    } catch (error) {
      if (!(error instanceof NoAnswer) || !node.parent && !node.children.length) throw error;
      node.cut = true;
    }
  }

  /** A request for a subtree cannot stop at a list, so each level above a list is walked child by child. */
  #readChildren(node: Node): void {
    const { facts, remote } = node;
    if (hasPattern(facts, "Grid")) return this.#readGrid(node);
    if (hasPattern(facts, "Selection") || node.role === "treeitem") return this.#readItems(node);
    const { collection } = this.client;
    const hasNoCollection = collection && unlessRefused(() => {
      using found = remote.get(
        "IUIAutomationElement",
        "FindFirst",
        ENUM.TreeScope_Descendants,
        collection,
      );
      return !found;
    });
    if (hasNoCollection && this.#readSubtree(node)) return;
    this.#walk(node, this.client.single);
  }

  #readSubtree(node: Node): boolean {
    const { subtree } = this.client;
    using whole = subtree && unlessRefused(() => this.client.refresh(node.remote, subtree));
    if (whole) this.#unpack(node, whole);
    return !!whole;
  }

  /**
   * Yields the node's children, from `first` on if given. Takes ownership of `first`. Each child is released
   * when the next is requested.
   */
  *#siblings(node: Node, request: Request, first?: Remote): Generator<Remote> {
    const { walker } = this.client;
    let next = first ??
      walker.get("IUIAutomationElement", "GetFirstChildElementBuildCache", node.remote, request);
    while (next) {
      using child = next;
      yield child;
      this.client.applyDeadline(this.deadline);
      next = walker.get("IUIAutomationElement", "GetNextSiblingElementBuildCache", child, request);
    }
  }

  #addChild(node: Node, child: Remote, request: Request): void {
    const added = this.#add(child, node);
    if (!added) return;
    if (request === this.client.subtree) this.#unpack(added, child);
    else this.#descend(added);
  }

  #walk(node: Node, request: Request): void {
    let steps = 0;
    for (const child of this.#siblings(node, request)) {
      steps++;
      // Siblings may form a cycle.
      if (this.#count >= MAX_NODES || steps > MAX_NODES) {
        node.cut = true;
        return;
      }
      this.#addChild(node, child, request);
    }
  }

  /** A list does not report its length, so it is walked until it ends or proves too long. */
  #readItems(node: Node): void {
    const { single, subtree, onScreen } = this.client;
    // The items of these roles hold lists of their own.
    const nested = ["tree", "treeitem", "combobox", "tablist"].includes(node.role);
    const request = nested ? single : subtree ?? single;
    using walked = new DisposableStack();
    const collect = (maxCount: number, first?: Remote): Remote[] =>
      this.#siblings(node, request, first).take(maxCount).map((item) => walked.use(item.copy())).toArray();
    let items = collect(MAX_UNPAGED.items + 1);
    const isLong = items.length > MAX_UNPAGED.items;
    if (isLong) {
      items = collect(
        PAGE.maxRows,
        node.remote.get(
          "IUIAutomationElement",
          "FindFirstBuildCache",
          ENUM.TreeScope_Children,
          onScreen,
          request,
        ),
      );
    }
    for (const item of items) this.#addChild(node, item, request);
    node.page = reportedPage(node, isLong);
    if (isLong) node.page ??= estimatedPage(node);
  }

  #readGrid(node: Node): void {
    const total = currentNumber(node.remote, "GridRowCount");
    const width = currentNumber(node.remote, "GridColumnCount");
    if (total * Math.max(width, 1) > MAX_UNPAGED.cells) return this.#readPage(node, total, width);
    if (!this.#readSubtree(node)) this.#walk(node, this.client.single);
    const rows = node.children.filter(({ role }) => role === "row");
    const cell = rows[0]?.children.find(({ role }) => role === "cell");
    if (cell && rows.length < total) {
      node.page = { from: currentNumber(cell.remote, "GridItemRow"), count: rows.length, total };
    }
  }

  #readPage(node: Node, total: number, width: number): void {
    const { client } = this;
    using grid = patternOf(node.remote, "Grid");
    const { first, visibleCount } = visibleRange(node.remote, "Vertical", total);
    const count = Math.min(Math.max(PAGE.rows, visibleCount), PAGE.maxRows, total);
    const from = Math.min(first, total - count);
    const left = Math.max(
      0,
      Math.min(visibleRange(node.remote, "Horizontal", width).first, width - PAGE.columns),
    );
    const right = Math.min(width, left + PAGE.columns);
    const add = (remote?: Remote, role?: Role): Node | undefined => {
      using fresh = remote && ignoreGone(() => unlessRefused(() => client.refresh(remote)));
      return fresh && this.#add(fresh, node, node.popup, role);
    };
    for (const header of columnHeaders(node.remote).drop(left).take(right - left)) {
      add(header, "columnheader");
    }
    node.rows = [];
    node.page = { from, count: 0, total };
    for (; node.page.count < count; node.page.count++) {
      client.applyDeadline(this.deadline);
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

/** Returns `undefined` if UI Automation has no element for the window. */
export function readTree(
  deadline: Deadline,
  client: Client,
  window: WindowInfo,
  popups: WindowInfo[],
): Tree | undefined {
  using references = new DisposableStack();
  const reader = new TreeReader(deadline, client, window, popups.map(({ id }) => handleOf(id)), references);
  const root = reader.readWindow(handleOf(window.id));
  if (!root) return undefined;
  for (const popup of root.cut ? [] : reader.popups) ignoreGone(() => reader.readWindow(popup, root));
  return { window, root, references: references.move() };
}
