/** Moves a point that is slightly off onto the control that was meant. */
import { centre, contains, overlap, type Point, type Rect } from "../core/geometry.ts";
import { boundsOf, crop, type Frame } from "./image.ts";
import { brightnessAt, findShapes } from "./shapes.ts";

export interface Correction {
  box: Rect;
  /**
   * How the box was found. "colour" is a flat rectangle, such as a button. "edge" is a drawing, such as an
   * icon or a word.
   */
  by: "known" | "edge" | "colour";
}

export interface NearbyControl extends Correction {
  /** The distance from the point to the box, which is 0 inside it. */
  distance: number;
  /**
   * The distance from the point to the nearest bar or group beside the box, which may be a control of several
   * parts.
   */
  groupDistance: number;
}

/** How far a point may lie from the control that it is moved to, in pixels. */
export const MAX_CORRECTION = 28;
/** A box higher than this is a pane, whose middle may be far from what was meant. */
const MAX_CONTROL_HEIGHT = 130;
const MIN_SIDE = { colour: 11, edge: 6 };
/** How far around the point pixels are read. */
const SEARCH_MARGIN = { x: 700, y: 170 };
/** The smallest step in brightness that counts as an edge. */
const MIN_EDGE_STEP = 24;
/** A straight edge this long is a border or a separator. */
const MIN_BORDER_LENGTH = 34;
/** Strokes this close belong together. */
const STROKE_GAP = { x: 7, y: 2 };
/** The greatest thickness of a bar, and the greatest gap between the bars of one icon. */
const BAR = { thick: 4, apart: 8 };
/** A shape this small that is not nearly solid is a bold letter. */
const LETTER = { side: 18, fill: 0.85 };
/** The second control must be at least `times` as far away as the nearest, `plus` some pixels. */
const CLEAR_LEAD = { times: 2, plus: 3 };

function areaOf({ width, height }: Rect): number {
  return width * height;
}

function overlapArea(a: Rect, b: Rect): number {
  const part = overlap(a, b);
  return part ? areaOf(part) : 0;
}

function isMostlyIn(inner: Rect, outer: Rect): boolean {
  return overlapArea(inner, outer) >= 0.6 * areaOf(inner);
}

function expand({ x, y, width, height }: Rect, by: Point): Rect {
  return { x: x - by.x, y: y - by.y, width: width + 2 * by.x, height: height + 2 * by.y };
}

function distanceTo(box: Rect, { x, y }: Point): number {
  return Math.hypot(
    Math.max(0, box.x - x, x - (box.x + box.width - 1)),
    Math.max(0, box.y - y, y - (box.y + box.height - 1)),
  );
}

/**
 * Marks each pixel that differs from the one `across` pixels before it, unless it is part of a long straight
 * run. `along` is the step from one pixel of a run to the next.
 */
function markEdges(frame: Frame, edges: Uint8Array, [across, along]: [number, number]): void {
  const { width, data } = frame;
  const differs = new Uint8Array(edges.length);
  for (let pixel = across; pixel < edges.length; pixel++) {
    const step = Math.max(
      Math.abs(brightnessAt(frame, pixel) - brightnessAt(frame, pixel - across)),
      Math.abs(data[pixel * 4] - data[(pixel - across) * 4]) >> 1,
    );
    if (step >= MIN_EDGE_STEP && pixel % width > 0) differs[pixel] = 1;
  }
  for (let pixel = 0; pixel < edges.length; pixel++) {
    if (!differs[pixel] || differs[pixel - along]) continue;
    let end = pixel;
    while (differs[end]) end += along;
    if (end - pixel >= MIN_BORDER_LENGTH * along) continue;
    for (let at = pixel; at < end; at += along) edges[at] = 1;
  }
}

/**
 * Joins equal bars that lie close above each other, as in a hamburger icon. `boxes` must be sorted from the
 * top down.
 */
