import type { TaskResult } from "../tools/results.ts";
import type { CallTool } from "../tools/signatures.ts";

export interface TaskOptions {
  /** The maximum number of requests to the model; by default the config's, or 40. */
  maxTurns?: number;
  /** No request is sent once this many tokens have gone in and out. */
  tokenBudget?: number;
}

/** Both methods need `--allow-model`, and the model gets no more grants than the script has. */
export interface Tasks {
  /** Has the model do a task in plain words. Rejects unless the model says that it is done. */
  do(task: string, options?: TaskOptions): Promise<TaskResult>;
  /**
   * Has the model answer a question from the granted windows and files, without changing anything.
   * The answer fits the JSON Schema; without one it is a text.
   */
  extract<Answer = string>(question: string, schema?: object, options?: TaskOptions): Promise<Answer>;
}

export function createTasks(call: CallTool): Tasks {
  return {
    do: (task, options) => call("do_task", { ...options, task }),
    extract: <Answer>(question: string, schema?: object, options?: TaskOptions) =>
      call("model_extract", { ...options, question, schema: schema as Record<string, unknown> }) as Promise<
        Answer
      >,
  };
}
