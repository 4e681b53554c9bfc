/** Finds the elements that a target describes: chooses the windows, and follows the target's steps in them. */
import type { Deadline } from "../core/deadline.ts";
import type { WindowInfo } from "../core/driver.ts";
import { descendants, type TreeOptions } from "../core/element.ts";
import { AgentError } from "../core/errors.ts";
import { NotYet } from "../core/retry.ts";
import {
  describeRefinement,
  describeStep,
  describeTarget,
  type OtherLocator,
  type Step,
  type Target,
} from "../core/target.ts";
import { quote } from "../core/text.ts";
import { findCell, tablesIn } from "./cells.ts";
import { type Desktop, findBlockingDialog } from "./desktop.ts";
import { fetchAllRows } from "./fetch-rows.ts";
import { gapsThatShift, wantedText } from "./gaps.ts";
import { describeMatch, type Match } from "./match.ts";
import { filterByContent, filterByPlace, filterByShownText } from "./refine.ts";
import { type SearchContext, searchStep, type StepFindings } from "./step-search.ts";
import { readWholeTree } from "./tree.ts";

interface Query extends Target, Pick<SearchContext, "allowModel" | "thorough">, TreeOptions {}

/** The matches of a target, and the parts that were not read and could hold more. */
export interface Findings extends StepFindings {
  /** The match at an `nth` is not known, because the gaps could shift it. */
  nthUnknown?: boolean;
}

const MAX_LISTED_MATCHES = 8;
/** Reading a long table whole is slow, so a wait does it no more often than this. */
const WHOLE_READ_INTERVAL_MS = 2000;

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

function combined(earlier: Findings, { matches, miss, gaps, dropped }: Findings): Findings {
  return { matches, miss, gaps: [...earlier.gaps, ...gaps], dropped: [...earlier.dropped, ...dropped] };
}

/** One search for a target's steps, in the trees of some windows. */
class StepFollower {
  constructor(
    private readonly desktop: Desktop,
    private readonly deadline: Deadline,
    private readonly query: Query,
    private readonly allWindows: WindowInfo[],
  ) {}

  async follow(steps: Step[], start: Match[], startsAtWindows: boolean): Promise<Findings> {
    let scopes = start;
    let findings: Findings = { matches: scopes, gaps: [], dropped: [] };
    let scopesAreWindows = startsAtWindows;
    for (const step of steps) {
      // After a miss, only an alternative can still find something.
      if (findings.miss && !step.or) continue;
      if (describeStep(step)) {
        scopes = findings.matches;
        findings = combined(findings, await this.#search(step, scopes, scopesAreWindows));
        scopesAreWindows = false;
      }
      if (step.or) findings = await this.#addAlternative(findings, step.or);
      else if (describeRefinement(step) && !findings.miss) findings = await this.#refine(findings, step);
      if (step.nth !== undefined && !findings.miss) findings = pickNth(findings, step, scopes);
    }
    return findings;
  }

  async #search(step: Step, scopes: Match[], scopesAreWindows: boolean): Promise<Findings> {
    const { desktop, deadline, query: { allowModel, thorough } } = this;
    if (step.cell === undefined) {
      return await searchStep({ desktop, deadline, scopes, scopesAreWindows, allowModel, thorough }, step);
    }
    const cells: (Match | NotYet)[] = [];
    for (const table of tablesIn(scopes)) cells.push(await findCell(desktop, deadline, table, step.cell));
    const matches = cells.filter((cell): cell is Match => !(cell instanceof NotYet));
    if (matches.length) return { matches, gaps: [], dropped: [] };
    return nothing(cells.find((cell) => cell instanceof NotYet) ?? new NotYet("no table is there"));
  }

  #findOther({ window, steps }: OtherLocator): Promise<Findings> {
    return findMatches(this.desktop, this.deadline, { ...this.query, window, steps }, this.allWindows);
  }

  async #addAlternative(findings: Findings, alternative: OtherLocator): Promise<Findings> {
    const other = await this.#findOther(alternative);
    const byId = new Map([...findings.matches, ...other.matches].map((match) => [match.element.id, match]));
    const order = new Map(
      this.allWindows.flatMap(({ id }) => this.desktop.shared.trees.get(id) ?? [])
        .flatMap((root) => [root, ...descendants(root)]).map(({ id }, index) => [id, index]),
    );
    const placeOf = ({ element }: Match): number => order.get(element.id) ?? order.size;
    const matches = [...byId.values()].map((match) => ({ ...match, distance: undefined }))
      .sort((a, b) => placeOf(a) - placeOf(b));
    const miss = matches.length ? undefined : new NotYet(`${findings.miss!.found}, and ${other.miss!.found}`);
    return combined(findings, { ...other, matches, miss });
  }

  async #refine(findings: Findings, step: Step): Promise<Findings> {
    const { desktop, deadline } = this;
    const { filter = {}, rightOf, below } = step;
    let result = {
      ...findings,
      matches: await filterByShownText(desktop, deadline, findings.matches, filter),
    };
    if (filter.has && result.matches.length) {
      const inner = await this.follow(filter.has, result.matches, false);
      result = combined(result, {
        ...inner,
        matches: filterByContent(result.matches, inner.matches),
        miss: undefined,
      });
    }
    const place = rightOf ?? below;
    if (place) {
      const anchors = await this.#findOther(place);
      if (anchors.miss) return combined(result, anchors);
      const anchor = onlyMatch(anchors.matches, place);
      const side = rightOf ? "rightOf" : "below";
      result.matches = await filterByPlace(desktop, deadline, result.matches, { side, anchor });
    }
    if (result.matches.length) return result;
    return {
      ...result,
      miss: new NotYet(`${findings.matches.length} match, but none ${describeRefinement(step)}`),
    };
  }
}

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
  const findings = await new StepFollower(desktop, deadline, query, allWindows).follow(steps, scopes, true);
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
      followSteps(desktop, deadline, { ...query, allowModel: false, steps }, {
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

/** Returns the only match, or the one that is nearest to its anchor. Throws if there are several. */
function onlyMatch(matches: Match[], target: Target): Match {
  const [first, second] = matches;
  if (!second || first.distance !== undefined && first.distance < second.distance!) return first;
  const lines = matches.slice(0, MAX_LISTED_MATCHES).map((match, index) =>
    `  ${index}: ${describeMatch(match)}`
  );
  if (matches.length > MAX_LISTED_MATCHES) lines.push(`  and ${matches.length - MAX_LISTED_MATCHES} more`);
  throw new AgentError({
    goal: `tell which ${describeTarget(target)} is meant`,
    found: `${matches.length} match`,
    hint: "Narrow it by name, window or container, or pick one with nth.",
    details: lines.join("\n"),
  });
}

export async function locate(desktop: Desktop, deadline: Deadline, query: Query): Promise<Match | NotYet> {
  const matches = await locateAll(desktop, deadline, query);
  return matches instanceof NotYet ? matches : onlyMatch(matches, query);
}
