/** Reads and operates elements through UI Automation. Each window's last tree is cached, to resolve ids. */
import { type Deadline, sleep } from "../../../core/deadline.ts";
import type { Inspection, Probe, TableData, WindowInfo } from "../../../core/driver.ts";
import type { Action, Details, Element, TreeOptions } from "../../../core/element.ts";
import { NoAnswer } from "../../../core/errors.ts";
import type { Rect } from "../../../core/geometry.ts";
import { handleOf } from "../handles.ts";
import { user32 } from "../symbols.ts";
import { act, readActions } from "./actions.ts";
import { Client, ignoreGone } from "./client.ts";
import { goneError } from "./com.ts";
import { runCommand } from "./command.ts";
import { describedHandles, rowOf, toElements } from "./elements.ts";
import { Events } from "./events.ts";
import { asString, type Facts, type Node, rectOf, selfAndAncestors, type Tree } from "./node.ts";
import { clipToContainers, coverOf, currentBounds } from "./placement.ts";
import { hasOpenMenu } from "./popups.ts";
import { selectedText } from "./text.ts";
import { statesOf } from "./roles.ts";
import { readTree } from "./tree-reader.ts";
import { readShortcuts, readTable, readValue } from "./values.ts";
import { isOnlyUndescribedPage, UNDESCRIBED_PAGE } from "./web-pages.ts";

/** The cache keeps the trees of this many of the most recently read windows. */
const MAX_WINDOWS = 32;
/** A web page that is not described counts as loading for this long, if its window has other elements too. */
const PAGE_WAKING_MS = 3000;

interface CachedTree extends Tree {
  nodes: Map<string, Node>;
  isFileChooser?: boolean;
  /** Since when the window has had a page that is not described. */
  wakingSince?: number;
}

type Reading = { root: Element; handles: Set<bigint> } | { noTree: string; starting: boolean };

/**
 * Ignores the names of fields, which some programs name by their content, and of the window, whose title may
 * change.
 */
function isRenamed({ facts, role, parent }: Node, latest: Facts): boolean {
  if (latest.ControlType !== facts.ControlType) return true;
  return latest.Name !== facts.Name && !!parent && role !== "combobox" && role !== "textbox";
}

/** The methods block the thread, except while they wait for an action or for a change. */
export class Automation {
  #connection?: { client: Client; events: Events };
  readonly #trees = new Map<string, CachedTree>();
  /** The clicks that have not returned, by element. */
  readonly #pendingClicks = new Map<string, Promise<unknown>>();

