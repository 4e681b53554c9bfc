/** Installs a TypeScript plugin, from a folder or from inside the program. */
import { cp } from "node:fs/promises";
import { basename, join } from "node:path";
import { AgentError, Problem } from "../../core/errors.ts";
import { quote } from "../../core/text.ts";
import { BUNDLED } from "../bundled/index.ts";
import type { Installed } from "../installed.ts";
import { readManifest } from "../typescript/manifest.ts";
import { describeGrants } from "./describe.ts";
import type { Job } from "./job.ts";
import { checkNameIsFree, installStaged } from "./staging.ts";

async function copyPlugin(from: string, to: string): Promise<void> {
  const filter = async (path: string): Promise<boolean> => {
    if (path !== from && basename(path) === ".git") return false;
    const { isFile, isDirectory } = await Deno.lstat(path);
    if (isFile || isDirectory) return true;
    throw new Problem(`${quote(path)} is a link or a special file`, "Put a plain copy in its place.");
  };
  await cp(from, to, { recursive: true, filter });
}

/**
 * `bundled` is the plugin's name if the folder is a copy of a bundled plugin. Returns nothing in a dry run.
 */
export async function installFolder(
  source: string,
  job: Job,
  bundled?: string,
): Promise<Installed | undefined> {
  const manifest = await readManifest(source);
  const { name, version, description, permissions: grants } = manifest;
  const from = await Deno.realPath(source);
  const origin = bundled ?? from;
  const vetted = bundled !== undefined;
  checkNameIsFree(name, origin, job);
  const permissions = describeGrants(grants);
  const details = [
    ...description ? [description] : [],
    vetted ? "ships with Deskhand" : `UNVETTED, from ${quote(from)}`,
    ...permissions.length > 0 ? permissions : ["wants no permissions"],
  ];
  if (!await job.consent(`install ${quote(name)} ${version}`, details)) return;
  return installStaged(name, job, async (folder, path) => {
    await copyPlugin(from, path);
    if (JSON.stringify(await readManifest(path)) !== JSON.stringify(manifest)) {
      throw new AgentError({
        goal: `install ${quote(name)}`,
        found: "its manifest changed meanwhile",
        hint: "Install it again.",
      });
    }
    return { kind: "typescript", name, version, vetted, origin, folder, grants };
  });
}

/** Runs `use` on a temporary folder that holds a bundled plugin. */
export async function withBundled<T>(name: string, use: (folder: string) => Promise<T>): Promise<T> {
  const folder = await Deno.makeTempDir({ prefix: "deskhand-plugin-" });
  try {
    for (const [file, text] of Object.entries(await BUNDLED[name].files())) {
      await Deno.writeTextFile(join(folder, file), text);
    }
    return await use(folder);
  } finally {
    await Deno.remove(folder, { recursive: true });
  }
}

export function installBundled(name: string, job: Job): Promise<Installed | undefined> {
  return withBundled(name, (folder) => installFolder(folder, job, name));
}
