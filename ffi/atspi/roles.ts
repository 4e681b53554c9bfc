/** Translates the role and the states of an accessible object, evening out what toolkits do differently. */
import { descendants, type Role, type State } from "../../core/element.ts";
import type { Toolkit } from "./app.ts";
import { ariaRole, ROLE } from "./constants.ts";
import { hasState, type Node, selfAndAncestors } from "./node.ts";

const CHECKABLE: ReadonlySet<Role> = new Set([
  "checkbox",
  "radio",
  "switch",
  "menuitemcheckbox",
  "menuitemradio",
]);

const ITEM_OF: Partial<Record<Role, Role>> = { list: "listitem", tree: "treeitem", table: "cell" };

function isInDropDown(node: Node): boolean {
  return selfAndAncestors(node).slice(1).some(({ role }) => role === ROLE.comboBox);
}

/** Swing gives an item the role of the widget that draws it, which is mostly a label. */
function swingItemRole(node: Node): Role | undefined {
  // A field or a drop-down in place of a cell is that cell's editor.
  const isEditor = hasState(node, "editable") || node.role === ROLE.comboBox && !hasState(node, "transient");
  if (!node.key || isEditor) return undefined;
  if (node.position?.row === -1) return "columnheader";
  const collection = selfAndAncestors(node).find(({ key }) => !key)!;
  return ITEM_OF[ariaRole(collection.role)];
}

export function roleOf(node: Node, toolkit: Toolkit): Role {
  const role = (toolkit === "swing" ? swingItemRole(node) : undefined) ?? ariaRole(node.role);
  const container = node.parent && ariaRole(node.parent.role);
  if (node.role === ROLE.menu && (container === "menubar" || container === "menu")) return "menuitem";
  if (role === "menu" && container === "combobox") return toolkit === "swing" ? "generic" : "listbox";
  if ((role === "window" || node.role === ROLE.fileChooser) && node.parent) return "generic";
  if (role === "list" && node.popup || ITEM_OF[role] && isInDropDown(node)) return "listbox";
  if (role === "menuitem" || role === "listitem") {
    if (container === "listbox" || isInDropDown(node)) return "option";
  }
  // The rows of a Qt tree are made here, and what Qt calls their items are their cells.
  if (role === "treeitem" && node.position) return "cell";
  const isWrapper = node.role === ROLE.text && !hasState(node, "editable") && node.children.length &&
    !hasState(node, "multiLine");
  return isWrapper ? "generic" : role;
}

/** The widgets that have the focus state only while they have the focus. A Qt 5 view never has that state. */
export function qtFocusTakers(view: Node): Node[] {
  if (hasState(view, "focusable")) return [view];
  return descendants(selfAndAncestors(view).at(-1)!).filter((node) =>
    hasState(node, "focusable") && !node.position && ariaRole(node.role) !== "tab"
  );
}

/** `takers` are the view's `qtFocusTakers`, with their current states. */
export function viewHasFocus(view: Node, takers = qtFocusTakers(view)): boolean {
  return takers.some((node) => hasState(node, "focused")) === hasState(view, "focusable");
}

function isFocused(node: Node, toolkit: Toolkit): boolean {
  if (!hasState(node, "focused")) return false;
  // Qt calls its current tab focused wherever the focus is, and Swing all tabs of a focused row of tabs.
  if (ariaRole(node.role) === "tab") {
    return toolkit !== "qt" && (toolkit !== "swing" || hasState(node, "selected"));
  }
  // Qt does the same with the current cell of each view.
  return toolkit !== "qt" || !node.position || (node.viewHasFocus ?? viewHasFocus(node.parent!));
}

/** Returns the nodes whose states decide whether `node` is enabled. */
function nodesDecidingEnabled(node: Node, toolkit: Toolkit): Node[] {
  // GTK 4 does not pass a container's insensitivity down.
  if (toolkit === "gtk4") return selfAndAncestors(node);
  // A GTK 3 tab with a label widget of its own has no states, so those of its tab list are used.
  if (toolkit === "atk" && ariaRole(node.role) === "tab" && node.parent) return [node.parent];
  return [node];
}

export function statesOf(node: Node, toolkit: Toolkit): State[] {
  const role = ariaRole(node.role);
  const states: State[] = [];
  // GTK 4 sets ENABLED on nothing, and LibreOffice sets SENSITIVE on no cell, so either state is enough.
  const isEnabled = (other: Node): boolean => hasState(other, "sensitive") || hasState(other, "enabled");
  if (!nodesDecidingEnabled(node, toolkit).every(isEnabled)) states.push("disabled");
  if (isFocused(node, toolkit)) states.push("focused");
  if (toolkit === "qt" && role === "tab" && hasState(node, "focused")) states.push("selected");
  // GTK 4.8 shows a toggle button as a plain one, which is pressed while it is on.
  const toggle = node.role === ROLE.toggleButton ||
    toolkit === "gtk4" && role === "button" && hasState(node, "pressed");
  if (toggle && !hasState(node, "expandable") || hasState(node, "checkable") || CHECKABLE.has(role)) {
    states.push("checkable");
  }
  if (hasState(node, "indeterminate") && role !== "progressbar") states.push("mixed");
  else if (
    (!hasState(node, "expandable") || node.position) && node.role !== ROLE.menu &&
    (hasState(node, "checked") || toggle && hasState(node, "pressed"))
  ) {
    states.push("checked");
  }
  if (hasState(node, "selected") && node.role !== ROLE.popupMenu && !states.includes("selected")) {
    states.push("selected");
  }
  if (hasState(node, "expanded")) states.push("expanded");
  else if (hasState(node, "expandable")) states.push("collapsed");
  if (role === "textbox" && (hasState(node, "readOnly") || !hasState(node, "editable"))) {
    states.push("readonly");
  } else if (hasState(node, "editable")) states.push("editable");
  if (role === "textbox" && hasState(node, "multiLine")) states.push("multiline");
  if (node.role === ROLE.password) states.push("password");
  if (toolkit !== "gtk4" && !hasState(node, "showing")) states.push("offscreen");
  return states;
}
