import type { CallTool } from "./transport.ts";

export interface TaskOptions {
  /** The most requests to the model; by default the config's, or 40. */
  maxTurns?: number;
  /** No request is sent once this many tokens have gone in and out. */
  tokenBudget?: number;
}

/** Only `answer` is the model's own word. The rest is what the gate recorded. */
export interface TaskResult {
  status: "done" | "gave_up" | "out_of_turns" | "out_of_tokens" | "stuck";
  answer: string;
  /** One `[ACTION]` or `[DRY-RUN]` line each. */
  actions: string[];
  /** What the file tools changed. What a command or a program wrote is not known. */
  files: string[];
  failedCalls: number;
  modelCalls: number;
  tokens: { input: number; output: number; cached: number };
  ms: number;
  /** The run's id in the journal. */
  run: string;
}

/** Both need `--allow-model`, and the model gets no more grants than the script has. */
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
    extract: (question, schema, options) => call("model_extract", { ...options, question, schema }),
  };
}
