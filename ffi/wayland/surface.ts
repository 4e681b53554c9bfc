import type { WindowInfo } from "../../core/driver.ts";
import type { Rect } from "../../core/geometry.ts";
import type { Frame } from "./frames.ts";

/** A window, with what only this driver needs to know of it. */
export interface Surface extends WindowInfo {
  /** True if the window is shown through XWayland. */
  x11?: boolean;
  /** True if any monitor has more than one pixel per unit. */
  scaled?: boolean;
  /** The part of `bounds` that no bar lies over. */
  reachable?: Rect;
  /** The window's top-level accessible object. */
  frame?: Frame;
}

/** Returns the window without the fields that are private to this driver. */
export function infoOf({ x11: _x, scaled: _s, reachable: _r, frame: _f, ...window }: Surface): WindowInfo {
  return window;
}
