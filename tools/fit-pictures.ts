/** Brings pictures from any source to a size that providers and MCP hosts accept. */
import type { Rendered } from "../core/tool.ts";
import { decodeImage, encodeImage } from "../vision/image.ts";
import { shrinkToFit } from "../vision/view.ts";

/** Claude Desktop refuses a result of over 1 MB. This many characters of base64 leave room for the text. */
const MAX_PICTURE_CHARS = 900_000;

type Picture = Rendered["pictures"][number];

/** Keeps a picture that is small enough as it is. A shrunk one stays a PNG unless that is too large. */
async function fitPicture(picture: Picture, maxChars: number): Promise<Picture> {
  const frame = await decodeImage(Uint8Array.fromBase64(picture.data));
  const shrunk = await shrinkToFit(frame);
  if (shrunk === frame && picture.data.length <= maxChars) return picture;
  const png = (await encodeImage(shrunk, "png")).toBase64();
  if (png.length <= maxChars) return { data: png, mimeType: "image/png" };
  return { data: (await encodeImage(shrunk, "jpeg")).toBase64(), mimeType: "image/jpeg" };
}

/** A picture that cannot be read or has no room is left out, and the text says so. */
export async function withFittedPictures<Result extends Rendered>(rendered: Result): Promise<Result> {
  const pictures: Picture[] = [];
  const lines = [rendered.text];
  let room = MAX_PICTURE_CHARS;
  for (const [index, given] of rendered.pictures.entries()) {
    const fitted = await fitPicture(given, room / (rendered.pictures.length - index)).catch(() => undefined);
    if (fitted && fitted.data.length <= room) {
      pictures.push(fitted);
      room -= fitted.data.length;
    } else {
      lines.push(`(Picture ${index + 1} is left out: it ${fitted ? "is too large" : "cannot be read"}.)`);
    }
  }
  return { ...rendered, text: lines.filter(Boolean).join("\n"), pictures };
}
