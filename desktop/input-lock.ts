import type { Deadline } from "../core/deadline.ts";
import type { Driver } from "../core/driver.ts";
import { NoAnswer } from "../core/errors.ts";
import { NotYet, pollEvery, until } from "../core/retry.ts";

const CLAIM_POLL_MS = 5;

/** Lets one call at a time send real input, among the calls of this run and among all runs on the desktop. */
export class InputLock {
  /** Resolves when all the work that has been queued so far has ended, and never rejects. */
  #tail: Promise<unknown> = Promise.resolve();
  #holder?: object;

  constructor(private readonly driver: Driver) {}

  /**
   * Runs work under the lock. An `owner` that has the lock already keeps it. Work whose deadline
   * passes or whose call is stopped while it waits leaves the queue, and never runs.
   */
  async run<T>(owner: object, deadline: Deadline, work: () => Promise<T>): Promise<T> {
    if (this.#holder === owner) return await work();
    if (this.#holder) deadline.log("waiting for another call to finish its input");
    const earlierWork = this.#tail.then(() => true);
    const ownWork = Promise.withResolvers<void>();
    this.#tail = earlierWork.then(() => ownWork.promise);
    try {
      if (!await deadline.race(earlierWork)) {
        throw new NoAnswer({
          goal: "send input",
          found: "another call is using the mouse and keyboard",
          hint: "Await that call first, or raise the timeout.",
        });
      }
      await this.#claimFromOtherRuns(deadline);
      this.#holder = owner;
      try {
        return await work();
      } finally {
        this.#holder = undefined;
        await this.driver.releaseInputLock();
      }
    } finally {
      ownWork.resolve();
    }
  }

  /**
   * Releases every key and button. If a call is sending input, the release follows that call and is not
   * awaited.
   */
  async releaseKeys(): Promise<void> {
    this.#tail = this.#tail.then(async () => {
      await this.driver.release();
      await this.driver.releaseInputLock();
    }).catch(() => {});
    if (!this.#holder) await this.#tail;
  }

  async #claimFromOtherRuns(deadline: Deadline): Promise<void> {
    await until(deadline, { goal: "send input", wake: pollEvery(CLAIM_POLL_MS) }, async () => {
      const claimed = await this.driver.acquireInputLock(deadline);
      return claimed ? undefined : new NotYet("another run is using the mouse and keyboard");
    });
  }
}
