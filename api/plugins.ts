import type {
  PluginMessages,
  PluginPrompt,
  PluginResource,
  PluginResourceContents,
  PluginResult,
  PluginTool,
} from "../tools/results.ts";
import type { CallTool } from "../tools/signatures.ts";

/**
 * An MCP server or a TypeScript plugin, which {@link Agent.plugin} returns. The plugin starts on first use,
 * and every method needs `--allow-plugin` for it.
 */
export interface PluginHandle {
  /**
   * Calls one of the plugin's tools and waits for the result. The method throws if the tool reports an error.
   * A tool that the plugin marks as destructive needs confirmation. A dry run skips the call unless the tool
   * is marked as read-only.
   *
   * @param tool - The name of the tool, without the plugin's name.
   * @param args - The tool's arguments. The default is an empty object.
   * @example
   * ```ts
   * const { text } = await agent.plugin("notes").call("echo", { word: "hello" });
   * console.log(text); // "hello"
   * ```
   */
  call<Data = unknown>(tool: string, args?: object): Promise<PluginResult<Data>>;

  /**
   * Lists the tools that {@link PluginHandle.call} can call.
   *
   * @example
   * ```ts
   * for (const { name, description } of await agent.plugin("notes").tools()) console.log(name, description);
   * ```
   */
  tools(): Promise<PluginTool[]>;

  /**
   * Lists the resources that the plugin offers for {@link PluginHandle.readResource}.
   *
   * @example
   * ```ts
   * const resources = await agent.plugin("notes").resources();
   * console.log(resources.map(({ uri }) => uri)); // ["note://a", "note://b"]
   * ```
   */
  resources(): Promise<PluginResource[]>;

  /**
   * Reads one of the plugin's resources.
   *
   * @param uri - The address of the resource. It does not have to be one that the plugin lists.
   * @example
   * ```ts
   * const { text } = await agent.plugin("notes").readResource("note://a");
   * console.log(text);
   * ```
   */
  readResource(uri: string): Promise<PluginResourceContents>;

  /**
   * Lists the prompt templates that the plugin offers for {@link PluginHandle.prompt}.
   *
   * @example
   * ```ts
   * const prompts = await agent.plugin("notes").prompts();
   * console.log(prompts.map(({ name }) => name)); // ["greet"]
   * ```
   */
  prompts(): Promise<PluginPrompt[]>;

  /**
   * Asks the plugin to fill in a prompt template. The method only returns the messages, and does not send
   * them to a model.
   *
   * @param name - The name of the template.
   * @param args - The values of the template's arguments.
   * @example
   * ```ts
   * const { text } = await agent.plugin("notes").prompt("greet", { who: "Ada" });
   * console.log(text); // "Hello Ada"
   * ```
   */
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
