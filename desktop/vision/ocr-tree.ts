/** A window's tree for a snapshot, with what OCR makes out where the tree says nothing. */
import { type Context, NoAnswer, sleep, timeLeft } from "../../core/deadline.ts";
import type { WindowInfo } from "../../core/driver.ts";
import type { Element } from "../../core/element.ts";
import type { Desktop } from "../desktop.ts";
import { glimpse, readPlace } from "./capture-region.ts";
import { blankParts, blindRoot, isBlind, treeOf } from "./search-regions.ts";
import { readWindow } from "./strategies.ts";

/** A window that may still get a tree is waited for, but this much time is kept for reading it. */
const READING_MS = 1000;
const RETRY_MS = 50;

async function filledIn(
  desktop: Desktop,
  context: Context,
  window: WindowInfo,
  tree: Element,
): Promise<Element> {
  const read = new Map<Element, Element[]>();
  const places = await blankParts(desktop, context, window, tree);
  const glimpses = await Promise.all(places.map((place) => glimpse(desktop, context, place)));
  for (const [index, place] of places.entries()) {
    if (glimpses[index]) read.set(place.element, await readPlace(desktop, context, place, glimpses[index]));
  }
  const fill = (element: Element): Element => ({
    ...element,
    children: read.get(element) ?? element.children.map(fill),
  });
  return read.size ? fill(tree) : tree;
}

/** It answers by the deadline; `note` says how the window was read, or what is missing. */
export async function withSight(
  desktop: Desktop,
  context: Context,
  window: WindowInfo,
  root?: Element,
): Promise<{ tree: Element; note?: string }> {
  let tree = root;
  try {
    tree ??= await treeOf(desktop, context, window);
    while (isBlind(tree) && !tree.ready && timeLeft(context) > READING_MS) {
      await sleep(RETRY_MS, context.signal);
      tree = await treeOf(desktop, context, window);
    }
    const reads = desktop.sight.rungs.includes("ocr") && !tree.seen;
    if (!isBlind(tree)) return { tree: reads ? await filledIn(desktop, context, window, tree) : tree };
    if (!reads) return { tree, note: `It shows no elements. ${tree.blind}` };
    const notes = new Set([`Read by OCR. ${tree.blind}`]);
    const children = await readWindow(
      desktop,
      context,
      { window, element: blindRoot(window, tree.blind) },
      notes,
    );
    return { tree: { ...tree, children }, note: [...notes].join(" ") };
  } catch (error) {
    if (!(error instanceof NoAnswer)) throw error;
    return {
      tree: tree ?? blindRoot(window, ""),
      note: `Not read${tree ? " whole" : ""}: ${error.message}.`,
    };
  }
}
