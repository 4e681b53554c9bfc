/** Captures the pixels of a window or of a part of one, and detects the controls in them by OCR. */
import { type Deadline, sleep } from "../../core/deadline.ts";
import type { WindowInfo } from "../../core/driver.ts";
import type { Element } from "../../core/element.ts";
import { NoAnswer } from "../../core/errors.ts";
import {
  centre,
  contains,
  offsetBy,
  overlap,
  type Rect,
  relativeTo,
  sameRect,
  withMargin,
} from "../../core/geometry.ts";
import { NotYet } from "../../core/retry.ts";
import { crop, type Frame, sameFrame } from "../../vision/image.ts";
import type { Phrase } from "../../vision/ocr/reader.ts";
import { detectControls, type Detection } from "../../vision/scene.ts";
import { captureScreen } from "../capture.ts";
import { type Desktop, isManaged } from "../desktop.ts";
import { activate } from "../windows.ts";
import { showsRowTexts } from "./row-texts.ts";
import { isSameDetection, type Vision } from "./vision.ts";

/** A surface, which is a window or a popup, or a `part` of a surface, counted from the surface's corner. */
export interface Region {
  surface: WindowInfo;
  part?: Rect;
  /** If given, only what lies in these cells counts. They are counted from the surface's corner too. */
  cells?: Rect[];
}

export interface Capture {
  frame: Frame;
  /** What the frame shows, counted from the surface's corner. */
  area: Rect;
  /** Some of the region is behind another window or off the screen. */
  partial: boolean;
}

interface OcrResult {
  phrases: Phrase[];
  detections: Detection[];
}

interface CachedFrame {
  frame: Frame;
  result: Promise<OcrResult>;
}

/** A raised window is given this long to draw itself. */
const REDRAW_MS = 100;
/** Grid lines and the focus frame lie within this many pixels of a cell's edge. */
const CELL_BORDER = 4;
const MAX_CACHED_FRAMES = 6;
const MAX_REDETECT_ATTEMPTS = 3;

/** For each session, the frames that OCR read last, the newest first. */
const ocrCaches = new WeakMap<Vision, CachedFrame[]>();

/** Whether `above`, which is higher in the stacking order, may hide some of `window`. */
function covers(above: WindowInfo, window: WindowInfo, includeOwnWindows: boolean): boolean {
  if (!isManaged(above) || above.minimized) return false;
  const overlaps = overlap(above.outer, window.bounds) !== undefined;
  if (above.pid === window.pid) return includeOwnWindows && above.owner !== window.id && overlaps;
  const mayHaveMenuOpen = Boolean(above.hidesMenus) && above.active;
  return overlaps || mayHaveMenuOpen;
}

/**
 * Raises a window that is minimised or that another program's window covers. With `includeOwnWindows`, the
 * windows of its own program count too, except for its own dialogs.
 */
export async function raiseIfCovered(
  desktop: Desktop,
  deadline: Deadline,
  window: WindowInfo,
  includeOwnWindows = false,
): Promise<WindowInfo> {
  const allWindows = await desktop.windows(deadline);
  const windowsAbove = allWindows.slice(0, allWindows.findIndex(({ id }) => id === window.id));
  const hidden = window.minimized || windowsAbove.some((above) => covers(above, window, includeOwnWindows));
  if (!hidden || window.positionUnknown || desktop.access.dryRun || desktop.pause.active) return window;
  const raised = await desktop.exclusive(deadline, () => activate(desktop, deadline, window, true));
  await sleep(REDRAW_MS, deadline.signal);
  return raised instanceof NotYet ? window : raised;
}

/**
 * Captures the region with all other windows greyed out. Returns `undefined` if none of it is on the screen.
 */
export async function captureRegion(
  desktop: Desktop,
  deadline: Deadline,
  { surface, part }: Region,
): Promise<Capture | undefined> {
  if (surface.positionUnknown || surface.minimized) return undefined;
  const wanted = part ? overlap(offsetBy(part, surface.bounds), surface.bounds) : surface.bounds;
  if (!overlap(wanted, await desktop.driver.screen(deadline))) return undefined;
  await desktop.vision.waitForDrawing(deadline);
  const { pixels, area, masked } = await captureScreen(
    desktop,
    deadline,
    wanted,
    (window) => window?.id === surface.id,
    surface,
  );
  desktop.capturedAreas?.push(area);
  return {
    frame: pixels,
    area: relativeTo(area, surface.bounds),
    partial: masked || !sameRect(area, wanted),
  };
}

