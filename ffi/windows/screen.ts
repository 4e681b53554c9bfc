/** The virtual screen in physical pixels, and what it shows. */
import type { Deadline } from "../../core/deadline.ts";
import type { Pixels } from "../../core/driver.ts";
import { AgentError } from "../../core/errors.ts";
import type { Rect } from "../../core/geometry.ts";
import { LAYOUTS, WIN } from "./constants.ts";
import { clientRect, clientToScreen, handleOf } from "./handles.ts";
import { Struct } from "./memory.ts";
import { isResponding } from "./messages.ts";
import { gdi32, user32 } from "./symbols.ts";

const BLACK = 0xff000000;
/** A picture of a window in which less than this share of the pixels is not black counts as not drawn. */
const MIN_DRAWN_SHARE = 0.005;
const PRINT_MS = 1000;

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

/** A bitmap that is selected into a device context, for Windows to draw on. */
class Canvas implements Disposable {
  readonly #resources = new DisposableStack();
  readonly #bitmap: bigint;
  readonly #previousBitmap: bigint;
  readonly screen: bigint;
  readonly context: bigint;

  constructor(readonly width: number, readonly height: number) {
    const gdi = gdi32();
    this.screen = this.#resources.adopt(user32().GetDC(0n), (dc) => user32().ReleaseDC(0n, dc));
    this.#bitmap = this.#resources.adopt(
      gdi.CreateCompatibleBitmap(this.screen, width, height),
      gdi.DeleteObject,
    );
    this.context = this.#resources.adopt(gdi.CreateCompatibleDC(this.screen), gdi.DeleteDC);
    this.#previousBitmap = gdi.SelectObject(this.context, this.#bitmap);
  }

  /** Ends the drawing, and returns the picture unless Windows refuses. */
  takePixels(): Pixels | undefined {
    const { width, height, context } = this;
    gdi32().SelectObject(context, this.#previousBitmap);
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
      gdi32().GetDIBits(context, this.#bitmap, 0, height, pixels, format.bytes, WIN.DIB_RGB_COLORS) !== height
    ) {
      return undefined;
    }
    for (let index = 0; index < pixels.length; index++) {
      const bgr = pixels[index];
      pixels[index] = 0xff000000 | (bgr & 0xff) << 16 | bgr & 0xff00 | bgr >> 16 & 0xff;
    }
    return { width, height, data: new Uint8Array(pixels.buffer) };
  }

  [Symbol.dispose](): void {
    this.#resources.dispose();
  }
}

export function capture({ x, y, width, height }: Rect): Pixels {
  using canvas = new Canvas(width, height);
  const copied = gdi32().BitBlt(
    canvas.context,
    0,
    0,
    width,
    height,
    canvas.screen,
    x,
    y,
    WIN.SRCCOPY | WIN.CAPTUREBLT,
  );
  const pixels = copied && canvas.takePixels();
  if (!pixels) {
    throw new AgentError({ goal: "capture the screen", found: "Windows refuses", hint: LOCKED_HINT });
  }
  return pixels;
}

function isMostlyBlack({ data }: Pixels): boolean {
  const colours = new Uint32Array(data.buffer);
  return colours.reduce((count, colour) => count + Number(colour !== BLACK), 0) <
    MIN_DRAWN_SHARE * colours.length;
}

/** The canvas must live until the window's program has drawn on it, however late that is. */
async function printWindow(hwnd: bigint, { width, height }: Rect): Promise<Pixels | undefined> {
  using canvas = new Canvas(width, height);
  const printed = await user32().PrintWindow(
    hwnd,
    canvas.context,
    WIN.PW_CLIENTONLY | WIN.PW_RENDERFULLCONTENT,
  );
  return printed ? canvas.takePixels() : undefined;
}

/** Some programs that draw on the graphics card give a black picture, which is not passed on. */
export async function captureWindow(deadline: Deadline, window: string): Promise<Pixels | undefined> {
  const hwnd = handleOf(window);
  const area = clientRect(hwnd);
  // A program that is not aware of DPI draws at its own scale, and not as it shows on the screen.
  const isStretched = clientToScreen(hwnd, area).width !== area.width;
  if (!area.width || !area.height || isStretched || user32().IsIconic(hwnd)) return undefined;
  const limit = deadline.child(PRINT_MS);
  const pixels = await isResponding(limit, hwnd) && await limit.race(printWindow(hwnd, area));
  return pixels && !isMostlyBlack(pixels) ? pixels : undefined;
}
