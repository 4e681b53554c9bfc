import { createContext, Script } from "node:vm";
import { type Deadline, sleep } from "./deadline.ts";
import { AgentError, OutOfTime } from "./errors.ts";
import { MAX_TIMER_MS } from "./timing.ts";

let runner: { scope: { work?(): unknown }; script: Script } | undefined;

/** Runs synchronous work, such as a pattern that may backtrack for ever. Returns `undefined` after `ms`. */
export function runWithTimeout<T>(ms: number, work: () => T): T | undefined {
  runner ??= { scope: createContext({}), script: new Script("work()") };
  runner.scope.work = work;
  const started = performance.now();
  try {
    return runner.script.runInContext(runner.scope, { timeout: Math.min(Math.ceil(ms) + 1, MAX_TIMER_MS) });
  } catch (error) {
    if (performance.now() - started < ms) throw error;
    return undefined;
  } finally {
    runner.scope.work = undefined;
  }
}

/** How long the host may be deaf to stops and to other calls while a user's pattern is matched. */
const SLICE_MS = 200;
/** A busy machine may let a slice pass with no work done, so an item gets several. */
const MAX_SLICES_PER_ITEM = 3;

/**
 * Calls `match` for the indexes below `count`, and lets the event loop run between slices of that work. An index
 * may be tried twice. Throws at the deadline, or if one index alone outlasts a slice.
 */
export async function matchEach(
  count: number,
  match: (index: number) => void,
  { deadline, describe }: { deadline: Deadline; describe(index: number): string },
): Promise<void> {
  let index = 0;
  const work = (): true => {
    for (; index < count; index++) match(index);
    return true;
  };
  for (let slices = 0, first = 0; !runWithTimeout(SLICE_MS, work); first = index) {
    slices = index === first ? slices + 1 : 0;
    await sleep(1, deadline.signal);
    if (slices < MAX_SLICES_PER_ITEM && !deadline.expired) continue;
    throw new (slices > 0 ? AgentError : OutOfTime)({
      goal: `match ${describe(index)}`,
      found: "the pattern takes too long on it",
      hint: "Avoid nested repeats such as (a+)+, and a leading .* on long lines.",
      code: "timeout",
    });
  }
}
