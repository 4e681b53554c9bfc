/** All or nothing: a plugin is made ready in a new folder, and one write of the list then switches to it. */
import { join } from "node:path";
import { AgentError, explained } from "../../core/errors.ts";
import { pluginsFolder } from "../../core/folders.ts";
import { entryInfo } from "../../core/paths.ts";
import { quote } from "../../core/text.ts";
import { changeInstalled, type Installed, readInstalled } from "../installed.ts";
import { dataOf } from "./install-paths.ts";
import type { Job } from "./job.ts";

const DAY_MS = 24 * 60 * 60 * 1000;

async function removeFolderOf(plugin: Installed | undefined): Promise<void> {
  if (!plugin || plugin.kind === "imported") return;
  await Deno.remove(join(pluginsFolder(), plugin.folder), { recursive: true })
    .catch((error) => error instanceof Deno.errors.NotFound || Promise.reject(error));
}

/** Removes what an install that was killed left behind. */
async function sweep(): Promise<void> {
  const used = readInstalled().flatMap((plugin) => plugin.kind === "imported" ? [] : [plugin.folder]);
  for await (const { name, isDirectory } of Deno.readDir(pluginsFolder())) {
    if (!isDirectory || !/--[\da-f]{8}$/.test(name) || used.includes(name)) continue;
    const path = join(pluginsFolder(), name);
    const changed = (await Deno.stat(path).catch(() => undefined))?.mtime;
    if (changed && Date.now() - changed.getTime() > DAY_MS) await Deno.remove(path, { recursive: true });
  }
}

/** A plugin may replace only one of the same origin, as grants to its name would pass to it. */
export function checkNameIsFree(name: string, origin: string, { taken }: Job): void {
  const other = readInstalled().find((plugin) => plugin.name === name && plugin.origin !== origin);
  const found = taken.includes(name)
    ? "the config has a server of that name. Rename that one"
    : other && `one of that name came from ${quote(other.origin)}. Run "agent plugin remove ${name}" first`;
  if (found) throw new AgentError({ goal: `install ${quote(name)}`, found, code: "usage" });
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
      await sweep();
      plugin = await prepare(folder, path);
      job.signal.throwIfAborted();
      before = await changeInstalled((plugins) => [...plugins.filter((x) => x.name !== name), plugin]);
    } catch (error) {
      await Deno.remove(path, { recursive: true });
      throw error;
    }
    await removeFolderOf(before.find((other) => other.name === name));
    return plugin;
  });
}

/** Says what it did. A data folder that holds anything stays. */
export function removeInstalled(name: string): Promise<string> {
  return explained(`remove ${quote(name)}`, async () => {
    const before = await changeInstalled((plugins) => plugins.filter((plugin) => plugin.name !== name));
    await removeFolderOf(before.find((plugin) => plugin.name === name));
    const kept = entryInfo(dataOf(name)) && await Deno.remove(dataOf(name)).then(() => false, () => true);
    return `Removed ${name}.${kept ? ` Its data stays in ${quote(dataOf(name))}.` : ""}`;
  });
}
