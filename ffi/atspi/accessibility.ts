/**
 * Matches windows to their accessible objects, and keeps the last tree of each window so that element ids can
 * be resolved.
 */
import type { Deadline } from "../../core/deadline.ts";
import type { Inspection, Probe, WindowInfo } from "../../core/driver.ts";
import type { Details, Element, TreeOptions } from "../../core/element.ts";
import { AgentError } from "../../core/errors.ts";
import { readActions } from "./actions.ts";
import type { App, Reference } from "./app.ts";
import { ariaRole, CALL, IFACE, ROLE } from "./constants.ts";
import { findCover, isDrawn } from "./cover.ts";
import { toElements } from "./elements.ts";
import { hasState, type Node, readAttribute, readExtents, selfAndAncestors, type Tree } from "./node.ts";
import { isScrolledOutOfGtk4View } from "./omissions.ts";
import { place, Placer, windowMapping } from "./placement.ts";
import { attachPopups, markEmbeddedPopups, markPanels } from "./popups.ts";
import { qtFocusTakers, statesOf, viewHasFocus } from "./roles.ts";
import { readShortcuts } from "./shortcuts.ts";
import { withTrueShowing } from "./text-flow.ts";
import { readSelectedText } from "./text.ts";
import { TreeReader } from "./tree-reader.ts";
import { readFormula, readValue } from "./values.ts";

/**
 * The largest difference that decorations cause between a frame and its window, summed over position and
 * size.
 */
const MAX_FRAME_MISMATCH = 400;

/** Returns how far a top-level object differs from the window in position and size, in the toolkit's units. */
async function measureMismatch(deadline: Deadline, app: App, top: Node, window: WindowInfo): Promise<number> {
  // Swing gives a wrong place for a window, and the right one for its root pane.
  const pane = app.toolkit === "swing"
    ? await app.call<Reference>(deadline, top.path, CALL.childAt, ["i", 0])
    : undefined;
  const reported = await readExtents(deadline, app, pane?.[1] ?? top.path);
  if (!reported) return Infinity;
  const { bounds } = window;
  const { scale } = windowMapping(
    app.toolkit === "qt" || app.toolkit === "chromium" ? app.toolkit : "atk",
    reported,
    bounds,
  );
  const guess = place(reported, { x: 0, y: 0, scale });
  const distance = app.toolkit === "gtk4" ? 0 : Math.abs(guess.x - bounds.x) + Math.abs(guess.y - bounds.y);
  return (distance + Math.abs(guess.width - bounds.width) + Math.abs(guess.height - bounds.height)) / scale;
}

/**
 * Finds the top-level object of a window. AT-SPI does not link objects to windows, so they are matched by
 * title, then by geometry, then by focus. A tie matches nothing.
 */
async function findFrame(
  deadline: Deadline,
  app: App,
  tops: Node[],
  window: WindowInfo,
  siblings: WindowInfo[],
): Promise<Node | undefined> {
  const titled = tops.filter(({ name }) => name === window.title);
  if (titled.length === 1 && !siblings.some(({ title }) => title === window.title)) return titled[0];
  const others = tops.filter(({ name, role }) =>
    ariaRole(role) !== "menu" && !siblings.some(({ title }) => title && title === name)
  );
  // GTK gives a window without a title its program's name as the title, which the main window may have too.
  const mayBeUnnamed = titled.length <= siblings.filter(({ title }) => title === window.title).length;
  const unnamed = mayBeUnnamed ? others.filter(({ name }) => !name) : [];
  const candidates = titled.length ? [...new Set([...titled, ...unnamed])] : others;
  if (candidates.length === 1 && !siblings.length) return candidates[0];
  const scores = await Promise.all(candidates.map((top) => measureMismatch(deadline, app, top, window)));
  const best = Math.min(...scores, MAX_FRAME_MISMATCH);
  let closest = candidates.filter((_, index) => scores[index] === best);
  if (closest.length > 1) closest = closest.filter((top) => hasState(top, "active") === window.active);
  return closest.length === 1 ? closest[0] : undefined;
}

export class Accessibility {
  readonly #trees = new Map<string, Tree & { nodes: Map<string, Node>; useCache: boolean }>();

