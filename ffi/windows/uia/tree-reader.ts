/** Reads a window's elements in as few requests as is safe. Of a huge list or grid, only one page is read. */
import type { Deadline } from "../../../core/deadline.ts";
import type { WindowInfo } from "../../../core/driver.ts";
import { descendants, FIELD_ROLES, type Role, type TreeOptions } from "../../../core/element.ts";
import { hasCode, NoAnswer } from "../../../core/errors.ts";
import { handleOf, rootOf } from "../handles.ts";
import { type Client, ignoreGone, type Request } from "./client.ts";
import { Refusal, unlessRefused } from "./com.ts";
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
import { idOfNode } from "./elements.ts";
import {
  estimatedPage,
  type GridPart,
  type GridSize,
  MAX_UNPAGED,
  MAX_WHOLE,
  PAGE,
  pageOfGrid,
  reportedPage,
} from "./pages.ts";
import { placePopupItems } from "./popups.ts";
import { expansionOf, roleOf } from "./roles.ts";
import { hangsOnSubtrees, isChromium, isInWebPage, isLightDismissLayer } from "./toolkits.ts";
import { hasPageIn, pageWindowsIn } from "./web-pages.ts";

const MAX_NODES = 20_000;
const MAX_DEPTH = 200;

// deno-fmt-ignore
const LEAVES: ReadonlySet<Role> = new Set([
  "checkbox", "radio", "slider", "separator", "progressbar", "img", "scrollbar", "textbox", "terminal",
]);

/** Whether any of the descendants that came with a request for a subtree has a name. */
function hasCachedName(remote: Remote): boolean {
  return elementsOf(remote.get("IUIAutomationElementArray", "GetCachedChildren"))
    .some((child) => factsOf(child).Name || hasCachedName(child));
}

class TreeReader {
  readonly #known = new Map<string, Node>();
  #count = 0;
  /** The request for a subtree, unless the window's program cannot take one. */
  #subtree?: Request;
  lightDismiss?: Remote;

  constructor(
    readonly deadline: Deadline,
    readonly client: Client,
    readonly window: WindowInfo,
    readonly popups: bigint[],
    readonly options: TreeOptions,
    readonly references: DisposableStack,
  ) {}

