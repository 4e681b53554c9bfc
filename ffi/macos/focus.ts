/** Finds the window that gets the keys. */
import type { Deadline } from "../../core/deadline.ts";
import { Ax, ifAnswered, ignoreGone, pidOf } from "./ax.ts";
import { isPanelService } from "./file-panels.ts";
import { asElement } from "./pool.ts";
import { frontWindowOf, listSurfaces, type Surface } from "./surfaces.ts";
import { LAYER } from "./symbols.ts";

const FOCUS_TIMEOUT_MS = 400;

/**
 * Returns the top surface of the program that has the keyboard, if the system names one. That is not always the
 * frontmost app: Spotlight and Raycast take the keys and leave that app in front. The service that draws a file
 * panel takes keys on behalf of its app, and so does a helper that has no window of its own.
 */
export function focusedSurface(deadline: Deadline, onScreen: Surface[]): Surface | undefined {
  using ax = new Ax(deadline.child(FOCUS_TIMEOUT_MS));
  const app = asElement(ifAnswered(() => ax.get(ax.system, "AXFocusedApplication")));
  const pid = app && pidOf(app);
  if (!pid || isPanelService(pid)) return undefined;
  const own = onScreen.filter((surface) => surface.pid === pid && surface.layer !== LAYER.statusItem);
  return own.find(({ layer }) => layer !== LAYER.menu && layer !== LAYER.help) ?? own[0];
}

/** Returns the number of the window that gets the keys, if that is one of this program's. */
export function activeWindowOf(deadline: Deadline, pid: number): number | undefined {
  const focused = focusedSurface(deadline, listSurfaces());
  if (focused && focused.pid !== pid) return undefined;
  using ax = new Ax(deadline);
  return ignoreGone(() => {
    const app = ax.app(pid);
    return ax.get(app, "AXFrontmost") ? frontWindowOf(ax, app) : focused?.number;
  });
}
