/** Decides what follows a failed request: a retry, a request in another form, or an error for the user. */
import { AgentError, messageOf } from "../core/errors.ts";
import { quote } from "../core/text.ts";
import type { Endpoint } from "./providers.ts";

/** The request is larger than the model's context. */
export class ContextOverflow extends AgentError {}

export type Fault =
  /** The fault may pass. `wait` is the pause that the provider asked for, in milliseconds. */
  | { found: string; wait?: number; isRateLimit?: boolean }
  /** The model lacks something that we can do without. */
  | { found: string; quirks: Partial<Endpoint> };

const OVERFLOW_MESSAGE =
  /context[_ ](length|size|window|limit)|prompt is too long|too many tokens|input token count|range of input length/i;

export const MISSING = {
  tools: "it has no tool calling, so tools are called in plain text",
  pictures: "it cannot see pictures, so none are sent",
};

/**
 * How providers say that a model lacks a feature, the quirks that avoid the feature, and our words for it.
 */
const MISSING_FEATURES: [RegExp, Partial<Endpoint>, string][] = [
  [
    /use (the )?\/v1\/responses|only supported in \/?v1\/responses/i,
    { api: "responses" },
    "it takes tools only through the Responses API",
  ],
  [
    /does not support (tools|function)|tool (use|calling|choice).* (not supported|requires)|tools.* requires --jinja|no endpoints found that support tool use/i,
    { toolCalls: "text" },
    MISSING.tools,
  ],
  [
    /(image|vision|multimodal).* not supported|not (support|a) (image|vision|multimodal)|unknown variant .image_url|no endpoints found that support image input/i,
    { images: false },
    MISSING.pictures,
  ],
  [/encrypted content is not supported/i, { keepsReasoning: false }, "it has no reasoning to send back"],
  [
    /invalid .signature. in .thinking/i,
    { keepsReasoning: false },
    "it refuses its earlier reasoning, so none is sent back",
  ],
  [
    /adaptive.* not supported|not support adaptive/i,
    { thinking: "budget" },
    "it thinks only within a budget",
  ],
  [/effort.* (not supported|unsupported)|(not support|unsupported|unrecognized).*(effort|thinking)/i, {
    reasoningEffort: undefined,
  }, "it takes no such reasoning effort"],
  [/does not support (extended )?thinking/i, { thinking: "none" }, "it cannot think first"],
];

/** The errors of both SDKs have these fields. `status` is missing for an error inside a stream. */
interface ApiError extends Error {
  status?: number;
  headers?: Headers;
  code?: string | null;
  /** The error as the provider sent it. Anthropic's SDK leaves the wrapper around it. */
  error?: { message?: string; details?: unknown; error?: { message?: string } };
}

function isApiError(error: unknown): error is ApiError {
  return error instanceof Error && "status" in error && "headers" in error;
}

/** The wait that a header asks for, or else the one that Gemini puts in the error. */
function retryAfterMs({ headers, error }: ApiError): number | undefined {
  const [ms, after] = ["retry-after-ms", "retry-after"].map((name) => headers?.get(name) || "NaN");
  const delay = [error?.details].flat().map((detail) => Object(detail).retryDelay).find(Boolean);
  return [Number(ms), Number(after) * 1000, Date.parse(after) - Date.now(), parseFloat(delay) * 1000].find(
    Number.isFinite,
  );
}

export function requestGoal({ model, url }: Endpoint): string {
  return `ask the model ${quote(model)} at ${url}`;
}

function apiKeyHint({ keyEnv, keyHint }: Endpoint): string {
  if (keyEnv === undefined) {
    return "No key was sent: put it in a variable, and name that with --api-key-env or api_key_env.";
  }
  return Deno.env.get(keyEnv)
    ? [`Check the key in ${keyEnv}.`, keyHint].filter(Boolean).join(" ")
    : `No key was sent: set the variable ${keyEnv}.`;
}

/** Returns how to try again, or throws if no further request would help. */
export function classifyError(error: unknown, endpoint: Endpoint): Fault {
  const goal = requestGoal(endpoint);
  const refuse = (found: string, hint?: string, code?: "usage"): never => {
    throw new AgentError({ goal, found, hint, code });
  };
  if (error instanceof TypeError) {
    refuse(
      `its reply has a form that is not known (${messageOf(error)})`,
      'Check "api" in the config\'s "model".',
    );
  }
  if (!isApiError(error)) return { found: `its reply broke off (${messageOf(error)})` };
  if (error.status === undefined && error.error === undefined) {
    const causes = [error.cause, (error.cause as Error | undefined)?.cause].filter(Boolean);
    const cause = causes.map(messageOf).join(": ") || error.message;
    if (/certificate/i.test(cause)) {
      refuse(
        cause,
        "If the server has a private CA, set DENO_TLS_CA_STORE=system, or name the CA's file in DENO_CERT.",
      );
    }
    if (/refused|dns error/i.test(cause)) refuse(cause, "See that the server runs, and check the address.");
    return { found: `the connection failed (${cause})` };
  }

  const { status = 0, code } = error;
  const message = String(error.error?.error?.message ?? error.message.replace(/^\d+ /, ""));
  const found = `it answered ${status || "with the error"} ${quote(message, 400)}`;
  for (const [pattern, quirks, missing] of MISSING_FEATURES) {
    const isNew = Object.entries(quirks).some(([key, value]) => endpoint[key as keyof Endpoint] !== value);
    if (isNew && pattern.test(message)) return { found: missing, quirks };
  }
  if (status === 413 || (status !== 429 && OVERFLOW_MESSAGE.test(`${code} ${message}`))) {
    const fix = endpoint.contextHint ?? "Use a model with a larger context";
    throw new ContextOverflow({ goal, found, hint: `${fix}, or grant fewer tools.` });
  }
  if (status === 401 || status === 403 || (status === 400 && /api key/i.test(message))) {
    refuse(found, apiKeyHint(endpoint), "usage");
  }
  if (code === "insufficient_quota" || status === 402) refuse(found, "Check the account's credit.");
  if (endpoint.mayLackApi && [404, 405].includes(status) && !/\bmodel\b/i.test(message)) {
    return {
      found: "the address has no Messages API, so Chat Completions is used",
      quirks: { api: "chat", mayLackApi: false },
    };
  }
  if (status === 404) refuse(found, "Check the model's name and the address.", "usage");
  if (status >= 300 && status < 400) {
    const location = quote(error.headers?.get("location") ?? "");
    refuse(
      `it redirects to ${location}, and only the address that you set is used`,
      "Set that one.",
      "usage",
    );
  }
  if (status >= 400 && status < 500 && ![408, 409, 429].includes(status)) refuse(found);
  return { found, wait: retryAfterMs(error), isRateLimit: status === 429 };
}
