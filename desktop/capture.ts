/** Takes screenshots in which everything that the caller may not see is greyed out. */
import type { Deadline } from "../core/deadline.ts";
import type { Pixels, WindowInfo } from "../core/driver.ts";
import { AgentError } from "../core/errors.ts";
import { overlap, type Rect, relativeTo, sameRect } from "../core/geometry.ts";
import { quote } from "../core/text.ts";
import { crop } from "../vision/image.ts";
import type { Desktop } from "./desktop.ts";

/** Says whether a screenshot may show a window, or, when it is called without one, the background. */
type MayShow = (window?: WindowInfo) => boolean;

export interface MaskedCapture {
  pixels: Pixels;
  area: Rect;
  /** Whether any pixel was greyed out. */
  masked: boolean;
}

const GREY = 0xff808080;

export function unknownPositionError(): AgentError {
  return new AgentError({
    goal: "take the screenshot",
    found: "the place of that on the screen is not known",
    hint: "Take the whole screen.",
  });
}

/**
 * Greys out every pixel whose topmost window may not be shown, and returns whether there was such a pixel.
 * `windows` are topmost first. With a `replacement` of the same size, its pixels take the place of the grey.
 */
export function maskWindows(
  pixels: Pixels,
  area: Rect,
  windows: WindowInfo[],
  mayShow: MayShow,
  replacement?: Pixels,
): boolean {
  const shown = new Uint8Array(area.width * area.height).fill(Number(mayShow()));
  // A window or menu whose position is not known may lie anywhere, so it counts as covering the whole area.
  const anywhere = windows
    .filter((window) => (window.positionUnknown || window.hidesMenus && window.active) && !mayShow(window))
    .map((window) => ({ ...window, outer: area }));
  for (const window of [...anywhere, ...windows].toReversed()) {
    if (window.minimized) continue;
    const allowed = mayShow(window);
    // Only the content of an allowed window is shown, as other programs' windows show through its shadow.
    const part = overlap(allowed ? window.bounds : window.outer, area);
    if (!part) continue;
    for (let y = 0; y < part.height; y++) {
      const start = (part.y - area.y + y) * area.width + part.x - area.x;
      shown.fill(Number(allowed), start, start + part.width);
    }
  }
  if (!shown.includes(0)) return false;
  const coloursOf = ({ data }: Pixels): Uint32Array =>
    new Uint32Array(data.buffer, data.byteOffset, shown.length);
  const [colours, others] = [coloursOf(pixels), replacement && coloursOf(replacement)];
  for (let index = 0; index < shown.length; index++) {
    if (!shown[index]) {
      colours[index] = others ? others[index] : GREY;
    }
  }
  return true;
}

/** Returns the area as the window itself draws it, if the system gives that and the area lies inside the window. */
async function captureAlone(
  { driver }: Desktop,
  deadline: Deadline,
  { id, bounds }: WindowInfo,
  area: Rect,
): Promise<Pixels | undefined> {
  if (!sameRect(overlap(area, bounds), area)) return undefined;
  const whole = await driver.captureWindow?.(deadline, id);
  if (whole?.width !== bounds.width || whole.height !== bounds.height) return undefined;
  return crop(whole, relativeTo(area, bounds));
}

async function requireAllMayShow(desktop: Desktop, deadline: Deadline, mayShow: MayShow): Promise<void> {
  const windows = [...await desktop.windows(deadline), ...desktop.driver.unlistedClients!()];
  const forbidden = windows.filter((window) => !mayShow(window));
  if (!forbidden.length && mayShow()) return;
  const names = [...new Set(forbidden.map(({ names }) => quote(names[0])))].join(", ");
  throw new AgentError({
    goal: "take the screenshot",
    found: `it might show ${names || "what is not granted"}, which this desktop gives no way to grey out`,
    hint: "Close each, or grant it by name.",
    code: "denied",
  });
}

/**
 * Captures the part of `wanted` that is on the screen, or without `wanted` the whole screen. If the picture is one of
 * the window `subject`, that window's own pixels take the place of a cover that may not be shown, where possible.
 */
export async function captureScreen(
  desktop: Desktop,
  deadline: Deadline,
  wanted: Rect | undefined,
  mayShow: MayShow,
  subject?: WindowInfo,
): Promise<MaskedCapture> {
  const screen = await desktop.driver.screen(deadline);
  if (desktop.driver.unlistedClients) {
    // No window has a known position here, so none can be cut out or greyed out. The capture is the whole
    // screen or nothing.
    if (wanted) throw unknownPositionError();
    await requireAllMayShow(desktop, deadline, mayShow);
    const pixels = await desktop.driver.capture(deadline, screen);
    await requireAllMayShow(desktop, deadline, mayShow);
    return { pixels, area: screen, masked: false };
  }
  const area = overlap(wanted ?? screen, screen);
  if (!area) {
    throw new AgentError({
      goal: "take the screenshot",
      found: "that area is off the screen",
      hint: "Move its window.",
    });
  }
  // A window may open or close during the capture, so the windows before it and after it both count.
  const before = await desktop.windows(deadline);
  const pixels = await desktop.driver.capture(deadline, area);
  const after = await desktop.windows(deadline);
  const mask = (replacement?: Pixels): boolean =>
    [before, after].map((windows) => maskWindows(pixels, area, windows, mayShow, replacement)).includes(true);
  if (!mask()) return { pixels, area, masked: false };
  const current = after.find(({ id }) => id === subject?.id);
  const alone = current && mayShow(current)
    ? await captureAlone(desktop, deadline, current, area)
    : undefined;
  if (alone) mask(alone);
  return { pixels, area, masked: !alone };
}
