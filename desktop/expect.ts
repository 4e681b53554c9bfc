/** Waits until a window or an element meets a condition. */
import type { Deadline } from "../core/deadline.ts";
import type { State } from "../core/element.ts";
import { hasCode } from "../core/errors.ts";
import { NotYet } from "../core/retry.ts";
import { describePattern, describeTarget, type Pattern, type Target } from "../core/target.ts";
import { quote } from "../core/text.ts";
import type { Desktop } from "./desktop.ts";
import { locate, locateAll } from "./locate.ts";
import type { Match } from "./match.ts";
import { matchTexts } from "./matching.ts";
import { textOf, valueOf } from "./read.ts";
import { NoAccessibilityTree } from "./tree.ts";

export const WAIT_STATES = [
  "visible",
  "hidden",
  "enabled",
  "disabled",
  "checked",
  "unchecked",
  "focused",
] as const;

/** Of the first four fields, the first that is given counts. If none is given, `state` is "visible". */
export interface Condition {
  count?: number;
  hasText?: Pattern;
  hasValue?: Pattern;
  state?: typeof WAIT_STATES[number];
  not?: boolean;
}

/** A string is compared whole and with its case. Only runs of white space count as one space. */
function contentMatches(pattern: Pattern, text: string): boolean {
  if (typeof pattern !== "string") return matchTexts(pattern, [text])[0];
  const collapseSpace = (words: string): string => words.replace(/\s+/g, " ").trim();
  return collapseSpace(pattern) === collapseSpace(text);
}

function describeCondition({ count, hasText, hasValue, state = "visible", not }: Condition): string {
  const to = not ? "not to" : "to";
  if (count !== undefined) return `${to} match ${count} times`;
  if (hasText !== undefined) return `${to} have the text ${describePattern(hasText)}`;
  if (hasValue !== undefined) return `${to} have the value ${describePattern(hasValue)}`;
  return `${to} be ${state}`;
}

/** Whether the number of matches alone decides the condition. */
function isAboutCount({ count, hasText, hasValue, state = "visible" }: Condition): boolean {
  if (count !== undefined) return true;
  return hasText === undefined && hasValue === undefined && (state === "visible" || state === "hidden");
}

function holdsForCount({ count, state = "visible", not = false }: Condition, matchCount: number): boolean {
  if (count !== undefined) return (matchCount === count) !== not;
  const visible = matchCount > 0;
  return (state === "visible" ? visible : !visible) !== not;
}

async function checkCount(
  desktop: Desktop,
  deadline: Deadline,
  target: Target,
  condition: Condition,
): Promise<NotYet | undefined> {
  const holdsForNone = holdsForCount(condition, 0);
  const search = target.steps.length
    ? locateAll(desktop, deadline, target)
    : desktop.matchingWindows(target, await desktop.windows(deadline));
  let matches: unknown[] | NotYet;
  try {
    matches = await search;
  } catch (error) {
    if (hasCode(error, "gone") && holdsForNone) return undefined;
    throw error;
  }
  // A window that shows no elements does not prove that the target is absent.
  if (matches instanceof NoAccessibilityTree) return matches;
  if (matches instanceof NotYet) return holdsForNone ? undefined : matches;
  if (holdsForCount(condition, matches.length)) return undefined;
  return new NotYet(matches.length === 1 ? "it is there" : `${matches.length} match`);
}

/** Evaluates the condition, without its `not`, on one element. `actual` describes what the element shows. */
async function evaluate(
  desktop: Desktop,
  deadline: Deadline,
  { element }: Match,
  { hasText, hasValue, state }: Condition,
): Promise<{ holds: boolean; actual: string }> {
  if (hasText !== undefined) {
    const text = await textOf(desktop, deadline, element);
    return { holds: contentMatches(hasText, text), actual: `its text is ${quote(text)}` };
  }
  if (hasValue !== undefined) {
    const value = await valueOf(desktop, deadline, element);
    if (value === undefined) return { holds: false, actual: "it holds no value" };
    const holds = typeof hasValue === "string" ? value === hasValue : contentMatches(hasValue, value);
    return { holds, actual: `its value is ${quote(value)}` };
  }
  // Elements have no states "enabled" and "unchecked". Those hold when the opposite state is absent.
  let elementState: State = "disabled";
  if (state === "focused") elementState = "focused";
  if (state === "checked" || state === "unchecked") elementState = "checked";
  const present = element.states.includes(elementState);
  return {
    holds: state === elementState ? present : !present,
    actual: `it is ${present ? "" : "not "}${elementState}`,
  };
}

export async function expectThat(
  desktop: Desktop,
  deadline: Deadline,
  target: Target,
  condition: Condition,
): Promise<void> {
  const goal = `wait for ${describeTarget(target)} ${describeCondition(condition)}`;
  await desktop.waitFor(deadline, goal, async () => {
    if (isAboutCount(condition)) return await checkCount(desktop, deadline, target, condition);
    const match = await locate(desktop, deadline, target);
    if (match instanceof NotYet) return match;
    const { holds, actual } = await evaluate(desktop, deadline, match, condition);
    const satisfied = condition.not ? !holds : holds;
    return satisfied ? undefined : new NotYet(actual);
  });
}
