import { AgentError, hasCode } from "./errors.ts";

/** What bounds one call. No function below the gate owns a timeout of its own. */
export interface Context {
  /** On the clock of `performance.now()`. */
  deadline: number;
  /** Aborted with an `AgentError` as its reason. */
  readonly signal: AbortSignal;
}

/** The answer of an attempt that had no effect and may succeed later. */
export class NotYet {
  /** A function as `reason` runs only on final failure, so a diagnosis may be costly. */
  constructor(readonly reason: string | (() => string | Promise<string>)) {}

  async explain(): Promise<string> {
    return typeof this.reason === "string" ? this.reason : await this.reason();
  }
}

export function contextFor(ms: number, signal: AbortSignal = new AbortController().signal): Context {
  return { deadline: performance.now() + ms, signal };
}

export function timeLeft(context: Context): number {
  return Math.max(0, context.deadline - performance.now());
}

/** The same context, ending after `ms` at the latest. */
export function within(context: Context, ms: number): Context {
  return contextFor(Math.min(ms, timeLeft(context)), context.signal);
}

/** Timers take at most this; a longer one would fire at once. */
const MAX_TIMER_MS = 2 ** 31 - 1;

/** Settles as `work` does, or with `undefined` at the deadline. Rejects when the call is stopped. */
export function byDeadline<T>(context: Context, work: Promise<T>): Promise<T | undefined> {
  const { signal } = context;
  const { promise, resolve, reject } = Promise.withResolvers<T | undefined>();
  const stop = (): void => reject(signal.reason);
  const timer = setTimeout(
    () => resolve(undefined),
    Math.min(Math.ceil(timeLeft(context)), MAX_TIMER_MS),
  );
  if (signal.aborted) stop();
  signal.addEventListener("abort", stop);
  work.then(resolve, reject);
  return promise.finally(() => {
    clearTimeout(timer);
    signal.removeEventListener("abort", stop);
  });
}

export async function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  await byDeadline(contextFor(ms, signal), new Promise(() => {}));
}

export interface Waiting {
  /** Completes "Cannot …" in the error at the deadline. */
  goal: string;
  /** Ends a pause early, when something happened that makes another attempt worthwhile. */
  wake?: (pause: Context) => Promise<void>;
}

const PAUSES_MS = [2, 10, 20, 40, 80, 150, 250];
/** An attempt that the deadline cut sooner than this says nothing about what it was waiting for. */
const MIN_SIGNIFICANT_ATTEMPT_MS = 1000;

/** The one retry loop: repeats `attempt` while it answers `NotYet`. Only the hopeless throws. */
export async function until<T>(
  context: Context,
  { goal, wake }: Waiting,
  attempt: () => T | NotYet | Promise<T | NotYet>,
): Promise<T> {
  const started = performance.now();
  let last: NotYet | undefined;
  let silent = false;
  for (let round = 0; !last || timeLeft(context) > 0; round++) {
    context.signal.throwIfAborted();
    const allowed = timeLeft(context);
    try {
      const answer = await attempt();
      if (!(answer instanceof NotYet)) return answer;
      last = answer;
    } catch (error) {
      if (!(error instanceof NoAnswer)) throw error;
      silent = !last || allowed > MIN_SIGNIFICANT_ATTEMPT_MS;
      if (!last || silent) last = new NotYet(error.message);
      break;
    }
    const pause = within(context, PAUSES_MS[Math.min(round, PAUSES_MS.length - 1)]);
    await (wake ? wake(pause) : sleep(timeLeft(pause), context.signal));
  }
  const reason = await last.explain();
  const waited = ((performance.now() - started) / 1000).toFixed(1);
  const [first, ...rest] = reason.split("\n");
  const message = [`Cannot ${goal}: ${first} (waited ${waited} s)`, ...rest].join("\n");
  throw silent ? new NoAnswer(message) : new AgentError(message, "timeout");
}

/** A question to another program that the deadline cut off. Nothing was changed by asking. */
export class NoAnswer extends AgentError {
  constructor(message: string) {
    super(message, "timeout");
  }
}

/** Gives `undefined` for work that failed because its subject no longer exists. */
export async function unlessGone<T>(work: Promise<T>): Promise<T | undefined> {
  try {
    return await work;
  } catch (error) {
    if (!hasCode(error, "gone")) throw error;
  }
}
