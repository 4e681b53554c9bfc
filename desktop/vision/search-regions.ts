/** Where to look: at all of a window that describes nothing, or at the parts that its tree leaves blank. */
import type { Deadline } from "../../core/deadline.ts";
import type { WindowInfo } from "../../core/driver.ts";
import { descendants, type Element } from "../../core/element.ts";
import { AgentError, NoAnswer } from "../../core/errors.ts";
import { relativeTo } from "../../core/geometry.ts";
import type { Desktop } from "../desktop.ts";
import type { Region } from "./capture-region.ts";

const MIN_PART = { width: 120, height: 60 };

/** Stands for a window that has no tree. `ready` says that it is time to look at it. */
export interface NoTreeRoot extends Element {
  noTree: string;
  ready: boolean;
}

export function hasNoTree(element: Element): element is NoTreeRoot {
  return "noTree" in element;
}

export function noTreeRoot({ id, kind, title }: WindowInfo, noTree: string, ready = true): NoTreeRoot {
  return {
    id,
    role: kind === "dialog" ? "dialog" : "window",
    name: title,
    states: [],
    children: [],
    noTree,
    ready,
  };
}

/** The window's tree, or a root without children that says why there is none. */
export async function treeOf(
  desktop: Desktop,
  deadline: Deadline,
  window: WindowInfo,
): Promise<Element | NoTreeRoot> {
  const tree = desktop.vision.strategies.includes("accessibility")
    ? await desktop.driver.tree(deadline, window).catch((error) => {
      // Without an accessibility service, every window is blind.
      if (!(error instanceof AgentError) || error instanceof NoAnswer || error.code !== "failed") throw error;
      return { noTree: error.message, starting: false };
    })
    : { noTree: "gui_preference leaves its tree out.", starting: false };
  const { noTreeSince } = desktop.vision;
  if (!("noTree" in tree)) {
    noTreeSince.delete(window.id);
    return tree;
  }
  const since = noTreeSince.get(window.id) ?? performance.now();
  noTreeSince.set(window.id, since);
  const ready = !tree.starting || performance.now() - since > deadline.waits.treeBeforeOcr;
  return noTreeRoot(window, tree.noTree, ready);
}

/** The same, but whole: a match in a part of a tree might not be the only one. */
export async function rootOf(
  desktop: Desktop,
  deadline: Deadline,
  window: WindowInfo,
): Promise<Element | NoTreeRoot> {
  const root = await treeOf(desktop, deadline, window);
  if (![root, ...descendants(root)].some(({ cut }) => cut)) return root;
  throw new NoAnswer(
    `${window.names[0]} did not describe all of its window in time; it may be stopped or busy`,
  );
}

/** The window, and the menus that are open over it if it is its program's front one. */
export async function surfacesOf(
  desktop: Desktop,
  deadline: Deadline,
  window: WindowInfo,
): Promise<Region[]> {
  const own = (await desktop.windows(deadline)).filter(({ pid }) => pid === window.pid);
  const front = own.find(({ active }) => active) ?? own.find(({ kind }) => kind !== "popup");
  const popups = front?.id === window.id ? own.filter(({ kind }) => kind === "popup").reverse() : [];
  return [window, ...popups].map((surface) => ({ surface }));
}

/** What is in view of each element. */
export async function regionsOf(
  desktop: Desktop,
  deadline: Deadline,
  window: WindowInfo,
  elements: Element[],
): Promise<(Region & { element: Element })[]> {
  const own = elements.filter(({ id }) => !desktop.driver.inPopup(id));
  const details = own.length
    ? await desktop.driver.inspect(deadline, own.map(({ id }) => id), { visible: true })
    : [];
  return own.flatMap((element, index) => {
    const visible = details[index]?.visible;
    return visible ? [{ element, surface: window, part: relativeTo(visible, window.bounds) }] : [];
  });
}

/** The large elements of a tree that say nothing of what they draw, such as a canvas. */
export async function blankParts(
  desktop: Desktop,
  deadline: Deadline,
  window: WindowInfo,
  root: Element,
): Promise<(Region & { element: Element })[]> {
  const leaves = [root, ...descendants(root)].filter(({ role, children, states, cut }) =>
    role === "generic" && !children.length && !cut && !states.includes("offscreen")
  );
  return (await regionsOf(desktop, deadline, window, leaves)).filter(({ part }) =>
    part!.width >= MIN_PART.width && part!.height >= MIN_PART.height
  );
}
