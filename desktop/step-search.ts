/** Finds the elements for one step of a locator, by trying each strategy in the order of `gui_preference`. */
import type { Deadline } from "../core/deadline.ts";
import type { WindowInfo } from "../core/driver.ts";
import { descendants, type Element } from "../core/element.ts";
import type { Reason } from "../core/errors.ts";
import { NotYet } from "../core/retry.ts";
import type { Strategy } from "../core/strategies.ts";
import { describeStep, isVisualOnly, type Step } from "../core/target.ts";
import { nearest } from "../core/text.ts";
import { describeWindow, type Desktop } from "./desktop.ts";
import { hasAllRows } from "./fetch-rows.ts";
import { type Gap, gapsOf, isSheet } from "./gaps.ts";
import { describeElement, type Match, refSuffix } from "./match.ts";
import { filterBy, filterByStep, hasRole } from "./matching.ts";
import { hasNoTree } from "./tree.ts";
import { gapsBesideTree } from "./vision/sight-gaps.ts";
import { byModel, byOcr, byTemplate } from "./vision/strategies.ts";
import { isVisualId } from "./vision/vision.ts";

/** The state of the search for one step, which all strategies share. */
export interface Search {
  desktop: Desktop;
  deadline: Deadline;
  /** The windows, or the matches of the previous step, inside which to search. */
  scopes: Match[];
  scopesAreWindows?: boolean;
  /** The search is for an action, so a model may be asked for a name that OCR cannot read. */
  allowModel?: boolean;
  /** The number of matches matters, so the search also looks for reasons to doubt it. */
  thorough?: boolean;
  /** Every element that a strategy has examined. After a miss, the nearest names come from these. */
  examined: Element[];
  /** Sentences that help to explain a miss. */
  notes: Set<string>;
  /** The scopes that no strategy could search completely. */
  unsearched: Set<Element>;
  gaps: Gap[];
  /** The id and the name of each match that was gone, hidden or renamed when it was read again. */
  dropped: string[];
}

/** What the caller of a search decides. */
export type SearchContext = Omit<Search, "examined" | "notes" | "unsearched" | "gaps" | "dropped">;

export interface StepFindings extends Pick<Search, "gaps" | "dropped"> {
  matches: Match[];
  /** Why nothing matches. */
  miss?: NotYet;
}

const MAX_SUGGESTIONS = 5;
const MAX_SEARCHED_VALUE = 100_000;

/** Drops the matches whose elements have gone, and gives the others their current states. */
async function refreshMatches(
  { desktop: { driver }, deadline, dropped }: Search,
  matches: Match[],
): Promise<Match[]> {
  if (!matches.length) return [];
  const fresh = await driver.inspect(deadline, matches.map(({ element }) => element.id), { states: true });
  for (const [index, { element }] of matches.entries()) {
    if (!fresh[index]) dropped.push(`${element.id} ${element.name}`);
  }
  return matches.flatMap(({ element, window }, index) =>
    fresh[index] ? [{ element: { ...element, states: fresh[index].states! }, window }] : []
  );
}

/** Records the parts of the scopes' trees that were not read and could hold a match. */
function recordTreeGaps(search: Search, step: Step, withIds: ReadonlySet<Element>): void {
  for (const { element: scope, window } of search.scopes) {
    if (window.splash) search.gaps.push({ found: `${window.names[0]} is still starting`, temporary: true });
    for (const element of [scope, ...descendants(scope)]) {
      const gaps = gapsOf({ element, window }, { step, isScope: element === scope, withIds });
      search.gaps.push(
        ...gaps.filter(({ remedy }) =>
          remedy !== "scroll to the end" || !hasAllRows(search.desktop, element)
        ),
      );
    }
  }
}

/** Returns a gap if the text shows where it is no name: in a spreadsheet's cell, a paragraph or a terminal. */
async function gapInValues({ desktop, deadline, examined }: Search, { text }: Step): Promise<Gap[]> {
  if (text === undefined) return [];
  const holders = examined.flatMap((element) => {
    if (isSheet(element)) return element.children.flatMap(({ children }) => children);
    return element.role === "terminal" || element.role === "paragraph" && !element.name ? [element] : [];
  });
  if (!holders.length) return [];
  const details = await desktop.driver.inspect(deadline, holders.map(({ id }) => id), {
    value: MAX_SEARCHED_VALUE,
  });
  const lines = holders.flatMap((holder, index) =>
    (details[index]?.value ?? "").split("\n").filter(Boolean).map((line) => ({ holder, line }))
  );
  return filterBy(lines, text, ({ line }) => line).slice(0, 1).map(({ holder }) => ({
    found: `${describeElement(holder)} holds that text`,
    hint: "Find that element by its role, and check its text.",
  }));
}

