/** The MCP server's HTTP transports. They have a file of their own because they are slow to load. */
import type { IncomingMessage, ServerResponse } from "node:http";
import {
  NodeStreamableHTTPServerTransport as StreamableHTTPServerTransport,
  toNodeHandler,
  toWebRequest,
} from "@modelcontextprotocol/node";
import {
  createMcpHandler,
  isInitializeRequest,
  isLegacyRequest,
  type McpHttpHandler,
} from "@modelcontextprotocol/server";
import { SSEServerTransport } from "@modelcontextprotocol/server-legacy/sse";
import type { Refusal } from "./listener.ts";
import type { McpService } from "./server.ts";

type HttpTransport = StreamableHTTPServerTransport | SSEServerTransport;

/** Clients seldom close a connection, so at this limit the one that has been idle longest is closed. */
const MAX_CONNECTIONS = 64;

/**
 * The open HTTP connections of clients before the revision 2026-07-28. Each has an MCP session, because without one
 * a cancellation or the answer to a confirmation could not be matched to its call. Newer clients need none.
 */
export class HttpConnections {
  readonly #open = new Map<string, HttpTransport>();
  readonly #stateless: McpHttpHandler;

  constructor(private readonly service: McpService) {
    this.#stateless = createMcpHandler(() => service.createServer("modern"), { legacy: "reject" });
  }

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
    const isSse = url.pathname === "/messages" && request.method === "POST";
    if (!isSse && url.pathname !== "/mcp") {
      return [404, "The MCP endpoint is /mcp, or /sse for older clients."];
    }
    if (
      !isSse && !request.headers["mcp-session-id"] &&
      !await isLegacyRequest(await toWebRequest(request, body), body)
    ) {
      return await toNodeHandler(this.#stateless)(request, response, body);
    }
    const id = isSse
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
    if (!transport || isSse !== transport instanceof SSEServerTransport) {
      return [404, "The session has ended. Send initialize again."];
    }
    this.#markAsNewest(id, transport);
    if (transport instanceof SSEServerTransport) await transport.handlePostMessage(request, response, body);
    else await transport.handleRequest(request, response, body);
  }

  async close(): Promise<void> {
    await Promise.allSettled([this.#stateless, ...this.#open.values()].map((transport) => transport.close()));
  }

  /** Stores the connection at the end of the map, which is thus ordered by last use. */
  #markAsNewest(id: string, transport: HttpTransport): void {
    this.#open.delete(id);
    this.#open.set(id, transport);
    if (this.#open.size > MAX_CONNECTIONS) this.#open.values().next().value!.close();
  }

  async #connect(transport: HttpTransport): Promise<void> {
    const server = this.service.createServer("legacy");
    server.onclose = () => {
      this.#open.delete(transport.sessionId ?? "");
    };
    await server.connect(transport);
  }
}
