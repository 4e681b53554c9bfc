/** One connection to an MCP server. All of the SDK's client side stays behind this file. */
// @ts-types="@modelcontextprotocol/sdk/client/index"
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
// @ts-types="@modelcontextprotocol/sdk/client/sse"
import { SSEClientTransport, SseError } from "@modelcontextprotocol/sdk/client/sse.js";
// @ts-types="@modelcontextprotocol/sdk/client/streamableHttp"
import {
  StreamableHTTPClientTransport,
  StreamableHTTPError,
} from "@modelcontextprotocol/sdk/client/streamableHttp.js";
// @ts-types="@modelcontextprotocol/sdk/types"
import {
  ErrorCode,
  type JSONRPCMessage,
  McpError,
  PromptSchema,
  ResourceSchema,
  ResultSchema,
  ToolListChangedNotificationSchema,
  ToolSchema,
} from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import { Deadline } from "../../core/deadline.ts";
import { AgentError, messageOf } from "../../core/errors.ts";
import { printable, quote } from "../../core/text.ts";
import type { McpServer } from "../../runtime/config/config.ts";
import type { PluginContent, PluginResult } from "../../tools/results.ts";
import type { ToolDefinition } from "../plugin.ts";
import { messagesIn } from "./framing.ts";
import { type ServerProcess, startProcess } from "./process.ts";
import manifest from "../../deno.json" with { type: "json" };

type Transport = Parameters<Client["connect"]>[0];
type ListKind = "tools" | "resources" | "prompts";

const MAX_PAGES = 200;
const MAX_ITEMS = 10_000;
const CLOSE_TIMEOUT_MS = 1000;
/** A request that reports progress may take this many times as long as one that is silent. */
const MAX_REQUEST_TIMEOUTS = 30;

const part = z.looseObject({ text: z.string().optional() });
const toolResult = z.looseObject({
  content: z.array(part).default([]),
  structuredContent: z.unknown().optional(),
  isError: z.boolean().nullish(),
});
const page = z.looseObject({ nextCursor: z.string().nullish() });
const resource = z.looseObject({ contents: z.array(part) });
const prompt = z.looseObject({ messages: z.array(z.looseObject({ role: z.string(), content: part })) });

export interface ConnectionOptions {
  /** Milliseconds that a request may go without an answer or progress. */
  timeout: number;
  /** The variables that a started server inherits. */
  env: Record<string, string>;
  onNotice(line: string): void;
}

function textOf(parts: { text?: string }[]): string {
  return parts.flatMap(({ text }) => text ?? []).join("\n");
}

/** Returns 0 for an error that has no HTTP status. */
function httpStatusOf(error: unknown): number {
  if (error instanceof StreamableHTTPError || error instanceof SseError) return error.code ?? 0;
  return 0;
}

function isTimeout(error: unknown): boolean {
  return error instanceof McpError && error.code === ErrorCode.RequestTimeout;
}

