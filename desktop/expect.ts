/** Waits until a window or an element meets a condition. */
import type { Deadline } from "../core/deadline.ts";
import { descendants, type Element, type State, UNKNOWN_CHECK } from "../core/element.ts";
import { AgentError, hasCode } from "../core/errors.ts";
import { NotYet } from "../core/retry.ts";
import { describePattern, describeTarget, type Pattern, type Target } from "../core/target.ts";
import { escapeRegex, quote } from "../core/text.ts";
import { mayBeMisreadingOf } from "../vision/ocr/doubt.ts";
import { checkHasNotCrashed } from "./crash.ts";
import type { Desktop } from "./desktop.ts";
import { locate, locateAll } from "./locate.ts";
import { describeElement, type Match } from "./match.ts";
import { matchTexts } from "./matching.ts";
import { textOf, unreadInside, valueOf } from "./read.ts";
import { explainGap, type Survey, survey } from "./survey.ts";
import { treeWithOcr } from "./vision/ocr-tree.ts";

export const WAIT_STATES = [
  "visible",
  "hidden",
  "enabled",
  "disabled",
  "checked",
  "unchecked",
  "focused",
  "selected",
  "expanded",
] as const;

/** Of the first five fields, the first that is given counts. If none is given, `state` is "visible". */
export interface Condition {
  count?: number;
  hasText?: Pattern;
  containsText?: Pattern;
  hasValue?: Pattern;
  state?: typeof WAIT_STATES[number];
  not?: boolean;
}

function collapseSpace(words: string): string {
  return words.replace(/\s+/g, " ").trim();
}

/** A string is compared with its case. Only runs of white space count as one space. */
function contentMatches(pattern: Pattern, text: string, { isPart = false } = {}): boolean {
  if (typeof pattern !== "string") return matchTexts(pattern, [text])[0];
  const [wanted, shown] = [pattern, text].map(collapseSpace);
  return isPart ? shown.includes(wanted) : shown === wanted;
}

function describeCondition(
  { count, hasText, containsText, hasValue, state = "visible", not }: Condition,
): string {
  const to = not ? "not to" : "to";
  if (count !== undefined) return `${to} match ${count} times`;
  if (hasText !== undefined) return `${to} have the text ${describePattern(hasText)}`;
  if (containsText !== undefined) return `${to} contain the text ${describePattern(containsText)}`;
  if (hasValue !== undefined) return `${to} have the value ${describePattern(hasValue)}`;
  return `${to} be ${state}`;
}

/** Whether the number of matches alone decides the condition. */
function isAboutCount({ count, hasText, containsText, hasValue, state = "visible" }: Condition): boolean {
  if (count !== undefined) return true;
  return (hasText ?? containsText ?? hasValue) === undefined && (state === "visible" || state === "hidden");
}

function holdsForCount({ count, state = "visible", not = false }: Condition, matchCount: number): boolean {
  if (count !== undefined) return (matchCount === count) !== not;
  const visible = matchCount > 0;
  return (state === "visible" ? visible : !visible) !== not;
}

/** Whether the condition has the same outcome for this many matches as for any more. */
function isDecidedBy({ count }: Condition, matchCount: number): boolean {
  return matchCount > (count ?? 0);
}

async function countWindows(desktop: Desktop, deadline: Deadline, target: Target): Promise<Survey> {
  const windows = await desktop.matchingWindows(target, await desktop.windows(deadline));
  return windows instanceof NotYet ? { count: 0, miss: windows } : { count: windows.length };
}

async function countMatches(
  desktop: Desktop,
  deadline: Deadline,
  target: Target,
  condition: Condition,
): Promise<Survey> {
  if (!target.steps.length) return await countWindows(desktop, deadline, target);
  const waitsForAny = condition.count === undefined && !holdsForCount(condition, 0);
  if (!waitsForAny) return await survey(desktop, deadline, target, (count) => isDecidedBy(condition, count));
  const matches = await locateAll(desktop, deadline, target);
  return matches instanceof NotYet ? { count: 0, miss: matches } : { count: matches.length };
}

async function checkCount(
  desktop: Desktop,
  deadline: Deadline,
  target: Target,
  condition: Condition,
): Promise<NotYet | undefined> {
  let result: Survey;
  try {
    result = await countMatches(desktop, deadline, target, condition);
  } catch (error) {
    if (hasCode(error, "gone") && holdsForCount(condition, 0)) return undefined;
    throw error;
  }
  const { count, miss, gap } = result;
  if (gap && !isDecidedBy(condition, count)) return explainGap(result, gap);
  if (holdsForCount(condition, count)) return undefined;
  if (miss) return miss;
  if (count !== 1) return new NotYet(`${count} match`);
  return new NotYet(condition.count === undefined ? "it is there" : "1 matches");
}

