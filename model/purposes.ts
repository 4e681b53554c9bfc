/** What a conversation is for: its prompt, its tools and how it ends. */
import { z } from "zod";
import { AgentError, messageOf } from "../core/errors.ts";
import { mayChange } from "../core/tool.ts";
import type { ToolHost } from "../tools/host.ts";
import type { TaskResult } from "../tools/results.ts";
import type { Tool } from "../tools/tool.ts";
import type { ToolSpec } from "./messages.ts";
import {
  frontWindowSnapshot,
  projectNotes,
  QUESTION_PROMPT,
  SHORT_TASK_PROMPT,
  TASK_PROMPT,
} from "./prompt.ts";
import { inlineRefs } from "./schemas.ts";
import { toolSpec } from "./toolbox.ts";
import { CALL_TAG } from "./wire-text.ts";

export interface Ending extends Pick<TaskResult, "status" | "answer"> {
  value?: unknown;
}

export interface Purpose {
  system: string;
  /** A shorter text that names only the tools of the short list. */
  systemForSmallModels?: string;
  allowsTool(tool: Tool): boolean;
  /** The tools with which the model ends the conversation. */
  endingTools: ToolSpec[];
  /** Returns what the first request says besides the description of the session. */
  background(host: ToolHost, signal: AbortSignal, asData: (text: string) => string): Promise<string[]>;
  /** Returns the ending if the call is to one of `endingTools`. Throws if its arguments do not fit. */
  parseEnding(name: string, args: Record<string, unknown>): Ending | undefined;
  /** Returns what to tell the model if this reply, which has no call, does not end the conversation. */
  whyNotFinished(text: string): string | undefined;
}

const GIVE_UP = toolSpec("give_up", "End because the task cannot be done, or only in part.", {
  reason: { type: "string", description: "why, and what was done" },
});

function parseGiveUp(name: string, { reason }: Record<string, unknown>): Ending | undefined {
  return name === GIVE_UP.name
    ? { status: "gave_up", answer: String(reason ?? "No reason given.") }
    : undefined;
}

/** The purpose of carrying out a task. */
export const taskPurpose: Purpose = {
  system: TASK_PROMPT,
  systemForSmallModels: SHORT_TASK_PROMPT,
  allowsTool: ({ needs }) => !needs?.includes("model"),
  endingTools: [GIVE_UP],
  background: projectNotes,
  parseEnding: parseGiveUp,
  whyNotFinished(text) {
    if (!text) return "Your reply was empty.";
    const looksLikeCall = text.includes(CALL_TAG) ||
      /^(```\w*\s*)?\{\s*"name"\s*:[^]*"(arguments|parameters)"\s*:/.test(text);
    if (looksLikeCall) return "That call was only text, so nothing ran. Call the tool as you were told.";
    return undefined;
  },
};

/** Returns the purpose of answering a question with data that fits the JSON Schema. */
export function questionPurpose(schema: object): Purpose {
  let validator: z.ZodType;
  try {
    validator = z.fromJSONSchema(schema as z.core.JSONSchema.JSONSchema);
  } catch (error) {
    throw new AgentError({
      goal: "use the schema",
      found: messageOf(error),
      hint: "Give a JSON Schema.",
      code: "usage",
    });
  }
  return {
    system: QUESTION_PROMPT,
    allowsTool: (tool) => !mayChange(tool),
    endingTools: [toolSpec("answer", "Give the answer.", { value: inlineRefs(schema) }), GIVE_UP],
    background: async (host, signal, asData) => (await frontWindowSnapshot(host, signal)).map(asData),
    parseEnding(name, args) {
      if (name !== "answer") return parseGiveUp(name, args);
      const { data, error } = validator.safeParse(args.value);
      if (error) {
        throw new AgentError({
          goal: "take the answer",
          found: "it does not fit",
          details: z.prettifyError(error),
        });
      }
      return { status: "done", answer: "", value: data };
    },
    whyNotFinished: () => "Give the answer by calling answer, or call give_up.",
  };
}

/** Throws unless the task is done. */
export function requireDone({ status, answer }: Ending): void {
  if (status === "done") return;
  const prefix = status === "gave_up" ? "the model gave up: " : "";
  // The answer is free text, which may or may not end in a full stop.
  throw new AgentError({ goal: "finish the task", found: prefix + answer.replace(/\.?$/, ".") });
}
