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
  "format",
  "unicode",
  "maxTurns",
  "tokenBudget",
  "image",
  "description",
  "fit",
  "focusLine",
  "timeout",
]);

function compact(
  { anyOf, description, type, enum: choices, items, properties }: Schema,
  name: string,
): object {
  // A name that may be a pattern is offered as text, and the roles are in every snapshot.
  const types = anyOf?.map((one) => (one as Schema).type).filter((one) => one !== "object");
  if (types) return types.length === 1 ? { type: types[0] } : { description: types.join(", ") };
  if (properties) return { type };
  return {
    type,
    ...choices && name !== "role" && { enum: choices },
    ...items && { items: compact(items as Schema, name) },
    ...description && { description },
  };
}

function schemaOf(tool: Tool): ToolListing["inputSchema"] {
  if (tool.plugin) return { ...tool.plugin.inputSchema, type: "object" };
  const { properties = {}, required } = z.toJSONSchema(tool.input, { io: "input", unrepresentable: "any" });
  const offered = Object.entries(properties)
    .filter(([name]) => !HIDDEN_ARGS.has(name) || tool.listedArgs?.includes(name));
  return {
    type: "object",
    properties: Object.fromEntries(offered.map(([name, schema]) => [name, compact(schema as Schema, name)])),
    ...required && { required },
  };
}

/** Without `permissions`, also the tools that lack a grant. */
export function listTools(tools: Tool[], permissions?: Permissions): ToolListing[] {
  const isUsable = ({ needs }: Tool): boolean =>
    !permissions || !needs || needs.some((kind) => permissions.grantsAny(kind));
  return tools.filter((tool) => !tool.unlisted && isUsable(tool)).map((tool) => ({
    tool,
    inputSchema: schemaOf(tool),
  }));
}
