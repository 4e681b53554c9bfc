/** One accessible object, and the facts that are read about it. */
import type { Role, State } from "../../core/element.ts";
import { overlap, type Rect } from "../../core/geometry.ts";
import { type Ax, FRAME, frameOf } from "./ax.ts";
import { asText, type Ref, type Value } from "./pool.ts";
import { ariaRole } from "./roles.ts";

export interface Facts {
  axRole: string;
  subrole: string;
  name: string;
  /** It only shows its name. */
  worded: boolean;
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
  /** The texts inside it that gave it its name. A table reuses its rows for other records. */
  namedBy: Node[];
}

// deno-fmt-ignore
const COMMON = [
  "AXRole", "AXSubrole", "AXTitle", "AXDescription", "AXTitleUIElement", "AXEnabled", "AXFocused", "AXSelected",
  "AXExpanded", "AXDisclosing", "AXMenuItemMarkChar", "AXPlaceholderValue", ...FRAME,
] as const;

/** The node and its containers, innermost first. */
export function lineage(node?: Node): Node[] {
  const chain = [];
  for (; node; node = node.parent) chain.push(node);
  return chain;
}

export function inWebPage(node: Node): boolean {
  return lineage(node).some(({ facts }) => facts.axRole === "AXWebArea");
}

/** Menus inside a web page are drawn in its window. */
export function isPopup({ axRole }: Facts, parent?: Node): boolean {
  if (axRole === "AXPopover") return true;
  if (parent?.facts.axRole === "AXPopUpButton" && axRole === "AXMenu") return true;
  if (parent && inWebPage(parent)) return false;
  return axRole === "AXMenu" ||
    parent?.facts.axRole === "AXComboBox" && ["AXScrollArea", "AXList"].includes(axRole);
}

/** The containers that clip it. Popups and the menu bar lie outside their window. */
export function clippers(node: Node): Node[] {
  const chain = lineage(node);
  const outermost = chain.findIndex(({ facts, parent }) =>
    isPopup(facts, parent) || facts.axRole === "AXMenuBar" && !inWebPage(node)
  );
  return chain.slice(1, outermost < 0 ? undefined : outermost + 1).filter(({ facts, parent }) =>
    !parent || facts.axRole === "AXScrollArea"
  );
}

export function clipped(frame: Rect | undefined, clips: (Rect | undefined)[]): Rect | undefined {
  return clips.reduce((part, clip) => clip ? overlap(part, clip) : part, frame && overlap(frame, frame));
}

/** A value can be a whole document, so it is asked for only where it is a name or a state. */
export function readFacts(ax: Ax, ref: Ref, parent?: Node): Facts {
  const read = ax.read(ref, ...COMMON);
  const [axRole, subrole] = [asText(read.AXRole), asText(read.AXSubrole)];
  const role = ariaRole(axRole, subrole);
  const toggles = axRole === "AXCheckBox" || axRole === "AXRadioButton";
  const discloses = axRole === "AXDisclosureTriangle";
  const title = asText(read.AXTitle) || asText(read.AXDescription);
  const hint = asText(read.AXPlaceholderValue);
  // Tables and drop-downs show their words in fields. One that is meant to be filled says what it is for.
  const bare = axRole === "AXTextField" && !subrole && !title && !hint && !read.AXTitleUIElement &&
    !read.AXFocused;
  const worded = role === "text" ||
    bare && !!parent && ["row", "cell", "listbox"].includes(parent.role) && !inWebPage(parent);
  const value = toggles || discloses || worded ? ax.get(ref, "AXValue") : undefined;
  const mark = asText(read.AXMenuItemMarkChar);
  const editable = !worded && (role === "textbox" || axRole === "AXComboBox") && ax.settable(ref, "AXValue");
  // Any view may say that it is not expanded, though it never can be.
  const expanded = discloses
    ? !!value
    : role === "combobox" || read.AXExpanded
    ? read.AXExpanded
    : read.AXDisclosing || undefined;
  const folded = subrole === "AXOutlineRow" && !expanded && ax.settable(ref, "AXDisclosing");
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
    readonly: role === "textbox" && !worded && !editable && read.AXEnabled !== false,
    multiline: axRole === "AXTextArea",
    password: subrole === "AXSecureTextField",
  };
  return {
    axRole,
    subrole,
    name: (worded && asText(value) || title || (read.AXTitleUIElement ? "" : hint)).trim(),
    worded,
    states: (Object.keys(states) as State[]).filter((state) => states[state]),
    frame: frameOf(read),
    labelledBy: read.AXTitleUIElement,
  };
}
