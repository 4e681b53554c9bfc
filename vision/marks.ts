/** Draws numbered outlines on a picture, so that a model can name a control instead of pointing at it. */
import { overlap, type Rect } from "../core/geometry.ts";
import { boundsOf, type Frame } from "./image.ts";

export interface Mark {
  box: Rect;
  /** Digits and the letter e, such as "e12". If the label is empty, only the outline is drawn. */
  label: string;
}

/** A bitmap font. Each glyph is seven rows of five dots. */
const GLYPHS: Record<string, string> = {
  "0": ".###. #...# #...# #...# #...# #...# .###.",
  "1": "..#.. .##.. ..#.. ..#.. ..#.. ..#.. .###.",
  "2": ".###. #...# ....# ...#. ..#.. .#... #####",
  "3": "####. ....# ....# .###. ....# ....# ####.",
  "4": "...#. ..##. .#.#. #..#. ##### ...#. ...#.",
  "5": "##### #.... ####. ....# ....# #...# .###.",
  "6": "..##. .#... #.... ####. #...# #...# .###.",
  "7": "##### ....# ...#. ..#.. .#... .#... .#...",
  "8": ".###. #...# #...# .###. #...# #...# .###.",
  "9": ".###. #...# #...# .#### ....# ...#. .##..",
  "e": "..... ..... .###. #...# ##### #.... .###.",
  "?": ".###. #...# ....# ...#. ..#.. ..... ..#..",
};
const DOT_SIZE = 2;
const ADVANCE = 6 * DOT_SIZE;
const TAG_HEIGHT = 9 * DOT_SIZE;
const OUTLINE_WIDTH = 2;

type Colour = [number, number, number];
const WHITE: Colour = [255, 255, 255];
/** Each colour is dark enough for white digits and bright enough for a dark theme. */
const COLOURS: Colour[] = [[220, 20, 60], [0, 100, 230], [0, 135, 60], [165, 40, 200], [200, 90, 0]];

function fill(frame: Frame, rect: Rect, colour: Colour): void {
  const part = overlap(boundsOf(frame), rect);
  if (!part) return;
  for (let y = part.y; y < part.y + part.height; y++) {
    for (let x = part.x; x < part.x + part.width; x++) frame.data.set(colour, (y * frame.width + x) * 4);
  }
}

function drawOutline(frame: Frame, { x, y, width, height }: Rect, colour: Colour): void {
  for (const top of [y, y + height - OUTLINE_WIDTH]) {
    fill(frame, { x, y: top, width, height: OUTLINE_WIDTH }, colour);
  }
  for (const left of [x, x + width - OUTLINE_WIDTH]) {
    fill(frame, { x: left, y, width: OUTLINE_WIDTH, height }, colour);
  }
}

/**
 * Returns the position at the box where its tag hides least. Hiding another tag costs more than hiding a
 * marked box.
 */
function placeTag(frame: Frame, { box, label }: Mark, taken: { tags: Rect[]; boxes: Rect[] }): Rect {
  const [width, height] = [label.length * ADVANCE + DOT_SIZE, TAG_HEIGHT];
  const [right, bottom] = [box.x + box.width, box.y + box.height];
  const candidates = [
    [box.x, box.y - height],
    [box.x - width, box.y],
    [box.x, bottom],
    [right, box.y],
    [box.x, box.y],
    [right - width, bottom - height],
  ].map(([x, y]) => ({
    x: Math.max(0, Math.min(x, frame.width - width)),
    y: Math.max(0, Math.min(y, frame.height - height)),
    width,
    height,
  }));
  const hiddenArea = (tag: Rect, others: Rect[]): number =>
    others.reduce((sum, other) => {
      const part = overlap(tag, other);
      return part ? sum + part.width * part.height * (other === box ? 0.4 : 1) : sum;
    }, 0);
  const costs = candidates.map((tag) => hiddenArea(tag, taken.tags) * 20 + hiddenArea(tag, taken.boxes));
  return candidates[costs.indexOf(Math.min(...costs))];
}

function drawLabel(frame: Frame, tag: Rect, label: string): void {
  [...label].forEach((char, n) => {
    (GLYPHS[char] ?? GLYPHS["?"]).split(" ").forEach((dots, row) => {
      [...dots].forEach((dot, column) => {
        const [x, y] = [tag.x + n * ADVANCE + (column + 1) * DOT_SIZE, tag.y + (row + 1) * DOT_SIZE];
        if (dot === "#") fill(frame, { x, y, width: DOT_SIZE, height: DOT_SIZE }, WHITE);
      });
    });
  });
}

/** Returns a marked copy of the frame. Shrink the frame first, so that the digits keep their size. */
export function drawMarks(frame: Frame, marks: Mark[]): Frame {
  const marked = { ...frame, data: new Uint8Array(frame.data) };
  const visible = marks.filter(({ box }) => overlap(boundsOf(frame), box));
  const taken = { tags: [] as Rect[], boxes: visible.map(({ box }) => box) };
  visible.forEach(({ box }, n) => drawOutline(marked, box, COLOURS[n % COLOURS.length]));
  visible.forEach((mark, n) => {
    if (!mark.label) return;
    const tag = placeTag(frame, mark, taken);
    taken.tags.push(tag);
    fill(marked, tag, COLOURS[n % COLOURS.length]);
    drawLabel(marked, tag, mark.label);
  });
  return marked;
}
