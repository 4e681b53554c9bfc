import { CallLog } from "./call-log.ts";
import { SentInput } from "./sent-input.ts";
import { DEFAULT_WAITS, MAX_TIMER_MS, type Waits } from "./timing.ts";

/** While a deadline is paused, `race` checks it no more often than this. */
const PAUSED_POLL_MS = 20;

/**
 * The time that one call has left, with the signal that stops the call and the log that explains its failure.
 * Nothing else moves a deadline. A step that may take only part of the time uses a `child`.
 */
export class Deadline {
  /** On the clock of `performance.now()`. */
  #end: number;
  #pauses = 0;
  /** The milliseconds that were left when the current pause began. */
  #leftAtPause = 0;
  #parent?: Deadline;
  #log?: CallLog;
  #sent?: SentInput;

  constructor(
    ms: number,
    /** Aborted with an `AgentError` as its reason. */
    readonly signal: AbortSignal = new AbortController().signal,
    /** How long each kind of step may take. */
    readonly waits: Waits = DEFAULT_WAITS,
  ) {
    this.#end = performance.now() + ms;
  }

  /** Milliseconds, and never less than 0. */
  remaining(): number {
    const own = this.#pauses > 0 ? this.#leftAtPause : Math.max(0, this.#end - performance.now());
    return this.#parent ? Math.min(own, this.#parent.remaining()) : own;
  }

  get expired(): boolean {
    return this.remaining() === 0;
  }

  /** A deadline that ends after `ms` or with this one, and shares its log. `signal` stops the child alone. */
  child(ms: number, signal?: AbortSignal): Deadline {
    const child = new Deadline(ms, signal ? AbortSignal.any([this.signal, signal]) : this.signal, this.waits);
    child.#parent = this;
    return child;
  }

  /**
   * A deadline with `ms` of its own and the same signal, for gathering evidence once this one has expired.
   */
  overtime(ms: number): Deadline {
    return new Deadline(ms, this.signal, this.waits);
  }

  /**
   * Stops the clock of this deadline and of its ancestors until the result is disposed. Pauses may overlap.
   */
  pause(): Disposable {
    if (this.#pauses++ === 0) this.#leftAtPause = Math.max(0, this.#end - performance.now());
    const parentPause = this.#parent?.pause();
    return {
      [Symbol.dispose]: () => {
        if (--this.#pauses === 0) this.#end = performance.now() + this.#leftAtPause;
        parentPause?.[Symbol.dispose]();
      },
    };
  }

  /** Runs work whose time does not count, such as waiting for a person. */
  async pausedDuring<T>(work: () => Promise<T>): Promise<T> {
    using _pause = this.pause();
    return await work();
  }

  /** Leaves this deadline and its ancestors at least `ms` from now. */
  extendTo(ms: number): void {
    this.#end = Math.max(this.#end, performance.now() + ms);
    this.#leftAtPause = Math.max(this.#leftAtPause, ms);
    this.#parent?.extendTo(ms);
  }

  /** Settles as `work` does, or with `undefined` at the deadline. Rejects when the call is stopped. */
  race<T>(work: Promise<T>): Promise<T | undefined> {
    const { signal } = this;
    const { promise, resolve, reject } = Promise.withResolvers<T | undefined>();
    const stop = (): void => reject(signal.reason);
    let timer: ReturnType<typeof setTimeout>;
    const arm = (): void => {
      const ms = Math.max(Math.ceil(this.remaining()), this.#pauses > 0 ? PAUSED_POLL_MS : 0);
      timer = setTimeout(() => this.expired ? resolve(undefined) : arm(), Math.min(ms, MAX_TIMER_MS));
    };
    arm();
    if (signal.aborted) stop();
    signal.addEventListener("abort", stop);
    work.then(resolve, reject);
    return promise.finally(() => {
      clearTimeout(timer);
      signal.removeEventListener("abort", stop);
    });
  }

  /** Adds a line to the call's log. Foreign text in it must be quoted. */
  log(line: string): void {
    if (this.#parent) this.#parent.log(line);
    else (this.#log ??= new CallLog()).add(line);
  }

  /** What the call has sent to programs so far. */
  get sent(): SentInput {
    if (this.#parent) return this.#parent.sent;
    this.#sent ??= new SentInput();
    return this.#sent;
  }

  logLines(): string[] {
    return this.#parent?.logLines() ?? this.#log?.lines() ?? [];
  }
}

/** Settles as `work` does, and rejects as soon as the signal aborts. The work itself goes on. */
export function unlessAborted<T>(signal: AbortSignal, work: Promise<T>): Promise<T> {
  return new Deadline(Infinity, signal).race(work) as Promise<T>;
}

export async function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  await new Deadline(ms, signal).race(new Promise(() => {}));
}
