/** The tool table as a model or an MCP client sees it: only what the grants make usable, in few bytes. */
import { z } from "zod";
import type { Permissions } from "../runtime/permissions.ts";
import type { Tool } from "./tool.ts";

type Schema = z.core.JSONSchema.JSONSchema;

export interface ToolListing {
  tool: Tool;
  inputSchema: { type: "object"; properties?: Record<string, object>; required?: string[] };
}

/** Arguments that a model is not shown unless a tool names them in `listedArgs`. They are still accepted. */
// deno-fmt-ignore
const HIDDEN_ARGS = new Set([
  "role", "name", "text", "label", "id", "nth", "exact", "cell", "image", "description", "pid",
  "within", "filter", "or", "rightOf", "below", "position", "via", "timeout",
  "json", "format", "fit", "focusLine", "pictures", "unicode", "keepLineEnds", "env", "cwd", "maxTurns", "tokenBudget",
]);

/** The arguments that are listed of an object inside the arguments. */
const INNER_ARGS = new Set(["ref", "name", "cell", "value", "x", "y", "width", "height"]);

/** Reduces the schema of the argument `name` to what a model needs. */
function compactSchema(schema: Schema, name: string): object {
  const { anyOf, description, type, enum: choices, items, properties } = schema;
  // Some servers refuse an argument without one type, so a text that may also be something else is a string.
  const compact: Record<string, unknown> = { type: anyOf ? "string" : type };
  // The roles need no list, because every snapshot shows them.
  if (choices && name !== "role") compact.enum = choices;
  if (items) compact.items = compactSchema(items as Schema, name);
  if (properties) compact.properties = compactProperties(properties, (inner) => INNER_ARGS.has(inner));
  if (description) compact.description = description;
  return compact;
}

function compactProperties(
  properties: Schema["properties"] = {},
  isListed: (name: string) => boolean,
): Record<string, object> {
  const listed = Object.entries(properties).filter(([name]) => isListed(name));
  return Object.fromEntries(listed.map(([name, schema]) => [name, compactSchema(schema as Schema, name)]));
}

/**
 * A copy of the schema without the optional arguments that are not listed. Locators nest, so converting them to
 * JSON Schema would take most of a server's start.
 */
function listedPart(schema: z.ZodType, isListed: (name: string) => boolean): z.ZodType {
  const inner = (part: unknown): z.ZodType => listedPart(part as z.ZodType, (name) => INNER_ARGS.has(name));
  let parts: object;
  if (schema instanceof z.ZodObject) {
    const kept = Object.entries(schema.shape).filter(([name, part]) =>
      isListed(name) || !(part instanceof z.ZodOptional)
    );
    parts = { shape: Object.fromEntries(kept.map(([name, part]) => [name, inner(part)])) };
  } else if (schema instanceof z.ZodArray) parts = { element: inner(schema.element) };
  else if (schema instanceof z.ZodOptional) parts = { innerType: inner(schema.unwrap()) };
  else return schema;
  const copy = z.clone<z.ZodType>(schema, { ...schema.def, ...parts });
  return schema.description ? copy.describe(schema.description) : copy;
}

function schemaOf(tool: Tool, isShort: boolean): ToolListing["inputSchema"] {
  if (tool.plugin) return { ...tool.plugin.inputSchema, type: "object" };
  const isOffered = (name: string): boolean =>
    isShort
      ? tool.argsForSmallModels!.includes(name)
      : !HIDDEN_ARGS.has(name) || Boolean(tool.listedArgs?.includes(name));
  const input = listedPart(tool.input, isOffered);
  const { properties, required } = z.toJSONSchema(input, { io: "input", unrepresentable: "any" });
  const isListed = (name: string): boolean => isOffered(name) || isShort && Boolean(required?.includes(name));
  return { type: "object", properties: compactProperties(properties, isListed), ...required && { required } };
}

/**
 * Lists the tools that `permissions` makes usable. Without `permissions`, a missing grant hides no tool. A `short`
 * list has only the tools and the arguments for small models, and the plugins' tools.
 */
export function listTools(tools: Tool[], permissions?: Permissions, { short = false } = {}): ToolListing[] {
  const isUsable = ({ needs }: Tool): boolean =>
    !permissions || !needs || needs.some((kind) => permissions.grantsAny(kind));
  const fitsList = ({ plugin, argsForSmallModels }: Tool): boolean =>
    !short || Boolean(plugin ?? argsForSmallModels);
  return tools.filter((tool) => !tool.unlisted && isUsable(tool) && fitsList(tool)).map((tool) => ({
    tool,
    inputSchema: schemaOf(tool, short),
  }));
}
