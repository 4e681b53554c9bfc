/** Caches the last tree of each window, and inspects and operates its elements. */
import { Deadline } from "../../core/deadline.ts";
import type { Driver, Inspection, Probe, TableData, WindowInfo } from "../../core/driver.ts";
import {
  type Action,
  descendants,
  type Details,
  type Element,
  type TreeOptions,
} from "../../core/element.ts";
import { AgentError, NoAnswer } from "../../core/errors.ts";
import { centre, type Rect } from "../../core/geometry.ts";
import { actionsOf, perform } from "./actions.ts";
import { Ax, ifAnswered, ignoreGone } from "./ax.ts";
import { dockList, isDock, statusItemIn } from "./bars.ts";
import { clipFrame, clippingAncestors, type Facts, type Node, readFacts, selfAndAncestors } from "./node.ts";
import { asElement, asText, boolean, type Ref } from "./pool.ts";
import { programOf } from "./processes.ts";
import { Screen } from "./screen.ts";
import { readShortcuts } from "./shortcuts.ts";
import {
  frontWindowOf,
  listSurfaces,
  openMenus,
  parseWindowId,
  type Surface,
  windowsOf,
} from "./surfaces.ts";
import { LAYER } from "./symbols.ts";
import { isClosedMenu, MAX_DEPTH, Tree } from "./tree.ts";
import { readTable, readValue } from "./values.ts";

/**
 * A failed read that leaves less time than this has timed out, which means that the program hangs. A program
 * that is still starting refuses at once.
 */
const TIMED_OUT_MARGIN_MS = 50;
const CHROMIUM =
  /^(com\.google\.Chrome|org\.chromium\.|com\.microsoft\.edgemac|com\.brave\.|com\.vivaldi\.|com\.operasoftware\.|company\.thebrowser\.)/;
const RESET_MS = 300;

function hasNoContent(root: Element, title: string): boolean {
  return !root.cut &&
    descendants(root).every(({ role, name, cut }) =>
      !cut && ["generic", "group", "text"].includes(role) && (!name || name === title)
    );
}

/**
 * Returns `undefined` if the element is gone, lies in a closed menu, or has been reused for something else.
 */
function currentFacts(ax: Ax, node: Node): Facts | undefined {
  return ignoreGone(() => {
    const facts = readFacts(ax, node.ref, node.parent);
    // A window's title changes with its document, and a pop-up button's with its choice.
    const nameMayChange = !node.parent || facts.axRole === "AXPopUpButton";
    if (facts.axRole !== node.facts.axRole || !nameMayChange && facts.name !== node.facts.name) {
      return undefined;
    }
    if (node.namedBy.some((text) => readFacts(ax, text.ref, text.parent).name !== text.facts.name)) {
      return undefined;
    }
    const menu = selfAndAncestors(node).find(({ facts }) => facts.axRole === "AXMenu");
    if (!menu) return facts;
    const currentMenu = { ...menu, facts: { ...menu.facts, frame: ax.frame(menu.ref) } };
    return isClosedMenu(currentMenu, openMenus()) ? undefined : facts;
  });
}

/** Returns the part of `frame` that the node's containers leave visible, in points. */
function visiblePart(ax: Ax, node: Node, frame?: Rect): Rect | undefined {
  return clipFrame(frame, clippingAncestors(node).map(({ ref }) => ax.frame(ref)));
}

function inspect(ax: Ax, node: Node, wanted: Inspection, screen: Screen): Details | undefined {
  const facts = currentFacts(ax, node);
  if (!facts) return undefined;
  const details: Details = {};
  const visible = wanted.states || wanted.visible ? visiblePart(ax, node, facts.frame) : undefined;
  if (wanted.states) details.states = facts.frame && !visible ? [...facts.states, "offscreen"] : facts.states;
  if (wanted.bounds && facts.frame) details.bounds = screen.toPixelRect(facts.frame);
  if (wanted.visible) {
    if (visible) details.visible = screen.toPixelRect(visible);
    const scroller = clippingAncestors(node).find(({ parent }) => parent);
    const viewport = scroller && visiblePart(ax, scroller, ax.frame(scroller.ref));
    if (viewport) details.viewport = screen.toPixelRect(viewport);
  }
  if (wanted.automationId) {
    const { AXDOMIdentifier, AXIdentifier } = ax.read(node.ref, "AXDOMIdentifier", "AXIdentifier");
    details.automationId = asText(AXDOMIdentifier) || asText(AXIdentifier) || undefined;
  }
  if (wanted.value) Object.assign(details, readValue(ax, node, wanted.value));
  if (wanted.selectedText) {
    const selected = facts.states.includes("password") ? undefined : ax.get(node.ref, "AXSelectedText");
    if (typeof selected === "string") details.selectedText = selected;
  }
  if (wanted.shortcuts && facts.axRole === "AXMenuItem") details.shortcuts = readShortcuts(ax, node.ref);
  if (wanted.actions) Object.assign(details, actionsOf(ax, node));
  return details;
}

/** Reads the Dock or a status item. Their programs do not list them as windows. */
function readBar(tree: Tree, surface: Surface): Element | undefined {
  if (isDock(surface)) {
    const list = dockList(tree.ax, tree.pid);
    return list && tree.readWindow(list);
  }
  const item = statusItemIn(tree.ax, tree.pid, surface.frame);
  return item && tree.readStatusItem(item);
}

export class Accessibility implements Disposable {
  readonly #trees = new Map<string, Tree>();
  readonly #enabledPids = new Set<number>();
  /** The browsers in which we have switched AXEnhancedUserInterface on. */
  readonly #enhancedPids = new Set<number>();

