/** Clicks an element: with the pointer, or by another route where the pointer cannot reach it. */
import type { Route } from "../core/action.ts";
import type { Deadline } from "../core/deadline.ts";
import type { Details } from "../core/element.ts";
import { AgentError } from "../core/errors.ts";
import { chooseByKeys, openByKeys } from "./arrow-keys.ts";
import type { Desktop } from "./desktop.ts";
import { describeElement, type Match } from "./match.ts";
import { type Outcome, outcomeOf } from "./outcome.ts";
import { inspectActions, perform } from "./perform.ts";
import { type Click, clickEvents, withPointer } from "./pointer.ts";

export async function click(
  desktop: Desktop,
  deadline: Deadline,
  match: Match,
  options: Click & { via?: Route } = {},
): Promise<Outcome> {
  const { element } = match;
  const { via, button = "left", count = 1, modifiers = [] } = options;
  // Only a plain click has another route than the pointer.
  const isPlain = button === "left" && count === 1 && !modifiers.length;
  const details: Details = isPlain && via !== "pointer" ? await inspectActions(desktop, deadline, match) : {};
  if (via === "accessibility" && !details.actions?.includes("click")) {
    let found = "it offers no click";
    if (!isPlain) found = "that is one plain left click only";
    else if (element.foundBy) found = "it is in no accessibility tree, and was found by sight";
    throw new AgentError({
      goal: `click ${describeElement(element)} via accessibility`,
      found,
      hint: "Leave out via.",
    });
  }
  if (via === "accessibility" || details.positionUnknown && details.directClick) {
    return await perform(desktop, deadline, match, { kind: "click" });
  }
  if (details.positionUnknown) {
    if (desktop.driver.inPopup(element.id)) {
      return outcomeOf("keyboard", await chooseByKeys(desktop, deadline, match));
    }
    if (element.role === "menuitem") return outcomeOf("keyboard", await openByKeys(desktop, deadline, match));
    // A click on a tab or an item of a list selects it.
    if (details.actions?.includes("select")) {
      return await perform(desktop, deadline, match, { kind: "select" });
    }
  }
  const notYet = await withPointer(desktop, deadline, match, (point) => clickEvents(point, options));
  return outcomeOf("pointer", notYet);
}
