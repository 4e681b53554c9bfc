/**
 * What `search`, `info` and `list` show about a plugin. A summary never holds the value of a variable or
 * header.
 */
import { BUNDLED } from "../bundled/index.ts";
import type { Installed } from "../installed.ts";
import { readManifest } from "../typescript/manifest.ts";
import { type Catalogue, META, specOf } from "./catalogue.ts";
import { describeGrants, describeLaunch } from "./describe.ts";
import { withBundled } from "./install-module.ts";

export interface PluginSummary {
  name: string;
  version?: string;
  vetted: boolean;
  origin: string;
  description?: string;
  keywords?: string[];
  install?: string;
  arguments?: string[];
  permissions: string[];
  tools?: string[];
  toolsHash?: string;
  checked?: string[];
  notes?: string[];
}

export async function catalogueSummaries(
  { servers, remoteServers, locks }: Catalogue,
): Promise<PluginSummary[]> {
  const bundled = await Promise.all(
    Object.keys(BUNDLED).map(async (name): Promise<PluginSummary> => {
      const { version, permissions } = await withBundled(name, readManifest);
      const { description } = BUNDLED[name];
      const install = `agent plugin install ${name}`;
      const origin = "Deskhand";
      return {
        name,
        version,
        vetted: true,
        origin,
        description,
        install,
        permissions: describeGrants(permissions),
      };
    }),
  );
  const listed = servers.map((entry): PluginSummary => {
    const { name, keywords, permissions, paths, tools, vetted, notes } = entry._meta[META];
    const [{ version, environmentVariables = [] }] = entry.packages;
    const passEnv = environmentVariables.filter(({ value }) => value === undefined).map(({ name }) => name);
    return {
      name,
      version,
      vetted: Boolean(vetted && tools && locks[specOf(entry)]),
      origin: `npm:${specOf(entry)}`,
      description: entry.description,
      keywords,
      install: `agent plugin install ${name}${paths ? ` -- ${paths.usage}` : ""}`,
      permissions: describeLaunch({ rights: permissions, passEnv })
        .map((line) => line.replaceAll('"{args}"', () => paths?.usage ?? "its arguments")),
      tools: tools?.names,
      toolsHash: tools?.hash,
      checked: vetted ? [`on ${vetted.date}:`, ...vetted.checked] : undefined,
      notes,
    };
  });
  const remote = remoteServers.map(({ description, remotes: [{ url }], _meta }): PluginSummary => {
    const { name, keywords, notes } = _meta[META];
    const install = `agent plugin install ${name}`;
    return { name, vetted: false, origin: url, description, keywords, install, permissions: [], notes };
  });
  return [...listed, ...remote, ...bundled].sort((a, b) => a.name < b.name ? -1 : 1);
}

export function summaryOf(plugin: Installed): PluginSummary {
  const { name, version, vetted, origin } = plugin;
  const common = { name, version, vetted, origin };
  if (plugin.kind === "typescript") return { ...common, permissions: describeGrants(plugin.grants) };
  const tools = plugin.tools && Object.keys(plugin.tools);
  if (plugin.kind === "npm") {
    return { ...common, arguments: plugin.args, permissions: describeLaunch(plugin.launch), tools };
  }
  const local = plugin.server.type === "stdio";
  return { ...common, permissions: local ? describeLaunch({ rights: "all", passEnv: [] }) : [], tools };
}
