/** A model's task at the terminal: its progress as it goes, and how it ended. */
import type { TaskResult } from "../../api/tasks.ts";
import { quote } from "../../core/text.ts";
import type { Conversation, Listener, TurnOptions } from "../../model/conversation.ts";
import { requireDone } from "../../model/purposes.ts";
import { note, print, printJson, progress } from "./output.ts";

export interface Showing extends Pick<TurnOptions, "heard" | "earlier"> {
  signal: AbortSignal;
  quiet?: boolean;
  json?: boolean;
}

/** Every line that a model or a file wrote starts so, and thus cannot pass for one of ours. */
const MARGIN = "│ ";

function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

function summary({ status, actions, files, failedCalls, modelCalls, tokens, ms, run }: TaskResult): string {
  const dry = actions.some((line) => line.startsWith("[DRY-RUN]"));
  const facts = [
    counted(actions.length, dry ? "skipped action" : "action"),
    ...failedCalls ? [counted(failedCalls, "failed call")] : [],
    counted(modelCalls, "model call"),
    `${tokens.input} tokens in${tokens.cached ? ` (${tokens.cached} cached)` : ""} and ${tokens.output} out`,
    `${(ms / 1000).toFixed(1)} s`,
  ];
  return [
    `${status === "done" ? "The model says it is done" : "Not done"}. Run ${run}: ${facts.join(", ")}.`,
    ...files.length ? [`Files changed: ${files.map((path) => quote(path, Infinity)).join(", ")}`] : [],
  ].join("\n");
}

function progressListener(): Listener {
  const inMargin = (text: string): void => note(text.trimEnd().replace(/^/gm, MARGIN));
  return {
    onText: (text) => progress(text, MARGIN),
    onNotice: note,
    onCall(name, { args, result, error, acted }) {
      const tool = quote(name, 70).slice(1, -1);
      if (error !== undefined) note(`[FAILED] ${tool}: ${error.split("\n")[0]}`);
      else if (!acted) {
        note(`[CALL] ${tool} ${name === "run_script" ? "" : JSON.stringify(args).slice(0, 120)}`);
      }
      const diff = name === "fs_edit" && (result as { diff?: string } | undefined)?.diff;
      if (diff) inMargin(diff);
    },
  };
}

/** Throws unless the model ends it as done. */
export async function showTask(conversation: Conversation, words: string, showing: Showing): Promise<void> {
  const { signal, heard, earlier, quiet, json } = showing;
  const result = await conversation.send(words, { signal, heard, earlier, ...!quiet && progressListener() });
  const streamed = !quiet && Deno.stdout.isTerminal() && Deno.stderr.isTerminal();
  if (json) printJson(result);
  else if (result.status === "done" && !streamed) print(result.answer);
  if (!quiet) note(summary(result));
  requireDone(result);
}
