/** Groups the marks of a picture into the lines of its labels. */
import type { Rect } from "../../desktop/geometry.ts";
import type { Frame } from "../image.ts";
import { findMarks, grouped, type Mark } from "./marks.ts";

export interface Line {
  box: Rect;
  /** What stands at either end, and looks more like an icon or a check box than a word. */
  before?: Rect;
  after?: Rect;
}

const LEAST_HEIGHT = 5;
/** The widest gap inside a phrase, in heights of its glyphs. */
const SPACE = 0.9;

const right = (rect: Rect): number => rect.x + rect.width;
const bottom = (rect: Rect): number => rect.y + rect.height;
const shared = (a: Rect, b: Rect): number => Math.min(bottom(a), bottom(b)) - Math.max(a.y, b.y);

export function around(rects: Rect[]): Rect {
  return rects.reduce((a, b) => {
    const [x, y] = [Math.min(a.x, b.x), Math.min(a.y, b.y)];
    return { x, y, width: Math.max(right(a), right(b)) - x, height: Math.max(bottom(a), bottom(b)) - y };
  }, { x: rects[0].x, y: rects[0].y, width: 0, height: 0 });
}

/** Joins groups for which `belong` holds. It is asked with the left one first, and only about near ones. */
function merged(groups: Mark[][], belong: (a: Rect, b: Rect, gap: number) => boolean): Mark[][] {
  const items = groups.map((marks) => ({ marks, box: around(marks) })).sort((a, b) => a.box.x - b.box.x);
  return grouped(items, (join) =>
    items.forEach(({ box }, at) => {
      const reach = right(box) + Math.max(40, box.height * 2);
      for (let next = at + 1; next < items.length && items[next].box.x <= reach; next++) {
        const other = items[next].box;
        if (shared(box, other) > -8 && belong(box, other, other.x - right(box))) join(at, next);
      }
    })).map((group) => group.flatMap(({ marks }) => marks));
}

/** Splits at each gap of at least `least`. */
function wordsOf(marks: Mark[], least: number): Mark[][] {
  const words: Mark[][] = [];
  let end = -Infinity;
  for (const mark of marks.toSorted((a, b) => a.x - b.x)) {
    if (mark.x - end >= least) words.push([]);
    words.at(-1)!.push(mark);
    end = Math.max(end, right(mark));
  }
  return words;
}

/** An icon is about square, and is taller than the text beside it or hangs below the text's baseline. */
function isIcon(word: Mark[], rest: Mark[]): boolean {
  const [box, text] = [around(word), around(rest)];
  if (box.height < 9 || box.width < box.height * 0.6 || box.width > box.height * 1.5) return false;
  const feet = rest.filter((mark) => mark.height >= text.height / 2).map(bottom);
  const baseline = Math.min(bottom(text), ...feet);
  return box.y <= text.y + 1 && bottom(box) > baseline || box.height >= text.height * 1.5;
}

function lineOf(marks: Mark[]): Line {
  const words = wordsOf(marks, Math.max(3, around(marks).height * 0.2));
  const icon = (word: Mark[], rest: Mark[][]): boolean => rest.length > 0 && isIcon(word, rest.flat());
  const before = icon(words[0], words.slice(1)) ? around(words.shift()!) : undefined;
  const after = icon(words.at(-1)!, words.slice(0, -1)) ? around(words.pop()!) : undefined;
  return { box: around(words.flat()), before, after };
}

export function findLines(frame: Frame): Line[] {
  const { marks, borders } = findMarks(frame);
  const parted = (a: Rect, b: Rect): boolean => {
    const row = (Math.max(a.y, b.y) + (shared(a, b) >> 1)) * frame.width;
    return borders.subarray(row + right(a), row + b.x + 1).includes(1);
  };
  const beside = (space: number, ratio: number) => (a: Rect, b: Rect, gap: number): boolean => {
    const [low, high] = [Math.min(a.height, b.height), Math.max(a.height, b.height)];
    const small = low < high / ratio;
    if (small && (low > 6 && gap > 2 || high > low * 12 && high > 30)) return false;
    return shared(a, b) >= low / 2 && gap <= Math.min(high, small ? high : low * 1.5) * space &&
      !parted(a, b);
  };
  /** Dots, accents, underscores and the strokes of a Chinese character. */
  const stacked = (a: Rect, b: Rect, gap: number): boolean => {
    const [low, high] = a.height < b.height ? [a, b] : [b, a];
    if (low.height > high.height * 0.34 || low.width > high.height * 1.2) return false;
    return gap <= 1 && -shared(a, b) <= high.height * (low.y < high.y ? 0.3 : 0.25);
  };
  let groups = merged(marks.map((mark) => [mark]), beside(0.4, 2.2));
  groups = merged(groups, (a, b, gap) => beside(SPACE, 2.2)(a, b, gap) || stacked(a, b, gap));
  groups = merged(groups, beside(SPACE, 2.2));
  return groups.filter((group) => {
    const { width, height } = around(group);
    return height >= LEAST_HEIGHT && (group.some(({ torn }) => !torn) || width >= height * 1.5);
  }).map(lineOf).filter(({ box }) => box.height >= LEAST_HEIGHT)
    .sort((a, b) => a.box.y - b.box.y || a.box.x - b.box.x);
}
