/** `agent.each`: works through a list, and enters each item once, however often the script is run. */
import { explained, hasCode, headlineOf, messageOf, Problem } from "../core/errors.ts";
import { quote, shellWord } from "../core/text.ts";
import type { CallTool, ToolResult } from "../tools/signatures.ts";
import { describeItems, type ItemKey } from "./job-items.ts";

/** The options of {@link Jobs.each}. */
export interface EachOptions<Item> {
  /**
   * What identifies an item in later runs: the name of one of its fields, or a function that returns a string
   * or a number. By default all the item's data identifies it, so an edited item counts as a new one.
   */
  key?: ItemKey<Item>;
  /**
   * The number of failed items after which the job stops and leaves the rest for the next run. By default
   * there is no limit.
   */
  maxFailures?: number;
  /**
   * A function that receives the error of a failed item, and returns `true` if the next run may repeat the
   * item even though a click or a key may have submitted it. By default such an item is not repeated.
   */
  retryIf?(error: unknown): boolean;
}

/** What happened to one item of {@link Jobs.each}. */
export interface ItemOutcome<Item, Value> {
  /** The item as it was passed in. */
  item: Item;
  /** The item's key as a string. If the job has no key, the label consists of the item's first values. */
  label: string;
  /**
   * `"done"` or `"failed"` if this run processed the item, and `"skipped"` if an earlier run completed it.
   * `"unsure"` means that an earlier run may have entered the item, and that the user must decide with
   * `agent jobs`. `"pending"` means that `maxFailures` stopped the job before the item.
   */
  status: "done" | "failed" | "skipped" | "unsure" | "pending";
  /** Set for a skipped item whose data has changed since it was done. The program still has the old data. */
  changed?: true;
  /** The value that the function returned, for an item that is done. */
  value?: Value;
  /** One line that says why the item has failed or is unsure. */
  error?: string;
}

export interface Jobs {
  /**
   * Calls a function for each item of a list, one after another, and stores which items are done. When the
   * script runs again in the same working folder, the method skips those items. An item is done when the
   * function returns, so end the function with an assertion that the program has stored the item.
   *
   * If the function throws, the method records the failure and continues with the next item. The next run
   * repeats a failed item, unless a click or a key may already have submitted it. A script that leaves any
   * item unfinished ends with exit status 1.
   *
   * @param name - The name under which the job's progress is stored.
   * @param items - The items, such as the rows from {@link Files.readTable}.
   * @param fn - The function that processes one item. It may be async.
   * @returns The outcome of each item. Under `--shard`, only the items of that shard are included.
   * @example
   * ```ts
   * const orders = await agent.fs.readTable("orders.csv");
   * const outcomes = await agent.each("orders", orders, async (order) => {
   *   await app.getByLabel("Customer").fill(order.Customer);
   *   await app.getByRole("button", { name: "Save" }).click();
   *   await agent.expect(app.getByText("Saved")).toBeVisible();
   * }, { key: "Order" });
   * console.log(outcomes.map(({ status }) => status)); // ["done", "done"]
   * ```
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
  const counts = Object.entries(COUNT_WORDS).flatMap(([status, words]) => {
    const count = outcomes.filter((outcome) => outcome.status === status).length;
    return count ? [`${count} ${words}`] : [];
  }).join(", ") || "no items";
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
      const mayRepeat = Boolean(await this.options.retryIf?.(thrown));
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
