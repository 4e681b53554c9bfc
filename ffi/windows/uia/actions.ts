/** Acts on elements through their patterns. */
import type { Action, ActionKind, Details } from "../../../core/element.ts";
import type { Argument, Method } from "./com.ts";
import { ENUM, HRESULT } from "./constants.ts";
import {
  current,
  currentNumber,
  type Facts,
  isClassic,
  lineage,
  type Node,
  offers,
  type Pattern,
  patternOf,
} from "./node.ts";
import { boundsNow } from "./placement.ts";
import { expansionOf } from "./roles.ts";
import { newString } from "./variant.ts";

/** As a percentage, it leaves that axis alone. */
const NO_SCROLL = -1;
const UNSUPPORTED = HRESULT.UIA_E_NOTSUPPORTED;

/** The pattern that does what one click does. On an item, Invoke is a double click. */
function clickPattern({ role }: Node, facts: Facts): Pattern | undefined {
  const order: Pattern[] = ["listitem", "option", "treeitem", "row", "cell", "tab", "radio"].includes(role)
    ? ["SelectionItem"]
    : role === "combobox"
    ? ["ExpandCollapse"]
    : ["Toggle", "Invoke", "ExpandCollapse", "SelectionItem"];
  return order.find((pattern) => offers(facts, pattern));
}

export function readActions(node: Node, facts: Facts): Details {
  const click = clickPattern(node, facts);
  const able: Partial<Record<ActionKind, unknown>> = {
    click,
    focus: facts.IsKeyboardFocusable,
    expand: expansionOf(facts),
    select: offers(facts, "SelectionItem"),
    setText: offers(facts, "Value") && !facts.ValueIsReadOnly,
    setNumber: offers(facts, "RangeValue") && !current(node.remote, "RangeValueIsReadOnly"),
    caretToEnd: offers(facts, "Text"),
  };
  // Toggle raises no click, and the Invoke of other toolkits can leave a program deaf while its dialog is up.
  const directClick = click === "Invoke" && node.role === "button" && !node.popup &&
    (facts.FrameworkId === "XAML" || facts.FrameworkId === "WPF");
  return { actions: (Object.keys(able) as ActionKind[]).filter((kind) => able[kind]), directClick };
}

async function send<P extends Pattern>(
  { remote }: Node,
  name: P,
  method: Method<`IUIAutomation${P}Pattern`>,
  ...args: Argument[]
): Promise<number> {
  using pattern = patternOf(remote, name);
  return await pattern?.send(method, ...args) ?? UNSUPPORTED;
}

/** Scrolls the nearest container so that the element comes to its middle. */
async function scrollToward(node: Node): Promise<number> {
  const container = lineage(node).slice(1).find(({ facts }) => offers(facts, "Scroll"));
  const [area, view] = [boundsNow(node), container && boundsNow(container)];
  if (!container || !area || !view) return UNSUPPORTED;
  const axes = [["Horizontal", "x", "width"], ["Vertical", "y", "height"]] as const;
  const percents = axes.map(([axis, start, size]) => {
    const now = currentNumber(container.remote, `Scroll${axis}ScrollPercent`);
    const hidden = view[size] * (100 / currentNumber(container.remote, `Scroll${axis}ViewSize`) - 1);
    const distance = area[start] + area[size] / 2 - view[start] - view[size] / 2;
    return now < 0 || !(hidden > 0) ? NO_SCROLL : Math.max(0, Math.min(100, now + 100 * distance / hidden));
  });
  return await send(container, "Scroll", "SetScrollPercent", ...percents);
}

async function caretToEnd({ remote }: Node): Promise<number> {
  using pattern = patternOf(remote, "Text");
  using range = pattern?.get("IUIAutomationTextRange", "get_DocumentRange");
  range?.call(
    "MoveEndpointByRange",
    ENUM.TextPatternRangeEndpoint_Start,
    range,
    ENUM.TextPatternRangeEndpoint_End,
  );
  return await range?.send("Select") ?? UNSUPPORTED;
}

/** Makes one call, on another thread, and gives its HRESULT. */
export async function act(node: Node, facts: Facts, action: Action): Promise<number> {
  switch (action.kind === "click" ? clickPattern(node, facts) : undefined) {
    case "Invoke":
      return await send(node, "Invoke", "Invoke");
    case "Toggle":
      return await send(node, "Toggle", "Toggle");
    case "SelectionItem":
      return await act(node, facts, { kind: "select" });
    case "ExpandCollapse":
      return await act(node, facts, { kind: "expand" });
  }
  switch (action.kind) {
    case "click":
      return UNSUPPORTED;
    case "expand":
      return await send(node, "ExpandCollapse", expansionOf(facts) === "expanded" ? "Collapse" : "Expand");
    case "select":
      return await send(node, "SelectionItem", "Select");
    case "focus":
      return await node.remote.send("SetFocus");
    case "reveal": {
      const item = lineage(node).slice(0, 2).find(({ facts }) => offers(facts, "ScrollItem"));
      return await (item ? send(item, "ScrollItem", "ScrollIntoView") : scrollToward(node));
    }
    case "caretToEnd":
      return await caretToEnd(node);
    case "setNumber":
      return await send(node, "RangeValue", "SetValue", action.value);
    case "setText": {
      using value = newString(isClassic(facts) ? action.text.replaceAll("\n", "\r\n") : action.text);
      return await send(node, "Value", "SetValue", value.pointer);
    }
  }
}
