/** Listens for MCP over HTTP, and turns away whatever is not the user's own client. */
import { Buffer } from "node:buffer";
import { createHash, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { type AddressInfo, isIP } from "node:net";
import { AgentError, messageOf } from "../base/errors.ts";
import type { Session } from "../tools/session.ts";
import { HttpConnections } from "./mcp.ts";

export interface HttpOptions {
  host: string;
  port: number;
  token: string;
  onListen(url: string): void;
}

const MOST_BODY_BYTES = 4 << 20;
const WILDCARDS = ["0.0.0.0", "::"];

function digest(text: string): Uint8Array {
  return createHash("sha256").update(text).digest();
}

function inUrl(host: string): string {
  return isIP(host) === 6 ? `[${host}]` : host;
}

/** A page that rebinds its own name to us still sends that name as Host, and a page's request has its Origin. */
function refusal(
  { headers }: IncomingMessage,
  { host, port, token }: HttpOptions,
): [number, string] | undefined {
  const names = ["localhost", "127.0.0.1", "[::1]", inUrl(host.toLowerCase())];
  const asked = URL.parse(`http://${headers.host}`)?.hostname ?? "";
  // On all addresses, any one that is written as a number may be ours. No page can rebind a number.
  if (WILDCARDS.includes(host) && isIP(asked.replace(/^\[|\]$/g, ""))) names.push(asked);
  const isOurs = (address: string): boolean => {
    const url = URL.parse(address);
    return url?.protocol === "http:" && names.includes(url.hostname) && Number(url.port || 80) === port;
  };
  if (!isOurs(`http://${headers.host}`)) return [403, "The Host header does not name this server."];
  if (headers.origin !== undefined && !isOurs(headers.origin)) {
    return [403, "Requests from other origins are refused."];
  }
  const given = /^Bearer +(.+)$/i.exec(headers.authorization ?? "")?.[1] ?? "";
  if (!timingSafeEqual(digest(given), digest(token))) {
    return [401, "Send the server's token as Authorization: Bearer TOKEN."];
  }
}

/** `undefined` if it is too large. */
async function readBody(request: IncomingMessage): Promise<string | undefined> {
  if (Number(request.headers["content-length"]) > MOST_BODY_BYTES) return undefined;
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    if ((size += chunk.length) > MOST_BODY_BYTES) return undefined;
    chunks.push(chunk);
  }
  return new TextDecoder().decode(Buffer.concat(chunks));
}

/** Serves until the session is stopped. */
export async function serveHttp(session: Session, options: HttpOptions): Promise<void> {
  const connections = new HttpConnections(session);

  async function handle(
    request: IncomingMessage,
    response: ServerResponse,
  ): Promise<[number, string] | void> {
    const refused = refusal(request, { ...options, port: boundPort() });
    if (refused) return refused;
    const text = request.method === "POST" ? await readBody(request) : "null";
    if (text === undefined) return [413, "The request is over 4 MiB."];
    let body: unknown;
    try {
      body = JSON.parse(text);
    } catch {
      return [400, "The request is not JSON."];
    }
    return await connections.handle(
      new URL(request.url!, "http://localhost"),
      request,
      response,
      body ?? undefined,
    );
  }

  const server = createServer(async (request, response) => {
    const [status, message] = await handle(request, response).catch((error) =>
      [500, messageOf(error)] as const
    ) ?? [];
    if (!status || response.headersSent) return;
    response.writeHead(status, {
      "content-type": "application/json",
      connection: "close",
      ...status === 401 && { "www-authenticate": "Bearer" },
    });
    response.end(JSON.stringify({ jsonrpc: "2.0", id: null, error: { code: -32000, message } }));
  });
  const boundPort = (): number => (server.address() as AddressInfo).port;
  const { host, port } = options;
  await once(server.listen(port, host), "listening").catch((error) => {
    const cause = error.code === "EADDRINUSE"
      ? "another program uses it. Choose another with --port"
      : messageOf(error);
    throw new AgentError(`Cannot listen on port ${port} of ${host}: ${cause}.`);
  });
  options.onListen(`http://${inUrl(host)}:${boundPort()}/mcp`);
  if (!session.signal.aborted) await once(session.signal, "abort");
  await connections.close();
  server.close();
  server.closeAllConnections();
}
