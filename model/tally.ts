/** What a task did and cost, counted from the records that the journal gets and not from the model's words. */
import type { TaskResult } from "../api/tasks.ts";
import { AgentError } from "../core/errors.ts";
import type { Usage } from "./messages.ts";

export class OutOfTokens extends AgentError {}

export class Tally {
  readonly #started = performance.now();
  readonly #files = new Set<string>();
  readonly #tokens: Usage = { input: 0, output: 0, cached: 0 };
  readonly #actions: string[] = [];
  #modelCalls = 0;
  failedCalls = 0;

  constructor(private readonly budget = Infinity) {}

  check(): void {
    const spent = this.#tokens.input + this.#tokens.output;
    if (spent < this.budget) return;
    throw new OutOfTokens(`the budget of ${this.budget} tokens is spent. Raise --token-budget`);
  }

  replied(usage: Usage): void {
    this.#modelCalls++;
    for (const key of ["input", "output", "cached"] as const) this.#tokens[key] += usage[key];
  }

  acted(line: string, touched: string[] = []): void {
    this.#actions.push(line);
    for (const path of touched) this.#files.add(path);
  }

  facts(): Omit<TaskResult, "status" | "answer" | "run"> {
    return {
      actions: this.#actions,
      files: [...this.#files],
      failedCalls: this.failedCalls,
      modelCalls: this.#modelCalls,
      tokens: this.#tokens,
      ms: Math.round(performance.now() - this.#started),
    };
  }
}
