/** Lists the points at which an element may be hit, the best first. This file is geometry only. */
import { type Details, type Element, MENU_ITEM_ROLES, type Role } from "../core/element.ts";
import { contains, overlap, type Point, type Rect, withMargin } from "../core/geometry.ts";

export interface HitPoint extends Point {
  /** A click here does the same as one at the best point, so it may be chosen to avoid a double click. */
  interchangeable: boolean;
}

/** The start of an item may hold an arrow or a check box that its toolkit does not report. */
const ITEM_ROLES: ReadonlySet<Role> = new Set(["row", "cell", "listitem", "treeitem", "option"]);
/** For these roles it does not matter where the element is clicked. For a slider or a canvas it does. */
// deno-fmt-ignore
const UNIFORM_ROLES: ReadonlySet<Role> = new Set([
  "button", "checkbox", "radio", "switch", "link", "tab", "text", "heading", "columnheader", "rowheader",
  ...ITEM_ROLES, ...MENU_ITEM_ROLES,
]);
/** Shares of an area's width and height. These points lie inside a round control too. */
// deno-fmt-ignore
const INNER_SHARES = [
  [0.5, 0.5], [0.3, 0.5], [0.7, 0.5], [0.15, 0.5], [0.85, 0.5], [0.5, 0.2], [0.5, 0.8],
  [0.25, 0.25], [0.75, 0.25], [0.25, 0.75], [0.75, 0.75],
];
/** These points are the last resort, for an element of which only a rim is uncovered. */
const RIM_SHARES = [[0.05, 0.5], [0.95, 0.5], [0.5, 0.08], [0.5, 0.92]];
/** A point keeps this distance from a control that it must not hit. */
const CLEARANCE = 2;
const MAX_GAPS = 6;

function pointIn({ x, y, width, height }: Rect, [across, down]: number[]): Point {
  return { x: x + Math.floor(width * across), y: y + Math.floor(height * down) };
}

function sizeOf({ width, height }: Rect): number {
  return width * height;
}

/** The areas that take the element's clicks, the surest first. */
function areasOf({ role, foundBy }: Element, { bounds, parts }: Details, visible: Rect): Rect[] {
  if (parts) {
    return parts.flatMap((part) => overlap(part, visible) ?? []).sort((a, b) => sizeOf(b) - sizeOf(a));
  }
  // In many toolkits, the space beside the label of a stretched check box takes no clicks.
  const isCheckControl = !foundBy && (role === "checkbox" || role === "radio");
  const start = isCheckControl && bounds
    ? overlap({ ...bounds, width: 2 * bounds.height }, visible)
    : undefined;
  return start ? [start, visible] : [visible];
}

/** The up to four strips of `area` that lie around `hole`. */
function around(area: Rect, hole: Rect): Rect[] {
  const cut = overlap(area, hole);
  if (!cut) return [area];
  const [right, bottom] = [cut.x + cut.width, cut.y + cut.height];
  return [
    { ...cut, x: area.x, width: cut.x - area.x },
    { ...cut, x: right, width: area.x + area.width - right },
    { ...area, height: cut.y - area.y },
    { ...area, y: bottom, height: area.y + area.height - bottom },
  ].filter(({ width, height }) => width > 0 && height > 0);
}

/** The roomiest parts of `area` that none of the holes touches. */
function gapsIn(area: Rect, holes: Rect[]): Rect[] {
  const narrowSide = ({ width, height }: Rect): number => Math.min(width, height);
  return holes.reduce((gaps, hole) => gaps.flatMap((gap) => around(gap, hole)), [area])
    .sort((a, b) => narrowSide(b) - narrowSide(a) || sizeOf(b) - sizeOf(a))
    .slice(0, MAX_GAPS);
}

/** `visible` is the element's part on the screen, and `controls` are the areas in it that must not be hit. */
export function hitPoints(element: Element, details: Details, visible: Rect, controls: Rect[]): HitPoint[] {
  const isItem = ITEM_ROLES.has(element.role);
  const isUniform = UNIFORM_ROLES.has(element.role);
  const holes = controls.map((control) => withMargin(control, CLEARANCE));
  const areas = areasOf(element, details, visible);
  const inner = areas.flatMap((area) =>
    INNER_SHARES.map(([across, down]) => ({
      // An item's points start at its far end.
      ...pointIn(area, [isItem ? 1 - across : across, down]),
      interchangeable: isUniform && down === 0.5 && (!isItem || across <= 0.5) &&
        (area === areas[0] || details.parts !== undefined),
    }))
  );
  const gaps = holes.length ? areas.flatMap((area) => gapsIn(area, holes)) : [];
  const others = [
    ...gaps.map((gap) => pointIn(gap, INNER_SHARES[0])),
    ...areas.slice(0, 1).flatMap((area) => RIM_SHARES.map((shares) => pointIn(area, shares))),
  ];
  return [...inner, ...others.map((point) => ({ ...point, interchangeable: false }))]
    .filter((point) => !holes.some((hole) => contains(hole, point)));
}
