/** Translates a program's accessible objects into elements, evening out what toolkits do differently. */
import { descendants, type Element, type Role } from "../../core/element.ts";
import { ariaRole, ROLE } from "./constants.ts";
import { cleanGtk4Name, withName } from "./names.ts";
import { hasState, isGtk3Popover, type Node, selfAndAncestors, type Tree } from "./node.ts";
import { roleOf, statesOf } from "./roles.ts";

/** The roles for which the state "busy" means that content is to come. On a spinner it means no such thing. */
const HOLDS_CONTENT: ReadonlySet<Role> = new Set(["document", "region", "table", "tree", "list", "listbox"]);

/** GTK calls every view of a tree model a tree table, also one that shows a plain list. */
function showsBranches(table: Node): boolean {
  return ariaRole(table.role) === "tree" ||
    table.role === ROLE.treeTable && table.children.some((cell) => hasState(cell, "expandable"));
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
    if (toolkit === "swing" && hasState(node, "editable")) element.losesAstral = true;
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
    // The items of a popover's menu in GTK 3 never report a tick, and cannot be told from ordinary check boxes.
    const seemsUnticked = element.states.includes("checkable") && !element.states.includes("checked") &&
      (role === "checkbox" || role === "radio");
    if (seemsUnticked && selfAndAncestors(node).some((link) => isGtk3Popover({ toolkit }, link))) {
      element.checkUnknown = true;
    }
    // Firefox calls a group that has no box of its own out of view, wherever its content is.
    if (role === "generic" && element.children.some(({ states }) => !states.includes("offscreen"))) {
      element.states = element.states.filter((state) => state !== "offscreen");
    }
    return withName(element, node, { toolkit, nodes });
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
