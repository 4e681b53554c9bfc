import type {
  PluginMessages,
  PluginPrompt,
  PluginResource,
  PluginResourceContents,
  PluginResult,
  PluginTool,
} from "../tools/results.ts";
import type { CallTool } from "../tools/signatures.ts";

/** An MCP server or a TypeScript plugin. It starts on first use. */
export interface PluginHandle {
  /** Calls a tool by the plugin's own name for it. Rejects if the tool reports an error. */
  call<Data = unknown>(tool: string, args?: object): Promise<PluginResult<Data>>;
  /** The tools that `call` takes. */
  tools(): Promise<PluginTool[]>;
  /** The documents that the plugin lists for `readResource`. */
  resources(): Promise<PluginResource[]>;
  /** Reads a resource, listed or not. */
  readResource(uri: string): Promise<PluginResourceContents>;
  /** The message templates that the plugin lists for `prompt`. */
  prompts(): Promise<PluginPrompt[]>;
  /** Fills in a template. */
  prompt(name: string, args?: Record<string, string>): Promise<PluginMessages>;
}

export function createPlugin(call: CallTool, plugin: string): PluginHandle {
  return {
    call: <Data>(tool: string, args: object = {}) =>
      call(`${plugin}__${tool}`, args) as Promise<PluginResult<Data>>,
    tools: () => call("plugin_tools", { plugin }),
    resources: () => call("plugin_resources", { plugin }),
    readResource: (uri) => call("plugin_resource", { plugin, uri }),
    prompts: () => call("plugin_prompts", { plugin }),
    prompt: (name, args) => call("plugin_prompt", { plugin, name, args }),
  };
}
