/** Validates the tool definitions that a TypeScript plugin exports. */
import { runInNewContext } from "node:vm";
import { z } from "zod";
import { AgentError, messageOf } from "../../core/errors.ts";
import { quote } from "../../core/text.ts";

/** A tool as its plugin defines it, after validation. */
export interface Definition {
  name: string;
  description: string;
  readOnly: boolean;
  destructive: boolean;
  timeout: number;
  jsonSchema: object;
  input: z.ZodType;
}

/** What model providers accept as the name of a tool. */
const FULL_NAME = /^[\w-]{1,64}$/;
const PARSE_TIMEOUT_MS = 1000;

const shape = z.strictObject({
  name: z.string(),
  description: z.string().min(1).max(4000),
  readOnly: z.boolean().default(false),
  destructive: z.boolean().default(false),
  timeout: z.number().min(0).max(24 * 3600_000).default(0),
  run: z.literal("function", "expected a function"),
  inputSchema: z.looseObject({
    type: z.literal("object"),
    properties: z.looseObject({}).default({}),
  }).prefault({ type: "object" }),
}).refine((tool) => !(tool.readOnly && tool.destructive), "it cannot be both readOnly and destructive");

/**
 * Limits the time of `safeParse`. Arguments are checked in our own process, which a plugin's `pattern` could
 * hang.
 */
function withParseTimeout(tool: string, input: z.ZodType): z.ZodType {
  const safeParse: z.ZodType["safeParse"] = (...given) => {
    try {
      return runInNewContext("check()", { check: () => input.safeParse(...given) }, {
        timeout: PARSE_TIMEOUT_MS,
      });
    } catch (error) {
      throw new AgentError({
        goal: `check the arguments of ${tool}`,
        found: quote(messageOf(error)),
        hint: "Simplify its inputSchema.",
      });
    }
  };
  return Object.create(input, { safeParse: { value: safeParse } });
}

function parseDefinition(plugin: string, given: unknown): Definition {
  const parsed = shape.safeParse(given);
  if (!parsed.success) {
    const [{ path, message }] = parsed.error.issues;
    throw new Error([path.join("."), message.replace(/^Invalid input: /, "")].filter(Boolean).join(": "));
  }
  const { inputSchema, run: _, ...tool } = parsed.data;
  if (!tool.name || !FULL_NAME.test(`${plugin}__${tool.name}`)) {
    throw new Error(`a name has only letters, digits, _ and -, and at most ${62 - plugin.length} of them`);
  }
  const jsonSchema = { additionalProperties: false, ...inputSchema };
  const input = z.fromJSONSchema(jsonSchema as z.core.JSONSchema.JSONSchema);
  return { ...tool, jsonSchema, input: withParseTimeout(`${plugin}__${tool.name}`, input) };
}

/** Validates the tools that a plugin's guest reports. An invalid tool is reported and left out. */
export function readDefinitions(
  plugin: string,
  given: unknown,
  onInvalid?: (line: string) => void,
): Definition[] {
  if (!Array.isArray(given)) {
    throw new AgentError({
      goal: `load the plugin ${quote(plugin)}`,
      found: 'its module exports no object named "tools"',
      hint: "Write export const tools = { name: { description, run } }.",
    });
  }
  return given.flatMap((tool) => {
    try {
      return [parseDefinition(plugin, tool)];
    } catch (error) {
      onInvalid?.(
        `Cannot offer the tool ${quote(String(tool?.name))} of the plugin ${quote(plugin)}: ` +
          `${quote(messageOf(error))}. Fix its definition.`,
      );
      return [];
    }
  });
}
