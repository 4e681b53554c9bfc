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
const HIDDEN_ARGS = new Set([
  "within",
  "pid",
  "json",
  "via",
  "position",
  "format",
  "unicode",
  "keepLineEnds",
  "maxTurns",
  "tokenBudget",
  "image",
  "description",
  "fit",
  "focusLine",
  "exact",
  "filter",
  "or",
  "rightOf",
  "below",
  "cell",
  "env",
  "cwd",
  "timeout",
]);

/** Reduces the schema of the argument `name` to what a model needs. */
function compactSchema(schema: Schema, name: string): object {
  const { anyOf, description, type, enum: choices, items, properties } = schema;
  if (anyOf) {
    // A name that may also be a pattern object is listed as a string.
    const types = anyOf.map((variant) => (variant as Schema).type).filter((type) => type !== "object");
    return types.length === 1 ? { type: types[0] } : { description: types.join(", ") };
  }
  if (properties) return { type };
  const compact: Record<string, unknown> = { type };
  // The roles need no list, because every snapshot shows them.
  if (choices && name !== "role") compact.enum = choices;
  if (items) compact.items = compactSchema(items as Schema, name);
  if (description) compact.description = description;
  return compact;
}

function schemaOf(tool: Tool): ToolListing["inputSchema"] {
  if (tool.plugin) return { ...tool.plugin.inputSchema, type: "object" };
  const { properties = {}, required } = z.toJSONSchema(tool.input, { io: "input", unrepresentable: "any" });
  const listed = Object.entries(properties)
    .filter(([name]) => !HIDDEN_ARGS.has(name) || tool.listedArgs?.includes(name));
  const compacted = listed.map(([name, schema]) => [name, compactSchema(schema as Schema, name)]);
  const schema: ToolListing["inputSchema"] = { type: "object", properties: Object.fromEntries(compacted) };
  if (required) schema.required = required;
  return schema;
}

/** Lists the tools that `permissions` makes usable. Without `permissions`, a missing grant hides no tool. */
export function listTools(tools: Tool[], permissions?: Permissions): ToolListing[] {
  const isUsable = ({ needs }: Tool): boolean =>
    !permissions || !needs || needs.some((kind) => permissions.grantsAny(kind));
  return tools.filter((tool) => !tool.unlisted && isUsable(tool)).map((tool) => ({
    tool,
    inputSchema: schemaOf(tool),
  }));
}
