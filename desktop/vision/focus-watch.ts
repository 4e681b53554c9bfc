/**
 * Tells from a window's pixels whether a field still has the focus. As long as each key changes the field and
 * nothing else, it has. After any other change, the field's caret must be seen to blink.
 */
import { type Deadline, sleep } from "../../core/deadline.ts";
import { contains, type Point, type Rect, relativeTo, sameRect, withMargin } from "../../core/geometry.ts";
import { sameFrame } from "../../vision/image.ts";
import type { Desktop } from "../desktop.ts";
import { focus } from "../keyboard.ts";
import type { Match } from "../match.ts";
import { type Capture, captureRegion, cropToBox } from "./capture-region.ts";

/** A field's border and focus ring lie within this many pixels of it. */
const RING_MARGIN = 6;
/** A counter or a status text may grow by this many pixels from one key to the next. */
const GROWTH_MARGIN = 12;
/** A blinking caret goes off and on again within this time. */
const BLINK_MS = 1600;
/** A mask may skip this many keys, even in a field whose caret does not blink. */
const MAX_UNSEEN_KEYS = 3;
/** A change that is no wider than this many pixels may be only the caret's blink. */
const MAX_CARET_WIDTH = 4;
const POLL_MS = 10;

function colourAt({ frame, area }: Capture, { x, y }: Point): number {
  const offset = ((y - area.y) * frame.width + x - area.x) * 4;
  return frame.data[offset] << 16 | frame.data[offset + 1] << 8 | frame.data[offset + 2];
}

/** The points at which two captures of one area differ, apart from those in the ignored boxes. */
function changedPoints(before: Capture, after: Capture, ignored: Rect[]): Point[] {
  const [a, b] = [before, after].map(({ frame: { data } }) =>
    new Uint32Array(data.buffer, data.byteOffset, data.length / 4)
  );
  const { x, y, width } = before.area;
  const points = [];
  for (let pixel = 0; pixel < a.length; pixel++) {
    if (a[pixel] === b[pixel]) continue;
    const point = { x: x + pixel % width, y: y + Math.floor(pixel / width) };
    if (!ignored.some((box) => contains(box, point))) points.push(point);
  }
  return points;
}

function boxAround(points: Point[]): Rect {
  const left = points.reduce((min, { x }) => Math.min(min, x), Infinity);
  const right = points.reduce((max, { x }) => Math.max(max, x), 0);
  const top = points[0].y;
  return { x: left, y: top, width: right - left + 1, height: points.at(-1)!.y - top + 1 };
}

export class FocusWatch {
  readonly #box: Rect;
  /** The field itself, popups, and the places that were seen to change while the field kept the focus. */
  readonly #ignored: Rect[];
  /** The window as it was before the last key. */
  #before?: Capture;
  #unseenKeys = 0;

  constructor(
    private readonly desktop: Desktop,
    private readonly deadline: Deadline,
    private readonly field: Match,
  ) {
    this.#box = desktop.vision.locationOf(field.element.id)!.box;
    this.#ignored = [withMargin(this.#box, RING_MARGIN)];
  }

  /** Call this before each key. The caller must hold the input lock. */
  async hasFocusLeft(): Promise<boolean> {
    const before = this.#before;
    const echo = before && await this.#waitForKey(before);
    if (before) await this.#waitUntilIdle();
    const after = this.#before = await this.#capture();
    if (!before || !after || !sameRect(before.area, after.area)) return false;
    const elsewhere = changedPoints(before, after, this.#ignored);
    if (echo && !elsewhere.length) return false;

    if (!await this.#blinks(after)) {
      if (!await this.#isActive()) return true;
      if (!echo && (elsewhere.length || ++this.#unseenKeys > MAX_UNSEEN_KEYS)) return true;
      if (elsewhere.length && await this.#clickUndoes(elsewhere, before)) return true;
    }
    if (elsewhere.length) this.#ignored.push(withMargin(boxAround(elsewhere), GROWTH_MARGIN));
    this.#before = await this.#capture();
    return false;
  }

  /** A program may draw a key first, and move the focus in answer to that key a moment later. */
  async #waitUntilIdle(): Promise<void> {
    const { desktop, deadline, field } = this;
    await desktop.driver.waitUntilIdle?.(deadline.overtime(deadline.waits.keyEcho), field.window.id);
  }

  async #isActive(): Promise<boolean> {
    const windows = await this.desktop.windows(this.deadline);
    return windows.some(({ id, active }) => id === this.field.window.id && active);
  }

  async #capture(): Promise<Capture | undefined> {
    const { desktop, deadline, field } = this;
    const windows = await desktop.windows(deadline);
    const surface = windows.find(({ id }) => id === desktop.vision.locationOf(field.element.id)?.surface);
    if (!surface) return undefined;
    for (const { kind, id, outer } of windows) {
      const box = relativeTo(outer, surface.bounds);
      const isNew = !this.#ignored.some((known) => sameRect(known, box));
      if (kind === "popup" && id !== surface.id && isNew) this.#ignored.push(box);
    }
    return await captureRegion(desktop, deadline, { surface });
  }

  /**
   * Returns whether the field has changed since the last key. A caret may blink before the program has drawn the
   * key and a move of the focus, so a change as thin as a caret counts only after the whole wait.
   */
  async #waitForKey(before: Capture): Promise<boolean> {
    const wait = this.deadline.overtime(this.deadline.waits.keyEcho);
    let hasChanged = false;
    while (true) {
      const capture = await this.#capture();
      if (!capture || !sameRect(before.area, capture.area)) return hasChanged;
      const points = changedPoints(before, capture, []).filter((point) => contains(this.#box, point));
      hasChanged ||= points.length > 0;
      if (wait.expired || points.length && boxAround(points).width > MAX_CARET_WIDTH) return hasChanged;
      await sleep(POLL_MS, wait.signal);
    }
  }

  /** Returns the first capture in which the field looks different, or `undefined` if none comes in time. */
  async #waitForChange(before: Capture, ms: number): Promise<Capture | undefined> {
    const wait = this.deadline.overtime(ms);
    const old = cropToBox(before, this.#box);
    while (true) {
      const capture = await this.#capture();
      const current = capture && cropToBox(capture, this.#box);
      if (old && current && !sameFrame(old, current)) return capture;
      if (!current || wait.expired) return undefined;
      await sleep(POLL_MS, wait.signal);
    }
  }

  /** One change would not do, since it may be the caret that goes for good. */
  async #blinks(start: Capture): Promise<boolean> {
    const end = performance.now() + BLINK_MS;
    const toggled = await this.#waitForChange(start, BLINK_MS);
    return toggled !== undefined && await this.#waitForChange(toggled, end - performance.now()) !== undefined;
  }

  /**
   * Some carets never blink. If some of the changed points are another control's caret or focus ring, a click
   * into the field takes them away again.
   */
  async #clickUndoes(changed: Point[], before: Capture): Promise<boolean> {
    const notClicked = await focus(this.desktop, this.deadline, this.field);
    const after = await this.#capture();
    if (notClicked || !after || !sameRect(before.area, after.area)) return true;
    return changed.some((point) => colourAt(after, point) === colourAt(before, point));
  }
}
