/** Clicks an element: with the pointer, or by another route where the pointer cannot reach it. */
import type { Route } from "../core/action.ts";
import type { Deadline } from "../core/deadline.ts";
import { type Details, MENU_ITEM_ROLES } from "../core/element.ts";
import { AgentError } from "../core/errors.ts";
import type { NotYet } from "../core/retry.ts";
import type { ElementTarget } from "./aim.ts";
import { chooseByKeys, openByKeys } from "./arrow-keys.ts";
import type { Desktop } from "./desktop.ts";
import { rootOf } from "./identity.ts";
import { describeElement, type Match } from "./match.ts";
import { type Outcome, outcomeOf } from "./outcome.ts";
import { inspectActions, perform } from "./perform.ts";
import { type Click, clickEvents, ensureReachable, withPointer } from "./pointer.ts";
import { chainOf } from "./rows.ts";
import { hasNoTree } from "./tree.ts";

/**
 * Moves the focus as a click of the pointer would, so that the field which had it commits its text. Menus and
 * tool bars leave the focus where it is.
 */
async function focusAsPointerWould(
  desktop: Desktop,
  deadline: Deadline,
  match: Match,
  { actions }: Details,
): Promise<NotYet | undefined> {
  const { id, role } = match.element;
  const root = rootOf(desktop, match);
  const inToolbar = root && chainOf(root, id).some((link) => link.role === "toolbar");
  if (!actions?.includes("focus") || inToolbar || MENU_ITEM_ROLES.has(role) || desktop.driver.inPopup(id)) {
    return;
  }
  const unreachable = await ensureReachable(desktop, deadline, match);
  if (unreachable) return unreachable;
  await desktop.driver.perform(deadline, id, { kind: "focus" });
}

export async function click(
  desktop: Desktop,
  deadline: Deadline,
  match: ElementTarget,
  options: Click & { via?: Route } = {},
): Promise<Outcome> {
  const { element } = match;
  const { via, button = "left", count = 1, modifiers = [] } = options;
  // Only a plain click has another route than the pointer.
  const isPlain = button === "left" && count === 1 && !modifiers.length && !match.position;
  const mayNeedAction = isPlain && via !== "pointer" && !hasNoTree(element);
  const details: Details = mayNeedAction ? await inspectActions(desktop, deadline, match) : {};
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
  if (via === "accessibility") return await perform(desktop, deadline, match, { kind: "click" });
  if (details.positionUnknown) {
    if (details.directClick) {
      const unreachable = await focusAsPointerWould(desktop, deadline, match, details);
      return unreachable ?? await perform(desktop, deadline, match, { kind: "click" });
    }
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
