/** Captures an area of an X screen, through shared memory where possible. */
import type { Pixels } from "../../core/driver.ts";
import { AgentError } from "../../core/errors.ts";
import type { Rect } from "../../core/geometry.ts";
import { nativeBytes } from "../library.ts";
import { libc } from "../linux/libc.ts";
import type { Display } from "./display.ts";
import { ALL_PLANES, ATTRIBUTES, IMAGE, SHM_SEGMENT, xext, xlib, Z_PIXMAP } from "./symbols.ts";

const IPC_CREAT = 0o1000;
const IPC_RMID = 0;

function toPixels(image: Deno.PointerObject, { width, height }: Rect): Pixels {
  const fields = new Deno.UnsafePointerView(image);
  if (fields.getInt32(IMAGE.bitsPerPixel) !== 32 || fields.getUint32(IMAGE.redMask) !== 0xff0000) {
    throw new AgentError({
      goal: "capture the screen",
      found: "it does not use 24-bit colour",
      hint: "Set its depth to 24.",
    });
  }
  const stride = fields.getInt32(IMAGE.bytesPerLine) / 4;
  const source = new Uint32Array(nativeBytes(fields.getPointer(IMAGE.data), stride * height * 4));
  const rgba = new Uint32Array(width * height);
  let to = 0;
  for (let y = 0; y < height; y++) {
    const end = y * stride + width;
    for (let from = y * stride; from < end; from++) {
      const bgr = source[from];
      rgba[to++] = 0xff000000 | (bgr & 0xff) << 16 | bgr & 0xff00 | bgr >> 16 & 0xff;
    }
  }
  return { width, height, data: new Uint8Array(rgba.buffer) };
}

/** Returns `undefined` where memory cannot be shared with the server, as over a network. */
function captureShared(display: Display, area: Rect): Pixels | undefined {
  if (!xext().XShmQueryExtension(display.pointer)) return undefined;
  using cleanup = new DisposableStack();
  const id = libc().shmget(0, BigInt(area.width * area.height * 4), IPC_CREAT | 0o600);
  if (id < 0) return undefined;
  const memory = libc().shmat(id, null, 0);
  // Marking the segment for removal at once frees it with its last user, even if this process is killed.
  libc().shmctl(id, IPC_RMID, null);
  cleanup.defer(() => libc().shmdt(memory));
  const segment = new DataView(new ArrayBuffer(SHM_SEGMENT.size));
  segment.setInt32(SHM_SEGMENT.id, id, true);
  segment.setBigUint64(SHM_SEGMENT.address, Deno.UnsafePointer.value(memory), true);
  const root = display.attributes(display.root)!;
  const visual = Deno.UnsafePointer.create(root.getBigUint64(ATTRIBUTES.visual, true));
  const depth = root.getInt32(ATTRIBUTES.depth, true);
  const image = xext().XShmCreateImage(
    display.pointer,
    visual,
    depth,
    Z_PIXMAP,
    memory,
    segment.buffer,
    area.width,
    area.height,
  );
  if (!image) return undefined;
  cleanup.defer(() => xlib().XDestroyImage(image));
  xext().XShmAttach(display.pointer, segment.buffer);
  cleanup.defer(() => {
    xext().XShmDetach(display.pointer, segment.buffer);
    xlib().XFlush(display.pointer);
  });
  const captured = xext().XShmGetImage(display.pointer, display.root, image, area.x, area.y, ALL_PLANES);
  return captured ? toPixels(image, area) : undefined;
}

export function captureCopied(display: Display, area: Rect): Pixels {
  const image = xlib().XGetImage(
    display.pointer,
    display.root,
    area.x,
    area.y,
    area.width,
    area.height,
    ALL_PLANES,
    Z_PIXMAP,
  );
  if (!image) throw new AgentError({ goal: "capture the screen", found: "the X server refused" });
  try {
    return toPixels(image, area);
  } finally {
    xlib().XDestroyImage(image);
  }
}

/** `area` must lie on the screen. */
export function capture(display: Display, area: Rect): Pixels {
  return captureShared(display, area) ?? captureCopied(display, area);
}
