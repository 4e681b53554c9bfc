/** Checks which window would get pointer input at a point of the screen. */
import type { Deadline } from "../core/deadline.ts";
import type { WindowInfo } from "../core/driver.ts";
import { AgentError } from "../core/errors.ts";
import { contains, type Point } from "../core/geometry.ts";
import { NotYet } from "../core/retry.ts";
import { describeWindow, type Desktop } from "./desktop.ts";
import type { Match } from "./match.ts";
import { checkNoOpenMenu } from "./popups.ts";
import { hasNoTree } from "./tree.ts";
import { activate } from "./windows.ts";

/** The window that input is meant for, or with `inPopup` a popup of that window's program. */
export interface Receiver {
  window: WindowInfo;
  inPopup: boolean;
}

export function receiverOf({ driver }: Desktop, { element, window }: Match): Receiver {
  return { window, inPopup: !hasNoTree(element) && !element.inEmbeddedPopup && driver.inPopup(element.id) };
}

async function findHit(
  desktop: Desktop,
  deadline: Deadline,
  point: Point,
): Promise<{ hit?: WindowInfo; hitId?: string; allWindows: WindowInfo[] }> {
  const [allWindows, hitId] = await Promise.all([
    desktop.windows(deadline),
    desktop.driver.windowAt(deadline, point),
  ]);
  return { hit: allWindows.find(({ id }) => id === hitId), hitId, allWindows };
}

/** The topmost window at the point, granted or not. */
export async function topWindowAt(
  desktop: Desktop,
  deadline: Deadline,
  point: Point,
): Promise<WindowInfo | undefined> {
  return (await findHit(desktop, deadline, point)).hit;
}

export function isReceiver(hit: WindowInfo | undefined, { window, inPopup }: Receiver): boolean {
  return inPopup ? hit?.kind === "popup" && hit.pid === window.pid : hit?.id === window.id;
}

/** Names a covering window only if its program is granted. */
function describeCover(desktop: Desktop, cover: WindowInfo | undefined): string {
  if (!cover || !desktop.grants.allowsApp(cover.names)) return "another window";
  return cover.kind === "popup" ? `a popup of ${cover.names[0]}` : describeWindow(cover);
}

/**
 * Checks that input at the point would reach the receiver. A window that another one covers is raised for
 * the next attempt.
 */
export async function checkHitWindow(
  desktop: Desktop,
  deadline: Deadline,
  receiver: Receiver,
  point: Point,
): Promise<NotYet | undefined> {
  const { hit, allWindows } = await findHit(desktop, deadline, point);
  if (!isReceiver(hit, receiver)) {
    if (!receiver.inPopup && hit?.kind !== "popup") await activate(desktop, deadline, receiver.window, true);
    const hint = hit?.kind === "popup" && !hit.tooltip ? "Close it with Escape." : undefined;
    return new NotYet(`it is covered by ${describeCover(desktop, hit)}`, { hint });
  }
  if (receiver.inPopup) return undefined;
  if (!hit?.active && hit?.kind !== "panel") return new NotYet("its window is not the active one");
  return await checkNoOpenMenu(desktop, deadline, allWindows);
}

/** Returns the window under a point. Throws if the point is off the screen or the window is not granted. */
export async function windowUnder(
  desktop: Desktop,
  deadline: Deadline,
  point: Point,
): Promise<WindowInfo | undefined> {
  const screen = await desktop.driver.screen(deadline);
  if (!contains(screen, point)) {
    throw new AgentError({
      goal: `reach ${point.x},${point.y}`,
      found: `the screen is ${screen.width}×${screen.height} from ${screen.x},${screen.y}`,
    });
  }
  const { hit, hitId, allWindows } = await findHit(desktop, deadline, point);
  // A title bar belongs to the window that it frames.
  const window = hit ?? allWindows.find(({ outer, minimized }) => !minimized && contains(outer, point));
  if (window && hitId !== undefined && !hit) {
    throw new AgentError({
      goal: `reach ${point.x},${point.y}`,
      found: "a window that cannot be identified lies on top there",
      hint: "Close it, or try again if it has only just opened.",
      code: "blocked",
    });
  }
  if (window) await desktop.grants.app(window.names);
  return window;
}
