/** Redraws one line of a picture as Tesseract reads best: black on white, at one height. */
import { overlap, type Rect } from "../../desktop/geometry.ts";
import { brightnessAt } from "../shapes.ts";
import { crop, type Frame } from "../image.ts";

/** One byte a pixel. */
export interface Grey {
  width: number;
  height: number;
  data: Uint8Array;
}

/** How much ink each pixel has, from 0 to 255. */
export interface Ink extends Grey {
  /** How far the ink's colour is from the background's, in the channel where they differ most. */
  contrast: number;
}

const median = (values: number[]): number => values.sort((a, b) => a - b)[values.length >> 1];

export function inkOf(frame: Frame, box: Rect): Ink {
  const wider = { x: box.x - 1, y: box.y - 1, width: box.width + 2, height: box.height + 2 };
  const part = crop(frame, overlap(wider, { x: 0, y: 0, width: frame.width, height: frame.height })!);
  const { width, height } = part;
  const rim: number[] = [];
  for (let x = 0; x < width; x++) rim.push(x, (height - 1) * width + x);
  for (let y = 0; y < height; y++) rim.push(y * width, y * width + width - 1);
  const paper = [0, 1, 2].map((channel) => median(rim.map((pixel) => part.data[pixel * 4 + channel])));
  const level = median(rim.map((pixel) => brightnessAt(part, pixel)));
  const lighter = new Int16Array(width * height).map((_, pixel) => brightnessAt(part, pixel) - level);
  const apart = lighter.map((_, pixel) =>
    paper.reduce(
      (most, value, channel) => Math.max(most, Math.abs(part.data[pixel * 4 + channel] - value)),
      0,
    )
  );
  const sign = Math.sign(lighter.reduce((sum, value) => sum + value * Math.abs(value), 0));
  const peak = (values: Int16Array): number => values.toSorted()[Math.floor((values.length - 1) * 0.99)];
  const signed = lighter.map((value) => value * sign);
  // Brightness hides the coloured fringes of smoothed text, but also red on green.
  const amounts = peak(signed) * 3 < peak(apart) ? apart : signed;
  const full = Math.max(1, peak(amounts));
  const data = new Uint8Array(Uint8ClampedArray.from(amounts, (amount) => amount * 255 / full).buffer);
  const strongest = amounts.reduce((best, amount, pixel) => amount > amounts[best] ? pixel : best, 0);
  return { width, height, data, contrast: apart[strongest] };
}

/** Catmull-Rom weights of the four samples around each of `count` places. */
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

/** The ink at `inkHeight` pixels, with `padding` around it. */
export function stripOf(ink: Grey, inkHeight: number, padding: number): Grey {
  const scale = inkHeight / ink.height;
  const [width, height] = [Math.ceil(ink.width * scale) + padding * 2, inkHeight + padding * 2];
  const wide = new Float32Array(width * ink.height);
  taps(width, scale, padding).forEach(({ first, weights }, x) => {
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
