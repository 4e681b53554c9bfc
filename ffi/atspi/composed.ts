/** Recognises the controls that a program reports as plain boxes of simpler widgets. */
import type { App } from "./app.ts";
import { ariaRole, ROLE, STATE } from "./constants.ts";
import { hasState, type Node } from "./node.ts";

/**
 * Turns a box into a drop-down if it holds a toggle button beside a hidden drop-down. LibreOffice builds its
 * drop-downs so, with a field too if they are editable.
 */
function composeDropDown(box: Node, children: Node[]): void {
  const toggle = children.find(({ role }) => role === ROLE.toggleButton);
  const hidden = children.find((child) => child.role === ROLE.comboBox && !hasState(child, "visible"));
  if (!toggle || !hidden) return;
  box.role = ROLE.comboBox;
  box.isComposed = true;
  box.label = hidden.name || undefined;
  const added = 1 << STATE.expandable | (hasState(toggle, "checked") ? 1 << STATE.expanded : 0);
  box.states = [box.states[0] | added, box.states[1]];
}

/** Gecko reports a field for a time as an editable panel that holds a spin button for each part. */
function isTimeField(box: Node, children: Node[]): boolean {
  return ariaRole(box.role) === "generic" && hasState(box, "editable") &&
    children.filter(({ role }) => ariaRole(role) === "spinbutton").length > 1;
}

/** Corrects the roles of a box and of its children. */
export function recogniseControls(app: App, box: Node, children: Node[]): void {
  if (app.usesVcl) composeDropDown(box, children);
  if (app.usesGecko && isTimeField(box, children)) box.role = ROLE.dateEditor;
  for (const child of children) if (child.name === "GtkTooltipWindow") child.role = ROLE.tooltip;
}
