/** How one attempt at an action ends. */
import type { ActionResult, Route } from "../core/action.ts";
import type { NotYet } from "../core/retry.ts";

export type Outcome = ActionResult | NotYet;

/** Turns the result of a function that sends real input, which is `undefined` on success, into an outcome. */
export function outcomeOf(route: Route, notYet: NotYet | undefined): Outcome {
  return notYet ?? { effect: "sent", route };
}

/** The same result, once the program has been seen to show what was asked. */
export function confirmed({ route }: Pick<ActionResult, "route">): ActionResult {
  return { effect: "confirmed", route };
}
