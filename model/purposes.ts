/** What a conversation is for: its prompt, its tools and how it ends. */
import { z } from "zod";
import { AgentError, messageOf } from "../core/errors.ts";
import { mayChange } from "../core/tool.ts";
import type { ToolHost } from "../tools/host.ts";
import type { TaskResult } from "../tools/results.ts";
import type { Tool } from "../tools/tool.ts";
import type { ToolSpec } from "./messages.ts";
import { ANSWERING, DOING, frontWindow, projectNotes } from "./prompt.ts";
import { selfContained } from "./schemas.ts";
import { spec } from "./toolbox.ts";
import { CALL_TAG } from "./wire-text.ts";

export interface Ending extends Pick<TaskResult, "status" | "answer"> {
  value?: unknown;
}

export interface Purpose {
  system: string;
  offers(tool: Tool): boolean;
  /** The tools that end it. */
  endings: ToolSpec[];
  /** What the first request says besides the setting. */
  background(host: ToolHost, signal: AbortSignal, asData: (text: string) => string): Promise<string[]>;
  /** Throws if it is one of `endings` and its arguments do not fit. */
  ending(name: string, args: Record<string, unknown>): Ending | undefined;
  /** Why a reply with no call is not the end, if it is not. */
  lack(text: string): string | undefined;
}

const GIVE_UP = spec("give_up", "End because the task cannot be done, or only in part.", {
  reason: { type: "string", description: "why, and what was done" },
});

function givingUp(name: string, { reason }: Record<string, unknown>): Ending | undefined {
  return name === GIVE_UP.name
    ? { status: "gave_up", answer: String(reason ?? "No reason given.") }
    : undefined;
}

export const doing: Purpose = {
  system: DOING,
  offers: ({ needs }) => !needs?.includes("model"),
  endings: [GIVE_UP],
  background: projectNotes,
  ending: givingUp,
  lack: (text) =>
    !text
      ? "Your reply was empty."
      : text.includes(CALL_TAG) || /^(```\w*\s*)?\{\s*"name"\s*:[^]*"(arguments|parameters)"\s*:/.test(text)
      ? "That call was only text, so nothing ran. Call the tool as you were told."
      : undefined,
};

export function answering(schema: object): Purpose {
  let check: z.ZodType;
  try {
    check = z.fromJSONSchema(schema as z.core.JSONSchema.JSONSchema);
  } catch (error) {
    throw new AgentError({
      goal: "use the schema",
      found: messageOf(error),
      hint: "Give a JSON Schema.",
      code: "usage",
    });
  }
  return {
    system: ANSWERING,
    offers: (tool) => !mayChange(tool),
    endings: [spec("answer", "Give the answer.", { value: selfContained(schema) }), GIVE_UP],
    background: async (host, signal, asData) => (await frontWindow(host, signal)).map(asData),
    ending(name, args) {
      if (name !== "answer") return givingUp(name, args);
      const { data, error } = check.safeParse(args.value);
      if (error) {
        throw new AgentError({
          goal: "take the answer",
          found: "it does not fit",
          details: z.prettifyError(error),
        });
      }
      return { status: "done", answer: "", value: data };
    },
    lack: () => "Give the answer by calling answer, or call give_up.",
  };
}

/** Throws unless the task ended well. */
export function requireDone({ status, answer }: Ending): void {
  if (status === "done") return;
  throw new AgentError(
    `Cannot finish the task: ${status === "gave_up" ? "the model gave up: " : ""}${
      answer.replace(/\.?$/, ".")
    }`,
  );
}
