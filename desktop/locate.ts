/** Finds the elements that a target describes: chooses the windows, and follows the target's steps in them. */
import type { Deadline } from "../core/deadline.ts";
import type { TreeOptions, WindowInfo } from "../core/driver.ts";
import { descendants } from "../core/element.ts";
import { AgentError } from "../core/errors.ts";
import { NotYet } from "../core/retry.ts";
import { describeStep, describeTarget, type Step, type Target } from "../core/target.ts";
import { quote } from "../core/text.ts";
import { type Desktop, findBlockingDialog } from "./desktop.ts";
import { fetchAllRows } from "./fetch-rows.ts";
import { gapsThatShift, wantedText } from "./gaps.ts";
import { describeMatch, type Match } from "./match.ts";
import { type SearchContext, searchStep, type StepFindings } from "./step-search.ts";
import { readWholeTree } from "./tree.ts";

interface Query extends Target, Pick<SearchContext, "allowModel" | "thorough">, TreeOptions {}

/** The matches of a target, and the parts that were not read and could hold more. */
export interface Findings extends StepFindings {
  /** The match at an `nth` is not known, because the gaps could shift it. */
  nthUnknown?: boolean;
}

const MAX_LISTED_MATCHES = 8;

function nothing(miss: NotYet): Findings {
  return { matches: [], miss, gaps: [], dropped: [] };
}

/** Picks the match at the step's `nth`. `scopes` are those in which the matches were found. */
function pickNth(findings: Findings, step: Step, scopes: Match[]): Findings {
  const { matches, gaps, dropped } = findings;
  const nth = step.nth!;
  const picked = matches.at(nth);
  // Among elements with one and the same name, the first one serves to name any of them.
  const anyWillDo = nth === 0 && typeof wantedText(step) === "string";
  if (picked && (anyWillDo || !gaps.length)) return { matches: [picked], gaps: [], dropped };
  const order = scopes.flatMap(({ element }) => [element, ...descendants(element)]);
  const shifting = picked ? gapsThatShift(gaps, picked.element, nth, order) : gaps;
  if (picked && !shifting.length) return { matches: [picked], gaps: [], dropped };
  const unread = shifting.find(({ collection }) => collection);
  const miss = unread
    ? new NotYet(`it is not known which match that is: ${unread.found}`, { hint: unread.hint })
    : new NotYet(`only ${matches.length} match, and nth counts from 0`);
  return { matches: [], miss, gaps: shifting, dropped, nthUnknown: Boolean(unread) };
}

async function followSteps(
  desktop: Desktop,
  deadline: Deadline,
  { steps, allowModel, thorough, wholeTables }: Query,
  windows: WindowInfo[],
): Promise<Findings> {
  let scopes: Match[] = await Promise.all(
    windows.map(async (window) => ({
      window,
      element: await readWholeTree(desktop, deadline, window, { wholeTables }),
    })),
  );
  const roots = new Map(scopes.map(({ window, element }) => [window.id, element]));
  let findings: Findings = { matches: scopes, gaps: [], dropped: [] };
  let scopesAreWindows = true;
  for (const step of steps) {
    // A step that holds only `nth` has an empty description, and picks among the matches so far.
    if (describeStep(step)) {
      scopes = findings.matches;
      const context = { desktop, deadline, scopes, scopesAreWindows, allowModel, thorough };
      const { matches, miss, gaps, dropped } = await searchStep(context, step);
      findings = {
        matches,
        miss,
        gaps: [...findings.gaps, ...gaps],
        dropped: [...findings.dropped, ...dropped],
      };
      scopesAreWindows = false;
    }
    if (step.nth !== undefined && !findings.miss) findings = pickNth(findings, step, scopes);
    if (findings.miss) return findings;
  }
  return {
    ...findings,
    matches: findings.matches.map((match) => ({ ...match, root: roots.get(match.window.id) })),
  };
}

/** Follows steps that start with a ref. A ref whose element is gone is revoked, and throws. */
async function searchFromRef(
  desktop: Desktop,
  deadline: Deadline,
  query: Query,
  allWindows: WindowInfo[],
): Promise<Findings> {
  const ref = query.steps[0].ref!;
  const entry = desktop.refs.get(ref);
  const window = allWindows.find(({ id }) => id === entry?.window);
  if (window) {
    await desktop.grants.app(window.names);
    const follow = (steps: Step[]): Promise<Findings> =>
      followSteps(desktop, deadline, { ...query, allowModel: false, steps }, [window]);
    const own = await follow([{ ref }]);
    if (!own.miss) {
      const findings = await follow(query.steps);
      if (desktop.refs.isInSameRow(ref)) return findings;
    } else if (query.thorough) {
      // The element may only have moved into a part that was not read.
      const { gaps } = await follow([{ role: entry!.role, name: entry!.name }]);
      if (gaps.length) return { ...own, gaps };
    }
  }
  desktop.refs.revoke(ref);
  throw new AgentError({
    goal: `find ref ${quote(ref)}`,
    found: "its element or its row is gone or has changed, or no snapshot of this run showed it",
    hint: "Take a new snapshot.",
    code: "gone",
  });
}

