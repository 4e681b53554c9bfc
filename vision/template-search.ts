/** Finds where a frame correlates with a picture, from coarse to fine. Look-alikes are among the results. */
import type { Point } from "../core/geometry.ts";
import type { Frame } from "./image.ts";
import { brightnessAt } from "./shapes.ts";

/** A picture with one value per pixel. */
export interface Plane {
  width: number;
  height: number;
  values: Uint8Array;
}

/** A sample of a picture's opaque pixels at one level of detail. */
interface Probe {
  width: number;
  height: number;
  xs: Int32Array;
  ys: Int32Array;
  /** Brightness, shifted and scaled to a sum of 0 and a length of 1. */
  weights: Float32Array;
  /** The standard deviation of the brightness. */
  spread: number;
}

/**
 * A picture's probes: at full size, at half size, and so on. The last is a smaller sample of the coarsest
 * level, for the scan.
 */
export type Pattern = Probe[];

export interface Candidate extends Point {
  /** Normalised correlation, at most 1. */
  score: number;
}

export const OPAQUE = 240;
/** The minimum size and contrast of a picture at its coarsest level. */
const COARSEST = { side: 6, pixels: 56, spread: 3 };
const MAX_POINTS = { scan: 96, refine: 500 };
const MIN_SCORE = 0.6;
/** A candidate that scores this far below the best at its level is dropped. */
const MAX_SCORE_GAP = 0.3;
const MAX_CANDIDATES = 400;
const MAX_CLIMB_STEPS = 8;
/** The share of the picture's contrast that a candidate must have. A greyed control keeps more than this. */
const MIN_CONTRAST = 0.12;

export function brightnessOf(frame: Frame): Plane {
  const values = new Uint8Array(frame.width * frame.height);
  for (let pixel = 0; pixel < values.length; pixel++) values[pixel] = brightnessAt(frame, pixel);
  return { width: frame.width, height: frame.height, values };
}

/** Blurs as it shrinks, so that the result depends little on where the grid falls. */
function halve({ width: full, height: rows, values: from }: Plane): Plane {
  const [width, height] = [full >> 1, rows >> 1];
  const values = new Uint8Array(width * height);
  const line = new Uint16Array(full + 2);
  for (let y = 0; y < height; y++) {
    const a = Math.max(0, 2 * y - 1) * full, b = 2 * y * full, c = b + full;
    const d = Math.min(rows - 1, 2 * y + 2) * full;
    for (let x = 0; x < full; x++) line[x + 1] = from[a + x] + 3 * (from[b + x] + from[c + x]) + from[d + x];
    line[0] = line[1];
    line[full + 1] = line[full];
    for (let x = 0, at = 0; x < width; x++, at += 2) {
      values[y * width + x] = (line[at] + 3 * (line[at + 1] + line[at + 2]) + line[at + 3] + 32) >> 6;
    }
  }
  return { width, height, values };
}

