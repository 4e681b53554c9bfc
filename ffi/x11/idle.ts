/** Tells that programs have finished what their last input started, from how the kernel schedules them. */
import { type Deadline, sleep } from "../../core/deadline.ts";
import { allContextSwitchesOf, hasChildren, hasWorkPending } from "../linux/processes.ts";
import type { Display } from "./display.ts";
import type { Windows } from "./windows.ts";

/** A program that animates or lays out its window runs at least once in two frames. */
const IDLE_MS = 35;
const POLL_MS = 5;

/** See `Driver.becomesIdle`. */
export async function becomesIdle(
  deadline: Deadline,
  { display, windows }: { display: Display; windows: Windows },
  pids: number[],
): Promise<boolean> {
  const manager = windows.managerPid();
  let last = { switches: "", since: 0 };
  while (!deadline.expired) {
    // A program may be asleep only because it waits for the server, the window manager or a child process.
    await display.sync(deadline.overtime(deadline.waits.observe));
    const counts = pids.map(allContextSwitchesOf);
    const switches = counts.join();
    // A process that has ended or runs on another machine has no count.
    const isAsleep = counts.every(Boolean) && !hasWorkPending(manager);
    if (!isAsleep || switches !== last.switches) last = { switches, since: performance.now() };
    else if (performance.now() - last.since >= IDLE_MS && !pids.some(hasChildren)) return true;
    await sleep(Math.min(POLL_MS, deadline.remaining()), deadline.signal);
  }
  return false;
}
