/** A Wayland program counts from a corner of its own. This finds that corner on the screen, or says it cannot. */
import type { Context } from "../../base/context.ts";
import type { Details } from "../../desktop/element.ts";
import { moved, type Point, type Rect } from "../../desktop/geometry.ts";
import type { Toolkit } from "../linux/app.ts";
import { extents, lineage, type Node, type Tree } from "../linux/node.ts";
import { around } from "./screen.ts";
import type { Surface } from "./surface.ts";

/** A window in its program's own coordinates. `shift` takes those to the screen's. */
export interface Ground {
  window: Surface;
  shift?: Point;
  toolkit: Toolkit;
}

/** The shift is sure only if the program and the compositor agree on the window's size to the pixel. */
export async function groundOf(context: Context, { app, frame }: Tree, window: Surface): Promise<Ground> {
  const { bounds, scaled, unplaced } = window;
  const fits = ({ width, height }: Rect): boolean => width === bounds.width && height === bounds.height;
  const whole = await extents(context, app, frame.path);
  const { toolkit } = app;
  if (!whole) return { window, toolkit };
  let own = whole;
  if (toolkit === "atk" && !unplaced && !fits(own)) {
    // GTK 3 counts its shadow in. The title bar and the content together are the window.
    const parts = await Promise.all(
      frame.children.filter(({ popup }) => !popup).map(({ path }) => extents(context, app, path)),
    );
    own = around(parts.filter((part) => part !== undefined));
  }
  // Chromium reports a page in physical pixels.
  return unplaced || !fits(own) || scaled && toolkit === "chromium"
    ? { window: { ...window, bounds: whole }, toolkit }
    : { window: { ...window, bounds: own }, toolkit, shift: { x: bounds.x - own.x, y: bounds.y - own.y } };
}

/** `details` with their places on the screen, or marked as having none. A compositor tells nobody where a menu is. */
export function placed(details: Details, node: Node, { shift, toolkit }: Ground): Details {
  const { bounds, visible, viewport, ...rest } = details;
  const inPopup = lineage(node).some(({ popup }) => popup);
  if (shift && !inPopup) {
    const onScreen = (area?: Rect): Rect | undefined => area && moved(area, shift);
    return { ...rest, bounds: onScreen(bounds), visible: onScreen(visible), viewport: onScreen(viewport) };
  }
  return {
    ...rest,
    unplaced: { inView: inPopup || visible !== undefined },
    // Qt leaves a menu open when its item is clicked this way.
    directClick: details.actions?.includes("click") && !(inPopup && toolkit === "qt"),
  };
}
