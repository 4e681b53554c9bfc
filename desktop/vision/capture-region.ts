/** Looks at a window's pixels, and reads them. */
import { type Deadline, sleep } from "../../core/deadline.ts";
import type { WindowInfo } from "../../core/driver.ts";
import type { Element } from "../../core/element.ts";
import { NoAnswer } from "../../core/errors.ts";
import { grown, moved, overlap, type Rect, relativeTo, sameRect } from "../../core/geometry.ts";
import { NotYet } from "../../core/retry.ts";
import { crop, type Frame, sameFrame } from "../../vision/image.ts";
import { detectControls, type Detection } from "../../vision/scene.ts";
import { capture } from "../capture.ts";
import type { Desktop } from "../desktop.ts";
import { activate } from "../windows.ts";
import { isSameDetection, type Vision } from "./vision.ts";

/** A window or a popup, or a `part` of one, counted from its corner. */
export interface Region {
  surface: WindowInfo;
  part?: Rect;
}

export interface Capture {
  frame: Frame;
  /** What the frame shows, counted from the surface's corner. */
  area: Rect;
  /** Some of the place is behind another window or off the screen. */
  partial: boolean;
}

/** What a raised window is given to draw itself. */
const REDRAW_MS = 100;
const KEPT_SCENES = 6;

const scenes = new WeakMap<Vision, { frame: Frame; things: Promise<Detection[]> }[]>();

/** Raises a window that is minimised or that another window covers; with `own`, even one of its own program. */
export async function uncover(
  desktop: Desktop,
  deadline: Deadline,
  window: WindowInfo,
  own = false,
): Promise<WindowInfo> {
  const all = await desktop.windows(deadline);
  const covered = all.slice(0, all.findIndex(({ id }) => id === window.id)).some((other) =>
    (other.kind === "window" || other.kind === "dialog") && !other.minimized &&
    (other.pid !== window.pid || own && other.owner !== window.id) &&
    (overlap(other.outer, window.bounds) || other.hidesMenus && other.active && other.pid !== window.pid)
  );
  if (window.positionUnknown || desktop.access.dryRun || desktop.pause.on || !covered && !window.minimized) {
    return window;
  }
  const raised = await desktop.exclusive(deadline, () => activate(desktop, deadline, window, true));
  await sleep(REDRAW_MS, deadline.signal);
  return raised instanceof NotYet ? window : raised;
}

/** Other windows are greyed out of it. `undefined` if none of it is on the screen. */
export async function captureRegion(
  desktop: Desktop,
  deadline: Deadline,
  { surface, part }: Region,
): Promise<Capture | undefined> {
  const wanted = part ? overlap(moved(part, surface.bounds), surface.bounds) : surface.bounds;
  if (
    surface.positionUnknown || surface.minimized || !overlap(wanted, await desktop.driver.screen(deadline))
  ) return;
  await desktop.vision.drawn(deadline);
  const { pixels, area, masked } = await capture(
    desktop,
    deadline,
    wanted,
    (window) => window?.id === surface.id,
  );
  desktop.capturedAreas?.push(area);
  return {
    frame: pixels,
    area: relativeTo(area, surface.bounds),
    partial: masked || !sameRect(area, wanted),
  };
}

/** The pixels of a box of the surface, as far as the glimpse holds them. */
export function patchOf({ frame, area }: Capture, box: Rect): Frame | undefined {
  const shown = overlap(box, area);
  return shown && crop(frame, relativeTo(shown, area));
}

export function isFlat({ data }: Frame): boolean {
  const pixels = new Uint32Array(data.buffer, data.byteOffset, data.length / 4);
  for (let index = 1; index < pixels.length; index++) if (pixels[index] !== pixels[0]) return false;
  return true;
}

/** A frame that was read lately is not read again. */
async function thingsOf(
  { vision: sight }: Desktop,
  deadline: Deadline,
  { frame, area }: Capture,
): Promise<Detection[]> {
  if (isFlat(frame)) return [];
  const kept = scenes.get(sight) ?? [];
  const read = async (): Promise<Detection[]> =>
    detectControls(frame, await (await sight.reader()).read(frame, deadline.signal));
  const scene = kept.find((old) => sameFrame(old.frame, frame)) ?? { frame, things: read() };
  scenes.set(sight, [scene, ...kept.filter((old) => old !== scene)].slice(0, KEPT_SCENES));
  scene.things.catch(() => scenes.delete(sight));
  const things = await deadline.race(scene.things);
  if (!things) throw new NoAnswer("OCR did not finish in time");
  return things.map((thing) => ({ ...thing, box: moved(thing.box, area) }));
}

/** Reading takes time, so the answer counts only if the thing's pixels have stayed the same meanwhile. */
async function readAgain(
  desktop: Desktop,
  deadline: Deadline,
  place: Region,
  old: Detection,
): Promise<Detection | undefined> {
  for (let seen = await captureRegion(desktop, deadline, place), round = 0; seen && round < 3; round++) {
    const now = (await thingsOf(desktop, deadline, seen)).find((thing) => isSameDetection(old, thing));
    const later = now && await captureRegion(desktop, deadline, place);
    const [a, b] = [seen, later].map((one) => one && patchOf(one, grown(old.box, 2)));
    // A caret blinks in a field.
    if (!now || now.role === "textbox" || a && b && sameFrame(a, b)) return now;
    seen = later;
  }
}

/** The elements that OCR makes out there. */
export async function readRegion(
  desktop: Desktop,
  deadline: Deadline,
  place: Region,
  seen: Capture,
): Promise<Element[]> {
  return desktop.vision.register(
    place.surface,
    await thingsOf(desktop, deadline, seen),
    "OCR",
    (thing) => (later, surface) => readAgain(desktop, later, { ...place, surface }, thing),
  );
}
