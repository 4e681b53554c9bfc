/** Finds what a click at a point of a scene reaches. This file reads nothing. */
import type { WindowInfo } from "../../../core/driver.ts";
import { CONTROL_ROLES, descendants, type Element, type Role } from "../../../core/element.ts";
import { contains, overlap, type Point, type Rect, sameRect } from "../../../core/geometry.ts";
import { ITEM_ROLES } from "../../../desktop/gaps.ts";
import { chainOf } from "../../../desktop/rows.ts";
import { isOpenPopup, type Scene } from "./scene.ts";

export interface Hit {
  scene: Scene;
  /** The element is the scene's root if the point is on no element. */
  element: Element;
  /** The point is on the arrow that opens or closes this branch of a tree. */
  onArrow?: boolean;
  /** Another control at the point, of which the tree does not tell whether it lies above or below. */
  rival?: Element;
}

const MIN_ARROW_WIDTH = 20;
/** The parts of a control of these roles have no locator of their own. */
const COMPOSITE_ROLES: ReadonlySet<Role> = new Set(["combobox", "spinbutton", "slider", "scrollbar"]);
const NAMED_CONTENT_ROLES: ReadonlySet<Role> = new Set(["text", "heading", "img"]);

/** Returns the topmost window at the point. A window includes its frame. */
export function windowAt(windows: WindowInfo[], point: Point): WindowInfo | undefined {
  return windows.find(({ outer, minimized, tooltip }) => !minimized && !tooltip && contains(outer, point));
}

/** Whether the scene was read with this window or popup in the same place. */
export function describes(scene: Scene, surface: WindowInfo): boolean {
  const isOwn = isOpenPopup(surface) ? surface.pid === scene.window.pid : surface.id === scene.window.id;
  return isOwn &&
    scene.windows.some(({ id, bounds }) => id === surface.id && sameRect(bounds, surface.bounds));
}

export function isBranch({ states }: Element): boolean {
  return states.includes("expanded") || states.includes("collapsed");
}

/** Whether the element takes typed text, so that a click in it places the caret. */
export function holdsText({ role, states }: Element): boolean {
  return role === "textbox" || role === "terminal" || role === "paragraph" ||
    states.includes("editable") && !CONTROL_ROLES.has(role) && !ITEM_ROLES.has(role) && role !== "table";
}

/** Whether the element is a mere area, such as a canvas or the empty part of a list. */
export function isBareArea(element: Element): boolean {
  const { role, name } = element;
  if (CONTROL_ROLES.has(role) || ITEM_ROLES.has(role) || role === "columnheader") return false;
  return !holdsText(element) && !(name && NAMED_CONTENT_ROLES.has(role));
}

function sizeOf({ width, height }: Rect): number {
  return width * height;
}

/** Of elements that lie over each other and do not hold each other, a higher rank is likelier to be on top. */
function rankOf({ root }: Scene, leaf: Element): number {
  const chain = chainOf(root, leaf.id);
  const floats = chain.some(({ role }) => role === "dialog" || role === "menu");
  const isControl = chain.some((link) =>
    CONTROL_ROLES.has(link.role) && !link.states.includes("multiline") && !isOpenExpander(link)
  );
  return (leaf.inEmbeddedPopup ? 8 : 0) + (floats ? 4 : 0) + (isControl ? 2 : 0) + (isBareArea(leaf) ? 0 : 1);
}

/** An expander is a button that holds the controls which it shows. */
function isOpenExpander({ role, states }: Element): boolean {
  return role === "button" && states.includes("expanded");
}

/** Returns the innermost element that takes the click. `chain` holds the elements at the point, the innermost first. */
function innermostControl(chain: Element[]): Element {
  const [leaf] = chain;
  const takesClick = (link: Element): boolean =>
    (CONTROL_ROLES.has(link.role) || link.role === "option" || link.role === "columnheader") &&
    (link === leaf || link.name === leaf.name || !isOpenExpander(link));
  // An item lies between a control and what is inside the item, as a table does in an expander or in a tab.
  const end = chain.findIndex(({ role }) => ["table", "tree", "list", "listbox", "document"].includes(role));
  const controls = chain.slice(0, end < 0 ? undefined : end).filter(takesClick)
    .filter((link) => link === leaf || link.role !== "tab" || link.name === leaf.name);
  const [inner, outer] = controls;
  if (!inner) {
    const item = chain.find(({ role }) => ITEM_ROLES.has(role));
    const isItsText = item?.role === "cell" && item.name === leaf.name;
    return item && (isItsText || isBareArea(leaf)) ? item : leaf;
  }
  if (inner.role === "textbox" && outer?.role !== "spinbutton" || inner.role === "option") return inner;
  const isPart = outer !== undefined && !isOpenExpander(outer) &&
    (COMPOSITE_ROLES.has(outer.role) ||
      outer.role === inner.role && (!inner.name || inner.name === outer.name));
  return isPart ? outer : inner;
}

/** A toolkit may leave the arrow and the indentation of an item out of the item's rectangle. */
function rowBeside(scene: Scene, list: Element, { x, y }: Point): Hit | undefined {
  for (const row of descendants(list)) {
    const area = scene.details.get(row)?.visible;
    if (row.role !== "treeitem" || !area || y < area.y || y >= area.y + area.height || x >= area.x) continue;
    const onArrow = isBranch(row) && area.x - x <= Math.max(MIN_ARROW_WIDTH, area.height);
    return { scene, element: row, onArrow };
  }
}

/** Returns what a click at the point of `surface` reaches, or `undefined` if the scene cannot tell. */
export function hitIn(scene: Scene, surface: WindowInfo, point: Point): Hit | undefined {
  if (!describes(scene, surface)) return undefined;
  const inPopup = surface.kind === "popup";
  const areaOf = (element: Element): Rect | undefined => scene.details.get(element)?.visible;
  const hits = new Set(
    scene.details.keys().filter((element) => {
      const area = areaOf(element);
      const isOnSurface = element.inEmbeddedPopup || scene.inPopup.has(element) === inPopup;
      return area && contains(area, point) && isOnSurface;
    }),
  );
  const containers = new Set([...hits].flatMap(({ id }) => chainOf(scene.root, id).slice(1)));
  const [leaf, second] = [...hits.difference(containers)].sort((a, b) =>
    rankOf(scene, b) - rankOf(scene, a) || sizeOf(areaOf(a)!) - sizeOf(areaOf(b)!)
  );
  if (!leaf) return inPopup ? undefined : { scene, element: scene.root };
  // A row that has no object of its own has the rectangle of its first cell, and still holds the others.
  const chain = chainOf(scene.root, leaf.id).filter((link) => hits.has(link) || ITEM_ROLES.has(link.role));
  const element = innermostControl(chain);
  // A small control inside a larger one, such as a button in a field, lies on top.
  const isRival = second !== undefined && CONTROL_ROLES.has(second.role) &&
    rankOf(scene, second) === rankOf(scene, leaf) &&
    !sameRect(overlap(areaOf(leaf), areaOf(second)!), areaOf(leaf));
  const beside = element.role === "tree" ? rowBeside(scene, element, point) : undefined;
  return beside ?? { scene, element, rival: isRival ? second : undefined };
}
