/** A Wayland program counts from a corner of its own. This finds that corner on the screen, or says it cannot. */
import type { Deadline } from "../../core/deadline.ts";
import type { Details } from "../../core/element.ts";
import { around, moved, type Point, type Rect } from "../../core/geometry.ts";
import type { App } from "../atspi/app.ts";
import { ariaRole, ROLE } from "../atspi/constants.ts";
import { extents, lineage, type Node, type Tree } from "../atspi/node.ts";
import type { Surface } from "./surface.ts";

/** A window in its program's own coordinates. `shift` takes those to the screen's. */
export interface Ground {
  window: Surface;
  shift?: Point;
  app: App;
}

/** The shift is sure only if the program and the compositor agree on the window's size to the pixel. */
export async function groundOf(deadline: Deadline, { app, frame }: Tree, window: Surface): Promise<Ground> {
  const { bounds, scaled, positionUnknown } = window;
  const fits = ({ width, height }: Rect): boolean => width === bounds.width && height === bounds.height;
  const whole = await extents(deadline, app, frame.path);
  if (!whole) return { window, app };
  let own = whole;
  if (app.toolkit === "atk" && !positionUnknown && !fits(own)) {
    // GTK 3 counts its shadow in. The title bar and the content together are the window.
    const parts = await Promise.all(
      frame.children.filter(({ popup }) => !popup).map(({ path }) => extents(deadline, app, path)),
    );
    const known = parts.filter((part) => part !== undefined);
    if (known.length) own = around(known);
  }
  // Chromium reports a page in physical pixels.
  return positionUnknown || !fits(own) || scaled && app.toolkit === "chromium"
    ? { window: { ...window, bounds: whole }, app }
    : { window: { ...window, bounds: own }, app, shift: { x: bounds.x - own.x, y: bounds.y - own.y } };
}

/** A drop-down of GTK 4 offers no click, but the button inside it does. */
export function openerOf({ toolkit }: App, { role, children }: Node): Node | undefined {
  if (toolkit !== "gtk4" || role !== ROLE.comboBox) return;
  return children.find((child) => ariaRole(child.role) === "button");
}

export function opensPopup(node: Node): boolean {
  const opens = node.role === ROLE.comboBox || ariaRole(node.parent?.role ?? 0) === "menubar";
  return opens && !lineage(node).some(({ popup }) => popup);
}

/** `details` with their places on the screen, or marked as having none. A compositor tells nobody where a menu is. */
export function placed(details: Details, node: Node, { shift, app }: Ground): Details {
  const { bounds, visible, viewport, ...rest } = details;
  const inPopup = lineage(node).some(({ popup }) => popup);
  if (shift && !inPopup) {
    const onScreen = (area?: Rect): Rect | undefined => area && moved(area, shift);
    return { ...rest, bounds: onScreen(bounds), visible: onScreen(visible), viewport: onScreen(viewport) };
  }
  return {
    ...rest,
    positionUnknown: { inView: inPopup || visible !== undefined },
    // Qt and Chromium leave a list open when its item is clicked this way.
    directClick: (details.actions?.includes("click") || !!openerOf(app, node)) &&
      !(inPopup && (app.toolkit === "qt" || app.toolkit === "chromium")),
  };
}
