/** The differences between providers, as data, and the endpoint that results from the user's settings. */
import { AgentError } from "../core/errors.ts";
import { nearest, quote } from "../core/text.ts";
import type { ModelSettings } from "../runtime/config/config.ts";

interface Quirks {
  api: "chat" | "responses";
  toolCalls: "native" | "text";
  images: boolean;
  /**
   * Whether the model's reasoning is requested, so that it can be sent back. Only the Responses API uses
   * this.
   */
  keepsReasoning: boolean;
  contextTokens: number;
}

interface Provider extends Partial<Quirks> {
  url: string;
  keyEnv?: string;
  /** What to do when the context is too small, if the server sets its size. */
  contextHint?: string;
}

const DEFAULT_QUIRKS: Quirks = {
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

const SETUP_HINT = `Add --provider ollama --model NAME, or --base-url URL --model NAME, or put ` +
  `"model": { "provider": …, "name": … } in the config, which "agent init" writes. ` +
  `The providers are ${Object.keys(PROVIDERS).join(", ")}.`;

function findProvider(name: string): Provider | undefined {
  const normalise = (text: string): string => text.toLowerCase().replace(/[^a-z]/g, "");
  return Object.entries(PROVIDERS).find(([known]) => normalise(known) === normalise(name))?.[1];
}

/** Returns the base URL of the API. People also give a bare host, or the whole address of a route. */
function baseUrlOf(address: string): URL {
  const url = new URL(address);
  url.pathname = url.pathname.replace(/\/+$/, "").replace(/\/(chat\/completions|responses)$/, "") || "/v1";
  return url;
}

export function endpointOf(settings: ModelSettings = {}): Endpoint {
  const { name, provider: providerName, baseUrl, apiKeyEnv, timeout = 300_000 } = settings;
  if (!name) {
    throw new AgentError({ goal: "ask a model", found: "none is set", hint: SETUP_HINT, code: "usage" });
  }
  const customUrl = baseUrl === undefined ? undefined : baseUrlOf(baseUrl);
  const providerAtHost = Object.values(PROVIDERS).find(({ url }) => new URL(url).host === customUrl?.host);
  const provider = providerName === undefined ? providerAtHost : findProvider(providerName) ?? providerAtHost;
  const url = customUrl?.href ?? provider?.url;
  if (url === undefined) {
    const found = providerName === undefined
      ? "nothing says where it is"
      : `there is no provider ${quote(providerName)} (the nearest is ${
        nearest(providerName, Object.keys(PROVIDERS))
      })`;
    throw new AgentError({ goal: `ask the model ${quote(name)}`, found, hint: SETUP_HINT, code: "usage" });
  }
  // At another address, "openai" names the protocol that other servers copy, which is Chat Completions.
  const isOpenAiClone = provider === PROVIDERS.openai && customUrl !== undefined &&
    provider !== providerAtHost;
  const quirks = isOpenAiClone ? {} : provider;
  const quirk = <Key extends keyof Quirks>(key: Key): Quirks[Key] =>
    (settings as Partial<Quirks>)[key] ?? (quirks as Partial<Quirks> | undefined)?.[key] ??
      DEFAULT_QUIRKS[key];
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
