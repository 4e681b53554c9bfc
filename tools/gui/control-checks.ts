/** Applies the rules about control names to whatever an action would press, also where it names no control. */
import type { WindowInfo } from "../../core/driver.ts";
import { type Element, FIELD_ROLES } from "../../core/element.ts";
import { AgentError } from "../../core/errors.ts";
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

/**
 * Throws for a control that the config forbids. Returns why pressing the control needs confirmation, if it
 * does.
 */
export function checkControl(
  desktop: Desktop,
  call: GuiCall,
  { id, role, name }: Element,
): string | undefined {
  call.controls.permit(name);
  if (NON_COMMAND_ROLES.has(role)) return undefined;
  const opensMenu = role === "menuitem" && !desktop.driver.inPopup(id);
  return call.controls.risk(name, opensMenu);
}

/** Refuses a control that shows only while the action runs, if it has a risk that the plan did not announce. */
export function refuseUnannouncedRisk(
  announced: string | undefined,
  risk: string | undefined,
  { name }: Element,
): void {
  if (!risk || announced) return;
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
    return presses && !NON_COMMAND_ROLES.has(role) && Boolean(call.controls.risk(name));
  }
  const hasGuardedControl = focus.elements.some(isGuarded);
  if (focus.control || !hasGuardedControl) return { ...focus, hasGuardedControl };
  const control = await waitForFocus(desktop, call.deadline, window, () => true);
  return { ...focus, control, hasGuardedControl, unknown: !control };
}
