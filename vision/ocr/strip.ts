/** Redraws one line of a picture as Tesseract reads best: black on white, at one height. */
import { overlap, type Rect } from "../../core/geometry.ts";
import { crop, type Frame } from "../image.ts";
import { brightnessAt } from "../shapes.ts";

/** A greyscale picture with one byte per pixel. */
export interface Grey {
  width: number;
  height: number;
  data: Uint8Array;
}

/** How much ink each pixel has, from 0 to 255. */
export interface Ink extends Grey {
  /** How far the ink's colour is from the background's, in the channel where they differ most. */
  contrast: number;
  /** The brightness of the ink itself, from 0 to 255. */
  brightness: number;
}

const median = (values: number[]): number => values.sort((a, b) => a - b)[values.length >> 1];

export function inkOf(frame: Frame, box: Rect): Ink {
  const wider = { x: box.x - 1, y: box.y - 1, width: box.width + 2, height: box.height + 2 };
  const part = crop(frame, overlap(wider, { x: 0, y: 0, width: frame.width, height: frame.height })!);
  const { width, height } = part;
  const rim: number[] = [];
  for (let x = 0; x < width; x++) rim.push(x, (height - 1) * width + x);
  for (let y = 0; y < height; y++) rim.push(y * width, y * width + width - 1);
  const background = [0, 1, 2].map((channel) => median(rim.map((pixel) => part.data[pixel * 4 + channel])));
  const level = median(rim.map((pixel) => brightnessAt(part, pixel)));
  const lighter = new Int16Array(width * height).map((_, pixel) => brightnessAt(part, pixel) - level);
  const apart = lighter.map((_, pixel) =>
    background.reduce(
      (max, value, channel) => Math.max(max, Math.abs(part.data[pixel * 4 + channel] - value)),
      0,
    )
  );
  const sign = Math.sign(lighter.reduce((sum, value) => sum + value * Math.abs(value), 0));
  const peak = (values: Int16Array): number => values.toSorted()[Math.floor((values.length - 1) * 0.99)];
  const signed = lighter.map((value) => value * sign);
  // Brightness hides the coloured fringes of smoothed text, but also hides red on green. The difference in
  // colour is used where it is much stronger.
  const amounts = peak(signed) * 3 < peak(apart) ? apart : signed;
  const full = Math.max(1, peak(amounts));
  const data = new Uint8Array(Uint8ClampedArray.from(amounts, (amount) => amount * 255 / full).buffer);
  const strongest = amounts.reduce((best, amount, pixel) => amount > amounts[best] ? pixel : best, 0);
  return {
    ...withoutCaret(withoutUnderline({ width, height, data })),
    contrast: apart[strongest],
    brightness: brightnessAt(part, strongest),
  };
}

/** An underline that skips the tails of letters would be read as underscores and dots. */
function withoutUnderline({ width, height, data }: Grey): Grey {
  const rest = data.slice();
  for (let y = Math.ceil(height * 0.75); y < height; y++) {
    const row = rest.subarray(y * width, (y + 1) * width);
    const runs = [...Array.from(row, (ink) => ink > 64 ? "#" : " ").join("").matchAll(/#+/g)];
    if (!runs.some(([run]) => run.length >= height * 2)) continue;
    for (const { 0: { length }, index } of runs) if (length > height / 5) row.fill(0, index, index + length);
  }
  return { width, height, data: rest };
}

/** A caret is a thin bar that reaches both higher and lower than all the glyphs. */
function withoutCaret(ink: Grey): Grey {
  const { width, height } = ink;
  const inkedAt = (y: number): number[] =>
    [...Array(width).keys()].filter((x) => ink.data[y * width + x] > 64);
  const bar = inkedAt(1);
  if (height < 14 || width < 8 || !bar.length || bar.at(-1)! - bar[0] > 1 + height / 20) return ink;
  const rows = Array.from({ length: height }, (_, y) => inkedAt(y));
  if (!rows.slice(1, -1).every((row) => bar.every((x) => row.includes(x)))) return ink;
  const rest = rows.map((row) => row.filter((x) => !bar.includes(x)));
  const [top, bottom] = [rest.findIndex(({ length }) => length), rest.findLastIndex(({ length }) => length)];
  if (top < 2 || bottom > height - 3) return ink;
  const data = ink.data.map((amount, pixel) => bar.includes(pixel % width) ? 0 : amount);
  return { width, height: bottom - top + 3, data: data.slice((top - 1) * width, (bottom + 2) * width) };
}

/**
 * Tests whether the left edge is one straight slope that leans more than italics. Tesseract mistakes a path's
 * first "/" for a letter.
 */
export function startsWithSlash({ width, height, data }: Grey): boolean {
  const edge = Array.from(
    { length: height },
    (_, y) =>
      data.subarray(y * width, y * width + Math.min(width, height * 0.6)).findIndex((ink) => ink > 90),
  ).filter((x) => x >= 0);
  const slope = (edge[0] - edge.at(-1)!) / (edge.length - 1);
  return edge.length >= height * 0.55 && slope >= 0.25 &&
    edge.every((x, y) => Math.abs(edge[0] - slope * y - x) <= 1);
}

/** Returns the Catmull-Rom weights of the four samples around each of `count` positions. */
function taps(count: number, scale: number, offset: number): { first: number; weights: number[] }[] {
  return Array.from({ length: count }, (_, at) => {
    const place = (at - offset + 0.5) / scale - 0.5;
    const t = place - Math.floor(place);
    const weights = [
      ((2 - t) * t - 1) * t,
      (3 * t - 5) * t * t + 2,
      ((4 - 3 * t) * t + 1) * t,
      (t - 1) * t * t,
    ];
    return { first: Math.floor(place) - 1, weights: weights.map((weight) => weight / 2) };
  });
}

/**
 * Scales the ink to `inkHeight` pixels, with `padding` above and below. Padding at the sides would be read as
 * quotes.
 */
export function stripOf(ink: Grey, inkHeight: number, padding: number): Grey {
  const scale = inkHeight / ink.height;
  const [width, height] = [Math.ceil(ink.width * scale), inkHeight + padding * 2];
  const wide = new Float32Array(width * ink.height);
  taps(width, scale, 0).forEach(({ first, weights }, x) => {
    for (let n = Math.max(0, -first); n < 4 && first + n < ink.width; n++) {
      for (let y = 0; y < ink.height; y++) {
        wide[y * width + x] += ink.data[y * ink.width + first + n] * weights[n];
      }
    }
  });
  const sums = new Float32Array(width * height).fill(255);
  taps(height, scale, padding).forEach(({ first, weights }, y) => {
    for (let n = Math.max(0, -first); n < 4 && first + n < ink.height; n++) {
      for (let x = 0; x < width; x++) sums[y * width + x] -= wide[(first + n) * width + x] * weights[n];
    }
  });
  return { width, height, data: new Uint8Array(new Uint8ClampedArray(sums).buffer) };
}
