/** Moves a point that is slightly off onto the control that was meant. */
import { centre, contains, overlap, type Point, type Rect } from "../core/geometry.ts";
import { crop, type Frame, wholeOf } from "./image.ts";
import { brightnessAt, findShapes } from "./shapes.ts";

export interface Correction {
  box: Rect;
  /** "colour" is a flat rectangle, such as a button. "edge" is something drawn, such as an icon or a word. */
  by: "known" | "edge" | "colour";
}

export interface Nearby extends Correction {
  /** From the point to the box, and 0 inside it. */
  distance: number;
  /** From the point to the nearest bar or group beside the box, which may be a control of several parts. */
  rival: number;
}

export const REACH = 28;
/** A box higher than this is a pane, whose middle may be far from what was meant. */
const TALLEST = 130;
const MIN_SIDE = { colour: 11, edge: 6 };
/** How far around the point pixels are read. */
const AROUND = { x: 700, y: 170 };
const EDGE = 24;
/** A straight edge this long is a border or a separator. */
const LINE = 34;
/** Strokes this close belong together. */
const GAP = { x: 7, y: 2 };
const BAR = { thick: 4, apart: 8 };
/** A shape this small that is not nearly solid is a bold letter. */
const LETTER = { side: 18, bare: 0.85 };
/** The next control must be this much further off than the nearest. */
const CLEARLY = { times: 2, plus: 3 };

function areaOf({ width, height }: Rect): number {
  return width * height;
}

function shared(a: Rect, b: Rect): number {
  const part = overlap(a, b);
  return part ? areaOf(part) : 0;
}

function mostlyIn(inner: Rect, outer: Rect): boolean {
  return shared(inner, outer) >= 0.6 * areaOf(inner);
}

function grown({ x, y, width, height }: Rect, by: Point): Rect {
  return { x: x - by.x, y: y - by.y, width: width + 2 * by.x, height: height + 2 * by.y };
}

function distanceTo(box: Rect, { x, y }: Point): number {
  return Math.hypot(
    Math.max(0, box.x - x, x - (box.x + box.width - 1)),
    Math.max(0, box.y - y, y - (box.y + box.height - 1)),
  );
}

/** Marks the pixels that differ from the one `across` before, except in long runs `along`. */
function markEdges(frame: Frame, edges: Uint8Array, [across, along]: [number, number]): void {
  const { width, data } = frame;
  const differs = new Uint8Array(edges.length);
  for (let pixel = across; pixel < edges.length; pixel++) {
    const step = Math.max(
      Math.abs(brightnessAt(frame, pixel) - brightnessAt(frame, pixel - across)),
      Math.abs(data[pixel * 4] - data[(pixel - across) * 4]) >> 1,
    );
    if (step >= EDGE && pixel % width > 0) differs[pixel] = 1;
  }
  for (let pixel = 0; pixel < edges.length; pixel++) {
    if (!differs[pixel] || differs[pixel - along]) continue;
    let end = pixel;
    while (differs[end]) end += along;
    if (end - pixel < LINE * along) { for (let at = pixel; at < end; at += along) edges[at] = 1; }
  }
}

