/** Tells whether a part of the screen still shows what an earlier screenshot showed there. */
import type { Rect } from "../../core/geometry.ts";
import type { Frame } from "../../vision/image.ts";

/**
 * `content` is something drawn that has changed or gone, and `new` is something drawn on what was blank. A
 * blank tile that has taken another colour is `recoloured`.
 */
type TileChange = "same" | "blank" | "content" | "new" | "recoloured";

/** The side of the squares that are compared, which is about that of a letter. */
const TILE = 12;
/** A tile whose brightness deviates less than this from its mean is blank. */
const BLANK_DEVIATION = 6;
/** Two tiles show the same shapes if their brightness correlates this well, in any colours. */
const SAME_SHAPES = 0.9;
/** A highlight changes no colour channel by more than this. */
const MAX_HIGHLIGHT = 64;

function brightnessIn({ data, width }: Frame, tile: Rect): number[] {
  const values = [];
  for (let y = tile.y; y < tile.y + tile.height; y++) {
    for (let x = tile.x; x < tile.x + tile.width; x++) {
      const offset = (y * width + x) * 4;
      values.push(0.3 * data[offset] + 0.59 * data[offset + 1] + 0.11 * data[offset + 2]);
    }
  }
  const mean = values.reduce((sum, value) => sum + value) / values.length;
  return values.map((value) => value - mean);
}

function meanProduct(a: number[], b: number[]): number {
  return a.reduce((sum, value, index) => sum + value * b[index], 0) / a.length;
}

function compareTile(before: Frame, after: Frame, tile: Rect): TileChange {
  const [a, b] = [brightnessIn(before, tile), brightnessIn(after, tile)];
  const [deviationBefore, deviationAfter] = [Math.sqrt(meanProduct(a, a)), Math.sqrt(meanProduct(b, b))];
  const correlation = Math.abs(meanProduct(a, b)) / (deviationBefore * deviationAfter);
  if (deviationBefore >= BLANK_DEVIATION) return correlation >= SAME_SHAPES ? "same" : "content";
  if (deviationAfter >= BLANK_DEVIATION && !(correlation >= SAME_SHAPES)) return "new";
  const offset = (tile.y * before.width + tile.x) * 4;
  const shifts = [0, 1, 2].map((channel) =>
    Math.abs(before.data[offset + channel] - after.data[offset + channel])
  );
  return Math.max(...shifts) > MAX_HIGHLIGHT ? "recoloured" : "blank";
}

/** Compares two frames of one size tile by tile, and returns a function that counts the tiles of some kinds. */
function compareTiles(before: Frame, after: Frame): (...kinds: TileChange[]) => number {
  const changes: TileChange[] = [];
  for (let y = 0; y < before.height; y += TILE) {
    for (let x = 0; x < before.width; x += TILE) {
      const tile = {
        x,
        y,
        width: Math.min(TILE, before.width - x),
        height: Math.min(TILE, before.height - y),
      };
      changes.push(compareTile(before, after, tile));
    }
  }
  return (...kinds) => changes.filter((change) => kinds.includes(change)).length;
}

/** Whether a control shows something else. A highlight, a focus ring or a tick does not count. */
export function controlDiffers(before: Frame, after: Frame): boolean {
  const count = compareTiles(before, after);
  return count("content", "new") > count("same");
}

/** Whether a text differs in as much as one letter. */
export function textDiffers(before: Frame, after: Frame): boolean {
  return compareTiles(before, after)("content", "new") > 0;
}

/** Whether most of what a part of a canvas showed has changed. What was drawn on blank space does not count. */
export function canvasDiffers(before: Frame, after: Frame): boolean {
  const count = compareTiles(before, after);
  return count("content") > count("same") || count("recoloured") > count("same", "blank", "new");
}
