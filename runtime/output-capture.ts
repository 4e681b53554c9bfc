import { Buffer } from "node:buffer";

/** Reads a stream to its end, keeping only its first bytes. */
export class OutputCapture {
  /** Whether more came than was kept. */
  truncated = false;
  /** Settles at the end of the stream, or on `cancel`. */
  readonly done: Promise<void>;
  readonly #chunks: Uint8Array[] = [];
  readonly #reader: ReadableStreamDefaultReader<Uint8Array>;

  constructor(stream: ReadableStream<Uint8Array>, maxBytes: number) {
    this.#reader = stream.getReader();
    this.done = this.#read(maxBytes);
  }

  async #read(maxBytes: number): Promise<void> {
    let room = maxBytes;
    while (true) {
      const { value: chunk } = await this.#reader.read();
      if (!chunk) return;
      if (room > 0) this.#chunks.push(chunk.subarray(0, room));
      if (chunk.length > room) this.truncated = true;
      room -= chunk.length;
    }
  }

  cancel(): Promise<void> {
    return this.#reader.cancel();
  }

  text(): string {
    return new TextDecoder().decode(Buffer.concat(this.#chunks));
  }
}
