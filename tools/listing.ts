/** The tool table as a model or an MCP client sees it: only what the grants make usable, in few bytes. */
import { z } from "zod";
import type { Tool } from "../core/tool.ts";
import type { Kind, Permissions } from "../runtime/permissions.ts";

type Schema = z.core.JSONSchema.JSONSchema;

export interface Offer {
  name: string;
  description: string;
  inputSchema: { type: "object"; properties?: Record<string, object>; required?: string[] };
  changes: boolean;
}

/** Any one of the classes makes a tool of that name usable. */
const NEEDS: [RegExp, Kind[]][] = [
  [/^gui_screenshot$/, ["app", "screen"]],
  [/^gui_launch$/, ["app", "run"]],
  [/^gui_/, ["app"]],
  [/^fs_(read|list|search)$/, ["read"]],
  [/^fs_/, ["write"]],
  [/^shell_/, ["run"]],
  [/^do_task$/, ["model"]],
];

/** Arguments that serve the script API. They are accepted all the same. */
const FOR_SCRIPTS = new Set([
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
]);
/** Of those, what a tool offers nonetheless. */
const ALL_THE_SAME: Record<string, string[]> = { gui_click: ["image", "description"] };
/** The tools on which a model has reason to set its own time. */
const SLOW = /^(gui_(wait|launch)|shell_run)$/;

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

function schemaOf(tool: Tool): Offer["inputSchema"] {
  if (tool.jsonSchema) return { ...tool.jsonSchema, type: "object" };
  const { properties = {}, required } = z.toJSONSchema(tool.input, { io: "input", unrepresentable: "any" });
  const offered = Object.entries(properties)
    .filter(([name]) =>
      (!FOR_SCRIPTS.has(name) || ALL_THE_SAME[tool.name]?.includes(name)) &&
      (name !== "timeout" || SLOW.test(tool.name))
    );
  return {
    type: "object",
    properties: Object.fromEntries(offered.map(([name, schema]) => [name, compact(schema as Schema, name)])),
    ...required && { required },
  };
}

/** Without `permissions`, also the tools that lack a grant. */
export function offers(tools: Tool[], permissions?: Permissions): Offer[] {
  const usable = ({ name, jsonSchema }: Tool): boolean =>
    !permissions || jsonSchema !== undefined ||
    (NEEDS.find(([pattern]) => pattern.test(name))?.[1].some((kind) => permissions.grantsAny(kind)) ?? true);
  return tools.filter((tool) => !tool.unlisted && usable(tool)).map((tool) => ({
    name: tool.name,
    description: tool.description,
    inputSchema: schemaOf(tool),
    changes: tool.effect === "change" || Boolean(tool.composite),
  }));
}
