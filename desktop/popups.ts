/** Keeps open menus and drop-downs from swallowing input, and closes those that an action leaves behind. */
import type { Deadline } from "../core/deadline.ts";
import type { WindowInfo } from "../core/driver.ts";
import { NotYet } from "../core/retry.ts";
import type { Desktop } from "./desktop.ts";

/** Checks that no open menu would swallow the input. A menu of the process `allowedPid` may be open. */
export async function checkNoOpenMenu(
  desktop: Desktop,
  deadline: Deadline,
  allWindows: WindowInfo[],
  allowedPid?: number,
): Promise<NotYet | undefined> {
  const popups = allWindows.filter(({ kind }) => kind === "popup");
  if (!popups.length || popups.some(({ pid }) => pid === allowedPid)) return undefined;
  if (!await desktop.driver.inputGrabbed(deadline)) return undefined;
  return new NotYet("an open menu or drop-down takes all input", { hint: "Close it with Escape." });
}
