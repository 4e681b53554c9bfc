/** The types that several parts of the script API share. This file holds types only. */
import type { Rect } from "../../core/geometry.ts";

/**
 * The name, label, title or text by which an element or a window is found.
 *
 * A string must match the whole name. The comparison ignores case, outer white space, mnemonics such as
 * `&Save` and a trailing `…` or `:`. In Playwright a string also matches a part of a name; use a RegExp for
 * that here. A RegExp is tested against the name as the program reports it.
 */
export type Name = string | RegExp;

/** The option that most methods accept. */
export interface Timed {
  /** The time limit in milliseconds. The default is the run's `--timeout`, or else 15000. */
  timeout?: number;
}

/** The options of a mouse click. */
export interface MouseOptions extends Timed {
  /** The mouse button. The default is `"left"`. */
  button?: "left" | "right" | "middle";
  /** The number of clicks, from 1 to 3, like Playwright's `clickCount`. The default is 1. */
  count?: number;
  /**
   * The keys to hold during the click: `"Control"`, `"Shift"`, `"Alt"`, `"Meta"` or `"Mod"`. By default no
   * key is held.
   */
  modifiers?: string[];
}

/** The options of a screenshot. */
export interface ScreenshotOptions extends Timed {
  /**
   * A file in which the image is also saved, which needs `--allow-write`. The format is JPEG if the name ends
   * in `.jpg` or `.jpeg`, and PNG otherwise. By default no file is written.
   */
  path?: string;
  /**
   * Draws an outline around each control and labels it with the control's ref. A screenshot of the whole
   * screen cannot have marks. The default is `false`.
   */
  marks?: boolean;
  /**
   * Returns only this part of the image, enlarged. The rectangle is in pixels of the image. If the previous
   * screenshot was taken of the same area, the rectangle refers to that screenshot. By default the whole
   * image is returned.
   */
  region?: Rect;
}
