/** Applies the rules about control names to whatever an action would press, also where it names no control. */
import { NotYet } from "../../core/deadline.ts";
import type { WindowInfo } from "../../core/driver.ts";
import { descendants, type Element, FIELD_ROLES } from "../../core/element.ts";
import { AgentError } from "../../core/errors.ts";
import { contains, moved, type Point } from "../../core/geometry.ts";
import { quote } from "../../core/text.ts";
import type { Call } from "../../core/tool.ts";
import type { Desktop } from "../../desktop/desktop.ts";
import { awaitFocus, type Focus, focusIn } from "../../desktop/focus.ts";
import { wholeTree } from "../../desktop/locate.ts";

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
export function vet(desktop: Desktop, call: Call, { id, role, name }: Element): string | undefined {
  call.controls.permit(name);
  return INERT.has(role)
    ? undefined
    : call.controls.risk(name, role === "menuitem" && !desktop.driver.inPopup(id));
}

/** For a control that shows only while the action runs: a risk that the plan did not announce refuses it. */
export function vetLate(announced: string | undefined, risk: string | undefined, { name }: Element): void {
  if (!risk || announced) return;
  throw new AgentError(
    `Cannot press ${quote(name, 80)} in passing: it needs a yes. Name it exactly, in a call of its own.`,
    "denied",
  );
}

/** What the keys would go to. `unknown` says that this matters, and that the window has not told. */
export async function focusedControl(
  desktop: Desktop,
  call: Call,
  window: WindowInfo,
  presses: boolean,
): Promise<Focus & { unknown?: boolean }> {
  const focus = await focusIn(desktop, call, window);
  const guarded = ({ role, name }: Element): boolean =>
    call.controls.limited || presses && !INERT.has(role) && !!call.controls.risk(name);
  if (focus.control || !focus.elements.some(guarded)) return focus;
  const control = await awaitFocus(desktop, call, window, () => true);
  return { ...focus, control, unknown: !control };
}

/** The innermost element at a point of the window. */
export async function controlAt(
  desktop: Desktop,
  call: Call,
  window: WindowInfo,
  point: Point,
): Promise<Element | undefined> {
  const inPopup = window.kind === "popup";
  const owner = inPopup
    ? (await desktop.windows(call)).find(({ pid, kind }) => pid === window.pid && kind !== "popup")
    : window;
  const tree = owner && await wholeTree(desktop, call, owner);
  if (!tree || tree instanceof NotYet) {
    const { knownIn } = await import("../../desktop/vision/pictures.ts");
    return (await knownIn(desktop, call, window)).findLast(({ box }) =>
      contains(moved(box, window.bounds), point)
    )?.element;
  }
  const named = descendants(tree).filter(({ id, name }) => name && desktop.driver.inPopup(id) === inPopup);
  const places = await desktop.driver.inspect(call, named.map(({ id }) => id), { visible: true });
  return named.findLast((_, index) => places[index]?.visible && contains(places[index].visible, point));
}
