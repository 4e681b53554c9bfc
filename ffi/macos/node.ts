/** One accessible object, and the facts that are read about it. */
import type { Role, State } from "../../core/element.ts";
import { overlap, type Rect } from "../../core/geometry.ts";
import { type Ax, FRAME, frameOf } from "./ax.ts";
import { asText, type Ref, type Value } from "./pool.ts";
import { ariaRole } from "./roles.ts";

export interface Facts {
  axRole: string;
  subrole: string;
  identifier: string;
  name: string;
  /** The element only displays text, which is its name. */
  isStaticText: boolean;
  states: State[];
  /** In points. */
  frame?: Rect;
  labelledBy: Value;
}

export interface Node {
  id: string;
  ref: Ref;
  role: Role;
  facts: Facts;
  parent?: Node;
  /**
   * The texts inside the node that gave it its name. They are checked again, since a table reuses its rows.
   */
  namedBy: Node[];
}

// deno-fmt-ignore
const COMMON_ATTRIBUTES = [
  "AXRole", "AXSubrole", "AXTitle", "AXDescription", "AXTitleUIElement", "AXEnabled", "AXFocused", "AXSelected",
  "AXExpanded", "AXDisclosing", "AXMenuItemMarkChar", "AXPlaceholderValue", "AXIdentifier", ...FRAME,
] as const;

/** The node and its containers, innermost first. */
export function selfAndAncestors(node?: Node): Node[] {
  const chain = [];
  for (; node; node = node.parent) chain.push(node);
  return chain;
}

export function inWebPage(node: Node): boolean {
  return selfAndAncestors(node).some(({ facts }) => facts.axRole === "AXWebArea");
}

/** Menus inside a web page are drawn in its window. */
export function isPopup({ axRole }: Facts, parent?: Node): boolean {
  if (axRole === "AXPopover") return true;
  if (parent?.facts.axRole === "AXPopUpButton" && axRole === "AXMenu") return true;
  if (parent && inWebPage(parent)) return false;
  return axRole === "AXMenu" ||
    parent?.facts.axRole === "AXComboBox" && ["AXScrollArea", "AXList"].includes(axRole);
}

/** Returns the containers that clip the node. Popups and the menu bar lie outside their window. */
export function clippingAncestors(node: Node): Node[] {
  const chain = selfAndAncestors(node);
  const outermost = chain.findIndex(({ facts, parent }) =>
    isPopup(facts, parent) || facts.axRole === "AXMenuBar" && !inWebPage(node)
  );
  return chain.slice(1, outermost < 0 ? undefined : outermost + 1).filter(({ facts, parent }) =>
    facts.axRole === "AXScrollArea" || !parent && facts.axRole !== "AXMenuBar"
  );
}

export function clipFrame(frame: Rect | undefined, clips: (Rect | undefined)[]): Rect | undefined {
  return clips.reduce((part, clip) => clip ? overlap(part, clip) : part, frame && overlap(frame, frame));
}

/** A value can be a whole document, so it is read only where it is a name or a state. */
export function readFacts(ax: Ax, ref: Ref, parent?: Node): Facts {
  const read = ax.read(ref, ...COMMON_ATTRIBUTES);
  const [axRole, subrole] = [asText(read.AXRole), asText(read.AXSubrole)];
  const role = ariaRole(axRole, subrole);
  const toggles = axRole === "AXCheckBox" || axRole === "AXRadioButton";
  const discloses = axRole === "AXDisclosureTriangle";
  const title = asText(read.AXTitle) || asText(read.AXDescription);
  const hint = asText(read.AXPlaceholderValue);
  // Tables and drop-downs display their text in fields. A field that is meant to be filled has a label or a
  // hint.
  const isBareField = axRole === "AXTextField" && !subrole && !title && !hint && !read.AXTitleUIElement &&
    !read.AXFocused;
  const isStaticText = role === "text" ||
    isBareField && !!parent && ["row", "cell", "listbox"].includes(parent.role) && !inWebPage(parent);
  const value = toggles || discloses || isStaticText ? ax.get(ref, "AXValue") : undefined;
  const mark = asText(read.AXMenuItemMarkChar);
  const editable = !isStaticText && (role === "textbox" || axRole === "AXComboBox") &&
    ax.isSettable(ref, "AXValue");
  let expanded: Value;
  if (discloses) expanded = !!value;
  // Any view may report AXExpanded as false although it cannot expand, so false counts only for a combo box.
  else if (role === "combobox" || read.AXExpanded) expanded = read.AXExpanded;
  else expanded = read.AXDisclosing || undefined;
  const folded = subrole === "AXOutlineRow" && !expanded && ax.isSettable(ref, "AXDisclosing");
  const states: Partial<Record<State, unknown>> = {
    disabled: read.AXEnabled === false,
    focused: read.AXFocused,
    checkable: toggles && role !== "tab" || mark,
    checked: toggles && role !== "tab" && Number(value) === 1 || mark && mark !== "-",
    mixed: toggles && value === 2 || mark === "-",
    selected: read.AXSelected || role === "tab" && Number(value) === 1,
    expanded,
    collapsed: expanded === false || folded,
    editable,
    readonly: role === "textbox" && !isStaticText && !editable && read.AXEnabled !== false,
    multiline: axRole === "AXTextArea",
    password: subrole === "AXSecureTextField",
  };
  const displayedText = isStaticText ? asText(value) : "";
  const placeholder = read.AXTitleUIElement ? "" : hint;
  return {
    axRole,
    subrole,
    identifier: asText(read.AXIdentifier),
    name: (displayedText || title || placeholder).trim(),
    isStaticText,
    states: (Object.keys(states) as State[]).filter((state) => states[state]),
    frame: frameOf(read),
    labelledBy: read.AXTitleUIElement,
  };
}
