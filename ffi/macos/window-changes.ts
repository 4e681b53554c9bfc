/** Activates, moves, resizes and closes windows. */
import type { Deadline } from "../../core/deadline.ts";
import type { WindowChange } from "../../core/driver.ts";
import { AgentError } from "../../core/errors.ts";
import type { Rect } from "../../core/geometry.ts";
import { Ax, ifAnswered } from "./ax.ts";
import { visibleDock, workArea } from "./bars.ts";
import { asElement, boolean, type Ref } from "./pool.ts";
import { Screen } from "./screen.ts";
import { type AppWindow, listSurfaces, parseWindowId, windowsOf } from "./surfaces.ts";

/** A window keeps a gap to the Dock, and a terminal takes only sizes that are whole cells. */
const TOLERANCE_POINTS = 24;
const RESET_MS = 500;

/** macOS has no maximised state, so a window counts as maximised while it fills the free part of its display. */
export function fillsArea(frame: Rect, area: Rect): boolean {
  return (["x", "y", "width", "height"] as const).every((side) =>
    Math.abs(frame[side] - area[side]) <= TOLERANCE_POINTS
  );
}

function activate(ax: Ax, app: Ref, window: AppWindow | undefined, all: AppWindow[]): void {
  let base = window;
  while (base?.parent) base = all.find((other) => other.number === base!.parent && other !== base);
  if (ax.get(app, "AXHidden")) ax.set(app, "AXHidden", boolean(false));
  if (base) {
    if (ax.get(base.element, "AXMinimized")) ax.set(base.element, "AXMinimized", boolean(false));
    ax.set(base.element, "AXMain", boolean(true));
    ax.perform(base.element, "AXRaise");
  }
  ax.set(app, "AXFrontmost", boolean(true));
}

function close(ax: Ax, window: Ref): void {
  const button = asElement(ax.get(window, "AXCloseButton"));
  if (!button) {
    throw new AgentError({
      goal: "close the window",
      found: "it has no close button",
      hint: "Press one of its own buttons.",
    });
  }
  ax.perform(button, "AXPress");
}

/**
 * Sets the position, the size or both, in points. With AXEnhancedUserInterface on, an app animates each change
 * and ends it in the wrong place, so that setting is off meanwhile.
 */
function place(ax: Ax, app: Ref, window: Ref, { x, y, width, height }: Partial<Rect>): void {
  const isEnhanced = ax.get(app, "AXEnhancedUserInterface") === true;
  if (isEnhanced) ax.set(app, "AXEnhancedUserInterface", boolean(false));
  try {
    if (x !== undefined) ax.set(window, "AXPosition", ax.pair("point", x, y!));
    if (width !== undefined) ax.set(window, "AXSize", ax.pair("size", width, height!));
  } finally {
    using reset = new Ax(ax.deadline.overtime(RESET_MS));
    if (isEnhanced) ifAnswered(() => reset.set(app, "AXEnhancedUserInterface", boolean(true)));
  }
}

function middleOf({ x, y, width, height }: Rect): Rect {
  const [left, top] = [Math.round(width / 6), Math.round(height / 6)];
  return { x: x + left, y: y + top, width: width - 2 * left, height: height - 2 * top };
}

export class WindowChanges {
  /** By window id, the frame that the window had before it was maximised. */
  readonly #normalFrames = new Map<string, Rect>();

  apply(deadline: Deadline, id: string, change: WindowChange): void {
    using ax = new Ax(deadline);
    const { pid, number } = parseWindowId(id);
    const app = ax.app(pid);
    const onScreen = listSurfaces();
    const all = windowsOf(ax, app, onScreen);
    const window = all.find((other) => other.number === number);
    const goal = `${change.kind} the window`;
    if (!window && !onScreen.some((other) => other.number === number)) {
      throw new AgentError({ goal, found: "it has closed", code: "gone" });
    }
    if (change.kind === "activate") return activate(ax, app, window, all);
    if (!window) {
      throw new AgentError({ goal, found: "its program does not describe it", hint: "Use the pointer." });
    }
    const { element } = window;
    const screen = Screen.read();
    const { scale } = screen;
    switch (change.kind) {
      case "move":
        return place(ax, app, element, screen.toPoint(change));
      case "resize":
        return place(ax, app, element, { width: change.width / scale, height: change.height / scale });
      case "close":
        return close(ax, element);
      case "minimize":
        return void ax.set(element, "AXMinimized", boolean(true));
    }
    if (ax.get(element, "AXMinimized")) ax.set(element, "AXMinimized", boolean(false));
    if (ax.get(element, "AXFullScreen")) {
      if (change.kind === "restore") ax.set(element, "AXFullScreen", boolean(false));
      return;
    }
    const frame = ax.frame(element);
    if (!frame) return;
    const area = workArea(frame, screen, [...onScreen, visibleDock(deadline, onScreen) ?? []].flat());
    if (fillsArea(frame, area) === (change.kind === "maximize")) return;
    if (!ax.isSettable(element, "AXSize")) {
      throw new AgentError({ goal, found: "its size is fixed", sent: false });
    }
    if (change.kind === "maximize") this.#normalFrames.set(id, frame);
    place(ax, app, element, change.kind === "maximize" ? area : this.#normalFrames.get(id) ?? middleOf(area));
  }
}
