import { AgentError } from "../core/errors.ts";
import { quote } from "../core/text.ts";
import type { CallTool } from "./transport.ts";

export interface TestOptions {
  /** Milliseconds for the whole test; 60000 by default. */
  timeout?: number;
}

export interface Steps {
  /** Groups the calls inside `fn` in the log, the journal and the report. Gives what `fn` gives. */
  step<Value>(name: string, fn: () => Value | Promise<Value>): Promise<Value>;
  /** Declares a test, at the top level of a file that `agent test` runs. Anywhere else it throws. */
  test(name: string, fn: () => unknown, options?: TestOptions): void;
}

export function createSteps(call: CallTool, log?: (line: string) => void): Steps {
  return {
    async step(name, fn) {
      if (typeof name !== "string" || typeof fn !== "function") {
        throw new AgentError(
          'Cannot begin a step: it needs a name and a function. Write agent.step("name", fn).',
        );
      }
      const mark = async (state: string): Promise<void> => {
        await call("step_mark", { name, state });
        log?.(`[STEP] ${quote(name)} ${state}`);
      };
      await mark("begun");
      let state = "failed";
      try {
        const value = await fn();
        state = "done";
        return value;
      } finally {
        await mark(state);
      }
    },
    test(name) {
      throw new AgentError(
        `Cannot run the test ${
          quote(String(name))
        }: this is no test run. Start its file with "agent test FILE".`,
      );
    },
  };
}
