/** JSON that can hold bytes, and the messages in that format between Deskhand's own processes. */
import { Buffer } from "node:buffer";

const BYTES_KEY = "\0bytes";
const NEWLINE = 10;

// This file also runs in Node 20, whose `Uint8Array` has no methods for base64.
function toBase64({ buffer, byteOffset, byteLength }: Uint8Array): string {
  return Buffer.from(buffer, byteOffset, byteLength).toString("base64");
}

function fromBase64(text: string): Uint8Array {
  return new Uint8Array(Buffer.from(text, "base64"));
}

/** JSON in which a `Uint8Array` is written as base64. `onText` may change each text. */
export function stringify(data: unknown, onText?: (text: string) => string): string {
  return JSON.stringify(data, function (this: Record<string, unknown>, key, value) {
    // `value` has been through `toJSON`, which turns a Buffer into an object.
    const original = this[key];
    if (original instanceof Uint8Array) return { [BYTES_KEY]: toBase64(original) };
    return onText && typeof value === "string" && key !== BYTES_KEY ? onText(value) : value;
  });
}

export function parse(json: string): unknown {
  // Parsing with a reviver takes several times as long.
  if (!json.includes(JSON.stringify(BYTES_KEY))) return JSON.parse(json);
  return JSON.parse(
    json,
    (_, value) => typeof value?.[BYTES_KEY] === "string" ? fromBase64(value[BYTES_KEY]) : value,
  );
}

/** Encodes a message as one line. */
export function encode(message: object): Uint8Array {
  return new TextEncoder().encode(`${stringify(message)}\n`);
}

/** Puts messages together again from the chunks in which a pipe delivers them. */
export class Inbox<Message> {
  readonly #decoder = new TextDecoder();
  #line = "";
  #size = 0;
  /** The bytes of the message that `take` yielded last. */
  lastSize = 0;

  constructor(private readonly maxBytes = Infinity) {}

  *take(chunk: Uint8Array): Generator<Message> {
    for (let start = 0; start < chunk.length;) {
      const newline = chunk.indexOf(NEWLINE, start);
      const end = newline < 0 ? chunk.length : newline + 1;
      this.#size += end - start;
      if (this.#size > this.maxBytes) throw new Error(`it sent a message of over ${this.maxBytes} bytes`);
      this.#line += this.#decoder.decode(chunk.subarray(start, end), { stream: true });
      start = end;
      if (newline < 0) return;
      const line = this.#line;
      this.lastSize = this.#size;
      this.#line = "";
      this.#size = 0;
      yield parse(line) as Message;
    }
  }
}
