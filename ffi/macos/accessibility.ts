/** Keeps the last tree of each window, and answers questions about its elements. */
import type { Deadline } from "../../core/deadline.ts";
import type { Driver, Inspection, TableData, WindowInfo } from "../../core/driver.ts";
import { type Action, descendants, type Details, type Element } from "../../core/element.ts";
import { AgentError, NoAnswer } from "../../core/errors.ts";
import { centre, type Rect } from "../../core/geometry.ts";
import { actionsOf, perform } from "./actions.ts";
import { Ax, ifAnswered, ifThere } from "./ax.ts";
import { clipped, clippers, type Facts, lineage, type Node, readFacts } from "./node.ts";
import { asElement, asText, boolean, type Ref } from "./pool.ts";
import { programOf } from "./processes.ts";
import { Screen } from "./screen.ts";
import { frontOf, openMenus, parseWindowId, surfaces, windowId, windowsOf } from "./surfaces.ts";
import { DEEPEST, isClosedMenu, Tree } from "./tree.ts";
import { readTable, readValue } from "./values.ts";

/** A program that is starting refuses at once. A stopped one leaves less than this of the time. */
const WAITED_OUT_MS = 50;
const CHROMIUM = /^(com\.google\.Chrome|org\.chromium\.|com\.microsoft\.edgemac|com\.brave\.|com\.vivaldi\.)/;

function isHollow(root: Element, title: string): boolean {
  return !root.cut &&
    descendants(root).every(({ role, name, cut }) =>
      !cut && ["generic", "group", "text"].includes(role) && (!name || name === title)
    );
}

/** `undefined` if it is gone, in a closed menu, or now stands for something else. */
function currentFacts(ax: Ax, node: Node): Facts | undefined {
  return ifThere(() => {
    const facts = readFacts(ax, node.ref, node.parent);
    // A window's title changes with its document, and a pop-up button's with its choice.
    const renames = !node.parent || facts.axRole === "AXPopUpButton";
    if (facts.axRole !== node.facts.axRole || !renames && facts.name !== node.facts.name) return undefined;
    if (node.namedBy.some((text) => readFacts(ax, text.ref, text.parent).name !== text.facts.name)) {
      return undefined;
    }
    const menu = lineage(node).find(({ facts }) => facts.axRole === "AXMenu");
    const closed = menu &&
      isClosedMenu({ ...menu, facts: { ...menu.facts, frame: ax.frame(menu.ref) } }, openMenus());
    return closed ? undefined : facts;
  });
}

/** In points. */
function visiblePart(ax: Ax, node: Node, frame?: Rect): Rect | undefined {
  return clipped(frame, clippers(node).map(({ ref }) => ax.frame(ref)));
}

function inspect(ax: Ax, node: Node, wanted: Inspection, screen: Screen): Details | undefined {
  const facts = currentFacts(ax, node);
  if (!facts) return undefined;
  const details: Details = {};
  const visible = (wanted.states || wanted.visible) && visiblePart(ax, node, facts.frame);
  if (wanted.states) details.states = facts.frame && !visible ? [...facts.states, "offscreen"] : facts.states;
  if (wanted.bounds && facts.frame) details.bounds = screen.rect(facts.frame);
  if (wanted.visible) {
    if (visible) details.visible = screen.rect(visible);
    const scroller = clippers(node).find(({ parent }) => parent);
    const viewport = scroller && visiblePart(ax, scroller, ax.frame(scroller.ref));
    if (viewport) details.viewport = screen.rect(viewport);
  }
  if (wanted.automationId) {
    const { AXDOMIdentifier, AXIdentifier } = ax.read(node.ref, "AXDOMIdentifier", "AXIdentifier");
    details.automationId = asText(AXDOMIdentifier) || asText(AXIdentifier) || undefined;
  }
  return {
    ...details,
    ...wanted.value && readValue(ax, node, wanted.value),
    ...wanted.actions && actionsOf(ax, node),
  };
}

export class Accessibility implements Disposable {
  readonly #trees = new Map<string, Tree>();
  readonly #woken = new Set<number>();

