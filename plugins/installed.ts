/** The list of installed plugins. A plugin is installed from the moment that this list names it. */
import { join } from "node:path";
import { AgentError, messageOf } from "../core/errors.ts";
import { pluginsFolder } from "../core/folders.ts";
import { quote } from "../core/text.ts";
import type { McpServer } from "../runtime/config/config.ts";
import type { Grants } from "../runtime/permissions.ts";
import type { Launch } from "./market/launch.ts";
import type { PluginSource } from "./plugin.ts";

const VERSION = 1;

interface Common {
  name: string;
  version?: string;
  vetted: boolean;
  /** What `install` or `import` was given: a catalogue name, `npm:PACKAGE` or a path. */
  origin: string;
}

export interface InstalledModule extends Common {
  kind: "typescript";
  /** The name of the plugin's folder inside the plugins folder. */
  folder: string;
  grants: Grants;
}

export interface InstalledPackage extends Common {
  kind: "npm";
  folder: string;
  /** The team's catalogue that the package came from. */
  catalogue?: string;
  /** The user's words after `--`, and the folder in which they were typed. */
  args: string[];
  typedIn: string;
  launch: Launch;
  /** The hash of each approved tool definition, by the tool's name. */
  tools: Record<string, string>;
}

export interface ImportedServer extends Common {
  kind: "imported";
  server: McpServer;
  /** The hashes of the approved tools. They are missing until the server's first start. */
  tools?: Record<string, string>;
}

export type Installed = InstalledModule | InstalledPackage | ImportedServer;

const listFile = (): string => join(pluginsFolder(), "installed.json");

export function readInstalled(): Installed[] {
  const refuse = (found: string, hint: string): never => {
    throw new AgentError({
      goal: `read the list of plugins ${quote(listFile())}`,
      found,
      hint,
      code: "usage",
    });
  };
  const refuseAsDamaged = (found: string): never =>
    refuse(found, "Fix it, or delete it and install them again.");
  let list: { version?: unknown; plugins?: Installed[] } | null;
  try {
    list = JSON.parse(Deno.readTextFileSync(listFile()));
  } catch (error) {
    if (error instanceof Deno.errors.NotFound || error instanceof Deno.errors.NotADirectory) return [];
    return refuseAsDamaged(messageOf(error));
  }
  if (typeof list?.version === "number" && list.version > VERSION) {
    refuse(`it has version ${list.version}, and this program reads version ${VERSION}`, "Update Deskhand.");
  }
  // The folder is removed with its plugin, so it must be a plain name.
  const isValid = (plugin: Installed): boolean =>
    typeof plugin?.name === "string" &&
    (plugin.kind === "imported" || /^\w[\w-]*$/.test(plugin.folder ?? ""));
  const plugins = list?.plugins;
  if (Array.isArray(plugins) && plugins.every(isValid)) return plugins;
  return refuseAsDamaged("it is no list of plugins");
}

/** Replaces the list atomically, under a lock against other processes, and returns the previous list. */
export async function changeInstalled(change: (plugins: Installed[]) => Installed[]): Promise<Installed[]> {
  await Deno.mkdir(pluginsFolder(), { recursive: true, mode: 0o700 });
  using lock = await Deno.open(`${listFile()}.lock`, { create: true, write: true });
  await lock.lock(true);
  const before = readInstalled();
  const plugins = change(before).toSorted((a, b) => a.name < b.name ? -1 : 1);
  const draft = `${listFile()}.new`;
  const text = `${JSON.stringify({ version: VERSION, plugins }, null, 2)}\n`;
  await Deno.writeTextFile(draft, text, { mode: 0o600 });
  {
    using file = await Deno.open(draft, { write: true });
    await file.sync();
  }
  await Deno.rename(draft, listFile());
  return before;
}

async function toSource(plugin: Installed): Promise<PluginSource> {
  if (plugin.kind !== "typescript") return (await import("./market/source.ts")).sourceOf(plugin);
  const { kind, name, folder, grants } = plugin;
  return { kind, name, folder: join(pluginsFolder(), folder), grants };
}

export async function installedSources(): Promise<PluginSource[]> {
  return await Promise.all(readInstalled().map(toSource));
}
