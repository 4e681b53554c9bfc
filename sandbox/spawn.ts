/** Starts a guest process with the least permissions and environment that it needs. */
import { fileURLToPath } from "node:url";
import { type PipedProcess, spawnPiped } from "../core/piped-process.ts";
import { GUEST_ARGUMENT } from "../core/subprocess-flags.ts";

/** All that a guest inherits: the time zone and language, and what Windows needs to start a process. */
const RUNTIME_VARIABLES = ["TZ", "LANG", "LC_ALL", "LC_MESSAGES", "SystemRoot"];
/** A guest that runs from source also inherits what Deno needs to find its cache. */
const CACHE_VARIABLES = [
  "DENO_DIR",
  "XDG_CACHE_HOME",
  "HOME",
  "USERPROFILE",
  "LOCALAPPDATA",
  "NPM_CONFIG_REGISTRY",
];

function pathFromHere(path: string): string {
  return fileURLToPath(new URL(path, import.meta.url));
}

/**
 * The guest uses its two permissions to tie itself to the host and to start `ses`, and then gives them up.
 */
function sourceArguments(): string[] {
  const flags = ["--quiet", "--no-prompt", "--cached-only", "--allow-ffi", "--allow-env"];
  return ["run", ...flags, `--config=${pathFromHere("../deno.json")}`, pathFromHere("./guest/main.ts")];
}

export function spawnGuest(memoryMb: number): PipedProcess {
  const { standalone } = Deno.build;
  const inherited = standalone ? RUNTIME_VARIABLES : [...RUNTIME_VARIABLES, ...CACHE_VARIABLES];
  const env: Record<string, string> = { NO_COLOR: "1", DENO_NO_UPDATE_CHECK: "1", DENO_NO_PACKAGE_JSON: "1" };
  // The host watches the resident size. This flag bounds the heap even while the host is blocked.
  env.DENO_V8_FLAGS = `--max-old-space-size=${Math.ceil(memoryMb)}`;
  for (const name of inherited) {
    const value = Deno.env.get(name);
    if (value !== undefined) env[name] = value;
  }
  return spawnPiped(Deno.execPath(), {
    args: standalone ? [GUEST_ARGUMENT] : sourceArguments(),
    env,
    // The guest leaves the terminal's process group, so Ctrl+C reaches the host alone, which ends the guest.
    detached: Deno.build.os !== "windows",
    stdin: "piped",
  });
}
