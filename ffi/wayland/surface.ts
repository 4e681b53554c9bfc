import type { WindowInfo } from "../../core/driver.ts";
import type { Rect } from "../../core/geometry.ts";
import type { Frame } from "./frames.ts";

/** A window, with what only this driver needs to know of it. */
export interface Surface extends WindowInfo {
  /** It is shown through XWayland. */
  x11?: boolean;
  /** Some monitor has more than one pixel to the unit. */
  scaled?: boolean;
  /** The part of `bounds` that no bar lies over. */
  reachable?: Rect;
  /** What its program says of it. */
  frame?: Frame;
}

/** Without what is the driver's own. */
export function infoOf({ x11: _x, scaled: _s, reachable: _r, frame: _f, ...window }: Surface): WindowInfo {
  return window;
}
