/** Messages between our own processes, over pipes. */
const BYTES_KEY = "\0bytes";
const NEWLINE = 10;

/** One line of JSON, in which a `Uint8Array` travels as base64. */
export function encode(message: object): Uint8Array {
  const json = JSON.stringify(message, function (this: Record<string, unknown>, key, value) {
    // `value` has been through `toJSON`, which turns a Buffer into an object.
    const original = this[key];
    return original instanceof Uint8Array ? { [BYTES_KEY]: original.toBase64() } : value;
  });
  return new TextEncoder().encode(`${json}\n`);
}

function decode(line: string): unknown {
  return JSON.parse(
    line,
    (_, value) => typeof value?.[BYTES_KEY] === "string" ? Uint8Array.fromBase64(value[BYTES_KEY]) : value,
  );
}

/** Puts messages together again from the chunks in which a pipe delivers them. */
export class Inbox<Message> {
  readonly #decoder = new TextDecoder();
  #line = "";
  #size = 0;
  /** The bytes of the message that was given last. */
  lastSize = 0;

  constructor(private readonly mostBytes = Infinity) {}

  *take(chunk: Uint8Array): Generator<Message> {
    for (let start = 0; start < chunk.length;) {
      const end = chunk.indexOf(NEWLINE, start) + 1 || chunk.length;
      this.#size += end - start;
      if (this.#size > this.mostBytes) throw new Error(`it sent a message of over ${this.mostBytes} bytes`);
      this.#line += this.#decoder.decode(chunk.subarray(start, end), { stream: true });
      start = end;
      if (chunk[end - 1] !== NEWLINE) return;
      const line = this.#line;
      [this.#line, this.#size, this.lastSize] = ["", 0, this.#size];
      yield decode(line) as Message;
    }
  }
}
