/** What the page shows of each plugin. Of a variable, only the name reaches it. */
import { type Installed, readInstalled } from "../../plugins/installed.ts";
import { findEntry, loadCatalogue, META } from "../../plugins/market/catalogue.ts";
import { describeLaunch } from "../../plugins/market/describe.ts";
import { catalogueSummaries, summaryOf } from "../../plugins/market/summaries.ts";
import type { McpServer } from "../../runtime/config/config.ts";
import { Permissions } from "../../runtime/permissions.ts";
import type { Setting } from "./action.ts";
import { openConfig } from "./config-file.ts";
import { hideKeys } from "./keys.ts";

function serverFacts(server: McpServer): object {
  if (server.type !== "stdio") return { runs: URL.parse(server.url)?.origin, permissions: [] };
  return {
    runs: server.command,
    permissions: describeLaunch({ rights: "all", passEnv: [] }),
    settings: { args: hideKeys(server.args).shown, variables: Object.keys(server.env) },
  };
}

function installedFacts(plugin: Installed): object {
  if (plugin.kind === "imported") return serverFacts(plugin.server);
  if (plugin.kind !== "npm") return {};
  const args = hideKeys(plugin.args).shown;
  return { arguments: args, settings: { args, variables: plugin.launch.passEnv } };
}

export async function listPlugins(setting: Setting): Promise<object> {
  const [{ config, revision }, catalogue] = [
    await openConfig(setting),
    await loadCatalogue(setting.catalogue),
  ];
  const [offers, plugins] = [await catalogueSummaries(catalogue), readInstalled()];
  const permissions = new Permissions(config.permissions, setting.cwd);
  const usageOf = (name: string): string | undefined => findEntry(catalogue, name)?._meta[META].paths?.usage;
  const installed = [
    ...plugins.map((plugin) => {
      const offer = offers.find(({ name }) => name === plugin.origin);
      const offered = offer &&
        { description: offer.description, runs: offer.origin, usage: usageOf(offer.name) };
      return { runs: plugin.origin, ...summaryOf(plugin), ...offered, ...installedFacts(plugin) };
    }),
    ...config.mcpServers.map((server) => ({
      name: server.name,
      description: `A server in your config${server.disabled ? ", turned off there" : ""}.`,
      ...serverFacts(server),
    })),
  ].map((plugin) => ({ ...plugin, allowed: permissions.allows("plugin", plugin.name) }));
  const absent = offers.filter(({ name }) => !installed.some((other) => other.name === name));
  const offered = absent.map((offer) => ({
    ...offer,
    runs: offer.origin,
    usage: usageOf(offer.name),
    settings: findEntry(catalogue, offer.name) && { args: [], variables: [] },
  }));
  return { installed, offered, revision };
}
