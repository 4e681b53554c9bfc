/** Finds the flat rectangles of a picture, which is how buttons, fields and check boxes look. */
import type { Rect } from "../core/geometry.ts";
import type { Frame } from "./image.ts";

export interface Shape {
  /** The area inside the shape's border, in the frame's pixels. */
  box: Rect;
  /** From 0 to 255. */
  brightness: number;
  /** The share of `box` that has the shape's own colour. The rest is what is drawn on the shape. */
  fill: number;
  /** The shape's brightness changes from its top to its bottom, as that of a raised button does. */
  isShaded: boolean;
}

/** Neighbouring pixels this close in each channel belong to one surface, so a gradient counts as flat. */
const MAX_COLOUR_STEP = 3;
/** A steep gradient may take steps of this size from row to row, if the step before or after is like it. */
const MAX_GRADIENT_STEP = 8;
const MIN_SHADING = 25;
const MIN_SIDE = 7;
/** The share of each side of its box that a surface must cover. Round corners take the rest. */
const MIN_EDGE = 0.45;
const MIN_FILL = 0.35;

export function brightnessAt({ data }: Frame, pixel: number): number {
  return (data[pixel * 4] * 77 + data[pixel * 4 + 1] * 150 + data[pixel * 4 + 2] * 29) >> 8;
}

/** Whether the step from the pixel above to this one is a part of a vertical gradient. */
function continuesGradient(frame: Frame, pixel: number): boolean {
  const { width, data } = frame;
  for (let channel = 0; channel < 3; channel++) {
    const step = data[pixel * 4 + channel] - data[(pixel - width) * 4 + channel];
    if (Math.abs(step) > MAX_GRADIENT_STEP) return false;
  }
  const stepTo = (lower: number): number => brightnessAt(frame, lower) - brightnessAt(frame, lower - width);
  const step = stepTo(pixel);
  return [pixel - width, pixel + width].some((other) => {
    if (other < width || other * 4 >= data.length) return false;
    return stepTo(other) * step > 0 && Math.abs(stepTo(other) - step) <= MAX_COLOUR_STEP;
  });
}

/** Labels each pixel with the index of the first pixel of its surface, by union-find. */
function labelSurfaces(frame: Frame): Int32Array {
  const { width, height, data } = frame;
  const first = new Int32Array(width * height);
  const root = (pixel: number): number => {
    while (first[pixel] !== pixel) {
      first[pixel] = first[first[pixel]];
      pixel = first[pixel];
    }
    return pixel;
  };
  const same = (a: number, b: number): boolean =>
    Math.abs(data[a * 4] - data[b * 4]) <= MAX_COLOUR_STEP &&
    Math.abs(data[a * 4 + 1] - data[b * 4 + 1]) <= MAX_COLOUR_STEP &&
    Math.abs(data[a * 4 + 2] - data[b * 4 + 2]) <= MAX_COLOUR_STEP;
  for (let y = 0, pixel = 0; y < height; y++) {
    for (let x = 0; x < width; x++, pixel++) {
      first[pixel] = x > 0 && same(pixel, pixel - 1) ? first[pixel - 1] : pixel;
      if (y === 0 || first[pixel] === first[pixel - width]) continue;
      if (!same(pixel, pixel - width) && !continuesGradient(frame, pixel)) continue;
      const [a, b] = [root(pixel), root(pixel - width)];
      const merged = Math.min(a, b);
      first[pixel] = merged;
      first[Math.max(a, b)] = merged;
    }
  }
  for (let pixel = 0; pixel < first.length; pixel++) first[pixel] = first[first[pixel]];
  return first;
}

/** Returns the shapes, the smallest first. */
export function findShapes(frame: Frame): Shape[] {
  const { width } = frame;
  const first = labelSurfaces(frame);
  const counts = new Int32Array(first.length);
  for (let pixel = 0; pixel < first.length; pixel++) counts[first[pixel]]++;
  const extents = new Map<number, { left: number; right: number; bottom: number }>();
  for (let start = 0, end = 1; start < first.length; start = end++) {
    const surface = first[start];
    while (end % width !== 0 && first[end] === surface) end++;
    if (counts[surface] < MIN_SIDE ** 2 * MIN_FILL) continue;
    const { left = width, right = 0 } = extents.get(surface) ?? {};
    extents.set(surface, {
      left: Math.min(left, start % width),
      right: Math.max(right, (end - 1) % width),
      bottom: Math.floor(start / width),
    });
  }
  const shapes: Shape[] = [];
  for (const [surface, { left, right, bottom }] of extents) {
    const top = Math.floor(surface / width);
    const box = { x: left, y: top, width: right - left + 1, height: bottom - top + 1 };
    const fill = counts[surface] / (box.width * box.height);
    if (Math.min(box.width, box.height) < MIN_SIDE || fill < MIN_FILL) continue;
    const covers = (from: number, step: number, length: number): boolean => {
      let count = 0;
      for (let n = 0; n < length; n++) if (first[from + n * step] === surface) count++;
      return count >= length * MIN_EDGE;
    };
    const coversColumn = (x: number): boolean => covers(top * width + x, width, box.height);
    // The surface of a drop-down's field may run on as a thin line around the button at its right end.
    let end = right - 1;
    while (box.width > 3 * box.height && right - end < box.height && !coversColumn(end)) end--;
    if (end < right - 1) box.width = end - left + 1;
    const rectangular = [top + 1, bottom - 1].every((y) => covers(y * width + left, 1, box.width)) &&
      [left + 1, end].every(coversColumn);
    if (!rectangular) continue;
    const column = Array.from({ length: box.height }, (_, row) => (top + row) * width + left + 2);
    const levels = column.filter((pixel) => first[pixel] === surface).map((pixel) =>
      brightnessAt(frame, pixel)
    );
    const isShaded = Math.max(...levels) - Math.min(...levels) >= MIN_SHADING;
    shapes.push({ box, fill, isShaded, brightness: brightnessAt(frame, surface) });
  }
  return shapes.sort((a, b) => a.box.width * a.box.height - b.box.width * b.box.height);
}
