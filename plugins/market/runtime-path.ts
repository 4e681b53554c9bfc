/** Which Deno installs and runs servers. */
import { join } from "node:path";
import { pluginsFolder } from "../../core/folders.ts";

/**
 * When we run from source, this is the running Deno. The compiled program cannot run other code, so it
 * fetches one.
 */
export function denoPath(): string {
  if (!Deno.build.standalone) return Deno.execPath();
  return join(pluginsFolder(), ".runtime", Deno.build.os === "windows" ? "deno.exe" : "deno");
}
