/**
 * Counts what a task did and cost, from the same events that the journal gets and not from the model's words.
 */
import { type ActionEvent, formatAction } from "../core/action.ts";
import { AgentError } from "../core/errors.ts";
import type { TokenBudget, Usage } from "../core/model.ts";
import type { TaskResult } from "../tools/results.ts";

/** The message is a bare clause, because it becomes the `answer` of the task. */
export class OutOfTokens extends AgentError {}

export class Tally implements TokenBudget {
  readonly #started = performance.now();
  readonly #files = new Set<string>();
  readonly #tokens: Usage = { input: 0, output: 0, cached: 0 };
  readonly #actions: ActionEvent[] = [];
  #modelCalls = 0;
  /** Missing once a request had no known price. */
  #cost?: number = 0;
  failedCalls = 0;

  /** `outer` is the budget of the enclosing task. Every request counts against that budget too. */
  constructor(private readonly budget = Infinity, private readonly outer?: TokenBudget) {}

  check(): void {
    this.outer?.check();
    const spent = this.#tokens.input + this.#tokens.output;
    if (spent < this.budget) return;
    throw new OutOfTokens(`the budget of ${this.budget} tokens is spent. Raise --token-budget`);
  }

  replied(usage: Usage): void {
    this.outer?.replied(usage);
    this.#modelCalls++;
    this.#cost = usage.cost === undefined || this.#cost === undefined ? undefined : this.#cost + usage.cost;
    for (const key of ["input", "output", "cached"] as const) this.#tokens[key] += usage[key];
  }

  addAction(event: ActionEvent): void {
    this.#actions.push(event);
    for (const path of event.touched ?? []) this.#files.add(path);
  }

  summary(): Omit<TaskResult, "status" | "answer" | "run"> {
    return {
      actions: this.#actions.map(formatAction),
      files: [...this.#files],
      failedCalls: this.failedCalls,
      modelCalls: this.#modelCalls,
      tokens: this.#tokens,
      ...this.#modelCalls > 0 && this.#cost !== undefined && { cost: this.#cost },
      ms: Math.round(performance.now() - this.#started),
    };
  }
}