/** Searches the windows that take input, and only after a miss those behind a modal dialog. */
async function searchWindows(
  desktop: Desktop,
  deadline: Deadline,
  query: Query,
  allWindows: WindowInfo[],
): Promise<Findings> {
  const windows = await desktop.matchingWindows(query, allWindows);
  if (windows instanceof NotYet) return nothing(windows);
  const { free = [], blocked = [] } = Object.groupBy(
    windows,
    (window) => findBlockingDialog(window, allWindows) ? "blocked" : "free",
  );
  if (!free.length) return await followSteps(desktop, deadline, query, blocked);
  const inFree = await followSteps(desktop, deadline, query, free);
  if (!inFree.miss || inFree.nthUnknown || !blocked.length) return inFree;
  const inBlocked = await followSteps(desktop, deadline, query, blocked);
  if (!inBlocked.miss || inBlocked.nthUnknown) return inBlocked;
  return {
    ...inFree,
    gaps: [...inFree.gaps, ...inBlocked.gaps],
    dropped: [...inFree.dropped, ...inBlocked.dropped],
  };
}

async function findMatches(
  desktop: Desktop,
  deadline: Deadline,
  query: Query,
  allWindows: WindowInfo[],
): Promise<Findings> {
  const [{ ref } = {}] = query.steps;
  if (ref !== undefined) return await searchFromRef(desktop, deadline, query, allWindows);
  return await searchWindows(desktop, deadline, query, allWindows);
}

function findBlocker({ element, window }: Match, allWindows: WindowInfo[]): WindowInfo | undefined {
  const modalDialog = findBlockingDialog(window, allWindows);
  if (modalDialog || !element.foundBy) return modalDialog;
  // A program without a tree may not report that its dialog is modal, and would swallow the click.
  return allWindows.find(({ kind, owner, minimized }) =>
    kind === "dialog" && owner === window.id && !minimized
  );
}

/** An element behind a modal dialog counts only if nothing else matches. */
async function searchOnce(desktop: Desktop, deadline: Deadline, query: Query): Promise<Findings> {
  const allWindows = await desktop.windows(deadline);
  const findings = await findMatches(desktop, deadline, query, allWindows);
  const matches = findings.matches.map((match) => ({ ...match, blocker: findBlocker(match, allWindows) }));
  const unblocked = matches.filter(({ blocker }) => !blocker);
  return { ...findings, matches: unblocked.length ? unblocked : matches };
}

/** Searches, and while `needsMore` holds, reads what the search left unread as far as that can be done. */
async function searchAndCloseGaps(
  desktop: Desktop,
  deadline: Deadline,
  query: Query,
  needsMore: (findings: Findings) => boolean,
): Promise<Findings> {
  const findings = await searchOnce(desktop, deadline, query);
  const closable = findings.gaps.filter(({ remedy }) => remedy);
  if (!closable.length || !needsMore(findings)) return findings;
  for (const { remedy, collection } of closable) {
    if (remedy === "scroll to the end") await fetchAllRows(desktop, deadline, collection!);
  }
  return await searchOnce(desktop, deadline, { ...query, wholeTables: true });
}

/** Finds all matches, and every reason to doubt that they are all. The search ends early once `isEnough` holds. */
export function searchThoroughly(
  desktop: Desktop,
  deadline: Deadline,
  target: Target,
  isEnough: (count: number) => boolean,
): Promise<Findings> {
  const query = { ...target, thorough: true };
  return searchAndCloseGaps(desktop, deadline, query, ({ matches }) => !isEnough(matches.length));
}

/** Returns at least one match. Long tables are read whole only if an `nth` depends on their unread rows. */
export async function locateAll(
  desktop: Desktop,
  deadline: Deadline,
  query: Query,
): Promise<Match[] | NotYet> {
  const picksByIndex = query.steps.some(({ nth }) => nth !== undefined && nth !== 0);
  const needsMore = ({ miss, nthUnknown }: Findings): boolean => Boolean(nthUnknown || miss && picksByIndex);
  const { matches, miss } = await searchAndCloseGaps(desktop, deadline, query, needsMore);
  return miss ?? matches;
}

/** Returns the only match, and throws if there are several. */
export async function locate(desktop: Desktop, deadline: Deadline, query: Query): Promise<Match | NotYet> {
  const matches = await locateAll(desktop, deadline, query);
  if (matches instanceof NotYet) return matches;
  if (matches.length === 1) return matches[0];
  const lines = matches.slice(0, MAX_LISTED_MATCHES).map((match, index) =>
    `  ${index}: ${describeMatch(match)}`
  );
  if (matches.length > MAX_LISTED_MATCHES) lines.push(`  and ${matches.length - MAX_LISTED_MATCHES} more`);
  throw new AgentError({
    goal: `tell which ${describeTarget(query)} is meant`,
    found: `${matches.length} match`,
    hint: "Narrow it by name, window or container, or pick one with nth.",
    details: lines.join("\n"),
  });
}