  #elementOfWindow(handle: bigint): Remote | undefined {
    const { client } = this;
    client.applyDeadline(this.deadline);
    using bare = unlessRefused(() => client.api.get("IUIAutomationElement", "ElementFromHandle", handle));
    return bare && unlessRefused(() => client.refresh(bare));
  }

  /** Reads a native window. `parent` is given for a popup. */
  readWindow(handle: bigint, parent?: Node): Node | undefined {
    using remote = this.#elementOfWindow(handle);
    const node = remote && this.#add(remote, parent, parent && handle);
    if (node && !parent && !hangsOnSubtrees(node.facts)) this.#subtree = this.client.subtree;
    if (node) this.#descend(node);
    return node;
  }

  /**
   * Asks for the window of a web page, which makes Chromium describe the page, and reads the page if the tree lacks
   * it. Returns the window's node if the page is not described yet.
   */
  readWebPage(handle: bigint, root: Node): Node | undefined {
    using remote = this.#elementOfWindow(handle);
    if (!remote) return undefined;
    const facts = factsOf(remote);
    const area = rectOf(facts.BoundingRectangle);
    if (!area || hasPageIn(root, area)) return undefined;
    const node = this.#known.get(String(facts.RuntimeId)) ?? this.#add(remote, root);
    if (!node) return undefined;
    this.#removeChildren(node);
    this.#descend(node);
    return hasPageIn(root, area) ? undefined : node;
  }

  /** The system lists a window's dialogs among its children, and some programs list what they have hidden. */
  #belongs(facts: Facts, parent: Node, popup?: bigint): boolean {
    // The title bar of a WinUI program holds the program's own controls, and the system's holds only its buttons.
    if (facts.ControlType === CONTROL.TitleBar && facts.FrameworkId !== "XAML") return false;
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
    if (isLightDismissLayer(facts) && facts.ControlType === CONTROL.Button) {
      this.lightDismiss = this.references.use(remote.copy());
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

  #removeChildren(node: Node): void {
    for (const { facts } of descendants(node)) {
      this.#known.delete(String(facts.RuntimeId));
      this.#count--;
    }
    Object.assign(node, { children: [], rows: undefined, page: undefined });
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
      if (this.#tryChildren(node)) return;
      this.#removeChildren(node);
      if (!this.#tryChildren(node)) node.cut = true;
    } catch (error) {
      if (!(error instanceof NoAnswer) || !node.parent && !node.children.length) throw error;
      node.cut = true;
    }
  }

  /** Returns false if a child went during the walk, which then cannot reach the children behind that one. */
  #tryChildren(node: Node): boolean {
    try {
      this.#readChildren(node);
      return true;
    } catch (error) {
      if (hasCode(error, "gone")) return !this.client.currentFacts(node.remote);
      if (!(error instanceof Refusal)) throw error;
      node.isRefused = true;
      return true;
    }
  }

  /** A request for a subtree cannot stop at a list, so each level above a list is walked child by child. */
  #readChildren(node: Node): void {
    const { facts, remote } = node;
    if (hasPattern(facts, "Grid")) return this.#readGrid(node);
    if (hasPattern(facts, "Selection") || node.role === "treeitem") return this.#readItems(node);
    const { collection } = this.client;
    // Chromium's cached subtrees end before the browser's own controls and before its page.
    const mayCache = this.#subtree && (!isChromium(facts) || isInWebPage(node));
    const hasNoCollection = mayCache && collection && unlessRefused(() => {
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
    using whole = this.#subtree && unlessRefused(() => this.client.refresh(node.remote, this.#subtree));
    // Chromium may also leave a cached subtree of a page empty.
    if (!whole || isChromium(node.facts) && !hasCachedName(whole)) return false;
    this.#unpack(node, whole);
    return true;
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
    if (request === this.#subtree) this.#unpack(added, child);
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
    const { single, onScreen } = this.client;
    // The items of these roles hold lists of their own.
    const nested = ["tree", "treeitem", "combobox", "tablist"].includes(node.role);
    const request = nested ? single : this.#subtree ?? single;
    using walked = new DisposableStack();
    const collect = (maxCount: number, first?: Remote): Remote[] =>
      this.#siblings(node, request, first).take(maxCount).map((item) => walked.use(item.copy())).toArray();
    const maxItems = this.options.wholeTables ? MAX_WHOLE : MAX_UNPAGED.items;
    let items = collect(maxItems + 1);
    const isLong = items.length > maxItems;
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
    const { wholeTables, cell } = this.options;
    const size = {
      rows: currentNumber(node.remote, "GridRowCount"),
      columns: currentNumber(node.remote, "GridColumnCount"),
    };
    const cellCount = size.rows * Math.max(size.columns, 1);
    const wanted = cell?.table === idOfNode(this.window, node) ? cell : undefined;
    const wantsAll = wholeTables && cellCount <= MAX_WHOLE;
    if (cellCount <= MAX_UNPAGED.cells) {
      this.#readSmallGrid(node, size);
      // A grid may have elements only for the rows in view, and makes the others when they are asked for.
      if (!node.page || !wanted && !wantsAll) return;
      this.#removeChildren(node);
    }
    this.#readPart(
      node,
      size,
      wantsAll ? { row: 0, column: 0, ...size } : pageOfGrid(node.remote, size, wanted),
    );
  }

  #readSmallGrid(node: Node, size: GridSize): void {
    if (!this.#readSubtree(node)) this.#walk(node, this.client.single);
    // Qt lists the cells of a table, and no rows.
    const looseCells = node.children.filter(({ role, facts }) =>
      role === "cell" && facts.IsGridItemPatternAvailable
    );
    if (looseCells.length) {
      node.rows = [...Map.groupBy(looseCells, ({ facts }) => facts.GridItemRow).values()];
    }
    const rows =
      (node.rows ?? node.children.filter(({ role }) => role === "row").map(({ children }) => children))
        .flatMap((cells) => cells.find(({ role }) => role === "cell" || role === "columnheader") ?? []);
    const first = rows.find(({ role }) => role === "cell");
    if (first && rows.length < size.rows) {
      node.page = { from: Number(first.facts.GridItemRow ?? 0), count: rows.length, total: size.rows };
    }
  }

  #readPart(node: Node, size: GridSize, part: GridPart): void {
    const { client } = this;
    using grid = patternOf(node.remote, "Grid");
    const add = (remote?: Remote, role?: Role): Node | undefined => {
      using fresh = remote && ignoreGone(() => unlessRefused(() => client.refresh(remote)));
      return fresh && this.#add(fresh, node, node.popup, role);
    };
    for (const header of columnHeaders(node.remote).drop(part.column).take(part.columns)) {
      add(header, "columnheader");
    }
    const page = { from: part.row, count: 0, total: size.rows };
    Object.assign(node, { rows: [], page, lacksColumns: part.columns < size.columns });
    for (; page.count < part.rows; page.count++) {
      client.applyDeadline(this.deadline);
      const cells: Node[] = [];
      for (let column = part.column; column < part.column + part.columns; column++) {
        using item = unlessRefused(() =>
          grid?.get("IUIAutomationElement", "GetItem", page.from + page.count, column)
        );
        const cell = add(item, node.role === "table" ? "cell" : undefined);
        if (cell) cells.push(cell);
      }
      if (cells.length && node.role === "table") node.rows!.push(cells);
    }
    if (page.count === page.total) node.page = undefined;
  }
}

/** Returns `undefined` if UI Automation has no element for the window. */
export function readTree(
  deadline: Deadline,
  client: Client,
  window: WindowInfo,
  { popups, ...options }: TreeOptions & { popups: WindowInfo[] },
): Tree | undefined {
  using references = new DisposableStack();
  const handles = popups.map(({ id }) => handleOf(id));
  const reader = new TreeReader(deadline, client, window, handles, options, references);
  const root = reader.readWindow(handleOf(window.id));
  if (!root) return undefined;
  const pages = root.cut ? [] : pageWindowsIn(handleOf(window.id));
  const undescribedPages = pages.flatMap((page) => ignoreGone(() => reader.readWebPage(page, root)) ?? []);
  for (const popup of root.cut ? [] : handles) ignoreGone(() => reader.readWindow(popup, root));
  placePopupItems(root, popups);
  return { window, root, undescribedPages, lightDismiss: reader.lightDismiss, references: references.move() };
}
