/** Reads a window's accessibility tree, and stands in for the tree of a window that has none. */
import type { Deadline } from "../core/deadline.ts";
import type { WindowInfo } from "../core/driver.ts";
import { descendants, type Element, type TreeOptions } from "../core/element.ts";
import { hasCode, NoAnswer } from "../core/errors.ts";
import { NotYet } from "../core/retry.ts";
import { describeWindow, type Desktop } from "./desktop.ts";

/** The root of a window that has no accessibility tree. */
export interface NoTreeRoot extends Element {
  /** Why there is no tree, in whole sentences. */
  noTree: string;
  /** Waiting for a tree is over, so the window may be searched by vision. */
  readyForVision: boolean;
}

export function hasNoTree(element: Element): element is NoTreeRoot {
  return "noTree" in element;
}

export function noTreeRoot(
  { id, kind, title }: WindowInfo,
  noTree: string,
  readyForVision = true,
): NoTreeRoot {
  const role = kind === "dialog" ? "dialog" : "window";
  return { id, role, name: title, states: [], children: [], noTree, readyForVision };
}

async function requestTree(
  desktop: Desktop,
  deadline: Deadline,
  window: WindowInfo,
  options?: TreeOptions,
): Promise<Element | { noTree: string; starting: boolean }> {
  if (!desktop.vision.strategies.includes("accessibility")) {
    return { noTree: "gui_preference leaves its tree out.", starting: false };
  }
  try {
    return await desktop.driver.tree(deadline, window, options);
  } catch (error) {
    // Without an accessibility service, every window counts as one that has no tree.
    if (!hasCode(error, "failed")) throw error;
    return { noTree: error.message, starting: false };
  }
}

/** Returns the window's tree, which the deadline may have cut short, or a root that says why there is none. */
export async function readTree(
  desktop: Desktop,
  deadline: Deadline,
  window: WindowInfo,
  options?: TreeOptions,
): Promise<Element | NoTreeRoot> {
  const tree = await requestTree(desktop, deadline, window, options);
  const { noTreeSince } = desktop.vision;
  if (!("noTree" in tree)) {
    noTreeSince.delete(window.id);
    return tree;
  }
  const since = noTreeSince.get(window.id) ?? performance.now();
  noTreeSince.set(window.id, since);
  const readyForVision = !tree.starting || performance.now() - since > deadline.waits.treeBeforeOcr;
  return noTreeRoot(window, tree.noTree, readyForVision);
}

/**
 * Like `readTree`, but throws if the tree was cut short: a match in a part of a tree might not be the only
 * one.
 */
export async function readWholeTree(
  desktop: Desktop,
  deadline: Deadline,
  window: WindowInfo,
  options?: TreeOptions,
): Promise<Element | NoTreeRoot> {
  const root = await readTree(desktop, deadline, window, options);
  if (![root, ...descendants(root)].some(({ cut }) => cut)) return root;
  throw new NoAnswer(
    `${window.names[0]} did not describe all of its window in time; it may be stopped or busy`,
  );
}

/** Like `readWholeTree`, but returns `NotYet` for a window that has no tree. */
export async function requireTree(
  desktop: Desktop,
  deadline: Deadline,
  window: WindowInfo,
): Promise<Element | NotYet> {
  const root = await readWholeTree(desktop, deadline, window);
  if (!hasNoTree(root)) return root;
  return new NotYet(`${describeWindow(window)} shows no elements`, { hint: root.noTree });
}