/** Returns the pixels of a box of the surface, as far as the capture holds them. */
export function cropToBox({ frame, area }: Capture, box: Rect): Frame | undefined {
  const captured = overlap(box, area);
  return captured ? crop(frame, relativeTo(captured, area)) : undefined;
}

export function isOneColour({ data }: Frame): boolean {
  const pixels = new Uint32Array(data.buffer, data.byteOffset, data.length / 4);
  for (let index = 1; index < pixels.length; index++) if (pixels[index] !== pixels[0]) return false;
  return true;
}

/** Returns those of the region's cells in which something is drawn. */
export function drawnCellsOf({ cells = [] }: Region, capture: Capture): Rect[] {
  return cells.filter((cell) => {
    const inside = cropToBox(capture, withMargin(cell, -CELL_BORDER));
    return inside !== undefined && !isOneColour(inside);
  });
}

async function runOcr(vision: Vision, frame: Frame, signal: AbortSignal): Promise<OcrResult> {
  const phrases = await (await vision.ocrReader()).read(frame, signal);
  return { phrases, detections: detectControls(frame, phrases) };
}

async function cachedOcr({ vision }: Desktop, deadline: Deadline, frame: Frame): Promise<OcrResult> {
  if (isOneColour(frame)) return { phrases: [], detections: [] };
  const cache = ocrCaches.get(vision) ?? [];
  let entry = cache.find((cached) => sameFrame(cached.frame, frame));
  entry ??= { frame, result: runOcr(vision, frame, deadline.signal) };
  ocrCaches.set(vision, [entry, ...cache.filter((cached) => cached !== entry)].slice(0, MAX_CACHED_FRAMES));
  entry.result.catch(() => ocrCaches.delete(vision));
  const result = await deadline.race(entry.result);
  if (!result) throw new NoAnswer("OCR did not finish in time");
  return result;
}

/** Returns all that OCR read in the capture, also what is too doubtful to become an element. */
export async function readPhrases(
  desktop: Desktop,
  deadline: Deadline,
  { frame }: Capture,
): Promise<Phrase[]> {
  return (await cachedOcr(desktop, deadline, frame)).phrases;
}

/** Returns the controls and texts in the capture, with boxes that count from the surface's corner. */
async function detect(desktop: Desktop, deadline: Deadline, { frame, area }: Capture): Promise<Detection[]> {
  const { detections } = await cachedOcr(desktop, deadline, frame);
  return detections.map((detection) => ({ ...detection, box: offsetBy(detection.box, area) }));
}

function samePixels(before: Capture, after: Capture, box: Rect): boolean {
  const [a, b] = [cropToBox(before, box), cropToBox(after, box)];
  return a !== undefined && b !== undefined && sameFrame(a, b);
}

/**
 * Finds an earlier detection again. OCR takes time, so its result counts only if the pixels have stayed the
 * same.
 */
async function redetectByOcr(
  desktop: Desktop,
  deadline: Deadline,
  region: Region,
  old: Detection,
  rowTexts: Detection[],
): Promise<Detection | undefined> {
  let before = await captureRegion(desktop, deadline, region);
  for (let attempt = 0; before && attempt < MAX_REDETECT_ATTEMPTS; attempt++) {
    const detections = await detect(desktop, deadline, before);
    const current = detections.find((detection) => isSameDetection(old, detection));
    if (!current || !showsRowTexts(rowTexts, detections)) return undefined;
    const after = await captureRegion(desktop, deadline, region);
    // A field's pixels need not stay the same, because its caret blinks.
    if (current.role === "textbox") return current;
    const boxes = [old, ...rowTexts].map(({ box }) => withMargin(box, 2));
    if (after && boxes.every((box) => samePixels(before!, after, box))) return current;
    before = after;
  }
}

/** Returns the elements that OCR finds in a capture of the region. */
export async function readRegion(
  desktop: Desktop,
  deadline: Deadline,
  region: Region,
  capture: Capture,
): Promise<Element[]> {
  const drawnCells = region.cells && drawnCellsOf(region, capture);
  if (drawnCells?.length === 0) return [];
  const detections = (await detect(desktop, deadline, capture)).filter(({ box }) =>
    drawnCells?.some((cell) => contains(cell, centre(box))) ?? true
  );
  return desktop.vision.register(
    region.surface,
    detections,
    "OCR",
    (laterDeadline, surface, detection, rowTexts) =>
      redetectByOcr(desktop, laterDeadline, { ...region, surface }, detection, rowTexts),
  );
}
