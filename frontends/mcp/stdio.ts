/** Serves MCP on standard input and output. */
import process from "node:process";
import { Readable } from "node:stream";
import { serveStdio as serveOver, StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { AgentError } from "../../core/errors.ts";
import { MAX_STDIO_BYTES } from "../../runtime/limits.ts";
import { linesIn } from "../../runtime/line-reader.ts";
import type { McpService } from "./server.ts";

/** Serves until the client closes our standard input or the session ends. */
export async function serveStdio(service: McpService): Promise<void> {
  const { promise, resolve, reject } = Promise.withResolvers<void>();
  // The transport copies its whole buffer at each chunk, so we give it whole lines.
  const lines = Readable.from(linesIn(process.stdin));
  lines.once("end", resolve).once("error", (error) => {
    reject(
      new AgentError({
        goal: "serve the client",
        found: error.message,
        hint: "Send large content in parts.",
      }),
    );
  });
  service.session.signal.addEventListener("abort", () => resolve());
  const transport = new StdioServerTransport(lines, process.stdout, { maxBufferSize: MAX_STDIO_BYTES });
  const server = serveOver(({ era }) => service.createServer(era), { transport });
  await promise.finally(() => server.close());
}