  /**
   * Reads the window's elements, or returns `undefined` if `app` has no object for it. `windows` lists all
   * windows.
   */
  async read(
    deadline: Deadline,
    app: App,
    window: WindowInfo,
    windows: WindowInfo[],
    options?: TreeOptions,
  ): Promise<Element | undefined> {
    for (const id of this.#trees.keys()) {
      if (!windows.some((open) => open.id === id)) this.#trees.delete(id);
    }
    const processWindows = windows.filter(({ pid }) => pid === window.pid);
    const popups = processWindows.filter(({ kind }) => kind === "popup");
    const managed = processWindows.filter(({ kind }) => kind !== "popup");
    await app.initialize(deadline);
    const reader = new TreeReader(deadline, app, popups, options);
    const useCache = this.#trees.get(window.id)?.useCache ?? true;
    const tops = await reader.readTopLevels({ useCache });
    const findFrameOf = (target: WindowInfo): Promise<Node | undefined> =>
      findFrame(deadline, app, tops, target, managed.filter(({ id }) => id !== target.id));
    const frame = await findFrameOf(window);
    if (!frame) return undefined;
    await reader.readSubtree(frame);
    // A context menu is a top-level object of its own, and belongs to the window in front.
    if (popups.length && (managed.find(({ active }) => active) ?? managed[0])?.id === window.id) {
      const matched = (await Promise.all(managed.map(findFrameOf))).filter((top) => top !== undefined);
      // Windows that share a title may not be told apart, but none of them is a popup.
      const titled = tops.filter(({ name, role }) =>
        name && ariaRole(role) !== "menu" && managed.some(({ title }) => title === name)
      );
      const frames = [...matched, ...titled];
      await attachPopups(deadline, { app, reader, tops, frames, windows: popups }, frame);
    }
    if (app.toolkit === "swing") markEmbeddedPopups(frame, popups);
    const tree = { app, window, frame };
    if (app.usesGecko && popups.length) await markPanels(deadline, tree, processWindows);
    const { root, nodes } = toElements(tree);
    this.#trees.set(window.id, { ...tree, nodes, useCache: useCache && !reader.wasCacheWasted });
    return root;
  }

  find(element: string): { tree: Tree; node: Node } | undefined {
    const tree = this.#trees.get(element.slice(0, element.indexOf(" ")));
    const node = tree?.nodes.get(element);
    return tree && node ? { tree, node } : undefined;
  }

  get(element: string): { tree: Tree; node: Node } {
    const found = this.find(element);
    if (!found) throw new AgentError({ goal: "reach the element", found: "it is gone", code: "gone" });
    return found;
  }

  /** `windows` is needed only with a probe. */
  async findCover(
    deadline: Deadline,
    element: string,
    probe: Probe | undefined,
    windows: WindowInfo[],
  ): Promise<string | undefined> {
    const { tree, node } = this.get(element);
    const point = probe && await new Placer(deadline, tree, windows).toReported(node, probe.point);
    return await findCover(deadline, tree, node, point && { ...probe, point });
  }

  /** `windows` is needed only when `wanted` asks for positions. */
  inspect(
    deadline: Deadline,
    elements: string[],
    wanted: Inspection,
    windows: WindowInfo[],
  ): Promise<(Details | undefined)[]> {
    const placers = new Map<Tree, Placer>();
    return Promise.all(elements.map((element) => {
      const { tree, node } = this.find(element) ?? {};
      if (!tree || !node) return undefined;
      if (!placers.has(tree)) placers.set(tree, new Placer(deadline, tree, windows));
      return inspectNode(deadline, tree.app, node, wanted, placers.get(tree)!);
    }));
  }
}

/** Returns a copy of the node with these states, and with what else its element's states depend on read anew. */
async function withStates(deadline: Deadline, app: App, node: Node, states: Node["states"]): Promise<Node> {
  const { parent } = node;
  if (app.usesVcl) return { ...node, states: await withTrueShowing(deadline, app, { ...node, states }) };
  if (app.toolkit !== "qt" || !node.position || !hasState({ states }, "focused")) return { ...node, states };
  const takers = await Promise.all(
    qtFocusTakers(parent!).map(async (taker): Promise<Node> => (
      { ...taker, states: await app.call<Node["states"]>(deadline, taker.path, CALL.state) ?? [0, 0] }
    )),
  );
  return { ...node, states, viewHasFocus: viewHasFocus(parent!, takers) };
}

