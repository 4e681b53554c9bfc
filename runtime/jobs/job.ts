/** One run of an `agent.each` job, from the reading of its records to its end. */
import type { Shard } from "../../core/shard.ts";
import { hashItems, type Item, type ItemInput, matchRecords } from "./match.ts";
import { type ItemRecord, JobStore } from "./store.ts";

/** What a run finds when it begins a job. */
export interface ItemState {
  /** The item's place in the script's list. */
  index: number;
  /** The word for the item in `agent jobs`. */
  id: string;
  status: "pending" | "skipped" | "unsure";
  /** A skipped item differs from what it was when it was done. */
  changed?: boolean;
  /** For an unsure item: the run that left it, and that run's error. */
  doubt?: { run: string; error: string | null };
}

interface JobOptions {
  name: string;
  folder: string;
  run: string;
  /** No item is stored as begun or done. */
  dryRun: boolean;
  shard?: Shard;
}

const ID_LENGTH = 12;

/** The short word by which a user names a stored item. */
export function idOf({ key }: Pick<ItemRecord, "key">): string {
  return key.slice(0, ID_LENGTH);
}

/** An item's shard follows from its key, so that it stays the same when other items are added or moved. */
function isInShard(item: Item, shard?: Shard): boolean {
  return !shard || parseInt(idOf(item), 16) % shard.count === shard.index - 1;
}

export class Job implements Disposable {
  readonly #store: JobStore;
  #items: Item[] = [];

  constructor(private readonly options: JobOptions) {
    this.#store = new JobStore(options.folder, options.name);
  }

  /** Takes the job's lock, and returns the state of each item of this shard. */
  open(inputs: ItemInput[], matching: Parameters<typeof matchRecords>[2]): ItemState[] {
    const { shard } = this.options;
    this.#store.lock(shard);
    this.#items = hashItems(inputs);
    return matchRecords(this.#store, this.#items, matching).flatMap((record, index): ItemState[] => {
      if (!isInShard(this.#items[index], shard)) return [];
      const id = idOf(this.#items[index]);
      if (record?.status === "done") {
        return [{ index, id, status: "skipped", changed: record.content !== this.#items[index].content }];
      }
      if (record?.status !== "unsure") return [{ index, id, status: "pending" }];
      return [{ index, id, status: "unsure", doubt: { run: record.run, error: record.error } }];
    });
  }

  begin(index: number): void {
    if (!this.options.dryRun) this.#store.claim(this.#recordOf(index, "unsure"));
  }

  finish(index: number, status: ItemRecord["status"], error?: string): void {
    if (!this.options.dryRun) this.#store.put(this.#recordOf(index, status, error));
  }

  #recordOf(index: number, status: ItemRecord["status"], error?: string): ItemRecord {
    return { ...this.#items[index], status, run: this.options.run, error: error ?? null };
  }

  [Symbol.dispose](): void {
    this.#store[Symbol.dispose]();
  }
}
