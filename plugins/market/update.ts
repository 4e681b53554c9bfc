/** Updates an installed plugin to the current version at its origin. */
import { isDeepStrictEqual } from "node:util";
import { AgentError } from "../../core/errors.ts";
import { quote } from "../../core/text.ts";
import { BUNDLED } from "../bundled/index.ts";
import type { Installed } from "../installed.ts";
import { findEntry, loadCatalogue, META } from "./catalogue.ts";
import { hashAll } from "./definitions.ts";
import { installBundled, installFolder } from "./install-module.ts";
import { dataFolderOf } from "./install-paths.ts";
import { installEntry, installFromNpm } from "./install-server.ts";
import type { Job } from "./job.ts";
import { planOf, withPassedVariables } from "./plan.ts";
import { ensureRuntime } from "./runtime.ts";

/**
 * Returns the plugin if it was installed anew. `file` is a team's catalogue to use in place of the stored
 * one.
 */
export async function update(
  plugin: Installed,
  file: string | undefined,
  job: Job,
): Promise<Installed | undefined> {
  const { name, origin } = plugin;
  if (plugin.kind === "imported") {
    const isFromCatalogue = /^https?:/.test(origin);
    job.progress(
      `${name} is ${isFromCatalogue ? "remote: its makers update it" : "imported: import its file again"}.`,
    );
    return undefined;
  }
  if (plugin.kind === "typescript") {
    return Object.hasOwn(BUNDLED, origin) ? installBundled(origin, job) : installFolder(origin, job);
  }
  const { main: _, ...plan } = plugin.launch;
  const typed = { args: plugin.args, typedIn: plugin.typedIn, catalogue: file ?? plugin.catalogue };
  if (origin.startsWith("npm:")) return installFromNpm(origin, plan, typed, job);
  const catalogue = await loadCatalogue(typed.catalogue);
  const entry = findEntry(catalogue, name);
  if (!entry) {
    throw new AgentError({
      goal: `update ${quote(name)}`,
      found: "the catalogue no longer has it",
      hint: `Run "agent plugin remove ${name}".`,
    });
  }
  const isUpToDate = entry.packages[0].version === plugin.version &&
    (!plugin.vetted || entry._meta[META].tools?.hash === hashAll(plugin.tools)) &&
    isDeepStrictEqual(
      withPassedVariables(planOf(entry, typed.args, typed.typedIn, dataFolderOf(name)), plan.passEnv),
      plan,
    );
  if (!isUpToDate) return installEntry(catalogue, entry, typed, job, plan.passEnv);
  await ensureRuntime(job);
  job.progress(`${name} ${plugin.version} is up to date.`);
}
