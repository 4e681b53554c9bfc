/** Compares a screenshot with a saved one. */
import pixelmatch from "pixelmatch";
import type { Rect } from "../core/geometry.ts";
import type { Frame } from "./image.ts";

export interface Difference {
  /** How many pixels differ. It is `Infinity` if the sizes do. */
  pixels: number;
  /** The expected picture in pale colours, with the differing pixels in red. */
  picture?: Frame;
}

/** Magenta, as the four bytes of a pixel read in little-endian order. */
const MASK_COLOUR = 0xffff00ff;

/** `box` must lie inside the frame. */
export function paintOver({ data, width }: Frame, box: Rect): void {
  const colours = new Uint32Array(data.buffer, data.byteOffset, data.length / 4);
  for (let y = box.y; y < box.y + box.height; y++) {
    colours.fill(MASK_COLOUR, y * width + box.x, y * width + box.x + box.width);
  }
}

export function differenceOf(expected: Frame, actual: Frame, threshold: number): Difference {
  const { width, height } = expected;
  if (width !== actual.width || height !== actual.height) return { pixels: Infinity };
  const picture = { width, height, data: new Uint8Array(expected.data.length) };
  // Smoothed edges count too, since a full stop or a comma consists of little else.
  const pixels = pixelmatch(expected.data, actual.data, picture.data, width, height, {
    threshold,
    includeAA: true,
  });
  return { pixels, picture };
}
