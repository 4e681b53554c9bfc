/** Takes D-Bus messages out of the bytes of a socket. What is malformed throws a `RangeError`. */
import { Buffer } from "node:buffer";
import { FIELD } from "./symbols.ts";

export interface Message {
  type: number;
  /** By the codes of `FIELD`. */
  fields: unknown[];
  /** Arrays, structs and dictionary entries all become arrays; a variant becomes what it holds. */
  body: unknown[];
}

const USUAL_BYTES = 1 << 17;
const FIXED_HEADER_BYTES = 16;
/** The specification's limit. */
const MAX_MESSAGE_BYTES = 1 << 27;
const LITTLE_ENDIAN = 0x6c;
const ALIGNMENTS: Record<string, number> = { y: 1, g: 1, v: 1, n: 2, q: 2, x: 8, t: 8, d: 8, "(": 8, "{": 8 };

/** Where the type that starts at `index` ends. */
function endOfType(types: string, index: number): number {
  while (types[index] === "a") index++;
  if (types[index] !== "(" && types[index] !== "{") return index + 1;
  do index = endOfType(types, index + 1) - 1; while (
    index < types.length && !")}".includes(types[index + 1])
  );
  return index + 2;
}

export class Inbox {
  #bytes = Buffer.alloc(USUAL_BYTES);
  #view = new DataView(this.#bytes.buffer);
  /** Where the unread message starts, and where the received bytes end. */
  #message = 0;
  #end = 0;
  #at = 0;
  #little = true;
  /** Where `#value` stopped in its signature. */
  #index = 0;

  /** Room for more bytes, of which `received` is then told. */
  room(): Uint8Array<ArrayBuffer> {
    const unread = this.#bytes.subarray(this.#message, this.#end);
    const size = Math.max(USUAL_BYTES, this.#size());
    if (size !== this.#bytes.length) {
      this.#bytes = Buffer.alloc(size);
      this.#view = new DataView(this.#bytes.buffer);
      this.#bytes.set(unread);
    } else if (this.#message) this.#bytes.set(unread);
    [this.#message, this.#end] = [0, unread.length];
    return this.#bytes.subarray(this.#end);
  }

  received(count: number): void {
    this.#end += count;
  }

  /** `undefined` until one is there whole. */
  next(): Message | undefined {
    const end = this.#message + this.#size();
    if (end > this.#end) return undefined;
    const fields: unknown[] = [];
    this.#at = this.#message + 12;
    for (const stop = this.#word() + this.#at; this.#at < stop;) {
      fields[this.#bytes[this.#take(1, 8)]] = this.#value("v", 0);
    }
    this.#take(0, 8);
    const types = String(fields[FIELD.signature] ?? "");
    const body = [];
    for (let index = 0; index < types.length; index = this.#index) body.push(this.#value(types, index));
    if (this.#at !== end) throw new RangeError("a message has another length than it says");
    const type = this.#bytes[this.#message + 1];
    this.#message = end;
    return { type, fields, body };
  }

  /** Of the unread message, as far as is known. */
  #size(): number {
    if (this.#end - this.#message < FIXED_HEADER_BYTES) return FIXED_HEADER_BYTES;
    this.#little = this.#bytes[this.#message] === LITTLE_ENDIAN;
    const body = this.#view.getUint32(this.#message + 4, this.#little);
    const fields = this.#view.getUint32(this.#message + 12, this.#little);
    if (body + fields > MAX_MESSAGE_BYTES) throw new RangeError("a message is too large");
    return FIXED_HEADER_BYTES + Math.ceil(fields / 8) * 8 + body;
  }

  #take(size: number, alignment = size): number {
    const at = this.#at + (this.#message - this.#at & alignment - 1);
    this.#at = at + size;
    if (this.#at > this.#end) throw new RangeError("a value lies past the end of its message");
    return at;
  }

  #word(): number {
    return this.#view.getUint32(this.#take(4), this.#little);
  }

  #text(length: number): string {
    const at = this.#take(length + 1, 1);
    // Most signatures are one letter.
    if (length < 2) return length ? String.fromCharCode(this.#bytes[at]) : "";
    return this.#bytes.toString("utf8", at, at + length);
  }

  #value(types: string, index: number): unknown {
    const [view, little] = [this.#view, this.#little];
    this.#index = index + 1;
    switch (types[index]) {
      case "s":
      case "o":
        return this.#text(this.#word());
      case "g":
        return this.#text(this.#bytes[this.#take(1)]);
      case "u":
        return this.#word();
      case "i":
        return this.#word() | 0;
      case "b":
        return this.#word() !== 0;
      case "h":
        // The descriptors themselves are not received.
        return void this.#word();
      case "y":
        return this.#bytes[this.#take(1)];
      case "n":
        return view.getInt16(this.#take(2), little);
      case "q":
        return view.getUint16(this.#take(2), little);
      case "x":
        return Number(view.getBigInt64(this.#take(8), little));
      case "t":
        return Number(view.getBigUint64(this.#take(8), little));
      case "d":
        return view.getFloat64(this.#take(8), little);
      case "v": {
        const value = this.#value(this.#text(this.#bytes[this.#take(1)]), 0);
        this.#index = index + 1;
        return value;
      }
      case "a": {
        const items = [];
        const stop = this.#word() + this.#take(0, ALIGNMENTS[types[index + 1]] ?? 4);
        while (this.#at < stop) items.push(this.#value(types, index + 1));
        if (!items.length) this.#index = endOfType(types, index);
        return items;
      }
      case "(":
      case "{": {
        const members = [];
        this.#take(0, 8);
        do members.push(this.#value(types, this.#index)); while (!")}".includes(types[this.#index]));
        this.#index++;
        return members;
      }
      default:
        throw new RangeError(`${JSON.stringify(types)} is no signature`);
    }
  }
}
