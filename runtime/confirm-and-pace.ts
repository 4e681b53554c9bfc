/** The two waits between a plan and its run: for a person's yes, and for the minimum gap between actions. */
import { type Deadline, sleep } from "../core/deadline.ts";
import { AgentError } from "../core/errors.ts";
import type { Risk } from "../core/risk.ts";

/** Asks a person. `question` says exactly what will happen, and why that needs a yes. */
export type Confirm = (question: string, signal: AbortSignal) => Promise<boolean>;

/** Throws unless a person approves the plan. Without `confirm`, nobody can. */
export async function requireYes(
  { summary, risk: { reason, classes } }: { summary: string; risk: Risk },
  { deadline, confirm }: { deadline: Deadline; confirm?: Confirm },
): Promise<void> {
  if (!confirm) {
    throw new AgentError({
      goal: summary,
      found: `${reason}, and nobody is there to ask`,
      hint: `Run it in a terminal, or add --yes=${
        classes.join(",")
      } for this class of action, or --yes for all.`,
      code: "denied",
    });
  }
  deadline.log(`asking for a yes: ${reason}`);
  if (!await confirm(`${summary}\n  (${reason})`, deadline.signal)) {
    throw new AgentError({ goal: summary, found: "it was not confirmed", code: "denied" });
  }
}

/** Keeps actions at least `gapMs` apart. */
export class Pace {
  #lastActionAt = -Infinity;

  constructor(private readonly gapMs = 0) {}

  /**
   * Waits until the next action may begin, which does not count against the deadline. Says whether it waited.
   */
  async wait(deadline: Deadline): Promise<boolean> {
    const msLeft = (): number => this.#lastActionAt + this.gapMs - performance.now();
    if (msLeft() <= 0) return false;
    using _pause = deadline.pause();
    while (msLeft() > 0) await sleep(msLeft(), deadline.signal);
    return true;
  }

  actionEnded(): void {
    this.#lastActionAt = performance.now();
  }
}
