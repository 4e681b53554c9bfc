/** `agent.each`: works through a list, and enters each item once, however often the script is run. */
import { explained, hasCode, headlineOf, messageOf, Problem } from "../core/errors.ts";
import { quote, shellWord } from "../core/text.ts";
import type { CallTool, ToolResult } from "../tools/signatures.ts";
import { describeItems, type ItemKey } from "./job-items.ts";

export interface EachOptions<Item> {
  /**
   * What an item is known by in later runs: the name of one of its fields, or a function. By default it is the
   * whole item, so an item that has been edited counts as a new one.
   */
  key?: ItemKey<Item>;
  /** Leaves the remaining items for the next run after so many have failed. By default the job goes on. */
  maxFailures?: number;
  /** Says that the next run may repeat a failed item, although a click or a key may have submitted it. */
  retryIf?(error: unknown): boolean;
}

export interface ItemOutcome<Item, Value> {
  item: Item;
  /** The item's key as a text, or without a key its first values. */
  label: string;
  /**
   * - "done" and "failed": this run worked on the item;
   * - "skipped": an earlier run has done it;
   * - "unsure": an earlier run may have entered it, and the user must decide with `agent jobs`;
   * - "pending": `maxFailures` ended the job before it.
   */
  status: "done" | "failed" | "skipped" | "unsure" | "pending";
  /** Set for a "skipped" item whose data has changed since it was done. The program has the old data. */
  changed?: true;
  /** What the function returned for a "done" item. */
  value?: Value;
  /** Why the item is "failed" or "unsure", in one line. */
  error?: string;
}

export interface Jobs {
  /**
   * Calls `fn` for each item that no run has done under this name in this working folder, one after another. It
   * goes on after an item fails, and returns each item's outcome. Under `--shard`, it returns those of the shard.
   */
  each<Item, Value>(
    name: string,
    items: Iterable<Item>,
    fn: (item: Item, index: number) => Value | Promise<Value>,
    options?: EachOptions<Item>,
  ): Promise<ItemOutcome<Item, Value>[]>;
}

export type AnyOutcome = ItemOutcome<unknown, unknown>;

export interface JobListener {
  /** Receives a line of progress. */
  onProgress?(line: string): void;
  /** Receives the outcomes by the ids of their items. */
  onJobEnded?(name: string, outcomes: Map<string, AnyOutcome>): void;
  /** Gives the text for what an item threw. By default that is its message. */
  describeError?(thrown: unknown): string;
}

type ItemState = ToolResult<"job_items">[number];

const COUNT_WORDS = {
  done: "done",
  skipped: "done earlier",
  failed: "failed",
  unsure: "unsure",
  pending: "not begun",
};

/** Counts the outcomes, as in "3 done, 1 failed". */
export function summaryOf(outcomes: AnyOutcome[]): string {
  const groups = Map.groupBy(outcomes, ({ status }) => status as string);
  const counts = Object.entries(COUNT_WORDS).filter(([status]) => groups.has(status))
    .map(([status, words]) => `${groups.get(status)!.length} ${words}`).join(", ") || "no items";
  const changed = outcomes.filter(({ changed }) => changed).length;
  return changed ? `${counts} (${changed} changed since they were done)` : counts;
}

function checkArguments(items: unknown, fn: unknown, options: EachOptions<never>): void {
  if (typeof fn !== "function" || typeof items !== "object" || !(Symbol.iterator in Object(items))) {
    throw new Problem(
      "it needs a list and a function",
      'Write agent.each("name", items, fn). Is an await missing?',
    );
  }
  const unknown = Object.keys(options).find((key) => !["key", "maxFailures", "retryIf"].includes(key));
  if (unknown) {
    throw new Problem(`there is no option ${quote(unknown)}`, "There are key, maxFailures and retryIf.");
  }
  const { maxFailures = 1, retryIf = Boolean } = options;
  if (!(maxFailures >= 1)) {
    throw new Problem("maxFailures is no number above 0", "Leave it out for no limit.");
  }
  if (typeof retryIf !== "function") {
    throw new Problem("retryIf is no function", "Write retryIf: () => true.");
  }
}

function timeLeft(ms: number): string {
  if (ms < 5000) return "";
  return `, about ${ms < 90_000 ? `${Math.round(ms / 1000)} s` : `${Math.round(ms / 60_000)} min`} left`;
}

