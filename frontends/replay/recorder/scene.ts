/**
 * A scene is what a program shows at one moment. With it, the control that a person clicked can be named even
 * after the click has changed the window.
 */
import type { Deadline } from "../../../core/deadline.ts";
import type { WindowInfo } from "../../../core/driver.ts";
import {
  descendants,
  type Details,
  type Element,
  FIELD_ROLES,
  MENU_ITEM_ROLES,
} from "../../../core/element.ts";
import type { Point } from "../../../core/geometry.ts";
import type { Desktop } from "../../../desktop/desktop.ts";
import { locatorAndTraitsFor, windowTargetAmong } from "../../../desktop/naming.ts";
import { hasNoTree, readTree } from "../../../desktop/tree.ts";
import { treeWithOcr, withUndescribedParts } from "../../../desktop/vision/ocr-tree.ts";
import type { Subject } from "../../../runtime/journal/steps.ts";

export interface Scene {
  window: WindowInfo;
  /** All windows, topmost first. */
  windows: WindowInfo[];
  root: Element;
  /** The place and the value of each element in view. */
  details: Map<Element, Details | undefined>;
  /** The elements in popups. They are noted here because the driver knows them only until its next read. */
  inPopup: Set<Element>;
  startedAt: number;
  /** OCR has not read what the window's tree leaves out. */
  lacksOcr: boolean;
}

export const MAX_VALUE_CHARS = 100_000;

/**
 * Reads the scene of `window`, which is one of `windows`. What the tree leaves out is read only if `ocrDeadline` is
 * given. A window without any tree is always read by OCR.
 */
export async function readScene(
  desktop: Desktop,
  deadline: Deadline,
  { window, windows, startedAt }: Pick<Scene, "window" | "windows" | "startedAt">,
  ocrDeadline?: Deadline,
): Promise<Scene> {
  const tree = await readTree(desktop, deadline, window, { drawnOnly: true });
  const lacksOcr = !hasNoTree(tree) && !ocrDeadline;
  let root = tree;
  if (hasNoTree(tree)) root = (await treeWithOcr(desktop, deadline, window)).tree;
  else if (ocrDeadline) root = await withUndescribedParts(desktop, ocrDeadline, window, tree);
  const all = descendants(root).filter(({ role, name, states }) =>
    (name || role !== "generic") && !states.includes("offscreen")
  );
  const { fields = [], others = [] } = Object.groupBy(
    all,
    ({ role }) => FIELD_ROLES.has(role) ? "fields" : "others",
  );
  const inPopup = new Set(all.filter(({ id }) => desktop.driver.inPopup(id)));
  const place = { visible: true, bounds: true };
  const [fieldDetails, otherDetails] = await Promise.all([
    desktop.driver.inspect(deadline, fields.map(({ id }) => id), { ...place, value: MAX_VALUE_CHARS }),
    desktop.driver.inspect(deadline, others.map(({ id }) => id), place),
  ]);
  const details = [...fieldDetails, ...otherDetails];
  return {
    window,
    windows,
    root,
    inPopup,
    startedAt,
    lacksOcr,
    details: new Map([...fields, ...others].map((element, index) => [element, details[index]])),
  };
}

/** Returns the element of this scene that an element of another scene has become. */
export function findAgain({ root }: Scene, { id }: Element): Element | undefined {
  return descendants(root).find((element) => element.id === id);
}

/** Whether a window is a menu or a list, which takes input, as opposed to a tooltip. */
export function isOpenPopup({ kind, tooltip }: WindowInfo): boolean {
  return kind === "popup" && !tooltip;
}

export function isInPopup(scene: Scene, element: Element): boolean {
  return scene.inPopup.has(element) || element.inEmbeddedPopup === true;
}

/** Whether the scene's program has a popup open. `windows` may be a later list than the scene's own. */
export function showsPopup(scene: Scene, windows = scene.windows): boolean {
  return windows.some((window) => isOpenPopup(window) && window.pid === scene.window.pid) ||
    descendants(scene.root).some(({ role, inEmbeddedPopup }) =>
      inEmbeddedPopup && role.startsWith("menuitem")
    );
}

/** Whether the scene shows the items of an open menu. */
export function showsMenu(scene: Scene): boolean {
  return [...scene.details.keys()].some((item) => MENU_ITEM_ROLES.has(item.role) && isInPopup(scene, item));
}

/** The subject that stands for the scene's window. */
export function scopeOf({ window, windows }: Scene): Subject {
  return { target: windowTargetAmong(window, windows) };
}

/** Names an element as it was in the scene. The scene's root stands for a place in the window that has no element. */
export async function subjectIn(
  desktop: Desktop,
  deadline: Deadline,
  scene: Scene,
  element: Element,
): Promise<Subject> {
  const { window, root, details } = scene;
  const scope = scopeOf(scene).target;
  if (element === root) return { target: { ...scope, steps: [{ role: root.role }] } };
  const earlier = {
    scope,
    readAreas: (elements: Element[]) => Promise.resolve(elements.map((each) => details.get(each)?.bounds)),
  };
  return await locatorAndTraitsFor(desktop, deadline, { window, element, earlier }, root);
}

/** Returns where a point of the screen lies, counted from the element's top left corner. */
export function positionIn(scene: Scene, element: Element, { x, y }: Point): Point {
  const { bounds, visible } = scene.details.get(element) ?? {};
  const origin = bounds ?? visible ?? scene.window.bounds;
  return { x: Math.max(0, x - origin.x), y: Math.max(0, y - origin.y) };
}