  #client(deadline: Deadline): Client {
    if (!this.#connection) {
      const client = new Client();
      this.#connection = { client, events: new Events(client.api) };
    }
    this.#connection.client.applyDeadline(deadline);
    return this.#connection.client;
  }

  #releaseTree(window: string): void {
    this.#trees.get(window)?.references.dispose();
    this.#trees.delete(window);
  }

  #forget(window: string): void {
    this.#releaseTree(window);
    this.#connection?.events.forget(window);
  }

  #find(element: string): { tree: Tree; node: Node } | undefined {
    const tree = this.#trees.get(element.slice(1, element.indexOf(" ")));
    const node = tree?.nodes.get(element);
    return node && { tree: tree!, node };
  }

  #get(element: string): { tree: Tree; node: Node } {
    const found = this.#find(element);
    if (!found) throw goneError();
    return found;
  }

  /** Reads the node's properties again. Returns `undefined` if the element is gone or renamed. */
  #currentFacts(deadline: Deadline, node: Node): Facts | undefined {
    const facts = this.#client(deadline).currentFacts(node.remote);
    return facts && !isRenamed(node, facts) ? facts : undefined;
  }

  /**
   * Returns the window's tree, and in `handles` the native windows that it describes. Returns `undefined` if
   * UI Automation knows nothing of the window's content.
   */
  read(
    deadline: Deadline,
    window: WindowInfo,
    popups: WindowInfo[],
    options: TreeOptions = {},
  ): Promise<Reading | undefined> {
    return Promise.try(() => {
      for (const [index, [id, tree]] of [...this.#trees].reverse().entries()) {
        if (index >= MAX_WINDOWS - 1 || !user32().IsWindow(handleOf(tree.window.id))) this.#forget(id);
      }
      const tree = readTree(deadline, this.#client(deadline), window, { ...options, popups });
      const wakingSince = tree?.undescribedPages.length
        ? this.#trees.get(window.id)?.wakingSince ?? performance.now()
        : undefined;
      this.#releaseTree(window.id);
      if (!tree?.root.children.length || isOnlyUndescribedPage(tree)) {
        tree?.references.dispose();
        this.#forget(window.id);
        return tree?.undescribedPages.length ? { noTree: UNDESCRIBED_PAGE, starting: true } : undefined;
      }
      for (const page of tree.undescribedPages) {
        Object.assign(page, {
          role: "document",
          isLoading: performance.now() - wakingSince! < PAGE_WAKING_MS,
        });
      }
      const { root, nodes } = toElements(tree, !!this.#trees.get(window.owner ?? "")?.isFileChooser);
      this.#trees.set(window.id, { ...tree, nodes, wakingSince, isFileChooser: root.isFileChooser });
      return { root, handles: describedHandles(tree) };
    });
  }

  /** Reads the window afresh, and leaves its cached tree as it is. */
  hasOpenMenu(deadline: Deadline, window: WindowInfo, popups: WindowInfo[]): boolean {
    const tree = ignoreGone(() => readTree(deadline, this.#client(deadline), window, { popups }));
    using _ = tree?.references;
    return !!tree && hasOpenMenu(tree);
  }

  inspect(deadline: Deadline, elements: string[], wanted: Inspection): Promise<(Details | undefined)[]> {
    const boundsCache = new Map<Node, Rect | undefined>();
    const cachedBounds = (node: Node): Rect | undefined => {
      if (!boundsCache.has(node)) boundsCache.set(node, currentBounds(node));
      return boundsCache.get(node);
    };
    const inspect = (node: Node): Details | undefined => {
      const facts = this.#currentFacts(deadline, node);
      if (!facts) return undefined;
      const bounds = rectOf(facts.BoundingRectangle);
      const details: Details = {};
      if (wanted.states) {
        const row = rowOf(node);
        details.states = statesOf(facts, node.role, row && this.#currentFacts(deadline, row));
      }
      if (wanted.bounds) details.bounds = bounds;
      if (wanted.visible) {
        details.visible = facts.IsOffscreen ? undefined : clipToContainers(node, bounds, cachedBounds);
        const table = node.role === "cell"
          ? selfAndAncestors(node).find(({ role }) => role === "table")
          : undefined;
        if (table) details.viewport = clipToContainers(table, cachedBounds(table), cachedBounds);
      }
      if (wanted.value) Object.assign(details, readValue(node, facts, wanted.value));
      if (wanted.selectedText && !facts.IsPassword) details.selectedText = selectedText(node.remote);
      if (wanted.shortcuts) details.shortcuts = readShortcuts(node);
      if (wanted.automationId && facts.AutomationId) details.automationId = asString(facts.AutomationId);
      if (wanted.actions) Object.assign(details, readActions(node, facts));
      return details;
    };
    return Promise.try(() =>
      elements.map((element) => {
        const found = this.#find(element);
        return found && ignoreGone(() => inspect(found.node));
      })
    );
  }

  async perform(deadline: Deadline, element: string, action: Action): Promise<boolean> {
    const pendingClick = action.kind === "click" ? this.#pendingClicks.get(element) : undefined;
    if (pendingClick && !await deadline.race(pendingClick)) {
      throw new NoAnswer("its program has not finished the last click on it");
    }
    const { tree, node } = this.#get(element);
    const facts = this.#currentFacts(deadline, node);
    if (!facts) throw goneError();
    if (facts.IsEnabled === false && action.kind !== "reveal") return false;
    const send = (): Promise<number> => {
      const reply = act(node, facts, action);
      const finishClick = (): boolean => {
        this.#pendingClicks.delete(element);
        return true;
      };
      if (action.kind === "click") this.#pendingClicks.set(element, reply.then(finishClick, finishClick));
      return reply;
    };
    const stillExists = (): boolean => !!this.#connection?.client.currentFacts(node.remote);
    return await runCommand(deadline, handleOf(tree.window.id), { send, stillExists });
  }

  table(
    deadline: Deadline,
    element: string,
    rows: { from: number; count: number },
  ): Promise<TableData | undefined> {
    return Promise.try(() => readTable(deadline, this.#client(deadline), this.#get(element).node, rows));
  }

  findCover(deadline: Deadline, element: string, probe?: Probe): Promise<string | undefined> {
    return Promise.try(() => {
      const { tree, node } = this.#get(element);
      return coverOf(this.#client(deadline), tree, node, probe?.point);
    });
  }

  async waitForChange(deadline: Deadline, pids: number[]): Promise<void> {
    if (!this.#connection) return await sleep(deadline.remaining(), deadline.signal);
    await this.#connection.events.waitForChange(deadline, pids, [...this.#trees.values()]);
  }

  inPopup(element: string): boolean {
    const { popup, inEmbeddedPopup } = this.#get(element).node;
    return popup !== undefined || !!inEmbeddedPopup;
  }

  async close(): Promise<void> {
    for (const window of [...this.#trees.keys()]) this.#forget(window);
    const connection = this.#connection;
    this.#connection = undefined;
    await connection?.events.flush();
    connection?.client[Symbol.dispose]();
  }
}
