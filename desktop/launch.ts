/** Starts a program, and finds the window that belongs to it. */
import { basename } from "node:path";
import type { Deadline } from "../core/deadline.ts";
import type { WindowInfo } from "../core/driver.ts";
import { AgentError, hasCode } from "../core/errors.ts";
import { NotYet, pollEvery, until } from "../core/retry.ts";
import { type Desktop, isManaged, isNamed } from "./desktop.ts";
import type { LaunchedProgram } from "./shared.ts";

export interface Launch {
  command: string;
  args: string[];
  cwd: string;
  env: Record<string, string>;
  /** The command only starts another program, which does not inherit the command's name or grant. */
  opener?: boolean;
}

const POLL_MS = 20;

/** Whether the window is new, has another title or has become the active one. */
function hasChanged(before: WindowInfo | undefined, window: WindowInfo): boolean {
  if (!before) return true;
  return before.title !== window.title || window.active && !before.active;
}

/** Gives a program that is still starting some time to publish its accessibility tree. */
async function waitForTree(
  desktop: Desktop,
  deadline: Deadline,
  window: WindowInfo,
  goal: string,
): Promise<void> {
  try {
    await until(
      deadline.child(deadline.waits.treeAfterLaunch),
      { goal, wake: pollEvery(POLL_MS) },
      async () => {
        const tree = await desktop.driver.tree(deadline, window);
        if ("noTree" in tree && tree.starting && desktop.driver.isRunning(window.pid)) {
          return new NotYet(tree.noTree);
        }
      },
    );
  } catch (error) {
    // The launch succeeds without a tree. Keys and screenshots need none, and a search explains
    // that it is missing.
    if (!hasCode(error, "timeout") && !hasCode(error, "gone")) throw error;
  }
}

/** Starts a program and returns its first window. */
export async function launch(
  desktop: Desktop,
  deadline: Deadline,
  { command, args, opener, ...options }: Launch,
): Promise<WindowInfo> {
  const before = new Map((await desktop.windows(deadline)).map((window) => [window.id, window]));
  const child = await desktop.driver.launch(command, args, options);
  const program: LaunchedProgram = { name: basename(command) };
  let endedAt = Infinity;
  child.ended.then((how) => {
    program.ended = how;
    endedAt = performance.now();
  });
  const goal = opener ? `open ${args[0]}` : `launch ${command}`;
  const window = await until(deadline, { goal, wake: pollEvery(POLL_MS) }, async () => {
    const windows = (await desktop.windows(deadline)).filter((window) => isManaged(window) && !window.splash);
    const childWindow = windows.find(({ launchers }) => launchers?.includes(child.pid));
    if (childWindow) return childWindow;
    if (program.ended) {
      throw new AgentError({
        goal,
        found: `${command} ended ${program.ended} before a window showed`,
        hint: "Run it in a terminal to see why.",
      });
    }
    if (program.ended === "") {
      // After a clean exit, the command may have handed over to a program that was running already.
      const candidates = windows.filter((other) => opener || isNamed(other, program.name));
      const changed = candidates.find((other) => hasChanged(before.get(other.id), other));
      if (changed) return changed;
      const handOverEnded = performance.now() - endedAt > deadline.waits.handOver;
      if (!opener && handOverEnded && candidates.length) return candidates[0];
    }
    return new NotYet("it shows no window", { hint: "For a program without one, use run." });
  });
  if (opener) return window;
  if (window.launchers?.includes(child.pid)) desktop.shared.launched.set(window.pid, program);
  await waitForTree(desktop, deadline, window, goal);
  return { ...window, names: [program.name, ...window.names] };
}
