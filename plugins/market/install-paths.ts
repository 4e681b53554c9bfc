/** Where an installed server's files are. */
import { join } from "node:path";
import { pluginsFolder } from "../../core/folders.ts";
import type { ServerFolders } from "./confine.ts";

/** Returns the folder in which a server stores its data. The folder outlives updates and removal. */
export function dataFolderOf(name: string): string {
  return join(pluginsFolder(), ".data", name);
}

export function serverFoldersOf({ name, folder }: { name: string; folder: string }): ServerFolders {
  return { code: join(pluginsFolder(), folder), data: dataFolderOf(name) };
}
