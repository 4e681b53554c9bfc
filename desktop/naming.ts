/** Gives an element a locator that finds it again in a later run, and records its traits for healing. */
import type { Deadline } from "../core/deadline.ts";
import { descendants, type Element, FIELD_ROLES } from "../core/element.ts";
import type { Step, Target } from "../core/target.ts";
import type { Traits } from "../core/traits.ts";
import { type Desktop, findBlockingDialog, isManaged } from "./desktop.ts";
import type { Match } from "./match.ts";
import { filterByStep } from "./matching.ts";

const MAX_PEERS = 40;
const MAX_CONTAINERS = 3;
const MAX_NAME_LENGTH = 80;
/** Matches an id that a programmer chose, and not a number or a path that a toolkit made up. */
const STABLE_ID = /^[A-Za-z_][A-Za-z_-]*\d?[A-Za-z_-]*$/;

/** Returns the element's ancestors from its parent up to the root, or `undefined` if it is not in the tree. */
function ancestorsOf(root: Element, id: string): Element[] | undefined {
  for (const child of root.children) {
    const inner = child.id === id ? [] : ancestorsOf(child, id);
    if (inner) return [...inner, root];
  }
}

/** The element's ancestors without the root, the nearest first. */
function containersOf(root: Element, id: string): Element[] {
  return ancestorsOf(root, id)?.slice(0, -1) ?? [];
}

export function traitsOf(root: Element, { id, role, name }: Element, automationId?: string): Traits {
  const shortName = (element?: Element): string => element?.name.slice(0, MAX_NAME_LENGTH) ?? "";
  // The element's own label and the text on it are left out, because they change when it is renamed.
  const hasOtherName = (element: Element): boolean => element.name !== "" && element.name !== name;
  const elements = descendants(root);
  const position = elements.findIndex((element) => element.id === id);
  const previous = elements.slice(0, position).findLast(hasOtherName);
  const next = elements.slice(position + 1).find(hasOtherName);
  const peers = elements
    .map((peer, index) => ({ peer, distance: Math.abs(index - position) }))
    .filter(({ peer, distance }) => distance > 0 && peer.role === role && peer.name)
    .sort((a, b) => a.distance - b.distance);
  return {
    role,
    name,
    id: automationId,
    inside: containersOf(root, id).filter(hasOtherName).slice(0, MAX_CONTAINERS).map(shortName),
    between: position < 0 ? ["", ""] : [shortName(previous), shortName(next)],
    peers: [...new Set(peers.map(({ peer }) => shortName(peer)))].slice(0, MAX_PEERS),
  };
}

function stepFor({ role, name, label, foundBy }: Element): Step {
  if (FIELD_ROLES.has(role) && label) return { label };
  if (!name) return { role };
  // Vision may see the same control as a button at one time and as a text at another.
  if (role === "text" || foundBy && role === "button") return { text: name };
  return { role, name };
}

function findByStepsIn(root: Element, steps: Step[]): Element[] {
  let matches = [root];
  for (const step of steps) {
    const inside = new Set(matches.flatMap((scope) => descendants(scope)));
    matches = filterByStep([...inside], step);
  }
  return matches;
}

/**
 * Returns steps that find the element by role and name, inside the fewest containers that make it the only
 * match. If no two containers do, the step picks the element with `nth`.
 */
export function stepsFor(root: Element, element: Element): Step[] {
  const lastStep = stepFor(element);
  const containers = containersOf(root, element.id).filter(({ role, name }) => name || role !== "generic")
    .map(stepFor);
  const prefixes = [
    [],
    ...containers.map((container) => [container]),
    ...containers.flatMap((inner, index) => containers.slice(index + 1).map((outer) => [outer, inner])),
  ];
  for (const prefix of prefixes) {
    const steps = [...prefix, lastStep];
    const matches = findByStepsIn(root, steps);
    if (matches.length === 1 && matches[0].id === element.id) return steps;
  }
  return [{ ...lastStep, nth: findByStepsIn(root, [lastStep]).findIndex(({ id }) => id === element.id) }];
}

/** A search skips the elements that a tree lists but its program does not draw, so `nth` must skip them too. */
async function withNthAmongDrawn(
  desktop: Desktop,
  deadline: Deadline,
  root: Element,
  steps: Step[],
): Promise<Step[]> {
  const [{ nth, ...step }] = steps;
  if (!nth) return steps;
  const upToOwn = findByStepsIn(root, [step]).slice(0, nth + 1).filter(({ foundBy }) => !foundBy);
  const details = await desktop.driver.inspect(deadline, upToOwn.map(({ id }) => id), { states: true });
  // Once the element itself has gone, the window no longer tells what was drawn beside it.
  if (!details.at(-1)) return steps;
  return [{ ...step, nth: nth - details.filter((detail) => !detail).length }];
}

/**
 * Returns a target for the window. The target holds the title only for a dialog or if the program has other
 * windows, since a main window's title changes with its document.
 */
export async function windowTargetFor(
  desktop: Desktop,
  deadline: Deadline,
  { window }: Pick<Match, "window">,
): Promise<Target> {
  const allWindows = await desktop.windows(deadline);
  const hasSiblings = allWindows.some((other) =>
    other.pid === window.pid && other.id !== window.id && isManaged(other) &&
    !findBlockingDialog(other, allWindows)
  );
  const needsTitle = window.title !== "" && (hasSiblings || window.kind === "dialog");
  return { app: window.names[0], pid: window.pid, window: needsTitle ? window.title : undefined, steps: [] };
}

/**
 * Returns a lasting target for the match, and its traits. `root` is the window's tree, and must hold the
 * match.
 */
export async function locatorAndTraitsFor(
  desktop: Desktop,
  deadline: Deadline,
  match: Match,
  root: Element,
): Promise<{ target: Target; traits: Traits }> {
  async function automationIdsOf(elements: Element[]): Promise<(string | undefined)[]> {
    const details = await desktop.driver.inspect(deadline, elements.map(({ id }) => id), {
      automationId: true,
    });
    return details.map((detail) => detail?.automationId);
  }
  const [id] = match.element.foundBy ? [] : await automationIdsOf([match.element]);
  let useId = false;
  if (id !== undefined && STABLE_ID.test(id)) {
    const allIds = await automationIdsOf(descendants(root).filter(({ foundBy }) => !foundBy));
    useId = allIds.filter((other) => other === id).length === 1;
  }
  const scope = await windowTargetFor(desktop, deadline, match);
  const steps = useId
    ? [{ id }]
    : await withNthAmongDrawn(desktop, deadline, root, stepsFor(root, match.element));
  return { target: { ...scope, steps }, traits: traitsOf(root, match.element, id) };
}
