/** The tools behind `agent.plugin(name)` that list what a plugin has, and read its resources and prompts. */
import { AgentError } from "../core/errors.ts";
import { quote } from "../core/text.ts";
import { mayChange } from "../core/tool.ts";
import { EXTENSION_INPUTS } from "../tools/extensions.ts";
import { type BasicCall, type Tool, toolsOfKind } from "../tools/tool.ts";
import type { Hub } from "./hub.ts";
import type { Connection } from "./mcp/client.ts";
import type { McpPlugin } from "./mcp/plugin.ts";

const browsingTool = toolsOfKind<BasicCall>({ surface: "plugins", needs: ["plugin"] });

export function browsingTools(hub: () => Promise<Hub>): Tool[] {
  /** Returns `undefined` for a TypeScript plugin. Only an MCP server has resources and prompts. */
  const connect = async (name: string, signal: AbortSignal): Promise<Connection | undefined> => {
    const plugin: Partial<McpPlugin> = await (await hub()).plugin(name);
    return await plugin.connection?.(signal);
  };
  const requireConnection = async (name: string, what: string, signal: AbortSignal): Promise<Connection> => {
    const connection = await connect(name, signal);
    if (connection) return connection;
    throw new AgentError({
      goal: `ask ${quote(name)} for ${what}`,
      found: "it has only tools",
      hint: "Call those.",
      code: "usage",
    });
  };
  return [
    browsingTool.read({
      name: "plugin_tools",
      description: "List a plugin's tools.",
      unlisted: true,
      input: EXTENSION_INPUTS.plugin_tools,
      run: async ({ plugin }, { deadline: { signal } }) =>
        (await (await hub()).toolsOf(plugin, signal)).map((tool) => ({
          name: tool.plugin!.tool,
          description: tool.description,
          inputSchema: tool.plugin!.inputSchema,
          readOnly: !mayChange(tool),
        })),
    }),
    browsingTool.read({
      name: "plugin_resources",
      description: "List a plugin's resources.",
      unlisted: true,
      input: EXTENSION_INPUTS.plugin_resources,
      run: async ({ plugin }, { deadline: { signal } }) =>
        await (await connect(plugin, signal))?.resources(signal) ?? [],
    }),
    browsingTool.read({
      name: "plugin_resource",
      description: "Read one of a plugin's resources.",
      unlisted: true,
      input: EXTENSION_INPUTS.plugin_resource,
      run: async ({ plugin, uri }, { deadline: { signal } }) =>
        await (await requireConnection(plugin, "a resource", signal)).readResource(uri, signal),
    }),
    browsingTool.read({
      name: "plugin_prompts",
      description: "List a plugin's prompts.",
      unlisted: true,
      input: EXTENSION_INPUTS.plugin_prompts,
      run: async ({ plugin }, { deadline: { signal } }) =>
        await (await connect(plugin, signal))?.prompts(signal) ?? [],
    }),
    browsingTool.read({
      name: "plugin_prompt",
      description: "Fill in one of a plugin's prompts.",
      unlisted: true,
      input: EXTENSION_INPUTS.plugin_prompt,
      run: async ({ plugin, name, args }, { deadline: { signal } }) =>
        await (await requireConnection(plugin, "a prompt", signal)).prompt(name, args, signal),
    }),
  ];
}
