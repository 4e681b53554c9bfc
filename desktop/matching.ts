import { AgentError } from "../base/errors.ts";
import { runAtMost } from "../base/interruptible.ts";
import { describePattern, type Pattern, plainName } from "./target.ts";

/** A script's regular expression runs in the host, which it must not be able to hang. */
const REGEX_MS = 1000;

/** Which of the texts match. */
export function matching(pattern: Pattern, texts: string[]): boolean[] {
  if (typeof pattern === "string") {
    const wanted = plainName(pattern);
    return texts.map((text) => plainName(text) === wanted);
  }
  const regex = new RegExp(pattern.regex, pattern.flags.replace(/[gy]/g, ""));
  const hits = runAtMost(REGEX_MS, () => texts.map((text) => regex.test(text)));
  if (hits) return hits;
  throw new AgentError(
    `Cannot match ${describePattern(pattern)}: it takes over a second. Avoid nested repeats.`,
  );
}

export function filterBy<T>(
  items: T[],
  pattern: Pattern | undefined,
  textOf: (item: T) => string | undefined,
): T[] {
  if (pattern === undefined) return items;
  const candidates = items.filter((item) => textOf(item) !== undefined);
  const hits = matching(pattern, candidates.map((item) => textOf(item)!));
  return candidates.filter((_, index) => hits[index]);
}
