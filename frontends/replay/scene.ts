/**
 * A scene is what a program shows at one moment. With it, the control that a person clicked can be named even
 * after the click has changed the window.
 */
import type { Deadline } from "../../core/deadline.ts";
import type { WindowInfo } from "../../core/driver.ts";
import { CONTROL_ROLES, descendants, type Details, type Element, FIELD_ROLES } from "../../core/element.ts";
import { contains, type Point } from "../../core/geometry.ts";
import type { Desktop } from "../../desktop/desktop.ts";
import { treeWithOcr } from "../../desktop/vision/ocr-tree.ts";

export interface Scene {
  window: WindowInfo;
  /** All windows, topmost first. */
  windows: WindowInfo[];
  root: Element;
  details: Map<Element, Details | undefined>;
  /** The elements in popups. They are noted here because the driver knows them only until its next read. */
  inPopup: Set<Element>;
  /** When the read began, on the clock of `performance.now()`. */
  startedAt: number;
}

const ARROW_WIDTH = 20;
const MAX_VALUE_CHARS = 100_000;
/** A click on anything inside an element of these roles counts as a click on that element. */
const ATOMIC_ROLES = ["button", "link", "checkbox", "radio", "switch", "combobox", "spinbutton", "option"];

export async function readScene(desktop: Desktop, deadline: Deadline, window: WindowInfo): Promise<Scene> {
  const startedAt = performance.now();
  const windows = await desktop.windows(deadline);
  const { tree: root } = await treeWithOcr(desktop, deadline, window);
  const all = descendants(root).filter(({ role, name, states }) =>
    (name || role !== "generic") && !states.includes("offscreen")
  );
  const { fields = [], others = [] } = Object.groupBy(
    all,
    ({ role }) => FIELD_ROLES.has(role) ? "fields" : "others",
  );
  const inPopup = new Set(all.filter(({ id }) => desktop.driver.inPopup(id)));
  const [fieldDetails, otherDetails] = await Promise.all([
    desktop.driver.inspect(deadline, fields.map(({ id }) => id), { visible: true, value: MAX_VALUE_CHARS }),
    desktop.driver.inspect(deadline, others.map(({ id }) => id), { visible: true }),
  ]);
  const details = [...fieldDetails, ...otherDetails];
  return {
    window,
    windows,
    root,
    inPopup,
    startedAt,
    details: new Map([...fields, ...others].map((element, index) => [element, details[index]])),
  };
}

/** Returns the topmost window at the point. A window includes its frame. */
export function windowAt({ windows }: Pick<Scene, "windows">, point: Point): WindowInfo | undefined {
  return windows.find(({ outer, minimized }) => !minimized && contains(outer, point));
}

/** An expander is a button that holds the controls which it shows. */
function isOpenExpander({ role, states }: Element, inner: Element): boolean {
  return role === "button" && states.includes("expanded") && CONTROL_ROLES.has(inner.role);
}

/** Returns the branch of a tree whose arrow lies at the point, where that is left of the branch's own rectangle. */
export function branchWithArrowAt(scene: Scene, tree: Element, { x, y }: Point): Element | undefined {
  return descendants(tree).find((item) => {
    const area = scene.details.get(item)?.visible;
    const isBranch = item.role === "treeitem" &&
      item.states.some((state) => state === "expanded" || state === "collapsed");
    return isBranch && area && contains({ ...area, x: area.x - ARROW_WIDTH, width: ARROW_WIDTH }, { x, y });
  });
}

/** Returns the control that a click at the point reaches. */
export function controlAt(scene: Scene, point: Point): Element | undefined {
  const window = windowAt(scene, point);
  const inPopup = window?.kind === "popup";
  if (window?.id !== scene.window.id && !inPopup) return;
  const area = (element: Element): number => {
    const { width, height } = scene.details.get(element)!.visible!;
    return width * height;
  };
  const hits = [...scene.details].filter(([element, details]) =>
    details?.visible && contains(details.visible, point) && scene.inPopup.has(element) === inPopup
  )
    .map(([element]) => element).sort((a, b) => area(a) - area(b));
  const [smallest] = hits;
  if (smallest?.role === "textbox") return smallest;
  const container = hits.findLast((hit) =>
    ATOMIC_ROLES.includes(hit.role) && !isOpenExpander(hit, smallest) && descendants(hit).includes(smallest)
  );
  return container ?? smallest;
}
