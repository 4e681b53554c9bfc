/**
 * Converts a Wayland program's coordinates, which start at an origin of its own, to the screen's where that
 * is possible.
 */
import type { Deadline } from "../../core/deadline.ts";
import type { Details } from "../../core/element.ts";
import { boundingBox, offsetBy, type Point, type Rect } from "../../core/geometry.ts";
import type { App } from "../atspi/app.ts";
import { ariaRole, ROLE } from "../atspi/constants.ts";
import { type Node, readExtents, selfAndAncestors, type Tree } from "../atspi/node.ts";
import type { Surface } from "./surface.ts";

/** A window in its program's own coordinates. `shift`, if it is known, converts those to the screen's. */
export interface WindowOrigin {
  window: Surface;
  shift?: Point;
  app: App;
}

/** The shift is known only if the program and the compositor agree on the window's size to the pixel. */
export async function findOrigin(
  deadline: Deadline,
  { app, frame }: Tree,
  window: Surface,
): Promise<WindowOrigin> {
  const { bounds, scaled, positionUnknown } = window;
  const fits = ({ width, height }: Rect): boolean => width === bounds.width && height === bounds.height;
  const frameArea = await readExtents(deadline, app, frame.path);
  if (!frameArea) return { window, app };
  let windowArea = frameArea;
  if (app.toolkit === "atk" && !positionUnknown && !fits(windowArea)) {
    // GTK 3 includes its shadow in the frame. The title bar and the content together are the window.
    const parts = await Promise.all(
      frame.children.filter(({ popup }) => !popup).map(({ path }) => readExtents(deadline, app, path)),
    );
    const known = parts.filter((part) => part !== undefined);
    if (known.length) windowArea = boundingBox(known);
  }
  // Chromium reports a page in physical pixels.
  const unitsDiffer = scaled && app.toolkit === "chromium";
  if (positionUnknown || !fits(windowArea) || unitsDiffer) {
    return { window: { ...window, bounds: frameArea }, app };
  }
  return {
    window: { ...window, bounds: windowArea },
    app,
    shift: { x: bounds.x - windowArea.x, y: bounds.y - windowArea.y },
  };
}

/** Returns the button inside a GTK 4 drop-down. The button has a click action, which the drop-down lacks. */
export function dropDownButton({ toolkit }: App, { role, children }: Node): Node | undefined {
  if (toolkit !== "gtk4" || role !== ROLE.comboBox) return undefined;
  return children.find((child) => ariaRole(child.role) === "button");
}

export function opensPopup(node: Node): boolean {
  const opens = node.role === ROLE.comboBox || ariaRole(node.parent?.role ?? 0) === "menubar";
  return opens && !selfAndAncestors(node).some(({ popup }) => popup);
}

/**
 * Returns `details` in screen coordinates, or marked as having no known position. A compositor never reports
 * where a menu is.
 */
export function toScreenCoordinates(details: Details, node: Node, { shift, app }: WindowOrigin): Details {
  const { bounds, visible, viewport, parts, ...rest } = details;
  const inPopup = selfAndAncestors(node).some(({ popup }) => popup);
  if (shift && !inPopup) {
    const onScreen = (area?: Rect): Rect | undefined => area && offsetBy(area, shift);
    return {
      ...rest,
      bounds: onScreen(bounds),
      visible: onScreen(visible),
      viewport: onScreen(viewport),
      parts: parts?.map((part) => offsetBy(part, shift)),
    };
  }
  return {
    ...rest,
    positionUnknown: { inView: inPopup || visible !== undefined },
    // Qt and Chromium leave a list open when its item is clicked this way.
    directClick: (details.actions?.includes("click") || !!dropDownButton(app, node)) &&
      !(inPopup && (app.toolkit === "qt" || app.toolkit === "chromium")),
  };
}
