import { basename } from "node:path";
import { type Context, NotYet, sleep, timeLeft, until, within } from "../core/deadline.ts";
import type { WindowInfo } from "../core/driver.ts";
import { AgentError, hasCode } from "../core/errors.ts";
import { type Desktop, isManaged, isNamed, type Started } from "./desktop.ts";

export interface Launch {
  command: string;
  args: string[];
  cwd: string;
  env: Record<string, string>;
  /** It starts some other program, which does not inherit its name or its grant. */
  opener?: boolean;
}

const POLL_MS = 20;
/** A program that hands over to its running copy may only reuse a window; this long it can open a new one. */
const HAND_OVER_MS = 1000;
/** How long after its window a program may take to describe it. */
const TREE_MS = 3000;

/** Starts a program and gives its first window. */
export async function launch(
  desktop: Desktop,
  context: Context,
  { command, args, opener, ...options }: Launch,
): Promise<WindowInfo> {
  const before = new Map((await desktop.windows(context)).map((window) => [window.id, window]));
  const child = await desktop.driver.launch(command, args, options);
  const program: Started = { name: basename(command) };
  let endedAt = Infinity;
  child.ended.then((how) => {
    program.ended = how;
    endedAt = performance.now();
  });
  const wake = (pause: Context): Promise<void> => sleep(Math.min(POLL_MS, timeLeft(pause)), pause.signal);
  const goal = opener ? `open ${args[0]}` : `launch ${command}`;
  const window = await until(context, { goal, wake }, async () => {
    const windows = (await desktop.windows(context)).filter((window) => isManaged(window) && !window.splash);
    const own = windows.find(({ launchers }) => launchers?.includes(child.pid));
    if (own) return own;
    if (program.ended) {
      throw new AgentError(
        `Cannot ${goal}: ${command} ended ${program.ended} before a window showed. Run it in a terminal to see why.`,
      );
    }
    const kin = program.ended === undefined
      ? []
      : windows.filter((other) => opener || isNamed(other, program.name));
    const changed = kin.find(({ id, title, active }) =>
      before.get(id)?.title !== title || active && !before.get(id)!.active
    );
    const reused = !opener && performance.now() - endedAt > HAND_OVER_MS ? kin[0] : undefined;
    return changed ?? reused ?? new NotYet("it shows no window. For a program without one, use run");
  });
  if (opener) return window;
  if (window.launchers?.includes(child.pid)) desktop.remember(window.pid, program);
  await until(within(context, TREE_MS), { goal, wake }, async () => {
    const tree = await desktop.driver.tree(context, window);
    return "blind" in tree && tree.starting && desktop.driver.isRunning(window.pid) && new NotYet(tree.blind);
  }).catch((error) => {
    // Looking for an element explains a missing tree; keys and pictures need none.
    if (!hasCode(error, "timeout") && !hasCode(error, "gone")) throw error;
  });
  return { ...window, names: [program.name, ...window.names] };
}
