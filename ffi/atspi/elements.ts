/** Translates a program's accessible objects into elements, evening out what toolkits do differently. */
import {
  CONTROL_ROLES,
  descendants,
  type Element,
  FIELD_ROLES,
  MENU_ITEM_ROLES,
  type Role,
} from "../../core/element.ts";

import { ariaRole, ROLE } from "./constants.ts";
import { hasState, isOnPage, type Node, selfAndAncestors, type Tree } from "./node.ts";
import { roleOf, statesOf } from "./roles.ts";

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

/** The roles for which the state "busy" means that content is to come. On a spinner it means no such thing. */
const HOLDS_CONTENT: ReadonlySet<Role> = new Set(["document", "region", "table", "tree", "list", "listbox"]);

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

/** GTK calls every view of a tree model a tree table, also one that shows a plain list. */
function showsBranches(table: Node): boolean {
  return ariaRole(table.role) === "tree" ||
    table.role === ROLE.treeTable && table.children.some((cell) => hasState(cell, "expandable"));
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

/** Returns the root element, and the accessible object behind each element id. */
export function toElements(
  { app: { toolkit }, window, frame }: Tree,
): { root: Element; nodes: Map<string, Node> } {
  const nodes = new Map<string, Node>();

  /** These toolkits have no object for a row, so its first cell stands for it. */
  function rowOf(table: Node, cells: Node[], isTree: boolean): Element {
    const children = cells.map(convert);
    const id = `${children[0].id} row`;
    nodes.set(id, cells[0]);
    const name = children.map((cell) => cell.name).filter(Boolean).join(" ");
    const branch = children.find(({ states }) => states.includes("expanded") || states.includes("collapsed"));
    if (branch) nodes.set(id, nodes.get(branch.id)!);
    const states = (branch ?? children[0]).states.filter((state) => state !== "focused");
    const row: Element = { id, role: "row", name, states, children };
    if (cells[0].position!.row < 0) return row;
    if (roleOf(table, toolkit) === "listbox") return { ...row, role: "option", children: [] };
    if (isTree) return { ...row, role: "treeitem", secondRole: "row", level: cells[0].level };
    return table.role === ROLE.treeTable ? { ...row, secondRole: "treeitem" } : row;
  }

  function rowsOf(table: Node): Element[] {
    const reachable = new Set(table.children);
    const rows = table.rows!.map((cells) => cells.filter((cell) => reachable.has(cell)));
    if (ariaRole(table.role) === "list") return rows.flat().map(convert);
    const isTree = showsBranches(table);
    return rows.filter(({ length }) => length).map((cells) => rowOf(table, cells, isTree));
  }

  function convert(node: Node): Element {
    let role = roleOf(node, toolkit);
    if (node === frame && role !== "window") role = "dialog";
    const element: Element = {
      id: `${window.id} ${node.key ?? node.path}`,
      role,
      name: (toolkit === "gtk4" ? cleanGtk4Name(node.name, role) : node.name).replaceAll("\ufffc", "").trim(),
      states: statesOf(node, toolkit),
      children: node.rows ? rowsOf(node) : (node.readingOrder ?? node.children).map(convert),
    };
    if (node.role === ROLE.treeTable && role === "table") {
      Object.assign(
        element,
        showsBranches(node) ? { role: "tree", secondRole: "table" } : { secondRole: "tree" },
      );
    }
    if (node.position && node.position.row >= 0) element.position = node.position;
    if (node.content) element.content = node.content;
    if (node.role === ROLE.fileChooser || node.name === "GtkFileChooserWidget") element.isFileChooser = true;
    if (node.role === ROLE.dateEditor) element.isDateField = true;
    if (toolkit === "swing" && selfAndAncestors(node).some(({ isEmbedded }) => isEmbedded)) {
      element.inEmbeddedPopup = true;
    }
    nodes.set(element.id, node);
    if (node.page) element.page = node.page;
    if (node.omits) element.omits = node.omits;
    if (node.fetchesOnScroll) element.fetchesOnScroll = node.fetchesOnScroll;
    if (node.statedRows) element.statedRows = node.statedRows;
    if (node.hidesWidgets) element.hidesWidgets = true;
    if (hasState(node, "busy") && HOLDS_CONTENT.has(role)) element.busy = true;
    // Qt does not tell what a program draws into a cell, nor which widgets lie in the cells out of view.
    if (toolkit === "qt" && element.position && !element.name && !node.children.length) element.opaque = true;
    if (node.cut) element.cut = true;
    if (hasState(node, "isDefault")) element.isDefault = true;
    // GTK 4 has put the label into the name already.
    if (node.label) element.label = toolkit === "gtk4" && element.name ? element.name : node.label.trim();
    const { children } = element;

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
    if (role === "tablist" && (toolkit === "qt" || toolkit === "swing")) element.name = "";
    if (role === "heading" || role === "text") element.name ||= node.content?.trim() ?? "";
    if (element.isDateField) element.label = element.name;
    // A cell of a text document is named by its address, and holds its text in paragraphs.
    if (role === "cell" && children.length && children.every((child) => child.role === "paragraph")) {
      element.name = children.map(({ content = "" }) => content).join("\n").trim();
    }
    if (
      role === "button" && children.length && children[0].role === "button" &&
      !(toolkit === "atk" && hasState(node, "expandable"))
    ) {
      // A GTK 4 menu button wraps the toggle that does the work.
      children[0].name ||= element.name || node.description || "";
      return { ...element, role: "generic", name: "" };
    }
    if (FIELD_ROLES.has(role) && isOnPage({ toolkit }, node)) {
      // Firefox counts a field's value as part of a label that encloses the field.
      if (element.name && element.label?.startsWith(element.name)) element.label = element.name;
      element.label ||= element.name;
      if (role !== "combobox") element.children = [];
    }
    if (role === "row") element.name ||= children.map((cell) => cell.name).filter(Boolean).join(" ");
    if (NAMED_BY_CONTENT.has(role)) {
      const decorations = role === "tab" && toolkit === "atk" ? [] : children.filter(isDecoration);
      if (!element.name) node.nameSources = textNodesIn(decorations.map(({ id }) => nodes.get(id)!));
      element.name ||= textIn({ ...element, children: role === "listitem" ? children : decorations });
      element.children = children.filter((child) => !decorations.includes(child));
    }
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
    // Firefox calls a group that has no box of its own out of view, wherever its content is.
    if (role === "generic" && children.some(({ states }) => !states.includes("offscreen"))) {
      element.states = element.states.filter((state) => state !== "offscreen");
    }
    if (role === "text" && !element.name && children.length) element.role = "generic";
    const nearbyLabel = FIELD_ROLES.has(role) && !element.label && nearbyLabelOf(node);
    if (nearbyLabel) Object.assign(element, { label: nearbyLabel, labelIsNearby: true });
    element.name ||= element.label ?? "";
    if (NAMED_BY_TOOLTIP.has(role)) element.name ||= node.description?.trim() ?? "";
    if (node !== frame) passNameToOnlyControl(element);
    return element;
  }

  const root = convert(frame);
  root.name = window.title;
  return { root, nodes };
}

/** The choice that a GTK 4 drop-down shows on its button. */
export function displayedChoice(dropDown: Node): string {
  const button = dropDown.children.filter((child) => !child.popup);
  return button.flatMap((child) => descendants(child)).find((node) => ariaRole(node.role) === "text")?.name ??
    "";
}