/** Evaluates the condition, without its `not`, on one element. `actual` describes what the element shows. */
async function evaluate(
  desktop: Desktop,
  deadline: Deadline,
  { element, window }: Match,
  { hasText, containsText, hasValue, state }: Condition,
): Promise<{ holds: boolean; actual: string; text?: string }> {
  const wantedText = hasText ?? containsText;
  if (wantedText !== undefined) {
    const matches = (text: string): boolean =>
      contentMatches(wantedText, text, { isPart: hasText === undefined });
    let text = await textOf(desktop, deadline, element);
    if (!matches(text) && !element.foundBy) {
      // The text may be drawn where the tree describes nothing, as on a canvas.
      const { tree } = await treeWithOcr(desktop, deadline, window, { root: element });
      if (tree !== element) text = await textOf(desktop, deadline, tree);
    }
    return { holds: matches(text), actual: `its text is ${quote(text)}`, text };
  }
  if (hasValue !== undefined) {
    const value = await valueOf(desktop, deadline, element);
    if (value === undefined) return { holds: false, actual: "it holds no value" };
    const holds = typeof hasValue === "string" ? value === hasValue : contentMatches(hasValue, value);
    return { holds, actual: `its value is ${quote(value)}`, text: value };
  }
  // Elements have no states "enabled" and "unchecked". Those hold when the opposite state is absent.
  let elementState: State = "disabled";
  if (state === "focused" || state === "selected" || state === "expanded") elementState = state;
  if (state === "checked" || state === "unchecked") elementState = "checked";
  const present = element.states.includes(elementState);
  return {
    holds: state === elementState ? present : !present,
    actual: `it is ${present ? "" : "not "}${elementState}`,
  };
}

/** Says why a condition that does not hold may fail only because of how the element was read. */
function doubtAboutDifference(
  element: Element,
  { hasText, containsText, hasValue, state }: Condition,
  text?: string,
): NotYet | undefined {
  if (text === undefined && element.foundBy && (state === "selected" || state === "expanded")) {
    return new NotYet(`it was found by ${element.foundBy}, which does not tell whether it is ${state}`);
  }
  const unread = (hasText ?? containsText) === undefined ? undefined : unreadInside(element);
  if (unread) return new NotYet(unread, { hint: "Check a part of it, or read its rows." });
  // The text of a container leaves out some names, such as a group's title.
  const named = containsText === undefined
    ? undefined
    : descendants(element).find(({ name }) => contentMatches(containsText, name, { isPart: true }));
  if (named) return new NotYet(`it holds ${describeElement(named)}`);
  const { confidence } = element;
  const wanted = hasText ?? containsText ?? hasValue;
  if (confidence === undefined || text === undefined || typeof wanted !== "string") return undefined;
  const readings = wanted === containsText ? stretchesOf(text, wanted.length) : [text];
  if (!readings.some((reading) => mayBeMisreadingOf(wanted, { text: reading, confidence }))) return undefined;
  return new NotYet(`OCR read ${quote(text)} (confidence ${confidence}%), which may be that text`);
}

/** Says why a text that was not read in the target may be there after all, such as under another window. */
async function doubtAboutDrawnText(
  desktop: Desktop,
  deadline: Deadline,
  target: Target,
  part: Pattern,
): Promise<NotYet | undefined> {
  const text = typeof part === "string" ? { regex: escapeRegex(collapseSpace(part)), flags: "" } : part;
  const result = await survey(desktop, deadline, { ...target, steps: [...target.steps, { text }] }, Boolean);
  if (result.count) return new NotYet("it shows that text");
  return result.gap && explainGap(result, result.gap);
}

/** Every part of the text that has this length, or the text itself if it is shorter. */
function stretchesOf(text: string, length: number): string[] {
  return Array.from(
    { length: Math.max(1, text.length - length + 1) },
    (_, start) => text.slice(start, start + length),
  );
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
    if (match.element.checkUnknown && (condition.state === "checked" || condition.state === "unchecked")) {
      throw new AgentError({ goal, ...UNKNOWN_CHECK });
    }
    const { holds, actual, text } = await evaluate(desktop, deadline, match, condition);
    const satisfied = condition.not ? !holds : holds;
    if (!satisfied) return new NotYet(actual);
    if (!condition.not) return undefined;
    const doubt = doubtAboutDifference(match.element, condition, text);
    const part = condition.hasText === undefined ? condition.containsText : undefined;
    if (doubt || part === undefined || match.element.foundBy) return doubt;
    return await doubtAboutDrawnText(desktop, deadline, target, part);
  });
  const isAboutPart = target.steps.length > 0 || target.window !== undefined;
  if (isAboutPart && isAboutCount(condition) && holdsForCount(condition, 0)) {
    await checkHasNotCrashed(desktop, deadline, target, goal);
  }
}
