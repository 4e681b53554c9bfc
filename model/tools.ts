/**
 * Tools that hand work to the model. The gate knows each call that the model then makes as chosen by a model.
 */
import { AgentError } from "../core/errors.ts";
import { HIDDEN, holdsMask } from "../runtime/masks.ts";
import { EXTENSION_INPUTS } from "../tools/extensions.ts";
import type { TaskResult } from "../tools/results.ts";
import { compositeTool, type Tool } from "../tools/tool.ts";
import type { Model } from "./client.ts";

function loadAgentLoop(): Promise<[typeof import("./conversation.ts"), typeof import("./purposes.ts")]> {
  return Promise.all([import("./conversation.ts"), import("./purposes.ts")]);
}

/** `do_task` is listed for MCP clients only if a model is set. */
export function taskTools(model: () => Promise<Model>, modelIsSet: boolean): Tool[] {
  return [
    compositeTool.read({
      name: "do_task",
      description: "Have the server's own model do a task in plain words, under the same grants.",
      needs: ["model"],
      composite: true,
      unlisted: !modelIsSet,
      input: EXTENSION_INPUTS.do_task,
      async run({ task, ...limits }, { host, nestedOptions }): Promise<TaskResult> {
        if (host.budget) {
          const found = "a task is running already";
          throw new AgentError({ goal: "start a task inside a task", found, hint: "Do its steps directly." });
        }
        const [{ Conversation }, { taskPurpose, requireDone }] = await loadAgentLoop();
        const conversation = await Conversation.open({ ...host, model }, taskPurpose);
        const result = await conversation.send(task, { ...nestedOptions, ...limits });
        requireDone(result);
        return result;
      },
    }),
    compositeTool.read({
      name: "model_extract",
      description: "Have the model answer a question from the granted windows and files, as data.",
      needs: ["model"],
      unlisted: true,
      input: EXTENSION_INPUTS.model_extract,
      async run({ question, schema, ...limits }, { host, nestedOptions }) {
        const [{ Conversation }, { questionPurpose, requireDone }] = await loadAgentLoop();
        const conversation = await Conversation.open({ ...host, model }, questionPurpose(schema));
        const result = await conversation.send(question, { ...nestedOptions, ...limits });
        requireDone(result);
        if (host.secrets.hasMasked && holdsMask(result.value)) {
          throw new AgentError({
            goal: "take the model's answer",
            found: `it holds ${HIDDEN} in place of a value that the model is not shown`,
            hint: "Read that value with a locator or agent.fs, or leave it out of the schema.",
          });
        }
        return result.value;
      },
    }),
  ];
}
