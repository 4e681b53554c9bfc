/** One connection to an MCP server: its requests, and the errors that explain their failures. */
import {
  OAuthError,
  ProtocolError,
  type RequestOptions,
  SdkError,
  SdkErrorCode,
  SseError,
  type Tool as SdkTool,
} from "@modelcontextprotocol/client";
import { PromptSchema, ResourceSchema, ToolSchema } from "@modelcontextprotocol/core";
import { z } from "zod";
import { Deadline } from "../../core/deadline.ts";
import { AgentError, messageOf } from "../../core/errors.ts";
import { printable, quote, shellWord } from "../../core/text.ts";
import type { McpServer } from "../../runtime/config/config.ts";
import type { PluginContent, PluginResult } from "../../tools/results.ts";
import type { ToolDefinition } from "../plugin.ts";
import { httpStatusOf, Link, type LinkOptions } from "./link.ts";

type ListKind = "tools" | "resources" | "prompts";

const MAX_PAGES = 200;
const MAX_ITEMS = 10_000;
const MAX_INSTRUCTIONS_LENGTH = 2000;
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

export interface ConnectionOptions extends LinkOptions {
  onNotice(line: string): void;
}

function textOf(parts: { text?: string }[]): string {
  return parts.flatMap(({ text }) => text ?? []).join("\n");
}

function isTimeout(error: unknown): boolean {
  return error instanceof SdkError && error.code === SdkErrorCode.RequestTimeout;
}

/** Whether the server has answered, although with an error or with something that cannot be used. */
function isAnswer(error: unknown): boolean {
  const unusable = [SdkErrorCode.InvalidResult, SdkErrorCode.CapabilityNotSupported];
  return error instanceof ProtocolError || error instanceof SdkError && unusable.includes(error.code);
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
  readonly #link: Link;
  readonly #name: string;
  /** The tools as they were last listed. Their schemas say which arguments go into headers too. */
  #tools = new Map<string, SdkTool>();
  /** Why the connection has ended. It is undefined while the connection is alive. */
  #closeReason?: string;
  #closing?: Promise<void>;

  /** The server's variables are already filled in. */
  constructor(private readonly server: McpServer, private readonly options: ConnectionOptions) {
    this.#name = quote(server.name);
    this.#link = new Link(server, options);
  }

  /** What the server says about the use of its tools. */
  get instructions(): string | undefined {
    return this.#link.client.getInstructions()?.slice(0, MAX_INSTRUCTIONS_LENGTH).toWellFormed();
  }

  get alive(): boolean {
    return this.#closeReason === undefined;
  }

  async open(signal: AbortSignal): Promise<void> {
    try {
      signal.throwIfAborted();
      const connected = this.#connect().then(() => true);
      if (!await new Deadline(this.options.timeout, signal).race(connected)) {
        throw new SdkError(SdkErrorCode.RequestTimeout, "No answer");
      }
    } catch (error) {
      const cause = this.#describeFailure(error);
      await this.close();
      signal.throwIfAborted();
      const { keys, location } = describeSettings(this.server);
      throw new AgentError({
        goal: `start the plugin ${this.#name}`,
        found: cause,
        hint: [`Check its ${keys}.`, this.#signInHint(error)].filter(Boolean).join(" "),
        details: [`  ${location}`, this.#stderrDetails()].filter(Boolean).join("\n"),
      });
    }
  }

  async tools(signal: AbortSignal): Promise<ToolDefinition[]> {
    const tools = await this.#list("tools", ToolSchema.omit({ outputSchema: true }), signal);
    this.#tools = new Map(tools.map((tool) => [tool.name, tool as SdkTool]));
    return [...this.#tools.values()].map(({ name, description, inputSchema, annotations }) => {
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
    this.#closing ??= Promise.resolve().then(() => this.#link.close());
    return this.#closing;
  }

  async #connect(): Promise<void> {
    const link = this.#link;
    await link.open();
    link.onEnd = (reason) => this.close(reason);
    this.#closeReason ??= link.endReason;
    if (this.server.type !== "stdio") this.#closeWhenStreamBreaks();
    link.client.setNotificationHandler("notifications/tools/list_changed", () => {
      this.toolsVersion++;
    });
    // From the revision 2026-07-28 on, a server sends only the notifications that it was asked for.
    if (this.#isModern && link.client.getServerCapabilities()?.tools?.listChanged) {
      await link.client.listen({ toolsListChanged: true }, { timeout: this.options.timeout }).catch(
        (error) => {
          if (!isAnswer(error)) throw error;
        },
      );
    }
  }

  get #isModern(): boolean {
    return this.#link.client.getProtocolEra() === "modern";
  }

  #signInHint(error: unknown): string | undefined {
    const needsSignIn = httpStatusOf(error) === 401 || error instanceof OAuthError;
    return needsSignIn ? `To sign in, run "agent plugin login ${shellWord(this.server.name)}".` : undefined;
  }

  #send(method: string, params: Record<string, unknown>, options: RequestOptions): Promise<unknown> {
    const { client } = this.#link;
    if (!this.#isModern || method !== "tools/call") {
      return client.request({ method, params }, z.looseObject({}), options);
    }
    const call = params as { name: string };
    return client.callTool(call, { ...options, toolDefinition: this.#tools.get(call.name) });
  }

  /** Over HTTP, the SDK only reports a broken stream and lets the pending calls run into their timeouts. */
  #closeWhenStreamBreaks(): void {
    let probing = false;
    const { client } = this.#link;
    client.onerror = (error: Error): void => {
      if (error instanceof SseError) {
        this.close("the connection broke");
        return;
      }
      if (probing || !this.alive || !/disconnected/.test(error.message)) return;
      probing = true;
      const options = { timeout: this.options.timeout };
      (this.#isModern ? client.discover(options) : client.ping(options)).catch((failure: unknown) => {
        if (!isAnswer(failure) && !isTimeout(failure)) this.close("the connection broke");
      }).finally(() => {
        probing = false;
      });
    };
  }

  #stderrDetails(): string | undefined {
    const text = this.#link.stderr();
    return text ? `  its stderr ends:\n${printable(text).replace(/^/gm, "  | ")}` : undefined;
  }

  #describeFailure(error: unknown): string {
    const endReason = this.#closeReason ?? this.#link.endReason;
    if (endReason) return endReason;
    if (isTimeout(error)) {
      return `it gave no answer in ${this.options.timeout} ms ("mcp_timeout_ms" in the config)`;
    }
    if (httpStatusOf(error) >= 300) return `it answered with HTTP status ${httpStatusOf(error)}`;
    const detail = error instanceof Error && error.cause ? `: ${messageOf(error.cause)}` : "";
    // The address may have a key in its query.
    const text = (messageOf(error) + detail).replace(/(https?:\/\/[^\s?]*)\?[^\s)]*/g, "$1");
    return `${error instanceof ProtocolError ? "it answered" : "it failed with"} ${quote(text, 2000)}`;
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
      answer = await this.#send(method, params, {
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
      if (isAnswer(error) && this.alive && !timedOut) throw new AgentError({ goal, found });
      if (!timedOut) await this.close(found);
      const hint = method === "tools/call"
        ? "The call may have taken effect and was not repeated; check before you call again."
        : "Try again.";
      throw new AgentError({
        goal,
        found,
        hint: this.#signInHint(error) ?? hint,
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
    if (!this.#link.client.getServerCapabilities()?.[kind]) return [];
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
