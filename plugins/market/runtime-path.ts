/** Which Deno installs and runs servers. */
import { join } from "node:path";
import { pluginsFolder } from "../../core/folders.ts";

/** From source the running Deno. The compiled file cannot run other programs' code, and uses a fetched one. */
export function denoPath(): string {
  if (!Deno.build.standalone) return Deno.execPath();
  return join(pluginsFolder(), ".runtime", Deno.build.os === "windows" ? "deno.exe" : "deno");
}
