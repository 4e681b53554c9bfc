/** Takes screenshots with the system's `screencapture`, since macOS 15 withdraws the function for that. */
import { join } from "node:path";
import type { Deadline } from "../../core/deadline.ts";
import type { Pixels } from "../../core/driver.ts";
import { AgentError, NoAnswer } from "../../core/errors.ts";
import { overlap, type Rect } from "../../core/geometry.ts";
import { isDock } from "./bars.ts";
import { requireScreenRecording } from "./rights.ts";
import { Screen } from "./screen.ts";
import { listSurfaces, parseWindowId } from "./surfaces.ts";

const BLACK = 0xff000000;
const BIT_FIELDS = 3;

interface Bitmap {
  width: number;
  height: number;
  /** Returns the pixel as a 32-bit word whose bytes are R, G, B and A in memory. */
  colourAt(x: number, y: number): number;
}

function readBitmap(bytes: Uint8Array): Bitmap {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const field = (offset: number): number => offset + 4 <= bytes.length ? view.getInt32(offset, true) : 0;
  // The offsets are those of the BMP file header and the BITMAPINFOHEADER after it.
  const start = field(10);
  const width = field(18);
  const rows = field(22);
  const bytesPerPixel = (field(28) & 0xffff) / 8;
  const compression = field(30);
  const [height, stride] = [Math.abs(rows), Math.ceil(width * bytesPerPixel / 4) * 4];
  const supported = (bytesPerPixel === 3 || bytesPerPixel === 4) &&
    (compression === 0 || compression === BIT_FIELDS);
  if (!supported || width < 1 || !height || start + stride * height > bytes.length) {
    throw new AgentError({
      goal: "take the screenshot",
      found: "screencapture wrote no whole picture",
      hint: "Free some disk space.",
    });
  }
  const [red, green, blue] = compression
    ? [54, 58, 62].map((offset) => 3 - (Math.clz32(field(offset)) >> 3))
    : [2, 1, 0];
  return {
    width,
    height,
    colourAt(x, y) {
      const offset = start + (rows < 0 ? y : height - 1 - y) * stride + x * bytesPerPixel;
      return BLACK | bytes[offset + blue] << 16 | bytes[offset + green] << 8 | bytes[offset + red];
    },
  };
}

/** `subject` is the flags that say what to capture. Returns `undefined` if the program gives no picture. */
async function runScreencapture(deadline: Deadline, subject: string[]): Promise<Bitmap | undefined> {
  await using resources = new AsyncDisposableStack();
  const folder = resources.adopt(
    await Deno.makeTempDir({ prefix: "deskhand-" }),
    (path) => Deno.remove(path, { recursive: true }),
  );
  const file = join(folder, "screen.bmp");
  const child = resources.use(new Deno.Command("/usr/sbin/screencapture", {
    args: ["-x", "-t", "bmp", ...subject, file],
    stdin: "null",
    stdout: "null",
    stderr: "null",
  }).spawn());
  const status = await deadline.race(child.status);
  if (!status) throw new NoAnswer("screencapture did not finish in time");
  const bytes = status.success ? await Deno.readFile(file).catch(() => undefined) : undefined;
  return bytes && readBitmap(bytes);
}

/** Captures a rectangle that is given in whole points and lies on one display. */
async function captureFrame(deadline: Deadline, { x, y, width, height }: Rect): Promise<Bitmap> {
  const bitmap = await runScreencapture(deadline, [`-R${x},${y},${width},${height}`]);
  if (!bitmap) {
    throw new AgentError({
      goal: "take the screenshot",
      found: "screencapture gave no picture",
      hint: "Unlock the screen.",
    });
  }
  return bitmap;
}

function blackPixels({ width, height }: Rect): Pixels {
  return { width, height, data: new Uint8Array(new Uint32Array(width * height).fill(BLACK).buffer) };
}

/** Draws a bitmap that shows the rectangle `shown` of the screen into pixels that show `area`. */
function draw(bitmap: Bitmap, shown: Rect, { data }: Pixels, area: Rect): void {
  const colours = new Uint32Array(data.buffer);
  const part = overlap(shown, area)!;
  for (let row = part.y; row < part.y + part.height; row++) {
    const sourceRow = Math.floor((row - shown.y) * bitmap.height / shown.height);
    for (let column = part.x; column < part.x + part.width; column++) {
      colours[(row - area.y) * area.width + column - area.x] = bitmap.colourAt(
        Math.floor((column - shown.x) * bitmap.width / shown.width),
        sourceRow,
      );
    }
  }
}

/**
 * A display with a lower scale than the highest is enlarged. Parts of `area` outside all displays are black.
 */
export async function capture(deadline: Deadline, area: Rect): Promise<Pixels> {
  requireScreenRecording();
  const screen = Screen.read();
  const { scale } = screen;
  const pixels = blackPixels(area);
  for (const display of screen.displays) {
    const part = overlap(screen.toPixelRect(display.frame), area);
    if (!part) continue;
    const [x, y] = [Math.floor(part.x / scale), Math.floor(part.y / scale)];
    const [width, height] = [
      Math.ceil((part.x + part.width) / scale) - x,
      Math.ceil((part.y + part.height) / scale) - y,
    ];
    const bitmap = await captureFrame(deadline, { x, y, width, height });
    draw(bitmap, screen.toPixelRect({ x, y, width, height }), pixels, area);
  }
  return pixels;
}

/** Captures a window that is on the screen, without its shadow and without what covers it. */
export async function captureWindow(deadline: Deadline, window: string): Promise<Pixels | undefined> {
  requireScreenRecording();
  const { number } = parseWindowId(window);
  const surface = listSurfaces().find((other) => other.number === number);
  // The Dock's surface is larger than its bounds.
  if (!surface || isDock(surface)) return undefined;
  const bitmap = await runScreencapture(deadline, ["-o", `-l${number}`]);
  if (!bitmap) return undefined;
  // A window is captured together with those that are attached to it, which may reach beyond its frame.
  const { frame } = surface;
  const screen = Screen.read();
  const fits = screen.displays.some(({ scale }) =>
    bitmap.width === Math.round(frame.width * scale) && bitmap.height === Math.round(frame.height * scale)
  );
  if (!fits) return undefined;
  const bounds = screen.toPixelRect(frame);
  const pixels = blackPixels(bounds);
  draw(bitmap, bounds, pixels, bounds);
  return pixels;
}
