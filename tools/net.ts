import { Buffer } from "node:buffer";
import { z } from "zod";
import { AgentError, messageOf } from "../core/errors.ts";
import { quote } from "../core/text.ts";
import { MAX_CONTENT_BYTES, MIB } from "../runtime/limits.ts";
import { bytes } from "./bytes.ts";
import { timeout } from "./timeout.ts";
import { type BasicCall, toolsOfKind } from "./tool.ts";

export interface FetchResult {
  url: string;
  status: number;
  statusText: string;
  redirected: boolean;
  headers: [string, string][];
  body: Uint8Array;
}

const netTool = toolsOfKind<BasicCall>({ surface: "network", needs: ["net"] });

const MAX_REDIRECTS = 20;
const REDIRECTS = [301, 302, 303, 307, 308];
const CREDENTIALS = ["authorization", "cookie", "proxy-authorization"];

const common = {
  url: z.string(),
  headers: z.record(z.string(), z.string()).default({}),
  redirect: z.enum(["follow", "manual", "error"]).default("follow"),
  timeout,
};
const sendInput = z.strictObject({ ...common, method: z.string().default("POST"), body: bytes.optional() });
type Exchange = z.output<typeof sendInput>;

async function permitted(address: string, call: BasicCall, base?: URL): Promise<URL> {
  const url = URL.parse(address, base);
  if (url?.protocol !== "http:" && url?.protocol !== "https:") {
    throw new AgentError({ goal: `fetch ${quote(address)}`, found: "it is not an http: or https: address" });
  }
  await call.permissions.requireHost(url);
  return url;
}

async function bodyOf(response: Response): Promise<Uint8Array> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    size += chunk.length;
    if (size > MAX_CONTENT_BYTES) {
      throw new Error(`the answer is over the limit of ${MAX_CONTENT_BYTES / MIB} MiB`);
    }
    chunks.push(chunk);
  }
  return new Uint8Array(Buffer.concat(chunks));
}

/** Follows redirects itself, since each new host needs a grant. */
async function follow(request: Exchange, call: BasicCall, signal: AbortSignal): Promise<FetchResult> {
  let { method, body } = request;
  let url = await permitted(request.url, call);
  const headers = new Headers(request.headers);
  for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
    const response = await fetch(url, {
      method,
      headers,
      body: body as BodyInit,
      redirect: "manual",
      signal,
    });
    const { status, statusText } = response;
    const location = response.headers.get("location");
    if (!REDIRECTS.includes(status) || location === null || request.redirect === "manual") {
      const answer = {
        url: url.href,
        status,
        statusText,
        redirected: hops > 0,
        headers: [...response.headers],
      };
      return { ...answer, body: await bodyOf(response) };
    }
    await response.body?.cancel();
    if (request.redirect === "error") throw new Error(`it redirects to ${quote(location)}`);
    const next = await permitted(location, call, url);
    if (next.origin !== url.origin) CREDENTIALS.forEach((name) => headers.delete(name));
    if (status === 303 ? method !== "HEAD" : status < 303 && method.toUpperCase() === "POST") {
      [method, body] = ["GET", undefined];
      headers.delete("content-type");
    }
    url = next;
  }
  throw new Error(`it redirects more than ${MAX_REDIRECTS} times`);
}

async function exchange(request: Exchange, call: BasicCall): Promise<FetchResult> {
  const goal = `fetch ${quote(request.url)}`;
  const connection = new AbortController();
  try {
    const result = await call.deadline.race(follow(request, call, connection.signal));
    if (!result) {
      throw new AgentError({
        goal,
        found: "the answer did not come in time",
        hint: "Raise the timeout.",
        code: "timeout",
      });
    }
    return result;
  } catch (error) {
    connection.abort();
    if (error instanceof AgentError) throw error;
    throw new AgentError({ goal, found: messageOf((error as Error).cause ?? error) });
  }
}

const get = netTool.read({
  name: "net_get",
  description: "Make an HTTP GET or HEAD request.",
  unlisted: true,
  input: z.strictObject({ ...common, method: z.enum(["GET", "HEAD"]).default("GET") }),
  run: exchange,
});

const send = netTool.change({
  name: "net_send",
  description: "Make an HTTP request that may change something, such as a POST.",
  unlisted: true,
  input: sendInput,
  queueKey: () => crypto.randomUUID(),
  dryRunResult: ({ url }): FetchResult => ({
    url,
    status: 200,
    statusText: "Dry run",
    redirected: false,
    headers: [["content-type", "application/json"]],
    body: new TextEncoder().encode("{}"),
  }),
  async plan(request, call) {
    const { origin, pathname } = await permitted(request.url, call);
    const size = request.body?.length ?? 0;
    return {
      summary: `send ${quote(`${request.method} ${origin}${pathname}`, Infinity)} with ${size} bytes`,
      run: () => exchange(request, call),
    };
  },
});

export const netTools = [get, send];
