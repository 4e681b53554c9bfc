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
import { describeElement, type Match } from "./match.ts";
import { filterByStep, hasRole } from "./matching.ts";
import { hasNoTree, NoAccessibilityTree } from "./tree.ts";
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
  /** Every element that a strategy has examined. After a miss, the nearest names come from these. */
  examined: Element[];
  /** Sentences that help to explain a miss. */
  notes: Set<string>;
  /** The scopes that no strategy could search completely. */
  unsearched: Set<Element>;
}

const MAX_SUGGESTIONS = 5;

/** Drops the matches whose elements have gone, and gives the others their current states. */
async function refreshMatches({ driver }: Desktop, deadline: Deadline, matches: Match[]): Promise<Match[]> {
  if (!matches.length) return [];
  const fresh = await driver.inspect(deadline, matches.map(({ element }) => element.id), { states: true });
  return matches.flatMap(({ element, window }, index) =>
    fresh[index] ? [{ element: { ...element, states: fresh[index].states! }, window }] : []
  );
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
  if (step.id !== undefined) {
    const details = await desktop.driver.inspect(deadline, elements.map(({ id }) => id), {
      automationId: true,
    });
    elements = elements.filter((_, index) => details[index]?.automationId === step.id);
  }
  const matches = elements.map((element) => ({ element, window: windowByElement.get(element)! }));
  // The driver does not know the root that stands in for a missing tree, so that root is not refreshed.
  const standIns = matches.filter(({ element }) => hasNoTree(element));
  const fromTrees = matches.filter(({ element }) => !hasNoTree(element));
  return [...standIns, ...await refreshMatches(desktop, deadline, fromTrees)];
}

/** Finds the element of a ref that was issued for an element found by vision, which is in no tree. */
async function byVisualRef({ desktop, deadline, scopes }: Search, step: Step): Promise<Match[]> {
  const entry = step.ref === undefined ? undefined : desktop.refs.get(step.ref);
  if (!entry || !isVisualId(entry.id)) return [];
  const { window: _, ...identity } = entry;
  const elements = filterByStep([{ ...identity, states: [], children: [] }], step);
  const matches = elements.map((element) => ({ element, window: scopes[0].window }));
  return await refreshMatches(desktop, deadline, matches);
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

function adviceOnMiss(examined: Element[], step: Step, notes: string[]): Omit<Reason, "found"> {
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
    return `Only ${rows} were searched; scroll it, or read it with rows().`;
  });
  return {
    hint: suggestions.size ? `Nearest: ${[...suggestions].map(describeElement).join(", ")}` : undefined,
    details: [...pagingNotes, ...notes].join("\n") || undefined,
  };
}

function explainMiss({ desktop, scopes, examined, notes, unsearched }: Search, step: Step): NotYet {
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
  const advice = (): Omit<Reason, "found"> => adviceOnMiss(examined, step, [...notes]);
  return unsearched.size ? new NoAccessibilityTree(found, advice) : new NotYet(found, advice);
}

/** Returns the matches of the first strategy that finds any. */
export async function searchStep(
  context: Omit<Search, "examined" | "notes" | "unsearched">,
  step: Step,
): Promise<Match[] | NotYet> {
  const unsearched = new Set(context.scopes.map(({ element }) => element).filter(hasNoTree));
  const search: Search = { ...context, examined: [], notes: new Set(), unsearched };
  const visualMatches = await byVisualRef(search, step);
  if (visualMatches.length) return visualMatches;
  const strategies: Strategy[] = step.ref === undefined
    ? search.desktop.vision.strategies
    : ["accessibility"];
  for (const strategy of strategies) {
    const matches = await STRATEGIES[strategy](search, step);
    if (matches.length) return matches;
  }
  return explainMiss(search, step);
}
