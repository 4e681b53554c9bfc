/** Applies the rules about control names to whatever an action would press, also where it names no control. */
import type { WindowInfo } from "../../core/driver.ts";
import { descendants, type Element, FIELD_ROLES } from "../../core/element.ts";
import { AgentError } from "../../core/errors.ts";
import { contains, moved, type Point } from "../../core/geometry.ts";
import { NotYet } from "../../core/retry.ts";
import { quote } from "../../core/text.ts";
import type { Desktop } from "../../desktop/desktop.ts";
import { awaitFocus, type Focus, focusIn } from "../../desktop/focus.ts";
import { wholeTree } from "../../desktop/locate.ts";
import type { GuiCall } from "../tool.ts";

/** Their names are the user's data or a place to go, not a command. */
const INERT = new Set<string>([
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

/** Refuses a control that the config forbids, and says why pressing it needs a yes, if it does. */
export function checkControl(
  desktop: Desktop,
  call: GuiCall,
  { id, role, name }: Element,
): string | undefined {
  call.controls.permit(name);
  return INERT.has(role)
    ? undefined
    : call.controls.risk(name, role === "menuitem" && !desktop.driver.inPopup(id));
}

/** For a control that shows only while the action runs: a risk that the plan did not announce refuses it. */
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

/** What the keys would go to. `unknown` says that this matters, and that the window has not told. */
export async function focusedControl(
  desktop: Desktop,
  call: GuiCall,
  window: WindowInfo,
  presses: boolean,
): Promise<Focus & { unknown?: boolean; hasGuardedControl: boolean }> {
  const focus = await focusIn(desktop, call.deadline, window);
  const isGuarded = ({ role, name }: Element): boolean =>
    call.controls.limited || presses && !INERT.has(role) && !!call.controls.risk(name);
  const hasGuardedControl = focus.elements.some(isGuarded);
  if (focus.control || !hasGuardedControl) return { ...focus, hasGuardedControl };
  const control = await awaitFocus(desktop, call.deadline, window, () => true);
  return { ...focus, control, hasGuardedControl, unknown: !control };
}

/** The innermost element at a point of the window. */
export async function controlAt(
  desktop: Desktop,
  call: GuiCall,
  window: WindowInfo,
  point: Point,
): Promise<Element | undefined> {
  const inPopup = window.kind === "popup";
  const owner = inPopup
    ? (await desktop.windows(call.deadline)).find(({ pid, kind }) => pid === window.pid && kind !== "popup")
    : window;
  const tree = owner && await wholeTree(desktop, call.deadline, owner);
  if (!tree || tree instanceof NotYet) {
    const { knownIn } = await import("../../desktop/vision/pictures.ts");
    return (await knownIn(desktop, call.deadline, window)).findLast(({ box }) =>
      contains(moved(box, window.bounds), point)
    )?.element;
  }
  const named = descendants(tree).filter(({ id, name }) => name && desktop.driver.inPopup(id) === inPopup);
  const places = await desktop.driver.inspect(call.deadline, named.map(({ id }) => id), { visible: true });
  return named.findLast((_, index) => places[index]?.visible && contains(places[index].visible, point));
}
