/** Finds the elements that a target describes. */
import { type Context, NotYet } from "../core/deadline.ts";
import type { WindowInfo } from "../core/driver.ts";
import { descendants, type Element } from "../core/element.ts";
import { AgentError } from "../core/errors.ts";
import type { Rung } from "../core/strategies.ts";
import { describeStep, describeTarget, goesByLooks, type Step, type Target } from "../core/target.ts";
import { nearest, quote } from "../core/text.ts";
import { blockerOf, describeWindow, type Desktop } from "./desktop.ts";
import { hasRole, select } from "./matching.ts";
import { isBlind, rootOf } from "./vision/search-regions.ts";
import { byModel, byOcr, byTemplate } from "./vision/strategies.ts";
import { isSeen, type Looking } from "./vision/vision.ts";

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
  context: Looking;
  scopes: Match[];
  /** The scopes are whole windows. */
  atRoots?: boolean;
  /** The search is for an action, so a model may be asked for a name that cannot be read. */
  guessing?: boolean;
  /** All that was looked through, and what else explains a miss. */
  pool: Element[];
  notes: Set<string>;
  /** The scopes of which nothing is known. */
  unseen: Set<Element>;
}

/** A window could not be looked through, so nothing is known about what is in it. */
export class Blind extends NotYet {}

const LISTED = 8;

export function describeElement({ role, name }: Element): string {
  return name ? `${role} ${quote(name, 80)}` : role;
}

export function describeMatch({ element, window }: Match): string {
  const rung = element.chosen ?? element.seen;
  return `${describeElement(element)}${rung ? ` (found by ${rung})` : ""} in ${describeWindow(window)}`;
}

function explainMiss(pool: Element[], step: Step, notes: string[]): string {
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
  return [
    `no ${describeStep(step)} is there`,
    hints.length && `Nearest: ${hints.map(describeElement).join(", ")}`,
    ...paged,
    ...notes,
  ]
    .filter(Boolean).join("\n");
}

export async function wholeTree(
  desktop: Desktop,
  context: Context,
  window: WindowInfo,
): Promise<Element | NotYet> {
  const root = await rootOf(desktop, context, window);
  return isBlind(root) ? new Blind(`${describeWindow(window)} shows no elements. ${root.blind}`) : root;
}

async function byTree({ desktop, context, scopes, atRoots, pool }: Search, step: Step): Promise<Match[]> {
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
    const details = await driver.inspect(context, found.map(({ id }) => id), { automationId: true });
    found = found.filter((_, index) => details[index]?.automationId === step.id);
  }
  const matches = found.map((element) => ({ element, window: homes.get(element)! }));
  const { blind = [], others = [] } = Object.groupBy(
    matches,
    ({ element }) => isBlind(element) ? "blind" : "others",
  );
  return [...blind, ...await stillThere(desktop, context, others)];
}

/** With their states as they are now. */
async function stillThere({ driver }: Desktop, context: Context, matches: Match[]): Promise<Match[]> {
  if (!matches.length) return [];
  const fresh = await driver.inspect(context, matches.map(({ element }) => element.id), { states: true });
  return matches.flatMap(({ element, window }, index) =>
    fresh[index] ? [{ element: { ...element, states: fresh[index].states! }, window }] : []
  );
}

const LADDER: Record<Rung, (search: Search, step: Step) => Promise<Match[]>> = {
  accessibility: byTree,
  template: byTemplate,
  ocr: byOcr,
  model: byModel,
};

