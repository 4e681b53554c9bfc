/** Gives each element the name and the label that a person would call it by, whatever its toolkit reports. */
import {
  CONTROL_ROLES,
  descendants,
  type Element,
  FIELD_ROLES,
  MENU_ITEM_ROLES,
  type Role,
} from "../../core/element.ts";
import type { Toolkit } from "./app.ts";
import { ariaRole, ROLE } from "./constants.ts";
import { hasState, isOnPage, type Node, selfAndAncestors } from "./node.ts";

interface Context {
  toolkit: Toolkit;
  /** The accessible object behind each element id. */
  nodes: Map<string, Node>;
}

/** Roles whose content is their name. */
const NAMED_BY_CONTENT: ReadonlySet<Role> = new Set([
  ...MENU_ITEM_ROLES,
  ...[
    "button",
    "checkbox",
    "radio",
    "switch",
    "tab",
    "link",
    "option",
    "listitem",
    "treeitem",
    "heading",
    "tooltip",
  ] as const,
  ...["cell", "columnheader", "rowheader"] as const,
]);

/** A control of these roles that has no name is named by its description, which is mostly its tooltip. */
const NAMED_BY_TOOLTIP: ReadonlySet<Role> = new Set(["button", "checkbox", "radio", "switch", "tooltip"]);

const CLASS_NAME = /^([A-Z][a-z]+){2,}$/;

/** GTK 4.8 names an unnamed widget after its class, and repeats the name of a labelled widget. */
export function cleanGtk4Name(name: string, role: Role): string {
  if (name === "GtkLabel") return "";
  if (role === "text" || role === "window" || role === "dialog") return name;
  if (
    /^(Gtk|Adw)[A-Z]\w*$/.test(name) || CLASS_NAME.test(name) && ["generic", "cell", "toolbar"].includes(role)
  ) {
    return "";
  }
  if ((role === "tab" || role === "generic") && name === "Tab" || role === "tablist" && name === "Tab list") {
    return "";
  }
  if (name.length >= 400) return name;
  // The first of the two may have the mark of a mnemonic, as in "_Skip Skip".
  return /^(.+) \1:?$/s.exec(name)?.[1] ?? /^(.+) \1:?$/s.exec(name.replace("_", ""))?.[1] ?? name;
}

/** The words that an element shows through the texts inside it. */
function textIn(element: Element): string {
  const parts = descendants(element).filter(({ role, name }) => name && (role === "text" || role === "cell"));
  // GTK names the icon of a cell by the cell's text.
  return parts.filter(({ role, name }, index) => role !== "cell" || name !== parts[index - 1]?.name)
    .map(({ name }) => name).join(" ");
}

/** The first few objects with a name among these and their descendants. */
function textNodesIn(roots: Node[]): Node[] {
  return roots.flatMap((root) => [root, ...descendants(root)]).filter(({ name }) => name).slice(0, 8);
}

function isDecoration({ role, children }: Element): boolean {
  return ["generic", "text", "img", "cell"].includes(role) && children.every(isDecoration);
}

/** The only label in the node, if the node shows nothing else. */
function labelIn(node: Node): string | undefined {
  if (node.role === ROLE.label && !node.children.length) return node.name.trim() || undefined;
  return ariaRole(node.role) === "generic" && node.children.length === 1
    ? labelIn(node.children[0])
    : undefined;
}

/** The label that stands before the field, or before a bare container that starts with the field. */
function nearbyLabelOf(field: Node): string | undefined {
  for (const link of selfAndAncestors(field)) {
    if (link.neighbour) return labelIn(link.neighbour);
    const { parent } = link;
    if (
      !parent || ariaRole(parent.role) !== "generic" || (parent.readingOrder ?? parent.children)[0] !== link
    ) {
      return undefined;
    }
    if (parent.label) return parent.label;
  }
}

/** A program may name the box around a control in place of the control. */
function passNameToOnlyControl(box: Element): void {
  if (!box.name || box.role !== "generic" && box.role !== "toolbar") return;
  let inner = box;
  while (inner.children.length === 1 && (inner === box || inner.role === "generic" && !inner.name)) {
    [inner] = inner.children;
  }
  if (inner.name || !CONTROL_ROLES.has(inner.role)) return;
  inner.name = box.name;
  if (FIELD_ROLES.has(inner.role)) inner.label = box.name;
  if (box.role === "generic") box.name = "";
}

/** Labels a control by the text before it, unless its program has given it a label of its own. */
function addNearbyLabel(element: Element, node: Node, toolkit: Toolkit): void {
  const { role, name } = element;
  // Qt labels all fields of a group box by the title of that box.
  const hasGroupTitle = toolkit === "qt" && Boolean(element.label) && node.parent?.name === node.label;
  if (element.label && !hasGroupTitle || !CONTROL_ROLES.has(role)) return;
  const label = nearbyLabelOf(node);
  // Other controls often follow a text that is not about them.
  const isLabel = FIELD_ROLES.has(role) ||
    label?.endsWith(":") && (role === "button" || !name && role !== "scrollbar");
  if (!label || !isLabel) return;
  if (hasGroupTitle && name === element.label) element.name = "";
  Object.assign(element, { label, labelIsNearby: true });
}

