import { z } from "zod";
import type { Tool } from "../host/tool.ts";
import { findTool } from "../host/validate.ts";
import type { Invocation } from "./command.ts";
import { columns, print, printJson } from "./output.ts";

function schemaOf(tool: Tool): z.core.JSONSchema.JSONSchema {
  return z.toJSONSchema(tool.input, { io: "input", unrepresentable: "any" });
}

function asData(tool: Tool): object {
  const { name, description, effect, unlisted = false } = tool;
  return { name, description, effect, unlisted, inputSchema: schemaOf(tool) };
}

function asText(tool: Tool): string {
  const { properties = {}, required = [] } = schemaOf(tool);
  const rows = Object.entries(properties as Record<string, z.core.JSONSchema.JSONSchema>).map((
    [name, { enum: choices, type, description }],
  ) => [
    `  ${name}${required.includes(name) ? "" : "?"}`,
    choices?.join("|") ?? String(type ?? ""),
    description ?? "",
  ]);
  return `${tool.name}: ${tool.description}\n${columns(rows)}`.trimEnd();
}

export default async function tools({ args: [name], flags, session }: Invocation): Promise<void> {
  const all = await session.tools();
  const one = name === undefined ? undefined : findTool(all, name);
  if (flags.json) printJson(one ? asData(one) : all.map(asData));
  else {print(
      one ? asText(one) : columns(all.map((tool) => [tool.name, tool.description.split(/(?<=\.) /)[0]])),
    );}
}
