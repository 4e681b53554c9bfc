/**
 * Builds what the page shows of each plugin. Only the names of variables reach the page, never their values.
 */
import { type Installed, readInstalled } from "../../plugins/installed.ts";
import { findEntry, loadCatalogue, META } from "../../plugins/market/catalogue.ts";
import { describeLaunch } from "../../plugins/market/describe.ts";
import { catalogueSummaries, summaryOf } from "../../plugins/market/summaries.ts";
import type { McpServer } from "../../runtime/config/config.ts";
import { Permissions } from "../../runtime/permissions.ts";
import type { PageContext } from "./action.ts";
import { openConfig } from "./config-file.ts";
import { hideKeys } from "./keys.ts";

function serverFacts(server: McpServer): object {
  if (server.type !== "stdio") return { runs: URL.parse(server.url)?.origin, permissions: [] };
  return {
    runs: server.command,
    permissions: describeLaunch({ rights: "all", passEnv: [] }),
    settings: { args: hideKeys(server.args).masked, variables: Object.keys(server.env) },
  };
}

function installedFacts(plugin: Installed): object {
  if (plugin.kind === "imported") return serverFacts(plugin.server);
  if (plugin.kind !== "npm") return {};
  const args = hideKeys(plugin.args).masked;
  return { arguments: args, settings: { args, variables: plugin.launch.passEnv } };
}

export async function listPlugins(context: PageContext): Promise<object> {
  const { config, revision } = await openConfig(context);
  const catalogue = await loadCatalogue(context.catalogue);
  const summaries = await catalogueSummaries(catalogue);
  const plugins = readInstalled();
  const permissions = new Permissions(config.permissions, context.cwd);
  const usageOf = (name: string): string | undefined => findEntry(catalogue, name)?._meta[META].paths?.usage;
  const installed = [
    ...plugins.map((plugin) => {
      const summary = summaries.find(({ name }) => name === plugin.origin);
      const fromCatalogue = summary
        ? { description: summary.description, runs: summary.origin, usage: usageOf(summary.name) }
        : {};
      return { runs: plugin.origin, ...summaryOf(plugin), ...fromCatalogue, ...installedFacts(plugin) };
    }),
    ...config.mcpServers.map((server) => ({
      name: server.name,
      description: `A server in your config${server.disabled ? ", turned off there" : ""}.`,
      ...serverFacts(server),
    })),
  ].map((plugin) => ({ ...plugin, allowed: permissions.allows("plugin", plugin.name) }));
  const notInstalled = summaries.filter(({ name }) => !installed.some((other) => other.name === name));
  const offered = notInstalled.map((summary) => ({
    ...summary,
    runs: summary.origin,
    usage: usageOf(summary.name),
    settings: findEntry(catalogue, summary.name) ? { args: [], variables: [] } : undefined,
  }));
  return { installed, offered, revision };
}
