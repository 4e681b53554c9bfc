/**
 * Distinguishes a template from its look-alikes. Two keys with the same border correlate well, so this
 * comparison judges by the worst small spot, in brightness and in colour.
 */
import type { Rect } from "../core/geometry.ts";
import type { Frame } from "./image.ts";
import { brightnessOf, OPAQUE, type Plane } from "./template-search.ts";

/** A template's brightness, with masks for the pixels that count (1) and those that do not (0). */
interface Layer {
  width: number;
  height: number;
  values: Float32Array;
  inner: Uint8Array;
  /** The mask of the outer pixels, where focus rings and highlights show. */
  rim: Uint8Array;
  /** The range from the darkest pixel that counts to the brightest. */
  contrast: number;
}

/** The data of a template that a candidate is compared with. */
export interface Appearance {
  picture: Frame;
  sharp: Layer;
  /** A blurred layer, for a frame at another scale, where strokes are rendered differently. */
  soft: Layer;
}

export interface Comparison {
  /** The worst difference inside the rim, as a share of what is allowed. */
  mismatch: number;
  greyed: boolean;
}

/** The greatest allowed differences: in brightness as a share of the contrast, and in colour. */
const ALLOWED = {
  same: { inner: 0.24, rim: 0.45, colour: 44 },
  scaled: { inner: 0.27, rim: 0.4, colour: 60, unblurred: 0.65 },
};
/** How far a highlight may move the mean brightness. */
const ALLOWED_SHIFT = 26;
/** Limits for a candidate's contrast or saturation, as a share of the template's. */
const GAIN = { min: 0.15, greyed: 0.68, max: 1.2 };
const RIM = { minSide: 22, share: 0.12, colourWeight: 0.3 };
/** A rim with this much contrast is a border, of which a match must keep a share. */
const BORDER = { contrast: 14, kept: 0.25 };
const BLOCK = 8;
const COLOUR_BLOCK = 4;

function rangeOf(values: Float32Array, mask: Uint8Array): number {
  let min = 255, max = 0;
  for (let pixel = 0; pixel < values.length; pixel++) {
    if (!mask[pixel]) continue;
    min = Math.min(min, values[pixel]);
    max = Math.max(max, values[pixel]);
  }
  return max - min;
}