/** Reads the node's current states. Returns `undefined` if the node is gone, hidden or renamed. */
async function readStates(deadline: Deadline, app: App, node: Node): Promise<Details | undefined> {
  const keepsName = async (source: Node): Promise<boolean> =>
    await app.getProperty<string>(deadline, source.path, IFACE.accessible, "Name") === source.name;
  const [states, name, drawn, ...namesKept] = await Promise.all([
    app.call<[number, number]>(deadline, node.path, CALL.state),
    app.getProperty<string>(deadline, node.path, IFACE.accessible, "Name"),
    app.toolkit !== "gtk4" || isDrawn(deadline, app, node),
    ...(node.nameSources ?? []).map(keepsName),
  ]);
  const renamed = (name !== node.name || namesKept.includes(false)) && node.parent &&
    ariaRole(node.role) !== "combobox";
  if (!states || renamed || hasState({ states }, "defunct")) return undefined;
  const current = statesOf(await withStates(deadline, app, node, states), app.toolkit);
  if (drawn) return { states: current };
  return await isScrolledOutOfGtk4View(deadline, app, node)
    ? { states: [...current, "offscreen"] }
    : undefined;
}

async function readAutomationId(deadline: Deadline, app: App, { path }: Node): Promise<Details> {
  let id: string | undefined;
  if (app.toolkit === "chromium") {
    id = await readAttribute(deadline, app, path, "id");
  } else if (app.toolkit === "qt") {
    // Qt joins the names of the object and its ancestors with dots, and names a nameless one after its class.
    const objectName = (await app.call<string>(deadline, path, CALL.qtId))?.split(".").at(-1);
    id = /^Q[A-Z]/.test(objectName ?? "") ? undefined : objectName;
  } else {
    id = await app.getProperty<string>(deadline, path, IFACE.accessible, "AccessibleId");
  }
  return id ? { automationId: id } : {};
}

async function inspectNode(
  deadline: Deadline,
  app: App,
  node: Node,
  wanted: Inspection,
  placer: Placer,
): Promise<Details | undefined> {
  const mayPoint = wanted.bounds || wanted.visible || wanted.actions;
  const isPlaced = !mayPoint || !await placer.isInScrollingDropDown(node);
  const reads: Promise<Details | undefined>[] = [];
  if (wanted.states) reads.push(readStates(deadline, app, node));
  if (!isPlaced) reads.push(Promise.resolve({ positionUnknown: { inView: true } }));
  if (wanted.bounds && isPlaced) reads.push(placer.bounds(node).then((bounds) => ({ bounds })));
  if (wanted.visible && isPlaced) {
    reads.push(placer.visible(node).then((visible) => ({ visible })));
    const view = app.toolkit === "swing"
      ? selfAndAncestors(node).slice(node.position?.row === -1 ? 3 : 1).find(({ role }) =>
        role === ROLE.viewport
      )
      : selfAndAncestors(node).slice(1).find(({ rows }) => rows);
    if (view) reads.push(placer.visible(view).then((viewport) => ({ viewport })));
  }
  if (wanted.parts) reads.push(placer.parts(node).then((parts) => ({ parts })));
  if (wanted.value) reads.push(readValue(deadline, app, node, wanted.value));
  if (wanted.formula) reads.push(readFormula(deadline, app, node));
  if (wanted.selectedText) reads.push(readSelectedText(deadline, app, node));
  if (wanted.toggles) reads.push(placer.toggles(node).then((toggles) => ({ toggles })));
  if (wanted.automationId) reads.push(readAutomationId(deadline, app, node));
  if (wanted.shortcuts) reads.push(readShortcuts(deadline, app, node));
  if (wanted.actions) reads.push(readActions(deadline, app, node));
  const parts = await Promise.all(reads);
  return parts.includes(undefined) ? undefined : Object.assign({}, ...parts);
}
