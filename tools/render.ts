/** Makes the words and pictures that a model is shown of a call. Secrets are masked here. */
import { type ActionResult, formatAction } from "../core/action.ts";
import { toJson } from "../core/text.ts";
import type { Rendered } from "../core/tool.ts";
import { printDiff } from "../desktop/snapshot-diff.ts";
import type { Secrets } from "../runtime/secrets.ts";
import type { Observed } from "./observed.ts";

export interface RenderedCall extends Rendered {
  /** The part of `text` that says what changed on the screen. */
  changed?: string;
}

const EFFECTS = new Map<unknown, string>([["confirmed", "Confirmed."], ["sent", "Sent, and not read back."]]);

function renderResult({ tool, screen }: Observed, result: unknown): Rendered {
  if (tool.render) return tool.render(result);
  const effect = tool.surface === "desktop" &&
    EFFECTS.get((result as Partial<ActionResult> | undefined)?.effect);
  if (effect) return { text: effect, pictures: [] };
  if (typeof result === "string") return { text: result, pictures: [] };
  // The action's line and the changes say all that the result of an action does, except which app it started.
  const addsNothing = result === undefined || screen !== undefined && !tool.startsApp;
  return { text: addsNothing ? "" : toJson(result), pictures: [] };
}

function printScreen(screen: NonNullable<Observed["screen"]>): string {
  return screen === "unreadable" ? "The program could not be read; take a snapshot." : printDiff(screen);
}

export function renderCall(observed: Observed, secrets: Secrets): RenderedCall {
  const result = secrets.redactData(observed.result);
  const { text, pictures, structured = result } = renderResult(observed, result);
  const changed = observed.screen && secrets.redact(printScreen(observed.screen));
  const lines = observed.actions.map(formatAction);
  if (text) lines.push(text);
  for (const remark of observed.remarks ?? []) lines.push(`(${secrets.redact(remark.text)})`);
  if (changed) lines.push(`On screen:\n${changed}`);
  if (lines.length === 0 && result !== "") lines.push("Done.");
  return { text: lines.join("\n"), pictures, structured, changed };
}
