/** The MCP server's two HTTP transports. They have a file of their own because they are slow to load. */
import type { IncomingMessage, ServerResponse } from "node:http";
// @ts-types="@modelcontextprotocol/sdk/server/sse"
import { SSEServerTransport } from "@modelcontextprotocol/sdk/server/sse.js";
// @ts-types="@modelcontextprotocol/sdk/server/streamableHttp"
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
// @ts-types="@modelcontextprotocol/sdk/types"
import { isInitializeRequest } from "@modelcontextprotocol/sdk/types.js";
import type { Session } from "../../session/session.ts";
import type { Refusal } from "./listener.ts";
import { createServer } from "./server.ts";

type HttpTransport = StreamableHTTPServerTransport | SSEServerTransport;

/** Clients seldom close a connection, so at this limit the one that has been idle longest is closed. */
const MAX_CONNECTIONS = 64;

/**
 * The open HTTP connections. Each has an MCP session, because without one a cancellation or the answer to a
 * confirmation could not be matched to its call.
 */
export class HttpConnections {
  readonly #open = new Map<string, HttpTransport>();

  constructor(private readonly session: Session) {}

  /** Passes the request to its connection, or returns a refusal if it belongs to none. */
  async handle(
    url: URL,
    request: IncomingMessage,
    response: ServerResponse,
    body: unknown,
  ): Promise<Refusal | void> {
    if (url.pathname === "/sse" && request.method === "GET") {
      const transport = new SSEServerTransport("/messages", response);
      this.#markAsNewest(transport.sessionId, transport);
      return await this.#connect(transport);
    }
    const isLegacy = url.pathname === "/messages" && request.method === "POST";
    if (!isLegacy && url.pathname !== "/mcp") {
      return [404, "The MCP endpoint is /mcp, or /sse for older clients."];
    }
    const id = isLegacy
      ? url.searchParams.get("sessionId") ?? ""
      : request.headers["mcp-session-id"]?.toString();
    if (id === undefined) {
      if (!isInitializeRequest(body)) return [400, "The request has no session. Send initialize first."];
      const transport: StreamableHTTPServerTransport = new StreamableHTTPServerTransport({
        sessionIdGenerator: () => crypto.randomUUID(),
        onsessioninitialized: (id) => this.#markAsNewest(id, transport),
      });
      await this.#connect(transport);
      return await transport.handleRequest(request, response, body);
    }
    const transport = this.#open.get(id);
    if (!transport || isLegacy !== transport instanceof SSEServerTransport) {
      return [404, "The session has ended. Send initialize again."];
    }
    this.#markAsNewest(id, transport);
    if (transport instanceof SSEServerTransport) await transport.handlePostMessage(request, response, body);
    else await transport.handleRequest(request, response, body);
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.#open.values()].map((transport) => transport.close()));
  }

  /** Stores the connection at the end of the map, which is thus ordered by last use. */
  #markAsNewest(id: string, transport: HttpTransport): void {
    this.#open.delete(id);
    this.#open.set(id, transport);
    if (this.#open.size > MAX_CONNECTIONS) this.#open.values().next().value!.close();
  }

  async #connect(transport: HttpTransport): Promise<void> {
    const server = createServer(this.session);
    server.onclose = () => {
      this.#open.delete(transport.sessionId ?? "");
    };
    await server.connect(transport);
  }
}
