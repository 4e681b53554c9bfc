/** The MCP server's two HTTP transports, apart from the rest because they are slow to load. */
import type { IncomingMessage, ServerResponse } from "node:http";
// @ts-types="@modelcontextprotocol/sdk/server/sse"
import { SSEServerTransport } from "@modelcontextprotocol/sdk/server/sse.js";
// @ts-types="@modelcontextprotocol/sdk/server/streamableHttp"
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
// @ts-types="@modelcontextprotocol/sdk/types"
import { isInitializeRequest } from "@modelcontextprotocol/sdk/types.js";
import type { Session } from "../../session/session.ts";
import { createServer } from "./server.ts";

/** Clients seldom say goodbye, so the connection that has been idle longest makes room for a new one. */
const MAX_CONNECTIONS = 64;

/** The HTTP connections. They have sessions, since without one a cancel or a question finds no call. */
export class HttpConnections {
  readonly #open = new Map<string, StreamableHTTPServerTransport | SSEServerTransport>();

  constructor(private readonly session: Session) {}

  /** Gives an HTTP status and its cause if the request belongs to no connection. */
  async handle(
    url: URL,
    request: IncomingMessage,
    response: ServerResponse,
    body: unknown,
  ): Promise<[number, string] | void> {
    if (url.pathname === "/sse" && request.method === "GET") {
      const transport = new SSEServerTransport("/messages", response);
      this.#add(transport.sessionId, transport);
      return await this.#connect(transport);
    }
    const legacy = url.pathname === "/messages" && request.method === "POST";
    if (!legacy && url.pathname !== "/mcp") {
      return [404, "The MCP endpoint is /mcp, or /sse for older clients."];
    }
    const id = legacy
      ? url.searchParams.get("sessionId") ?? ""
      : request.headers["mcp-session-id"]?.toString();
    if (id === undefined) {
      if (!isInitializeRequest(body)) return [400, "The request has no session. Send initialize first."];
      const transport: StreamableHTTPServerTransport = new StreamableHTTPServerTransport({
        sessionIdGenerator: () => crypto.randomUUID(),
        onsessioninitialized: (id) => this.#add(id, transport),
      });
      await this.#connect(transport);
      return await transport.handleRequest(request, response, body);
    }
    const transport = this.#open.get(id);
    if (!transport || legacy !== transport instanceof SSEServerTransport) {
      return [404, "The session has ended. Send initialize again."];
    }
    this.#add(id, transport);
    await (transport instanceof SSEServerTransport
      ? transport.handlePostMessage(request, response, body)
      : transport.handleRequest(request, response, body));
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.#open.values()].map((transport) => transport.close()));
  }

  #add(id: string, transport: StreamableHTTPServerTransport | SSEServerTransport): void {
    this.#open.delete(id);
    this.#open.set(id, transport);
    if (this.#open.size > MAX_CONNECTIONS) this.#open.values().next().value!.close();
  }

  async #connect(transport: StreamableHTTPServerTransport | SSEServerTransport): Promise<void> {
    const server = createServer(this.session);
    server.onclose = () => void this.#open.delete(transport.sessionId ?? "");
    await server.connect(transport);
  }
}
