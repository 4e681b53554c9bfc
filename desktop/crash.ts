/** Tells a crash from a program that has closed a window or ended on purpose. */
import { type Deadline, sleep } from "../core/deadline.ts";
import { AgentError } from "../core/errors.ts";
import type { Target } from "../core/target.ts";
import type { Desktop } from "./desktop.ts";

/**
 * The signals of a crash or of a lack of memory, the same as a shell script passes them on, and the exceptions of
 * Windows. Other statuses do not count, since a dialog program ends with status 1 after Cancel.
 */
const CRASH = /^(by SIG(SEGV|ABRT|BUS|ILL|FPE|TRAP|KILL)|with status (13[2-79]|3221\d{6}))$/;
/** A program's windows go a moment before the system reports its end. */
const EXIT_REPORT_MS = 300;
const POLL_MS = 5;

/** Throws if the target's program was launched by this run and has crashed, which makes everything in it absent. */
export async function checkHasNotCrashed(
  desktop: Desktop,
  deadline: Deadline,
  { app, pid }: Target,
  goal: string,
): Promise<void> {
  const program = pid === undefined ? undefined : desktop.shared.launched.get(pid);
  if (!program || program.wasKilled) return;
  const windows = await desktop.windows(deadline.overtime(deadline.waits.evidence));
  const isRunning = (): boolean => desktop.driver.isRunning(pid!);
  if (isRunning() && windows.some((window) => window.pid === pid)) return;
  const wait = deadline.overtime(EXIT_REPORT_MS);
  while (program.ended === undefined && !wait.expired) await sleep(POLL_MS, wait.signal);
  // What has ended may be only the launcher.
  if (!CRASH.test(program.ended ?? "") || isRunning()) return;
  throw new AgentError({
    goal,
    found: `${app} has exited ${program.ended}`,
    hint: "What it had not saved is lost. If any end will do, wait for the app itself to be hidden.",
    code: "gone",
  });
}
