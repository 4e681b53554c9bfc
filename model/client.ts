/**
 * The client for one model at one endpoint. It retries, and returns a whole reply or throws an explained
 * error.
 */
import { OpenAI } from "openai";
import { sleep } from "../core/deadline.ts";
import { AgentError } from "../core/errors.ts";
import type { TokenBudget } from "../core/model.ts";
import type { ModelSettings } from "../runtime/config/config.ts";
import type { Recorder } from "../runtime/journal/recorder.ts";
import { MODEL_REQUEST } from "../runtime/journal/steps.ts";
import type { Permissions } from "../runtime/permissions.ts";
import type { Secrets } from "../runtime/secrets.ts";
import { classifyError, type Fault, requestGoal } from "./faults.ts";
import type { Message, Reply, Request } from "./messages.ts";
import { type Endpoint, endpointOf } from "./providers.ts";
import { messageTokens, requestTokens } from "./size.ts";
import { chat } from "./wire-chat.ts";
import { responses } from "./wire-responses.ts";
import { textProtocol } from "./wire-text.ts";

export interface RequestOptions {
  signal: AbortSignal;
  /** Counts the request, and refuses it when the budget is spent. */
  budget?: TokenBudget;
  onText?(text: string): void;
  /** Receives the reason why a request is sent again. */
  onNotice?(line: string): void;
}

interface Services {
  permissions: Permissions;
  secrets: Secrets;
  recorder?: Recorder;
}

const BACK_OFF_MS = [500, 1000, 2000, 4000, 8000];
const MAX_WAIT_MS = 120_000;
/** A whole reply may take this many times as long as one silence. */
const MAX_REPLY_TIMEOUTS = 10;
const MAX_REPLY_BYTES = 64 << 20;

function withoutPictures(message: Message): Message {
  if (message.role === "assistant" || !message.pictures?.length) return message;
  return { ...message, pictures: [], text: `${message.text}\n(You cannot see pictures. Use a snapshot.)` };
}

/**
 * Returns a `fetch` that sends only our own headers, follows no redirect and limits the reply's size. The
 * openai package would add headers about this machine and from OPENAI_* variables, and would follow
 * redirects.
 */
function restrictedFetch(key: string | undefined): typeof fetch {
  const headers: Record<string, string> = { "content-type": "application/json" };
  if (key) headers.authorization = `Bearer ${key}`;
  return async (url, init) => {
    const response = await fetch(url, { ...init, headers, redirect: "manual" });
    let size = 0;
    const sizeLimit = new TransformStream<Uint8Array>({
      transform(bytes, controller): void {
        size += bytes.length;
        if (size <= MAX_REPLY_BYTES) controller.enqueue(bytes);
        else controller.error(new AgentError({ goal: "read the model's reply", found: "it is over 64 MiB" }));
      },
    });
    return new Response(response.body?.pipeThrough(sizeLimit), response);
  };
}

export class Model {
  readonly endpoint: Endpoint;
  readonly #client: OpenAI;

  constructor(readonly settings: ModelSettings = {}, private readonly services: Services) {
    this.endpoint = endpointOf(settings);
    const { url, keyEnv, timeout } = this.endpoint;
    const key = keyEnv ? Deno.env.get(keyEnv)?.trim() : undefined;
    if (key) services.secrets.add(key);
    const { origin, pathname, searchParams } = new URL(url);
    this.#client = new OpenAI({
      baseURL: origin + pathname,
      defaultQuery: Object.fromEntries(searchParams),
      apiKey: "set by our fetch",
      fetch: restrictedFetch(key),
      maxRetries: 0,
      timeout,
      logLevel: "off",
    });
  }

  /** A reply is used only when it is whole, so a request that is sent again repeats no action. */
  async ask(request: Request, options: RequestOptions): Promise<Reply> {
    const { permissions, secrets, recorder } = this.services;
    await permissions.require("model", this.endpoint.model);
    options.budget?.check();
    const last = request.messages.at(-1);
    const record = recorder?.call({ name: MODEL_REQUEST }, {
      model: this.endpoint.model,
      said: last?.role === "user" ? last.text : undefined,
    });
    try {
      const reply = await this.#sendWithRetries(request, options);
      reply.usage ??= { input: requestTokens(request), output: messageTokens(reply), cached: 0 };
      options.budget?.replied(reply.usage);
      // Only the names are recorded here, because the arguments may hold a password. Each call gets its own
      // journal row, where its secret arguments are known and masked.
      const calls = reply.calls.map(({ name }) => name);
      await record?.ended("done", { text: reply.text, calls, usage: reply.usage });
      return reply;
    } catch (error) {
      await record?.failed(error);
      throw secrets.redactError(error);
    }
  }

  async #sendWithRetries(request: Request, options: RequestOptions): Promise<Reply> {
    const { endpoint } = this;
    const notify = (line: string): void => options.onNotice?.(this.services.secrets.redact(line));
    const goal = requestGoal(endpoint);
    let failures = 0;
    while (true) {
      const outcome = await this.#send(request, options);
      if ("role" in outcome) return outcome;
      if ("quirks" in outcome) {
        Object.assign(endpoint, outcome.quirks);
        notify(`Asking the model again: ${outcome.found}.`);
        continue;
      }
      const wait = Math.max(0, outcome.wait ?? BACK_OFF_MS[failures]);
      const seconds = `${Math.ceil(wait / 100) / 10} s`;
      failures++;
      if (failures > BACK_OFF_MS.length) {
        throw new AgentError({
          goal,
          found: `${outcome.found}, ${failures} times`,
          hint: "Try again later.",
        });
      }
      if (wait > MAX_WAIT_MS) {
        throw new AgentError({ goal, found: outcome.found, hint: `Try again in ${seconds}, as it asks.` });
      }
      notify(`Asking the model again in ${seconds}: ${outcome.found}.`);
      await sleep(wait, options.signal);
    }
  }

  async #send(request: Request, options: RequestOptions): Promise<Reply | Fault> {
    const { endpoint } = this;
    const api = endpoint.api === "responses" ? responses : chat;
    const wire = endpoint.toolCalls === "text" ? textProtocol(api) : api;
    const silence = new AbortController();
    const signal = AbortSignal.any([options.signal, silence.signal]);
    const onSilence = (): void =>
      silence.abort(
        new AgentError({
          goal: requestGoal(endpoint),
          found: `it was silent for ${endpoint.timeout} ms`,
          hint: "See that it works, or raise model.timeout_ms.",
          code: "timeout",
        }),
      );
    let timer = setTimeout(onSilence, endpoint.timeout);
    const maxMs = endpoint.timeout * MAX_REPLY_TIMEOUTS;
    const started = performance.now();
    const onText = (text: string): void => {
      if (performance.now() - started > maxMs) {
        silence.abort(
          new AgentError({
            goal: requestGoal(endpoint),
            found: `its reply had not ended after ${maxMs / 1000} s`,
            hint: "The model may be repeating itself. If it is only slow, raise model.timeout_ms.",
            code: "timeout",
          }),
        );
      }
      clearTimeout(timer);
      timer = setTimeout(onSilence, endpoint.timeout);
      if (text) options.onText?.(text);
    };
    const messages = endpoint.images ? request.messages : request.messages.map(withoutPictures);
    try {
      const reply = await wire({ ...request, messages }, { client: this.#client, endpoint, signal, onText });
      signal.throwIfAborted();
      return reply ?? { found: "its stream ended before the reply did" };
    } catch (error) {
      signal.throwIfAborted();
      if (error instanceof AgentError) throw error;
      return classifyError(error, endpoint);
    } finally {
      clearTimeout(timer);
    }
  }
}
