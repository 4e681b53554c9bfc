/** Takes pictures with the system's `screencapture`, as the function for it is withdrawn from macOS 15 on. */
import { join } from "node:path";
import type { Deadline } from "../../core/deadline.ts";
import type { Pixels } from "../../core/driver.ts";
import { AgentError, NoAnswer } from "../../core/errors.ts";
import { overlap, type Rect } from "../../core/geometry.ts";
import { needScreenRecording } from "./rights.ts";
import { Screen } from "./screen.ts";

const BLACK = 0xff000000;
const BIT_FIELDS = 3;

interface Bitmap {
  width: number;
  height: number;
  /** As RGBA lies in memory. */
  colourAt(x: number, y: number): number;
}

function readBitmap(bytes: Uint8Array): Bitmap {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  const field = (at: number): number => at + 4 <= bytes.length ? view.getInt32(at, true) : 0;
  const [start, width, rows, size, packing] = [
    field(10),
    field(18),
    field(22),
    (field(28) & 0xffff) / 8,
    field(30),
  ];
  const [height, stride] = [Math.abs(rows), Math.ceil(width * size / 4) * 4];
  const known = (size === 3 || size === 4) && (packing === 0 || packing === BIT_FIELDS);
  if (!known || width < 1 || !height || start + stride * height > bytes.length) {
    throw new AgentError({
      goal: "take the screenshot",
      found: "screencapture wrote no whole picture",
      hint: "Free some disk space.",
    });
  }
  const [red, green, blue] = packing ? [54, 58, 62].map((at) => 3 - (Math.clz32(field(at)) >> 3)) : [2, 1, 0];
  return {
    width,
    height,
    colourAt(x, y) {
      const at = start + (rows < 0 ? y : height - 1 - y) * stride + x * size;
      return BLACK | bytes[at + blue] << 16 | bytes[at + green] << 8 | bytes[at + red];
    },
  };
}

/** `frame` is in whole points, and on one display. */
async function shoot(deadline: Deadline, { x, y, width, height }: Rect): Promise<Bitmap> {
  await using held = new AsyncDisposableStack();
  const folder = held.adopt(
    await Deno.makeTempDir({ prefix: "deskhand-" }),
    (path) => Deno.remove(path, { recursive: true }),
  );
  const file = join(folder, "screen.bmp");
  const child = held.use(new Deno.Command("/usr/sbin/screencapture", {
    args: ["-x", "-t", "bmp", `-R${x},${y},${width},${height}`, file],
    stdin: "null",
    stdout: "null",
    stderr: "null",
  }).spawn());
  const status = await deadline.race(child.status);
  if (!status) throw new NoAnswer("screencapture did not finish in time");
  const bytes = status.success && await Deno.readFile(file).catch(() => undefined);
  if (!bytes) {
    throw new AgentError({
      goal: "take the screenshot",
      found: "screencapture gave no picture",
      hint: "Unlock the screen.",
    });
  }
  return readBitmap(bytes);
}

/** A display that is less sharp than the sharpest is enlarged, and where there is none it is black. */
export async function capture(deadline: Deadline, area: Rect): Promise<Pixels> {
  needScreenRecording();
  const screen = Screen.read();
  const { scale } = screen;
  const colours = new Uint32Array(area.width * area.height).fill(BLACK);
  for (const display of screen.displays) {
    const part = overlap(screen.rect(display.frame), area);
    if (!part) continue;
    const [x, y] = [Math.floor(part.x / scale), Math.floor(part.y / scale)];
    const [width, height] = [
      Math.ceil((part.x + part.width) / scale) - x,
      Math.ceil((part.y + part.height) / scale) - y,
    ];
    const bitmap = await shoot(deadline, { x, y, width, height });
    const shot = screen.rect({ x, y, width, height });
    for (let row = part.y; row < part.y + part.height; row++) {
      const from = Math.floor((row - shot.y) * bitmap.height / shot.height);
      for (let column = part.x; column < part.x + part.width; column++) {
        colours[(row - area.y) * area.width + column - area.x] = bitmap.colourAt(
          Math.floor((column - shot.x) * bitmap.width / shot.width),
          from,
        );
      }
    }
  }
  return { width: area.width, height: area.height, data: new Uint8Array(colours.buffer) };
}
