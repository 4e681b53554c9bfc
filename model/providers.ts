/** What differs between providers, as data, and the endpoint that the user's settings come to. */
import { AgentError } from "../core/errors.ts";
import { nearest, quote } from "../core/text.ts";
import type { ModelSettings } from "../runtime/config/config.ts";

interface Quirks {
  api: "chat" | "responses";
  toolCalls: "native" | "text";
  images: boolean;
  /** Its reasoning is asked for, to be sent back. Responses only. */
  keepsReasoning: boolean;
  contextTokens: number;
}

interface Provider extends Partial<Quirks> {
  url: string;
  keyEnv?: string;
  /** What to do when the context is too small, if the server sets its size. */
  contextHint?: string;
}

const USUAL: Quirks = {
  api: "chat",
  toolCalls: "native",
  images: true,
  keepsReasoning: true,
  contextTokens: 32_000,
};

export const PROVIDERS: Record<string, Provider> = {
  openai: {
    url: "https://api.openai.com/v1",
    keyEnv: "OPENAI_API_KEY",
    api: "responses",
    contextTokens: 128_000,
  },
  anthropic: { url: "https://api.anthropic.com/v1", keyEnv: "ANTHROPIC_API_KEY", contextTokens: 128_000 },
  gemini: {
    url: "https://generativelanguage.googleapis.com/v1beta/openai",
    keyEnv: "GEMINI_API_KEY",
    contextTokens: 128_000,
  },
  deepseek: {
    url: "https://api.deepseek.com/v1",
    keyEnv: "DEEPSEEK_API_KEY",
    images: false,
    contextTokens: 64_000,
  },
  qwen: { url: "https://dashscope-intl.aliyuncs.com/compatible-mode/v1", keyEnv: "DASHSCOPE_API_KEY" },
  ollama: { url: "http://localhost:11434/v1", contextHint: "Raise OLLAMA_CONTEXT_LENGTH" },
  "llama.cpp": { url: "http://localhost:8080/v1", contextHint: "Raise llama-server's --ctx-size" },
  vllm: { url: "http://localhost:8000/v1", contextHint: "Raise vLLM's --max-model-len" },
};

export interface Endpoint
  extends Quirks, Pick<Provider, "url" | "keyEnv" | "contextHint">, Pick<ModelSettings, "coordinates"> {
  model: string;
  /** Milliseconds for which the provider may be silent. */
  timeout: number;
}

const HOW = `Add --provider ollama --model NAME, or --base-url URL --model NAME, or put ` +
  `"model": { "provider": …, "name": … } in the config, which "agent init" writes. ` +
  `The providers are ${Object.keys(PROVIDERS).join(", ")}.`;

function providerNamed(name: string): Provider | undefined {
  const plain = (text: string): string => text.toLowerCase().replace(/[^a-z]/g, "");
  return Object.entries(PROVIDERS).find(([known]) => plain(known) === plain(name))?.[1];
}

/** People give a bare host, or the whole address of the route. */
function baseOf(address: string): URL {
  const url = new URL(address);
  url.pathname = url.pathname.replace(/\/+$/, "").replace(/\/(chat\/completions|responses)$/, "") || "/v1";
  return url;
}

export function endpointOf(settings: ModelSettings = {}): Endpoint {
  const { name, provider: named, baseUrl, apiKeyEnv, timeout = 300_000 } = settings;
  if (!name) throw new AgentError({ goal: "ask a model", found: "none is set", hint: HOW, code: "usage" });
  const given = baseUrl === undefined ? undefined : baseOf(baseUrl);
  const atHost = Object.values(PROVIDERS).find(({ url }) => new URL(url).host === given?.host);
  const provider = named === undefined ? atHost : providerNamed(named) ?? atHost;
  const url = given?.href ?? provider?.url;
  if (url === undefined) {
    const found = named === undefined
      ? "nothing says where it is"
      : `there is no provider ${quote(named)} (the nearest is ${nearest(named, Object.keys(PROVIDERS))})`;
    throw new AgentError({ goal: `ask the model ${quote(name)}`, found, hint: HOW, code: "usage" });
  }
  // At another address, "openai" names the protocol that other servers copy, which is Chat Completions.
  const quirks = provider === PROVIDERS.openai && given && provider !== atHost ? {} : provider;
  const quirk = <Key extends keyof Quirks>(key: Key): Quirks[Key] =>
    (settings as Partial<Quirks>)[key] ?? (quirks as Partial<Quirks> | undefined)?.[key] ?? USUAL[key];
  return {
    url,
    model: name,
    timeout,
    coordinates: settings.coordinates,
    keyEnv: apiKeyEnv ?? provider?.keyEnv,
    contextHint: provider?.contextHint,
    api: quirk("api"),
    keepsReasoning: quirk("keepsReasoning"),
    toolCalls: quirk("toolCalls"),
    images: quirk("images"),
    contextTokens: quirk("contextTokens"),
  };
}
