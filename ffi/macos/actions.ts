/** Lists and performs the actions of an element. */
import type { Action, ActionKind, Details } from "../../core/element.ts";
import type { Ax } from "./ax.ts";
import { inWebPage, type Node, selfAndAncestors } from "./node.ts";
import { asElements, asText, boolean } from "./pool.ts";

export function actionsOf(ax: Ax, node: Node): Pick<Details, "actions"> {
  const { ref, role, facts } = node;
  const [names, web] = [ax.actions(ref), inWebPage(node)];
  const supported: Partial<Record<ActionKind, boolean>> = {
    click: names.includes("AXPress") || facts.axRole === "AXComboBox",
    focus: ax.isSettable(ref, "AXFocused"),
    reveal: names.includes("AXScrollToVisible"),
    expand: role === "row" && ax.isSettable(ref, "AXDisclosing"),
    select: ax.isSettable(ref, "AXSelected"),
    caretToEnd: role === "textbox",
    // A page's scripts may get no event for a value that is set, so its fields are typed into.
    setText: !web && facts.states.includes("editable"),
    setNumber: (role === "slider" || role === "spinbutton") && ax.isSettable(ref, "AXValue"),
  };
  return { actions: (Object.keys(supported) as ActionKind[]).filter((kind) => supported[kind]) };
}

export function perform(ax: Ax, node: Node, action: Action): boolean {
  const { ref, facts } = node;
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
      return ax.set(ref, "AXSelectedTextRange", ax.caretAt(asText(ax.get(ref, "AXValue")).length));
    case "selectAll":
    case "selectText":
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
