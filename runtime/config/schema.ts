/**
 * What the config file may hold, in every spelling. No message here repeats a value, which could be a secret.
 */
import { z } from "zod";
import { type Kind, KINDS } from "../../core/grants.ts";
import { PREFERENCES, strategiesOf } from "../../core/strategies.ts";
import { MAX_TIMER_MS } from "../../core/timing.ts";
import { holdsNoKey, isVariableName, isWebAddress } from "../environment.ts";
import { PACES, REASONING_EFFORTS } from "./config.ts";

/** An object whose keys are all optional. For an unknown key, the issue's message lists the known keys. */
function section<Shape extends z.ZodRawShape>(
  shape: Shape,
): z.ZodObject<{ -readonly [Key in keyof Shape]: z.ZodOptional<Shape[Key]> }, z.core.$strict> {
  return z.strictObject(shape, {
    error: (issue) => issue.code === "unrecognized_keys" ? Object.keys(shape).join(" ") : "an object in { }",
  }).partial();
}

const text = z.string("a text in quotes").min(1, "a text that is not empty");
const texts = z.array(text, "a list of texts in [ ]");
const flag = z.boolean("true or false");
const count = z.int("a whole number").min(1, "1 or more").max(MAX_TIMER_MS, `at most ${MAX_TIMER_MS}`);
const gap = z.int("a whole number").min(0, "0 or more").max(MAX_TIMER_MS, `at most ${MAX_TIMER_MS}`);
const amount = z.number("a number").positive("more than 0").max(1_000_000, "at most 1000000");
const price = z.number("dollars for a million tokens").min(0, "0 or more");
const scalar = z.union([z.string(), z.number(), z.boolean()], "a text in quotes").transform(String);
const table = z.record(z.string(), scalar, "an object of texts in { }");
const address = text.refine(isWebAddress, "an http:// or https:// address");
const endpoint = address.refine(
  holdsNoKey,
  "an address with no key in it; name the key's variable in api_key_env",
);
const variable = text.refine(
  isVariableName,
  "the name of an environment variable, such as OPENAI_API_KEY, and never the key itself",
);

const grant = z.union([z.boolean(), text, texts], "true, false or a list of texts");

function grantKeys<Prefix extends string>(prefix: Prefix): Record<`${Prefix}${Kind}`, typeof grant> {
  const takesNoValues = (kind: Kind): boolean => kind === "screen" || kind === "clipboard";
  const entries = KINDS.map((kind) => [prefix + kind, takesNoValues(kind) ? flag : grant]);
  return Object.fromEntries(entries);
}

const permissions = section({
  allow: section(grantKeys("")),
  deny: section(grantKeys("")),
  ...grantKeys(""),
  ...grantKeys("allow_"),
  ...grantKeys("deny_"),
});

const server = section({
  name: text,
  type: z.enum(["stdio", "http", "streamable-http", "streamableHttp", "sse"], '"stdio", "http" or "sse"'),
  command: text,
  args: z.array(scalar, "a list of texts in [ ]"),
  env: table,
  cwd: text,
  url: text.refine(
    (value) => value.includes("${") || address.safeParse(value).success,
    "an http:// or https:// address",
  ),
  headers: table,
  disabled: flag,
  // Other MCP clients write these keys, which have no effect here.
  description: z.unknown(),
  autoApprove: z.unknown(),
  alwaysAllow: z.unknown(),
  timeout: z.unknown(),
  gallery: z.unknown(),
  version: z.unknown(),
});
const servers = z.union(
  [z.array(server), z.record(z.string(), server)],
  "a list of servers, or an object of them by name",
);

const model = section({
  provider: text,
  name: text,
  endpoint,
  base_url: endpoint,
  api_key_env: variable,
  max_turns: count,
  token_budget: count,
  timeout_ms: count,
  context_tokens: count,
  api: z.enum(["chat", "responses", "messages"], '"chat", "responses" or "messages"'),
  reasoning_effort: z.enum(REASONING_EFFORTS, `one of ${REASONING_EFFORTS.join(", ")}`),
  temperature: z.number("a number").min(0, "0 or more").max(2, "at most 2"),
  tool_list: z.enum(["short", "full"], '"short" or "full"'),
  prices: section({ input: price, output: price, cached: price }).refine(
    ({ input, output }) => input !== undefined && output !== undefined,
    'both "input" and "output"',
  ),
  workspace_id: text.regex(/^[\w-]+$/, "an id of letters, digits, _ and -"),
  tool_calls: z.enum(["native", "text"], '"native" or "text"'),
  images: flag,
  coordinates: z.enum(["pixels", "thousandths"], '"pixels" or "thousandths"'),
});

export const configSchema = section({
  $schema: text,
  version: z.literal(1, "1"),
  model: z.union([text, model], "a model's name, or an object in { }"),
  model_provider: text,
  model_name: text,
  base_url: endpoint,
  api_key_env: variable,
  max_turns: count,
  screenshot_interval_ms: gap,
  gui_preference: text.refine(strategiesOf, PREFERENCES),
  mcp_timeout_ms: count,
  mcp_servers: servers,
  mcpServers: servers,
  servers,
  /** VS Code writes this key beside `servers`. */
  inputs: z.array(z.unknown(), "a list in [ ]"),
  permissions,
  controls: section({
    allow: texts,
    deny: texts,
    confirm: texts,
    preset: z.enum(["default", "cautious"], '"default" or "cautious"'),
  }),
  hotkeys: section({ stop: text, pause: text }),
  pace: z.union([z.enum([...PACES.keys()]), gap], '"safe", "fast", "turbo" or milliseconds'),
  timeout: count,
  timeout_ms: count,
  journal: section({ max_mb: amount }),
  script_limits: section({ memory_mb: count, busy_seconds: amount, output_mb: amount }),
});

export type ConfigFile = z.output<typeof configSchema>;
export type ServerEntry = z.output<typeof server>;
