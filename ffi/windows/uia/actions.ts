/** Acts on elements through their patterns. */
import type { Action, ActionKind, Details } from "../../../core/element.ts";
import type { Argument, Method } from "./com.ts";
import { HRESULT } from "./constants.ts";
import {
  currentNumber,
  currentProperty,
  type Facts,
  hasPattern,
  isClassic,
  type Node,
  type Pattern,
  patternOf,
  selfAndAncestors,
} from "./node.ts";
import { currentBounds } from "./placement.ts";
import { expansionOf } from "./roles.ts";
import { caretToEnd, selectAll, selectPhrase } from "./text.ts";
import { newString } from "./variant.ts";

/** The scroll percentage that leaves its axis unchanged. */
const NO_SCROLL = -1;
const UNSUPPORTED = HRESULT.UIA_E_NOTSUPPORTED;

/** Returns the pattern that does what one click does. On an item, Invoke would be a double click. */
function clickPattern({ role }: Node, facts: Facts): Pattern | undefined {
  let candidates: Pattern[] = ["Toggle", "Invoke", "ExpandCollapse", "SelectionItem"];
  if (role === "combobox") candidates = ["ExpandCollapse"];
  else if (["listitem", "option", "treeitem", "row", "cell", "tab", "radio"].includes(role)) {
    candidates = ["SelectionItem"];
  }
  return candidates.find((pattern) => hasPattern(facts, pattern));
}

export function readActions(node: Node, facts: Facts): Details {
  const click = clickPattern(node, facts);
  const supported: Partial<Record<ActionKind, unknown>> = {
    click,
    focus: facts.IsKeyboardFocusable,
    expand: expansionOf(facts),
    select: hasPattern(facts, "SelectionItem"),
    setText: hasPattern(facts, "Value") && !facts.ValueIsReadOnly,
    setNumber: hasPattern(facts, "RangeValue") && !currentProperty(node.remote, "RangeValueIsReadOnly"),
    caretToEnd: hasPattern(facts, "Text"),
    selectAll: hasPattern(facts, "Text"),
    selectText: hasPattern(facts, "Text"),
  };
  return { actions: (Object.keys(supported) as ActionKind[]).filter((kind) => supported[kind]) };
}

async function callPattern<P extends Pattern>(
  { remote }: Node,
  name: P,
  method: Method<`IUIAutomation${P}Pattern`>,
  ...args: Argument[]
): Promise<number> {
  using pattern = patternOf(remote, name);
  return await pattern?.callAsync(method, ...args) ?? UNSUPPORTED;
}

/** Scrolls the nearest container so that the element comes to its middle. */
async function scrollToward(node: Node): Promise<number> {
  const container = selfAndAncestors(node).slice(1).find(({ facts }) => hasPattern(facts, "Scroll"));
  const [area, view] = [currentBounds(node), container && currentBounds(container)];
  if (!container || !area || !view) return UNSUPPORTED;
  const axes = [["Horizontal", "x", "width"], ["Vertical", "y", "height"]] as const;
  const percents = axes.map(([axis, start, size]) => {
    const percent = currentNumber(container.remote, `Scroll${axis}ScrollPercent`);
    const hidden = view[size] * (100 / currentNumber(container.remote, `Scroll${axis}ViewSize`) - 1);
    const distance = area[start] + area[size] / 2 - view[start] - view[size] / 2;
    return percent < 0 || !(hidden > 0)
      ? NO_SCROLL
      : Math.max(0, Math.min(100, percent + 100 * distance / hidden));
  });
  return await callPattern(container, "Scroll", "SetScrollPercent", ...percents);
}

/** Performs the action with one call on another thread, and returns its HRESULT. */
export async function act(node: Node, facts: Facts, action: Action): Promise<number> {
  switch (action.kind === "click" ? clickPattern(node, facts) : undefined) {
    case "Invoke":
      return await callPattern(node, "Invoke", "Invoke");
    case "Toggle":
      return await callPattern(node, "Toggle", "Toggle");
    case "SelectionItem":
      return await act(node, facts, { kind: "select" });
    case "ExpandCollapse":
      return await act(node, facts, { kind: "expand" });
  }
  switch (action.kind) {
    case "click":
    case "edit":
    case "scrollPages":
      return UNSUPPORTED;
    case "expand":
      return await callPattern(
        node,
        "ExpandCollapse",
        expansionOf(facts) === "expanded" ? "Collapse" : "Expand",
      );
    case "select":
      return await callPattern(node, "SelectionItem", "Select");
    case "focus":
      return await node.remote.callAsync("SetFocus");
    case "reveal": {
      const item = selfAndAncestors(node).slice(0, 2).find(({ facts }) => hasPattern(facts, "ScrollItem"));
      return await (item ? callPattern(item, "ScrollItem", "ScrollIntoView") : scrollToward(node));
    }
    case "caretToEnd":
      return await caretToEnd(node.remote);
    case "selectAll":
      return await selectAll(node.remote);
    case "selectText":
      return await selectPhrase(node.remote, action.phrase, action.occurrence);
    case "setNumber":
      return await callPattern(node, "RangeValue", "SetValue", action.value);
    case "setText": {
      using value = newString(isClassic(facts) ? action.text.replaceAll("\n", "\r\n") : action.text);
      return await callPattern(node, "Value", "SetValue", value.pointer);
    }
  }
}
