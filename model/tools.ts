/** Tools that hand work to the model. Every call that it makes passes the gate as a model's. */
import { z } from "zod";
import type { TaskResult } from "../api/tasks.ts";
import { AgentError } from "../core/errors.ts";
import { readTool, type Tool } from "../core/tool.ts";
import type { Session } from "../session/session.ts";

const MAX_WORDS = 100_000;

const words = z.string().trim().min(1).max(MAX_WORDS);
const limits = { maxTurns: z.int().min(1).optional(), tokenBudget: z.int().min(1).optional() };

function load(): Promise<[typeof import("./conversation.ts"), typeof import("./purposes.ts")]> {
  return Promise.all([import("./conversation.ts"), import("./purposes.ts")]);
}

/** `do_task` is offered to MCP clients only if a model is set. */
export function taskTools(session: () => Session, modelIsSet: boolean): Tool[] {
  return [
    readTool({
      name: "do_task",
      description: "Have the server's own model do a task in plain words, under the same grants.",
      composite: true,
      unlisted: !modelIsSet,
      input: z.strictObject({ task: words, ...limits }),
      async run({ task, ...most }, { options }): Promise<TaskResult> {
        if (options.tally) throw new AgentError("Cannot start a task inside a task. Do its steps directly.");
        const [{ Conversation }, { doing, requireDone }] = await load();
        const result = await (await Conversation.open(session(), doing)).send(task, { ...options, ...most });
        requireDone(result);
        return result;
      },
    }),
    readTool({
      name: "model_extract",
      description: "Have the model answer a question from the granted windows and files, as data.",
      unlisted: true,
      input: z.strictObject({
        question: words,
        schema: z.looseObject({}).default({ type: "string" }),
        ...limits,
      }),
      async run({ question, schema, ...most }, { options }) {
        const [{ Conversation }, { answering, requireDone }] = await load();
        const conversation = await Conversation.open(session(), answering(schema));
        const result = await conversation.send(question, { ...options, ...most }, options.tally);
        requireDone(result);
        return result.value;
      },
    }),
  ];
}
