/** Finds the elements that a target describes: chooses the windows, and follows the target's steps in them. */
import type { Deadline } from "../core/deadline.ts";
import type { WindowInfo } from "../core/driver.ts";
import type { TreeOptions } from "../core/element.ts";
import { AgentError } from "../core/errors.ts";
import { NotYet } from "../core/retry.ts";
import type { OtherLocator, Step, Target } from "../core/target.ts";
import { quote } from "../core/text.ts";
import { type Desktop, findBlockingDialog } from "./desktop.ts";
import { fetchAllRows } from "./fetch-rows.ts";
import { type Findings, nothing, onlyMatch, StepFollower } from "./follow-steps.ts";
import type { Match } from "./match.ts";
import type { SearchContext } from "./step-search.ts";
import { readWholeTree } from "./tree.ts";

interface Query extends Target, Pick<SearchContext, "allowModel" | "thorough">, TreeOptions {}

/** Reading a long table whole is slow, so a wait does it no more often than this. */
const WHOLE_READ_INTERVAL_MS = 2000;

async function followSteps(
  desktop: Desktop,
  deadline: Deadline,
  query: Query,
  { windows, allWindows }: { windows: WindowInfo[]; allWindows: WindowInfo[] },
): Promise<Findings> {
  const { steps, wholeTables } = query;
  const scopes: Match[] = await Promise.all(
    windows.map(async (window) => ({
      window,
      element: await readWholeTree(desktop, deadline, window, { wholeTables }),
    })),
  );
  const roots = new Map(scopes.map(({ window, element }) => [window.id, element]));
  const findOther = ({ window, steps }: OtherLocator): Promise<Findings> =>
    findMatches(desktop, deadline, { ...query, window, steps }, allWindows);
  const findings = await new StepFollower(desktop, deadline, query, allWindows, findOther).follow(
    steps,
    scopes,
    true,
  );
  return {
    ...findings,
    matches: findings.matches.map((match) => ({ ...match, root: match.root ?? roots.get(match.window.id) })),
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
      followSteps(desktop, deadline, {
        ...query,
        allowModel: false,
        steps,
        wholeTables: query.wholeTables || entry!.wholeTables,
      }, {
        windows: [window],
        allWindows,
      });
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
  if (windows instanceof NotYet) {
    const hasAlternative = query.steps.some(({ or }) => or);
    return hasAlternative
      ? await followSteps(desktop, deadline, query, { windows: [], allWindows })
      : nothing(windows);
  }
  const { free = [], blocked = [] } = Object.groupBy(
    windows,
    (window) => findBlockingDialog(window, allWindows) ? "blocked" : "free",
  );
  if (!free.length) return await followSteps(desktop, deadline, query, { windows: blocked, allWindows });
  const inFree = await followSteps(desktop, deadline, query, { windows: free, allWindows });
  if (!inFree.miss || inFree.nthUnknown || !blocked.length) return inFree;
  const inBlocked = await followSteps(desktop, deadline, query, { windows: blocked, allWindows });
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
  mayScroll = true,
): Promise<Findings> {
  const findings = await searchOnce(desktop, deadline, query);
  const closable = findings.gaps.filter(({ remedy }) => remedy === "read whole" || remedy && mayScroll);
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

/** For each call, when it last read long tables whole after a miss. */
const lastWholeRead = new WeakMap<Desktop, number>();

/**
 * Returns at least one match. Long tables are read whole if an `nth` depends on their unread rows, and now and
 * then while nothing matches.
 */
export async function locateAll(
  desktop: Desktop,
  deadline: Deadline,
  query: Query,
): Promise<Match[] | NotYet> {
  const picksByIndex = query.steps.some(({ nth }) => nth !== undefined && nth !== 0);
  let readsWhole = false;
  function needsMore({ miss, nthUnknown }: Findings): boolean {
    const isDue = performance.now() - (lastWholeRead.get(desktop) ?? -Infinity) > WHOLE_READ_INTERVAL_MS;
    readsWhole = Boolean(nthUnknown || miss && (picksByIndex || isDue));
    return readsWhole;
  }
  // A list is scrolled only for a locator that is clearly aimed at it.
  const mayScroll = picksByIndex || query.steps.length > 1;
  const { matches, miss } = await searchAndCloseGaps(desktop, deadline, query, needsMore, mayScroll);
  if (readsWhole) lastWholeRead.set(desktop, performance.now());
  return miss ?? matches;
}

export async function locate(desktop: Desktop, deadline: Deadline, query: Query): Promise<Match | NotYet> {
  const matches = await locateAll(desktop, deadline, query);
  return matches instanceof NotYet ? matches : onlyMatch(desktop, matches, query);
}
