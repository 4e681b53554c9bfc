/** Changes to windows, each confirmed by what the system reports afterwards. */
import type { Deadline } from "../core/deadline.ts";
import type { WindowChange, WindowInfo } from "../core/driver.ts";
import { AgentError, hasCode } from "../core/errors.ts";
import { NotYet, until } from "../core/retry.ts";
import { quote } from "../core/text.ts";
import { describeWindow, type Desktop, findBlockingDialog } from "./desktop.ts";

/** After this long, a size that is within a cell of the wanted one counts. */
const EXACT_SIZE_MS = 500;
/** Terminals and the like take only sizes that are whole cells. */
const CELL_PIXELS = 24;

/**
 * Makes the window the active one, if it is not yet. With `raise`, an active window is raised too, as it may
 * be covered.
 */
export async function activate(
  desktop: Desktop,
  deadline: Deadline,
  { id, positionUnknown }: WindowInfo,
  raise = false,
): Promise<WindowInfo | NotYet> {
  let requested = false;
  // A `NotYet` inside `result` ends this short wait at once, and is left to the caller's own retries.
  async function attempt(): Promise<{ result: WindowInfo | NotYet } | NotYet> {
    const allWindows = await desktop.windows(deadline);
    const window = allWindows.find((other) => other.id === id);
    if (!window) return { result: new NotYet("its window has closed") };
    const dialog = findBlockingDialog(window, allWindows);
    if (dialog) {
      return {
        result: new NotYet(`the dialog ${quote(dialog.title, 80)} is in the way`, {
          hint: "Answer it first.",
        }),
      };
    }
    const takesInput = (window.active || window.kind === "panel") && !window.minimized;
    if (takesInput && (requested || !raise)) return { result: window };
    if (!requested) await desktop.driver.changeWindow(deadline, id, { kind: "activate" });
    requested = true;
    return new NotYet("the window is not active");
  }
  try {
    const { result } = await until(deadline.child(deadline.waits.windowManager), {
      goal: "activate the window",
    }, attempt);
    return result;
  } catch (error) {
    if (!hasCode(error, "timeout")) throw error;
    if (!positionUnknown) return new NotYet("its window does not become the active one");
    return new NotYet("its window is not known to have the focus, which only a person can give it here", {
      hint: "Click the window.",
    });
  }
}

export async function moveOrResize(
  desktop: Desktop,
  deadline: Deadline,
  before: WindowInfo,
  change: WindowChange & { kind: "move" | "resize" },
): Promise<WindowInfo> {
  await desktop.driver.changeWindow(deadline, before.id, change);
  const started = performance.now();
  const goal = `${change.kind} ${describeWindow(before)}`;
  return await until(deadline.child(deadline.waits.windowManager), { goal }, async () => {
    const window = (await desktop.windows(deadline)).find(({ id }) => id === before.id);
    if (!window) throw new AgentError({ goal, found: "it has closed", code: "gone" });
    const { x, y, width, height } = window.bounds;
    const differences = change.kind === "move"
      ? [x - change.x, y - change.y]
      : [width - change.width, height - change.height];
    const acceptsNearSize = change.kind === "resize" && performance.now() - started > EXACT_SIZE_MS;
    const tolerance = acceptsNearSize ? CELL_PIXELS : 0;
    if (differences.every((pixels) => Math.abs(pixels) <= tolerance)) return window;
    return new NotYet(
      `the program or the window manager keeps it at ${x},${y} with size ${width}×${height}`,
      { hint: "Choose a place on the screen, and a size that the program allows." },
    );
  });
}

/** Asks the window to close, as its close button does. Fails if it stays, for instance to ask about saving. */
export async function closeWindow(desktop: Desktop, deadline: Deadline, window: WindowInfo): Promise<void> {
  await desktop.driver.changeWindow(deadline, window.id, { kind: "close" });
  const goal = `close ${describeWindow(window)}`;
  await until(deadline, { goal }, async () => {
    const allWindows = await desktop.windows(deadline);
    if (!allWindows.some(({ id }) => id === window.id)) return;
    const dialog = findBlockingDialog(window, allWindows);
    if (dialog) {
      throw new AgentError({
        goal,
        found: `it shows the dialog ${quote(dialog.title, 80)}`,
        hint: "Answer that.",
      });
    }
    return new NotYet("it stays open");
  });
}

const WINDOW_STATES = {
  minimize: ({ minimized }: WindowInfo): boolean => minimized,
  maximize: ({ minimized, maximized }: WindowInfo): boolean => !minimized && Boolean(maximized),
  restore: ({ minimized, maximized }: WindowInfo): boolean => !minimized && !maximized,
};

/** `restore` gives the window its ordinary size again, whether it was minimised or maximised. */
export async function setWindowState(
  desktop: Desktop,
  deadline: Deadline,
  before: WindowInfo,
  kind: keyof typeof WINDOW_STATES,
): Promise<WindowInfo> {
  const { id } = before;
  if (before.minimized && kind !== "minimize") {
    await desktop.driver.changeWindow(deadline, id, { kind: "activate" });
  }
  await desktop.driver.changeWindow(deadline, id, { kind });
  const goal = `${kind} ${describeWindow(before)}`;
  return await until(deadline.child(deadline.waits.readBack), { goal }, async () => {
    const window = (await desktop.windows(deadline)).find((other) => other.id === id);
    if (!window) throw new AgentError({ goal, found: "it has closed", code: "gone" });
    return WINDOW_STATES[kind](window)
      ? window
      : new NotYet("the program or the window manager does not allow it");
  });
}
