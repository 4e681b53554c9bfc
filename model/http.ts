/** How requests reach a provider: with our headers alone, with no redirect, and with a limit on the reply. */
import { AgentError, messageOf } from "../core/errors.ts";
import { BrokenReply, type WireContext } from "./messages.ts";
import type { Endpoint } from "./providers.ts";

const MAX_REPLY_BYTES = 64 << 20;
const ANTHROPIC_VERSION = "2023-06-01";

function headersFor({ api, workspaceId }: Endpoint, key: string | undefined): Record<string, string> {
  const headers: Record<string, string> = { "content-type": "application/json" };
  if (api !== "messages") return key ? { ...headers, authorization: `Bearer ${key}` } : headers;
  headers["anthropic-version"] = ANTHROPIC_VERSION;
  if (key) headers["x-api-key"] = key;
  if (workspaceId) headers["anthropic-workspace-id"] = workspaceId;
  return headers;
}

function limited(body: ReadableStream<Uint8Array>): ReadableStream<Uint8Array> {
  const reader = body.getReader();
  let size = 0;
  return new ReadableStream({
    async pull(controller): Promise<void> {
      const { value, done } = await reader.read().catch((error) => {
        // Deno reports a connection that breaks as a TypeError, like a fault in our own code.
        throw error instanceof TypeError ? new BrokenReply(messageOf(error)) : error;
      });
      if (done) return controller.close();
      size += value.length;
      if (size <= MAX_REPLY_BYTES) return controller.enqueue(value);
      await reader.cancel();
      throw new AgentError({ goal: "read the model's reply", found: "it is over 64 MiB" });
    },
    cancel: (reason) => reader.cancel(reason),
  });
}

/** Gemini wraps an error in a list, in which the SDKs do not find it. */
function unwrapped(errorText: string): string {
  return errorText.replace(/^\s*\[\s*(\{\s*"error"[^]*\})\s*\]\s*$/, "$1");
}

/** The SDKs' own `fetch` would add headers about this machine and from variables, and would follow redirects. */
export function restrictedFetch(endpoint: Endpoint, key: string | undefined): typeof fetch {
  return async (url, init) => {
    const response = await fetch(url, { ...init, headers: headersFor(endpoint, key), redirect: "manual" });
    if (response.headers.get("server") === "llama.cpp") endpoint.localServer = "llama.cpp";
    const guarded = new Response(response.body && limited(response.body), response);
    return response.status < 400 ? guarded : new Response(unwrapped(await guarded.text()), response);
  };
}

/** The options that the SDKs of OpenAI and of Anthropic both take. */
export function sdkOptions({ endpoint, fetch }: WireContext): {
  baseURL: string;
  defaultQuery: Record<string, string>;
  apiKey: string;
  fetch: typeof globalThis.fetch;
  maxRetries: number;
  timeout: number;
  logLevel: "off";
} {
  const { origin, pathname, searchParams } = new URL(endpoint.url);
  return {
    baseURL: origin + pathname,
    defaultQuery: Object.fromEntries(searchParams),
    apiKey: "set by our fetch",
    fetch,
    maxRetries: 0,
    timeout: endpoint.timeout,
    logLevel: "off",
  };
}