function joinStackedBars(boxes: Rect[]): Rect[] {
  const bars: Rect[] = [];
  for (const bar of boxes.filter(({ height }) => height <= BAR.thick)) {
    const above = bars.find(({ x, y, width, height }) =>
      x === bar.x && width === bar.width && bar.y - y - height <= BAR.apart
    );
    if (above) above.height = bar.y + bar.height - above.y;
    else bars.push({ ...bar });
  }
  return [...boxes.filter(({ height }) => height > BAR.thick), ...bars];
}

/** Returns the boxes of icons and runs of text. */
function findDrawings(frame: Frame): Rect[] {
  const { width, height } = frame;
  const edges = new Uint8Array(width * height);
  markEdges(frame, edges, [1, width]);
  markEdges(frame, edges, [width, 1]);
  const boxes: Rect[] = [];
  for (let first = edges.indexOf(1); first >= 0; first = edges.indexOf(1, first)) {
    let left = width, top = height, right = 0, bottom = 0, count = 0;
    edges[first] = 0;
    for (const stack = [first]; stack.length > 0; count++) {
      const pixel = stack.pop()!, x = pixel % width, y = (pixel - x) / width;
      left = Math.min(left, x);
      top = Math.min(top, y);
      right = Math.max(right, x);
      bottom = Math.max(bottom, y);
      for (let row = Math.max(0, y - STROKE_GAP.y); row <= Math.min(height - 1, y + STROKE_GAP.y); row++) {
        const last = row * width + Math.min(width - 1, x + STROKE_GAP.x);
        for (let at = row * width + Math.max(0, x - STROKE_GAP.x); at <= last; at++) {
          if (edges[at]) stack.push(at);
          edges[at] = 0;
        }
      }
    }
    const box = { x: left, y: top, width: right - left, height: bottom - top };
    // The round corners of a border are left over as a few pixels.
    if (Math.max(box.width, box.height) >= MIN_SIDE.edge && count >= 20 && areaOf(box) > 0) boxes.push(box);
  }
  const isBorder = ({ width, height }: Rect): boolean => width <= BAR.thick && height > MIN_BORDER_LENGTH / 2;
  return joinStackedBars(boxes.filter((box) => box.height <= MAX_CONTROL_HEIGHT && !isBorder(box)));
}

/**
 * Finds what looks like a control inside `area`. No control contains another. `groups` are the flat
 * rectangles that are not controls.
 */
function findControls(frame: Frame, area: Rect): { found: Correction[]; groups: Rect[] } {
  const part = crop(frame, area);
  const drawings = findDrawings(part);
  const inside = expand(boundsOf(part), { x: -1, y: -1 });
  const flat = findShapes(part).filter(({ box, fill }) =>
    Math.min(box.width, box.height) > LETTER.side || fill >= LETTER.fill
  ).map(({ box }) => box).filter((box) =>
    Math.min(box.width, box.height) >= MIN_SIDE.colour && box.height <= MAX_CONTROL_HEIGHT &&
    overlapArea(box, inside) === areaOf(box)
  );
  // A rectangle is a control if it is empty or has one item in its middle. Otherwise it is a bar or a group.
  const faces = flat.filter((box) => {
    const contents = [...flat, ...drawings].filter((other) =>
      areaOf(other) < areaOf(box) * 0.8 && isMostlyIn(other, box)
    );
    const middle = expand(box, { x: -box.width / 4, y: -box.height / 4 });
    return contents.every((other) =>
      overlap(other, middle) && contents.every((next) => overlap(expand(other, { x: 12, y: 4 }), next))
    );
  });
  const outermost = faces.filter((box) =>
    !faces.some((other) => areaOf(other) > areaOf(box) && isMostlyIn(box, other))
  );
  const loose = drawings.filter((box) =>
    !outermost.some((face) => isMostlyIn(box, expand(face, { x: 3, y: 3 })) || isMostlyIn(face, box))
  );
  const toFrame = (box: Rect): Rect => ({ ...box, x: box.x + area.x, y: box.y + area.y });
  const found = [
    ...outermost.map((box) => ({ box: toFrame(box), by: "colour" as const })),
    ...loose.map((box) => ({ box: toFrame(box), by: "edge" as const })),
  ];
  return { found, groups: flat.filter((box) => !faces.includes(box)).map(toFrame) };
}

