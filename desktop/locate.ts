/** Finds the elements that a target describes. */
import { type Context, NoAnswer, NotYet } from "../base/context.ts";
import { AgentError } from "../base/errors.ts";
import { nearest, quote } from "../base/text.ts";
import { blockerOf, describeWindow, type Desktop } from "./desktop.ts";
import type { WindowInfo } from "./driver.ts";
import { descendants, type Element, FIELD_ROLES, MENU_ITEM_ROLES, type Role } from "./element.ts";
import { filterBy } from "./matching.ts";
import { describeStep, describeTarget, type Step, type Target } from "./target.ts";

export interface Match {
  element: Element;
  window: WindowInfo;
  /** The modal dialog in its way. */
  blocker?: WindowInfo;
}

/** The window shows no elements, so nothing is known about what is in it. */
export class Blind extends NotYet {}

const LISTED = 8;

export function describeElement({ role, name }: Element): string {
  return name ? `${role} ${quote(name, 80)}` : role;
}

export function describeMatch({ element, window }: Match): string {
  return `${describeElement(element)} in ${describeWindow(window)}`;
}

function hasRole(element: Element, role: Role): boolean {
  return element.role === role || role === "menuitem" && MENU_ITEM_ROLES.has(element.role);
}

/** The elements among `pool` that a step describes, by all but its id and ref. */
export function select(pool: Element[], { role, name, text, label }: Step): Element[] {
  let found = role ? pool.filter((element) => hasRole(element, role)) : pool;
  found = filterBy(found, name, (element) => element.name);
  const labelled = (element: Element): boolean =>
    FIELD_ROLES.has(element.role) || ["checkbox", "radio", "switch"].includes(element.role);
  found = filterBy(
    found,
    label,
    (element) => element.label ?? (labelled(element) ? element.name : undefined),
  );
  if (text === undefined) return found;
  found = filterBy(
    found,
    text,
    (element) => FIELD_ROLES.has(element.role) || !element.name ? undefined : element.name,
  );
  const hits = new Set(found);
  return found.filter((element) => !descendants(element).some((inner) => hits.has(inner)));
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

/** The window's tree, which is whole: a match in a part of it might not be the only one. */
export async function wholeTree(
  desktop: Desktop,
  context: Context,
  window: WindowInfo,
): Promise<Element | NotYet> {
  const tree = await desktop.driver.tree(context, window);
  if ("blind" in tree) return new Blind(`${describeWindow(window)} shows no elements. ${tree.blind}`);
  if ([tree, ...descendants(tree)].some(({ cut }) => cut)) {
    throw new NoAnswer(
      `${window.names[0]} did not describe all of its window in time; it may be stopped or busy`,
    );
  }
  return tree;
}

async function search(
  desktop: Desktop,
  context: Context,
  steps: Step[],
  windows: WindowInfo[],
): Promise<Match[] | NotYet> {
  const { driver, refs } = desktop;
  const trees = await Promise.all(windows.map((window) => wholeTree(desktop, context, window)));
  const blind = trees.filter((tree) => tree instanceof NotYet);
  if (blind.length === trees.length) return blind[0];
  let matches = trees.flatMap((element, index): Match[] =>
    element instanceof NotYet ? [] : [{ element, window: windows[index] }]
  );
  let atRoots = true;
  for (const step of steps) {
    if (describeStep(step)) {
      const homes = new Map<Element, WindowInfo>();
      for (const { element, window } of matches) {
        // A window can be found by its role, but its title is no text in it.
        if (atRoots && step.role) homes.set(element, window);
        for (const inner of descendants(element)) homes.set(inner, window);
      }
      const pool = [...homes.keys()];
      let found = select(pool, step);
      if (step.ref !== undefined) {
        const { id, role, name } = refs.get(step.ref) ?? {};
        found = found.filter((element) =>
          element.id === id && element.role === role && element.name === name
        );
      }
      if (step.id !== undefined) {
        const details = await driver.inspect(context, found.map(({ id }) => id), { automationId: true });
        found = found.filter((_, index) => details[index]?.automationId === step.id);
      }
      const fresh = await driver.inspect(context, found.map(({ id }) => id), { states: true });
      matches = found.flatMap((element, index) =>
        fresh[index] ? [{ element: { ...element, ...fresh[index] }, window: homes.get(element)! }] : []
      );
      if (!matches.length) {
        return new NotYet(() => explainMiss(pool, step, blind.map(({ reason }) => String(reason))));
      }
      atRoots = false;
    }
    if (step.nth === undefined) continue;
    const picked = matches.at(step.nth);
    if (!picked) return new NotYet(`only ${matches.length} match, and nth counts from 0`);
    matches = [picked];
  }
  return matches;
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
  if (!window || await search(desktop, context, [{ ref }], [window]) instanceof NotYet) {
    desktop.refs.kill(ref);
    throw new AgentError(
      `Cannot find ref ${
        quote(ref)
      }: its element is gone or has changed, or no snapshot of this run showed it. Take a new snapshot.`,
      "gone",
    );
  }
  return await search(desktop, context, steps, [window]);
}

/** At least one match. What lies behind a modal dialog counts only if nothing else matches. */
export async function locateAll(
  desktop: Desktop,
  context: Context,
  target: Target,
): Promise<Match[] | NotYet> {
  const all = await desktop.windows(context);
  let found: Match[] | NotYet;
  if (target.steps[0]?.ref !== undefined) found = await searchByRef(desktop, context, target.steps, all);
  else {
    const windows = await desktop.scope(context, target, all);
    if (windows instanceof NotYet) return windows;
    const { free = [], blocked = [] } = Object.groupBy(
      windows,
      (window) => blockerOf(window, all) ? "blocked" : "free",
    );
    found = await search(desktop, context, target.steps, free.length ? free : blocked);
    if (found instanceof NotYet && free.length && blocked.length) {
      const behind = await search(desktop, context, target.steps, blocked);
      if (!(behind instanceof NotYet)) found = behind;
    }
  }
  return found instanceof NotYet
    ? found
    : found.map((match) => ({ ...match, blocker: blockerOf(match.window, all) }));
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

export async function locate(desktop: Desktop, context: Context, target: Target): Promise<Match | NotYet> {
  const matches = await locateAll(desktop, context, target);
  return matches instanceof NotYet ? matches : only(matches, target);
}

/** The innermost element with the keyboard focus in this window. */
export async function focusedIn(
  desktop: Desktop,
  context: Context,
  window: WindowInfo,
): Promise<Match | undefined> {
  const tree = await wholeTree(desktop, context, window);
  const element = tree instanceof NotYet
    ? undefined
    : descendants(tree).findLast(({ states }) => states.includes("focused"));
  return element && { element, window };
}
