import type { WindowInfo } from "../../core/driver.ts";
import { isOwn } from "../linux/find-desktop.ts";
import { procFile, programOf } from "../linux/processes.ts";

const DRAWS = /\/lib(wayland-client|xcb|X11)\.so/;
const NOWHERE = { x: 0, y: 0, width: 0, height: 0 };

/** A stand-in window for each process that could show one in this session, as one without accessibility is in no list. */
export function unlistedClients(env: Record<string, string>): WindowInfo[] {
  const elsewhere = (pid: number): boolean =>
    procFile(pid, "environ").split("\0").some((entry) =>
      entry.startsWith("XDG_RUNTIME_DIR=") && entry !== `XDG_RUNTIME_DIR=${env.XDG_RUNTIME_DIR}`
    );
  // A password manager hides its memory map, so a process of ours without one counts too.
  const mayDraw = (pid: number): boolean => {
    const maps = procFile(pid, "maps");
    return maps ? DRAWS.test(maps) : isOwn(pid);
  };
  return [...Deno.readDirSync("/proc")].map(({ name }) => Number(name))
    .filter((pid) => pid && pid !== Deno.pid && !elsewhere(pid) && mayDraw(pid))
    .map((pid) => ({
      id: String(pid),
      ...programOf(pid),
      title: "",
      kind: "window",
      bounds: NOWHERE,
      outer: NOWHERE,
      positionUnknown: true,
      active: false,
      minimized: false,
      modal: false,
    }));
}
