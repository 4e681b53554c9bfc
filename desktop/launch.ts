import { basename } from "node:path";
import { type Deadline, sleep } from "../core/deadline.ts";
import type { WindowInfo } from "../core/driver.ts";
import { AgentError, hasCode } from "../core/errors.ts";
import { NotYet, until } from "../core/retry.ts";
import { type Desktop, isManaged, isNamed } from "./desktop.ts";
import type { LaunchedProgram } from "./shared.ts";

export interface Launch {
  command: string;
  args: string[];
  cwd: string;
  env: Record<string, string>;
  /** It starts some other program, which does not inherit its name or its grant. */
  opener?: boolean;
}

const POLL_MS = 20;

/** Starts a program and gives its first window. */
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
  const wake = (pause: Deadline): Promise<void> => sleep(Math.min(POLL_MS, pause.remaining()), pause.signal);
  const goal = opener ? `open ${args[0]}` : `launch ${command}`;
  const window = await until(deadline, { goal, wake }, async () => {
    const windows = (await desktop.windows(deadline)).filter((window) => isManaged(window) && !window.splash);
    const own = windows.find(({ launchers }) => launchers?.includes(child.pid));
    if (own) return own;
    if (program.ended) {
      throw new AgentError({
        goal,
        found: `${command} ended ${program.ended} before a window showed`,
        hint: "Run it in a terminal to see why.",
      });
    }
    const kin = program.ended === undefined
      ? []
      : windows.filter((other) => opener || isNamed(other, program.name));
    const changed = kin.find(({ id, title, active }) =>
      before.get(id)?.title !== title || active && !before.get(id)!.active
    );
    const reused = !opener && performance.now() - endedAt > deadline.waits.handOver ? kin[0] : undefined;
    return changed ?? reused ??
      new NotYet("it shows no window", { hint: "For a program without one, use run." });
  });
  if (opener) return window;
  if (window.launchers?.includes(child.pid)) desktop.shared.launched.set(window.pid, program);
  await until(deadline.child(deadline.waits.treeAfterLaunch), { goal, wake }, async () => {
    const tree = await desktop.driver.tree(deadline, window);
    return "noTree" in tree && tree.starting && desktop.driver.isRunning(window.pid) &&
      new NotYet(tree.noTree);
  }).catch((error) => {
    // Looking for an element explains a missing tree; keys and pictures need none.
    if (!hasCode(error, "timeout") && !hasCode(error, "gone")) throw error;
  });
  return { ...window, names: [program.name, ...window.names] };
}
