import { unlessAborted } from "./deadline.ts";

/** One queue for each key. Work with the same key runs one at a time, in the order it was given. */
export class KeyedQueue {
  readonly #tails = new Map<string, Promise<unknown>>();

  /** Work that is aborted while it waits leaves the queue at once. */
  run<T>(key: string, signal: AbortSignal, work: () => Promise<T>): Promise<T> {
    const before = this.#tails.get(key) ?? Promise.resolve();
    const result = unlessAborted(signal, before).then(work);
    const tail = Promise.allSettled([before, result]).then(() => {
      if (this.#tails.get(key) === tail) this.#tails.delete(key);
    });
    this.#tails.set(key, tail);
    return result;
  }
}
