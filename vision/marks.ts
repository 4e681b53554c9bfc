/** Draws numbered outlines on a picture, so that a model can name a control instead of pointing at it. */
import { overlap, type Rect } from "../core/geometry.ts";
import { type Frame, wholeOf } from "./image.ts";

export interface Mark {
  box: Rect;
  /** Digits and the letter e, such as "e12". Without one, only the outline is drawn. */
  label: string;
}

/** Seven rows of five dots each. */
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
const DOT = 2;
const ADVANCE = 6 * DOT;
const TAG_HEIGHT = 9 * DOT;
const LINE = 2;

type Colour = [number, number, number];
const WHITE: Colour = [255, 255, 255];
/** Each is dark enough for white digits and bright enough for a dark theme. */
const COLOURS: Colour[] = [[220, 20, 60], [0, 100, 230], [0, 135, 60], [165, 40, 200], [200, 90, 0]];

function fill(frame: Frame, rect: Rect, colour: Colour): void {
  const part = overlap(wholeOf(frame), rect);
  if (!part) return;
  for (let y = part.y; y < part.y + part.height; y++) {
    for (let x = part.x; x < part.x + part.width; x++) frame.data.set(colour, (y * frame.width + x) * 4);
  }
}

function outline(frame: Frame, { x, y, width, height }: Rect, colour: Colour): void {
  for (const top of [y, y + height - LINE]) fill(frame, { x, y: top, width, height: LINE }, colour);
  for (const left of [x, x + width - LINE]) fill(frame, { x: left, y, width: LINE, height }, colour);
}

/** The place at the box where its tag hides least: of other tags above all, then of what is marked. */
function placeTag(frame: Frame, { box, label }: Mark, taken: { tags: Rect[]; boxes: Rect[] }): Rect {
  const [width, height] = [label.length * ADVANCE + DOT, TAG_HEIGHT];
  const [right, bottom] = [box.x + box.width, box.y + box.height];
  const places = [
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
  const hidden = (tag: Rect, others: Rect[]): number =>
    others.reduce((sum, other) => {
      const part = overlap(tag, other);
      return part ? sum + part.width * part.height * (other === box ? 0.4 : 1) : sum;
    }, 0);
  const costs = places.map((tag) => hidden(tag, taken.tags) * 20 + hidden(tag, taken.boxes));
  return places[costs.indexOf(Math.min(...costs))];
}

function write(frame: Frame, tag: Rect, label: string): void {
  [...label].forEach((char, n) => {
    (GLYPHS[char] ?? GLYPHS["?"]).split(" ").forEach((dots, row) => {
      [...dots].forEach((dot, column) => {
        const [x, y] = [tag.x + n * ADVANCE + (column + 1) * DOT, tag.y + (row + 1) * DOT];
        if (dot === "#") fill(frame, { x, y, width: DOT, height: DOT }, WHITE);
      });
    });
  });
}

/** A marked copy of the frame. Shrink the frame first, so that the digits keep their size. */
export function drawMarks(frame: Frame, marks: Mark[]): Frame {
  const marked = { ...frame, data: new Uint8Array(frame.data) };
  const visible = marks.filter(({ box }) => overlap(wholeOf(frame), box));
  const taken = { tags: [] as Rect[], boxes: visible.map(({ box }) => box) };
  visible.forEach(({ box }, n) => outline(marked, box, COLOURS[n % COLOURS.length]));
  visible.forEach((mark, n) => {
    if (!mark.label) return;
    const tag = placeTag(frame, mark, taken);
    taken.tags.push(tag);
    fill(marked, tag, COLOURS[n % COLOURS.length]);
    write(marked, tag, mark.label);
  });
  return marked;
}
