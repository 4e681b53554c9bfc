import { Buffer } from "node:buffer";
import { MAX_STDIO_BYTES, MIB } from "./limits.ts";

const NEWLINE = 10;

/**
 * Yields the whole lines of an MCP peer's output, each with its newline. A line that is too long is a
 * `RangeError`.
 */
export async function* linesIn(output: AsyncIterable<Uint8Array>): AsyncGenerator<Buffer> {
  let parts: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of output) {
    for (let start = 0; start < chunk.length;) {
      const newline = chunk.indexOf(NEWLINE, start);
      const end = newline < 0 ? chunk.length : newline + 1;
      parts.push(chunk.subarray(start, end));
      size += end - start;
      start = end;
      if (size > MAX_STDIO_BYTES) {
        throw new RangeError(`it sent a message over ${MAX_STDIO_BYTES / MIB} MiB`);
      }
      if (newline < 0) continue;
      yield Buffer.concat(parts);
      parts = [];
      size = 0;
    }
  }
}
