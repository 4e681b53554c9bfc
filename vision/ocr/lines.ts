/** Groups the marks of a picture into the lines of its labels. */
import { boundingBox, type Rect } from "../../core/geometry.ts";
import type { Frame } from "../image.ts";
import { findMarks, groupLinked, type Mark } from "./marks.ts";
import { inkOf } from "./strip.ts";

export interface Word {
  box: Rect;
  /** The word looks more like an icon or a check box than like text. */
  iconLike: boolean;
}

export interface Layout {
  lines: Word[][];
  /**
   * Returns the gap from `a` to `b`, or Infinity unless `b` follows `a` on one line with no border between.
   */
  gap(a: Rect, b: Rect): number;
}

export const MIN_HEIGHT = 5;
/** The widest gap inside a phrase, in heights of its glyphs. */
const SPACE = 0.9;

const MENU_BAR_HEIGHT = 30;

const right = (rect: Rect): number => rect.x + rect.width;
const bottom = (rect: Rect): number => rect.y + rect.height;
const verticalOverlap = (a: Rect, b: Rect): number => Math.min(bottom(a), bottom(b)) - Math.max(a.y, b.y);

/**
 * Joins the groups for which `belong` holds. `belong` is called only for near groups, with the left one
 * first.
 */
function mergeGroups(groups: Mark[][], belong: (a: Rect, b: Rect, gap: number) => boolean): Mark[][] {
  const items = groups.map((marks) => ({ marks, box: boundingBox(marks) })).sort((a, b) => a.box.x - b.box.x);
  return groupLinked(items, (join) =>
    items.forEach(({ box }, at) => {
      const reach = right(box) + Math.max(40, box.height * 2);
      for (let next = at + 1; next < items.length && items[next].box.x <= reach; next++) {
        const other = items[next].box;
        if (verticalOverlap(box, other) > -8 && belong(box, other, other.x - right(box))) join(at, next);
      }
    })).map((group) => group.flatMap(({ marks }) => marks));
}

/** Splits the marks into words at each gap of at least `minGap`. */
function wordsOf(marks: Mark[], minGap: number): Mark[][] {
  const words: Mark[][] = [];
  let end = -Infinity;
  for (const mark of marks.toSorted((a, b) => a.x - b.x)) {
    if (mark.x - end >= minGap) words.push([]);
    words.at(-1)!.push(mark);
    end = Math.max(end, right(mark));
  }
  return words;
}

/** An icon is about square, and is taller than the text beside it or hangs below the text's baseline. */
function isIcon(word: Mark[], rest: Mark[]): boolean {
  const [box, text] = [boundingBox(word), boundingBox(rest)];
  if (box.height < 9 || box.width < box.height * 0.6 || box.width > box.height * 1.5) return false;
  const bottoms = rest.filter((mark) => mark.height >= text.height / 2).map(bottom);
  const baseline = Math.min(bottom(text), ...bottoms);
  return box.y <= text.y + 1 && bottom(box) > baseline || box.height >= text.height * 1.5;
}

const isSquare = ({ width, height }: Rect): boolean =>
  height >= 9 && Math.abs(width - height) <= 1 + height / 10;

/**
 * Detects a check box or a radio button: a square that rises above the text, or is much fainter or stronger.
 */
function isBox(frame: Frame, box: Rect, line: Rect[]): boolean {
  const words = line.filter((other) => !isSquare(other));
  if (!isSquare(box) || words.length === 0) return false;
  const text = boundingBox(words);
  const contrasts = [box, words[0]].map((part) => inkOf(frame, part).contrast);
  return box.y <= text.y - 2 && box.height >= 12 || Math.min(...contrasts) < Math.max(...contrasts) * 0.66;
}

/** Detects a caret, or the side of a field. */
function isBar(mark: Mark, line: Mark[]): boolean {
  const rest = line.filter((other) => other !== mark);
  if (rest.length === 0 || mark.width > Math.max(2, mark.height / 10)) return false;
  const text = boundingBox(rest);
  return mark.y < text.y && mark.height >= Math.max(text.height + 2, 14) && bottom(mark) >= bottom(text);
}

/** Detects a bullet or the arrow of a tree or drop-down. Unlike any letter, these have no hole or dent. */
function isSolid(frame: Frame, box: Rect): boolean {
  const [short, long] = [Math.min(box.width, box.height), Math.max(box.width, box.height)];
  if (short < 5 || long > short * 2.3) return false;
  const { width, height, data } = inkOf(frame, box);
  const rim = Array.from({ length: height }, (_, y) => {
    const row = data.subarray(y * width, (y + 1) * width);
    return [row.findIndex((ink) => ink > 160), row.findLastIndex((ink) => ink > 160)].map((x) => ({ x, y }));
  }).flat().filter(({ x }) => x >= 0);
  return rim.every((a) => rim.every((b) => data[(a.y + b.y >> 1) * width + (a.x + b.x >> 1)] > 40));
}

/** Detects what is left of a border that is not straight, such as the slanted corner of a tab. */
function isPieceOfBorder(word: Mark[], rest: Mark[]): boolean {
  if (!rest.length || !word.some(({ touchesBorder }) => touchesBorder)) return false;
  const [box, text] = [boundingBox(word), boundingBox(rest)];
  return box.width < box.height * 0.6 && box.y < text.y && box.height > text.height;
}

