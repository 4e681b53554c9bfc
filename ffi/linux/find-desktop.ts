/**
 * Finds the user's desktop from the environments of the user's other processes. MCP hosts start their servers
 * with almost no environment.
 */
import { ancestors, isOwnedByUser, listPids, procFile } from "./processes.ts";

const DESKTOP_VARIABLES = [
  "DISPLAY",
  "XAUTHORITY",
  "DBUS_SESSION_BUS_ADDRESS",
  "XDG_RUNTIME_DIR",
  "WAYLAND_DISPLAY",
  "SWAYSOCK",
];

function environmentOf(pid: number): Record<string, string> {
  return Object.fromEntries(procFile(pid, "environ").split("\0").map((entry) => entry.split(/=(.*)/s)));
}

/** Returns the environment of a process on the user's local desktop, if there is exactly one such desktop. */
function findOnlyLocalDesktop(): Record<string, string> | undefined {
  // A virtual desktop belongs to the run that started it.
  const local = listPids().filter(isOwnedByUser).map(environmentOf).filter((env) =>
    env.DISPLAY?.startsWith(":") && !env.DESKHAND_DESKTOP
  );
  const displays = new Set(local.map((env) => env.DISPLAY.split(".")[0]));
  if (displays.size !== 1) return undefined;
  return local.findLast((env) => env.DBUS_SESSION_BUS_ADDRESS) ?? local[0];
}

/**
 * Returns the variables of the desktop that an ancestor process is on, or else of the user's only desktop.
 * If the user has several desktops, none is chosen.
 */
export function findDesktop(): Record<string, string> | undefined {
  const ancestorEnv = ancestors().filter(isOwnedByUser).map(environmentOf).find((env) => env.DISPLAY);
  const env = ancestorEnv ?? findOnlyLocalDesktop();
  if (!env) return undefined;
  return Object.fromEntries(DESKTOP_VARIABLES.filter((name) => env[name]).map((name) => [name, env[name]]));
}
