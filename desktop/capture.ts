import type { Deadline } from "../core/deadline.ts";
import type { Pixels, WindowInfo } from "../core/driver.ts";
import { AgentError } from "../core/errors.ts";
import { overlap, type Rect } from "../core/geometry.ts";
import { quote } from "../core/text.ts";
import type { Desktop } from "./desktop.ts";

const GREY = 0xff808080;
export const NO_PICTURE =
  "Cannot take the screenshot: the place of that on the screen is not known. Take the whole screen.";

/** Greys out every pixel whose topmost window does not pass. `windows` are topmost first. */
export function mask(
  pixels: Pixels,
  area: Rect,
  windows: WindowInfo[],
  passes: (window?: WindowInfo) => boolean,
): boolean {
  const shown = new Uint8Array(area.width * area.height).fill(+passes());
  // A menu whose place is not known may lie anywhere.
  const anywhere = windows.filter((window) =>
    (window.positionUnknown || window.hidesMenus && window.active) && !passes(window)
  )
    .map((window) => ({ ...window, outer: area }));
  for (const window of [...anywhere, ...windows].toReversed()) {
    const pass = passes(window);
    // Another program's window shows through a granted one's shadow.
    const part = !window.minimized && overlap(pass ? window.bounds : window.outer, area);
    for (let y = 0; part && y < part.height; y++) {
      const start = (part.y - area.y + y) * area.width + part.x - area.x;
      shown.fill(+pass, start, start + part.width);
    }
  }
  if (!shown.includes(0)) return false;
  const colours = new Uint32Array(pixels.data.buffer, pixels.data.byteOffset, shown.length);
  for (let index = 0; index < shown.length; index++) if (!shown[index]) colours[index] = GREY;
  return true;
}

/** Where no window has a known place, none can be cut out or greyed out: it is the whole screen or nothing. */
async function captureAll(
  desktop: Desktop,
  deadline: Deadline,
  area: Rect,
  passes: (window?: WindowInfo) => boolean,
): Promise<Pixels> {
  const vet = async (): Promise<void> => {
    const hidden = [...await desktop.windows(deadline), ...desktop.driver.unlistedClients!()].filter((
      window,
    ) => !passes(window));
    if (!hidden.length && passes()) return;
    const names = [...new Set(hidden.map(({ names }) => quote(names[0])))].join(", ");
    throw new AgentError({
      goal: "take the screenshot",
      found: `it might show ${names || "what is not granted"}, which this desktop gives no way to grey out`,
      hint: "Close each, or grant it by name.",
      code: "denied",
    });
  };
  await vet();
  const pixels = await desktop.driver.capture(deadline, area);
  await vet();
  return pixels;
}

/** The part of `wanted` that is on screen. `masked` says that something in it was greyed out. */
export async function capture(
  desktop: Desktop,
  deadline: Deadline,
  wanted: Rect | undefined,
  passes: (window?: WindowInfo) => boolean,
): Promise<{ pixels: Pixels; area: Rect; masked: boolean }> {
  const screen = await desktop.driver.screen(deadline);
  if (desktop.driver.unlistedClients) {
    if (!wanted) {
      return { pixels: await captureAll(desktop, deadline, screen, passes), area: screen, masked: false };
    }
    throw new AgentError(NO_PICTURE);
  }
  const area = overlap(wanted ?? screen, screen);
  if (!area) {
    throw new AgentError({
      goal: "take the screenshot",
      found: "that area is off the screen",
      hint: "Move its window.",
    });
  }
  const before = await desktop.windows(deadline);
  const pixels = await desktop.driver.capture(deadline, area);
  // A window may have come or gone meanwhile, so both states count.
  const masks = [before, await desktop.windows(deadline)].map((windows) =>
    mask(pixels, area, windows, passes)
  );
  return { pixels, area, masked: masks.includes(true) };
}
