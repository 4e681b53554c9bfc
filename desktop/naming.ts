/** Gives an element a locator that finds it again in a later run, and records its traits for healing. */
import type { Deadline } from "../core/deadline.ts";
import type { Inspection, WindowInfo } from "../core/driver.ts";
import { descendants, type Details, type Element } from "../core/element.ts";
import type { Pattern, Step, Target } from "../core/target.ts";
import { escapeRegex } from "../core/text.ts";
import type { Traits } from "../core/traits.ts";
import { type Desktop, findBlockingDialog, isManaged } from "./desktop.ts";
import type { Match } from "./match.ts";
import { type AreaReader, stepsByPlace } from "./naming-place.ts";
import { stepsByCard, stepsByRow } from "./naming-rows.ts";
import { findByStepsIn, findsOnly, stepFor } from "./naming-steps.ts";

const MAX_PEERS = 40;
const MAX_MENU_PEERS = 200;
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

/** `siblings` are all the items of the item's menu. They are its neighbours and its peers, whatever their roles. */
export function traitsOfMenuItem(item: Element, siblings: Element[]): Traits {
  const children = siblings.map((sibling): Element => ({ ...sibling, role: "menuitem", children: [] }));
  const menu: Element = { id: "", role: "menu", name: "", states: [], children };
  const peers = siblings.filter(({ id, name }) => id !== item.id && name).map(({ name }) => name);
  return {
    ...traitsOf(menu, { ...item, role: "menuitem" }),
    peers: [...new Set(peers)].slice(0, MAX_MENU_PEERS),
  };
}

/** Returns steps that find the element by role and name, inside the fewest containers that make it the only match. */
function stepsByContainers(root: Element, element: Element): Step[] | undefined {
  const containers = containersOf(root, element.id).filter(({ role, name }) => name || role !== "generic")
    .map(stepFor);
  const prefixes = [
    [],
    ...containers.map((container) => [container]),
    ...containers.flatMap((inner, index) => containers.slice(index + 1).map((outer) => [outer, inner])),
  ];
  return prefixes.map((prefix) => [...prefix, stepFor(element)])
    .find((steps) => findsOnly(root, steps, element));
}

function stepsByIndex(root: Element, element: Element): Step[] {
  const step = stepFor(element);
  return [{ ...step, nth: findByStepsIn(root, [step]).findIndex(({ id }) => id === element.id) }];
}

/** Returns steps that find the element by its row, by its name or by its containers, and as a last resort by `nth`. */
export function stepsFor(root: Element, element: Element): Step[] {
  return stepsByRow(root, element, (table) => stepsFor(root, table)) ?? stepsByContainers(root, element) ??
    stepsByCard(root, element) ?? stepsByIndex(root, element);
}

/**
 * Returns what tells a main window from the dialogs beside it. A title such as "notes.txt - /home/ann - Geany"
 * changes with the document and its folder, so its last part serves where no dialog has that too.
 */
function titleAmong({ title, kind }: WindowInfo, siblings: WindowInfo[]): Pattern {
  const [, lastPart] = /^.* [-–—] (.+)$/.exec(title) ?? [];
  const isEnough = lastPart !== undefined && kind === "window" &&
    siblings.every((other) => other.kind === "dialog" && !other.title.endsWith(lastPart));
  return isEnough ? { regex: `${escapeRegex(lastPart)}$`, flags: "" } : title;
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
export function windowTargetAmong(window: WindowInfo, allWindows: WindowInfo[]): Target {
  const siblings = allWindows.filter((other) =>
    other.pid === window.pid && other.id !== window.id && isManaged(other) &&
    !findBlockingDialog(other, allWindows)
  );
  const needsTitle = window.title !== "" && (siblings.length > 0 || window.kind === "dialog");
  const title = needsTitle ? titleAmong(window, siblings) : undefined;
  return { app: window.names[0], pid: window.pid, window: title, steps: [] };
}

export async function windowTargetFor(
  desktop: Desktop,
  deadline: Deadline,
  { window }: Pick<Match, "window">,
): Promise<Target> {
  return windowTargetAmong(window, await desktop.windows(deadline));
}

/** What was read of a window along with its tree, for a caller who names an element after the window has changed. */
export interface EarlierRead {
  scope: Target;
  readAreas: AreaReader;
}

/**
 * Returns a lasting target for the match, and its traits. `root` is the window's tree, and must hold the
 * match.
 */
export async function locatorAndTraitsFor(
  desktop: Desktop,
  deadline: Deadline,
  match: Match & { earlier?: EarlierRead },
  root: Element,
): Promise<{ target: Target; traits: Traits }> {
  const { element, earlier } = match;
  const inspect = (elements: Element[], wanted: Inspection): Promise<(Details | undefined)[]> =>
    desktop.driver.inspect(deadline, elements.map(({ id }) => id), wanted);
  const automationIdsOf = async (elements: Element[]): Promise<(string | undefined)[]> =>
    (await inspect(elements, { automationId: true })).map((details) => details?.automationId);
  const readAreas: AreaReader = earlier?.readAreas ??
    (async (elements) => (await inspect(elements, { bounds: true })).map((details) => details?.bounds));

  const scope = earlier?.scope ?? await windowTargetFor(desktop, deadline, match);
  const [id] = element.foundBy ? [] : await automationIdsOf([element]);
  const named = (steps: Step[]): { target: Target; traits: Traits } => ({
    target: { ...scope, steps },
    traits: traitsOf(root, element, id),
  });
  const steps = stepsFor(root, element);
  // An id in a row, such as "edit_3", may stand for the row's position.
  if (id !== undefined && STABLE_ID.test(id) && !steps.some(({ cell, filter }) => cell ?? filter)) {
    const allIds = await automationIdsOf(descendants(root).filter(({ foundBy }) => !foundBy));
    if (allIds.filter((other) => other === id).length === 1) return named([{ id }]);
  }
  const goesByIndex = steps.length === 1 && steps[0].nth !== undefined;
  if (!goesByIndex) return named(steps);
  const byPlace = await stepsByPlace(root, element, { readAreas, window: scope.window });
  return named(byPlace ?? await withNthAmongDrawn(desktop, deadline, root, steps));
}
