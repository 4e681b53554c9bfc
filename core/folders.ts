/** Where Deskhand keeps its own files. None of these places need exist yet. */
import { homedir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";

type Purpose = "config" | "data" | "cache";

/** The variable that names each folder, if the system has one, and its usual place in the home folder. */
function locations(): Record<Purpose, [string | undefined, string]> {
  switch (Deno.build.os) {
    case "windows":
      return {
        config: ["APPDATA", "AppData/Roaming"],
        data: ["LOCALAPPDATA", "AppData/Local"],
        cache: ["LOCALAPPDATA", "AppData/Local"],
      };
    case "darwin":
      return {
        config: [undefined, "Library/Application Support"],
        data: [undefined, "Library/Application Support"],
        cache: [undefined, "Library/Caches"],
      };
    default:
      return {
        config: ["XDG_CONFIG_HOME", ".config"],
        data: ["XDG_DATA_HOME", ".local/share"],
        cache: ["XDG_CACHE_HOME", ".cache"],
      };
  }
}

function userFolder(purpose: Purpose): string {
  const [variable, usual] = locations()[purpose];
  const fromVariable = variable ? Deno.env.get(variable) : undefined;
  const base = fromVariable && isAbsolute(fromVariable) ? fromVariable : join(homedir(), usual);
  const folder = join(base, "deskhand");
  // On Windows the cache would otherwise be the folder that holds the journal.
  return purpose === "cache" && Deno.build.os === "windows" ? join(folder, "cache") : folder;
}

function inAgentHome(name: string): string | undefined {
  const home = Deno.env.get("AGENT_HOME");
  return home ? resolve(home, name) : undefined;
}

/** The config that is read when no `--config` names another. */
export function configFile(): string {
  return inAgentHome("config.json") ?? join(userFolder("config"), "config.json");
}

/** Holds the journal and the files kept for undo. */
export function dataFolder(): string {
  return inAgentHome("data") ?? userFolder("data");
}

/** Holds the tokens of sign-ins and of named sessions. No grant lets a script or a plugin read it. */
export function credentialsFolder(): string {
  return join(dataFolder(), "credentials");
}

export function pluginsFolder(): string {
  return inAgentHome("plugins") ?? join(userFolder("data"), "plugins");
}

/** Holds only what can be made again. */
export function cacheFolder(): string {
  return inAgentHome("cache") ?? userFolder("cache");
}

/**
 * The paths that no grant may change. The user's folders count under AGENT_HOME too, as a later run may use
 * them.
 */
export function ownPaths(): string[] {
  const usual = [
    ...(["config", "data", "cache"] as const).map(userFolder),
    join(userFolder("config"), "config.json"),
  ];
  return [...new Set([...usual, configFile(), dataFolder(), pluginsFolder(), cacheFolder()])];
}
