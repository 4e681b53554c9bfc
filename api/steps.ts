import { AgentError } from "../core/errors.ts";
import { quote } from "../core/text.ts";
import type { CallTool, ToolArgs } from "../tools/signatures.ts";

export interface Steps {
  /**
   * Groups the calls inside a function under a name in the journal and the report, like Playwright's
   * `test.step`. A script prints a `[STEP]` line when the step begins and when it ends. Steps may be nested,
   * and also work outside tests. If the function throws, the step is marked as failed and the error is thrown
   * again.
   *
   * @param name - The name of the step.
   * @param fn - The function to run. It may be async.
   * @returns The value that `fn` returns.
   * @example
   * ```ts
   * const customer = await agent.step("Read the customer", () => app.getByLabel("Customer").value());
   * console.log(customer); // "Ada"
   * ```
   */
  step<Value>(name: string, fn: () => Value | Promise<Value>): Promise<Value>;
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
  };
}
