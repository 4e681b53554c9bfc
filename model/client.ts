/**
 * The client for one model at one endpoint. It retries, and returns a whole reply or throws an explained
 * error.
 */
import { sleep } from "../core/deadline.ts";
import { AgentError } from "../core/errors.ts";
import type { TokenBudget } from "../core/model.ts";
import type { ModelSettings } from "../runtime/config/config.ts";
import type { Recorder } from "../runtime/journal/recorder.ts";
import { MODEL_REQUEST } from "../runtime/journal/steps.ts";
import type { Permissions } from "../runtime/permissions.ts";
import type { Secrets } from "../runtime/secrets.ts";
import { classifyError, ContextOverflow, type Fault, MISSING, requestGoal } from "./faults.ts";
import { restrictedFetch } from "./http.ts";
import { factsOfLocalServer } from "./local-server.ts";
import type { Message, Reply, Request, Wire } from "./messages.ts";
import { withForeignTurnsRetold } from "./plain-turns.ts";
import { costOf } from "./prices.ts";
import { type Endpoint, endpointOf, PROVIDERS } from "./providers.ts";
import { messageTokens, requestTokens } from "./size.ts";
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
/** Rate limits count by the minute, so these waits add up to more than one. */
const RATE_LIMIT_BACK_OFF_MS = [1000, 4000, 10_000, 20_000, 30_000];
const MAX_WAIT_MS = 120_000;
/** A whole reply may take this many times as long as one silence. */
const MAX_REPLY_TIMEOUTS = 10;
/** Besides its first request, a task needs a context of this many tokens for its results and replies. */
const WORKING_ROOM_TOKENS = { small: 1500, other: 4000 };

/** Each SDK is loaded only for a model that needs it. */
const WIRES: Record<Endpoint["api"], () => Promise<Wire>> = {
  chat: async () => (await import("./wire-chat.ts")).chat,
  responses: async () => (await import("./wire-responses.ts")).responses,
  messages: async () => (await import("./wire-messages.ts")).anthropicMessages,
};

function withoutPictures(message: Message): Message {
  if (message.role === "assistant" || !hasPictures(message)) return message;
  return { ...message, pictures: [], text: `${message.text}\n(You cannot see pictures. Use a snapshot.)` };
}

function hasPictures(message: Message): boolean {
  return message.role !== "assistant" && Boolean(message.pictures?.length);
}

export class Model {
  #settings!: ModelSettings;
  #endpoint!: Endpoint;
  #fetch!: typeof fetch;
  #hasAskedServer = false;
  /** The context of an Ollama, which cuts a longer request and does not refuse it. */
  #silentLimit?: number;

  constructor(settings: ModelSettings = {}, private readonly services: Services) {
    this.use(settings);
  }

  get settings(): ModelSettings {
    return this.#settings;
  }

  /** It changes as requests show what the model lacks. */
  get endpoint(): Endpoint {
    return this.#endpoint;
  }

  /** Switches to other settings. Settings that cannot be used throw, and change nothing. */
  use(settings: ModelSettings): void {
    const endpoint = endpointOf(settings);
    const key = endpoint.keyEnv ? Deno.env.get(endpoint.keyEnv)?.trim() : undefined;
    if (key) this.services.secrets.add(key);
    this.#settings = settings;
    this.#endpoint = endpoint;
    this.#fetch = restrictedFetch(endpoint, key);
    this.#hasAskedServer = false;
    this.#silentLimit = undefined;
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
      reply.usage.cost ??= costOf(reply.usage, this.endpoint, this.settings.prices);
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
    // llama-server can be asked at once, which saves a request.
    if (endpoint.localServer === "llama.cpp") await this.#checkWithServer(request, options.signal);
    while (true) {
      this.#refuseIfTooLong(requestTokens(request), this.#silentLimit);
      let outcome = await this.#send(request, options);
      if ("role" in outcome) outcome = await this.#checkWithServer(request, options.signal) ?? outcome;
      if ("role" in outcome) return outcome;
      if ("quirks" in outcome) {
        Object.assign(endpoint, outcome.quirks);
        notify(`Asking the model again: ${outcome.found}.`);
        continue;
      }
      const wait = Math.max(
        0,
        outcome.wait ?? (outcome.isRateLimit ? RATE_LIMIT_BACK_OFF_MS : BACK_OFF_MS)[failures],
      );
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

  #refuseIfTooLong(tokens: number, limit: number | undefined): void {
    if (limit === undefined || tokens <= limit) return;
    throw new ContextOverflow({
      goal: requestGoal(this.endpoint),
      found:
        `Ollama gives it a context of ${limit} tokens and drops the rest, and about ${tokens} are needed`,
      hint:
        `${PROVIDERS.ollama.contextHint}, or grant fewer tools, or set "tool_list": "short" in the config's "model".`,
      code: "usage",
    });
  }

  /** Learns what a local server drops of a request. Returns why a reply to that request is of no use, if it is. */
  async #checkWithServer(request: Request, signal: AbortSignal): Promise<Fault | undefined> {
    const { endpoint, settings } = this;
    if (!endpoint.localServer || this.#hasAskedServer) return undefined;
    const facts = await factsOfLocalServer({ endpoint, fetch: this.#fetch, signal });
    if (facts.contextTokens) {
      endpoint.contextTokens = Math.min(facts.contextTokens, settings.contextTokens ?? Infinity);
    }
    const lostPictures = facts.seesPictures === false && endpoint.images &&
      request.messages.some(hasPictures);
    if (facts.seesPictures === false) endpoint.images = false;
    const messages = endpoint.images ? request.messages : request.messages.map(withoutPictures);
    const room = request.tools.length ? WORKING_ROOM_TOKENS[endpoint.isSmall ? "small" : "other"] : 0;
    const needed = Math.max(
      requestTokens({ ...request, messages }),
      requestTokens({ ...request, messages: messages.slice(0, 1) }) + room,
    );
    const limit = endpoint.localServer === "ollama" ? facts.contextTokens : undefined;
    // After a refusal, or no answer, the server is asked again, since the user may restart it during a chat.
    this.#refuseIfTooLong(needed, limit);
    this.#silentLimit = limit;
    this.#hasAskedServer = Object.values(facts).some((fact) => fact !== undefined);
    if (facts.takesTools === false && endpoint.toolCalls === "native") {
      endpoint.toolCalls = "text";
      if (request.tools.length) return { found: MISSING.tools, quirks: {} };
    }
    return lostPictures ? { found: MISSING.pictures, quirks: {} } : undefined;
  }

  async #send(request: Request, options: RequestOptions): Promise<Reply | Fault> {
    const { endpoint } = this;
    const api = await WIRES[endpoint.api]();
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
    const origin = [endpoint.url, endpoint.model, endpoint.api, endpoint.toolCalls].join(" ");
    const messages = withForeignTurnsRetold(
      endpoint.images ? request.messages : request.messages.map(withoutPictures),
      origin,
    );
    try {
      const reply = await wire({ ...request, messages }, { fetch: this.#fetch, endpoint, signal, onText });
      signal.throwIfAborted();
      // A call that the length limit has cut before its first argument must not run as one that has none.
      if (reply.end === "length" && reply.calls.length) reply.calls.at(-1)!.arguments ||= "{";
      return { ...reply, origin };
    } catch (error) {
      signal.throwIfAborted();
      if (error instanceof AgentError) throw error;
      return classifyError(error, endpoint);
    } finally {
      clearTimeout(timer);
    }
  }
}
