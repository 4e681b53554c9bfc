/** Changes to windows, each confirmed by what the system reports afterwards. */
import type { Deadline } from "../core/deadline.ts";
import type { WindowChange, WindowInfo } from "../core/driver.ts";
import { AgentError, hasCode } from "../core/errors.ts";
import { NotYet, until } from "../core/retry.ts";
import { quote } from "../core/text.ts";
import { blockerOf, describeWindow, type Desktop } from "./desktop.ts";

/** After this long, a size that is within a cell of the wanted one counts. */
const EXACT_SIZE_MS = 500;
/** Terminals and the like take only sizes that are whole cells. */
const CELL_PIXELS = 24;

/** Makes the window the active one, unless it is. `raise` also lifts one that is active but covered. */
export async function activate(
  desktop: Desktop,
  deadline: Deadline,
  { id, positionUnknown }: WindowInfo,
  raise = false,
): Promise<WindowInfo | NotYet> {
  let asked = false;
  let hindered: NotYet | undefined;
  const brief = deadline.child(deadline.waits.windowManager);
  return await until<WindowInfo | NotYet | undefined>(brief, { goal: "activate the window" }, async () => {
    const all = await desktop.windows(deadline);
    const window = all.find((other) => other.id === id);
    const blocker = window && blockerOf(window, all);
    if (!window || blocker) {
      hindered = new NotYet(
        blocker
          ? `the dialog ${quote(blocker.title, 80)} is in the way; answer it first`
          : "its window has closed",
      );
      return undefined;
    }
    if ((window.active || window.kind === "panel") && !window.minimized && (asked || !raise)) return window;
    if (!asked) await desktop.driver.changeWindow(deadline, id, { kind: "activate" });
    asked = true;
    return new NotYet("the window is not active");
  }).then((window) => window ?? hindered!, (error) => {
    if (!hasCode(error, "timeout")) throw error;
    return new NotYet(
      positionUnknown
        ? "its window is not known to have the focus, which only a person can give it here; click the window"
        : "its window does not become the active one",
    );
  });
}

export async function reshape(
  desktop: Desktop,
  deadline: Deadline,
  before: WindowInfo,
  change: WindowChange & { kind: "move" | "resize" },
): Promise<WindowInfo> {
  await desktop.driver.changeWindow(deadline, before.id, change);
  const started = performance.now();
  return await until(
    deadline.child(deadline.waits.windowManager),
    { goal: `${change.kind} ${describeWindow(before)}` },
    async () => {
      const window = (await desktop.windows(deadline)).find(({ id }) => id === before.id);
      if (!window) {
        throw new AgentError({
          goal: `${change.kind} ${describeWindow(before)}`,
          found: "it has closed",
          code: "gone",
        });
      }
      const { x, y, width, height } = window.bounds;
      const off = change.kind === "move"
        ? [x - change.x, y - change.y]
        : [width - change.width, height - change.height];
      const settled = change.kind === "resize" && performance.now() - started > EXACT_SIZE_MS;
      if (off.every((pixels) => Math.abs(pixels) <= (settled ? CELL_PIXELS : 0))) return window;
      return new NotYet(
        `the program or the window manager keeps it at ${x},${y} with size ${width}×${height}`,
      );
    },
  );
}

/** Asks the window to close, as its close button does. Fails if it stays, for instance to ask about saving. */
export async function close(desktop: Desktop, deadline: Deadline, window: WindowInfo): Promise<void> {
  await desktop.driver.changeWindow(deadline, window.id, { kind: "close" });
  const goal = `close ${describeWindow(window)}`;
  await until(deadline, { goal }, async () => {
    const all = await desktop.windows(deadline);
    if (!all.some(({ id }) => id === window.id)) return;
    const question = blockerOf(window, all);
    if (question) {
      throw new AgentError({
        goal,
        found: `it shows the dialog ${quote(question.title, 80)}`,
        hint: "Answer that.",
      });
    }
    return new NotYet("it stays open");
  });
}
