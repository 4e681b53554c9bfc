/** What a failed request means: try again, ask in another way, or tell the user. */
import { APIConnectionError, APIError } from "openai";
import { AgentError, messageOf } from "../core/errors.ts";
import { quote } from "../core/text.ts";
import type { Endpoint } from "./providers.ts";

/** The request is larger than the model's context. */
export class Overflow extends AgentError {}

export type Fault =
  /** Passing. `wait` is what the provider asked for, in milliseconds. */
  | { found: string; wait?: number }
  /** The model lacks something that we can do without. */
  | { found: string; quirks: Partial<Endpoint> };

const OVERFLOW =
  /context[_ ](length|size|window)|prompt is too long|too many tokens|input token count|range of input length/i;

/** Providers' words for what a model lacks, and how to do without it. */
const LACKS: [RegExp, Partial<Endpoint>, string][] = [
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

function retryAfter(headers?: Headers): number | undefined {
  const [ms, after] = ["retry-after-ms", "retry-after"].map((name) => headers?.get(name) || "NaN");
  return [Number(ms), Number(after) * 1000, Date.parse(after) - Date.now()].find(Number.isFinite);
}

export function cannotAsk({ model, url }: Endpoint, found: string): string {
  return `Cannot ask the model ${quote(model)} at ${url}: ${found}`;
}

/** Throws if nothing that we can do would help. */
export function faultOf(error: unknown, endpoint: Endpoint): Fault {
  const refuse = (found: string, code?: "usage"): never => {
    throw new AgentError(cannotAsk(endpoint, found), code);
  };
  if (error instanceof APIConnectionError) {
    const cause = [error.cause, (error.cause as Error | undefined)?.cause].filter(Boolean).map(messageOf)
      .join(": ");
    const hopeless = /refused|dns error|certificate/i.test(cause);
    if (hopeless) refuse(`${cause}. See that the server runs, and check the address.`);
    return { found: `the connection failed (${cause})` };
  }
  if (!(error instanceof APIError)) return { found: `its reply broke off (${messageOf(error)})` };

  const { status, code } = error;
  const words = error.message.replace(/^\d+ /, "");
  const said = `it answered ${status ?? "with the error"} ${quote(words, 400)}`;
  const quirk = LACKS.find(([pattern, quirks]) =>
    pattern.test(words) &&
    Object.entries(quirks).some(([key, value]) => endpoint[key as keyof Endpoint] !== value)
  );
  if (quirk) return { found: quirk[2], quirks: quirk[1] };
  if (status === 413 || status !== 429 && OVERFLOW.test(`${code} ${words}`)) {
    const mend = endpoint.contextHint ?? "Use a model with a larger context";
    throw new Overflow(cannotAsk(endpoint, `${said}. ${mend}, or grant fewer tools.`));
  }
  if (status === 401 || status === 403 || status === 400 && /api key/i.test(words)) {
    const { keyEnv } = endpoint;
    const mend = keyEnv === undefined
      ? "No key was sent: put it in a variable, and name that with --api-key-env or api_key_env"
      : Deno.env.get(keyEnv)
      ? `Check the key in ${keyEnv}`
      : `No key was sent: set the variable ${keyEnv}`;
    refuse(`${said}. ${mend}.`, "usage");
  }
  if (code === "insufficient_quota" || status === 402) refuse(`${said}. Check the account's credit.`);
  if (status === 404) refuse(`${said}. Check the model's name and the address.`, "usage");
  if (status >= 300 && status < 400) {
    const place = quote(error.headers?.get("location") ?? "");
    refuse(`it redirects to ${place}, and only the address that you set is used. Set that one.`, "usage");
  }
  if (status < 500 && ![408, 409, 429].includes(status)) refuse(`${said}.`);
  return { found: said, wait: retryAfter(error.headers) };
}
