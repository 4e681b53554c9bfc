/** Makes the words and pictures that a model is shown of a call. Secrets are masked here. */
import { type ActionResult, formatAction } from "../core/action.ts";
import { AgentError, messageWithOutcome } from "../core/errors.ts";
import { toJson } from "../core/text.ts";
import type { Rendered } from "../core/tool.ts";
import { linesIn, printDialog, printScreenChanges } from "../desktop/screen-changes.ts";
import { diffSnapshots, printDiff } from "../desktop/snapshot-diff.ts";
import type { Secrets } from "../runtime/secrets.ts";
import type { Observed } from "./observed.ts";

export interface RenderedCall extends Rendered {
  /** In the profile for programs, the lines of the snapshot that changed. */
  changed?: string;
}

const EFFECTS = new Map<unknown, string>([["confirmed", "Confirmed."], ["sent", "Sent, and not read back."]]);
/** Of a long row of actions, a model is shown this many of the first and of the last. */
const SHOWN_ACTIONS = { first: 3, last: 9 };

function renderResult({ tool, screen, profile }: Observed, result: unknown): Rendered {
  const plainText = profile === "model" && result !== undefined ? tool.plainText?.(result) : undefined;
  if (plainText !== undefined) return { text: plainText, pictures: [] };
  if (tool.render) return tool.render(result);
  const effect = tool.surface === "desktop" &&
    EFFECTS.get((result as Partial<ActionResult> | undefined)?.effect);
  if (effect) return { text: effect, pictures: [] };
  if (typeof result === "string") return { text: result, pictures: [] };
  // The action's line and the changes say all that the result of an action does, except which app it started.
  const addsNothing = result === undefined || screen !== undefined && !tool.startsApp;
  return { text: addsNothing ? "" : toJson(result), pictures: [] };
}

function printError({ error, profile }: Observed): string {
  const namesTools = profile === "model" && error instanceof AgentError && error.toolHint;
  return messageWithOutcome(namesTools ? error.with({ hint: error.toolHint }) : error);
}

function printActions({ actions, profile }: Observed): string[] {
  const lines = actions.map(formatAction);
  const { first, last } = SHOWN_ACTIONS;
  const omitted = lines.length - first - last;
  // In a dry run, the lines are the whole result.
  if (profile === "program" || omitted < 2 || actions[0].kind === "skipped") return lines;
  return lines.toSpliced(first, omitted, `(${omitted} more actions)`);
}

/** Every line of the snapshot that is new, different or gone. */
function printLineChanges({ screen, tool }: Observed): string {
  if (typeof screen !== "object" || screen.after.some(({ lines }) => lines === "unreadable")) {
    return "The program could not be read; take a snapshot.";
  }
  return printDiff(
    diffSnapshots(tool.startsApp ? [] : screen.before.flatMap(linesIn), screen.after.flatMap(linesIn)),
  );
}

export function renderCall(observed: Observed, secrets: Secrets): RenderedCall {
  const { screen, dialog, profile, error } = observed;
  const result = secrets.redactData(observed.result);
  const { text, pictures, structured = result }: Rendered = error === undefined
    ? renderResult(observed, result)
    : { text: printError(observed), pictures: [] };
  const lines = printActions(observed);
  if (text) lines.push(text);
  for (const remark of observed.remarks) lines.push(`(${secrets.redact(remark.text)})`);
  const changed = screen && profile === "program" ? secrets.redact(printLineChanges(observed)) : undefined;
  if (changed) lines.push(`On screen:\n${changed}`);
  else if (screen === "unreadable") lines.push("On screen: could not look; take a snapshot.");
  else if (screen) lines.push(secrets.redact(printScreenChanges(screen)));
  if (dialog) lines.push(secrets.redact(printDialog(dialog)));
  if (lines.length === 0 && result !== "") lines.push("Done.");
  return { text: lines.join("\n"), pictures, structured, changed };
}
