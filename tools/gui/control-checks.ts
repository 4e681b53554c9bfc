/** Applies the rules about control names to whatever an action would press, also where it names no control. */
import type { WindowInfo } from "../../core/driver.ts";
import { type Element, FIELD_ROLES, MENU_ITEM_ROLES } from "../../core/element.ts";
import { AgentError } from "../../core/errors.ts";
import { approves, type Risk } from "../../core/risk.ts";
import { quote } from "../../core/text.ts";
import type { Desktop } from "../../desktop/desktop.ts";
import { type Focus, waitForFocus } from "../../desktop/focus.ts";
import type { GuiCall } from "../tool.ts";

/** The name of such an element is the user's data or a place to go to, and not a command. */
const NON_COMMAND_ROLES = new Set<string>([
  ...FIELD_ROLES,
  "cell",
  "row",
  "listitem",
  "treeitem",
  "tab",
  "table",
  "list",
  "document",
  "terminal",
]);

/** Such an element sets an option, and another control then acts on that. */
const OPTION_ROLES = new Set<string>(["checkbox", "radio", "switch"]);

/**
 * Throws for a control that the config forbids. Returns why pressing the control needs confirmation, if it
 * does.
 */
export function checkControl(
  desktop: Desktop,
  call: GuiCall,
  { id, role, name, children }: Element,
): Risk | undefined {
  call.controls.permit(name);
  if (NON_COMMAND_ROLES.has(role)) return undefined;
  const hasSubmenu = children.some((child) => child.role === "menu" || MENU_ITEM_ROLES.has(child.role));
  const opensMenu = role === "menu" || role === "menuitem" && (hasSubmenu || !desktop.driver.inPopup(id));
  return call.controls.risk(name, opensMenu || OPTION_ROLES.has(role));
}

/** Refuses a control that shows only while the action runs, if it has a risk that the plan did not announce. */
export function refuseUnannouncedRisk(
  announced: Risk | undefined,
  risk: Risk | undefined,
  { name }: Element,
): void {
  if (!risk || approves(announced?.classes, ...risk.classes)) return;
  throw new AgentError({
    goal: `press ${quote(name, 80)} in passing`,
    found: "it needs a yes",
    hint: "Name it exactly, in a call of its own.",
    code: "denied",
  });
}

export interface FocusedControl extends Focus {
  /** The window holds a control that these keys may not reach, or only after confirmation. */
  hasGuardedControl: boolean;
  /** The window holds such a control, and has not reported where the focus is. */
  unknown?: boolean;
}

/** Waits for the window to report its focus, if that matters. `presses` says that the keys would press the control. */
export async function findFocusedControl(
  desktop: Desktop,
  call: GuiCall,
  window: WindowInfo,
  presses: boolean,
  focus: Focus,
): Promise<FocusedControl> {
  function isGuarded({ role, name }: Element): boolean {
    if (call.controls.hasRestrictions) return true;
    return presses && !NON_COMMAND_ROLES.has(role) &&
      Boolean(call.controls.risk(name, OPTION_ROLES.has(role)));
  }
  const hasGuardedControl = focus.elements.some(isGuarded);
  if (focus.control || !hasGuardedControl) return { ...focus, hasGuardedControl };
  const control = await waitForFocus(desktop, call.deadline, window, () => true);
  return { ...focus, control, hasGuardedControl, unknown: !control };
}
