/** Recognises a control that a program has put together from simpler widgets. */
import { ROLE, STATE } from "./constants.ts";
import { hasState, type Node } from "./node.ts";

/**
 * Turns a box into a drop-down if it holds a toggle button beside a hidden drop-down. LibreOffice builds its
 * drop-downs so, with a field too if they are editable.
 */
export function composeDropDown(box: Node, children: Node[]): void {
  const toggle = children.find(({ role }) => role === ROLE.toggleButton);
  const hidden = children.find((child) => child.role === ROLE.comboBox && !hasState(child, "visible"));
  if (!toggle || !hidden) return;
  box.role = ROLE.comboBox;
  box.isComposed = true;
  box.label = hidden.name || undefined;
  const added = 1 << STATE.expandable | (hasState(toggle, "checked") ? 1 << STATE.expanded : 0);
  box.states = [box.states[0] | added, box.states[1]];
}
