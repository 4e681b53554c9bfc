/** Decodes D-Bus messages from the bytes of a socket. Malformed input throws a `RangeError`. */
import { Buffer } from "node:buffer";
import { FIELD } from "./symbols.ts";

export interface Message {
  type: number;
  /** The header fields, indexed by the codes of `FIELD`. */
  fields: unknown[];
  /** Arrays, structs and dictionary entries all become arrays; a variant becomes what it holds. */
  body: unknown[];
}

const DEFAULT_BUFFER_BYTES = 1 << 17;
const FIXED_HEADER_BYTES = 16;
/** The specification's limit. */
const MAX_MESSAGE_BYTES = 1 << 27;
const LITTLE_ENDIAN = 0x6c;
const ALIGNMENTS: Record<string, number> = { y: 1, g: 1, v: 1, n: 2, q: 2, x: 8, t: 8, d: 8, "(": 8, "{": 8 };

/** Returns the index in the signature `types` just past the type that starts at `index`. */
function endOfType(types: string, index: number): number {
  while (types[index] === "a") index++;
  if (types[index] !== "(" && types[index] !== "{") return index + 1;
  let next = index + 1;
  do {
    next = endOfType(types, next);
  } while (next <= types.length && !")}".includes(types[next]));
  return next + 1;
}

export class Inbox {
  #bytes = Buffer.alloc(DEFAULT_BUFFER_BYTES);
  #view = new DataView(this.#bytes.buffer);
  /** The offset at which the first unread message starts. */
  #messageStart = 0;
  /** The offset at which the received bytes end. */
  #end = 0;
  /** The offset of the next byte to decode. */
  #offset = 0;
  #littleEndian = true;
  /** The index in its signature at which `#readValue` stopped. */
  #typeIndex = 0;

  /** Returns the buffer to receive into. The caller then reports the number of bytes with `markReceived`. */
  freeSpace(): Uint8Array<ArrayBuffer> {
    const unread = this.#bytes.subarray(this.#messageStart, this.#end);
    const size = Math.max(DEFAULT_BUFFER_BYTES, this.#messageSize());
    if (size !== this.#bytes.length) {
      this.#bytes = Buffer.alloc(size);
      this.#view = new DataView(this.#bytes.buffer);
      this.#bytes.set(unread);
    } else if (this.#messageStart) this.#bytes.set(unread);
    this.#messageStart = 0;
    this.#end = unread.length;
    return this.#bytes.subarray(this.#end);
  }

  markReceived(count: number): void {
    this.#end += count;
  }

  /** Returns the next message, or `undefined` if it has not arrived completely. */
  next(): Message | undefined {
    const end = this.#messageStart + this.#messageSize();
    if (end > this.#end) return undefined;
    const fields: unknown[] = [];
    this.#offset = this.#messageStart + 12;
    const fieldBytes = this.#readUint32();
    const fieldsEnd = this.#offset + fieldBytes;
    while (this.#offset < fieldsEnd) {
      const code = this.#bytes[this.#take(1, 8)];
      fields[code] = this.#readValue("v", 0);
    }
    this.#take(0, 8);
    const types = String(fields[FIELD.signature] ?? "");
    const body = [];
    for (let index = 0; index < types.length; index = this.#typeIndex) {
      body.push(this.#readValue(types, index));
    }
    if (this.#offset !== end) throw new RangeError("a message has another length than it says");
    const type = this.#bytes[this.#messageStart + 1];
    this.#messageStart = end;
    return { type, fields, body };
  }

  /** Returns the size of the first unread message, or of the fixed header while that is incomplete. */
  #messageSize(): number {
    if (this.#end - this.#messageStart < FIXED_HEADER_BYTES) return FIXED_HEADER_BYTES;
    this.#littleEndian = this.#bytes[this.#messageStart] === LITTLE_ENDIAN;
    const body = this.#view.getUint32(this.#messageStart + 4, this.#littleEndian);
    const fields = this.#view.getUint32(this.#messageStart + 12, this.#littleEndian);
    if (body + fields > MAX_MESSAGE_BYTES) throw new RangeError("a message is too large");
    return FIXED_HEADER_BYTES + Math.ceil(fields / 8) * 8 + body;
  }

  /** Skips padding and then `size` bytes, and returns the offset of those bytes. */
  #take(size: number, alignment = size): number {
    const at = this.#offset + (this.#messageStart - this.#offset & alignment - 1);
    this.#offset = at + size;
    if (this.#offset > this.#end) throw new RangeError("a value lies past the end of its message");
    return at;
  }

  #readUint32(): number {
    return this.#view.getUint32(this.#take(4), this.#littleEndian);
  }

  #readText(length: number): string {
    const at = this.#take(length + 1, 1);
    // Most signatures are one letter.
    if (length < 2) return length ? String.fromCharCode(this.#bytes[at]) : "";
    return this.#bytes.toString("utf8", at, at + length);
  }

  #readValue(types: string, index: number): unknown {
    const [view, little] = [this.#view, this.#littleEndian];
    this.#typeIndex = index + 1;
    switch (types[index]) {
      case "s":
      case "o":
        return this.#readText(this.#readUint32());
      case "g":
        return this.#readText(this.#bytes[this.#take(1)]);
      case "u":
        return this.#readUint32();
      case "i":
        return this.#readUint32() | 0;
      case "b":
        return this.#readUint32() !== 0;
      case "h":
        // The descriptors themselves are not received.
        this.#readUint32();
        return undefined;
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
        const value = this.#readValue(this.#readText(this.#bytes[this.#take(1)]), 0);
        this.#typeIndex = index + 1;
        return value;
      }
      case "a": {
        const items = [];
        const stop = this.#readUint32() + this.#take(0, ALIGNMENTS[types[index + 1]] ?? 4);
        while (this.#offset < stop) items.push(this.#readValue(types, index + 1));
        if (!items.length) this.#typeIndex = endOfType(types, index);
        return items;
      }
      case "(":
      case "{": {
        const members = [];
        this.#take(0, 8);
        do {
          members.push(this.#readValue(types, this.#typeIndex));
        } while (!")}".includes(types[this.#typeIndex]));
        this.#typeIndex++;
        return members;
      }
      default:
        throw new RangeError(`${JSON.stringify(types)} is no signature`);
    }
  }
}
