/** `agent tools`: lists the tools, or the arguments of one. */
import { z } from "zod";
import { quote } from "../../core/text.ts";
import { findTool } from "../../runtime/validate.ts";
import type { Tool } from "../../tools/tool.ts";
import type { Invocation } from "./command.ts";
import { columns, note, print, printJson } from "./output.ts";

function schemaOf(tool: Tool): z.core.JSONSchema.JSONSchema {
  return tool.plugin?.inputSchema as z.core.JSONSchema.JSONSchema | undefined ??
    z.toJSONSchema(tool.input, { io: "input", unrepresentable: "any" });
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
    Array.isArray(choices) ? choices.join("|") : String(type ?? ""),
    String(description ?? ""),
  ]);
  return `${tool.name}: ${tool.description}\n${columns(rows)}`.trimEnd();
}

function firstSentence(text: string): string {
  return text.trim().split(/(?<=\.) |\n/)[0];
}

export default async function tools({ args: [name], flags, session, config }: Invocation): Promise<void> {
  const all = await session.tools(name);
  const ungranted = config.mcpServers.filter((server) =>
    !server.disabled && !session.permissions.allows("plugin", server.name)
  );
  if (name === undefined && ungranted.length > 0) {
    note(`Not listed without --allow-plugin: ${ungranted.map((server) => quote(server.name)).join(", ")}.`);
  }
  if (name !== undefined) {
    const tool = findTool(all, name);
    if (flags.json) printJson(asData(tool));
    else print(asText(tool));
    return;
  }
  if (flags.json) printJson(all.map(asData));
  else print(columns(all.map((tool) => [tool.name, firstSentence(tool.description)])));
}
