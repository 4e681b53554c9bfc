import { Buffer } from "node:buffer";

/** Reads a stream to its end, keeping only its first bytes. */
export class OutputCapture {
  /** Whether more came than was kept. */
  truncated = false;
  /** Settles at the end of the stream, or on `cancel`. */
  readonly done: Promise<void>;
  readonly #chunks: Uint8Array[] = [];
  readonly #reader: ReadableStreamDefaultReader<Uint8Array>;

  constructor(stream: ReadableStream<Uint8Array>, most: number) {
    this.#reader = stream.getReader();
    this.done = this.#read(most);
  }

  async #read(room: number): Promise<void> {
    for (let chunk; (chunk = (await this.#reader.read()).value); room -= chunk.length) {
      if (room > 0) this.#chunks.push(chunk.subarray(0, room));
      if (chunk.length > room) this.truncated = true;
    }
  }

  cancel(): Promise<void> {
    return this.#reader.cancel();
  }

  text(): string {
    return new TextDecoder().decode(Buffer.concat(this.#chunks));
  }
}
