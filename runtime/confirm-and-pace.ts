import { sleep } from "../core/deadline.ts";
import { AgentError } from "../core/errors.ts";
import type { Call, Plan } from "../core/tool.ts";

/** Asks a person. `question` says exactly what will happen, and why that needs a yes. */
export type Confirm = (question: string, signal: AbortSignal) => Promise<boolean>;

export interface BrakeOptions {
  /** Approves every high-impact action. */
  yes?: boolean;
  /** Without it, and without `yes`, high-impact actions are refused. */
  confirm?: Confirm;
  /** The least milliseconds between two actions. */
  pace?: number;
  /** Looks and reports each action, but changes nothing. */
  dryRun?: boolean;
}

/** What stands between a plan and its run. Each method says whether time has passed, so that the plan is old. */
export class Brakes {
  #lastAction = -Infinity;

  constructor(private readonly options: BrakeOptions) {}

  /** `approved` holds what this call has a yes for; a plan that has changed is asked about again. */
  async confirm(
    { summary, risk }: Plan<unknown>,
    call: Call,
    approved: Set<string>,
    confirm = this.options.confirm,
  ): Promise<boolean> {
    if (!risk || this.options.yes || approved.has(summary)) return false;
    if (!confirm) {
      throw new AgentError(
        `Cannot ${summary}: ${risk}, and nobody is there to ask. Run it in a terminal, or add --yes.`,
        "denied",
      );
    }
    if (!await confirm(`${summary}\n  (${risk})`, call.signal)) {
      throw new AgentError(`Cannot ${summary}: it was not confirmed.`, "denied");
    }
    approved.add(summary);
    return true;
  }

  async pace(call: Call): Promise<boolean> {
    const wait = (): number => this.#lastAction + (this.options.pace ?? 0) - performance.now();
    if (wait() <= 0) return false;
    while (wait() > 0) await sleep(wait(), call.signal);
    return true;
  }

  /** Marks the end of an action, from which the pace counts. */
  acted(): void {
    this.#lastAction = performance.now();
  }
}
