/** Serves MCP over HTTP, and refuses every request that does not come from the user's own client. */
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { messageOf } from "../../core/errors.ts";
import { HttpConnections } from "./connections.ts";
import { checkHostAndOrigin, checkToken, listen, readJson, type Refusal } from "./listener.ts";
import type { McpService } from "./server.ts";

export interface HttpOptions {
  host: string;
  port: number;
  token: string;
  onListen(url: string): void;
}

/** Serves until the session is stopped. */
export async function serveHttp(service: McpService, options: HttpOptions): Promise<void> {
  const { session } = service;
  const connections = new HttpConnections(service);

  async function handle(
    request: IncomingMessage,
    response: ServerResponse,
  ): Promise<Refusal | void> {
    const refusal = checkHostAndOrigin(request, server, options.host) ?? checkToken(request, options.token);
    if (refusal) return refusal;
    const parsed = request.method === "POST" ? await readJson(request) : { body: null };
    if (Array.isArray(parsed)) return parsed;
    return await connections.handle(
      new URL(request.url!, "http://localhost"),
      request,
      response,
      parsed.body ?? undefined,
    );
  }

  const server = createServer(async (request, response) => {
    let refusal: Refusal | void;
    try {
      refusal = await handle(request, response);
    } catch (error) {
      refusal = [500, messageOf(error)];
    }
    if (!refusal || response.headersSent) return;
    const [status, message] = refusal;
    if (status === 401) response.setHeader("www-authenticate", "Bearer");
    response.writeHead(status, { "content-type": "application/json", connection: "close" });
    response.end(JSON.stringify({ jsonrpc: "2.0", id: null, error: { code: -32000, message } }));
  });
  options.onListen(`${await listen(server, options.host, options.port)}/mcp`);
  if (!session.signal.aborted) await once(session.signal, "abort");
  await connections.close();
  server.close();
  server.closeAllConnections();
}