/**
 * Gives a match for each line of a terminal that has the text. Such a match has the place of the whole terminal, so
 * an action looks for the line by sight instead.
 */
async function byTerminalLines(
  { desktop, deadline, allowModel: isForAction }: Search,
  { text, role }: Step,
  terminals: Match[],
): Promise<Match[]> {
  if (text === undefined || role || isForAction || !terminals.length) return [];
  const ids = terminals.map(({ element }) => element.id);
  const details = await desktop.driver.inspect(deadline, ids, { value: MAX_SEARCHED_VALUE });
  return terminals.flatMap(({ element, window }, index) => {
    const lines = (details[index]?.value ?? "").split("\n").map((line) => line.trim()).filter(Boolean);
    return filterBy(lines, text, (line) => line).map((name): Match => ({
      window,
      element: { ...element, role: "text", name },
    }));
  });
}

async function byTree(search: Search, step: Step): Promise<Match[]> {
  if (isVisualOnly(step)) return [];
  const { desktop, deadline, scopes, scopesAreWindows, examined } = search;
  const windowByElement = new Map<Element, WindowInfo>();
  for (const { element, window } of scopes) {
    // A window can be found by its role, but its title does not count as a text in it.
    if (scopesAreWindows && step.role) windowByElement.set(element, window);
    for (const inner of descendants(element)) windowByElement.set(inner, window);
  }
  for (const element of windowByElement.keys()) examined.push(element);
  let elements = filterByStep([...windowByElement.keys()], step);
  if (step.ref !== undefined) {
    const { id, role, name } = desktop.refs.get(step.ref) ?? {};
    elements = elements.filter((element) =>
      element.id === id && element.role === role && element.name === name
    );
  }
  const withIds = new Set<Element>();
  if (step.id !== undefined) {
    const details = await desktop.driver.inspect(deadline, elements.map(({ id }) => id), {
      automationId: true,
    });
    for (const [index, element] of elements.entries()) if (details[index]?.automationId) withIds.add(element);
    elements = elements.filter((_, index) => details[index]?.automationId === step.id);
  }
  if (step.ref === undefined) recordTreeGaps(search, step, withIds);
  const matches = elements.map((element) => ({ element, window: windowByElement.get(element)! }));
  // The driver does not know the root that stands in for a missing tree, so that root is not refreshed.
  const standIns = matches.filter(({ element }) => hasNoTree(element));
  const fromTrees = matches.filter(({ element }) => !hasNoTree(element));
  const terminals = [...windowByElement].filter(([{ role }]) => role === "terminal").map((
    [element, window],
  ) => ({ element, window }));
  return [
    ...standIns,
    ...await refreshMatches(search, fromTrees),
    ...await byTerminalLines(search, step, terminals),
  ];
}

/** Finds the element of a ref that was issued for an element found by vision, which is in no tree. */
async function byVisualRef(search: Search, step: Step): Promise<Match[]> {
  const { desktop, scopes } = search;
  const entry = step.ref === undefined ? undefined : desktop.refs.get(step.ref);
  if (!entry || !isVisualId(entry.id)) return [];
  const { window: _, wholeTables: __, ...identity } = entry;
  const elements = filterByStep([{ ...identity, states: [], children: [] }], step);
  const matches = elements.map((element) => ({ element, window: scopes[0].window }));
  return await refreshMatches(search, matches);
}

const STRATEGIES: Record<Strategy, (search: Search, step: Step) => Promise<Match[]>> = {
  accessibility: byTree,
  template: byTemplate,
  ocr: byOcr,
  model: byModel,
};

/** The strategy without which the step cannot be found at all. */
function requiredStrategy({ description, image }: Step): Strategy | undefined {
  if (description !== undefined) return "model";
  if (image !== undefined) return "template";
}

/** The window of an element that was examined. Vision knows the surfaces of its own elements. */
function windowOf({ desktop, scopes }: Search, element: Element): WindowInfo | undefined {
  const surface = desktop.vision.locationOf(element.id)?.surface;
  const owner = scopes.find((scope) =>
    scope.window.id === surface || descendants(scope.element).includes(element)
  );
  return (owner ?? (scopes.length === 1 ? scopes[0] : undefined))?.window;
}

