/**
 * Makes installs atomic. A plugin is prepared in a new folder, and one write of the list then switches to it.
 */
import { join } from "node:path";
import { AgentError, explained } from "../../core/errors.ts";
import { pluginsFolder } from "../../core/folders.ts";
import { entryInfo } from "../../core/paths.ts";
import { quote } from "../../core/text.ts";
import { changeInstalled, type Installed, readInstalled } from "../installed.ts";
import { dataFolderOf } from "./install-paths.ts";
import type { Job } from "./job.ts";

const DAY_MS = 24 * 60 * 60 * 1000;

async function removeFolderOf(plugin: Installed | undefined): Promise<void> {
  if (!plugin || plugin.kind === "imported") return;
  try {
    await Deno.remove(join(pluginsFolder(), plugin.folder), { recursive: true });
  } catch (error) {
    if (!(error instanceof Deno.errors.NotFound)) throw error;
  }
}

/** Removes the folders that killed installs left behind more than a day ago. */
async function removeAbandonedFolders(): Promise<void> {
  const used = readInstalled().flatMap((plugin) => plugin.kind === "imported" ? [] : [plugin.folder]);
  for await (const { name, isDirectory } of Deno.readDir(pluginsFolder())) {
    if (!isDirectory || !/--[\da-f]{8}$/.test(name) || used.includes(name)) continue;
    const path = join(pluginsFolder(), name);
    const changed = (await Deno.stat(path).catch(() => undefined))?.mtime;
    if (changed && Date.now() - changed.getTime() > DAY_MS) await Deno.remove(path, { recursive: true });
  }
}

/** A plugin may replace only one of the same origin, because it would inherit the grants for that name. */
export function checkNameIsFree(name: string, origin: string, { configuredNames }: Job): void {
  const other = readInstalled().find((plugin) => plugin.name === name && plugin.origin !== origin);
  const refuse = (found: string, hint: string): never => {
    throw new AgentError({ goal: `install ${quote(name)}`, found, hint, code: "usage" });
  };
  if (configuredNames.includes(name)) refuse("the config has a server of that name", "Rename that one.");
  if (other) {
    refuse(`one of that name came from ${quote(other.origin)}`, `Run "agent plugin remove ${name}" first.`);
  }
}

export function installStaged(
  name: string,
  job: Job,
  prepare: (folder: string, path: string) => Promise<Installed>,
): Promise<Installed> {
  return explained(`install ${quote(name)}`, async () => {
    const folder = `${name}--${crypto.randomUUID().slice(0, 8)}`;
    const path = join(pluginsFolder(), folder);
    await Deno.mkdir(path, { recursive: true, mode: 0o700 });
    let plugin: Installed, before: Installed[];
    try {
      await removeAbandonedFolders();
      plugin = await prepare(folder, path);
      job.signal.throwIfAborted();
      before = await changeInstalled((
        plugins,
      ) => [...plugins.filter((other) => other.name !== name), plugin]);
    } catch (error) {
      await Deno.remove(path, { recursive: true });
      throw error;
    }
    await removeFolderOf(before.find((other) => other.name === name));
    return plugin;
  });
}

/** Removes a plugin and returns a message for the user. Its data folder stays unless it is empty. */
export function removeInstalled(name: string): Promise<string> {
  return explained(`remove ${quote(name)}`, async () => {
    const before = await changeInstalled((plugins) => plugins.filter((plugin) => plugin.name !== name));
    await removeFolderOf(before.find((plugin) => plugin.name === name));
    const data = dataFolderOf(name);
    try {
      if (entryInfo(data)) await Deno.remove(data);
    } catch {
      return `Removed ${name}. Its data stays in ${quote(data)}.`;
    }
    return `Removed ${name}.`;
  });
}
