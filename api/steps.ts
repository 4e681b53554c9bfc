import { AgentError } from "../core/errors.ts";
import { quote } from "../core/text.ts";
import type { CallTool, ToolArgs } from "../tools/signatures.ts";

export interface Steps {
  /** Groups the calls inside `fn` in the log, the journal and the report. Returns the result of `fn`. */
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
