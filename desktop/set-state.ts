/** Checks, unchecks, expands or collapses a control, and reads its state back. */
import type { Route } from "../core/action.ts";
import type { Deadline } from "../core/deadline.ts";
import { descendants, type Details, type State } from "../core/element.ts";
import { AgentError } from "../core/errors.ts";
import { NotYet } from "../core/retry.ts";
import { click } from "./click.ts";
import type { Desktop } from "./desktop.ts";
import { describeElement, type Match } from "./match.ts";
import { confirmed, type Outcome } from "./outcome.ts";
import { perform, supports } from "./perform.ts";
import { requireTree } from "./tree.ts";

const STATE_VERBS = {
  checked: { set: "check", clear: "uncheck" },
  expanded: { set: "expand", clear: "collapse" },
};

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

/**
 * Clicks the control if it is not in the state yet. A menu item is gone once clicked, so it is not read back.
 */
export async function setState(
  desktop: Desktop,
  deadline: Deadline,
  match: Match,
  state: "checked" | "expanded",
  wanted: boolean,
  { via }: { via?: Route } = {},
): Promise<Outcome> {
  const { role, states } = match.element;
  const verb = STATE_VERBS[state][wanted ? "set" : "clear"];
  const goal = `${verb} ${describeElement(match.element)}`;
  const isAsWanted = (current: State[]): boolean =>
    current.includes(state) === wanted && !current.includes("mixed");
  const hasSuchState = state === "checked"
    ? states.includes("checkable")
    : states.includes("expanded") || states.includes("collapsed");
  if (!hasSuchState) throw new AgentError({ goal, found: "it has no such state", hint: "Use click." });
  if (isAsWanted(states)) return { effect: "confirmed" };
  if (role === "radio" && !wanted) {
    throw new AgentError({ goal, found: "a radio button is cleared by checking another" });
  }
  const canExpand = state === "expanded" && await supports(desktop, deadline, match, "expand");
  const outcome = canExpand
    ? await perform(desktop, deadline, match, { kind: "expand" })
    : await click(desktop, deadline, match, { via });
  if (outcome instanceof NotYet || role.startsWith("menuitem")) return outcome;
  await desktop.waitFor(deadline.child(deadline.waits.readBack), goal, async () => {
    const current = await reread(desktop, deadline, match);
    if (!current) return new NotYet("it was clicked, and has gone since");
    if (!isAsWanted(current.states!)) return new NotYet("it was clicked, but did not change");
  });
  return confirmed(outcome);
}
