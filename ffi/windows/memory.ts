/** Structs, UTF-16 strings and handles, as Windows takes and gives them. */
import { Buffer } from "node:buffer";
import type { Rect } from "../../core/geometry.ts";
import { type Layout, LAYOUTS } from "./constants.ts";
import { kernel32 } from "./symbols.ts";

export type Bytes = Uint8Array<ArrayBuffer>;

export class Struct<Field extends string> {
  readonly bytes: Bytes;
  readonly #view: DataView;

  constructor(
    private readonly layout: Layout<Field>,
    values: Partial<Record<NoInfer<Field>, number | bigint>> = {},
  ) {
    this.bytes = new Uint8Array(layout.size);
    this.#view = new DataView(this.bytes.buffer);
    for (const field of Object.keys(values) as Field[]) {
      const [offset, size] = layout.fields[field];
      this.bytes.set(new Uint8Array(BigInt64Array.of(BigInt(values[field]!)).buffer, 0, size), offset);
    }
  }

  /** Fields of four bytes are read as signed, and those of two as unsigned. */
  number(field: Field): number {
    const [offset, size] = this.layout.fields[field];
    return size === 2 ? this.#view.getUint16(offset, true) : this.#view.getInt32(offset, true);
  }

  handle(field: Field): bigint {
    return this.#view.getBigUint64(this.layout.fields[field][0], true);
  }
}

export function concatStructs(structs: { bytes: Bytes }[]): Bytes {
  return new Uint8Array(Buffer.concat(structs.map(({ bytes }) => bytes)));
}

/** Returns the rectangle that `fill` writes, or `undefined` if `fill` reports a failure. */
export function readRect(fill: (bytes: Bytes) => number | boolean): Rect | undefined {
  const rect = new Struct(LAYOUTS.RECT);
  if (!fill(rect.bytes)) return undefined;
  const [x, y] = [rect.number("left"), rect.number("top")];
  return { x, y, width: rect.number("right") - x, height: rect.number("bottom") - y };
}

export function wide(text: string): Bytes {
  return new Uint8Array(Buffer.from(`${text}\0`, "utf16le"));
}

export function fromWide(bytes: Uint8Array): string {
  return Buffer.from(bytes).toString("utf16le").split("\0", 1)[0];
}

/** Returns the text that `fill` writes into a buffer for `maxLength` characters and their NUL. */
export function readWide(maxLength: number, fill: (bytes: Bytes, capacity: number) => unknown): string {
  const bytes = new Uint8Array(2 * (maxLength + 1));
  fill(bytes, maxLength + 1);
  return fromWide(bytes);
}

/** Wraps a kernel handle so that `using` closes it. Returns `undefined` for the null handle. */
export function ownHandle(handle: bigint): (Disposable & { handle: bigint }) | undefined {
  if (!handle) return undefined;
  return {
    handle,
    [Symbol.dispose]() {
      kernel32().CloseHandle(handle);
    },
  };
}
