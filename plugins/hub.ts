/** Knows a session's plugins by name, checks their grants, and opens each on first use. */
import { unlessAborted } from "../core/deadline.ts";
import { AgentError, messageOf } from "../core/errors.ts";
import { nearest, quote } from "../core/text.ts";
import type { ToolHost } from "../tools/host.ts";
import type { Tool } from "../tools/tool.ts";
import { prefixOf } from "./mcp/names.ts";
import type { Plugin, PluginOptions, PluginSource } from "./plugin.ts";

/** Returns the source with the longest name that is a prefix of the tool's name. */
function ownerOf(sources: PluginSource[], tool: string): PluginSource | undefined {
  return sources.filter(({ name }) => tool.startsWith(`${name}__`) || tool.startsWith(prefixOf(name)))
    .sort((a, b) => b.name.length - a.name.length)[0];
}

export class Hub {
  readonly #open = new Map<string, Promise<Plugin>>();
  #installed?: Promise<PluginSource[]>;

  constructor(private readonly session: ToolHost, private readonly options: PluginOptions) {}

  /** Returns the tools of every granted plugin. A plugin that fails is left out with a notice. */
  async allTools(): Promise<Tool[]> {
    const { permissions, signal } = this.session;
    if (!permissions.grantsAny("plugin")) return [];
    const leaveOut = (error: unknown): never[] => {
      signal.throwIfAborted();
      this.options.onNotice?.(messageOf(error));
      return [];
    };
    const sources = [...this.#configuredSources(), ...await this.#installedSources().catch(leaveOut)];
    const granted = sources.filter(({ name }) => permissions.allows("plugin", name));
    return (await Promise.all(granted.map((source) => this.#tools(source).catch(leaveOut)))).flat();
  }

  /** Returns all tools of the plugin that `PLUGIN__TOOL` belongs to. */
  async toolsOfOwner(tool: string, signal?: AbortSignal): Promise<Tool[]> {
    const source = await this.#requireSource(tool.split("__")[0], (sources) => ownerOf(sources, tool));
    return await this.#tools(source, signal);
  }

  async toolsOf(name: string, signal?: AbortSignal): Promise<Tool[]> {
    return await this.#tools(await this.#requireSource(name), signal);
  }

  async plugin(name: string): Promise<Plugin> {
    return await this.#plugin(await this.#requireSource(name));
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.#open.values()].map(async (plugin) => await (await plugin).close()));
  }

  #configuredSources(): PluginSource[] {
    return (this.options.servers ?? []).filter(({ disabled }) => !disabled)
      .map((server) => ({ kind: "mcp", name: server.name, server }));
  }

  /** Returns the installed plugins, except those whose name a server in the config has. */
  async #installedSources(): Promise<PluginSource[]> {
    const { installed, servers = [] } = this.options;
    if (!installed) return [];
    this.#installed ??= import("./installed.ts").then(({ installedSources }) => installedSources());
    return (await this.#installed).filter(({ name }) => !servers.some((server) => server.name === name));
  }

  /** Finds a plugin and requires its grant. The config's servers come before the installed plugins. */
  async #requireSource(
    name: string,
    pick = (sources: PluginSource[]): PluginSource | undefined =>
      sources.find((source) => source.name === name),
  ): Promise<PluginSource> {
    const source = pick(this.#configuredSources()) ?? pick(await this.#installedSources());
    if (source) {
      await this.session.permissions.require("plugin", source.name);
      return source;
    }
    const sources = [...this.#configuredSources(), ...await this.#installedSources()];
    const goal = `use the plugin ${quote(name)}`;
    if (this.options.servers?.some((server) => server.name === name)) {
      throw new AgentError({
        goal,
        found: "the config disables it",
        hint: 'Remove its "disabled".',
        code: "usage",
      });
    }
    const similar = nearest(name, sources.map(({ name }) => name), 3).map((other) => quote(other));
    const suggestion = similar.length > 0 ? ` (the nearest: ${similar.join(", ")})` : "";
    throw new AgentError({
      goal,
      found: `there is none of that name${suggestion}`,
      hint: `Add it to the config's "mcpServers", or see "agent plugin search".`,
      code: "usage",
    });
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

  /**
   * `signal` ends only this wait and not the start of the plugin, because other callers may be waiting for it
   * too.
   */
  async #tools(source: PluginSource, signal = this.session.signal): Promise<Tool[]> {
    try {
      const listing = (await this.#plugin(source)).tools(this.session.signal);
      return await unlessAborted(signal, listing);
    } catch (error) {
      throw this.session.secrets.redactError(error);
    }
  }
}
