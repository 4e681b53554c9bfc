import type { ErrorCode } from "../base/errors.ts";

/** A module's text, as the host hands it over. */
export interface Source {
  /** The real path, which is the module's identity. */
  path: string;
  /** The path as errors show it. */
  name: string;
  url: string;
  text: string;
}

export interface Job {
  /** Without one, the guest asks for orders. */
  script?: Source;
  args: string[];
  /** The orders are a plugin's, not a REPL's. */
  plugin?: boolean;
  /** The script may `return` a value, or end in an expression. */
  wantsResult?: boolean;
}

export interface Result {
  text: string;
  json?: string;
}

/** What a REPL wants of its guest. */
export type Request =
  | { type: "evaluate"; entry: number; source: Source }
  | { type: "interrupt"; entry: number }
  | { type: "names"; path: string[] };

/** What the host wants of a plugin's guest. `load` comes first, and gives the tool definitions. */
export type PluginRequest =
  | { type: "load"; source: Source }
  | { type: "invoke"; tool: string; args: unknown; dryRun: boolean };

export type Order<Kind = Request> = Kind & { id: number };

export interface Reply {
  result?: Result;
  awaited?: boolean;
  failure?: Failure;
  names?: string[];
}

/** How often a guest whose event loop turns says so. */
export const BEAT_MS = 250;

export interface Failure {
  message: string;
  code: ErrorCode;
}

/** What the guest asks for. The host speaks only to answer one of these. */
export type Question =
  | { type: "job" }
  | { type: "order" }
  | { type: "import"; specifier: string; from: string }
  | { type: "call"; tool: string; args: object; entry?: number };

export type Stream = "stdout" | "stderr";

export type GuestMessage =
  | Question & { id: number }
  | { type: "output"; stream: Stream; text: string }
  | { type: "beat"; resident: number }
  | Reply & { type: "reply"; id: number }
  | { type: "end"; failure?: Failure; result?: Result };

export interface Answer {
  id: number;
  value?: unknown;
  failure?: Failure;
  /** The call's entry was interrupted, so the call never settles. */
  abandoned?: boolean;
}

const BYTES_KEY = "\0bytes";
const NEWLINE = 10;

/** One line of JSON, in which a `Uint8Array` travels as base64. */
export function encode(message: GuestMessage | Answer): Uint8Array {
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
