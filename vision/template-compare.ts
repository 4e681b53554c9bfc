/**
 * Tells a template from its look-alikes. Two keys in the same frame correlate well, so what counts here is
 * the worst small spot, in brightness and in colour.
 */
import type { Rect } from "../desktop/geometry.ts";
import type { Frame } from "./image.ts";
import { brightnessOf, OPAQUE, type Plane } from "./template-search.ts";

/** What is compared of a template. */
export interface Look {
  picture: Frame;
  light: Float32Array;
  /** `light` blurred, for a frame at another scale, where strokes are drawn anew. */
  soft: Float32Array;
  /** How much a difference counts at each pixel: 0 under the mask, and less on the rim, where focus shows. */
  weights: Float32Array;
  /** From the darkest opaque pixel to the brightest. */
  contrast: number;
}

export interface Likeness {
  /** The worst spot, as a share of what is allowed. */
  flaw: number;
  greyed: boolean;
}

/** The worst difference in brightness, as a share of the contrast. */
const ALLOWED = { same: 0.24, scaled: 0.2 };
const ALLOWED_COLOUR = { same: 44, scaled: 60 };
/** How far a highlight may move the mean brightness. */
const ALLOWED_SHIFT = 48;
/** Contrast or saturation, as a share of the template's. */
const GAIN = { least: 0.15, greyed: 0.68, most: 1.4 };
const RIM = { leastSide: 22, share: 0.12, weight: 0.3 };
const BLOCK = 8;
const COLOUR_BLOCK = 4;

function rangeOf(values: Float32Array, counts: (pixel: number) => boolean): number {
  let [least, most] = [255, 0];
  values.forEach((value, pixel) => {
    if (counts(pixel)) [least, most] = [Math.min(least, value), Math.max(most, value)];
  });
  return most - least;
}

/** Mixes each value with those `step` away on each side. */
function soften(values: Float32Array, width: number, step: number): Float32Array {
  const across = new Float32Array(values.length), soft = new Float32Array(values.length);
  for (let row = 0; row < values.length; row += width) {
    for (let x = 0, at = row; x < width; x++, at++) {
      across[at] = values[x < step ? at : at - step] + 2 * values[at] +
        values[x + step < width ? at + step : at];
    }
  }
  for (let at = 0, down = step * width; at < values.length; at++) {
    const above = across[at < down ? at : at - down],
      below = across[at + down < values.length ? at + down : at];
    soft[at] = (above + 2 * across[at] + below) / 16;
  }
  return soft;
}

export function lookOf(picture: Frame): Look {
  const { width, height, data } = picture;
  const light = Float32Array.from(brightnessOf(picture).values);
  const opaque = (pixel: number): boolean => data[pixel * 4 + 3] >= OPAQUE;
  const side = Math.min(width, height);
  const rim = side < RIM.leastSide ? 0 : Math.round(Math.min(side, 70) * RIM.share);
  const inner = (pixel: number): boolean => {
    const [x, y] = [pixel % width, Math.floor(pixel / width)];
    return opaque(pixel) && Math.min(x, y, width - 1 - x, height - 1 - y) >= rim;
  };
  const contrast = rangeOf(light, opaque);
  // An empty field is known by its rim alone.
  const rimWeight = rangeOf(light, inner) > contrast * 0.6 ? RIM.weight : 1;
  const weights = light.map((_, pixel) => inner(pixel) ? 1 : opaque(pixel) ? rimWeight : 0);
  return { picture, light, soft: soften(light, width, 1), weights, contrast };
}

/** The plane's mean over a square of `side` pixels, at `count` places `step` apart from `from`, along rows; transposed. */
function average(
  { values, width }: { values: Uint8Array | Float32Array; width: number },
  rows: number[],
  { from, step, count }: { from: number; step: number; count: number },
): Float32Array {
  const result = new Float32Array(rows.length * count);
  for (let n = 0; n < count; n++) {
    const start = from + n * step, end = start + 2 * step;
    for (let x = Math.floor(start); x < end; x++) {
      const share = (Math.min(end, x + 1) - Math.max(start, x)) / (2 * step);
      const column = Math.max(0, Math.min(width - 1, x));
      for (let row = 0; row < rows.length; row++) {
        result[n * rows.length + row] += share * values[rows[row] * width + column];
      }
    }
  }
  return result;
}

/** A box of the frame, ready to be laid over the template. */
interface Patch {
  values: Float32Array;
  /** Where the template's first pixel is, and how far it is to the next across and down. */
  start: number;
  across: number;
  down: number;
  /** How far a block may be moved to fit. */
  shifts: number[];
}

/** Shrinks the box to the template's size, with a value at every half pixel and one pixel to spare around it. */
function shrunk(plane: Plane, box: Rect, { width, height }: Frame): Patch {
  const [stepX, stepY] = [box.width / width / 2, box.height / height / 2];
  const [columns, lines, spare] = [2 * width + 3, 2 * height + 3, Math.ceil(2 * stepY)];
  const rows = Array.from(
    { length: box.height + 2 * spare },
    (_, n) => Math.max(0, Math.min(plane.height - 1, box.y - spare + n)),
  );
  const turned = average(plane, rows, { from: box.x - 2 * stepX, step: stepX, count: columns });
  const values = average({ values: turned, width: rows.length }, [...Array(columns).keys()], {
    from: spare - 2 * stepY,
    step: stepY,
    count: lines,
  });
  const moves = [0, -1, 1, -2, 2];
  return {
    values: soften(values, columns, 2),
    start: 2 * columns + 2,
    across: 2,
    down: 2 * columns,
    shifts: moves.flatMap((y) => moves.map((x) => y * columns + x)),
  };
}

