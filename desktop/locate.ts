/** Finds the elements that a target describes. */
import type { Deadline } from "../core/deadline.ts";
import type { WindowInfo } from "../core/driver.ts";
import { descendants, type Element } from "../core/element.ts";
import { AgentError, type Reason } from "../core/errors.ts";
import { NotYet } from "../core/retry.ts";
import type { Strategy } from "../core/strategies.ts";
import { describeStep, describeTarget, goesByLooks, type Step, type Target } from "../core/target.ts";
import { nearest, quote } from "../core/text.ts";
import { blockerOf, describeWindow, type Desktop } from "./desktop.ts";
import { hasRole, select } from "./matching.ts";
import { hasNoTree, rootOf } from "./vision/search-regions.ts";
import { byModel, byOcr, byTemplate } from "./vision/strategies.ts";
import { isVisualId } from "./vision/vision.ts";

export interface Match {
  element: Element;
  window: WindowInfo;
  /** The tree of its window, as the search read it. */
  root?: Element;
  /** The modal dialog in its way. */
  blocker?: WindowInfo;
}

/** One step's search, as it goes down the ladder. */
export interface Search {
  desktop: Desktop;
  deadline: Deadline;
  scopes: Match[];
  /** The scopes are whole windows. */
  atRoots?: boolean;
  /** The search is for an action, so a model may be asked for a name that cannot be read. */
  allowModel?: boolean;
  /** All that was looked through, and what else explains a miss. */
  pool: Element[];
  notes: Set<string>;
  /** The scopes of which nothing is known. */
  unseen: Set<Element>;
}

/** A window could not be looked through, so nothing is known about what is in it. */
export class NoAccessibilityTree extends NotYet {}

const LISTED = 8;

export function describeElement({ role, name }: Element): string {
  return name ? `${role} ${quote(name, 80)}` : role;
}

export function describeMatch({ element, window }: Match): string {
  const rung = element.pointedAtBy ?? element.foundBy;
  return `${describeElement(element)}${rung ? ` (found by ${rung})` : ""} in ${describeWindow(window)}`;
}

function adviceOnMiss(pool: Element[], step: Step, notes: string[]): Omit<Reason, "found"> {
  const wanted = step.name ?? step.text ?? step.label;
  const named = pool.filter(({ name }) => name);
  const sameRole = named.filter((element) => step.role && hasRole(element, step.role));
  const near = (among: Element[], most: number): Element[] =>
    typeof wanted === "string"
      ? nearest(wanted, among.map(({ name }) => name), most).map((name) =>
        among.find((element) => element.name === name)!
      )
      : among.slice(0, most);
  const hints = [...new Set([...near(sameRole, 5), ...near(named, sameRole.length ? 1 : 5)])];
  const paged = pool.filter(({ page }) => page).map((table) =>
    `Only rows ${table.page!.from + 1}-${table.page!.from + table.page!.count} of ${
      describeElement(table)
    } were searched; scroll it, or read it with rows().`
  );
  return {
    hint: hints.length ? `Nearest: ${hints.map(describeElement).join(", ")}` : undefined,
    details: [...paged, ...notes].join("\n") || undefined,
  };
}

export async function wholeTree(
  desktop: Desktop,
  deadline: Deadline,
  window: WindowInfo,
): Promise<Element | NotYet> {
  const root = await rootOf(desktop, deadline, window);
  return hasNoTree(root)
    ? new NoAccessibilityTree(`${describeWindow(window)} shows no elements`, { hint: root.noTree })
    : root;
}

async function byTree({ desktop, deadline, scopes, atRoots, pool }: Search, step: Step): Promise<Match[]> {
  if (goesByLooks(step)) return [];
  const { driver, refs } = desktop;
  const homes = new Map<Element, WindowInfo>();
  for (const { element, window } of scopes) {
    // A window can be found by its role, but its title is no text in it.
    if (atRoots && step.role) homes.set(element, window);
    for (const inner of descendants(element)) homes.set(inner, window);
  }
  for (const element of homes.keys()) pool.push(element);
  let found = select([...homes.keys()], step);
  if (step.ref !== undefined) {
    const { id, role, name } = refs.get(step.ref) ?? {};
    found = found.filter((element) => element.id === id && element.role === role && element.name === name);
  }
  if (step.id !== undefined) {
    const details = await driver.inspect(deadline, found.map(({ id }) => id), { automationId: true });
    found = found.filter((_, index) => details[index]?.automationId === step.id);
  }
  const matches = found.map((element) => ({ element, window: homes.get(element)! }));
  const { blind = [], others = [] } = Object.groupBy(
    matches,
    ({ element }) => hasNoTree(element) ? "blind" : "others",
  );
  return [...blind, ...await stillThere(desktop, deadline, others)];
}

/** With their states as they are now. */
async function stillThere({ driver }: Desktop, deadline: Deadline, matches: Match[]): Promise<Match[]> {
  if (!matches.length) return [];
  const fresh = await driver.inspect(deadline, matches.map(({ element }) => element.id), { states: true });
  return matches.flatMap(({ element, window }, index) =>
    fresh[index] ? [{ element: { ...element, states: fresh[index].states! }, window }] : []
  );
}

const STRATEGIES: Record<Strategy, (search: Search, step: Step) => Promise<Match[]>> = {
  accessibility: byTree,
  template: byTemplate,
  ocr: byOcr,
  model: byModel,
};

