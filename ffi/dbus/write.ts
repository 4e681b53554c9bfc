/** Encodes D-Bus calls into one buffer, so that a whole batch takes one write. */
import { Buffer } from "node:buffer";
import { FIELD, MESSAGE } from "./symbols.ts";

/** A type code and its value. A variant holds another argument. */
export type Argument =
  | ["s" | "o", string]
  | ["i" | "u" | "d", number]
  | ["b", boolean]
  | ["v", Argument]
  | ["a{sv}", Record<string, Argument>];

export interface Method {
  iface: string;
  member: string;
}

/** The object that a call is sent to. */
export interface Address {
  /** The bus name, or null on a direct connection to the program. */
  destination: string | null;
  path: string;
}

const DEFAULT_BUFFER_BYTES = 1 << 16;
/** The first four bytes of a call: "l" for little-endian, the message type, no flags, and version 1. */
const CALL_START = 0x6c | MESSAGE.call << 8 | 1 << 24;

export class Outbox {
  #bytes = Buffer.alloc(DEFAULT_BUFFER_BYTES);
  #view = new DataView(this.#bytes.buffer);
  /** The encoded header fields that name a method, which are the same in each of its calls. */
  readonly #methodFields = new WeakMap<Method, Uint8Array>();
  /** The offset at which the unsent bytes start. */
  #unsentStart = 0;
  /** The offset at which the last message starts. Alignment is relative to this offset. */
  #messageStart = 0;
  #end = 0;

  get empty(): boolean {
    return this.#unsentStart === this.#end;
  }

  get unsent(): Uint8Array<ArrayBuffer> {
    return this.#bytes.subarray(this.#unsentStart, this.#end);
  }

  markSent(count: number): void {
    this.#unsentStart += count;
    if (!this.empty) return;
    this.#unsentStart = 0;
    this.#end = 0;
    if (this.#bytes.length > DEFAULT_BUFFER_BYTES) this.#replaceBuffer(Buffer.alloc(DEFAULT_BUFFER_BYTES));
  }

  add(serial: number, to: Address, method: Method, args: readonly Argument[]): void {
    const start = this.#end;
    this.#messageStart = start;
    this.#writeUint32(CALL_START);
    this.#writeUint32(0);
    this.#writeUint32(serial);
    this.#writeArray(() => {
      this.#startField(FIELD.path, "o").#writeString(to.path);
      this.#writeMethodFields(method);
      if (to.destination) this.#startField(FIELD.destination, "s").#writeString(to.destination);
      if (args.length) {
        this.#startField(FIELD.signature, "g").#writeSignature(
          args.reduce((types, arg) => types + arg[0], ""),
        );
      }
    });
    const body = this.#reserve(0, 8);
    for (const argument of args) this.#writeValue(argument);
    this.#view.setUint32(start + 4, this.#end - body, true);
  }

  #writeMethodFields(method: Method): void {
    const known = this.#methodFields.get(method);
    const at = this.#reserve(known?.length ?? 0, 8);
    if (known) return this.#bytes.set(known, at);
    this.#startField(FIELD.iface, "s").#writeString(method.iface);
    this.#startField(FIELD.member, "s").#writeString(method.member);
    this.#methodFields.set(method, new Uint8Array(this.#bytes.subarray(at, this.#end)));
  }

  #replaceBuffer(bytes: Buffer<ArrayBuffer>): void {
    this.#bytes = bytes;
    this.#view = new DataView(bytes.buffer, bytes.byteOffset);
  }

  /** Appends padding and `size` bytes, and returns the offset of those bytes. This may replace `#bytes`. */
  #reserve(size: number, alignment = 1): number {
    const at = this.#end + (this.#messageStart - this.#end & alignment - 1);
    if (at + size > this.#bytes.length) this.#replaceBuffer(Buffer.concat([this.#bytes], 2 * (at + size)));
    while (this.#end < at) this.#bytes[this.#end++] = 0;
    this.#end += size;
    return at;
  }

  #writeUint32(value: number): number {
    const at = this.#reserve(4, 4);
    this.#view.setUint32(at, value, true);
    return at;
  }

  /** Writes the text and a closing NUL, and returns the number of bytes without the NUL. */
  #writeText(text: string): number {
    const at = this.#reserve(3 * text.length + 1);
    const bytes = this.#bytes;
    let length = 0;
    // Nearly all text is short and ASCII, for which this loop is faster than a call of the encoder.
    while (length < text.length) {
      const code = text.charCodeAt(length);
      if (code >= 0x80) break;
      bytes[at + length++] = code;
    }
    if (length < text.length) length = bytes.write(text, at);
    bytes[at + length] = 0;
    this.#end = at + length + 1;
    return length;
  }

  #writeString(text: string): void {
    const at = this.#writeUint32(0);
    const length = this.#writeText(text);
    this.#view.setUint32(at, length, true);
  }

  #writeSignature(types: string): void {
    const at = this.#reserve(1);
    this.#bytes[at] = types.length;
    this.#writeText(types);
  }

  #startField(code: number, type: string): this {
    const at = this.#reserve(1, 8);
    this.#bytes[at] = code;
    this.#writeSignature(type);
    return this;
  }

  /** Writes an array of structs or dictionary entries, which are aligned to 8 bytes. */
  #writeArray(writeItems: () => void): void {
    const at = this.#writeUint32(0);
    const first = this.#reserve(0, 8);
    writeItems();
    this.#view.setUint32(at, this.#end - first, true);
  }

  #writeValue([type, value]: Argument): void {
    if (type === "s" || type === "o") this.#writeString(value);
    else if (type === "v") {
      this.#writeSignature(value[0]);
      this.#writeValue(value);
    } else if (type === "a{sv}") {
      this.#writeArray(() => {
        for (const [key, inner] of Object.entries(value)) {
          this.#reserve(0, 8);
          this.#writeString(key);
          this.#writeValue(["v", inner]);
        }
      });
    } else if (type === "d") {
      const at = this.#reserve(8, 8);
      this.#bytes.writeDoubleLE(value, at);
    } else this.#writeUint32(Number(value));
  }
}
