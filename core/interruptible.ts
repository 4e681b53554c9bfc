import { createContext, Script } from "node:vm";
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
