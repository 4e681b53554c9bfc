/**
 * The arguments and results of the tools that `model/` and `plugins/` add to a session. They stand here so
 * that `api/`, which may not import those folders, is typed from the same schemas as the tools.
 */
import { z } from "zod";
import type {
  PluginMessages,
  PluginPrompt,
  PluginResource,
  PluginResourceContents,
  PluginTool,
  TaskResult,
} from "./results.ts";

const MAX_TASK_LENGTH = 100_000;

const words = z.string().trim().min(1).max(MAX_TASK_LENGTH);
const taskLimits = { maxTurns: z.int().min(1).optional(), tokenBudget: z.int().min(1).optional() };
const plugin = z.string().min(1);

export const EXTENSION_INPUTS = {
  do_task: z.strictObject({ task: words.describe("what to do"), ...taskLimits }),
  model_extract: z.strictObject({
    question: words,
    schema: z.looseObject({}).default({ type: "string" }),
    ...taskLimits,
  }),
  plugin_tools: z.strictObject({ plugin }),
  plugin_resources: z.strictObject({ plugin }),
  plugin_resource: z.strictObject({ plugin, uri: z.string() }),
  plugin_prompts: z.strictObject({ plugin }),
  plugin_prompt: z.strictObject({
    plugin,
    name: z.string(),
    args: z.record(z.string(), z.string()).default({}),
  }),
};

export interface ExtensionResults {
  do_task: TaskResult;
  model_extract: unknown;
  plugin_tools: PluginTool[];
  plugin_resources: PluginResource[];
  plugin_resource: PluginResourceContents;
  plugin_prompts: PluginPrompt[];
  plugin_prompt: PluginMessages;
}
