/**
 * Chooses the regions that vision searches: all of a window without a tree, or the parts that a tree leaves
 * blank.
 */
import type { Deadline } from "../../core/deadline.ts";
import type { WindowInfo } from "../../core/driver.ts";
import { descendants, type Element } from "../../core/element.ts";
import { boundingBox, overlap, type Rect, relativeTo, sameRect, withMargin } from "../../core/geometry.ts";
import type { Desktop } from "../desktop.ts";
import type { Match } from "../match.ts";
import type { Region } from "./capture-region.ts";

/** The part of a window in which one element is in view. */
interface ElementRegion extends Region {
  part: Rect;
  element: Element;
}

const MIN_BLANK_SIZE = { width: 120, height: 60 };
const VIEW_ROLES: ReadonlySet<string> = new Set(["table", "tree", "list", "document"]);
/** The margin around cells, which keeps the borders of their buttons in the picture. */
const CELL_MARGIN = 4;

/** Returns the window, and if it is its program's front window, the menus that are open over it. */
export async function surfacesOf(
  desktop: Desktop,
  deadline: Deadline,
  window: WindowInfo,
): Promise<Region[]> {
  const ownWindows = (await desktop.windows(deadline)).filter(({ pid }) => pid === window.pid);
  const front = ownWindows.find(({ active }) => active) ?? ownWindows.find(({ kind }) => kind !== "popup");
  const popups = front?.id === window.id ? ownWindows.filter(({ kind }) => kind === "popup").reverse() : [];
  return [window, ...popups].map((surface) => ({ surface }));
}

/** Returns the visible part of each element. Elements that are out of view or in a popup are left out. */
export async function regionsOf(
  desktop: Desktop,
  deadline: Deadline,
  window: WindowInfo,
  elements: Element[],
): Promise<ElementRegion[]> {
  const inWindow = elements.filter(({ id }) => !desktop.driver.inPopup(id));
  if (!inWindow.length) return [];
  const details = await desktop.driver.inspect(deadline, inWindow.map(({ id }) => id), { visible: true });
  return inWindow.flatMap((element, index) => {
    const visible = details[index]?.visible;
    return visible ? [{ element, surface: window, part: relativeTo(visible, window.bounds) }] : [];
  });
}

/** Returns the regions of the large elements that do not describe what they draw, such as a canvas. */
export async function findBlankRegions(
  desktop: Desktop,
  deadline: Deadline,
  window: WindowInfo,
  root: Element,
): Promise<ElementRegion[]> {
  const leaves = [root, ...descendants(root)].filter(({ role, children, states, cut }) =>
    ["generic", "window", "dialog"].includes(role) && !children.length && !cut &&
    !states.includes("offscreen")
  );
  const regions = await regionsOf(desktop, deadline, window, leaves);
  const large = regions.filter(({ part }) =>
    part.width >= MIN_BLANK_SIZE.width && part.height >= MIN_BLANK_SIZE.height
  );
  if (!large.length) return [];
  // A transparent widget may lie over a view that the tree describes.
  const views = descendants(root).filter(({ role, children }) => VIEW_ROLES.has(role) && children.length);
  const described = await regionsOf(desktop, deadline, window, views);
  return large.filter(({ part, element }) =>
    !described.some((view) =>
      sameRect(overlap(part, view.part), view.part) && !descendants(view.element).includes(element)
    )
  );
}

/** Returns one region around the cells in view that may show widgets which the tree leaves out, or none. */
export async function findOpaqueCells(
  desktop: Desktop,
  deadline: Deadline,
  window: WindowInfo,
  root: Element,
): Promise<Region[]> {
  const opaque = [root, ...descendants(root)].filter(({ opaque, role, states }) =>
    opaque && role !== "combobox" && !states.includes("offscreen")
  );
  const cells = (await regionsOf(desktop, deadline, window, opaque)).map(({ part }) => part);
  return cells.length ? [{ surface: window, part: withMargin(boundingBox(cells), CELL_MARGIN), cells }] : [];
}

/** Returns the popups that are open over a window, if its tree describes none. */
export async function findUndescribedPopups(
  desktop: Desktop,
  deadline: Deadline,
  { window, element }: Match,
): Promise<Region[]> {
  const [, ...popups] = await surfacesOf(desktop, deadline, window);
  // UI Automation has a nameless element for every popup, even if it knows nothing of the content.
  const describesPopup = ({ id, role, name }: Element): boolean =>
    (role !== "generic" || name !== "") && desktop.driver.inPopup(id);
  return popups.length && !descendants(element).some(describesPopup) ? popups : [];
}
