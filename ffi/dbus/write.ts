/** Lays out D-Bus calls one after the other, so that a whole batch takes one write. */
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
  /** Null on a connection straight to the program. */
  destination: string | null;
  path: string;
}

const USUAL_BYTES = 1 << 16;
/** "l" for little-endian, the type, no flags, version 1. */
const CALL_START = 0x6c | MESSAGE.call << 8 | 1 << 24;

export class Outbox {
  #bytes = Buffer.alloc(USUAL_BYTES);
  /** Where the unsent bytes start, where the last message starts, and where it ends. */
  #from = 0;
  #message = 0;
  #end = 0;

  get empty(): boolean {
    return this.#from === this.#end;
  }

  get unsent(): Uint8Array<ArrayBuffer> {
    return this.#bytes.subarray(this.#from, this.#end);
  }

  sent(count: number): void {
    this.#from += count;
    if (!this.empty) return;
    this.#from = this.#end = 0;
    if (this.#bytes.length > USUAL_BYTES) this.#bytes = Buffer.alloc(USUAL_BYTES);
  }

  add(serial: number, to: Address, { iface, member }: Method, args: readonly Argument[]): void {
    const start = this.#message = this.#end;
    for (const word of [CALL_START, 0, serial]) this.#word(word);
    this.#array(() => {
      this.#field(FIELD.path, "o").#string(to.path);
      this.#field(FIELD.iface, "s").#string(iface);
      this.#field(FIELD.member, "s").#string(member);
      if (to.destination) this.#field(FIELD.destination, "s").#string(to.destination);
      if (args.length) this.#field(FIELD.signature, "g").#signature(args.map(([type]) => type).join(""));
    });
    const body = this.#take(0, 8);
    for (const argument of args) this.#value(argument);
    this.#bytes.writeUInt32LE(this.#end - body, start + 4);
  }

  /** Makes room, and gives its place. It may replace `#bytes`. */
  #take(size: number, alignment = 1): number {
    const at = this.#end + (this.#message - this.#end & alignment - 1);
    if (at + size > this.#bytes.length) this.#bytes = Buffer.concat([this.#bytes], 2 * (at + size));
    while (this.#end < at) this.#bytes[this.#end++] = 0;
    this.#end += size;
    return at;
  }

  #word(value: number): number {
    const at = this.#take(4, 4);
    this.#bytes.writeUInt32LE(value >>> 0, at);
    return at;
  }

  /** Gives the length without the closing NUL. */
  #text(text: string): number {
    const at = this.#take(3 * text.length + 1);
    const bytes = this.#bytes;
    let length = 0;
    // Nearly all is short and ASCII, for which this is faster than a call of the encoder.
    for (let code; length < text.length && (code = text.charCodeAt(length)) < 0x80;) {
      bytes[at + length++] = code;
    }
    if (length < text.length) length = bytes.write(text, at);
    bytes[at + length] = 0;
    this.#end = at + length + 1;
    return length;
  }

  #string(text: string): void {
    const [at, length] = [this.#word(0), this.#text(text)];
    this.#bytes.writeUInt32LE(length, at);
  }

  #signature(types: string): void {
    const at = this.#take(1);
    this.#bytes[at] = types.length;
    this.#text(types);
  }

  #field(code: number, type: string): this {
    const at = this.#take(1, 8);
    this.#bytes[at] = code;
    this.#signature(type);
    return this;
  }

  /** Of structs or dictionary entries. */
  #array(writeItems: () => void): void {
    const [at, first] = [this.#word(0), this.#take(0, 8)];
    writeItems();
    this.#bytes.writeUInt32LE(this.#end - first, at);
  }

  #value([type, value]: Argument): void {
    if (type === "s" || type === "o") this.#string(value);
    else if (type === "v") {
      this.#signature(value[0]);
      this.#value(value);
    } else if (type === "a{sv}") {
      this.#array(() => {
        for (const [key, inner] of Object.entries(value)) {
          this.#take(0, 8);
          this.#string(key);
          this.#value(["v", inner]);
        }
      });
    } else if (type === "d") {
      const at = this.#take(8, 8);
      this.#bytes.writeDoubleLE(value, at);
    } else this.#word(Number(value));
  }
}
