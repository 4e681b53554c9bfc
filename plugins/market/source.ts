/** Starts an installed server only with the tools that the user approved. */
import { AgentError } from "../../core/errors.ts";
import { quote } from "../../core/text.ts";
import { changeInstalled, type ImportedServer, type InstalledPackage } from "../installed.ts";
import type { PluginSource } from "../plugin.ts";
import { differences, hashEach } from "./definitions.ts";
import { placesOf } from "./install-paths.ts";
import { serverOf } from "./launch.ts";

export function sourceOf(plugin: InstalledPackage | ImportedServer): PluginSource {
  const { name } = plugin;
  let approved = plugin.tools;
  return {
    kind: "mcp",
    name,
    server: plugin.kind === "npm" ? serverOf(name, plugin.launch, placesOf(plugin)) : plugin.server,
    async approve(definitions, confirm): Promise<void> {
      const tools = hashEach(definitions);
      // An import starts nothing, so the first start sets what later ones are held to.
      const changes = approved && differences(approved, tools);
      if (changes === "") return;
      if (
        changes && !await confirm(`use the plugin ${quote(name)}, whose tools have changed (${changes}).`)
      ) {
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
