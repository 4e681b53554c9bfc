/** Starts a program, and finds the window that belongs to it. */
import { existsSync } from "node:fs";
import { basename, parse, resolve } from "node:path";
import { type Deadline, sleep } from "../core/deadline.ts";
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
/** A program counts as idle once it had no work at this many looks in a row. */
const IDLE_LOOKS = 4;
/** A new window looks minimised until the window manager has shown it, and gets this many looks for that. */
const MAPPING_LOOKS = 25;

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

/**
 * Returns the program's window once it is on the screen, and shows one of the files that were among the
 * arguments. Many programs never put the file's name in a title, so the wait ends when the program is idle.
 */
async function waitForDocument(
  desktop: Desktop,
  deadline: Deadline,
  first: WindowInfo,
  paths: string[],
): Promise<WindowInfo> {
  const { driver } = desktop;
  const names = paths.filter((path) => existsSync(path)).map((path) => parse(path).name.toLowerCase());
  const wait = deadline.child(deadline.waits.documentAfterLaunch);
  let window = first;
  for (let idleLooks = 0; !wait.expired && idleLooks < (window.minimized ? MAPPING_LOOKS : IDLE_LOOKS);) {
    const own = (await desktop.windows(deadline)).filter((other) =>
      other.pid === first.pid && isManaged(other) && !other.splash
    );
    const showsFile = own.find(({ title }) => names.some((name) => title.toLowerCase().includes(name)));
    window = showsFile ?? own.find(({ id }) => id === window.id) ?? own[0] ?? window;
    if (!window.minimized && own.length && (showsFile || !names.length)) break;
    idleLooks = driver.isBusy?.(first.pid) ? 0 : idleLooks + 1;
    await sleep(POLL_MS, deadline.signal);
  }
  return window;
}

/**
 * Starts a program and returns its first window. `isShared` says that the window belongs to a process which was
 * running before, and which this run did not start.
 */
export async function launch(
  desktop: Desktop,
  deadline: Deadline,
  { command, args, opener, ...options }: Launch,
): Promise<WindowInfo & { isShared?: boolean }> {
  const before = new Map((await desktop.windows(deadline)).map((window) => [window.id, window]));
  const child = await desktop.driver.launch(command, args, options);
  const program: LaunchedProgram = {
    name: basename(command),
    command,
    launcher: child.pid,
    wasRunning: child.wasRunning,
  };
  let endedAt = Infinity;
  let panelSeenAt: number | undefined;
  child.ended.then((how) => {
    program.ended = how;
    endedAt = performance.now();
  });
  const goal = opener ? `open ${args[0]}` : `launch ${command}`;
  const window = await until(deadline, { goal, wake: pollEvery(POLL_MS) }, async () => {
    const allWindows = await desktop.windows(deadline);
    const windows = allWindows.filter((window) => isManaged(window) && !window.splash);
    const childWindow = windows.find(({ launchers }) => launchers?.includes(child.pid));
    if (childWindow) return childWindow;
    // Some programs show only an icon in the menu bar.
    const panel = allWindows.find(({ kind, launchers }) =>
      kind === "panel" && launchers?.includes(child.pid)
    );
    if (panel && performance.now() - (panelSeenAt ??= performance.now()) > deadline.waits.handOver) {
      return panel;
    }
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
    return new NotYet("it shows no window", {
      hint: "For a program without one, use run.",
      toolHint: "For a program without one, use shell_run.",
    });
  });
  if (opener) return window;
  const { launched } = desktop.shared;
  const isKnown = child.wasRunning && launched.get(window.pid) !== undefined;
  if (window.launchers?.includes(child.pid) && !isKnown) launched.set(window.pid, program);
  const ready = await waitForDocument(
    desktop,
    deadline,
    window,
    args.map((arg) => resolve(options.cwd, arg)),
  );
  await waitForTree(desktop, deadline, ready, goal);
  const isShared = !launched.has(ready.pid) && before.values().some(({ pid }) => pid === ready.pid);
  return { ...ready, names: [...new Set([program.name, ...ready.names])], isShared };
}

/** Ends a program that this run launched, at once and with the processes that it has started. */
export async function kill(desktop: Desktop, deadline: Deadline, pid: number): Promise<void> {
  const program = desktop.shared.launched.get(pid)!;
  const { name, launcher, ended } = program;
  program.wasKilled = true;
  // Once the launcher has ended, its number may have gone to another process.
  const hasGroup = Deno.build.os !== "windows" && ended === undefined;
  for (const id of hasGroup ? [-launcher, pid] : [pid]) {
    if (!desktop.driver.isRunning(Math.abs(id))) continue;
    try {
      Deno.kill(id, "SIGKILL");
    } catch (error) {
      if (!(error instanceof Deno.errors.NotFound)) throw error;
    }
  }
  await until(deadline, { goal: `kill ${name}`, wake: pollEvery(POLL_MS) }, async () => {
    const hasWindow = (await desktop.windows(deadline)).some((window) => window.pid === pid);
    if (hasWindow || desktop.driver.isRunning(pid)) return new NotYet("it is still there");
  });
}
