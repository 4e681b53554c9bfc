import { AgentError } from "../core/errors.ts";
import { quote } from "../core/text.ts";
import type { CallTool, ToolArgs } from "../tools/signatures.ts";

export interface TestOptions {
  /** Milliseconds for the whole test; 60000 by default. */
  timeout?: number;
}

export interface Steps {
  /** Groups the calls inside `fn` in the log, the journal and the report. Returns the result of `fn`. */
  step<Value>(name: string, fn: () => Value | Promise<Value>): Promise<Value>;
  /** Declares a test, at the top level of a file that `agent test` runs. Anywhere else it throws. */
  test(name: string, fn: () => unknown, options?: TestOptions): void;
}

export function createSteps(call: CallTool, log?: (line: string) => void): Steps {
  return {
    async step(name, fn) {
      if (typeof name !== "string" || typeof fn !== "function") {
        throw new AgentError({
          goal: "begin a step",
          found: "it needs a name and a function",
          hint: 'Write agent.step("name", fn).',
        });
      }
      const mark = async (state: ToolArgs<"step_mark">["state"]): Promise<void> => {
        await call("step_mark", { name, state });
        log?.(`[STEP] ${quote(name)} ${state}`);
      };
      await mark("begun");
      let state: "done" | "failed" = "failed";
      try {
        const value = await fn();
        state = "done";
        return value;
      } finally {
        await mark(state);
      }
    },
    test(name) {
      throw new AgentError({
        goal: `run the test ${quote(String(name))}`,
        found: "this is no test run",
        hint: 'Start its file with "agent test FILE".',
      });
    },
  };
}
