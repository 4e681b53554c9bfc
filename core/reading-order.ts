/** The order in which a person reads things on the screen, and where one thing stands relative to another. */
import type { Rect } from "./geometry.ts";

/** Things that overlap by no more than this many pixels count as lying side by side. */
const SLACK = 2;

/** Splits the items at each line across the axis that runs through none of them. */
function splitAtGaps<T>(items: T[], areaOf: (item: T) => Rect, axis: "x" | "y"): T[][] {
  const size = axis === "x" ? "width" : "height";
  const groups: Set<T>[] = [];
  let end = -Infinity;
  for (const item of items.toSorted((a, b) => areaOf(a)[axis] - areaOf(b)[axis])) {
    const area = areaOf(item);
    if (area[axis] >= end - SLACK) groups.push(new Set());
    groups.at(-1)!.add(item);
    end = Math.max(end, area[axis] + area[size]);
  }
  return groups.map((group) => items.filter((item) => group.has(item)));
}

/** Sorts into rows, each row into columns, and so on. Items that lie over each other keep their order. */
export function inReadingOrder<T>(items: T[], areaOf: (item: T) => Rect): T[] {
  for (const axis of ["y", "x"] as const) {
    const groups = splitAtGaps(items, areaOf, axis);
    if (groups.length > 1) return groups.flatMap((group) => inReadingOrder(group, areaOf));
  }
  return items;
}

function sharedLength(start: number, length: number, otherStart: number, otherLength: number): number {
  return Math.min(start + length, otherStart + otherLength) - Math.max(start, otherStart);
}

/** How far `area` lies to the right of `anchor` on the same line, or `undefined` if it does not. */
export function distanceToTheRight(anchor: Rect, area: Rect): number | undefined {
  const shared = sharedLength(anchor.y, anchor.height, area.y, area.height);
  const gap = area.x - anchor.x - anchor.width;
  return shared >= Math.min(anchor.height, area.height) / 2 && gap >= -SLACK ? gap : undefined;
}

/** How far `area` lies below `anchor` in the same column, or `undefined` if it does not. */
export function distanceBelow(anchor: Rect, area: Rect): number | undefined {
  const shared = sharedLength(anchor.x, anchor.width, area.x, area.width);
  const gap = area.y - anchor.y - anchor.height;
  return shared >= Math.min(anchor.width, area.width) / 2 && gap >= -SLACK ? gap : undefined;
}

/** Whether a text stands where a label of the field would: left of it, or just above it. */
function standsBefore(text: Rect, field: Rect): boolean {
  if (distanceToTheRight(text, field) !== undefined) return true;
  const gap = distanceBelow(text, field);
  return gap !== undefined && gap <= text.height;
}

/**
 * Given areas in reading order, returns the index of the one that stands where a label of `areas[index]` would.
 * Labels that are stacked beside one tall box belong to the rows of that box, which starts at the top one.
 */
export function indexOfLabelPlace(areas: (Rect | undefined)[], index: number): number | undefined {
  const area = areas[index];
  let found = index - 1;
  if (!area || !areas[found] || !standsBefore(areas[found]!, area)) return undefined;
  const isBeside = (other?: Rect): other is Rect => !!other && distanceToTheRight(other, area) !== undefined;
  while (true) {
    const [upper, lower] = [areas[found - 1], areas[found]];
    if (!isBeside(upper) || !isBeside(lower) || distanceBelow(upper, lower) === undefined) return found;
    found--;
  }
}
