/** Counts the matches of a target, and says when the count is only a lower bound. */
import type { Deadline } from "../core/deadline.ts";
import { NotYet } from "../core/retry.ts";
import type { Target } from "../core/target.ts";
import type { Desktop } from "./desktop.ts";
import type { Gap } from "./gaps.ts";
import type { Findings } from "./follow-steps.ts";
import { searchThoroughly } from "./locate.ts";

export interface Survey {
  count: number;
  /** Why nothing matches. */
  miss?: NotYet;
  /** A part that could hold more matches and was not read. */
  gap?: Gap;
}

const CHANGING: Gap = { found: "it changed while it was being read", temporary: true };

/** Says why the number of matches is not known. */
export function explainGap({ count, miss }: Survey, { found, hint, collection }: Gap): NotYet {
  const seen = count ? `at least ${count} match` : "none was found";
  return new NotYet(
    `${seen}, but ${found}`,
    () => ({ hint, details: collection ? undefined : miss?.reason().details }),
  );
}

/** `isEnough` says whether so many matches decide the caller's question, even if there are more. */
export async function survey(
  desktop: Desktop,
  deadline: Deadline,
  target: Target,
  isEnough: (count: number) => boolean = () => false,
): Promise<Survey> {
  const search = (): Promise<Findings> => searchThoroughly(desktop, deadline, target, isEnough);
  let findings = await search();
  // A match that was dropped as hidden may only have been renamed just then. A hidden one is dropped again.
  if (findings.dropped.length && !findings.gaps.length && !isEnough(findings.matches.length)) {
    const droppedBefore = new Set(findings.dropped);
    findings = await search();
    if (findings.dropped.some((key) => !droppedBefore.has(key))) findings.gaps.push(CHANGING);
  }
  const { matches, miss, gaps } = findings;
  return { count: matches.length, miss, gap: gaps.find(({ temporary }) => temporary) ?? gaps[0] };
}
