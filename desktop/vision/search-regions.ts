/** Where to look: at all of a window that describes nothing, or at the parts that its tree leaves blank. */
import { type Context, NoAnswer } from "../../core/deadline.ts";
import type { WindowInfo } from "../../core/driver.ts";
import { descendants, type Element } from "../../core/element.ts";
import { AgentError } from "../../core/errors.ts";
import { relativeTo } from "../../core/geometry.ts";
import type { Desktop } from "../desktop.ts";
import type { Place } from "./capture-region.ts";

/** A program that may still describe its window is given this long, before sight takes over. */
const STARTING_MS = 2000;
const MIN_PART = { width: 120, height: 60 };
const MAX_REMEMBERED = 100;

const blindSince = new Map<string, number>();

/** Stands for a window that has no tree. `ready` says that it is time to look at it. */
export interface BlindRoot extends Element {
  blind: string;
  ready: boolean;
}

export function isBlind(element: Element): element is BlindRoot {
  return "blind" in element;
}

export function blindRoot({ id, kind, title }: WindowInfo, blind: string, ready = true): BlindRoot {
  return {
    id,
    role: kind === "dialog" ? "dialog" : "window",
    name: title,
    states: [],
    children: [],
    blind,
    ready,
  };
}

/** The window's tree, or a root without children that says why there is none. */
export async function treeOf(
  desktop: Desktop,
  context: Context,
  window: WindowInfo,
): Promise<Element | BlindRoot> {
  const tree = desktop.sight.rungs.includes("accessibility")
    ? await desktop.driver.tree(context, window).catch((error) => {
      // Without an accessibility service, every window is blind.
      if (!(error instanceof AgentError) || error instanceof NoAnswer || error.code !== "failed") throw error;
      return { blind: error.message, starting: false };
    })
    : { blind: "gui_preference leaves its tree out.", starting: false };
  if (!("blind" in tree)) {
    blindSince.delete(window.id);
    return tree;
  }
  if (!blindSince.has(window.id)) blindSince.set(window.id, performance.now());
  if (blindSince.size > MAX_REMEMBERED) blindSince.delete(blindSince.keys().next().value!);
  const ready = !tree.starting || performance.now() - blindSince.get(window.id)! > STARTING_MS;
  return blindRoot(window, tree.blind, ready);
}

/** The same, but whole: a match in a part of a tree might not be the only one. */
export async function rootOf(
  desktop: Desktop,
  context: Context,
  window: WindowInfo,
): Promise<Element | BlindRoot> {
  const root = await treeOf(desktop, context, window);
  if (![root, ...descendants(root)].some(({ cut }) => cut)) return root;
  throw new NoAnswer(
    `${window.names[0]} did not describe all of its window in time; it may be stopped or busy`,
  );
}

/** The window, and the menus that are open over it if it is its program's front one. */
export async function surfacesOf(desktop: Desktop, context: Context, window: WindowInfo): Promise<Place[]> {
  const own = (await desktop.windows(context)).filter(({ pid }) => pid === window.pid);
  const front = own.find(({ active }) => active) ?? own.find(({ kind }) => kind !== "popup");
  const popups = front?.id === window.id ? own.filter(({ kind }) => kind === "popup").reverse() : [];
  return [window, ...popups].map((surface) => ({ surface }));
}

/** What is in view of each element. */
export async function placesOf(
  desktop: Desktop,
  context: Context,
  window: WindowInfo,
  elements: Element[],
): Promise<(Place & { element: Element })[]> {
  const own = elements.filter(({ id }) => !desktop.driver.inPopup(id));
  const details = own.length
    ? await desktop.driver.inspect(context, own.map(({ id }) => id), { visible: true })
    : [];
  return own.flatMap((element, index) => {
    const visible = details[index]?.visible;
    return visible ? [{ element, surface: window, part: relativeTo(visible, window.bounds) }] : [];
  });
}

/** The large elements of a tree that say nothing of what they draw, such as a canvas. */
export async function blankParts(
  desktop: Desktop,
  context: Context,
  window: WindowInfo,
  root: Element,
): Promise<(Place & { element: Element })[]> {
  const leaves = [root, ...descendants(root)].filter(({ role, children, states, cut }) =>
    role === "generic" && !children.length && !cut && !states.includes("offscreen")
  );
  return (await placesOf(desktop, context, window, leaves)).filter(({ part }) =>
    part!.width >= MIN_PART.width && part!.height >= MIN_PART.height
  );
}
