/** Finds what lies at a point of the screen, for the rules about controls and for the report. */
import type { Deadline } from "../core/deadline.ts";
import type { WindowInfo } from "../core/driver.ts";
import { descendants, type Element } from "../core/element.ts";
import { contains, offsetBy, type Point } from "../core/geometry.ts";
import { type Desktop, isManaged } from "./desktop.ts";
import type { Match } from "./match.ts";
import { hasNoTree, readWholeTree } from "./tree.ts";
import { captureRegion, readRegion, type Region } from "./vision/capture-region.ts";
import { findBlankRegions } from "./vision/search-regions.ts";

/** A popup's elements are in the tree of its program's front window. */
async function ownerOf(desktop: Desktop, deadline: Deadline, surface: WindowInfo): Promise<WindowInfo> {
  if (surface.kind !== "popup") return surface;
  const own = (await desktop.windows(deadline)).filter((window) =>
    window.pid === surface.pid && isManaged(window)
  );
  return own.find(({ active }) => active) ?? own[0] ?? surface;
}

async function findInTree(
  { driver }: Desktop,
  deadline: Deadline,
  root: Element,
  inPopup: boolean,
  point: Point,
): Promise<Element | undefined> {
  const candidates = descendants(root).filter(({ id, name, states }) =>
    name && !states.includes("offscreen") && driver.inPopup(id) === inPopup
  );
  const details = await driver.inspect(deadline, candidates.map(({ id }) => id), { visible: true });
  return candidates.findLast((_, index) => {
    const visible = details[index]?.visible;
    return visible !== undefined && contains(visible, point);
  });
}

async function findByOcr(
  desktop: Desktop,
  deadline: Deadline,
  regions: Region[],
  point: Point,
): Promise<Element | undefined> {
  if (!desktop.vision.strategies.includes("ocr")) return undefined;
  const region = regions.findLast(({ surface, part }) =>
    !part || contains(offsetBy(part, surface.bounds), point)
  );
  const capture = region && await captureRegion(desktop, deadline, region);
  if (!region || !capture) return undefined;
  return (await readRegion(desktop, deadline, region, capture)).findLast(({ id }) =>
    contains(offsetBy(desktop.vision.locationOf(id)!.box, region.surface.bounds), point)
  );
}

/**
 * Returns the innermost named element at a point of a window or popup, and the window that it belongs to. What
 * the tree does not describe, such as a canvas, is read by OCR. `root` is the window's tree, if that is at hand.
 */
export async function findControlAt(
  desktop: Desktop,
  deadline: Deadline,
  surface: WindowInfo,
  point: Point,
  root?: Element,
): Promise<{ window: WindowInfo; control?: Match }> {
  const inPopup = surface.kind === "popup";
  const window = await ownerOf(desktop, deadline, surface);
  if (window.kind !== "popup") root ??= await readWholeTree(desktop, deadline, window);
  const tree = root && !hasNoTree(root) ? root : undefined;
  const described = tree && await findInTree(desktop, deadline, tree, inPopup, point);
  let regions: Region[] = described ? [] : [{ surface }];
  if (tree && !inPopup) regions = await findBlankRegions(desktop, deadline, surface, described ?? tree);
  const element = await findByOcr(desktop, deadline, regions, point) ?? described;
  return { window, control: element && { element, window, root } };
}
