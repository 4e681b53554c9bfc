/** The parts that our HTTP servers share: opening a port, and refusing all but the user's own client. */

import { createHash, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import type { IncomingMessage, Server } from "node:http";
import { type AddressInfo, isIP } from "node:net";
import { AgentError, messageOf } from "../../core/errors.ts";
import { readAllUpTo } from "../../core/io.ts";

export type Refusal = [status: number, message: string];

const MAX_BODY_BYTES = 4 << 20;
const WILDCARDS = ["0.0.0.0", "::"];

function sha256(text: string): Uint8Array {
  return createHash("sha256").update(text).digest();
}

function hostForUrl(host: string): string {
  return isIP(host) === 6 ? `[${host}]` : host;
}

/**
 * Returns a refusal if the Host or Origin header names another server. A web page that rebinds its own DNS
 * name to our address still sends that name as Host, and a request from any page carries the page's Origin.
 */
export function checkHostAndOrigin(
  { headers }: IncomingMessage,
  server: Server,
  host: string,
): Refusal | undefined {
  // The port comes from the server, because Deno 2.7 does not fill in the socket's `localPort`.
  const { port } = server.address() as AddressInfo;
  const names = ["localhost", "127.0.0.1", "[::1]", hostForUrl(host.toLowerCase())];
  const requestedHost = URL.parse(`http://${headers.host}`)?.hostname ?? "";
  // A server that listens on all addresses accepts any IP address as its name, since no page can rebind one.
  if (WILDCARDS.includes(host) && isIP(requestedHost.replace(/^\[|\]$/g, ""))) names.push(requestedHost);
  const isOurs = (address: string): boolean => {
    const url = URL.parse(address);
    return url?.protocol === "http:" && names.includes(url.hostname) && Number(url.port || 80) === port;
  };
  if (!isOurs(`http://${headers.host}`)) return [403, "The Host header does not name this server."];
  if (headers.origin !== undefined && !isOurs(headers.origin)) {
    return [403, "Requests from other origins are refused."];
  }
}

/** Returns a refusal unless the request carries the bearer token. */
export function checkToken({ headers }: IncomingMessage, token: string): Refusal | undefined {
  const given = /^Bearer +(.+)$/i.exec(headers.authorization ?? "")?.[1] ?? "";
  if (!timingSafeEqual(sha256(given), sha256(token))) {
    return [401, "Send the server's token as Authorization: Bearer TOKEN."];
  }
}

export async function readJson(request: IncomingMessage): Promise<{ body: unknown } | Refusal> {
  const tooLarge: Refusal = [413, "The request is over 4 MiB."];
  if (Number(request.headers["content-length"]) > MAX_BODY_BYTES) return tooLarge;
  const bytes = await readAllUpTo(request.iterator({ destroyOnReturn: false }), MAX_BODY_BYTES);
  if (!bytes) return tooLarge;
  try {
    return { body: JSON.parse(new TextDecoder().decode(bytes)) };
  } catch {
    return [400, "The request is not JSON."];
  }
}

/** Starts listening and returns the server's origin. Port 0 stands for any free port. */
export async function listen(server: Server, host: string, port: number): Promise<string> {
  try {
    await once(server.listen(port, host), "listening");
  } catch (error) {
    const goal = `listen on port ${port} of ${host}`;
    if ((error as { code?: string }).code === "EADDRINUSE") {
      throw new AgentError({ goal, found: "another program uses it", hint: "Choose another with --port." });
    }
    throw new AgentError({ goal, found: messageOf(error) });
  }
  return `http://${hostForUrl(host)}:${(server.address() as AddressInfo).port}`;
}
