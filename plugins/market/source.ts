/** Starts an installed server only with the tools that the user approved. */
import { AgentError } from "../../core/errors.ts";
import { quote } from "../../core/text.ts";
import { changeInstalled, type ImportedServer, type InstalledPackage } from "../installed.ts";
import type { McpSource, PluginSource } from "../plugin.ts";
import { canEscape, checkChangeArguments, type Rights } from "./confine.ts";
import { describeChanges, hashEach } from "./definitions.ts";
import { serverFoldersOf } from "./install-paths.ts";
import { serverOf } from "./launch.ts";

function confine(plugin: InstalledPackage, rights: Exclude<Rights, "all">): McpSource["confine"] {
  return (denials) => ({
    server: serverOf(plugin.name, plugin.launch, serverFoldersOf(plugin), denials),
    checkChange: (args) => checkChangeArguments(args, rights, denials),
    canEscape: canEscape(denials.deny?.run === true ? { ...rights, run: [] } : rights),
  });
}

export function sourceOf(plugin: InstalledPackage | ImportedServer): PluginSource {
  const { name } = plugin;
  let approved = plugin.tools;
  return {
    kind: "mcp",
    name,
    server: plugin.kind === "npm" ? serverOf(name, plugin.launch, serverFoldersOf(plugin)) : plugin.server,
    confine: plugin.kind === "npm" && plugin.launch.rights !== "all"
      ? confine(plugin, plugin.launch.rights)
      : undefined,
    async approve(definitions, confirm): Promise<void> {
      const tools = hashEach(definitions);
      // An import starts nothing, so the tools of the first start are recorded as the approved ones.
      const changes = approved ? describeChanges(approved, tools) : "";
      if (approved && !changes) return;
      const question = `use the plugin ${quote(name)}, whose tools have changed (${changes}).`;
      if (changes && !await confirm(question)) {
        throw new AgentError({
          goal: `use the plugin ${quote(name)}`,
          found: `its tools have changed since you approved it (${changes})`,
          hint: `Approve them in a terminal or with --yes, or run "agent plugin remove ${name}".`,
          code: "denied",
        });
      }
      await changeInstalled((plugins) =>
        plugins.map((other) =>
          other.name === name && other.kind !== "typescript"
            ? { ...other, tools, vetted: other.vetted && !changes }
            : other
        )
      );
      approved = tools;
    },
  };
}