function howToDecide(name: string, id: string): string {
  const command = (verb: string): string => `agent jobs ${verb} ${shellWord(name)} ${id}`;
  return `Look whether the program has it. If so: ${command("skip")}. If not: ${command("redo")}`;
}

/** One call of `agent.each`. */
class JobRun<Item, Value> {
  constructor(
    private readonly call: CallTool,
    private readonly listener: JobListener,
    private readonly name: string,
    private readonly fn: (item: Item, index: number) => Value | Promise<Value>,
    private readonly options: EachOptions<Item>,
  ) {}

  async run(items: Item[]): Promise<ItemOutcome<Item, Value>[]> {
    const { call, name, listener, options: { key, maxFailures = Infinity } } = this;
    const described = await explained(`begin the job ${quote(name)}`, () => describeItems(items, key));
    const states = await call("job_items", { name, ...described });
    const outcomes = states.map(({ index, status, changed }): ItemOutcome<Item, Value> => (
      { item: items[index], label: described.items[index].label, status, ...changed && { changed } }
    ));
    const total = states.filter(({ status }) => status === "pending").length;
    listener.onProgress?.(`[JOB] ${quote(name)}: ${total} of ${states.length} items to do`);
    const started = performance.now();
    let [count, failures] = [0, 0];
    try {
      for (const [position, state] of states.entries()) {
        const outcome = outcomes[position];
        if (state.doubt) await this.#reportDoubt(outcome, state);
        if (state.status !== "pending" || failures >= maxFailures) continue;
        const explanation = await this.#enter(outcome, state);
        if (outcome.status === "failed") failures++;
        count++;
        const remainingMs = (performance.now() - started) / count * (total - count);
        this.#showItem(
          `${count}/${total} ${quote(outcome.label, Infinity)} ${outcome.status}${timeLeft(remainingMs)}`,
          explanation,
        );
      }
    } finally {
      await call("job_mark", { name, state: "ended", summary: summaryOf(outcomes) });
    }
    listener.onProgress?.(`[JOB] ${quote(name)}: ${summaryOf(outcomes)}`);
    listener.onJobEnded?.(name, new Map(states.map(({ id }, position) => [id, outcomes[position]])));
    return outcomes;
  }

  #showItem(headline: string, explanation?: string): void {
    const lines = [
      `[ITEM] ${headline}`,
      ...explanation === undefined ? [] : [explanation.replace(/^/gm, "    ")],
    ];
    this.listener.onProgress?.(lines.join("\n"));
  }

  async #reportDoubt(outcome: AnyOutcome, { index, id, doubt }: ItemState): Promise<void> {
    const { name } = this;
    const { run, error } = doubt!;
    const cause = error === null
      ? `Run ${run} was cut off in the middle of this item.`
      : `In run ${run} this item failed after it may have been submitted: ${headlineOf(error)}`;
    const { label } = outcome;
    const explanation = `${cause}\n${howToDecide(name, id)}`;
    outcome.error = cause;
    await this.call("job_mark", { name, index, label, state: "unsure", error: explanation });
    this.#showItem(`left out: ${quote(label, Infinity)} unsure`, explanation);
  }

  /** Returns the whole explanation if the item fails. */
  async #enter(outcome: ItemOutcome<Item, Value>, { index, id }: ItemState): Promise<string | undefined> {
    const { call, name, listener: { describeError = messageOf } } = this;
    const mark = { name, index, label: outcome.label };
    await call("job_mark", { ...mark, state: "begun" });
    outcome.status = "unsure";
    try {
      outcome.value = await this.fn(outcome.item, index);
    } catch (thrown) {
      if (hasCode(thrown, "stopped")) throw thrown;
      const error = describeError(thrown);
      const mayRepeat = Boolean(this.options.retryIf?.(thrown));
      const { isUnsure } = await call("job_mark", { ...mark, state: "failed", error, mayRepeat });
      outcome.status = "failed";
      outcome.error = headlineOf(error);
      if (!isUnsure) return error;
      return `${error}\nThe item may have been submitted, so the next run leaves it out.\n${
        howToDecide(name, id)
      }`;
    }
    await call("job_mark", { ...mark, state: "done" });
    outcome.status = "done";
    return undefined;
  }
}

export function createJobs(call: CallTool, listener: JobListener): Jobs {
  return {
    async each(name, items, fn, options = {}) {
      await explained("begin a job", () => checkArguments(items, fn, options));
      return await new JobRun(call, listener, name, fn, options).run([...items]);
    },
  };
}
