/** The two waits between a plan and its run: for a person's yes, and for the minimum gap between actions. */
import { type Deadline, sleep } from "../core/deadline.ts";
import { AgentError, Problem } from "../core/errors.ts";
import type { Risk } from "../core/risk.ts";

/**
 * Asks a person. `question` says exactly what will happen, and why that needs a yes. It throws a `Problem` that
 * says why, if it gets no person's answer.
 */
export type Confirm = (question: string, signal: AbortSignal, risk?: Risk) => Promise<boolean>;

/** Throws unless a person approves the plan. Without `confirm`, nobody can. */
export async function requireYes(
  { summary, risk }: { summary: string; risk: Risk },
  { deadline, confirm }: { deadline: Deadline; confirm?: Confirm },
): Promise<void> {
  const { reason, classes } = risk;
  const flag = `--yes=${classes.join(",")}`;
  const refusal = (found: string, hint?: string): AgentError =>
    new AgentError({ goal: summary, found, hint, code: "denied" });
  if (!confirm) {
    throw refusal(
      `${reason}, and nobody is there to ask`,
      `Run it in a terminal, or add ${flag} for this class of action, or --yes for all.`,
    );
  }
  deadline.log(`asking for a yes: ${reason}`);
  let isApproved: boolean;
  try {
    isApproved = await confirm(`${summary}\n  (${reason})`, deadline.signal, risk);
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    const lead = error.hint ?? "To allow this class of action without a question,";
    throw refusal(`${reason}, and ${error.found}`, `${lead} the user can start agent with ${flag}.`);
  }
  if (!isApproved) throw refusal("it was not confirmed");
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
