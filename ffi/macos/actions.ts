/** Lists and performs the actions of an element. */
import type { Action, ActionKind, Details } from "../../core/element.ts";
import type { Ax } from "./ax.ts";
import { inWebPage, type Node, selfAndAncestors } from "./node.ts";
import { asElements, asText, boolean } from "./pool.ts";

/**
 * A cell of the selected row opens its field at a further click. That is offered only once the table has the
 * focus, because keys for an editor that did not open would go elsewhere.
 */
function isEditableCell(ax: Ax, node: Node): boolean {
  if (node.role !== "cell" || inWebPage(node)) return false;
  const field = [node, ...node.namedBy].find(({ facts }) => facts.axRole === "AXTextField");
  const table = node.parent?.parent;
  return !!field && !!table && ax.isSettable(field.ref, "AXValue") && !!ax.get(table.ref, "AXFocused");
}

/** Offsets count UTF-16 units. A program may report success and do nothing, so the range is read back. */
function selectRange(ax: Ax, node: Node, start: number, length: number): boolean {
  if (!ax.set(node.ref, "AXSelectedTextRange", ax.range(start, length))) return false;
  // A browser makes the change a moment later.
  return inWebPage(node) || String(ax.get(node.ref, "AXSelectedTextRange")) === String([start, length]);
}

export function actionsOf(ax: Ax, node: Node): Pick<Details, "actions"> {
  const { ref, role, facts } = node;
  const [names, web] = [ax.actions(ref), inWebPage(node)];
  // A password field does not tell its text, from which the offsets are counted.
  const selectable = (role === "textbox" || facts.axRole === "AXComboBox") &&
    !facts.states.includes("password") &&
    ax.isSettable(ref, "AXSelectedTextRange");
  const supported: Partial<Record<ActionKind, boolean>> = {
    click: names.includes("AXPress") || facts.axRole === "AXComboBox",
    focus: ax.isSettable(ref, "AXFocused"),
    reveal: names.includes("AXScrollToVisible"),
    expand: role === "row" && ax.isSettable(ref, "AXDisclosing"),
    select: ax.isSettable(ref, "AXSelected"),
    caretToEnd: role === "textbox",
    selectText: selectable,
    // Chromium's offsets may be off at the end of a paragraph, and the shortcut serves as well.
    selectAll: selectable && !web,
    edit: isEditableCell(ax, node),
    // A page's scripts may get no event for a value that is set, so its fields are typed into.
    setText: !web && facts.states.includes("editable"),
    setNumber: (role === "slider" || role === "spinbutton") && ax.isSettable(ref, "AXValue"),
  };
  return { actions: (Object.keys(supported) as ActionKind[]).filter((kind) => supported[kind]) };
}

export function perform(ax: Ax, node: Node, action: Action): boolean {
  const { ref, facts } = node;
  const text = (): string => asText(ax.get(ref, "AXValue"));
  const length = (): number => text().length || Number(ax.get(ref, "AXNumberOfCharacters")) || 0;
  switch (action.kind) {
    case "click": {
      // A combo box opens by the button inside it.
      const parts = facts.axRole === "AXComboBox" ? asElements(ax.get(ref, "AXChildren")) : [];
      return ax.perform(parts.find((part) => ax.get(part, "AXRole") === "AXButton") ?? ref, "AXPress");
    }
    case "focus":
      return ax.set(ref, "AXFocused", boolean(true));
    case "select":
      return ax.set(ref, "AXSelected", boolean(true));
    case "expand":
      return ax.set(ref, "AXDisclosing", boolean(!ax.get(ref, "AXDisclosing")));
    case "reveal": {
      const scrollable = selfAndAncestors(node).find((link) =>
        ax.actions(link.ref).includes("AXScrollToVisible")
      );
      if (!scrollable) return false;
      return ax.perform(scrollable.ref, "AXScrollToVisible");
    }
    case "caretToEnd":
      return selectRange(ax, node, length(), 0);
    case "selectAll":
      return selectRange(ax, node, 0, length());
    case "selectText": {
      const { phrase, occurrence } = action;
      const pieces = text().split(phrase);
      const start = pieces.slice(0, occurrence + 1).join(phrase).length;
      return occurrence + 1 < pieces.length && selectRange(ax, node, start, phrase.length);
    }
    case "edit":
    case "scrollPages":
      return false;
    case "setText":
      // A field notifies its program of a new text only while it is being edited.
      ax.set(ref, "AXFocused", boolean(true));
      return ax.set(ref, "AXValue", ax.string(action.text));
    case "setNumber":
      return ax.set(ref, "AXValue", ax.number(action.value));
  }
}
