import type { TaskResult } from "../tools/results.ts";
import type { CallTool } from "../tools/signatures.ts";

/** The limits of {@link Tasks.do} and {@link Tasks.extract}. */
export interface TaskOptions {
  /** The maximum number of requests to the model. The default is the value in the config file, or else 40. */
  maxTurns?: number;
  /**
   * The number of input and output tokens after which no further request is sent. The default is the value in
   * the config file, or else no limit.
   */
  tokenBudget?: number;
}

/**
 * The methods that use a model. Both need `--allow-model`, and the model has only the script's permissions.
 */
export interface Tasks {
  /**
   * Asks the configured model to carry out a task, and waits until the model has finished. The method needs
   * `--allow-model`. The model has only the script's permissions, and its high-impact actions need
   * confirmation too.
   *
   * The method throws if the model gives up, gets stuck or reaches a limit. Success means only that the model
   * says it is done, so check the outcome with an assertion.
   *
   * @param task - The task in plain language.
   * @example
   * ```ts
   * const { status } = await agent.do("Turn on express delivery in shop-form", { maxTurns: 10 });
   * console.log(status); // "done"
   * await agent.expect(app.getByRole("checkbox", { name: "Express" })).toBeChecked();
   * ```
   */
  do(task: string, options?: TaskOptions): Promise<TaskResult>;

  /**
   * Asks the configured model to answer a question from the permitted windows and files. The model can only
   * read, and cannot change anything. The method needs `--allow-model`. It throws if the schema is not valid,
   * or if the model does not produce an answer that fits the schema.
   *
   * @param question - The question in plain language.
   * @param schema - A JSON Schema that the answer must fit. Without a schema, the answer is a string.
   * @returns The model's answer. The type argument `Answer` is not checked against the schema.
   * @example
   * ```ts
   * const count = await agent.extract<number>("How many orders are in orders.csv?", { type: "integer" });
   * console.log(count); // 2
   * ```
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
