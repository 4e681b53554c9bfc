import { type Deadline, sleep } from "./deadline.ts";
import { AgentError, NoAnswer, type Reason } from "./errors.ts";

type Advice = Omit<Reason, "found">;

/** The answer of an attempt that had no effect and may succeed later. */
export class NotYet {
  /** A function as `advice` runs only when the wait has failed for good, so it may be costly. */
  constructor(readonly found: string, private readonly advice: Advice | (() => Advice) = {}) {}

  reason(): Reason {
    return { found: this.found, ...typeof this.advice === "function" ? this.advice() : this.advice };
  }
}

export interface RetryOptions {
  /** Completes "Cannot …" in the error at the deadline. */
  goal: string;
  /** Waits between two attempts, and may end early when something has happened. By default it sleeps. */
  wake?: (pause: Deadline) => Promise<void>;
  /** Asked after each attempt that has failed. True ends the wait before the deadline. */
  givesUp?(): Promise<boolean>;
}

const PAUSES_MS = [2, 10, 20, 40, 80, 150, 250];
/**
 * An attempt that got no answer does not show that the program hangs if it had less time than this, or not much
 * more than an earlier attempt needed.
 */
const MIN_SIGNIFICANT_ATTEMPT_MS = 1000;
const DEFAULT_HINT = "If the program is only slow, raise the timeout.";
const GIVEN_UP_HINT = "If the program is only slow, call gui_wait first.";

/** A `wake` that lets no more than `ms` pass between two attempts. */
export function pollEvery(ms: number): (pause: Deadline) => Promise<void> {
  return (pause) => sleep(Math.min(ms, pause.remaining()), pause.signal);
}

/** Repeats `attempt` while it answers `NotYet`, and throws a timeout with the last reason at the deadline. */
export async function until<T>(
  deadline: Deadline,
  { goal, wake, givesUp }: RetryOptions,
  attempt: () => T | NotYet | Promise<T | NotYet>,
): Promise<T> {
  const started = performance.now();
  const factsFor = ({ found, hint = DEFAULT_HINT, toolHint, details }: Reason) => (
    { goal, found, hint, toolHint, details, waitedMs: performance.now() - started }
  );
  let last: NotYet | undefined;
  let slowestMs = 0;
  for (let round = 0; !last || !deadline.expired; round++) {
    deadline.signal.throwIfAborted();
    const allowedMs = deadline.remaining();
    const attemptStarted = performance.now();
    let answer: T | NotYet;
    try {
      answer = await attempt();
    } catch (error) {
      if (!(error instanceof NoAnswer)) throw error;
      if (last && allowedMs <= Math.max(MIN_SIGNIFICANT_ATTEMPT_MS, 2 * slowestMs)) break;
      deadline.log(`no answer: ${error.found}`);
      throw new NoAnswer(factsFor(error));
    }
    if (!(answer instanceof NotYet)) return answer;
    if (!last) deadline.log(`retrying to ${goal}`);
    deadline.log(`not yet: ${answer.found}`);
    last = answer;
    slowestMs = Math.max(slowestMs, performance.now() - attemptStarted);
    if (await givesUp?.()) {
      const reason = last.reason();
      throw new AgentError({
        ...factsFor({ ...reason, hint: reason.hint ?? GIVEN_UP_HINT }),
        code: "timeout",
      });
    }
    const pause = deadline.child(PAUSES_MS[Math.min(round, PAUSES_MS.length - 1)]);
    await (wake ? wake(pause) : sleep(pause.remaining(), deadline.signal));
  }
  throw new AgentError({ ...factsFor(last.reason()), code: "timeout" });
}
