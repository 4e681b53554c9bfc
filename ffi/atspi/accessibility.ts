/** Ties X windows to their accessible objects, and keeps the last reading of each so that ids can be used. */
import type { Deadline } from "../../core/deadline.ts";
import type { Inspection, WindowInfo } from "../../core/driver.ts";
import { descendants, type Details, type Element } from "../../core/element.ts";
import { AgentError } from "../../core/errors.ts";
import { readActions } from "./actions.ts";
import type { App } from "./app.ts";
import { ariaRole, CALL, IFACE } from "./constants.ts";
import { isDrawn } from "./cover.ts";
import { statesOf, toElements } from "./elements.ts";
import { extents, has, type Node, type Tree } from "./node.ts";
import { place, Placer, windowMapping } from "./placement.ts";
import { TreeReader } from "./tree-reader.ts";
import { readValue } from "./values.ts";

/** The most that decorations make a frame differ from its X window, summed over place and size. */
const FRAME_SLACK = 400;

/** How unlike the window a top-level object is. */
async function mismatch(deadline: Deadline, app: App, top: Node, window: WindowInfo): Promise<number> {
  const own = await extents(deadline, app, top.path);
  if (!own) return Infinity;
  const { bounds } = window;
  const { scale } = windowMapping(
    app.toolkit === "qt" || app.toolkit === "chromium" ? app.toolkit : "atk",
    own,
    bounds,
  );
  const guess = place(own, { x: 0, y: 0, scale });
  const apart = app.toolkit === "gtk4" ? 0 : Math.abs(guess.x - bounds.x) + Math.abs(guess.y - bounds.y);
  return (apart + Math.abs(guess.width - bounds.width) + Math.abs(guess.height - bounds.height)) / scale;
}

/** Nothing links the two, so they are paired by title, then by place, then by focus. A tie pairs none. */
async function frameOf(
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
  const candidates = titled.length ? titled : others;
  if (candidates.length === 1 && !siblings.length) return candidates[0];
  const scores = await Promise.all(candidates.map((top) => mismatch(deadline, app, top, window)));
  const best = Math.min(...scores, FRAME_SLACK);
  let closest = candidates.filter((_, index) => scores[index] === best);
  if (closest.length > 1) closest = closest.filter((top) => has(top, "active") === window.active);
  return closest.length === 1 ? closest[0] : undefined;
}

export class Accessibility {
  readonly #readings = new Map<string, Tree & { nodes: Map<string, Node> }>();

  /** `windows` are all that exist now. */
  async read(
    deadline: Deadline,
    app: App,
    window: WindowInfo,
    windows: WindowInfo[],
  ): Promise<Element | undefined> {
    for (const id of this.#readings.keys()) {
      if (!windows.some((open) => open.id === id)) this.#readings.delete(id);
    }
    const family = windows.filter(({ pid }) => pid === window.pid);
    const popups = family.filter(({ kind }) => kind === "popup");
    const managed = family.filter(({ kind }) => kind !== "popup");
    await app.introduce(deadline);
    const reader = new TreeReader(deadline, app, popups);
    const tops = await reader.topLevels();
    const pair = (one: WindowInfo): Promise<Node | undefined> =>
      frameOf(deadline, app, tops, one, managed.filter(({ id }) => id !== one.id));
    const frame = await pair(window);
    if (!frame) return undefined;
    await reader.descend(frame);
    // A context menu is a top-level object of its own, and belongs to the window in front.
    if (popups.length && (managed.find(({ active }) => active) ?? managed[0])?.id === window.id) {
      const taken = new Set(
        [...await Promise.all(managed.map(pair)), ...descendants(frame)].map((node) => node?.path),
      );
      for (const top of tops.filter(({ path, role }) => !taken.has(path) && ariaRole(role) !== "tooltip")) {
        await reader.descend(Object.assign(top, { popup: true, parent: frame }));
        if (!descendants(top).some(({ path }) => taken.has(path))) frame.children.push(top);
      }
    }
    const tree = { app, window, frame };
    const { root, nodes } = toElements(tree);
    this.#readings.set(window.id, { ...tree, nodes });
    return root;
  }

  find(element: string): { tree: Tree; node: Node } | undefined {
    const tree = this.#readings.get(element.slice(0, element.indexOf(" ")));
    const node = tree?.nodes.get(element);
    return node && { tree: tree!, node };
  }

  get(element: string): { tree: Tree; node: Node } {
    const found = this.find(element);
    if (!found) throw new AgentError({ goal: "reach the element", found: "it is gone", code: "gone" });
    return found;
  }

  /** `windows` are needed only for places. */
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

async function freshStates(deadline: Deadline, app: App, node: Node): Promise<Details | undefined> {
  const [states, name, drawn] = await Promise.all([
    app.ask<[number, number]>(deadline, node.path, CALL.state),
    app.get<string>(deadline, node.path, IFACE.accessible, "Name"),
    app.toolkit !== "gtk4" || isDrawn(deadline, app, node),
  ]);
  const renamed = name !== node.name && node.parent && ariaRole(node.role) !== "combobox";
  if (!states || renamed || !drawn || has({ states }, "defunct")) return undefined;
  return { states: statesOf({ ...node, states }, app.toolkit) };
}

async function automationId(deadline: Deadline, app: App, { path }: Node): Promise<Details> {
  const id = app.toolkit === "chromium"
    ? (await app.ask<[string, string][]>(deadline, path, CALL.attributes))?.find(([key]) => key === "id")?.[1]
    : await app.get<string>(deadline, path, IFACE.accessible, "AccessibleId");
  return id ? { automationId: id } : {};
}

async function inspectNode(
  deadline: Deadline,
  app: App,
  node: Node,
  wanted: Inspection,
  placer: Placer,
): Promise<Details | undefined> {
  const parts = await Promise.all([
    wanted.states && freshStates(deadline, app, node),
    wanted.bounds && placer.bounds(node).then((bounds) => ({ bounds })),
    wanted.visible && placer.visible(node).then((visible) => ({ visible })),
    wanted.visible && node.parent?.rows && placer.visible(node.parent).then((viewport) => ({ viewport })),
    wanted.value && readValue(deadline, app, node, wanted.value),
    wanted.automationId && automationId(deadline, app, node),
    wanted.actions && readActions(deadline, app, node),
  ].filter((part) => typeof part === "object"));
  return parts.includes(undefined) ? undefined : Object.assign({}, ...parts);
}
