import { byDeadline, contextFor } from "./deadline.ts";

/** Queues by name. Work in one lane runs one at a time, in the order it was given. */
export class Lanes {
  readonly #tails = new Map<string, Promise<unknown>>();

  /** Work that is aborted while it waits leaves the queue at once. */
  run<T>(lane: string, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    const before = this.#tails.get(lane) ?? Promise.resolve();
    const result = byDeadline(contextFor(Infinity, signal), before).then(work);
    const tail = Promise.allSettled([before, result]).then(() => {
      if (this.#tails.get(lane) === tail) this.#tails.delete(lane);
    });
    this.#tails.set(lane, tail);
    return result;
  }
}
