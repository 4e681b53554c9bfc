/** The `fetch` of scripts, whose requests the host checks and makes. */
import { AgentError } from "../../core/errors.ts";
import type { FetchResult } from "../../tools/net.ts";
import type { CallTool } from "../../tools/signatures.ts";

interface FetchOptions {
  method?: string;
  headers?: HeadersInit;
  body?: unknown;
  redirect?: RequestRedirect;
  timeout?: number;
}

/** The bytes of a body, and the content type that it implies. */
function encodeBody(body: unknown): [Uint8Array?, string?] {
  const utf8 = (): Uint8Array => new TextEncoder().encode(String(body));
  if (body === undefined || body === null) return [];
  if (typeof body === "string") return [utf8(), "text/plain;charset=UTF-8"];
  if (body instanceof URLSearchParams) return [utf8(), "application/x-www-form-urlencoded;charset=UTF-8"];
  if (body instanceof ArrayBuffer) return [new Uint8Array(body)];
  if (ArrayBuffer.isView(body)) return [new Uint8Array(body.buffer, body.byteOffset, body.byteLength)];
  throw new AgentError({
    goal: "fetch",
    found: "the body is not text, bytes or URLSearchParams",
    hint: "Use JSON.stringify.",
  });
}

/** Reads each field of the result only when the script does, since a resumed run may lack some. */
function toResponse(result: FetchResult): object {
  const text = (): Promise<string> => Promise.try(() => new TextDecoder().decode(result.body));
  let headers: Headers | undefined;
  return {
    get url(): string {
      return result.url;
    },
    get status(): number {
      return result.status;
    },
    get statusText(): string {
      return result.statusText;
    },
    get redirected(): boolean {
      return result.redirected;
    },
    get ok(): boolean {
      return result.status >= 200 && result.status < 300;
    },
    get headers(): Headers {
      headers ??= new Headers(result.headers);
      return headers;
    },
    text,
    json: async (): Promise<unknown> => JSON.parse(await text()),
    bytes: (): Promise<Uint8Array> => Promise.try(() => result.body.slice()),
    arrayBuffer: (): Promise<ArrayBufferLike> => Promise.try(() => result.body.slice().buffer),
  };
}

/** The runtime's own `Response` is kept from scripts: its streams lead to an `EventTarget`. */
export function createFetch(call: CallTool): (url: string | URL, options?: FetchOptions) => Promise<object> {
  return async (url, options = {}) => {
    const method = (options.method ?? "GET").toUpperCase();
    const [body, type] = encodeBody(options.body);
    const headers = new Headers(options.headers);
    if (type && !headers.has("content-type")) headers.set("content-type", type);
    const { redirect, timeout } = options;
    const request = {
      url: String(url),
      headers: Object.fromEntries(headers),
      redirect,
      timeout,
    };
    if (method !== "GET" && method !== "HEAD") {
      return toResponse(await call("net_send", { ...request, method, body }));
    }
    if (body) {
      throw new AgentError({
        goal: "fetch",
        found: `a ${method} request cannot have a body`,
        hint: "Use POST.",
      });
    }
    return toResponse(await call("net_get", { ...request, method }));
  };
}