/** Mixes each value with those `step` away on each side. */
function blur(values: Float32Array, width: number, step: number): Float32Array {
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

function layerOf({ width, height }: Frame, values: Float32Array, opaque: Uint8Array): Layer {
  const side = Math.min(width, height);
  const depth = side < RIM.minSide ? 0 : Math.round(Math.min(side, 70) * RIM.share);
  const middle = opaque.map((isOpaque, pixel) => {
    const [x, y] = [pixel % width, Math.floor(pixel / width)];
    return Math.min(x, y, width - 1 - x, height - 1 - y) >= depth ? isOpaque : 0;
  });
  const contrast = rangeOf(values, opaque);
  // An empty field is recognised by its rim alone, so the rim then counts as inner.
  const inner = rangeOf(values, middle) > contrast * 0.6 ? middle : opaque;
  return {
    width,
    height,
    values,
    inner,
    rim: opaque.map((isOpaque, pixel) => isOpaque - inner[pixel]),
    contrast,
  };
}

export function appearanceOf(picture: Frame): Appearance {
  const light = Float32Array.from(brightnessOf(picture).values);
  const opaque = Uint8Array.from(light, (_, pixel) => picture.data[pixel * 4 + 3] >= OPAQUE ? 1 : 0);
  // Blurring mixes the unknown background into the pixels beside the mask.
  const clear = Uint8Array.from(blur(Float32Array.from(opaque), picture.width, 1), Math.floor);
  return {
    picture,
    sharp: layerOf(picture, light, opaque),
    soft: layerOf(picture, blur(light, picture.width, 1), clear),
  };
}

/**
 * Resamples each of `rows` at `count` positions `step` apart from `from` on, each as the mean over two steps.
 * The result is transposed, so that a second call resamples the other axis.
 */
function resampleRows(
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

/** A box of the frame, prepared for comparison with the template. */
interface Patch {
  values: Float32Array;
  /** The index of the template's first pixel. `across` and `down` are the steps to the next pixel. */
  start: number;
  across: number;
  down: number;
  /** The offsets by which a block may be moved to fit. */
  shifts: number[];
}

/**
 * Shrinks the box to the template's size, with a value at every half pixel and one pixel to spare around it.
 */
function scaledPatch(plane: Plane, box: Rect, { width, height }: Frame): Patch {
  const [stepX, stepY] = [box.width / width / 2, box.height / height / 2];
  const [columns, lines, spare] = [2 * width + 3, 2 * height + 3, Math.ceil(2 * stepY)];
  const rows = Array.from(
    { length: box.height + 2 * spare },
    (_, n) => Math.max(0, Math.min(plane.height - 1, box.y - spare + n)),
  );
  const transposed = resampleRows(plane, rows, { from: box.x - 2 * stepX, step: stepX, count: columns });
  const values = resampleRows({ values: transposed, width: rows.length }, [...Array(columns).keys()], {
    from: spare - 2 * stepY,
    step: stepY,
    count: lines,
  });
  const moves = [0, -1, 1, -2, 2];
  return {
    values,
    start: 2 * columns + 2,
    across: 2,
    down: 2 * columns,
    shifts: moves.flatMap((y) => moves.map((x) => y * columns + x)),
  };
}

function unscaledPatch(plane: Plane, box: Rect): Patch {
  const values = new Float32Array(box.width * box.height);
  for (let y = 0; y < box.height; y++) {
    const from = (box.y + y) * plane.width + box.x;
    values.set(plane.values.subarray(from, from + box.width), y * box.width);
  }
  return { values, start: 0, across: 1, down: box.width, shifts: [0] };
}

/** The linear map from a layer's brightness to a patch's. `shift` is how far it moves the mean. */
interface LinearFit {
  gain: number;
  offset: number;
  shift: number;
}

function alignedWith({ width, values }: Layer, patch: Patch): Float32Array {
  return values.map((_, pixel) =>
    patch.values[patch.start + Math.floor(pixel / width) * patch.down + pixel % width * patch.across]
  );
}

/** Fits the map to the inner pixels, and leaves out the rim. */
function fitBrightness({ values, inner }: Layer, found: Float32Array): LinearFit {
  let count = 0, a = 0, b = 0, aa = 0, bb = 0;
  for (let pixel = 0; pixel < values.length; pixel++) {
    if (!inner[pixel]) continue;
    count++;
    a += values[pixel];
    b += found[pixel];
    aa += values[pixel] ** 2;
    bb += found[pixel] ** 2;
  }
  const gain = Math.sqrt((bb - b * b / count) / (aa - a * a / count));
  return { gain, offset: (b - gain * a) / count, shift: (b - a) / count };
}

/**
 * Returns the greatest difference that is left when each block has been moved to fit, as a share of what is
 * allowed. The search stops once the result exceeds 1.
 */
function worstSpot(
  { width, height, values, contrast }: Layer,
  patch: Patch,
  { gain, offset, mask, allowed }: LinearFit & { mask: Uint8Array; allowed: number },
): number {
  const limit = allowed * contrast * gain;
  let worst = 0;
  for (let top = 0; top < height; top += BLOCK / 2) {
    for (let left = 0; left < width && worst <= limit; left += BLOCK / 2) {
      const right = Math.min(width, left + BLOCK), bottom = Math.min(height, top + BLOCK);
      let min = Infinity;
      for (let n = 0; n < patch.shifts.length && min > worst; n++) {
        let max = 0;
        for (let y = top; y < bottom && max < min; y++) {
          const row = patch.start + patch.shifts[n] + y * patch.down;
          for (let x = left, pixel = y * width + left; x < right; x++, pixel++) {
            const difference = patch.values[row + x * patch.across] - values[pixel] * gain - offset;
            max = Math.max(max, Math.abs(difference) * mask[pixel]);
          }
        }
        min = Math.min(min, max);
      }
      worst = Math.max(worst, min);
    }
  }
  return worst / limit;
}

/**
 * Returns red minus green and blue minus green, averaged over small blocks, since text has coloured fringes.
 */
function tintsOf({ picture, sharp: { inner, rim } }: Appearance, frame: Frame, box: Rect): Float32Array {
  const columns = Math.ceil(picture.width / COLOUR_BLOCK);
  const sums = new Float32Array(columns * Math.ceil(picture.height / COLOUR_BLOCK) * 2);
  const [scaleX, scaleY] = [box.width / picture.width, box.height / picture.height];
  for (let y = 0; y < box.height; y++) {
    const row = Math.floor((y + 0.5) / scaleY);
    for (let x = 0; x < box.width; x++) {
      const column = Math.floor((x + 0.5) / scaleX);
      const pixel = row * picture.width + column;
      const share = (inner[pixel] + rim[pixel] * RIM.colourWeight) / (COLOUR_BLOCK ** 2 * scaleX * scaleY);
      const block = (Math.floor(row / COLOUR_BLOCK) * columns + Math.floor(column / COLOUR_BLOCK)) * 2;
      const at = ((box.y + y) * frame.width + box.x + x) * 4;
      sums[block] += (frame.data[at] - frame.data[at + 1]) * share;
      sums[block + 1] += (frame.data[at + 2] - frame.data[at + 1]) * share;
    }
  }
  return sums;
}

/** Returns the worst difference in colour, after allowing for a loss of saturation. */
function compareColour(
  appearance: Appearance,
  frame: Frame,
  box: Rect,
): { difference: number; faded: boolean } {
  const wanted = tintsOf(appearance, appearance.picture, { ...appearance.picture, x: 0, y: 0 });
  const found = tintsOf(appearance, frame, box);
  const worst = (saturation: number): number =>
    found.reduce((max, value, n) => Math.max(max, Math.abs(value - saturation * wanted[n])), 0);
  const saturation = found.reduce((sum, value, n) => sum + value * wanted[n], 0) /
    wanted.reduce((sum, value) => sum + value * value, 1);
  const faded = saturation < GAIN.greyed && wanted.some((value) => Math.abs(value) > ALLOWED.same.colour);
  return { difference: worst(faded ? Math.max(0, saturation) : 1), faded };
}

/**
 * Returns `undefined` if the box shows something other than the template. `plane` is the frame's brightness.
 */
export function compare(
  appearance: Appearance,
  { frame, plane }: { frame: Frame; plane: Plane },
  box: Rect,
): Comparison | undefined {
  const scaled = box.width !== appearance.picture.width;
  const [layer, allowed] = scaled ? [appearance.soft, ALLOWED.scaled] : [appearance.sharp, ALLOWED.same];
  const raw = scaled ? scaledPatch(plane, box, appearance.picture) : unscaledPatch(plane, box);
  const blurred = (step: number): Patch => ({ ...raw, values: blur(raw.values, raw.down / 2, step) });
  const patch = scaled ? blurred(2) : raw;
  const found = alignedWith(layer, patch);
  const line = fitBrightness(layer, found);
  if (!(line.gain >= GAIN.min && line.gain <= GAIN.max)) return undefined;
  const mismatch = worstSpot(layer, patch, { ...line, mask: layer.inner, allowed: allowed.inner });
  if (mismatch > 1 || worstSpot(layer, patch, { ...line, mask: layer.rim, allowed: allowed.rim }) > 1) {
    return undefined;
  }
  const border = rangeOf(layer.values, layer.rim) * line.gain;
  if (border >= BORDER.contrast && rangeOf(found, layer.rim) < border * BORDER.kept) return undefined;
  if (scaled) {
    // A blurred division sign looks like a plus, so the sharp layer is compared too.
    const [sharp, fine] = [{ ...appearance.sharp, inner: layer.inner }, blurred(1)];
    const rule = {
      ...fitBrightness(sharp, alignedWith(sharp, fine)),
      mask: layer.inner,
      allowed: ALLOWED.scaled.unblurred,
    };
    if (worstSpot(sharp, fine, rule) > 1) return undefined;
  }
  const { difference, faded } = compareColour(appearance, frame, box);
  const greyed = faded || line.gain < GAIN.greyed;
  if (difference > allowed.colour || (!greyed && Math.abs(line.shift) > ALLOWED_SHIFT)) return undefined;
  return { mismatch, greyed };
}