/** The matches of the first rung that has any. */
async function downTheLadder(search: Search, step: Step): Promise<Match[] | NotYet> {
  const { desktop, context, scopes, pool, notes, unseen } = search;
  const { rungs } = desktop.sight;
  const known = step.ref === undefined ? undefined : desktop.refs.get(step.ref);
  if (known && isSeen(known.id)) {
    const { window: _, ...traits } = known;
    const seen = select([{ ...traits, states: [], children: [] }], step);
    const found = await stillThere(
      desktop,
      context,
      seen.map((element) => ({ element, window: scopes[0].window })),
    );
    if (found.length) return found;
  }
  for (const rung of step.ref === undefined ? rungs : ["accessibility" as const]) {
    const found = await LADDER[rung](search, step);
    if (found.length) return found;
  }
  const needed = step.description !== undefined ? "model" : step.image !== undefined ? "template" : undefined;
  if (needed && !rungs.includes(needed)) {
    notes.add(`gui_preference leaves out "${needed}".`);
    for (const { element } of scopes) unseen.add(element);
  }
  for (const { element, window } of scopes) {
    if (!isBlind(element)) continue;
    const how = unseen.has(element) ? "" : ", and was searched by sight";
    notes.add(`The ${describeWindow(window)} shows no elements${how}. ${element.blind}`);
  }
  return new (unseen.size ? Blind : NotYet)(() => explainMiss(pool, step, [...notes]));
}

async function search(
  desktop: Desktop,
  context: Looking,
  { steps, guessing }: { steps: Step[]; guessing?: boolean },
  windows: WindowInfo[],
): Promise<Match[] | NotYet> {
  let matches: Match[] = await Promise.all(
    windows.map(async (window) => ({ window, element: await rootOf(desktop, context, window) })),
  );
  const roots = new Map(matches.map(({ window, element }) => [window.id, element]));
  let atRoots = true;
  for (const step of steps) {
    if (describeStep(step)) {
      const unseen = new Set(matches.map(({ element }) => element).filter(isBlind));
      const found = await downTheLadder(
        { desktop, context, scopes: matches, atRoots, guessing, pool: [], notes: new Set(), unseen },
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
      element.seen && kind === "dialog" && owner === window.id && !minimized
    );
}

async function searchByRef(
  desktop: Desktop,
  context: Context,
  steps: Step[],
  all: WindowInfo[],
): Promise<Match[] | NotYet> {
  const ref = steps[0].ref!;
  const window = all.find(({ id }) => id === desktop.refs.get(ref)?.window);
  if (window) await desktop.grants.app(window.names);
  if (!window || await search(desktop, context, { steps: [{ ref }] }, [window]) instanceof NotYet) {
    desktop.refs.kill(ref);
    throw new AgentError(
      `Cannot find ref ${
        quote(ref)
      }: its element is gone or has changed, or no snapshot of this run showed it. Take a new snapshot.`,
      "gone",
    );
  }
  return await search(desktop, context, { steps }, [window]);
}

/** At least one match. What lies behind a modal dialog counts only if nothing else matches. */
export async function locateAll(
  desktop: Desktop,
  context: Looking,
  target: Target & { guessing?: boolean },
): Promise<Match[] | NotYet> {
  const all = await desktop.windows(context);
  let found: Match[] | NotYet;
  const [{ ref, point } = {}] = target.steps;
  if (point) found = [await (await import("./vision/pointing.ts")).findPointed(desktop, context, point)];
  else if (ref !== undefined) found = await searchByRef(desktop, context, target.steps, all);
  else {
    const windows = await desktop.scope(context, target, all);
    if (windows instanceof NotYet) return windows;
    const { free = [], blocked = [] } = Object.groupBy(
      windows,
      (window) => blockerOf(window, all) ? "blocked" : "free",
    );
    found = await search(desktop, context, target, free.length ? free : blocked);
    if (found instanceof NotYet && free.length && blocked.length) {
      const behind = await search(desktop, context, target, blocked);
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
  throw new AgentError(
    `Cannot tell which ${describeTarget(target)} is meant: ${matches.length} match. ` +
      `Narrow it by name, window or container, or pick one with nth.\n${lines.join("\n")}`,
  );
}

export async function locate(
  desktop: Desktop,
  context: Looking,
  target: Target & { guessing?: boolean },
): Promise<Match | NotYet> {
  const matches = await locateAll(desktop, context, target);
  return matches instanceof NotYet ? matches : only(matches, target);
}