/** Joins equal bars that lie close above each other, as in a menu's icon. The boxes come from the top down. */
function stacked(boxes: Rect[]): Rect[] {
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

/** The boxes of icons and runs of text. */
function findDrawings(frame: Frame): Rect[] {
  const { width, height } = frame;
  const edges = new Uint8Array(width * height);
  markEdges(frame, edges, [1, width]);
  markEdges(frame, edges, [width, 1]);
  const boxes: Rect[] = [];
  for (let first = edges.indexOf(1); first >= 0; first = edges.indexOf(1, first)) {
    let left = width, top = height, right = 0, bottom = 0, count = 0;
    edges[first] = 0;
    for (const due = [first]; due.length > 0; count++) {
      const pixel = due.pop()!, x = pixel % width, y = (pixel - x) / width;
      [left, top, right, bottom] = [
        Math.min(left, x),
        Math.min(top, y),
        Math.max(right, x),
        Math.max(bottom, y),
      ];
      for (let row = Math.max(0, y - GAP.y); row <= Math.min(height - 1, y + GAP.y); row++) {
        const last = row * width + Math.min(width - 1, x + GAP.x);
        for (let at = row * width + Math.max(0, x - GAP.x); at <= last; at++) {
          if (edges[at]) due.push(at);
          edges[at] = 0;
        }
      }
    }
    const box = { x: left, y: top, width: right - left, height: bottom - top };
    // The round corners of a border are left over as a few pixels.
    if (Math.max(box.width, box.height) >= MIN_SIDE.edge && count >= 20 && areaOf(box) > 0) boxes.push(box);
  }
  const isBorder = ({ width, height }: Rect): boolean => width <= BAR.thick && height > LINE / 2;
  return stacked(boxes.filter((box) => box.height <= TALLEST && !isBorder(box)));
}

/** What looks like a control inside `area`. None of them holds another. `groups` are the other rectangles. */
function findControls(frame: Frame, area: Rect): { found: Correction[]; groups: Rect[] } {
  const part = crop(frame, area);
  const drawings = findDrawings(part);
  const inside = grown(wholeOf(part), { x: -1, y: -1 });
  const flat = findShapes(part).filter(({ box, bare }) =>
    Math.min(box.width, box.height) > LETTER.side || bare >= LETTER.bare
  ).map(({ box }) => box).filter((box) =>
    Math.min(box.width, box.height) >= MIN_SIDE.colour && box.height <= TALLEST &&
    shared(box, inside) === areaOf(box)
  );
  // A rectangle is a control when it holds one thing in its middle, or none. Otherwise it is a bar or a group.
  const faces = flat.filter((box) => {
    const held = [...flat, ...drawings].filter((other) =>
      areaOf(other) < areaOf(box) * 0.8 && mostlyIn(other, box)
    );
    const middle = grown(box, { x: -box.width / 4, y: -box.height / 4 });
    return held.every((other) =>
      overlap(other, middle) && held.every((next) => overlap(grown(other, { x: 12, y: 4 }), next))
    );
  });
  const outermost = faces.filter((box) =>
    !faces.some((other) => areaOf(other) > areaOf(box) && mostlyIn(box, other))
  );
  const loose = drawings.filter((box) =>
    !outermost.some((face) => mostlyIn(box, grown(face, { x: 3, y: 3 })) || mostlyIn(face, box))
  );
  const placed = (box: Rect): Rect => ({ ...box, x: box.x + area.x, y: box.y + area.y });
  const found = [
    ...outermost.map((box) => ({ box: placed(box), by: "colour" as const })),
    ...loose.map((box) => ({ box: placed(box), by: "edge" as const })),
  ];
  return { found, groups: flat.filter((box) => !faces.includes(box)).map(placed) };
}

/** The controls within reach, the nearest first and then the smallest. Each is listed once, by its most trusted box. */
export function controlsNear(frame: Frame, point: Point, known: Rect[], reach: number): Nearby[] {
  const whole = wholeOf(frame);
  if (!contains(whole, point)) return [];
  const dot = { x: Math.floor(point.x), y: Math.floor(point.y), width: 1, height: 1 };
  const within = (control: Correction): boolean => distanceTo(control.box, point) <= reach;
  const controls: Correction[] = [];
  for (const box of known.flatMap((rect) => overlap(rect, whole) ?? [])) {
    const again = controls.some((other) =>
      contains(box, centre(other.box)) && contains(other.box, centre(box))
    );
    if (box.height <= TALLEST && !again && within({ box, by: "known" })) controls.push({ box, by: "known" });
  }
  const { found, groups } = findControls(frame, overlap(whole, grown(dot, AROUND))!);
  const seen = found.filter(within).filter(({ box }) => !controls.some((other) => mostlyIn(box, other.box)));
  const listed = [...controls, ...seen].map((control) => ({
    ...control,
    distance: distanceTo(control.box, point),
    rival: Math.min(
      ...groups.filter((box) => !overlap(box, control.box)).map((box) => distanceTo(box, point)),
    ),
  }));
  listed.sort((a, b) => a.distance - b.distance || areaOf(a.box) - areaOf(b.box));
  // A button and the word on it are one control, at the distance of the button.
  const distinct: Nearby[] = [];
  for (const control of listed) {
    const outer = distinct.find(({ box }) =>
      mostlyIn(control.box, box) && contains(control.box, centre(box))
    );
    const inner = distinct.some(({ box }) => mostlyIn(box, control.box));
    if (outer && outer.by !== "known" && control.by === "known") {
      Object.assign(outer, { box: control.box, by: "known" });
    } else if (!outer && !inner) distinct.push(control);
  }
  return distinct;
}

/** The first of the controls, unless something else is about as near. */
function clearlyNearest([first, second]: Nearby[]): Correction | undefined {
  if (!first) return undefined;
  const tied = first.distance > 0 &&
    Math.min(first.rival, second?.distance ?? Infinity) < first.distance * CLEARLY.times + CLEARLY.plus;
  return tied ? undefined : { box: first.box, by: first.by };
}

/**
 * The control at the point or clearly nearest to it. `known` holds controls from the tree, templates or OCR,
 * the most trusted first. In a known pane with nothing near, the box is a small one around the point.
 */
export function correct(
  frame: Frame,
  point: Point,
  known: Rect[],
  { reach = REACH }: { reach?: number } = {},
): Correction | undefined {
  const near = controlsNear(frame, point, known, reach);
  const pane = known.find((box) => box.height > TALLEST && contains(box, point));
  if (!pane || !contains(wholeOf(frame), point)) return clearlyNearest(near);
  const inPane = near.filter(({ box }) => contains(pane, centre(box)));
  if (inPane.length > 0) return clearlyNearest(inPane);
  const spot = grown({ x: Math.floor(point.x), y: Math.floor(point.y), width: 1, height: 1 }, { x: 4, y: 4 });
  return { box: overlap(overlap(spot, pane), wholeOf(frame))!, by: "known" };
}
