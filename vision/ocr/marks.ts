/** Finds what is drawn on a picture by its edges, and separates borders from possible glyphs. */
import type { Rect } from "../../core/geometry.ts";
import type { Frame } from "../image.ts";

/** Connected edges: a glyph, several that touch, or an icon. */
export interface Mark extends Rect {
  /** The mark touched a border, so it may be only a piece of that border. */
  touchesBorder: boolean;
}

export interface Marks {
  marks: Mark[];
  /** Not zero where a pixel belongs to a border. */
  borders: Uint8Array;
}

/** The edges of one row from `from` up to `to`. */
interface Run {
  y: number;
  from: number;
  to: number;
}

interface Blob extends Rect {
  runs: Run[];
}

/** The smallest step in a channel that counts as an edge. Gradients and shadows stay below it. */
const MIN_EDGE_STEP = 16;
const [ABOVE, LEFT] = [1, 2];
const MAX_GLYPH_HEIGHT = 96;

function colourStep(a: number, b: number): number {
  return Math.max(
    Math.abs((a & 255) - (b & 255)),
    Math.abs((a >> 8 & 255) - (b >> 8 & 255)),
    Math.abs((a >> 16 & 255) - (b >> 16 & 255)),
  );
}

/**
 * A pixel is an edge if it differs from the one above or to its left, so a mark grows by one pixel right and
 * down.
 */
function edgesOf(pixels: Int32Array, width: number): { edges: Uint8Array; runs: Run[] } {
  const edges = new Uint8Array(pixels.length);
  const runs: Run[] = [];
  for (let y = 0, at = 0; at < pixels.length; y++) {
    for (let x = 0; x < width; x++, at++) {
      const pixel = pixels[at];
      const above = y > 0 ? pixels[at - width] : pixel;
      const left = x > 0 ? pixels[at - 1] : pixel;
      if (pixel === above && pixel === left) continue;
      edges[at] = (colourStep(pixel, above) >= MIN_EDGE_STEP ? ABOVE : 0) |
        (colourStep(pixel, left) >= MIN_EDGE_STEP ? LEFT : 0);
      if (edges[at]) extend(runs, x, y);
    }
  }
  return { edges, runs };
}

function extend(runs: Run[], x: number, y: number): void {
  const last = runs.at(-1);
  if (last?.y === y && last.to === x) last.to++;
  else runs.push({ y, from: x, to: x + 1 });
}

/** Groups items by union-find. `link` is given a function that joins two items by their indices. */
export function groupLinked<T>(items: T[], link: (join: (a: number, b: number) => void) => void): T[][] {
  const parents = Int32Array.from(items.keys());
  const root = (at: number): number => {
    while (parents[at] !== at) {
      parents[at] = parents[parents[at]];
      at = parents[at];
    }
    return at;
  };
  link((a, b) => {
    parents[root(a)] = root(b);
  });
  return [...Map.groupBy(items, (_, at) => root(at)).values()];
}

/** Joins the runs that touch into blobs. `runs` must be in reading order. */
function blobsOf(runs: Run[]): Blob[] {
  return groupLinked(runs, (join) => {
    for (let at = 0, first = 0; at < runs.length; at++) {
      const { y, from, to } = runs[at];
      while (runs[first].y < y - 1 || runs[first].y === y - 1 && runs[first].to <= from) first++;
      for (let other = first; runs[other].y < y && runs[other].from < to; other++) join(at, other);
    }
  }).map((blobRuns) => {
    let [x, right] = [Infinity, 0];
    for (const { from, to } of blobRuns) [x, right] = [Math.min(x, from), Math.max(right, to)];
    return {
      x,
      y: blobRuns[0].y,
      width: right - x,
      height: blobRuns.at(-1)!.y - blobRuns[0].y + 1,
      runs: blobRuns,
    };
  });
}

/**
 * Returns the smallest distance between the two rectangles' sides, which is negative unless `inner` lies
 * inside.
 */
function margin(outer: Rect, inner: Rect): number {
  return Math.min(
    inner.x - outer.x,
    inner.y - outer.y,
    outer.x + outer.width - inner.x - inner.width,
    outer.y + outer.height - inner.y - inner.height,
  );
}