/** The matches of the first rung that has any. */
async function tryStrategies(search: Search, step: Step): Promise<Match[] | NotYet> {
  const { desktop, deadline, scopes, pool, notes, unseen } = search;
  const { strategies: rungs } = desktop.vision;
  const known = step.ref === undefined ? undefined : desktop.refs.get(step.ref);
  if (known && isVisualId(known.id)) {
    const { window: _, ...traits } = known;
    const seen = select([{ ...traits, states: [], children: [] }], step);
    const found = await stillThere(
      desktop,
      deadline,
      seen.map((element) => ({ element, window: scopes[0].window })),
    );
    if (found.length) return found;
  }
  for (const rung of step.ref === undefined ? rungs : ["accessibility" as const]) {
    const found = await STRATEGIES[rung](search, step);
    if (found.length) return found;
  }
  const needed = step.description !== undefined ? "model" : step.image !== undefined ? "template" : undefined;
  if (needed && !rungs.includes(needed)) {
    notes.add(`gui_preference leaves out "${needed}".`);
    for (const { element } of scopes) unseen.add(element);
  }
  for (const { element, window } of scopes) {
    if (!hasNoTree(element)) continue;
    const how = unseen.has(element) ? "" : ", and was searched by sight";
    notes.add(`The ${describeWindow(window)} shows no elements${how}. ${element.noTree}`);
  }
  const Miss = unseen.size ? NoAccessibilityTree : NotYet;
  return new Miss(`no ${describeStep(step)} is there`, () => adviceOnMiss(pool, step, [...notes]));
}

async function search(
  desktop: Desktop,
  deadline: Deadline,
  { steps, allowModel }: { steps: Step[]; allowModel?: boolean },
  windows: WindowInfo[],
): Promise<Match[] | NotYet> {
  let matches: Match[] = await Promise.all(
    windows.map(async (window) => ({ window, element: await rootOf(desktop, deadline, window) })),
  );
  const roots = new Map(matches.map(({ window, element }) => [window.id, element]));
  let atRoots = true;
  for (const step of steps) {
    if (describeStep(step)) {
      const unseen = new Set(matches.map(({ element }) => element).filter(hasNoTree));
      const found = await tryStrategies(
        { desktop, deadline, scopes: matches, atRoots, allowModel, pool: [], notes: new Set(), unseen },
        step,
      );
      if (found instanceof NotYet) return found;
      [matches, atRoots] = [found, false];
    }
    if (step.nth === undefined) continue;
    const picked = matches.at(step.nth);
    if (!picked) return new NotYet(`only ${matches.length} match, and nth counts from 0`);
    matches = [picked];
  }
  return matches.map((match) => ({ ...match, root: roots.get(match.window.id) }));
}

/** A program without a tree may not tell that its dialog is modal, and would swallow the click. */
function obstacleOf({ element, window }: Match, all: WindowInfo[]): WindowInfo | undefined {
  return blockerOf(window, all) ??
    all.find(({ kind, owner, minimized }) =>
      element.foundBy && kind === "dialog" && owner === window.id && !minimized
    );
}

async function searchByRef(
  desktop: Desktop,
  deadline: Deadline,
  steps: Step[],
  all: WindowInfo[],
): Promise<Match[] | NotYet> {
  const ref = steps[0].ref!;
  const window = all.find(({ id }) => id === desktop.refs.get(ref)?.window);
  if (window) await desktop.grants.app(window.names);
  if (!window || await search(desktop, deadline, { steps: [{ ref }] }, [window]) instanceof NotYet) {
    desktop.refs.kill(ref);
    throw new AgentError({
      goal: `find ref ${quote(ref)}`,
      found: "its element is gone or has changed, or no snapshot of this run showed it",
      hint: "Take a new snapshot.",
      code: "gone",
    });
  }
  return await search(desktop, deadline, { steps }, [window]);
}

/** At least one match. What lies behind a modal dialog counts only if nothing else matches. */
export async function locateAll(
  desktop: Desktop,
  deadline: Deadline,
  target: Target & { allowModel?: boolean },
): Promise<Match[] | NotYet> {
  const all = await desktop.windows(deadline);
  let found: Match[] | NotYet;
  const [{ ref, point } = {}] = target.steps;
  if (point) found = [await (await import("./vision/pointing.ts")).findPointed(desktop, deadline, point)];
  else if (ref !== undefined) found = await searchByRef(desktop, deadline, target.steps, all);
  else {
    const windows = await desktop.scope(target, all);
    if (windows instanceof NotYet) return windows;
    const { free = [], blocked = [] } = Object.groupBy(
      windows,
      (window) => blockerOf(window, all) ? "blocked" : "free",
    );
    found = await search(desktop, deadline, target, free.length ? free : blocked);
    if (found instanceof NotYet && free.length && blocked.length) {
      const behind = await search(desktop, deadline, target, blocked);
      if (!(behind instanceof NotYet)) found = behind;
    }
  }
  if (found instanceof NotYet) return found;
  const matches = found.map((match) => ({ ...match, blocker: obstacleOf(match, all) }));
  return matches.every(({ blocker }) => blocker) ? matches : matches.filter(({ blocker }) => !blocker);
}

export function only(matches: Match[], target: Target): Match {
  if (matches.length === 1) return matches[0];
  const lines = matches.slice(0, LISTED).map((match, index) => `  ${index}: ${describeMatch(match)}`);
  if (matches.length > LISTED) lines.push(`  and ${matches.length - LISTED} more`);
  throw new AgentError({
    goal: `tell which ${describeTarget(target)} is meant`,
    found: `${matches.length} match`,
    hint: "Narrow it by name, window or container, or pick one with nth.",
    details: lines.join("\n"),
  });
}

export async function locate(
  desktop: Desktop,
  deadline: Deadline,
  target: Target & { allowModel?: boolean },
): Promise<Match | NotYet> {
  const matches = await locateAll(desktop, deadline, target);
  return matches instanceof NotYet ? matches : only(matches, target);
}