function lineOf(frame: Frame, marks: Mark[]): Word[] {
  const glyphs = marks.filter((mark) => !isBar(mark, marks));
  const all = wordsOf(glyphs, Math.max(3, boundingBox(glyphs).height * 0.2));
  const [first, ...others] = all[0];
  // An icon may stand as close as a letter.
  if (others.length && isSquare(first)) {
    const text = boundingBox(others);
    const isMuchTaller = first.y <= text.y - 2 && bottom(first) >= bottom(text) + 2;
    if (isMuchTaller && text.height >= 8 && text.x >= right(first)) all.splice(0, 1, [first], others);
  }
  const atEnd = (word: Mark[], words: Mark[][]): boolean => word === words[0] || word === words.at(-1);
  const words = all.filter((word) => !(atEnd(word, all) && word.length === 1 && isSolid(frame, word[0])));
  const free = glyphs.filter(({ touchesBorder }) => !touchesBorder);
  const boxes = words.map(boundingBox);
  return words.map((word, at) => {
    const rest = words.filter((other) => other !== word).flat();
    const iconLike = rest.length > 0 &&
      (isPieceOfBorder(word, free) || isBox(frame, boxes[at], boxes) ||
        atEnd(word, words) && isIcon(word, rest));
    return { box: boxes[at], iconLike };
  });
}

function isInMenuBar(box: Rect): boolean {
  return bottom(box) <= MENU_BAR_HEIGHT;
}

/**
 * The items of a menu bar may stand so close that some are taken for one line. Returns the width from which a gap
 * there parts two items, going by the gaps between the other items.
 */
function menuItemGap(lines: Word[][]): number {
  const items = lines.map((line) => boundingBox(line.map(({ box }) => box))).filter(isInMenuBar).sort((
    a,
    b,
  ) => a.x - b.x);
  const gaps = items.slice(1).flatMap((box, index) => {
    const gap = box.x - right(items[index]);
    return gap > box.height * SPACE && verticalOverlap(box, items[index]) > box.height / 2 ? [gap] : [];
  });
  return Math.min(...gaps) * 0.8;
}

function splitWhere(line: Word[], areApart: (a: Rect, b: Rect) => boolean): Word[][] {
  const parts: Word[][] = [];
  for (const [index, word] of line.entries()) {
    if (!index || areApart(line[index - 1].box, word.box)) parts.push([]);
    parts.at(-1)!.push(word);
  }
  return parts;
}

export function findLines(frame: Frame): Layout {
  const { marks, borders } = findMarks(frame);
  const hasBorderBetween = (a: Rect, b: Rect): boolean => {
    const row = (Math.max(a.y, b.y) + (verticalOverlap(a, b) >> 1)) * frame.width;
    return borders.subarray(row + right(a), row + b.x + 1).includes(1);
  };
  const beside = (space: number, ratio: number) => (a: Rect, b: Rect, gap: number): boolean => {
    const [low, high] = [Math.min(a.height, b.height), Math.max(a.height, b.height)];
    const small = low < high / ratio;
    if (small && (low > 6 && gap > 2 || high > low * 12 && high > 30)) return false;
    return verticalOverlap(a, b) >= low / 2 && gap <= Math.min(high, small ? high : low * 1.5) * space &&
      !hasBorderBetween(a, b);
  };
  /** Joins dots, accents, underscores and the strokes of a Chinese character to their glyph. */
  const isStacked = (a: Rect, b: Rect, gap: number): boolean => {
    const [low, high] = a.height < b.height ? [a, b] : [b, a];
    if (low.height > high.height * 0.34 || low.width > high.height * 1.2) return false;
    return gap <= 1 && -verticalOverlap(a, b) <= high.height * (low.y < high.y ? 0.3 : 0.25);
  };
  let groups = mergeGroups(marks.map((mark) => [mark]), beside(0.4, 2.2));
  groups = mergeGroups(groups, (a, b, gap) => beside(SPACE, 2.2)(a, b, gap) || isStacked(a, b, gap));
  groups = mergeGroups(groups, beside(SPACE, 2.2));
  const lines = groups.filter((group) => {
    const { width, height } = boundingBox(group);
    return height >= MIN_HEIGHT &&
      (group.some(({ touchesBorder }) => !touchesBorder) || height >= 8 && width >= height / 2 ||
        width >= height * 1.5);
  }).map((group) => lineOf(frame, group)).filter(({ length }) => length);
  const itemGap = menuItemGap(lines);
  const areMenuItems = (a: Rect, b: Rect): boolean => isInMenuBar(b) && b.x - right(a) >= itemGap;
  const follows = (a: Rect, b: Rect): boolean =>
    b.x >= right(a) && verticalOverlap(a, b) >= Math.max(a.height, b.height) * 0.45 &&
    !hasBorderBetween(a, b) && !areMenuItems(a, b);
  return {
    lines: lines.flatMap((line) => splitWhere(line, areMenuItems)),
    gap: (a, b) => follows(a, b) ? b.x - right(a) : Infinity,
  };
}
