/** The differences between providers, as data, and the endpoint that results from the user's settings. */
import { AgentError } from "../core/errors.ts";
import { nearest, quote } from "../core/text.ts";
import type { ModelSettings } from "../runtime/config/config.ts";

interface Quirks {
  api: NonNullable<ModelSettings["api"]>;
  toolCalls: "native" | "text";
  images: boolean;
  /** Whether the model's reasoning is sent back to it with the next request. */
  keepsReasoning: boolean;
  /** How the Messages API is asked to think. Claude before 4.6 takes only a budget of tokens. */
  thinking: "adaptive" | "budget" | "none";
  /** Too large a guess costs one refused request, after which less of the past is sent. */
  contextTokens: number;
}

/** The servers that can be asked what their model really supports. */
export type LocalServer = "ollama" | "llama.cpp";

interface Traits {
  keyEnv?: string;
  /** What else may be wrong when the key is refused. */
  keyHint?: string;
  /** What to do when the context is too small, if the server sets its size. */
  contextHint?: string;
  localServer?: LocalServer;
  /** The provider refuses an earlier turn that has no `reasoning_content`. */
  needsReasoningField?: boolean;
  /** The provider takes the reasoning effort as `reasoning.effort`, also in Chat Completions. */
  nestsEffort?: boolean;
  /** The provider passes Anthropic's cache marks on to Claude. */
  passesCacheMarks?: boolean;
}

interface Provider extends Partial<Quirks>, Traits {
  /** Missing where each customer has an address of their own. */
  url?: string;
  /** The path for an address that is only a host; by default /v1. */
  path?: string;
}

const DEFAULT_QUIRKS: Quirks = {
  api: "chat",
  toolCalls: "native",
  images: true,
  keepsReasoning: true,
  thinking: "adaptive",
  contextTokens: 128_000,
};

const MILLION = 1_000_000;

export const PROVIDERS: Record<string, Provider> = {
  openai: {
    url: "https://api.openai.com/v1",
    keyEnv: "OPENAI_API_KEY",
    api: "responses",
    contextTokens: 272_000,
  },
  anthropic: {
    url: "https://api.anthropic.com/v1",
    keyEnv: "ANTHROPIC_API_KEY",
    api: "messages",
    contextTokens: MILLION,
  },
  gemini: {
    url: "https://generativelanguage.googleapis.com/v1beta/openai",
    keyEnv: "GEMINI_API_KEY",
    contextTokens: MILLION,
  },
  deepseek: {
    url: "https://api.deepseek.com/v1",
    keyEnv: "DEEPSEEK_API_KEY",
    needsReasoningField: true,
    contextTokens: MILLION,
  },
  qwen: {
    url: "https://dashscope-intl.aliyuncs.com/compatible-mode/v1",
    keyEnv: "DASHSCOPE_API_KEY",
    keyHint: "A key from mainland China needs --provider qwen-cn.",
    contextTokens: MILLION,
  },
  "qwen-cn": {
    url: "https://dashscope.aliyuncs.com/compatible-mode/v1",
    keyEnv: "DASHSCOPE_API_KEY",
    keyHint: "A key from outside mainland China needs --provider qwen.",
    contextTokens: MILLION,
  },
  openrouter: {
    url: "https://openrouter.ai/api/v1",
    keyEnv: "OPENROUTER_API_KEY",
    nestsEffort: true,
    passesCacheMarks: true,
    contextTokens: 200_000,
  },
  azure: { path: "/openai/v1", keyEnv: "AZURE_OPENAI_API_KEY", api: "responses", contextTokens: 272_000 },
  ollama: {
    url: "http://localhost:11434/v1",
    localServer: "ollama",
    contextHint: "Start Ollama with OLLAMA_CONTEXT_LENGTH=64000",
    contextTokens: 32_000,
  },
  "llama.cpp": {
    url: "http://localhost:8080/v1",
    localServer: "llama.cpp",
    contextHint: "Raise llama-server's --ctx-size",
    contextTokens: 32_000,
  },
  lmstudio: {
    url: "http://localhost:1234/v1",
    contextHint: "Load the model in LM Studio with a larger Context Length",
    contextTokens: 32_000,
  },
  vllm: {
    url: "http://localhost:8000/v1",
    contextHint: "Raise vLLM's --max-model-len",
    contextTokens: 32_000,
  },
};

