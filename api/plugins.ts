import type { CallTool } from "./transport.ts";

/** One piece of an answer: `text`, or base64 `data` with its `mimeType`, or a resource. */
export interface PluginContent {
  type: string;
  text?: string;
  data?: string;
  mimeType?: string;
  [key: string]: unknown;
}

export interface PluginResult<Data = unknown> {
  /** The text pieces of `content`, joined by line ends. */
  text: string;
  content: PluginContent[];
  /** The structured result, if the tool gives one. */
  data?: Data;
}

export interface PluginTool {
  name: string;
  description: string;
  /** The arguments, as JSON Schema. */
  inputSchema: object;
  /** It runs in a dry run too. */
  readOnly: boolean;
}

export interface PluginResource {
  uri: string;
  name: string;
  description?: string;
  mimeType?: string;
}

export interface PluginResourceContents {
  /** The text pieces of `contents`, joined by line ends. */
  text: string;
  /** A `blob` is base64. */
  contents: { uri: string; mimeType?: string; text?: string; blob?: string }[];
}

export interface PluginPrompt {
  name: string;
  description?: string;
  arguments?: { name: string; description?: string; required?: boolean }[];
}

export interface PluginMessages {
  /** The texts of `messages`, joined by line ends. */
  text: string;
  messages: { role: "user" | "assistant"; content: PluginContent }[];
}

/** An MCP server or a TypeScript plugin. It starts on first use. */
export interface PluginHandle {
  /** Calls a tool by the plugin's own name for it. Rejects if the tool reports an error. */
  call<Data = unknown>(tool: string, args?: object): Promise<PluginResult<Data>>;
  /** The tools that `call` takes. */
  tools(): Promise<PluginTool[]>;
  /** The documents that it offers to `readResource`. */
  resources(): Promise<PluginResource[]>;
  /** Reads a resource, listed or not. */
  readResource(uri: string): Promise<PluginResourceContents>;
  /** The message templates that it offers to `prompt`. */
  prompts(): Promise<PluginPrompt[]>;
  /** Fills in a template. */
  prompt(name: string, args?: Record<string, string>): Promise<PluginMessages>;
}

export function createPlugin(call: CallTool, plugin: string): PluginHandle {
  return {
    call: (tool, args = {}) => call(`${plugin}__${tool}`, args),
    tools: () => call("plugin_tools", { plugin }),
    resources: () => call("plugin_resources", { plugin }),
    readResource: (uri) => call("plugin_resource", { plugin, uri }),
    prompts: () => call("plugin_prompts", { plugin }),
    prompt: (name, args) => call("plugin_prompt", { plugin, name, args }),
  };
}