export function findMarks({ width, data }: Frame): Marks {
  const pixels = new Int32Array(new Uint8Array(data).buffer);
  const { edges, runs } = edgesOf(pixels, width);
  const blobs = blobsOf(runs);
  const borders = new Uint8Array(pixels.length);

  /** Returns the longest stretch of a run that is the edge of one horizontal line. */
  const straightLength = ({ y, from, to }: Run): number => {
    let longest = 0;
    for (let at = y * width + from, length = 0; at < y * width + to; at++) {
      const even = colourStep(pixels[at], pixels[at - 1]) < MIN_EDGE_STEP ||
        colourStep(pixels[at - width], pixels[at - width - 1]) < 4;
      if (!(edges[at] & ABOVE)) length = 0;
      else length = even ? length + 1 : 1;
      longest = Math.max(longest, length);
    }
    return longest;
  };

  const isBorder = (blob: Blob): boolean => {
    if (blob.height > MAX_GLYPH_HEIGHT) return true;
    if (blob.width <= 4) return blob.height > 40;
    if (blob.width < 16) return false;
    const long = blob.runs.filter((run) => run.to - run.from >= Math.min(blob.width / 2, 40));
    const lines = long.map((run) => ({ y: run.y - blob.y, length: straightLength(run) }));
    if (lines.some(({ length }) => length >= Math.max(30, blob.height * 1.5))) return true;
    const sides = lines.filter(({ length }) => length >= blob.width * 0.6);
    const boxed = sides.some(({ y }) => y < 3) && sides.some(({ y }) => y >= blob.height - 3);
    if (boxed && blob.height >= 12 && blob.width >= blob.height * 1.4) return true;
    // A wide blob with a straight top is a button with round ends.
    const round = blob.width >= blob.height * 1.8 && lines.some(({ y, length }) => y < 3 && length >= 20);
    const minMargin = blob.height * (boxed || round ? 0.18 : 0.27);
    return blob.height >= 20 && blobs.some((other) => other.height >= 6 && margin(blob, other) >= minMargin);
  };

  /** Records a border's straight lines in `borders`, and returns the pieces that are left. */
  const removeStraightLines = (blob: Blob): Blob[] => {
    const rules = blob.runs.filter((run) => run.to - run.from >= 20 && straightLength(run) >= 20);
    for (const { y, from, to } of rules) borders.fill(1, y * width + from, y * width + to);
    const underlined = blob.height <= 48 && rules.length > 0 && rules[0].y > blob.y + blob.height * 0.6;
    const tall = underlined ? 34 : Math.min(34, Math.max(14, blob.height * 0.6));
    const rest: Run[] = [];
    for (const run of blob.runs) {
      for (let x = run.from, at = run.y * width + x; x < run.to; x++, at++) {
        if (edges[at] & LEFT && !(edges[at - width] & LEFT)) {
          let length = 1;
          while (edges[at + length * width] & LEFT) length++;
          const between = length >= 12 && borders[at] && borders[at + length * width];
          if (length >= tall || between) {
            for (let n = 0; n < length; n++) borders[at + n * width] = 1;
          }
        }
        if (!borders[at]) extend(rest, x, run.y);
      }
    }
    const isEnd = (piece: Blob): boolean =>
      piece.height >= blob.height * (underlined ? 0.85 : 0.7) &&
      piece.width <= (underlined ? 6 : piece.height) &&
      (piece.x === blob.x || piece.x + piece.width === blob.x + blob.width);
    return blobsOf(rest).filter((piece) =>
      piece.height >= 5 && piece.height <= MAX_GLYPH_HEIGHT && piece.width > 2 && !isEnd(piece)
    );
  };

  const toMark = ({ x, y, width, height }: Blob, touchesBorder: boolean): Mark => (
    { x, y, width: Math.max(1, width - 1), height: Math.max(1, height - 1), touchesBorder }
  );
  const marks = blobs.flatMap((blob) =>
    isBorder(blob) ? removeStraightLines(blob).map((piece) => toMark(piece, true)) : [toMark(blob, false)]
  );
  return { marks, borders };
}