function nameField(element: Element, node: Node, toolkit: Toolkit): void {
  const { role, children } = element;
  if (role === "combobox") {
    // GTK 3, Qt and Swing name a drop-down by its choice.
    if (toolkit !== "gtk4" && !isOnPage({ toolkit }, node)) element.name = "";
    if (toolkit === "gtk4" || node.isComposed) {
      element.children = children.filter((child) => child.role !== "button");
    }
    if (node.isComposed) {
      element.label ??= node.children.find(({ label }) => label)?.label;
      element.opaque = !children.some((child) => child.role === "textbox");
    }
  }
  // The field inside a drop-down or a spin button is a part of that control, which has the label.
  if (role === "combobox" || role === "spinbutton") {
    for (const field of descendants(element).filter((inner) => inner.role === "textbox")) {
      if (toolkit === "swing" || node.isComposed) Object.assign(field, { name: "", label: undefined });
    }
  }
  if (FIELD_ROLES.has(role) && isOnPage({ toolkit }, node)) {
    // Firefox counts a field's value as part of a label that encloses the field.
    if (element.name && element.label?.startsWith(element.name)) element.label = element.name;
    element.label ||= element.name;
    if (role !== "combobox") element.children = [];
  }
}

function nameByContent(element: Element, node: Node, { toolkit, nodes }: Context): void {
  const { role, children } = element;
  if (role === "tablist" && (toolkit === "qt" || toolkit === "swing")) element.name = "";
  if (role === "heading" || role === "text") element.name ||= node.content?.trim() ?? "";
  if (element.isDateField) element.label = element.name;
  // A cell of a text document is named by its address, and holds its text in paragraphs.
  if (role === "cell" && children.length && children.every((child) => child.role === "paragraph")) {
    element.name = children.map(({ content = "" }) => content).join("\n").trim();
  }
  if (role === "row") element.name ||= children.map((cell) => cell.name).filter(Boolean).join(" ");
  if (NAMED_BY_CONTENT.has(role)) {
    // The children of a GTK 3 tab or open expander are its content. A GTK 4 expander lists its title among them.
    const isOpenExpander = role === "button" && element.name !== "" && hasState(node, "expanded");
    const holdsContent = toolkit === "atk"
      ? role === "tab" || isOpenExpander
      : toolkit === "gtk4" && isOpenExpander;
    const isTitle = (child: Element): boolean =>
      toolkit === "gtk4" && ["", element.name].includes(child.name || textIn(child));
    const decorations = children.filter((child) => isDecoration(child) && (!holdsContent || isTitle(child)));
    if (!element.name) node.nameSources = textNodesIn(decorations.map(({ id }) => nodes.get(id)!));
    element.name ||= textIn({ ...element, children: role === "listitem" ? children : decorations });
    element.children = children.filter((child) => !decorations.includes(child));
  }
}

/** Completes the element, whose children are complete, and returns it or the element that stands in for it. */
export function withName(element: Element, node: Node, context: Context): Element {
  const { toolkit } = context;
  const { role, children } = element;
  // GTK 4 has put the label into the name already.
  if (node.label) element.label = toolkit === "gtk4" && element.name ? element.name : node.label.trim();
  if (
    role === "button" && children.length && children[0].role === "button" &&
    !(toolkit === "atk" && hasState(node, "expandable"))
  ) {
    // A GTK 4 menu button wraps the toggle that does the work.
    children[0].name ||= element.name || node.description || "";
    return { ...element, role: "generic", name: "" };
  }
  nameField(element, node, toolkit);
  nameByContent(element, node, context);
  // A web page splits a line wherever its style changes.
  if ((role === "paragraph" || role === "generic") && !element.name && node.children.length) {
    if (node.children.every((child) => child.role === ROLE.static)) {
      node.nameSources = textNodesIn(node.children);
      return {
        ...element,
        role: "text",
        name: node.children.map((child) => child.name).join("").trim(),
        children: [],
      };
    }
  }
  // Firefox names a label that encloses its field by the label's text and the field's value together.
  const enclosed = node.role === ROLE.label &&
    children.find(({ label, name }) => label ? element.name.startsWith(label) : name === element.name);
  if (enclosed) element.name = "";
  if (role === "text" && !element.name && children.length) element.role = "generic";
  addNearbyLabel(element, node, toolkit);
  element.name ||= element.label ?? "";
  if (NAMED_BY_TOOLTIP.has(role)) element.name ||= node.description?.trim() ?? "";
  if (node.parent) passNameToOnlyControl(element);
  return element;
}
