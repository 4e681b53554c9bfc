/** The virtual screen in physical pixels, and what it shows. */
import type { Pixels } from "../../core/driver.ts";
import { AgentError } from "../../core/errors.ts";
import type { Rect } from "../../core/geometry.ts";
import { LAYOUTS, WIN } from "./constants.ts";
import { Struct } from "./memory.ts";
import { gdi32, user32 } from "./symbols.ts";

export const LOCKED_HINT =
  "The screen may be locked, or show a prompt for administrator rights. Unlock or answer it.";

/**
 * Turns on DPI awareness, without which Windows scales every position that we give or get. A manifest may
 * have fixed the process's setting, so the thread's is set too.
 */
export function usePhysicalPixels(): void {
  user32().SetProcessDpiAwarenessContext(BigInt(WIN.DPI_AWARENESS_CONTEXT_PER_MONITOR_AWARE_V2));
  user32().SetThreadDpiAwarenessContext(BigInt(WIN.DPI_AWARENESS_CONTEXT_PER_MONITOR_AWARE_V2));
}

export function virtualScreen(): Rect {
  const [x, y, width, height] = [
    WIN.SM_XVIRTUALSCREEN,
    WIN.SM_YVIRTUALSCREEN,
    WIN.SM_CXVIRTUALSCREEN,
    WIN.SM_CYVIRTUALSCREEN,
  ].map((metric) => user32().GetSystemMetrics(metric));
  return { x, y, width, height };
}

export function capture({ x, y, width, height }: Rect): Pixels {
  const gdi = gdi32();
  using resources = new DisposableStack();
  const screen = resources.adopt(user32().GetDC(0n), (dc) => user32().ReleaseDC(0n, dc));
  const bitmap = resources.adopt(gdi.CreateCompatibleBitmap(screen, width, height), gdi.DeleteObject);
  const canvas = resources.adopt(gdi.CreateCompatibleDC(screen), gdi.DeleteDC);
  const previousBitmap = gdi.SelectObject(canvas, bitmap);
  const copied = gdi.BitBlt(canvas, 0, 0, width, height, screen, x, y, WIN.SRCCOPY | WIN.CAPTUREBLT);
  gdi.SelectObject(canvas, previousBitmap);
  const { BITMAPINFOHEADER } = LAYOUTS;
  // A negative height puts the top row first.
  const format = new Struct(BITMAPINFOHEADER, {
    biSize: BITMAPINFOHEADER.size,
    biWidth: width,
    biHeight: -height,
    biPlanes: 1,
    biBitCount: 32,
  });
  const pixels = new Uint32Array(width * height);
  if (
    !copied || gdi.GetDIBits(canvas, bitmap, 0, height, pixels, format.bytes, WIN.DIB_RGB_COLORS) !== height
  ) {
    throw new AgentError({ goal: "capture the screen", found: "Windows refuses", hint: LOCKED_HINT });
  }
  for (let index = 0; index < pixels.length; index++) {
    const bgr = pixels[index];
    pixels[index] = 0xff000000 | (bgr & 0xff) << 16 | bgr & 0xff00 | bgr >> 16 & 0xff;
  }
  return { width, height, data: new Uint8Array(pixels.buffer) };
}
