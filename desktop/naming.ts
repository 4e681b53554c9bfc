/** Gives an element a locator that finds it again in a later run, and notes what it is like. */
import type { Deadline } from "../core/deadline.ts";
import { descendants, type Element, FIELD_ROLES } from "../core/element.ts";
import type { Step, Target } from "../core/target.ts";
import type { Traits } from "../core/traits.ts";
import { blockerOf, type Desktop, isManaged } from "./desktop.ts";
import type { Match } from "./locate.ts";
import { select } from "./matching.ts";

const MAX_PEERS = 40;
const MAX_NAME = 80;
/** An id that its program's makers chose, and not a number or a path that a toolkit made up. */
const CHOSEN_ID = /^[A-Za-z_][A-Za-z_-]*\d?[A-Za-z_-]*$/;

/** From its parent up to the root. */
function ancestors(root: Element, id: string): Element[] | undefined {
  for (const child of root.children) {
    const above = child.id === id ? [] : ancestors(child, id);
    if (above) return [...above, root];
  }
}

export function traitsOf(root: Element, { id, role, name }: Element, automationId?: string): Traits {
  const short = (element?: Element): string => element?.name.slice(0, MAX_NAME) ?? "";
  const all = descendants(root);
  const at = all.findIndex((other) => other.id === id);
  // Its own label and the text on it change with it.
  const other = (element: Element): boolean => element.name !== "" && element.name !== name;
  const peers = all.map((peer, index) => ({ peer, far: Math.abs(index - at) }))
    .filter(({ peer, far }) => far && peer.role === role && peer.name).sort((a, b) => a.far - b.far);
  return {
    role,
    name,
    id: automationId,
    inside: (ancestors(root, id) ?? []).slice(0, -1).filter(other).slice(0, 3).map(short),
    between: at < 0
      ? ["", ""]
      : [short(all.slice(0, at).findLast(other)), short(all.slice(at + 1).find(other))],
    peers: [...new Set(peers.map(({ peer }) => short(peer)))].slice(0, MAX_PEERS),
  };
}

function stepFor({ role, name, label, foundBy: seen }: Element): Step {
  if (FIELD_ROLES.has(role) && label) return { label };
  if (!name) return { role };
  return role === "text" || seen && role === "button" ? { text: name } : { role, name };
}

/** By role and name, with the fewest containers that make it the only match; failing that, by its place. */
export function stepsFor(root: Element, element: Element): Step[] {
  const own = stepFor(element);
  const matches = (steps: Step[]): Element[] =>
    steps.reduce(
      (scopes, step) => select([...new Set(scopes.flatMap((scope) => descendants(scope)))], step),
      [root],
    );
  const containers = (ancestors(root, element.id) ?? []).slice(0, -1)
    .filter(({ role, name }) => name || role !== "generic").map(stepFor);
  const paths = [
    [],
    ...containers.map((container) => [container]),
    ...containers.flatMap((inner, index) => containers.slice(index + 1).map((outer) => [outer, inner])),
  ];
  const unique = paths.map((path) => [...path, own]).find((steps) => {
    const found = matches(steps);
    return found.length === 1 && found[0].id === element.id;
  });
  return unique ?? [{ ...own, nth: matches([own]).findIndex(({ id }) => id === element.id) }];
}

/** A window is named only where its program has others, since a main window's title changes with its document. */
export async function scopeFor(
  desktop: Desktop,
  deadline: Deadline,
  { window }: Pick<Match, "window">,
): Promise<Target> {
  const all = await desktop.windows(deadline);
  const rivals = all.some((other) =>
    other.pid === window.pid && other.id !== window.id && isManaged(other) && !blockerOf(other, all)
  );
  const titled = window.title && (rivals || window.kind === "dialog");
  return { app: window.names[0], pid: window.pid, window: titled ? window.title : undefined, steps: [] };
}

/** `root` holds all of the window's elements, the match among them. */
export async function nameOf(
  desktop: Desktop,
  deadline: Deadline,
  match: Match,
  root: Element,
): Promise<{ target: Target; traits: Traits }> {
  const idsOf = async (elements: Element[]): Promise<(string | undefined)[]> =>
    (await desktop.driver.inspect(deadline, elements.map(({ id }) => id), { automationId: true })).map((
      one,
    ) => one?.automationId);
  const [id] = match.element.foundBy ? [] : await idsOf([match.element]);
  const chosen = id !== undefined && CHOSEN_ID.test(id) &&
    (await idsOf(descendants(root).filter(({ foundBy: seen }) => !seen))).filter((other) => other === id)
        .length === 1;
  return {
    target: {
      ...await scopeFor(desktop, deadline, match),
      steps: chosen ? [{ id }] : stepsFor(root, match.element),
    },
    traits: traitsOf(root, match.element, id),
  };
}