  read(deadline: Deadline, window: WindowInfo): Awaited<ReturnType<Driver["tree"]>> {
    const { pid, number } = parseWindowId(window.id);
    const all = surfaces(true);
    const open = new Set(all.map(({ pid, number }) => windowId(pid, number)));
    for (const id of [...this.#trees.keys()]) if (!open.has(id)) this.#forget(id);
    if (!open.has(window.id)) {
      throw new AgentError({ goal: "read the window", found: "it has closed", code: "gone" });
    }

    using held = new DisposableStack();
    const tree = held.use(new Tree(deadline, pid, this.#trees.get(window.id)));
    const { ax } = tree;
    const app = ax.app(pid);
    const own = ifAnswered(() => windowsOf(ax, app, all));
    if (!own && deadline.remaining() < WAITED_OUT_MS) {
      throw new NoAnswer(`${window.names[0]} does not answer; it may be stopped or busy`);
    }
    const element = own?.find((other) => other.number === number)?.element;
    if (element) this.#wake(ax, app, pid);
    const root = element && tree.readWindow(element);
    if (!root) {
      return { noTree: "Its program does not describe it to the accessibility API.", starting: true };
    }
    if (isHollow(root, window.title)) {
      return { noTree: "Its program describes nothing inside it.", starting: true };
    }
    if (!root.cut) {
      const menus = ifAnswered(() => frontOf(ax, app) === number ? tree.readMenus(app, root) : []);
      if (menus) root.children.push(...menus);
      else root.cut = true;
    }
    tree.finish();
    this.#forget(window.id);
    this.#trees.set(window.id, tree);
    held.move();
    return { ...root, role: window.kind === "dialog" ? "dialog" : "window", name: window.title };
  }

  inspect(deadline: Deadline, ids: string[], wanted: Inspection): (Details | undefined)[] {
    using ax = new Ax(deadline);
    const screen = Screen.read();
    return ids.map((id) => ifThere(() => inspect(ax, this.#get(id).node, wanted, screen)));
  }

  perform(deadline: Deadline, id: string, action: Action): boolean {
    using ax = new Ax(deadline);
    const { node } = this.#get(id);
    const facts = currentFacts(ax, node);
    if (!facts) {
      throw new AgentError({ goal: "operate the element", found: "it has gone or changed", code: "gone" });
    }
    // A disabled control reports success, and does nothing.
    return (action.kind === "reveal" || !facts.states.includes("disabled")) && perform(ax, node, action);
  }

  table(deadline: Deadline, id: string, rows: { from: number; count: number }): TableData | undefined {
    using ax = new Ax(deadline);
    return readTable(ax, this.#get(id).node, rows);
  }

  cover(deadline: Deadline, id: string): string | undefined {
    using ax = new Ax(deadline);
    const { tree, node } = this.#get(id);
    const visible = visiblePart(ax, node, ax.frame(node.ref));
    let hit = visible && ax.at(ax.app(tree.pid), centre(visible));
    const first = hit;
    // What has appeared since the tree was read counts by the nearest container that is in it.
    for (let depth = 0; hit && !tree.find(hit) && depth < DEEPEST; depth++) {
      hit = asElement(ax.get(hit, "AXParent"));
    }
    const top = hit && tree.find(hit);
    if (!top || lineage(top).includes(node) || hit === first && lineage(node).includes(top)) return undefined;
    const { name, axRole } = readFacts(ax, first!);
    return name ? JSON.stringify(name.slice(0, 80)) : `an unnamed ${axRole.replace(/^AX/, "").toLowerCase()}`;
  }

  [Symbol.dispose](): void {
    for (const id of [...this.#trees.keys()]) this.#forget(id);
  }

  /** Electron and Chromium build their trees only when told to, and may report an error though they obey. */
  #wake(ax: Ax, app: Ref, pid: number): void {
    if (this.#woken.has(pid)) return;
    ax.set(
      app,
      CHROMIUM.test(programOf(pid).bundleId) ? "AXEnhancedUserInterface" : "AXManualAccessibility",
      boolean(true),
    );
    this.#woken.add(pid);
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
