/** Finds the JSON-RPC messages in a server's output, among banners, a BOM and progress bars. */
import { linesIn } from "../../runtime/line-reader.ts";

/** How many places in one line are tried as the start of a message. */
const MAX_STARTS = 16;

function messageIn(line: string): object | undefined {
  for (const { index } of line.matchAll(/\{\s*"/g).take(MAX_STARTS)) {
    try {
      const message = JSON.parse(line.slice(index));
      return message.jsonrpc === "2.0" ? message : undefined;
    } catch {
      // That brace was part of the noise.
    }
  }
}

export async function* messagesIn(output: ReadableStream<Uint8Array>): AsyncGenerator<object> {
  for await (const line of linesIn(output)) {
    const message = messageIn(line.toString());
    if (message) yield message;
  }
}
