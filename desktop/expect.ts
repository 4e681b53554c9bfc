import type { Deadline } from "../core/deadline.ts";
import { hasCode } from "../core/errors.ts";
import { NotYet } from "../core/retry.ts";
import { describePattern, describeTarget, type Pattern, type Target } from "../core/target.ts";
import { quote } from "../core/text.ts";
import type { Desktop } from "./desktop.ts";
import { locateAll, type Match, NoAccessibilityTree, only } from "./locate.ts";
import { matching } from "./matching.ts";
import { textOf, valueOf } from "./read.ts";

export const WAIT_STATES = [
  "visible",
  "hidden",
  "enabled",
  "disabled",
  "checked",
  "unchecked",
  "focused",
] as const;

/** The first that is given counts; with none, `state` is "visible". */
export interface Condition {
  count?: number;
  hasText?: Pattern;
  hasValue?: Pattern;
  state?: typeof WAIT_STATES[number];
  not?: boolean;
}

/** Content is compared whole and with its case; only runs of white space count as one. */
function shows(pattern: Pattern, text: string): boolean {
  const tidy = (words: string): string => words.replace(/\s+/g, " ").trim();
  return typeof pattern === "string" ? tidy(pattern) === tidy(text) : matching(pattern, [text])[0];
}

function describeCondition({ count, hasText, hasValue, state = "visible", not }: Condition): string {
  const what = count !== undefined
    ? `match ${count} times`
    : hasText !== undefined
    ? `have the text ${describePattern(hasText)}`
    : hasValue !== undefined
    ? `have the value ${describePattern(hasValue)}`
    : `be ${state}`;
  return `${not ? "not " : ""}to ${what}`;
}

/** Whether the condition holds of one element, and what was seen. */
async function judge(
  desktop: Desktop,
  deadline: Deadline,
  { element }: Match,
  { hasText, hasValue, state }: Condition,
): Promise<[boolean, string]> {
  if (hasText !== undefined) {
    const text = await textOf(desktop, deadline, element);
    return [shows(hasText, text), `its text is ${quote(text)}`];
  }
  if (hasValue !== undefined) {
    const value = await valueOf(desktop, deadline, element);
    if (value === undefined) return [false, "it holds no value"];
    return [
      typeof hasValue === "string" ? value === hasValue : shows(hasValue, value),
      `its value is ${quote(value)}`,
    ];
  }
  const mark = state === "focused"
    ? state
    : state === "checked" || state === "unchecked"
    ? "checked"
    : "disabled";
  const marked = element.states.includes(mark);
  return [marked === (state === mark), `it is ${marked ? "" : "not "}${mark}`];
}

export async function expectThat(
  desktop: Desktop,
  deadline: Deadline,
  target: Target,
  condition: Condition,
): Promise<void> {
  const { count, hasText, hasValue, state = "visible", not = false } = condition;
  const byCount = count !== undefined ||
    hasText === undefined && hasValue === undefined && (state === "visible" || state === "hidden");
  const holdsFor = (n: number): boolean =>
    (count === undefined ? n > 0 === (state === "visible") : n === count) !== not;
  await desktop.waitFor(
    deadline,
    `wait for ${describeTarget(target)} ${describeCondition(condition)}`,
    async () => {
      if (byCount) {
        const found = await (target.steps.length
          ? locateAll(desktop, deadline, target)
          : desktop.scope(target, await desktop.windows(deadline)))
          .catch((error) =>
            hasCode(error, "gone") && holdsFor(0) ? [] : Promise.reject(error)
          );
        // A window that shows no elements says nothing about what is in it.
        if (found instanceof NotYet) {
          return found instanceof NoAccessibilityTree || !holdsFor(0) ? found : true;
        }
        return holdsFor(found.length) ||
          new NotYet(found.length === 1 ? "it is there" : `${found.length} match`);
      }
      const matches = await locateAll(desktop, deadline, target);
      if (matches instanceof NotYet) return matches;
      const [holds, seen] = await judge(desktop, deadline, only(matches, target), condition);
      return holds !== not || new NotYet(seen);
    },
  );
}
