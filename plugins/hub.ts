/** Knows a session's plugins by name, checks their grants, and opens each on first use. */
import { unlessAborted } from "../core/deadline.ts";
import { AgentError, messageOf } from "../core/errors.ts";
import { nearest, quote } from "../core/text.ts";
import type { ToolHost } from "../tools/host.ts";
import type { Tool } from "../tools/tool.ts";
import { prefixOf } from "./mcp/names.ts";
import type { Plugin, PluginOptions, PluginSource } from "./plugin.ts";

/** The source with the longest name that starts the tool's name. */
function ownerOf(sources: PluginSource[], tool: string): PluginSource | undefined {
  return sources.filter(({ name }) => tool.startsWith(`${name}__`) || tool.startsWith(prefixOf(name)))
    .sort((a, b) => b.name.length - a.name.length)[0];
}

export class Hub {
  readonly #open = new Map<string, Promise<Plugin>>();
  #installed?: Promise<PluginSource[]>;

  constructor(private readonly session: ToolHost, private readonly options: PluginOptions) {}

  /** The tools of every granted plugin. One that fails gives a notice and is left out. */
  async allTools(): Promise<Tool[]> {
    const { permissions, signal } = this.session;
    if (!permissions.grantsAny("plugin")) return [];
    const leaveOut = (error: unknown): never[] => {
      signal.throwIfAborted();
      this.options.onNotice?.(messageOf(error));
      return [];
    };
    const sources = [...this.#configured(), ...await this.#others().catch(leaveOut)];
    const granted = sources.filter(({ name }) => permissions.allows("plugin", name));
    return (await Promise.all(granted.map((source) => this.#tools(source).catch(leaveOut)))).flat();
  }

  /** The tools of the plugin that `PLUGIN__TOOL` belongs to. */
  async toolsBeside(tool: string, signal?: AbortSignal): Promise<Tool[]> {
    const source = await this.#permitted(tool.split("__")[0], (sources) => ownerOf(sources, tool));
    return await this.#tools(source, signal);
  }

  async toolsOf(name: string, signal?: AbortSignal): Promise<Tool[]> {
    return await this.#tools(await this.#permitted(name), signal);
  }

  async plugin(name: string): Promise<Plugin> {
    return await this.#plugin(await this.#permitted(name));
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.#open.values()].map(async (plugin) => await (await plugin).close()));
  }

  #configured(): PluginSource[] {
    return (this.options.servers ?? []).filter(({ disabled }) => !disabled)
      .map((server) => ({ kind: "mcp", name: server.name, server }));
  }

  /** The installed plugins whose names the config does not take. */
  async #others(): Promise<PluginSource[]> {
    const { installed, servers = [] } = this.options;
    if (!installed) return [];
    this.#installed ??= import("./installed.ts").then(({ installedSources }) => installedSources());
    return (await this.#installed).filter(({ name }) => !servers.some((server) => server.name === name));
  }

  async #permitted(
    name: string,
    pick = (sources: PluginSource[]): PluginSource | undefined => sources.find((one) => one.name === name),
  ): Promise<PluginSource> {
    const source = pick(this.#configured()) ?? pick(await this.#others());
    if (source) {
      await this.session.permissions.require("plugin", source.name);
      return source;
    }
    const near = nearest(name, [...this.#configured(), ...await this.#others()].map(({ name }) => name), 3);
    const found = this.options.servers?.some((server) => server.name === name)
      ? `the config disables it. Remove its "disabled"`
      : `there is none of that name${
        near.length > 0 ? ` (the nearest: ${near.map((one) => quote(one)).join(", ")})` : ""
      }. Add it to the config's "mcpServers", or see "agent plugin search"`;
    throw new AgentError({ goal: `use the plugin ${quote(name)}`, found, code: "usage" });
  }

  #plugin(source: PluginSource): Promise<Plugin> {
    this.session.signal.throwIfAborted();
    if (!this.#open.has(source.name)) this.#open.set(source.name, this.#load(source));
    return this.#open.get(source.name)!;
  }

  async #load(source: PluginSource): Promise<Plugin> {
    const { options, session } = this;
    if (source.kind === "typescript") {
      const { openTypeScriptPlugin } = await import("./typescript/plugin.ts");
      return openTypeScriptPlugin(source, { session, options });
    }
    const { openMcpPlugin } = await import("./mcp/plugin.ts");
    return openMcpPlugin(source, { ...options, secrets: session.secrets });
  }

  /** A caller that gives up does not end a start for which others may be waiting. */
  async #tools(source: PluginSource, signal = this.session.signal): Promise<Tool[]> {
    try {
      const listing = (await this.#plugin(source)).tools(this.session.signal);
      return await unlessAborted(signal, listing);
    } catch (error) {
      throw this.session.secrets.redactError(error);
    }
  }
}
