/** Turns the effect of an action into a wait that a saved script can repeat. */
import type { SnapshotLine } from "../desktop/snapshot-lines.ts";
import { MAX_VALUE_LENGTH } from "../desktop/snapshot.ts";
import type { Secrets } from "../runtime/secrets.ts";

/** The arguments of `gui_wait`, besides the app. */
export type Check = { window: string; state?: "hidden" } | { ref?: string; hasText?: string } | {
  text: string;
};

/** Times, dates and progress differ in each run. */
const CHANGES_BETWEEN_RUNS = /\d:\d\d|\d{4}-\d\d|\d+\/\d+\/\d+|\d ?(%|m?s\b)|…/;
const PASSWORD_DOTS = /^[•●*]+$/;

function windowTitles(lines: SnapshotLine[]): string[] {
  return lines.filter(({ depth, name }) => depth === 0 && name).map(({ name }) => name);
}

/**
 * Returns a check for a window that opened or closed, or else for one new text. A check never holds a secret.
 */
export function checkBetween(
  before: SnapshotLine[],
  after: SnapshotLine[],
  secrets: Secrets,
): Check | undefined {
  const canBeCompared = ({ depth, name, value = "", note }: SnapshotLine): boolean => {
    const text = `${name} ${value}`;
    const isCut = name.length > MAX_VALUE_LENGTH || depth > 0 && note !== undefined;
    return !isCut && !CHANGES_BETWEEN_RUNS.test(text) && secrets.redact(text) === text;
  };
  const oldLines = before.filter(canBeCompared);
  const newLines = after.filter(canBeCompared);

  const oldTitles = windowTitles(oldLines);
  const titles = windowTitles(newLines);
  const opened = titles.find((title) => !oldTitles.includes(title));
  if (opened) return { window: opened };
  const closed = oldTitles.find((title) => !titles.includes(title));
  if (closed) return { window: closed, state: "hidden" };

  const oldValues = new Map(oldLines.map(({ ref, value }) => [ref, value]));
  const field = newLines.findLast(({ role, ref, value }) =>
    role === "textbox" && value && !PASSWORD_DOTS.test(value) && oldValues.get(ref) !== value
  );
  if (field) return { ref: field.ref, hasText: field.value };

  const oldNames = new Set(oldLines.filter(({ depth }) => depth > 0).map(({ name }) => name));
  const newText = newLines.find(({ role, name }) => role === "text" && name && !oldNames.has(name));
  return newText ? { text: newText.name } : undefined;
}
