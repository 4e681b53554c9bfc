import { Buffer } from "node:buffer";
import { MAX_STDIO_BYTES, MIB } from "./limits.ts";

/** The whole lines of an MCP peer's output, each with its newline. Throws a `RangeError` at one that is too long. */
export async function* linesIn(output: AsyncIterable<Uint8Array>): AsyncGenerator<Buffer> {
  let parts: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of output) {
    for (let start = 0; start < chunk.length;) {
      const end = chunk.indexOf(10, start) + 1 || chunk.length;
      parts.push(chunk.subarray(start, end));
      size += end - start;
      start = end;
      if (size > MAX_STDIO_BYTES) {
        throw new RangeError(`it sent a message over ${MAX_STDIO_BYTES / MIB} MiB`);
      }
      if (chunk[end - 1] !== 10) continue;
      yield Buffer.concat(parts);
      [parts, size] = [[], 0];
    }
  }
}