/** Returns the settings to check when a server does not start, and a line on where the server is. */
function describeSettings(server: McpServer): { keys: string; location: string } {
  if (server.type === "stdio") {
    const command = printable([server.command, ...server.args].join(" "));
    return { keys: `"command", "args" and "cwd"`, location: `command: ${command}` };
  }
  const withoutCredentials = server.url.replace(/(?<=\/\/)[^/]*@|[?#].*/g, "");
  return { keys: `"url" and "headers"`, location: `address: ${withoutCredentials}` };
}

export class Connection {
  /** Grows whenever the server says that its tools have changed. */
  toolsVersion = 0;
  readonly #client = new Client({ name: "deskhand", version: manifest.version });
  readonly #name: string;
  #process?: ServerProcess;
  #transport?: Transport;
  /** Why the connection has ended. It is undefined while the connection is alive. */
  #closeReason?: string;
  #closing?: Promise<void>;

  /** The server's variables are already filled in. */
  constructor(private readonly server: McpServer, private readonly options: ConnectionOptions) {
    this.#name = quote(server.name);
    this.#client.setNotificationHandler(ToolListChangedNotificationSchema, () => {
      this.toolsVersion++;
    });
  }

  get alive(): boolean {
    return this.#closeReason === undefined;
  }

  async open(signal: AbortSignal): Promise<void> {
    try {
      signal.throwIfAborted();
      const connected = this.#connect().then(() => true);
      if (!await new Deadline(this.options.timeout, signal).race(connected)) {
        throw new McpError(ErrorCode.RequestTimeout, "No answer");
      }
      if (!this.#process) this.#closeWhenStreamBreaks();
    } catch (error) {
      const cause = this.#describeFailure(error);
      await this.close();
      signal.throwIfAborted();
      const { keys, location } = describeSettings(this.server);
      throw new AgentError({
        goal: `start the plugin ${this.#name}`,
        found: cause,
        hint: `Check its ${keys}.`,
        details: [`  ${location}`, this.#stderrDetails()].filter(Boolean).join("\n"),
      });
    }
  }

  async tools(signal: AbortSignal): Promise<ToolDefinition[]> {
    const tools = await this.#list("tools", ToolSchema.omit({ outputSchema: true }), signal);
    const byName = new Map(tools.map((tool) => [tool.name, tool]));
    return [...byName.values()].map(({ name, description, inputSchema, annotations }) => {
      const definition: ToolDefinition = { name, inputSchema };
      if (description) definition.description = description;
      if (annotations) definition.annotations = annotations;
      return definition;
    });
  }

  resources(signal: AbortSignal): Promise<object[]> {
    return this.#list("resources", ResourceSchema, signal);
  }

  prompts(signal: AbortSignal): Promise<object[]> {
    return this.#list("prompts", PromptSchema, signal);
  }

  async call(name: string, args: unknown, signal: AbortSignal): Promise<PluginResult> {
    const goal = `call ${quote(name)}`;
    const result = await this.#request(goal, "tools/call", { name, arguments: args }, toolResult, signal);
    const { content, structuredContent: data } = result;
    const text = textOf(content);
    if (result.isError) {
      throw new AgentError({
        goal: `${goal} of the plugin ${this.#name}`,
        found: `it answered ${quote(text, 4000)}`,
      });
    }
    const pluginResult: PluginResult = { text, content: content as PluginContent[] };
    if (data !== undefined) pluginResult.data = data;
    return pluginResult;
  }

  async readResource(uri: string, signal: AbortSignal): Promise<object> {
    const { contents } = await this.#request(
      `read ${quote(uri)}`,
      "resources/read",
      { uri },
      resource,
      signal,
    );
    return { text: textOf(contents), contents };
  }

  async prompt(name: string, args: object, signal: AbortSignal): Promise<object> {
    const goal = `get the prompt ${quote(name)}`;
    const { messages } = await this.#request(goal, "prompts/get", { name, arguments: args }, prompt, signal);
    return { text: textOf(messages.map(({ content }) => content)), messages };
  }

  close(reason = "the connection was closed"): Promise<void> {
    this.#closeReason ??= reason;
    // Closing the client may call this method again, so the work starts only after `#closing` is set.
    this.#closing ??= Promise.resolve().then(async () => {
      if (this.#transport instanceof StreamableHTTPClientTransport) {
        await new Deadline(CLOSE_TIMEOUT_MS).race(this.#transport.terminateSession().catch(() => {}));
      }
      await this.#client.close();
      await this.#process?.close();
    });
    return this.#closing;
  }

  async #connect(): Promise<void> {
    const { server, options: { timeout, env } } = this;
    const connectOver = (transport: Transport): Promise<void> => {
      this.#transport = transport;
      return this.#client.connect(transport, { timeout });
    };
    if (server.type === "stdio") {
      this.#process = startProcess({ ...server, env: { ...env, ...server.env } });
      return await connectOver(this.#stdioTransport(this.#process));
    }
    const settings = [new URL(server.url), { requestInit: { headers: server.headers } }] as const;
    if (server.type === "sse") return await connectOver(new SSEClientTransport(...settings));
    try {
      await connectOver(new StreamableHTTPClientTransport(...settings));
    } catch (error) {
      // A pasted config seldom says that its server speaks only the older SSE transport, so that is tried
      // next.
      if (![404, 405].includes(httpStatusOf(error)) || !this.alive) throw error;
      await this.#client.close();
      await connectOver(new SSEClientTransport(...settings)).catch(() => Promise.reject(error));
    }
  }

  /**
   * Returns our own stdio transport. The SDK's hangs on output that is not JSON, and leaves grandchildren
   * running.
   */
  #stdioTransport(process: ServerProcess): Transport {
    const read = async (): Promise<void> => {
      for await (const message of messagesIn(process.output)) {
        transport.onmessage?.(message as JSONRPCMessage);
      }
      await process.close();
    };
    const transport: Transport = {
      start: (): Promise<void> => {
        const reading = read().catch((error) => {
          // The close is not awaited, so that `reading` ends at once.
          this.close(messageOf(error));
        });
        process.ended.then(async (exitReason) => {
          await new Deadline(CLOSE_TIMEOUT_MS).race(reading);
          await this.close(exitReason);
        });
        return Promise.resolve();
      },
      // A broken pipe means that the server is ending, and its exit status makes a better error.
      send: (message) => process.write(`${JSON.stringify(message)}\n`).catch(() => process.close()),
      close: () => Promise.resolve(transport.onclose?.()),
    };
    return transport;
  }

  /** Over HTTP, the SDK only reports a broken stream and lets the pending calls run into their timeouts. */
  #closeWhenStreamBreaks(): void {
    let probing = false;
    this.#client.onerror = (error: Error): void => {
      if (error instanceof SseError) {
        this.close("the connection broke");
        return;
      }
      if (probing || !this.alive || !/disconnected/.test(error.message)) return;
      probing = true;
      this.#client.ping({ timeout: this.options.timeout }).catch((failure: unknown) => {
        if (!(failure instanceof McpError)) this.close("the connection broke");
      }).finally(() => {
        probing = false;
      });
    };
  }

  #stderrDetails(): string | undefined {
    const text = this.#process?.stderr();
    return text ? `  its stderr ends:\n${printable(text).replace(/^/gm, "  | ")}` : undefined;
  }

  #describeFailure(error: unknown): string {
    if (this.#closeReason) return this.#closeReason;
    if (isTimeout(error)) {
      return `it gave no answer in ${this.options.timeout} ms ("mcp_timeout_ms" in the config)`;
    }
    if (httpStatusOf(error) >= 300) return `it answered with HTTP status ${httpStatusOf(error)}`;
    const detail = error instanceof Error && error.cause ? `: ${messageOf(error.cause)}` : "";
    // The address may have a key in its query.
    const text = (messageOf(error) + detail).replace(/(https?:\/\/[^\s?]*)\?[^\s)]*/g, "$1");
    return `${error instanceof McpError ? "it answered" : "it failed with"} ${quote(text, 2000)}`;
  }

  async #request<Shape extends z.ZodType>(
    action: string,
    method: string,
    params: Record<string, unknown>,
    shape: Shape,
    signal: AbortSignal,
  ): Promise<z.output<Shape>> {
    const goal = `${action} of the plugin ${this.#name}`;
    // The SDK never removes its listener from a signal, and would cancel requests that have long finished.
    const pending = new AbortController();
    const cancel = (): void => pending.abort(signal.reason);
    signal.throwIfAborted();
    signal.addEventListener("abort", cancel);
    const started = performance.now();
    const maxMs = this.options.timeout * MAX_REQUEST_TIMEOUTS;
    const tooLong = `it still only reported progress after ${
      maxMs / 1000
    } s (${MAX_REQUEST_TIMEOUTS} times "mcp_timeout_ms" in the config)`;
    let answer: unknown;
    try {
      answer = await this.#client.request({ method, params }, ResultSchema, {
        signal: pending.signal,
        timeout: this.options.timeout,
        resetTimeoutOnProgress: true,
        onprogress: (
          { progress, total, message }: { progress: number; total?: number; message?: string },
        ) => {
          if (performance.now() - started > maxMs) pending.abort(tooLong);
          const count = total ? `${progress}/${total}` : progress;
          const note = message ? ` ${quote(message)}` : "";
          this.options.onNotice(`[PROGRESS] ${this.#name} ${count}${note}`);
        },
      });
    } catch (error) {
      signal.throwIfAborted();
      const found = pending.signal.aborted ? tooLong : this.#describeFailure(error);
      const timedOut = pending.signal.aborted || isTimeout(error);
      // A server that answers with an error still works, and one that is only slow keeps its connection.
      if (error instanceof McpError && this.alive && !timedOut) throw new AgentError({ goal, found });
      if (!timedOut) await this.close(found);
      const hint = method === "tools/call"
        ? "The call may have taken effect and was not repeated; check before you call again."
        : "Try again.";
      throw new AgentError({
        goal,
        found,
        hint,
        details: this.#stderrDetails(),
        code: timedOut ? "timeout" : "failed",
      });
    } finally {
      signal.removeEventListener("abort", cancel);
    }
    const parsed = shape.safeParse(answer);
    if (parsed.success) return parsed.data;
    const found = `its answer is malformed (${quote(z.prettifyError(parsed.error))})`;
    throw new AgentError({ goal, found, hint: "Update the server." });
  }

  /** Reads every page of a list, and leaves out the malformed items. */
  async #list<Item>(kind: ListKind, shape: z.ZodType<Item>, signal: AbortSignal): Promise<Item[]> {
    if (!this.#client.getServerCapabilities()?.[kind]) return [];
    const items: Item[] = [];
    const cursors = new Set<string>();
    let params = {};
    while (true) {
      const answer = await this.#request(`list the ${kind}`, `${kind}/list`, params, page, signal);
      for (const item of [answer[kind] ?? []].flat()) {
        const parsed = shape.safeParse(item);
        if (parsed.success) items.push(parsed.data);
        else {
          const name = quote(String((item as { name?: unknown } | null)?.name));
          const place = quote(parsed.error.issues[0].path.join("."));
          this.options.onNotice(`Left out ${name} from the ${kind} of ${this.#name}: ${place} is malformed.`);
        }
      }
      const cursor = answer.nextCursor;
      if (!cursor && items.length <= MAX_ITEMS) return items;
      if (!cursor || cursors.has(cursor) || cursors.size >= MAX_PAGES || items.length >= MAX_ITEMS) {
        this.options.onNotice(`Left out the rest of the ${kind} of ${this.#name}: the list does not end.`);
        return items.slice(0, MAX_ITEMS);
      }
      cursors.add(cursor);
      params = { cursor };
    }
  }
}
