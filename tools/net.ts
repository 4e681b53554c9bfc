/** The tools behind a script's `fetch`. */
import { z } from "zod";
import { AgentError, messageOf, Problem } from "../core/errors.ts";
import { readAllUpTo } from "../core/io.ts";
import { quote } from "../core/text.ts";
import { withoutHttpCredentials } from "../runtime/http-credentials.ts";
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
const REDIRECT_STATUSES = [301, 302, 303, 307, 308];
const CREDENTIAL_HEADERS = ["authorization", "cookie", "proxy-authorization"];

const common = {
  url: z.string(),
  headers: z.record(z.string(), z.string()).default({}),
  redirect: z.enum(["follow", "manual", "error"]).default("follow"),
  timeout,
};
const sendInput = z.strictObject({ ...common, method: z.string().default("POST"), body: bytes.optional() });
type HttpRequest = z.output<typeof sendInput>;

async function permittedUrl(address: string, call: BasicCall, base?: URL): Promise<URL> {
  const url = URL.parse(address, base);
  if (url?.protocol !== "http:" && url?.protocol !== "https:") {
    throw new AgentError({ goal: `fetch ${quote(address)}`, found: "it is not an http: or https: address" });
  }
  await call.permissions.requireHost(url);
  return url;
}

async function readBody(response: Response): Promise<Uint8Array> {
  if (!response.body) return new Uint8Array();
  const body = await readAllUpTo(response.body, MAX_CONTENT_BYTES);
  if (!body) throw new Problem(`the answer is over the limit of ${MAX_CONTENT_BYTES / MIB} MiB`);
  return body;
}

/** Whether a redirect turns the request into a GET without a body, as the Fetch standard says. */
function redirectsToGet(status: number, method: string): boolean {
  if (status === 303) return method !== "HEAD";
  return status < 303 && method.toUpperCase() === "POST";
}

/** Follows redirects itself, since each new host needs a grant. */
async function fetchWithRedirects(
  request: HttpRequest,
  call: BasicCall,
  signal: AbortSignal,
): Promise<FetchResult> {
  let { method, body } = request;
  let url = await permittedUrl(request.url, call);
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
    if (!REDIRECT_STATUSES.includes(status) || location === null || request.redirect === "manual") {
      const head = {
        url: url.href,
        status,
        statusText,
        redirected: hops > 0,
        headers: [...response.headers],
      };
      return { ...head, body: await readBody(response) };
    }
    await response.body?.cancel();
    if (request.redirect === "error") throw new Problem(`it redirects to ${quote(location)}`);
    const next = await permittedUrl(location, call, url);
    if (next.origin !== url.origin) CREDENTIAL_HEADERS.forEach((name) => headers.delete(name));
    if (redirectsToGet(status, method)) {
      method = "GET";
      body = undefined;
      headers.delete("content-type");
    }
    url = next;
  }
  throw new Problem(`it redirects more than ${MAX_REDIRECTS} times`);
}

async function fetchInTime(request: HttpRequest, call: BasicCall): Promise<FetchResult> {
  const goal = `fetch ${quote(request.url)}`;
  const connection = new AbortController();
  try {
    const result = await call.deadline.race(fetchWithRedirects(request, call, connection.signal));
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
  maskForJournal: withoutHttpCredentials,
  description: "Make an HTTP GET or HEAD request.",
  unlisted: true,
  input: z.strictObject({ ...common, method: z.enum(["GET", "HEAD"]).default("GET") }),
  run: fetchInTime,
});

const send = netTool.change({
  name: "net_send",
  maskForJournal: withoutHttpCredentials,
  description: "Make an HTTP request that may change something, such as a POST.",
  unlisted: true,
  input: sendInput,
  // A key of its own lets each request run beside all other changes.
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
    const { origin, pathname } = await permittedUrl(request.url, call);
    const size = request.body?.length ?? 0;
    return {
      summary: `send ${quote(`${request.method} ${origin}${pathname}`, Infinity)} with ${size} bytes`,
      run: () => fetchInTime(request, call),
    };
  },
});

export const netTools = [get, send];
