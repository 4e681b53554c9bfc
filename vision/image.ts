/** Encodes, decodes, resizes and crops pictures. sharp is loaded on first use. */
import { Buffer } from "node:buffer";
import { AgentError, messageOf } from "../core/errors.ts";
import type { Rect } from "../core/geometry.ts";

/** Pixels row by row, as RGBA with an alpha of 255. */
export interface Frame {
  width: number;
  height: number;
  data: Uint8Array;
}

export async function encodeImage(frame: Frame, format: "png" | "jpeg"): Promise<Uint8Array> {
  const { default: sharp } = await import("sharp");
  const { width, height, data } = frame;
  const image = sharp(data, { raw: { width, height, channels: 4 } }).removeAlpha();
  const encoder = format === "png" ? image.png({ compressionLevel: 3 }) : image.jpeg({ quality: 85 });
  return new Uint8Array(await encoder.toBuffer());
}

/** Transparent pixels come out white. */
export async function decodeImage(bytes: Uint8Array): Promise<Frame> {
  const { default: sharp } = await import("sharp");
  try {
    const { data, info } = await sharp(bytes).flatten({ background: "white" }).toColourspace("srgb")
      .ensureAlpha().raw().toBuffer({ resolveWithObject: true });
    return { width: info.width, height: info.height, data: new Uint8Array(data) };
  } catch (error) {
    throw new AgentError({
      goal: "read the picture",
      found: messageOf(error),
      hint: "Give a PNG or JPEG file.",
    });
  }
}

/** Stretches the frame to exactly this size. */
export async function resize(frame: Frame, width: number, height: number): Promise<Frame> {
  if (width === frame.width && height === frame.height) return frame;
  const { default: sharp } = await import("sharp");
  const data = await sharp(frame.data, { raw: { width: frame.width, height: frame.height, channels: 4 } })
    .resize(width, height, { fit: "fill" }).raw().toBuffer();
  return { width, height, data: new Uint8Array(data) };
}

export function boundsOf({ width, height }: Frame): Rect {
  return { x: 0, y: 0, width, height };
}

/** `area` must lie inside the frame. */
export function crop({ width, data }: Frame, area: Rect): Frame {
  const part = new Uint8Array(area.width * area.height * 4);
  for (let y = 0; y < area.height; y++) {
    const from = ((area.y + y) * width + area.x) * 4;
    part.set(data.subarray(from, from + area.width * 4), y * area.width * 4);
  }
  return { width: area.width, height: area.height, data: part };
}

export function sameFrame(a: Frame, b: Frame): boolean {
  return a.width === b.width && Buffer.compare(a.data, b.data) === 0;
}