function unscaled(plane: Plane, box: Rect): Patch {
  const values = new Float32Array(box.width * box.height);
  for (let y = 0; y < box.height; y++) {
    const from = (box.y + y) * plane.width + box.x;
    values.set(plane.values.subarray(from, from + box.width), y * box.width);
  }
  return { values, start: 0, across: 1, down: box.width, shifts: [0] };
}

/** The line that best turns the template's brightness into the patch's, leaving out the rim. */
function fit(
  look: Look,
  wanted: Float32Array,
  patch: Patch,
): { gain: number; offset: number; shift: number } {
  const { width, height } = look.picture;
  let count = 0, a = 0, b = 0, aa = 0, bb = 0;
  for (let y = 0, pixel = 0; y < height; y++) {
    for (let x = 0; x < width; x++, pixel++) {
      if (look.weights[pixel] < 1) continue;
      const found = patch.values[patch.start + y * patch.down + x * patch.across];
      count++;
      a += wanted[pixel];
      b += found;
      aa += wanted[pixel] ** 2;
      bb += found * found;
    }
  }
  const gain = Math.sqrt((bb - b * b / count) / (aa - a * a / count));
  return { gain, offset: (b - gain * a) / count, shift: (b - a) / count };
}

/** The greatest difference left when each block has been moved to fit. It stops counting past `enough`. */
function worstSpot({ picture, weights }: Look, expected: Float32Array, patch: Patch, enough: number): number {
  const { width, height } = picture;
  let worst = 0;
  for (let top = 0; top < height; top += BLOCK / 2) {
    for (let left = 0; left < width && worst <= enough; left += BLOCK / 2) {
      const right = Math.min(width, left + BLOCK), bottom = Math.min(height, top + BLOCK);
      let least = Infinity;
      for (let n = 0; n < patch.shifts.length && least > worst; n++) {
        let most = 0;
        for (let y = top; y < bottom && most < least; y++) {
          const row = patch.start + patch.shifts[n] + y * patch.down;
          for (let x = left, pixel = y * width + left; x < right; x++, pixel++) {
            most = Math.max(
              most,
              Math.abs(patch.values[row + x * patch.across] - expected[pixel]) * weights[pixel],
            );
          }
        }
        least = Math.min(least, most);
      }
      worst = Math.max(worst, least);
    }
  }
  return worst;
}

/** Red less green and blue less green, averaged over small blocks, since text has coloured fringes. */
function tints({ picture, weights }: Look, frame: Frame, box: Rect): Float32Array {
  const columns = Math.ceil(picture.width / COLOUR_BLOCK);
  const sums = new Float32Array(columns * Math.ceil(picture.height / COLOUR_BLOCK) * 2);
  const [scaleX, scaleY] = [box.width / picture.width, box.height / picture.height];
  for (let y = 0; y < box.height; y++) {
    const row = Math.floor((y + 0.5) / scaleY);
    for (let x = 0; x < box.width; x++) {
      const column = Math.floor((x + 0.5) / scaleX);
      const share = weights[row * picture.width + column] / (COLOUR_BLOCK ** 2 * scaleX * scaleY);
      const block = (Math.floor(row / COLOUR_BLOCK) * columns + Math.floor(column / COLOUR_BLOCK)) * 2;
      const at = ((box.y + y) * frame.width + box.x + x) * 4;
      sums[block] += (frame.data[at] - frame.data[at + 1]) * share;
      sums[block + 1] += (frame.data[at + 2] - frame.data[at + 1]) * share;
    }
  }
  return sums;
}

/** The worst difference in colour, once a loss of saturation is allowed for. */
function compareColour(look: Look, frame: Frame, box: Rect): { difference: number; faded: boolean } {
  const wanted = tints(look, look.picture, { ...look.picture, x: 0, y: 0 });
  const found = tints(look, frame, box);
  const worst = (saturation: number): number =>
    found.reduce((most, value, n) => Math.max(most, Math.abs(value - saturation * wanted[n])), 0);
  const saturation = found.reduce((sum, value, n) => sum + value * wanted[n], 0) /
    wanted.reduce((sum, value) => sum + value * value, 1);
  const faded = saturation < GAIN.greyed && wanted.some((value) => Math.abs(value) > ALLOWED_COLOUR.same);
  return { difference: worst(faded ? Math.max(0, saturation) : 1), faded };
}

/** Nothing when the box shows something else. `plane` is the frame's brightness. */
export function compare(
  look: Look,
  { frame, plane }: { frame: Frame; plane: Plane },
  box: Rect,
): Likeness | undefined {
  const size = box.width === look.picture.width ? "same" : "scaled";
  const wanted = size === "same" ? look.light : look.soft;
  const patch = size === "same" ? unscaled(plane, box) : shrunk(plane, box, look.picture);
  const { gain, offset, shift } = fit(look, wanted, patch);
  if (!(gain >= GAIN.least && gain <= GAIN.most)) return undefined;
  const allowed = ALLOWED[size] * look.contrast * gain;
  const flaw = worstSpot(look, wanted.map((value) => value * gain + offset), patch, allowed) / allowed;
  if (flaw > 1) return undefined;
  const { difference, faded } = compareColour(look, frame, box);
  const greyed = faded || gain < GAIN.greyed;
  if (difference > ALLOWED_COLOUR[size] || (!greyed && Math.abs(shift) > ALLOWED_SHIFT)) return undefined;
  return { flaw, greyed };
}
