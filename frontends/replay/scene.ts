/** What a program shows at one moment, so that a person's click can be named after it has changed that. */
import type { Deadline } from "../../core/deadline.ts";
import type { WindowInfo } from "../../core/driver.ts";
import { descendants, type Details, type Element, FIELD_ROLES } from "../../core/element.ts";
import { contains, type Point } from "../../core/geometry.ts";
import type { Desktop } from "../../desktop/desktop.ts";
import { treeWithOcr } from "../../desktop/vision/ocr-tree.ts";

export interface Scene {
  window: WindowInfo;
  /** Topmost first. */
  windows: WindowInfo[];
  root: Element;
  details: Map<Element, Details | undefined>;
  /** The elements in menus. The driver knows that only until its next look. */
  inPopup: Set<Element>;
  /** When the look began, on the clock of `performance.now()`. */
  at: number;
}

const MAX_VALUE = 100_000;
/** A click on what lies inside these is a click on them. */
const WHOLE = ["button", "link", "checkbox", "radio", "switch", "combobox", "spinbutton", "option"];

export async function sceneOf(desktop: Desktop, deadline: Deadline, window: WindowInfo): Promise<Scene> {
  const at = performance.now();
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
  const answers = await Promise.all([
    desktop.driver.inspect(deadline, fields.map(({ id }) => id), { visible: true, value: MAX_VALUE }),
    desktop.driver.inspect(deadline, others.map(({ id }) => id), { visible: true }),
  ]).then((lists) => lists.flat());
  return {
    window,
    windows,
    root,
    inPopup,
    at,
    details: new Map([...fields, ...others].map((element, index) => [element, answers[index]])),
  };
}

/** The topmost window of the scene there, with its frame. */
export function surfaceAt({ windows }: Pick<Scene, "windows">, point: Point): WindowInfo | undefined {
  return windows.find(({ outer, minimized }) => !minimized && contains(outer, point));
}

/** The control that a click at the point reaches. */
export function controlAt(scene: Scene, point: Point): Element | undefined {
  const surface = surfaceAt(scene, point);
  const inPopup = surface?.kind === "popup";
  if (surface?.id !== scene.window.id && !inPopup) return;
  const area = (element: Element): number => {
    const { width, height } = scene.details.get(element)!.visible!;
    return width * height;
  };
  const hits = [...scene.details].filter(([element, details]) =>
    details?.visible && contains(details.visible, point) && scene.inPopup.has(element) === inPopup
  )
    .map(([element]) => element).sort((a, b) => area(a) - area(b));
  const [smallest] = hits;
  return smallest?.role === "textbox"
    ? smallest
    : hits.findLast((hit) => WHOLE.includes(hit.role) && descendants(hit).includes(smallest)) ?? smallest;
}