/**
 * Lists the controls within reach, by distance and then by size. Each is listed once, with its most trusted
 * box.
 */
export function controlsNear(frame: Frame, point: Point, known: Rect[], reach: number): NearbyControl[] {
  const whole = boundsOf(frame);
  if (!contains(whole, point)) return [];
  const dot = { x: Math.floor(point.x), y: Math.floor(point.y), width: 1, height: 1 };
  const isInReach = (control: Correction): boolean => distanceTo(control.box, point) <= reach;
  const controls: Correction[] = [];
  for (const box of known.flatMap((rect) => overlap(rect, whole) ?? [])) {
    const isDuplicate = controls.some((other) =>
      contains(box, centre(other.box)) && contains(other.box, centre(box))
    );
    if (box.height <= MAX_CONTROL_HEIGHT && !isDuplicate && isInReach({ box, by: "known" })) {
      controls.push({ box, by: "known" });
    }
  }
  const { found, groups } = findControls(frame, overlap(whole, expand(dot, SEARCH_MARGIN))!);
  const detected = found.filter(isInReach).filter(({ box }) =>
    !controls.some((other) => isMostlyIn(box, other.box))
  );
  const listed = [...controls, ...detected].map((control) => ({
    ...control,
    distance: distanceTo(control.box, point),
    groupDistance: Math.min(
      ...groups.filter((box) => !overlap(box, control.box)).map((box) => distanceTo(box, point)),
    ),
  }));
  listed.sort((a, b) => a.distance - b.distance || areaOf(a.box) - areaOf(b.box));
  // A button and the word on it are one control, at the distance of the button.
  const distinct: NearbyControl[] = [];
  for (const control of listed) {
    const outer = distinct.find(({ box }) =>
      isMostlyIn(control.box, box) && contains(control.box, centre(box))
    );
    const inner = distinct.some(({ box }) => isMostlyIn(box, control.box));
    if (outer && outer.by !== "known" && control.by === "known") {
      Object.assign(outer, { box: control.box, by: "known" });
    } else if (!outer && !inner) distinct.push(control);
  }
  return distinct;
}

/** Returns the first of the controls, unless something else is about as near. */
function clearlyNearest([first, second]: NearbyControl[]): Correction | undefined {
  if (!first) return undefined;
  const tied = first.distance > 0 &&
    Math.min(first.groupDistance, second?.distance ?? Infinity) <
      first.distance * CLEAR_LEAD.times + CLEAR_LEAD.plus;
  return tied ? undefined : { box: first.box, by: first.by };
}

/**
 * Returns the control at the point or clearly nearest to it. `known` holds controls from the tree,
 * templates or OCR, the most trusted first. In a known pane with no control near, the result is a small box
 * around the point.
 */
export function correctPoint(
  frame: Frame,
  point: Point,
  known: Rect[],
  { reach = MAX_CORRECTION }: { reach?: number } = {},
): Correction | undefined {
  const near = controlsNear(frame, point, known, reach);
  const pane = known.find((box) => box.height > MAX_CONTROL_HEIGHT && contains(box, point));
  if (!pane || !contains(boundsOf(frame), point)) return clearlyNearest(near);
  const inPane = near.filter(({ box }) => contains(pane, centre(box)));
  if (inPane.length > 0) return clearlyNearest(inPane);
  const spot = expand({ x: Math.floor(point.x), y: Math.floor(point.y), width: 1, height: 1 }, {
    x: 4,
    y: 4,
  });
  return { box: overlap(overlap(spot, pane), boundsOf(frame))!, by: "known" };
}
