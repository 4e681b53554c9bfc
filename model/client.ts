/** One model at one endpoint: a request goes in, and a whole reply or an explained error comes out. */
import { OpenAI } from "openai";
import { sleep } from "../core/deadline.ts";
import { AgentError } from "../core/errors.ts";
import type { TokenBudget } from "../core/model.ts";
import type { ModelSettings } from "../runtime/config/config.ts";
import type { Recorder } from "../runtime/journal/recorder.ts";
import { MODEL_REQUEST } from "../runtime/journal/steps.ts";
import type { Permissions } from "../runtime/permissions.ts";
import type { Secrets } from "../runtime/secrets.ts";
import { cannotAsk, type Fault, faultOf } from "./faults.ts";
import type { Message, Reply, Request } from "./messages.ts";
import { type Endpoint, endpointOf } from "./providers.ts";
import { sizeOf, tokensOf } from "./size.ts";
import { chat } from "./wire-chat.ts";
import { responses } from "./wire-responses.ts";
import { textProtocol } from "./wire-text.ts";

export interface Asking {
  signal: AbortSignal;
  /** Counts the request, and refuses it when the budget is spent. */
  budget?: TokenBudget;
  onText?(text: string): void;
  /** Told why a request is sent again. */
  onNotice?(line: string): void;
}

interface Services {
  permissions: Permissions;
  secrets: Secrets;
  recorder?: Recorder;
}

const BACK_OFF_MS = [500, 1000, 2000, 4000, 8000];
const MAX_WAIT_MS = 120_000;
const MAX_REPLY_BYTES = 64 << 20;

function withoutPictures(message: Message): Message {
  return message.role === "assistant" || !message.pictures?.length
    ? message
    : { ...message, pictures: [], text: `${message.text}\n(You cannot see pictures. Use a snapshot.)` };
}

/** The package adds headers about this machine and from OPENAI_* variables, and would follow redirects. */
function plainFetch(key: string | undefined): typeof fetch {
  const headers = { "content-type": "application/json", ...key && { authorization: `Bearer ${key}` } };
  return async (url, init) => {
    const response = await fetch(url, { ...init, headers, redirect: "manual" });
    let size = 0;
    const bound = new TransformStream<Uint8Array>({
      transform: (bytes, out) =>
        (size += bytes.length) > MAX_REPLY_BYTES
          ? out.error(new AgentError({ goal: "read the model's reply", found: "it is over 64 MiB" }))
          : out.enqueue(bytes),
    });
    return new Response(response.body?.pipeThrough(bound), response);
  };
}

export class Model {
  readonly endpoint: Endpoint;
  readonly #client: OpenAI;

  constructor(readonly settings: ModelSettings = {}, private readonly services: Services) {
    this.endpoint = endpointOf(settings);
    const { url, keyEnv, timeout } = this.endpoint;
    const key = keyEnv && Deno.env.get(keyEnv)?.trim();
    if (key) services.secrets.add(key);
    const { origin, pathname, searchParams } = new URL(url);
    this.#client = new OpenAI({
      baseURL: origin + pathname,
      defaultQuery: Object.fromEntries(searchParams),
      apiKey: "set by our fetch",
      fetch: plainFetch(key),
      maxRetries: 0,
      timeout,
      logLevel: "off",
    });
  }

  /** A reply is used only when it is whole, so a request that is sent again repeats no action. */
  async ask(request: Request, asking: Asking): Promise<Reply> {
    const { permissions, secrets, recorder } = this.services;
    await permissions.require("model", this.endpoint.model);
    asking.budget?.check();
    const last = request.messages.at(-1);
    const record = recorder?.call({ name: MODEL_REQUEST }, {
      model: this.endpoint.model,
      said: last?.role === "user" ? last.text : undefined,
    });
    try {
      const reply = await this.#persist(request, asking);
      reply.usage ??= { input: tokensOf(request), output: sizeOf(reply), cached: 0 };
      asking.budget?.replied(reply.usage);
      // The arguments may hold a password. Each call gets a row of its own, which knows.
      const calls = reply.calls.map(({ name }) => name);
      await record?.ended("done", { text: reply.text, calls, usage: reply.usage });
      return reply;
    } catch (error) {
      await record?.failed(error);
      throw secrets.redactError(error);
    }
  }

  async #persist(request: Request, asking: Asking): Promise<Reply> {
    const { endpoint } = this;
    const tell = (line: string): void => asking.onNotice?.(this.services.secrets.redact(line));
    for (let failures = 0;;) {
      const outcome = await this.#send(request, asking);
      if ("role" in outcome) return outcome;
      if ("quirks" in outcome) {
        Object.assign(endpoint, outcome.quirks);
        tell(`Asking the model again: ${outcome.found}.`);
        continue;
      }
      const wait = Math.max(0, outcome.wait ?? BACK_OFF_MS[failures]);
      const seconds = `${Math.ceil(wait / 100) / 10} s`;
      if (++failures > BACK_OFF_MS.length) {
        throw new AgentError(cannotAsk(endpoint, `${outcome.found}, ${failures} times. Try again later.`));
      }
      if (wait > MAX_WAIT_MS) {
        throw new AgentError(cannotAsk(endpoint, `${outcome.found}. Try again in ${seconds}, as it asks.`));
      }
      tell(`Asking the model again in ${seconds}: ${outcome.found}.`);
      await sleep(wait, asking.signal);
    }
  }

  async #send(request: Request, asking: Asking): Promise<Reply | Fault> {
    const { endpoint } = this;
    const api = endpoint.api === "responses" ? responses : chat;
    const wire = endpoint.toolCalls === "text" ? textProtocol(api) : api;
    const silence = new AbortController();
    const signal = AbortSignal.any([asking.signal, silence.signal]);
    const found = `it was silent for ${endpoint.timeout} ms. See that it works, or raise model.timeout_ms.`;
    const watch = (): ReturnType<typeof setTimeout> =>
      setTimeout(
        () => silence.abort(new AgentError(cannotAsk(endpoint, found), "timeout")),
        endpoint.timeout,
      );
    let timer = watch();
    const onText = (text: string): void => {
      clearTimeout(timer);
      timer = watch();
      if (text) asking.onText?.(text);
    };
    const messages = endpoint.images ? request.messages : request.messages.map(withoutPictures);
    try {
      const reply = await wire({ ...request, messages }, { client: this.#client, endpoint, signal, onText });
      signal.throwIfAborted();
      return reply ?? { found: "its stream ended before the reply did" };
    } catch (error) {
      signal.throwIfAborted();
      if (error instanceof AgentError) throw error;
      return faultOf(error, endpoint);
    } finally {
      clearTimeout(timer);
    }
  }
}