function average(values: number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

/**
 * Samples at most `maxPoints` pixels, favouring those that stand out, so that a small label on a wide button
 * counts.
 */
function probeOf(light: Plane, alpha: Plane, maxPoints: number): Probe {
  const { width, height } = light;
  const valueAt = (pixel: number): number => light.values[pixel] * 255 / alpha.values[pixel];
  let pixels = [...alpha.values.keys()].filter((pixel) => alpha.values[pixel] >= OPAQUE * 0.85);
  if (pixels.length > maxPoints) {
    const mean = average(pixels.map(valueAt));
    const deviations = pixels.map((pixel) => Math.abs(valueAt(pixel) - mean));
    const meanDeviation = average(deviations) + 0.01;
    let credit = 0;
    pixels = pixels.filter((_, n) => {
      credit += (deviations[n] + meanDeviation) / (2 * meanDeviation) * maxPoints / deviations.length;
      if (credit < 1) return false;
      // An uneven step keeps the sample from falling into columns.
      credit = (n * 0.618) % 1 - 0.5;
      return true;
    });
  }
  const mean = average(pixels.map(valueAt));
  const centred = pixels.map((pixel) => valueAt(pixel) - mean);
  const length = Math.hypot(...centred);
  return {
    width,
    height,
    xs: Int32Array.from(pixels, (pixel) => pixel % width),
    ys: Int32Array.from(pixels, (pixel) => Math.floor(pixel / width)),
    weights: Float32Array.from(centred, (value) => value / length),
    spread: length / Math.sqrt(pixels.length),
  };
}

/** The picture's alpha is its mask. */
export function patternOf(picture: Frame): Pattern {
  let light = brightnessOf(picture);
  let alpha: Plane = { ...light, values: light.values.map((_, pixel) => picture.data[pixel * 4 + 3]) };
  light.values = light.values.map((value, pixel) => Math.round(value * alpha.values[pixel] / 255));
  const pattern = [probeOf(light, alpha, MAX_POINTS.refine)];
  while (Math.min(light.width, light.height) >> 1 >= COARSEST.side) {
    const halves = [halve(light), halve(alpha)] as const;
    const probe = probeOf(...halves, MAX_POINTS.refine);
    if (probe.xs.length < COARSEST.pixels || probe.spread < COARSEST.spread) break;
    pattern.push(probe);
    [light, alpha] = halves;
  }
  return [...pattern, probeOf(light, alpha, MAX_POINTS.scan)];
}

function offsetsOf({ xs, ys }: Probe, plane: Plane): Int32Array {
  return xs.map((x, n) => ys[n] * plane.width + x);
}

function correlation(values: Uint8Array, at: number, offsets: Int32Array, weights: Float32Array): number {
  let sum = 0, squares = 0, product = 0;
  for (let n = 0; n < offsets.length; n++) {
    const value = values[at + offsets[n]];
    sum += value;
    squares += value * value;
    product += value * weights[n];
  }
  return product / Math.sqrt(squares - sum * sum / offsets.length + 1);
}

/** Tries every position, and returns the peaks of the correlation. */
function scan(plane: Plane, probe: Probe): Candidate[] {
  const { width, values } = plane;
  const { weights } = probe;
  const offsets = offsetsOf(probe, plane);
  // Most positions are ruled out by eight pixels: four bright ones must be brighter than four dark ones.
  const order = [...weights.keys()].sort((m, n) => weights[m] - weights[n]);
  const [dark, bright] = [order.slice(0, 4), order.slice(-4)];
  const [d0, d1, d2, d3, b0, b1, b2, b3] = [...dark, ...bright].map((n) => offsets[n]);
  const gap = average(bright.map((n) => weights[n])) - average(dark.map((n) => weights[n]));
  const minLead = Math.ceil(4 * gap * probe.spread * Math.sqrt(weights.length) * MIN_CONTRAST);
  const scores = new Float32Array(values.length);
  const good: number[] = [];
  for (let y = 0; y <= plane.height - probe.height; y++) {
    for (let at = y * width, last = at + width - probe.width; at <= last; at++) {
      const lead = values[at + b0] + values[at + b1] + values[at + b2] + values[at + b3] -
        values[at + d0] - values[at + d1] - values[at + d2] - values[at + d3];
      if (lead < minLead) continue;
      scores[at] = correlation(values, at, offsets, weights);
      if (scores[at] >= MIN_SCORE) good.push(at);
    }
  }
  // Of a run of equal scores, as along a line, only the first is a peak.
  const steps = [1, width - 1, width, width + 1];
  return good
    .filter((at) => !steps.some((step) => scores[at - step] >= scores[at] || scores[at + step] > scores[at]))
    .map((at) => ({ x: at % width, y: Math.floor(at / width), score: scores[at] }));
}

/** Moves each candidate uphill to its peak. */
function climb(plane: Plane, probe: Probe, candidates: Point[]): Candidate[] {
  const offsets = offsetsOf(probe, plane);
  const [right, bottom] = [plane.width - probe.width, plane.height - probe.height];
  const visited = new Set<number>();
  return candidates.map((start) => {
    let best = { x: Math.min(start.x, right), y: Math.min(start.y, bottom), score: -1 };
    for (let steps = 0; steps < MAX_CLIMB_STEPS; steps++) {
      const from = best;
      for (let y = Math.max(0, from.y - 1); y <= Math.min(bottom, from.y + 1); y++) {
        for (let x = Math.max(0, from.x - 1); x <= Math.min(right, from.x + 1); x++) {
          const at = y * plane.width + x;
          if (visited.has(at)) continue;
          visited.add(at);
          const score = correlation(plane.values, at, offsets, probe.weights);
          if (score > best.score) best = { x, y, score };
        }
      }
      if (best === from) break;
    }
    return best;
  });
}

function bestCandidates(candidates: Candidate[]): Candidate[] {
  candidates.sort((a, b) => b.score - a.score);
  return candidates.slice(0, MAX_CANDIDATES)
    .filter(({ score }) => score >= Math.max(MIN_SCORE, candidates[0].score - MAX_SCORE_GAP));
}

/**
 * Returns the candidates, the best first. `pyramid` starts with the frame's brightness, and halved levels are
 * added to it as they are needed.
 */
export function search(pyramid: Plane[], pattern: Pattern): Candidate[] {
  const coarsest = pattern.length - 2;
  while (pyramid.length <= coarsest) pyramid.push(halve(pyramid.at(-1)!));
  let candidates = bestCandidates(scan(pyramid[coarsest], pattern[coarsest + 1]));
  for (let level = coarsest - 1; level >= 0; level--) {
    candidates = bestCandidates(
      climb(pyramid[level], pattern[level], candidates.map(({ x, y }) => ({ x: x * 2, y: y * 2 }))),
    );
  }
  return candidates;
}
