/** Acts on an element through the accessibility API. */
import type { Deadline } from "../core/deadline.ts";
import type { Action, ActionKind, Details } from "../core/element.ts";
import { AgentError } from "../core/errors.ts";
import { NotYet } from "../core/retry.ts";
import type { Desktop } from "./desktop.ts";
import { confirmIdentity } from "./identity.ts";
import { describeElement, type Match } from "./match.ts";
import type { Outcome } from "./outcome.ts";
import { bringWithinReach } from "./reach.ts";

export async function inspectActions(
  { driver }: Desktop,
  deadline: Deadline,
  { element }: Match,
): Promise<Details> {
  const [details] = await driver.inspect(deadline, [element.id], { actions: true });
  return details ?? { actions: [] };
}

export async function supports(
  desktop: Desktop,
  deadline: Deadline,
  match: Match,
  kind: ActionKind,
): Promise<boolean> {
  const { actions } = await inspectActions(desktop, deadline, match);
  return actions!.includes(kind);
}

/** Acts through the accessibility API, but only on an element that a person could have reached. */
export async function perform(
  desktop: Desktop,
  deadline: Deadline,
  match: Match,
  action: Action,
): Promise<Outcome> {
  const unreachable = await bringWithinReach(desktop, deadline, match);
  if (unreachable) return unreachable;
  const identity = await confirmIdentity(desktop, deadline, match);
  if (identity instanceof NotYet) return identity;
  deadline.log(`sending the accessibility action ${action.kind}`);
  const accepted = await desktop.driver.perform(deadline, match.element.id, action);
  if (accepted) return { effect: "sent", route: "accessibility" };
  throw new AgentError({
    goal: `operate ${describeElement(match.element)}`,
    found: "its program refused",
    hint: "Try the pointer or keys.",
  });
}
