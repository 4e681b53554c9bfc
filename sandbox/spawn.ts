/** Starts a guest process with the least permissions and environment that it needs. */
import { helperProcessArguments } from "../core/own-process.ts";
import { type PipedProcess, spawnPiped } from "../core/piped-process.ts";
import { GUEST_ARGUMENT } from "../core/subprocess-flags.ts";

export const DEFAULT_MEMORY_MB = 1024;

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

/** The guest uses its two permissions to tie itself to the host and to start `ses`, and then gives them up. */
const DENO_FLAGS = ["--no-prompt", "--cached-only", "--allow-ffi", "--allow-env"];

function spawnGuest(memoryMb: number): PipedProcess {
  const inherited = Deno.build.standalone ? RUNTIME_VARIABLES : [...RUNTIME_VARIABLES, ...CACHE_VARIABLES];
  const env: Record<string, string> = { NO_COLOR: "1", DENO_NO_UPDATE_CHECK: "1", DENO_NO_PACKAGE_JSON: "1" };
  // The host watches the resident size. This flag bounds the heap even while the host is blocked,
  // but only from source: a compiled program ignores the variable.
  env.DENO_V8_FLAGS = `--max-old-space-size=${Math.ceil(memoryMb)}`;
  for (const name of inherited) {
    const value = Deno.env.get(name);
    if (value !== undefined) env[name] = value;
  }
  return spawnPiped(Deno.execPath(), {
    args: helperProcessArguments(GUEST_ARGUMENT, new URL("./guest/main.ts", import.meta.url), DENO_FLAGS),
    env,
    // The guest leaves the terminal's process group, so Ctrl+C reaches the host alone, which ends the guest.
    detached: Deno.build.os !== "windows",
    stdin: "piped",
  });
}

/** A guest that has started ahead of its sandbox. It runs nothing until a sandbox gives it a job. */
let spare: PipedProcess | undefined;

/** Starts a guest for the next sandbox, so that it gets ready while the host loads. */
export function startSpareGuest(): void {
  try {
    spare = spawnGuest(DEFAULT_MEMORY_MB);
  } catch {
    // The sandbox will try again, and report the error.
  }
}

/** Ends the spare guest, unless a sandbox has taken it. */
export async function endSpareGuest(): Promise<void> {
  const guest = spare;
  spare = undefined;
  if (!guest) return;
  // The kill fails if the guest has ended by itself.
  await Promise.allSettled([Promise.try(() => guest.kill("SIGKILL")), guest.status]);
  await Promise.allSettled([guest.stdin.close(), guest.stdout.cancel(), guest.stderr.cancel()]);
}

/** Returns the spare guest if it has this memory limit, and otherwise a new guest. */
export function takeGuest(memoryMb: number): PipedProcess {
  if (memoryMb !== DEFAULT_MEMORY_MB) endSpareGuest();
  const guest = spare ?? spawnGuest(memoryMb);
  spare = undefined;
  return guest;
}