function adviceOnMiss(search: Search, step: Step): Omit<Reason, "found"> {
  const { desktop, examined, notes } = search;
  function describe(element: Element): string {
    const window = desktop.access.readByModel ? windowOf(search, element) : undefined;
    return describeElement(element) + (window ? refSuffix(desktop, { element, window }) : "");
  }
  const wanted = step.name ?? step.text ?? step.label;
  function nearestAmong(elements: Element[], limit: number): Element[] {
    if (typeof wanted !== "string") return elements.slice(0, limit);
    const names = nearest(wanted, elements.map(({ name }) => name), limit);
    return names.map((name) => elements.find((element) => element.name === name)!);
  }
  const withName = examined.filter(({ name }) => name);
  const withRole = withName.filter((element) => step.role && hasRole(element, step.role));
  const suggestions = new Set([
    ...nearestAmong(withRole, MAX_SUGGESTIONS),
    ...nearestAmong(withName, withRole.length ? 1 : MAX_SUGGESTIONS),
  ]);
  const pagingNotes = examined.filter(({ page }) => page).map((table) => {
    const { from, count } = table.page!;
    const rows = `rows ${from + 1}-${from + count} of ${describeElement(table)}`;
    return `Only ${rows} were searched; scroll it, or read its rows.`;
  });
  return {
    hint: suggestions.size ? `Nearest: ${[...suggestions].map(describe).join(", ")}` : undefined,
    details: [...pagingNotes, ...notes].join("\n") || undefined,
  };
}

function explainMiss(search: Search, step: Step): NotYet {
  const { desktop, scopes, notes, unsearched } = search;
  const required = requiredStrategy(step);
  if (required && !desktop.vision.strategies.includes(required)) {
    notes.add(`gui_preference leaves out "${required}".`);
    for (const { element } of scopes) unsearched.add(element);
  }
  for (const { element, window } of scopes) {
    if (!hasNoTree(element)) continue;
    const searched = unsearched.has(element) ? "" : ", and was searched by sight";
    notes.add(`The ${describeWindow(window)} shows no elements${searched}. ${element.noTree}`);
  }
  const found = `no ${describeStep(step)} is there`;
  const advice = (): Omit<Reason, "found"> => adviceOnMiss(search, step);
  return new NotYet(found, advice);
}

function gapOfUnsearched({ element, window }: Match): Gap {
  if (!hasNoTree(element)) return { found: `not all of ${describeWindow(window)} could be looked at` };
  return {
    found: `${describeWindow(window)} shows no elements, and could not be searched whole by sight`,
    hint: element.noTree,
    temporary: !element.readyForVision,
  };
}

/** Returns the matches of the first strategy that finds any. */
async function tryStrategies(search: Search, step: Step): Promise<{ matches: Match[]; strategy?: Strategy }> {
  const visualMatches = await byVisualRef(search, step);
  if (visualMatches.length) return { matches: visualMatches };
  const strategies: Strategy[] = step.ref === undefined
    ? search.desktop.vision.strategies
    : ["accessibility"];
  for (const strategy of strategies) {
    const matches = await STRATEGIES[strategy](search, step);
    if (matches.length) return { matches, strategy };
  }
  return { matches: [] };
}

/** After a tree has had matches, searches the windows that have no tree, where more may show. */
async function lookBeyondTrees(search: Search, step: Step): Promise<void> {
  const scopes = search.scopes.filter(({ element }) => hasNoTree(element));
  if (!scopes.length || !search.desktop.vision.strategies.includes("ocr")) return;
  const [seen] = await byOcr({ ...search, scopes }, step);
  if (!seen) return;
  search.gaps.push({
    found: `${describeWindow(seen.window)} has no tree and shows more`,
    hint: "Search in one window at a time.",
  });
}

export async function searchStep(context: SearchContext, step: Step): Promise<StepFindings> {
  const unsearched = new Set(context.scopes.map(({ element }) => element).filter(hasNoTree));
  const search: Search = { ...context, examined: [], notes: new Set(), unsearched, gaps: [], dropped: [] };
  const { gaps, dropped, scopes, thorough } = search;
  const { matches, strategy } = await tryStrategies(search, step);
  const miss = matches.length ? undefined : explainMiss(search, step);
  if (step.ref !== undefined) return { matches, miss, gaps, dropped };
  // The list of windows is whole even where their content is not known.
  if (!context.scopesAreWindows || step.role !== "window" && step.role !== "dialog") {
    if (thorough && strategy === "accessibility") await lookBeyondTrees(search, step);
    gaps.push(...scopes.filter(({ element }) => search.unsearched.has(element)).map(gapOfUnsearched));
  }
  if (thorough && !isVisualOnly(step)) {
    if (miss) gaps.push(...await gapInValues(search, step));
    for (const scope of scopes) gaps.push(...await gapsBesideTree(search, step, scope, matches));
  }
  return { matches, miss, gaps, dropped };
}