  read(deadline: Deadline, window: WindowInfo, options: TreeOptions): Awaited<ReturnType<Driver["tree"]>> {
    const { pid, number } = parseWindowId(window.id);
    const all = listSurfaces(true);
    // A surface may belong to another process than its window does, so only the numbers are compared.
    const surfaceOf = (id: string): Surface | undefined =>
      all.find((surface) => surface.number === parseWindowId(id).number);
    for (const id of [...this.#trees.keys()]) if (!surfaceOf(id)) this.#forget(id);
    const surface = surfaceOf(window.id);
    if (!surface) {
      throw new AgentError({ goal: "read the window", found: "it has closed", code: "gone" });
    }

    using resources = new DisposableStack();
    const tree = resources.use(new Tree(deadline, pid, options, this.#trees.get(window.id)));
    const { ax } = tree;
    const app = ax.app(pid);
    const appWindows = ifAnswered(() => windowsOf(ax, app, all));
    if (!appWindows && deadline.remaining() < TIMED_OUT_MARGIN_MS) {
      throw new NoAnswer(`${window.names[0]} does not answer; it may be stopped or busy`);
    }
    const element = appWindows?.find((other) => other.number === number)?.element;
    if (element) this.#enableTree(ax, app, pid);
    const isBar = !element && (isDock(surface) || surface.layer === LAYER.statusItem);
    const root = isBar ? readBar(tree, surface) : element && tree.readWindow(element);
    if (!root) {
      return { noTree: "Its program does not describe it to the accessibility API.", starting: !isBar };
    }
    if (hasNoContent(root, window.title)) {
      return { noTree: "Its program describes nothing inside it.", starting: true };
    }
    if (!root.cut) {
      const menus = ifAnswered(() =>
        isBar || frontWindowOf(ax, app) === number ? tree.readMenus(app, root, { withBar: !isBar }) : []
      );
      if (menus) root.children.push(...menus);
      else root.cut = true;
    }
    tree.finish();
    this.#forget(window.id);
    this.#trees.set(window.id, tree);
    resources.move();
    return { ...root, role: window.kind === "dialog" ? "dialog" : "window", name: window.title };
  }

  inspect(deadline: Deadline, ids: string[], wanted: Inspection): (Details | undefined)[] {
    using ax = new Ax(deadline);
    const screen = Screen.read();
    return ids.map((id) => ignoreGone(() => inspect(ax, this.#get(id).node, wanted, screen)));
  }

  perform(deadline: Deadline, id: string, action: Action): boolean {
    using ax = new Ax(deadline);
    const { node } = this.#get(id);
    const facts = currentFacts(ax, node);
    if (!facts) {
      throw new AgentError({ goal: "operate the element", found: "it has gone or changed", code: "gone" });
    }
    // A disabled control reports success, and does nothing.
    if (action.kind !== "reveal" && facts.states.includes("disabled")) return false;
    return perform(ax, node, action);
  }

  table(deadline: Deadline, id: string, rows: { from: number; count: number }): TableData | undefined {
    using ax = new Ax(deadline);
    return readTable(ax, this.#get(id).node, rows);
  }

  findCover(deadline: Deadline, id: string, probe?: Probe): string | undefined {
    using ax = new Ax(deadline);
    const { tree, node } = this.#get(id);
    const visible = visiblePart(ax, node, ax.frame(node.ref));
    let hit = visible &&
      ax.elementAt(ax.app(tree.pid), probe ? Screen.read().toPoint(probe.point) : centre(visible));
    const firstHit = hit;
    // An element that has appeared since the tree was read is judged by its nearest ancestor in the tree.
    for (let depth = 0; hit && !tree.find(hit) && depth < MAX_DEPTH; depth++) {
      hit = asElement(ax.get(hit, "AXParent"));
    }
    const top = hit && tree.find(hit);
    if (
      !top || selfAndAncestors(top).includes(node) || hit === firstHit && selfAndAncestors(node).includes(top)
    ) return undefined;
    const { name, axRole } = readFacts(ax, firstHit!);
    return name ? JSON.stringify(name.slice(0, 80)) : `an unnamed ${axRole.replace(/^AX/, "").toLowerCase()}`;
  }

  [Symbol.dispose](): void {
    for (const id of [...this.#trees.keys()]) this.#forget(id);
    // The setting would outlive the run, and upset the programs that arrange windows.
    for (const pid of this.#enhancedPids) {
      try {
        using ax = new Ax(new Deadline(RESET_MS));
        ax.set(ax.app(pid), "AXEnhancedUserInterface", boolean(false));
      } catch (error) {
        if (!(error instanceof AgentError)) throw error;
      }
    }
    this.#enhancedPids.clear();
  }

  /**
   * Electron and Chromium build their trees only on request, and may report an error although they comply.
   */
  #enableTree(ax: Ax, app: Ref, pid: number): void {
    if (this.#enabledPids.has(pid)) return;
    if (!CHROMIUM.test(programOf(pid).bundleId)) ax.set(app, "AXManualAccessibility", boolean(true));
    else if (!ax.get(app, "AXEnhancedUserInterface")) {
      this.#enhancedPids.add(pid);
      ax.set(app, "AXEnhancedUserInterface", boolean(true));
    }
    this.#enabledPids.add(pid);
  }

  #forget(window: string): void {
    this.#trees.get(window)?.[Symbol.dispose]();
    this.#trees.delete(window);
  }

  #get(id: string): { tree: Tree; node: Node } {
    const tree = this.#trees.values().find(({ nodes }) => nodes.has(id));
    if (!tree) throw new AgentError({ goal: "reach the element", found: "it has gone", code: "gone" });
    return { tree, node: tree.nodes.get(id)! };
  }
}