export interface Endpoint
  extends
    Quirks,
    Traits,
    Pick<ModelSettings, "coordinates" | "reasoningEffort" | "temperature" | "workspaceId"> {
  url: string;
  model: string;
  /** Milliseconds for which the provider may be silent. */
  timeout: number;
  /** The model gets the short list of tools, and more guidance. */
  isSmall: boolean;
  /** The API is only a guess for this address, so Chat Completions is tried if the address lacks it. */
  mayLackApi: boolean;
}

/** A model counts as small with up to this many parameters, or with a context of up to this many tokens. */
const SMALL = { parameters: 4e9, contextTokens: 8192 };
const BUDGET_THINKING_MODELS = /^claude-(3-7|\w+-4(-[015])?(-\d{8})?$)/;

/** The number of parameters that a name such as "qwen3:1.7b" gives. The "a3b" of a mixture of experts is no size. */
function parametersOf(name: string): number {
  const [, size, unit] = /(?<![a-z\d.])e?(\d+(?:\.\d+)?)([bm])(?![a-z\d])/i.exec(name) ?? [];
  if (unit?.toLowerCase() === "b") return Number(size) * 1e9;
  // A name with "1m" speaks of its context.
  return Number(size) >= 100 ? Number(size) * 1e6 : Infinity;
}

const SETUP_HINT = `Add --provider ollama --model NAME, or --base-url URL --model NAME, or put ` +
  `"model": { "provider": …, "name": … } in the config, which "agent init" writes. ` +
  `The providers are ${Object.keys(PROVIDERS).join(", ")}.`;

export function findProvider(name: string): Provider | undefined {
  const normalise = (text: string): string => text.toLowerCase().replace(/[^a-z]/g, "");
  return Object.entries(PROVIDERS).find(([known]) => normalise(known) === normalise(name))?.[1];
}

/** Returns the base URL of the API. People also give a bare host, or the whole address of a route. */
function baseUrlOf(address: string, defaultPath = "/v1"): URL {
  const url = new URL(address);
  url.pathname = url.pathname.replace(/\/+$/, "").replace(/\/(chat\/completions|responses|messages)$/, "") ||
    defaultPath;
  return url;
}

export function endpointOf(settings: ModelSettings = {}): Endpoint {
  const { name, provider: providerName, baseUrl, apiKeyEnv, timeout = 300_000 } = settings;
  if (!name) {
    throw new AgentError({ goal: "ask a model", found: "none is set", hint: SETUP_HINT, code: "usage" });
  }
  const named = providerName === undefined ? undefined : findProvider(providerName);
  const customUrl = baseUrl === undefined ? undefined : baseUrlOf(baseUrl, named?.path);
  const providerAtHost = Object.values(PROVIDERS).find(({ url }) =>
    url && new URL(url).host === customUrl?.host
  );
  const provider = named ?? providerAtHost;
  const url = customUrl?.href ?? provider?.url;
  if (url === undefined && named) {
    throw new AgentError({
      goal: `ask the model ${quote(name)}`,
      found: `${providerName} has no common address`,
      hint: "Add --base-url https://RESOURCE.openai.azure.com, and give the deployment's name as the model.",
      code: "usage",
    });
  }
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
  const { url: _, path: __, ...traits } = isOpenAiClone
    ? { keyEnv: provider.keyEnv } as Provider
    : provider ?? {};
  const quirks = { ...DEFAULT_QUIRKS, ...traits };
  const { api = quirks.api, toolCalls = quirks.toolCalls, images = quirks.images, toolList } = settings;
  const { contextTokens = quirks.contextTokens, coordinates, reasoningEffort, temperature, workspaceId } =
    settings;
  const seemsSmall = parametersOf(name) <= SMALL.parameters || contextTokens <= SMALL.contextTokens;
  return {
    ...quirks,
    url,
    model: name,
    timeout,
    keyEnv: apiKeyEnv ?? quirks.keyEnv,
    api,
    toolCalls,
    images,
    contextTokens,
    coordinates,
    reasoningEffort,
    temperature,
    workspaceId,
    thinking: BUDGET_THINKING_MODELS.test(name) ? "budget" : quirks.thinking,
    isSmall: toolList ? toolList === "short" : seemsSmall,
    mayLackApi: api === "messages" && !settings.api && customUrl !== undefined && provider !== providerAtHost,
  };
}
