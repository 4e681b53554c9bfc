/** What every HTTP server of ours needs: a port, and the checks that turn away all but the user's own client. */
import { Buffer } from "node:buffer";
import { createHash, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import type { IncomingMessage, Server } from "node:http";
import { type AddressInfo, isIP } from "node:net";
import { AgentError, messageOf } from "../../core/errors.ts";

export type Refusal = [status: number, message: string];

const MAX_BODY_BYTES = 4 << 20;
const WILDCARDS = ["0.0.0.0", "::"];

function digest(text: string): Uint8Array {
  return createHash("sha256").update(text).digest();
}

function inUrl(host: string): string {
  return isIP(host) === 6 ? `[${host}]` : host;
}

/** A page that rebinds its own name to us still sends that name as Host, and a page's request has its Origin. */
export function asStranger({ headers }: IncomingMessage, server: Server, host: string): Refusal | undefined {
  // Not the socket's `localPort`, which Deno 2.7 does not fill in.
  const { port } = server.address() as AddressInfo;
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
}

export function withoutToken({ headers }: IncomingMessage, token: string): Refusal | undefined {
  const given = /^Bearer +(.+)$/i.exec(headers.authorization ?? "")?.[1] ?? "";
  if (!timingSafeEqual(digest(given), digest(token))) {
    return [401, "Send the server's token as Authorization: Bearer TOKEN."];
  }
}

export async function readJson(request: IncomingMessage): Promise<{ body: unknown } | Refusal> {
  const tooLarge: Refusal = [413, "The request is over 4 MiB."];
  if (Number(request.headers["content-length"]) > MAX_BODY_BYTES) return tooLarge;
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    if ((size += chunk.length) > MAX_BODY_BYTES) return tooLarge;
    chunks.push(chunk);
  }
  try {
    return { body: JSON.parse(new TextDecoder().decode(Buffer.concat(chunks))) };
  } catch {
    return [400, "The request is not JSON."];
  }
}

/** Gives the server's origin. Port 0 stands for any free one. */
export async function listen(server: Server, host: string, port: number): Promise<string> {
  await once(server.listen(port, host), "listening").catch((error) => {
    const cause = error.code === "EADDRINUSE"
      ? "another program uses it. Choose another with --port"
      : messageOf(error);
    throw new AgentError({ goal: `listen on port ${port} of ${host}`, found: cause });
  });
  return `http://${inUrl(host)}:${(server.address() as AddressInfo).port}`;
}
