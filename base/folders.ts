import { homedir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";

function userCache(): string {
  if (Deno.build.os === "darwin") return join(homedir(), "Library", "Caches");
  if (Deno.build.os === "windows") return Deno.env.get("LOCALAPPDATA") || join(homedir(), "AppData", "Local");
  const named = Deno.env.get("XDG_CACHE_HOME");
  return named && isAbsolute(named) ? named : join(homedir(), ".cache");
}

/** Holds only what can be made again. It may not exist yet. */
export function cacheFolder(): string {
  const home = Deno.env.get("AGENT_HOME");
  return home ? resolve(home, "cache") : join(userCache(), "deskhand");
}
