/** Reads a window's tree for a snapshot, and adds what OCR finds where the tree says nothing. */
import { type Deadline, sleep } from "../../core/deadline.ts";
import type { WindowInfo } from "../../core/driver.ts";
import type { Element } from "../../core/element.ts";
import { NoAnswer } from "../../core/errors.ts";
import type { Desktop } from "../desktop.ts";
import { hasNoTree, noTreeRoot, readTree } from "../tree.ts";
import { captureRegion, readRegion } from "./capture-region.ts";
import { withoutGuesses } from "./guesses.ts";
import { readUndescribedPopups } from "./popup-texts.ts";
import { findBlankRegions } from "./search-regions.ts";
import { readWindowByOcr } from "./strategies.ts";

/** The wait for a window that may still get a tree leaves this much time for OCR. */
const OCR_RESERVE_MS = 1000;
const RETRY_MS = 50;

/** Returns the tree with what OCR finds in each blank region, as the children of that region's element. */
async function fillBlankRegions(
  desktop: Desktop,
  deadline: Deadline,
  window: WindowInfo,
  tree: Element,
): Promise<Element> {
  const ocrChildren = new Map<Element, Element[]>();
  const regions = await findBlankRegions(desktop, deadline, window, tree);
  const captures = await Promise.all(regions.map((region) => captureRegion(desktop, deadline, region)));
  for (const [index, region] of regions.entries()) {
    const capture = captures[index];
    if (!capture) continue;
    ocrChildren.set(region.element, withoutGuesses(await readRegion(desktop, deadline, region, capture)));
  }
  const withOcrChildren = (element: Element): Element => ({
    ...element,
    children: ocrChildren.get(element) ?? element.children.map(withOcrChildren),
  });
  return ocrChildren.size ? withOcrChildren(tree) : tree;
}

/** Returns the window's whole tree with what OCR finds in its blank regions, and in the popups that it leaves out. */
export async function withUndescribedParts(
  desktop: Desktop,
  deadline: Deadline,
  window: WindowInfo,
  tree: Element,
): Promise<Element> {
  if (!desktop.vision.strategies.includes("ocr")) return tree;
  const filled = await fillBlankRegions(desktop, deadline, window, tree);
  const inPopups = await readUndescribedPopups(desktop, deadline, { window, element: tree });
  return inPopups.length ? { ...filled, children: [...filled.children, ...inPopups] } : filled;
}

/**
 * Returns by the deadline with as much as was read. `note` says how the window was read, or what is missing.
 */
export async function treeWithOcr(
  desktop: Desktop,
  deadline: Deadline,
  window: WindowInfo,
  { root, wholeTables }: { root?: Element; wholeTables?: boolean } = {},
): Promise<{ tree: Element; note?: string }> {
  let tree = root;
  try {
    tree ??= await readTree(desktop, deadline, window, { drawnOnly: true, wholeTables });
    while (hasNoTree(tree) && !tree.readyForVision && deadline.remaining() > OCR_RESERVE_MS) {
      await sleep(RETRY_MS, deadline.signal);
      tree = await readTree(desktop, deadline, window, { drawnOnly: true, wholeTables });
    }
    const useOcr = desktop.vision.strategies.includes("ocr") && !tree.foundBy;
    if (!hasNoTree(tree)) {
      if (!useOcr) return { tree };
      return {
        tree: await (root ? fillBlankRegions : withUndescribedParts)(desktop, deadline, window, tree),
      };
    }
    if (!useOcr) return { tree, note: `It shows no elements. ${tree.noTree}` };
    const notes = new Set([`Read by OCR. ${tree.noTree}`]);
    // This root is ready for vision even if the wait above ran out of time.
    const scope = { window, element: noTreeRoot(window, tree.noTree) };
    const children = await readWindowByOcr(desktop, deadline, scope, notes);
    return { tree: { ...tree, children }, note: [...notes].join(" ") };
  } catch (error) {
    if (!(error instanceof NoAnswer)) throw error;
    if (tree) return { tree, note: `Not read whole: ${error.message}.` };
    return { tree: noTreeRoot(window, ""), note: `Not read: ${error.message}.` };
  }
}
