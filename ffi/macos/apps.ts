/** Asks the apps about their windows, and remembers which apps do not answer. */
import type { Deadline } from "../../core/deadline.ts";
import type { WindowInfo } from "../../core/driver.ts";
import { NoAnswer } from "../../core/errors.ts";
import type { Rect } from "../../core/geometry.ts";
import { Ax, FRAME, frameOf, ifAnswered, ignoreGone } from "./ax.ts";
import { isFilePanel } from "./file-panels.ts";
import { asElement, asText } from "./pool.ts";
import { frontWindowOf, type Surface, windowId, windowsOf } from "./surfaces.ts";

/**
 * One hung program must not hold up the list, so each gets this long, and is then skipped for `BACKOFF_MS`. The
 * first read of a new sheet takes 300 ms.
 */
const APP_TIMEOUT_MS = 600;
const BACKOFF_MS = 2000;
const DIALOGS = ["AXDialog", "AXSystemDialog"];
// deno-fmt-ignore
const WINDOW_ATTRIBUTES = [
  "AXTitle", "AXDescription", "AXSubrole", "AXIdentifier", "AXModal", "AXMinimized", "AXFullScreen", ...FRAME,
] as const;

interface DescribedWindow {
  info: Pick<WindowInfo, "title" | "kind" | "modal" | "owner" | "minimized">;
  isFullScreen: boolean;
  /** In points. */
  frame?: Rect;
}

export interface App {
  /** By their numbers. */
  windows: Map<number, DescribedWindow>;
  isFrontmost?: boolean;
  /** The app's window that gets the keys, if the app is in front. Finder has none while the desktop gets them. */
  active?: number;
  /** Set if the app did not answer: the time before which it is not queried again. */
  skipUntil?: number;
}

function askApp(deadline: Deadline, pid: number, onScreen: Surface[]): App {
  using ax = new Ax(deadline);
  const app = ax.app(pid);
  const { AXFrontmost, AXHidden, AXMainWindow } = ax.read(app, "AXFrontmost", "AXHidden", "AXMainWindow");
  const mainWindow = asElement(AXMainWindow);
  const main = mainWindow && ignoreGone(() => ax.windowNumber(mainWindow));
  const windows = new Map<number, DescribedWindow>();
  for (const { element, number, parent } of windowsOf(ax, app, onScreen)) {
    const facts = ignoreGone(() => ax.read(element, ...WINDOW_ATTRIBUTES));
    if (!facts) continue;
    const modal = !!parent || !!facts.AXModal;
    // An Open panel may call itself an ordinary window.
    const dialog = modal || DIALOGS.includes(asText(facts.AXSubrole)) ||
      isFilePanel(asText(facts.AXIdentifier));
    const owner = parent ?? (dialog && main !== number ? main : undefined);
    const info: DescribedWindow["info"] = {
      title: asText(facts.AXTitle) || asText(facts.AXDescription),
      kind: dialog ? "dialog" : "window",
      modal,
      owner: owner ? windowId(pid, owner) : undefined,
      minimized: !!facts.AXMinimized || !!AXHidden,
    };
    windows.set(number, { info, isFullScreen: !!facts.AXFullScreen, frame: frameOf(facts) });
  }
  return { windows, isFrontmost: !!AXFrontmost, active: AXFrontmost ? frontWindowOf(ax, app) : undefined };
}

/** `last` is the app's previous description, which stands in while the app does not answer. */
export function describeApp(deadline: Deadline, pid: number, onScreen: Surface[], last?: App): App {
  if (last?.skipUntil && last.skipUntil > performance.now()) return last;
  const appDeadline = deadline.child(APP_TIMEOUT_MS);
  const app = ifAnswered(() => askApp(appDeadline, pid, onScreen));
  if (app) return app;
  if (!deadline.remaining()) throw new NoAnswer("the programs did not describe their windows in time");
  // A program that is still starting refuses at once, and may be queried again without a pause.
  return {
    windows: last?.windows ?? new Map(),
    skipUntil: performance.now() + (appDeadline.remaining() > APP_TIMEOUT_MS / 2 ? 0 : BACKOFF_MS),
  };
}
