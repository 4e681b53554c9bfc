/** Where an installed server's files are. */
import { join } from "node:path";
import { pluginsFolder } from "../../core/folders.ts";
import type { Places } from "./launch.ts";

/** What a server stores. It outlives updates and removal. */
export function dataOf(name: string): string {
  return join(pluginsFolder(), ".data", name);
}

export function placesOf({ name, folder }: { name: string; folder: string }): Places {
  return { code: join(pluginsFolder(), folder), data: dataOf(name) };
}
