/** The tools behind `agent.plugin(name)` that list what a plugin has, and read its resources and prompts. */
import { z } from "zod";
import { AgentError } from "../core/errors.ts";
import { quote } from "../core/text.ts";
import { readTool, type Tool } from "../core/tool.ts";
import type { Hub } from "./hub.ts";
import type { Connection } from "./mcp/client.ts";
import type { McpPlugin } from "./mcp/plugin.ts";

const plugin = z.string().min(1);

export function browsingTools(hub: () => Promise<Hub>): Tool[] {
  /** Only an MCP server has resources and prompts. */
  const connect = async (name: string, signal: AbortSignal): Promise<Connection | undefined> =>
    await (await (await hub()).plugin(name) as Partial<McpPlugin>).connection?.(signal);
  const lacks = (name: string, what: string): never => {
    throw new AgentError(`Cannot ask ${quote(name)} for ${what}: it has only tools. Call those.`, "usage");
  };
  return [
    readTool({
      name: "plugin_tools",
      description: "List a plugin's tools.",
      unlisted: true,
      input: z.strictObject({ plugin }),
      run: async ({ plugin }, { signal }) =>
        (await (await hub()).toolsOf(plugin, signal)).map((tool) => ({
          name: (tool.alias ?? tool.name).slice(plugin.length + 2),
          description: tool.description,
          inputSchema: tool.jsonSchema,
          readOnly: tool.effect === "read" && !tool.composite,
        })),
    }),
    readTool({
      name: "plugin_resources",
      description: "List a plugin's resources.",
      unlisted: true,
      input: z.strictObject({ plugin }),
      run: async ({ plugin }, { signal }) => await (await connect(plugin, signal))?.resources(signal) ?? [],
    }),
    readTool({
      name: "plugin_resource",
      description: "Read one of a plugin's resources.",
      unlisted: true,
      input: z.strictObject({ plugin, uri: z.string() }),
      run: async ({ plugin, uri }, { signal }) =>
        await (await connect(plugin, signal) ?? lacks(plugin, "a resource")).readResource(uri, signal),
    }),
    readTool({
      name: "plugin_prompts",
      description: "List a plugin's prompts.",
      unlisted: true,
      input: z.strictObject({ plugin }),
      run: async ({ plugin }, { signal }) => await (await connect(plugin, signal))?.prompts(signal) ?? [],
    }),
    readTool({
      name: "plugin_prompt",
      description: "Fill in one of a plugin's prompts.",
      unlisted: true,
      input: z.strictObject({ plugin, name: z.string(), args: z.record(z.string(), z.string()).default({}) }),
      run: async ({ plugin, name, args }, { signal }) =>
        await (await connect(plugin, signal) ?? lacks(plugin, "a prompt")).prompt(name, args, signal),
    }),
  ];
}
