/** Decides what follows a failed request: a retry, a request in another form, or an error for the user. */
import { APIConnectionError, APIError } from "openai";
import { AgentError, messageOf } from "../core/errors.ts";
import { quote } from "../core/text.ts";
import type { Endpoint } from "./providers.ts";

/** The request is larger than the model's context. */
export class ContextOverflow extends AgentError {}

export type Fault =
  /** The fault may pass. `wait` is the pause that the provider asked for, in milliseconds. */
  | { found: string; wait?: number }
  /** The model lacks something that we can do without. */
  | { found: string; quirks: Partial<Endpoint> };

const OVERFLOW_MESSAGE =
  /context[_ ](length|size|window)|prompt is too long|too many tokens|input token count|range of input length/i;

/**
 * How providers say that a model lacks a feature, the quirks that avoid the feature, and our words for it.
 */
const MISSING_FEATURES: [RegExp, Partial<Endpoint>, string][] = [
  [
    /does not support (tools|function)|tool (use|calling|choice).* (not supported|requires)|tools.* requires --jinja/i,
    { toolCalls: "text" },
    "it has no tool calling, so tools are called in plain text",
  ],
  [
    /(image|vision|multimodal).* not supported|not (support|a) (image|vision|multimodal)|unknown variant .image_url/i,
    { images: false },
    "it cannot see pictures, so none are sent",
  ],
  [/encrypted content is not supported/i, { keepsReasoning: false }, "it has no reasoning to send back"],
];

function retryAfterMs(headers?: Headers): number | undefined {
  const [ms, after] = ["retry-after-ms", "retry-after"].map((name) => headers?.get(name) || "NaN");
  return [Number(ms), Number(after) * 1000, Date.parse(after) - Date.now()].find(Number.isFinite);
}

export function requestGoal({ model, url }: Endpoint): string {
  return `ask the model ${quote(model)} at ${url}`;
}

function apiKeyHint({ keyEnv }: Endpoint): string {
  if (keyEnv === undefined) {
    return "No key was sent: put it in a variable, and name that with --api-key-env or api_key_env.";
  }
  return Deno.env.get(keyEnv)
    ? `Check the key in ${keyEnv}.`
    : `No key was sent: set the variable ${keyEnv}.`;
}

/** Returns how to try again, or throws if no further request would help. */
export function classifyError(error: unknown, endpoint: Endpoint): Fault {
  const goal = requestGoal(endpoint);
  const refuse = (found: string, hint?: string, code?: "usage"): never => {
    throw new AgentError({ goal, found, hint, code });
  };
  if (error instanceof APIConnectionError) {
    const cause = [error.cause, (error.cause as Error | undefined)?.cause].filter(Boolean).map(messageOf)
      .join(": ");
    const isPermanent = /refused|dns error|certificate/i.test(cause);
    if (isPermanent) refuse(cause, "See that the server runs, and check the address.");
    return { found: `the connection failed (${cause})` };
  }
  if (!(error instanceof APIError)) return { found: `its reply broke off (${messageOf(error)})` };

  const { status, code } = error;
  const message = error.message.replace(/^\d+ /, "");
  const found = `it answered ${status ?? "with the error"} ${quote(message, 400)}`;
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
  if (status === 404) refuse(found, "Check the model's name and the address.", "usage");
  if (status >= 300 && status < 400) {
    const location = quote(error.headers?.get("location") ?? "");
    refuse(
      `it redirects to ${location}, and only the address that you set is used`,
      "Set that one.",
      "usage",
    );
  }
  if (status < 500 && ![408, 409, 429].includes(status)) refuse(found);
  return { found, wait: retryAfterMs(error.headers) };
}
