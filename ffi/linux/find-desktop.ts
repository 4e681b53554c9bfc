/** MCP hosts start their servers with almost no environment. The user's other processes still know the desktop. */
import { ancestors, procFile } from "./processes.ts";

const NAMES = [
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

export function isOwn(pid: number): boolean {
  return new RegExp(`^Uid:\\s+${Deno.uid()}\\s`, "m").test(procFile(pid, "status"));
}

/** The variables of the desktop that a parent is on, or else of the user's only one. Several are not chosen among. */
export function findDesktop(): Record<string, string> | undefined {
  let found = ancestors().filter(isOwn).map(environmentOf).find((env) => env.DISPLAY);
  if (!found) {
    const pids = [...Deno.readDirSync("/proc")].map(({ name }) => Number(name)).filter((pid) =>
      pid && isOwn(pid)
    );
    // A virtual desktop belongs to the run that started it.
    const local = pids.map(environmentOf).filter((env) =>
      env.DISPLAY?.startsWith(":") && !env.DESKHAND_DESKTOP
    );
    if (new Set(local.map((env) => env.DISPLAY.split(".")[0])).size !== 1) return undefined;
    found = local.findLast((env) => env.DBUS_SESSION_BUS_ADDRESS) ?? local[0];
  }
  return Object.fromEntries(NAMES.filter((name) => found[name]).map((name) => [name, found[name]]));
}
