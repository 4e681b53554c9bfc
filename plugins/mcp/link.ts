/** Opens the transport to an MCP server, and agrees with the server on a revision of the protocol. */
import {
  Client,
  type JSONRPCMessage,
  type OAuthClientProvider,
  SdkHttpError,
  SSEClientTransport,
  SseError,
  StreamableHTTPClientTransport,
  type Transport,
  UnauthorizedError,
  UnsupportedProtocolVersionError,
  type VersionNegotiationOptions,
} from "@modelcontextprotocol/client";
import { Deadline } from "../../core/deadline.ts";
import { messageOf } from "../../core/errors.ts";
import type { McpServer } from "../../runtime/config/config.ts";
import { messagesIn } from "./framing.ts";
import { type ServerProcess, startProcess } from "./process.ts";
import manifest from "../../deno.json" with { type: "json" };

export interface LinkOptions {
  /** Milliseconds that a request may go without an answer or progress. */
  timeout: number;
  /** The variables that a started server inherits. */
  env: Record<string, string>;
  authProvider?: OAuthClientProvider;
}

const NEWEST_REVISION = "2026-07-28";
/** Some older servers never answer the question about their revisions, so they get only this long for it. */
const PROBE_TIMEOUT_MS = 2000;
const CLOSE_TIMEOUT_MS = 1000;

/** Returns 0 for an error that has no HTTP status. */
export function httpStatusOf(error: unknown): number {
  if (error instanceof UnauthorizedError) return 401;
  if (error instanceof SdkHttpError) return error.status;
  return error instanceof SseError ? error.code ?? 0 : 0;
}

/** Whether a server has refused the older handshake because it speaks only newer revisions. */
function wantsNewerRevision(error: unknown): boolean {
  return error instanceof UnsupportedProtocolVersionError || httpStatusOf(error) === 400;
}

/** One try at a connection, with its own process. */
interface Attempt {
  client: Client;
  transport?: Transport;
  process?: ServerProcess;
  /** Why the server's process or its output has ended. */
  endReason?: string;
}

export class Link {
  /** Called when the server's process ends, or sends what cannot be read. */
  onEnd?: (reason: string) => void;
  #attempt?: Attempt;
  #isClosed = false;

  /** The server's variables are already filled in. */
  constructor(private readonly server: McpServer, private readonly options: LinkOptions) {}

  get client(): Client {
    return this.#attempt!.client;
  }

  get endReason(): string | undefined {
    return this.#attempt?.endReason;
  }

  stderr(): string | undefined {
    return this.#attempt?.process?.stderr();
  }

  /**
   * Asks for the newest revision first. An older server may exit, stay silent or fail at that question, so any
   * failure is followed by the older handshake.
   */
  async open(): Promise<void> {
    if (this.server.type === "sse") return await this.#connect({ mode: "legacy" }, "sse");
    try {
      return await this.#connect({ mode: "auto", probe: { timeoutMs: PROBE_TIMEOUT_MS } });
    } catch (error) {
      if (httpStatusOf(error) === 401) throw error;
    }
    try {
      await this.#connect({ mode: "legacy" });
    } catch (error) {
      const failAsBefore = (): Promise<never> => Promise.reject(error);
      // A new server may have started too slowly for the first question.
      if (wantsNewerRevision(error)) {
        return await this.#connect({ mode: { pin: NEWEST_REVISION } }).catch(failAsBefore);
      }
      // A pasted config seldom says that its server speaks only the older SSE transport.
      if (![404, 405].includes(httpStatusOf(error))) throw error;
      await this.#connect({ mode: "legacy" }, "sse").catch((sseError) =>
        httpStatusOf(sseError) === 401 ? Promise.reject(sseError) : failAsBefore()
      );
    }
  }

  /** Exchanges the code with which the browser has returned for tokens. */
  finishSignIn(query: URLSearchParams): Promise<void> {
    const { url, headers } = this.server as McpServer & { type: "http" };
    const options = { requestInit: { headers }, authProvider: this.options.authProvider };
    return new StreamableHTTPClientTransport(new URL(url), options).finishAuth(query);
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#endAttempt();
  }

  async #endAttempt(): Promise<void> {
    const { client, transport, process } = this.#attempt ?? {};
    if (transport instanceof StreamableHTTPClientTransport) {
      await new Deadline(CLOSE_TIMEOUT_MS).race(transport.terminateSession().catch(() => {}));
    }
    await client?.close();
    await transport?.close();
    await process?.close();
  }

  async #connect(versionNegotiation: VersionNegotiationOptions, kind?: "sse"): Promise<void> {
    const { server, options: { timeout, env, authProvider } } = this;
    await this.#endAttempt();
    if (this.#isClosed) throw new Error("the connection was closed");
    const attempt: Attempt = {
      client: new Client({ name: "deskhand", version: manifest.version }, { versionNegotiation }),
    };
    this.#attempt = attempt;
    if (server.type === "stdio") {
      attempt.process = startProcess({ ...server, env: { ...env, ...server.env } });
      attempt.transport = this.#stdioTransport(attempt, attempt.process);
    } else {
      const settings = [new URL(server.url), {
        requestInit: { headers: server.headers },
        authProvider,
      }] as const;
      attempt.transport = kind === "sse"
        ? new SSEClientTransport(...settings)
        : new StreamableHTTPClientTransport(...settings);
    }
    await attempt.client.connect(attempt.transport, { timeout });
  }

  /**
   * Returns our own stdio transport. The SDK's hangs on output that is not JSON, and leaves grandchildren
   * running.
   */
  #stdioTransport(attempt: Attempt, process: ServerProcess): Transport {
    const end = (reason: string): void => {
      attempt.endReason ??= reason;
      if (attempt === this.#attempt) this.onEnd?.(reason);
      transport.onclose?.();
    };
    const read = async (): Promise<void> => {
      for await (const message of messagesIn(process.output)) {
        transport.onmessage?.(message as JSONRPCMessage);
      }
      await process.close();
    };
    const transport: Transport & { pid: null; stderr: null } = {
      // By these two properties the SDK knows a child process, whose silence marks an older server.
      pid: null,
      stderr: null,
      start: (): Promise<void> => {
        const reading = read().catch((error) => end(messageOf(error)));
        process.ended.then(async (exitReason) => {
          await new Deadline(CLOSE_TIMEOUT_MS).race(reading);
          end(exitReason);
        });
        return Promise.resolve();
      },
      // A broken pipe means that the server is ending, and its exit status makes a better error.
      send: (message) => process.write(`${JSON.stringify(message)}\n`).catch(() => process.close()),
      close: () => Promise.resolve(transport.onclose?.()),
    };
    return transport;
  }
}
