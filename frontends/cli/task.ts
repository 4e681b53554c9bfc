/** A model's task at the terminal: its progress as it goes, and how it ended. */
import type { ActionEvent } from "../../core/action.ts";
import { headlineOf } from "../../core/errors.ts";
import { quote } from "../../core/text.ts";
import type { Conversation, Listener, TurnOptions } from "../../model/conversation.ts";
import { requireDone } from "../../model/purposes.ts";
import type { TaskResult } from "../../tools/results.ts";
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

function summary(
  { status, actions, files, failedCalls, modelCalls, tokens, ms, run }: TaskResult,
  dry: boolean,
): string {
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
    onCall(name, { args, tool, result, error, acted }) {
      const shownName = quote(name, 70).slice(1, -1);
      if (error !== undefined) note(`[FAILED] ${shownName}: ${headlineOf(error)}`);
      else if (!acted) {
        // The arguments of a composite tool are a whole script.
        note(`[CALL] ${shownName} ${tool?.composite ? "" : JSON.stringify(args).slice(0, 120)}`);
      }
      const { diff } = tool?.surface === "files" ? Object(result) : { diff: undefined };
      if (diff) inMargin(diff);
    },
  };
}

/** Throws unless the model ends it as done. */
export async function showTask(conversation: Conversation, words: string, showing: Showing): Promise<void> {
  const { signal, heard, earlier, quiet, json } = showing;
  let dry = false;
  const onAction = ({ kind }: ActionEvent): void => {
    if (kind === "skipped") dry = true;
  };
  const result = await conversation.send(words, {
    signal,
    heard,
    earlier,
    onAction,
    ...!quiet && progressListener(),
  });
  const streamed = !quiet && Deno.stdout.isTerminal() && Deno.stderr.isTerminal();
  if (json) printJson(result);
  else if (result.status === "done" && !streamed) print(result.answer);
  if (!quiet) note(summary(result, dry));
  requireDone(result);
}
