/** Finds the JSON-RPC messages in a server's output, among banners, a BOM and progress bars. */
import { Buffer } from "node:buffer";
import { MIB, MOST_STDIO_BYTES } from "../../host/limits.ts";

/** How many places in one line are tried as the start of a message. */
const MOST_STARTS = 16;

function messageIn(line: string): object | undefined {
  for (const { index } of line.matchAll(/\{\s*"/g).take(MOST_STARTS)) {
    try {
      const message = JSON.parse(line.slice(index));
      return message.jsonrpc === "2.0" ? message : undefined;
    } catch {
      // That brace was part of the noise.
    }
  }
}

export async function* messagesIn(output: ReadableStream<Uint8Array>): AsyncGenerator<object> {
  let parts: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of output) {
    for (let start = 0; start < chunk.length;) {
      const end = chunk.indexOf(10, start) + 1 || chunk.length;
      parts.push(chunk.subarray(start, end));
      size += end - start;
      start = end;
      if (size > MOST_STDIO_BYTES) {
        throw new RangeError(`it sent a message over ${MOST_STDIO_BYTES / MIB} MiB, so it was stopped`);
      }
      if (chunk[end - 1] !== 10) continue;
      const message = messageIn(Buffer.concat(parts).toString());
      [parts, size] = [[], 0];
      if (message) yield message;
    }
  }
}
