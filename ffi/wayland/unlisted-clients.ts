import type { WindowInfo } from "../../core/driver.ts";
import { isOwnedByUser, listPids, procFile, programOf } from "../linux/processes.ts";

const DISPLAY_LIBRARIES = /\/lib(wayland-client|xcb|X11)\.so/;
const EMPTY_RECT = { x: 0, y: 0, width: 0, height: 0 };

/**
 * Returns a placeholder window for each process that could show a window in this session. A window without
 * accessibility appears in no other list.
 */
export function unlistedClients(env: Record<string, string>): WindowInfo[] {
  const isInOtherSession = (pid: number): boolean =>
    procFile(pid, "environ").split("\0").some((entry) =>
      entry.startsWith("XDG_RUNTIME_DIR=") && entry !== `XDG_RUNTIME_DIR=${env.XDG_RUNTIME_DIR}`
    );
  // A password manager hides its memory map, so a process of this user without a readable map counts too.
  const mayDraw = (pid: number): boolean => {
    const maps = procFile(pid, "maps");
    return maps ? DISPLAY_LIBRARIES.test(maps) : isOwnedByUser(pid);
  };
  return listPids()
    .filter((pid) => pid !== Deno.pid && !isInOtherSession(pid) && mayDraw(pid))
    .map((pid) => ({
      id: String(pid),
      ...programOf(pid),
      title: "",
      kind: "window",
      bounds: EMPTY_RECT,
      outer: EMPTY_RECT,
      positionUnknown: true,
      active: false,
      minimized: false,
      modal: false,
    }));
}
