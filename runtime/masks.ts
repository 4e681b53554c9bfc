/** The text that stands in for a secret, and how it is found in data. */
import { Buffer, isUtf8 } from "node:buffer";

export const HIDDEN = "[secret]";
const SPELLINGS = [HIDDEN, encodeURIComponent(HIDDEN)];

/** Bytes that are not UTF-8 are read as one character each, so that they can be written back as they were. */
function encodingOf(bytes: Uint8Array): "utf8" | "latin1" {
  return isUtf8(bytes) ? "utf8" : "latin1";
}

export function textOfBytes(bytes: Uint8Array): string {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length).toString(encodingOf(bytes));
}

/** A copy of JSON data in which `change` was applied to each text, also to the text in bytes. */
export function mapTexts<T>(data: T, change: (text: string) => string): T {
  if (typeof data === "string") return change(data) as T;
  if (data instanceof Uint8Array) {
    const text = textOfBytes(data);
    const changed = change(text);
    return changed === text ? data : new Uint8Array(Buffer.from(changed, encodingOf(data))) as T;
  }
  if (Array.isArray(data)) return data.map((item) => mapTexts(item, change)) as T;
  if (data === null || typeof data !== "object") return data;
  return Object.fromEntries(Object.entries(data).map(([name, item]) => [name, mapTexts(item, change)])) as T;
}

export function holdsMask(data: unknown): boolean {
  if (typeof data === "string") return SPELLINGS.some((mask) => data.includes(mask));
  if (data instanceof Uint8Array) return holdsMask(textOfBytes(data));
  return data !== null && typeof data === "object" && Object.values(data).some(holdsMask);
}
