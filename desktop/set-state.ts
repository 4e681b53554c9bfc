/** Checks, unchecks, expands or collapses a control, and reads its state back. */
import type { Route } from "../core/action.ts";
import type { Deadline } from "../core/deadline.ts";
import { descendants, type Details, type Element, type State, UNKNOWN_CHECK } from "../core/element.ts";
import { AgentError } from "../core/errors.ts";
import type { Point } from "../core/geometry.ts";
import { NotYet } from "../core/retry.ts";
import { click } from "./click.ts";
import type { Desktop } from "./desktop.ts";
import { isInSheet } from "./fill-cell.ts";
import { ITEM_ROLES } from "./gaps.ts";
import { receiverOf } from "./hit-window.ts";
import { GONE, rootOf } from "./identity.ts";
import { describeElement, type Match } from "./match.ts";
import { confirmed, type Outcome, outcomeOf } from "./outcome.ts";
import { perform, supports } from "./perform.ts";
import { clickEvents, withPointer } from "./pointer.ts";
import { chainOf } from "./rows.ts";
import { reachOrWheel } from "./table-wheel.ts";
import { requireTree } from "./tree.ts";

const STATE_VERBS = {
  checked: { set: "check", clear: "uncheck" },
  expanded: { set: "expand", clear: "collapse" },
};

type ToggledState = keyof typeof STATE_VERBS;

/** Returns the element with its current states, or `undefined` if it has gone. */
async function reread(
  desktop: Desktop,
  deadline: Deadline,
  { element, window }: Match,
): Promise<Details | undefined> {
  if (element.foundBy) {
    const [details] = await desktop.driver.inspect(deadline, [element.id], { states: true });
    return details;
  }
  // Some controls change their name with their state, and `inspect` takes a renamed element for gone.
  const tree = await requireTree(desktop, deadline, window);
  if (tree instanceof NotYet) return undefined;
  return descendants(tree).find(({ id }) => id === element.id);
}

/** Returns the element that has the state: the check box in a cell or a row, or the branch around a text. */
function holderOf(desktop: Desktop, match: Match, state: ToggledState): Match {
  const { element } = match;
  const hasState = ({ states }: Element): boolean =>
    state === "checked"
      ? states.includes("checkable")
      : states.includes("expanded") || states.includes("collapsed");
  if (hasState(element)) return match;
  if (state === "expanded") {
    const root = rootOf(desktop, match);
    const item = root && chainOf(root, element.id).find(({ role }) => role === "treeitem");
    return item ? { ...match, element: item } : match;
  }
  const inner = ITEM_ROLES.has(element.role) ? descendants(element).filter(hasState) : [];
  if (inner.length === 1) return { ...match, element: inner[0] };
  // An item of a tree has its check box in its first cell.
  const [first] = element.children;
  return element.role === "treeitem" && first?.position ? { ...match, element: first } : match;
}

async function toggle(
  desktop: Desktop,
  deadline: Deadline,
  match: Match,
  { state, via }: { state: ToggledState; via?: Route },
): Promise<Outcome> {
  const { id, role, states, foundBy } = match.element;
  const isItem = ITEM_ROLES.has(role) && !foundBy;
  if (state === "expanded" && await supports(desktop, deadline, match, "expand")) {
    return await reachOrWheel(desktop, deadline, match) ??
      await perform(desktop, deadline, match, { kind: "expand" });
  }
  // A driver may find an item's arrow or check box only while the item is in view.
  const outOfView = isItem && states.includes("offscreen")
    ? await reachOrWheel(desktop, deadline, match)
    : undefined;
  if (outOfView) return outOfView;
  const findPoint = async (): Promise<Point | undefined> =>
    (await desktop.driver.inspect(deadline, [id], { toggles: true }))[0]?.toggles?.[state];
  if (!isItem || !await findPoint()) return await click(desktop, deadline, match, { via });
  return await desktop.exclusive(deadline, async () => {
    const unreachable = await reachOrWheel(desktop, deadline, match);
    const point = await findPoint();
    if (unreachable || !point) return unreachable ?? new NotYet(GONE);
    const target = { ...receiverOf(desktop, match), point };
    return outcomeOf("pointer", await withPointer(desktop, deadline, target, (at) => clickEvents(at, {})));
  });
}

/**
 * Clicks the control if it is not in the state yet. A menu item is gone once clicked, so it is not read back.
 */
export async function setState(
  desktop: Desktop,
  deadline: Deadline,
  target: Match,
  state: ToggledState,
  wanted: boolean,
  { via }: { via?: Route } = {},
): Promise<Outcome> {
  const match = holderOf(desktop, target, state);
  const { role, states, position } = match.element;
  const verb = STATE_VERBS[state][wanted ? "set" : "clear"];
  const goal = `${verb} ${describeElement(match.element)}`;
  const isAsWanted = (current: State[]): boolean =>
    current.includes(state) === wanted && !current.includes("mixed");
  const hasSuchState = state === "checked"
    // A table does not tell which of its cells have a check box.
    ? states.includes("checkable") || position !== undefined && !isInSheet(desktop, match)
    : states.includes("expanded") || states.includes("collapsed");
  // A box that may only seem to be empty can still be clicked, since the tick must then show.
  const mayTry = wanted && states.includes("checkable");
  if (state === "checked" && match.element.checkUnknown && !mayTry) {
    throw new AgentError({ goal, ...UNKNOWN_CHECK });
  }
  if (!hasSuchState) {
    throw new AgentError({
      goal,
      found: "it has no such state",
      hint: "Use click.",
      toolHint: "Use gui_click.",
    });
  }
  if (isAsWanted(states)) return { effect: "confirmed" };
  if (role === "radio" && !wanted) {
    throw new AgentError({ goal, found: "a radio button is cleared by checking another" });
  }
  const outcome = await toggle(desktop, deadline, match, { state, via });
  if (outcome instanceof NotYet || role.startsWith("menuitem")) return outcome;
  await desktop.waitFor(deadline.child(deadline.waits.readBack), goal, async () => {
    const current = await reread(desktop, deadline, match);
    if (!current) return new NotYet("it was clicked, and has gone since");
    if (!isAsWanted(current.states!)) return new NotYet("it was clicked, but did not change");
  });
  return confirmed(outcome);
}
