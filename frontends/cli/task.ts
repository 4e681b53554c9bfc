/** Runs a model's task at the terminal, and prints its progress and how it ended. */
import type { ActionEvent } from "../../core/action.ts";
import { headlineOf } from "../../core/errors.ts";
import { quote } from "../../core/text.ts";
import type { Conversation, Listener, TurnOptions } from "../../model/conversation.ts";
import { requireDone } from "../../model/purposes.ts";
import type { TaskResult } from "../../tools/results.ts";
import { note, print, printJson, progress } from "./output.ts";

export interface TaskOptions extends Pick<TurnOptions, "takeUserInput" | "earlierActions" | "confirm"> {
  signal: AbortSignal;
  quiet?: boolean;
  json?: boolean;
}

/** Starts every line that comes from a model or a file, so that no such line can pass for Deskhand's own. */
const MARGIN = "│ ";
const MAX_DIFF_LINES = 200;

function pluralize(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

export function usageText({ tokens, cost }: Pick<TaskResult, "tokens" | "cost">): string {
  const cached = tokens.cached ? ` (${tokens.cached} cached)` : "";
  const dollars = cost === undefined ? "" : `, about $${cost.toFixed(cost < 0.1 ? 4 : 2)}`;
  return `${tokens.input} tokens in${cached} and ${tokens.output} out${dollars}`;
}

function summaryText(
  { status, actions, files, failedCalls, modelCalls, tokens, cost, ms, run }: TaskResult,
  dryRun: boolean,
): string {
  const facts = [
    pluralize(actions.length, dryRun ? "skipped action" : "action"),
    ...failedCalls ? [pluralize(failedCalls, "failed call")] : [],
    pluralize(modelCalls, "model call"),
    usageText({ tokens, cost }),
    `${(ms / 1000).toFixed(1)} s`,
  ];
  return [
    `${status === "done" ? "The model says it is done" : "Not done"}. Run ${run}: ${facts.join(", ")}.`,
    ...files.length ? [`Files changed: ${files.map((path) => quote(path, Infinity)).join(", ")}`] : [],
  ].join("\n");
}

export function noteWithMargin(text: string): void {
  note(text.trimEnd().replace(/^/gm, MARGIN));
}

function progressListener(): Listener & Pick<TurnOptions, "onDiff"> {
  return {
    onText: (text) => progress(text, MARGIN),
    onNotice: note,
    onDiff(diff) {
      const lines = diff.split("\n");
      const omitted = lines.splice(MAX_DIFF_LINES).length;
      noteWithMargin([...lines, ...omitted ? [`(${omitted} more lines)`] : []].join("\n"));
    },
    onCall(name, { args, tool, error, acted }) {
      const shownName = quote(name, 70).slice(1, -1);
      if (error !== undefined) note(`[FAILED] ${shownName}: ${headlineOf(error)}`);
      else if (!acted) {
        // The arguments of a composite tool are a whole script.
        note(`[CALL] ${shownName} ${tool?.composite ? "" : JSON.stringify(args).slice(0, 120)}`);
      }
    },
  };
}

/** Runs the task, and throws unless the model reports it as done. */
export async function runTask(conversation: Conversation, task: string, options: TaskOptions): Promise<void> {
  const { signal, takeUserInput, earlierActions, confirm, quiet, json } = options;
  let dryRun = false;
  const onAction = ({ kind }: ActionEvent): void => {
    if (kind === "skipped") dryRun = true;
  };
  const result = await conversation.send(task, {
    signal,
    takeUserInput,
    earlierActions,
    confirm,
    onAction,
    ...(quiet ? {} : progressListener()),
  });
  const streamed = !quiet && Deno.stdout.isTerminal() && Deno.stderr.isTerminal();
  if (json) printJson(result);
  else if (result.status === "done" && !streamed) print(result.answer);
  if (!quiet) note(summaryText(result, dryRun));
  requireDone(result);
}
