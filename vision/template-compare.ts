/**
 * Tells a template from its look-alikes. Two keys in the same frame correlate well, so what counts here is
 * the worst small spot, in brightness and in colour.
 */
import type { Rect } from "../core/geometry.ts";
import type { Frame } from "./image.ts";
import { brightnessOf, OPAQUE, type Plane } from "./template-search.ts";

/** A template's brightness, and which pixels of it count (1) and which do not (0). */
interface Layer {
  width: number;
  height: number;
  values: Float32Array;
  inner: Uint8Array;
  /** Focus and highlights show here. */
  rim: Uint8Array;
  /** From the darkest pixel that counts to the brightest. */
  contrast: number;
}

/** What is compared of a template. */
export interface Look {
  picture: Frame;
  sharp: Layer;
  /** Blurred, for a frame at another scale, where strokes are drawn anew. */
  soft: Layer;
}

export interface Likeness {
  /** The worst spot inside the rim, as a share of what is allowed. */
  flaw: number;
  greyed: boolean;
}

/** The worst difference in brightness, as a share of the contrast, and in colour. */
const ALLOWED = {
  same: { inner: 0.24, rim: 0.45, colour: 44 },
  scaled: { inner: 0.27, rim: 0.4, colour: 60, unblurred: 0.65 },
};
/** How far a highlight may move the mean brightness. */
const ALLOWED_SHIFT = 26;
/** Contrast or saturation, as a share of the template's. */
const GAIN = { least: 0.15, greyed: 0.68, most: 1.2 };
const RIM = { leastSide: 22, share: 0.12, colourWeight: 0.3 };
/** A rim with this much contrast is a border, of which a match must keep a share. */
const BORDER = { contrast: 14, kept: 0.25 };
const BLOCK = 8;
const COLOUR_BLOCK = 4;

function rangeOf(values: Float32Array, counts: Uint8Array): number {
  let least = 255, most = 0;
  for (let pixel = 0; pixel < values.length; pixel++) {
    if (!counts[pixel]) continue;
    least = Math.min(least, values[pixel]);
    most = Math.max(most, values[pixel]);
  }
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

function layerOf({ width, height }: Frame, values: Float32Array, opaque: Uint8Array): Layer {
  const side = Math.min(width, height);
  const depth = side < RIM.leastSide ? 0 : Math.round(Math.min(side, 70) * RIM.share);
  const middle = opaque.map((counts, pixel) => {
    const [x, y] = [pixel % width, Math.floor(pixel / width)];
    return Math.min(x, y, width - 1 - x, height - 1 - y) >= depth ? counts : 0;
  });
  const contrast = rangeOf(values, opaque);
  // An empty field is known by its rim alone.
  const inner = rangeOf(values, middle) > contrast * 0.6 ? middle : opaque;
  return {
    width,
    height,
    values,
    inner,
    rim: opaque.map((counts, pixel) => counts - inner[pixel]),
    contrast,
  };
}

export function lookOf(picture: Frame): Look {
  const light = Float32Array.from(brightnessOf(picture).values);
  const opaque = Uint8Array.from(light, (_, pixel) => picture.data[pixel * 4 + 3] >= OPAQUE ? 1 : 0);
  // Blurring mixes the unknown background into the pixels beside the mask.
  const clear = Uint8Array.from(soften(Float32Array.from(opaque), picture.width, 1), Math.floor);
  return {
    picture,
    sharp: layerOf(picture, light, opaque),
    soft: layerOf(picture, soften(light, picture.width, 1), clear),
  };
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
    values,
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

/** What turns a layer's brightness into a patch's, and how far that moves the mean. */
interface Line {
  gain: number;
  offset: number;
  shift: number;
}

function alignedWith({ width, values }: Layer, patch: Patch): Float32Array {
  return values.map((_, pixel) =>
    patch.values[patch.start + Math.floor(pixel / width) * patch.down + pixel % width * patch.across]
  );
}

/** Leaves out the rim. */
function fit({ values, inner }: Layer, found: Float32Array): Line {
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
 * The greatest difference left when each block has been moved to fit, as a share of what is allowed.
 * It stops counting past 1.
 */
function worstSpot(
  { width, height, values, contrast }: Layer,
  patch: Patch,
  { gain, offset, counts, allowed }: Line & { counts: Uint8Array; allowed: number },
): number {
  const enough = allowed * contrast * gain;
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
            const difference = patch.values[row + x * patch.across] - values[pixel] * gain - offset;
            most = Math.max(most, Math.abs(difference) * counts[pixel]);
          }
        }
        least = Math.min(least, most);
      }
      worst = Math.max(worst, least);
    }
  }
  return worst / enough;
}

/** Red less green and blue less green, averaged over small blocks, since text has coloured fringes. */
function tints({ picture, sharp: { inner, rim } }: Look, frame: Frame, box: Rect): Float32Array {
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

/** The worst difference in colour, once a loss of saturation is allowed for. */
function compareColour(look: Look, frame: Frame, box: Rect): { difference: number; faded: boolean } {
  const wanted = tints(look, look.picture, { ...look.picture, x: 0, y: 0 });
  const found = tints(look, frame, box);
  const worst = (saturation: number): number =>
    found.reduce((most, value, n) => Math.max(most, Math.abs(value - saturation * wanted[n])), 0);
  const saturation = found.reduce((sum, value, n) => sum + value * wanted[n], 0) /
    wanted.reduce((sum, value) => sum + value * value, 1);
  const faded = saturation < GAIN.greyed && wanted.some((value) => Math.abs(value) > ALLOWED.same.colour);
  return { difference: worst(faded ? Math.max(0, saturation) : 1), faded };
}

/** Nothing when the box shows something else. `plane` is the frame's brightness. */
export function compare(
  look: Look,
  { frame, plane }: { frame: Frame; plane: Plane },
  box: Rect,
): Likeness | undefined {
  const scaled = box.width !== look.picture.width;
  const [layer, allowed] = scaled ? [look.soft, ALLOWED.scaled] : [look.sharp, ALLOWED.same];
  const raw = scaled ? shrunk(plane, box, look.picture) : unscaled(plane, box);
  const blurred = (step: number): Patch => ({ ...raw, values: soften(raw.values, raw.down / 2, step) });
  const patch = scaled ? blurred(2) : raw;
  const found = alignedWith(layer, patch);
  const line = fit(layer, found);
  if (!(line.gain >= GAIN.least && line.gain <= GAIN.most)) return undefined;
  const flaw = worstSpot(layer, patch, { ...line, counts: layer.inner, allowed: allowed.inner });
  if (flaw > 1 || worstSpot(layer, patch, { ...line, counts: layer.rim, allowed: allowed.rim }) > 1) {
    return undefined;
  }
  const border = rangeOf(layer.values, layer.rim) * line.gain;
  if (border >= BORDER.contrast && rangeOf(found, layer.rim) < border * BORDER.kept) return undefined;
  if (scaled) {
    // Blurred, a division sign is a plus.
    const [sharp, fine] = [{ ...look.sharp, inner: layer.inner }, blurred(1)];
    const rule = {
      ...fit(sharp, alignedWith(sharp, fine)),
      counts: layer.inner,
      allowed: ALLOWED.scaled.unblurred,
    };
    if (worstSpot(sharp, fine, rule) > 1) return undefined;
  }
  const { difference, faded } = compareColour(look, frame, box);
  const greyed = faded || line.gain < GAIN.greyed;
  if (difference > allowed.colour || (!greyed && Math.abs(line.shift) > ALLOWED_SHIFT)) return undefined;
  return { flaw, greyed };
}
