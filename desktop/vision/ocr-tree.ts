/** A window's tree for a snapshot, with what OCR makes out where the tree says nothing. */
import { type Deadline, sleep } from "../../core/deadline.ts";
import type { WindowInfo } from "../../core/driver.ts";
import type { Element } from "../../core/element.ts";
import { NoAnswer } from "../../core/errors.ts";
import type { Desktop } from "../desktop.ts";
import { captureRegion, readRegion } from "./capture-region.ts";
import { blankParts, hasNoTree, noTreeRoot, treeOf } from "./search-regions.ts";
import { readWindow } from "./strategies.ts";

/** A window that may still get a tree is waited for, but this much time is kept for reading it. */
const READING_MS = 1000;
const RETRY_MS = 50;

async function filledIn(
  desktop: Desktop,
  deadline: Deadline,
  window: WindowInfo,
  tree: Element,
): Promise<Element> {
  const read = new Map<Element, Element[]>();
  const places = await blankParts(desktop, deadline, window, tree);
  const glimpses = await Promise.all(places.map((place) => captureRegion(desktop, deadline, place)));
  for (const [index, place] of places.entries()) {
    if (glimpses[index]) read.set(place.element, await readRegion(desktop, deadline, place, glimpses[index]));
  }
  const fill = (element: Element): Element => ({
    ...element,
    children: read.get(element) ?? element.children.map(fill),
  });
  return read.size ? fill(tree) : tree;
}

/** It answers by the deadline; `note` says how the window was read, or what is missing. */
export async function treeWithOcr(
  desktop: Desktop,
  deadline: Deadline,
  window: WindowInfo,
  root?: Element,
): Promise<{ tree: Element; note?: string }> {
  let tree = root;
  try {
    tree ??= await treeOf(desktop, deadline, window);
    while (hasNoTree(tree) && !tree.ready && deadline.remaining() > READING_MS) {
      await sleep(RETRY_MS, deadline.signal);
      tree = await treeOf(desktop, deadline, window);
    }
    const reads = desktop.vision.strategies.includes("ocr") && !tree.foundBy;
    if (!hasNoTree(tree)) return { tree: reads ? await filledIn(desktop, deadline, window, tree) : tree };
    if (!reads) return { tree, note: `It shows no elements. ${tree.noTree}` };
    const notes = new Set([`Read by OCR. ${tree.noTree}`]);
    const children = await readWindow(
      desktop,
      deadline,
      { window, element: noTreeRoot(window, tree.noTree) },
      notes,
    );
    return { tree: { ...tree, children }, note: [...notes].join(" ") };
  } catch (error) {
    if (!(error instanceof NoAnswer)) throw error;
    return {
      tree: tree ?? noTreeRoot(window, ""),
      note: `Not read${tree ? " whole" : ""}: ${error.message}.`,
    };
  }
}
