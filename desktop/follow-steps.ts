/** Follows the steps of a locator, each inside the matches of the one before it. */
import type { Deadline } from "../core/deadline.ts";
import type { WindowInfo } from "../core/driver.ts";
import { descendants } from "../core/element.ts";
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
import { findCell, tablesIn } from "./cells.ts";
import type { Desktop } from "./desktop.ts";
import { gapsThatShift, wantedText } from "./gaps.ts";
import { describeMatch, type Match, refSuffix } from "./match.ts";
import { filterByContent, filterByPlace, filterByShownText } from "./refine.ts";
import { type SearchContext, searchStep, type StepFindings } from "./step-search.ts";

/** The matches of a target, and the parts that were not read and could hold more. */
export interface Findings extends StepFindings {
  /** The match at an `nth` is not known, because the gaps could shift it. */
  nthUnknown?: boolean;
}

const MAX_LISTED_MATCHES = 8;

/** The states that help to tell two matches with the same name apart. */
function stateMarks({ element }: Match): string {
  const shown = ["focused", "readonly", "disabled", "checked", "selected"];
  return element.states.filter((state) => shown.includes(state)).map((state) => ` [${state}]`).join("");
}

/** Returns the only match, or the one that is nearest to its anchor. Throws if there are several. */
export function onlyMatch(desktop: Desktop, matches: Match[], target: Target): Match {
  const [first, second] = matches;
  if (!second || first.distance !== undefined && first.distance < second.distance!) return first;
  const lines = matches.slice(0, MAX_LISTED_MATCHES).map((match, index) =>
    `  ${index}: ${describeMatch(match)}${stateMarks(match)}${refSuffix(desktop, match)}`
  );
  if (matches.length > MAX_LISTED_MATCHES) lines.push(`  and ${matches.length - MAX_LISTED_MATCHES} more`);
  throw new AgentError({
    goal: `tell which ${describeTarget(target)} is meant`,
    found: `${matches.length} match`,
    hint: "Narrow it by name, window or container, or pick one with nth.",
    toolHint: "Name one by its ref.",
    details: lines.join("\n"),
  });
}

export function nothing(miss: NotYet): Findings {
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
export class StepFollower {
  constructor(
    private readonly desktop: Desktop,
    private readonly deadline: Deadline,
    private readonly query: Pick<SearchContext, "allowModel" | "thorough">,
    private readonly allWindows: WindowInfo[],
    /** Finds the matches of a locator that a step refers to. */
    private readonly findOther: (other: OtherLocator) => Promise<Findings>,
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
    return nothing(
      cells.find((cell) => cell instanceof NotYet) ??
        new NotYet("no table is there", {
          hint: "A program that draws its own sheet has no cells. Use its field for a cell's address.",
        }),
    );
  }

  async #addAlternative(findings: Findings, alternative: OtherLocator): Promise<Findings> {
    const other = await this.findOther(alternative);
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
      const anchors = await this.findOther(place);
      if (anchors.miss) return combined(result, anchors);
      const anchor = onlyMatch(desktop, anchors.matches, place);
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
