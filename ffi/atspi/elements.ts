/** Translates a program's accessible objects into elements, evening out what toolkits do differently. */
import {
  descendants,
  type Element,
  FIELD_ROLES,
  MENU_ITEM_ROLES,
  type Role,
  type State,
} from "../../core/element.ts";
import type { Toolkit } from "./app.ts";
import { ariaRole, ROLE } from "./constants.ts";
import { hasState, isOnPage, type Node, selfAndAncestors, type Tree } from "./node.ts";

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
  ] as const,
  ...["cell", "columnheader", "rowheader"] as const,
]);

/** The roles for which the state "busy" means that content is to come. On a spinner it means no such thing. */
const HOLDS_CONTENT: ReadonlySet<Role> = new Set(["document", "region", "table", "tree", "list", "listbox"]);

const CHECKABLE: ReadonlySet<Role> = new Set([
  "checkbox",
  "radio",
  "switch",
  "menuitemcheckbox",
  "menuitemradio",
]);

/** GTK 4.8 names an unnamed widget after its class, and repeats the name of a labelled widget. */
export function cleanGtk4Name(name: string, role: Role): string {
  if (role === "text" || role === "window" || role === "dialog") return name;
  if (/^(Gtk|Adw)[A-Z]\w*$/.test(name) || role === "generic" && /^([A-Z][a-z]+){2,}$/.test(name)) return "";
  if ((role === "tab" || role === "generic") && name === "Tab" || role === "tablist" && name === "Tab list") {
    return "";
  }
  if (name.length >= 400) return name;
  return /^(.+) \1:?$/s.exec(name)?.[1] ?? name;
}

function roleOf(node: Node): Role {
  const role = ariaRole(node.role);
  const container = node.parent && ariaRole(node.parent.role);
  if (node.role === ROLE.menu && (container === "menubar" || container === "menu")) return "menuitem";
  if (role === "menu" && container === "combobox" || role === "list" && node.popup) return "listbox";
  if (role === "menuitem" || role === "listitem") {
    if (container === "listbox" || selfAndAncestors(node).some(({ role }) => role === ROLE.comboBox)) {
      return "option";
    }
  }
  if (
    node.role === ROLE.text && !hasState(node, "editable") && node.children.length &&
    !hasState(node, "multiLine")
  ) {
    return "generic";
  }
  return role;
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
  // Qt calls its current tab focused, wherever the focus is.
  if (hasState(node, "focused")) states.push(toolkit === "qt" && role === "tab" ? "selected" : "focused");
  // GTK 4.8 shows a toggle button as a plain one, which is pressed while it is on.
  const toggle = node.role === ROLE.toggleButton ||
    toolkit === "gtk4" && role === "button" && hasState(node, "pressed");
  if (toggle && !hasState(node, "expandable") || hasState(node, "checkable") || CHECKABLE.has(role)) {
    states.push("checkable");
  }
  if (hasState(node, "indeterminate") && role !== "progressbar") states.push("mixed");
  else if (
    !hasState(node, "expandable") && (hasState(node, "checked") || toggle && hasState(node, "pressed"))
  ) {
    states.push("checked");
  }
  if (hasState(node, "selected")) states.push("selected");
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

/** The words that an element shows through the texts inside it. */
function textIn(element: Element): string {
  return descendants(element).filter(({ role, name }) => name && (role === "text" || role === "cell"))
    .map(({ name }) => name).join(" ");
}

/** The first few objects with a name among these and their descendants. */
function textNodesIn(roots: Node[]): Node[] {
  return roots.flatMap((root) => [root, ...descendants(root)]).filter(({ name }) => name).slice(0, 8);
}

function isDecoration({ role, children }: Element): boolean {
  return ["generic", "text", "img", "cell"].includes(role) && children.every(isDecoration);
}

/** Returns the root element, and the accessible object behind each element id. */
export function toElements(
  { app: { toolkit }, window, frame }: Tree,
): { root: Element; nodes: Map<string, Node> } {
  const nodes = new Map<string, Node>();

  function rowsOf(table: Node): Element[] {
    const reachable = new Set(table.children);
    return table.rows!.map((cells) => cells.filter((cell) => reachable.has(cell))).flatMap((cells) => {
      const children = cells.map(convert);
      if (!cells.length || ariaRole(table.role) === "list") return children;
      // These toolkits have no object for a row, so its first cell stands for it.
      const id = `${children[0].id} row`;
      nodes.set(id, cells[0]);
      const name = children.map((cell) => cell.name).filter(Boolean).join(" ");
      return {
        id,
        role: "row" as const,
        name,
        states: children[0].states.filter((s) => s !== "focused"),
        children,
      };
    });
  }

  function convert(node: Node): Element {
    const role = node === frame && roleOf(node) !== "window" ? "dialog" : roleOf(node);
    const element: Element = {
      id: `${window.id} ${node.path}`,
      role,
      name: (toolkit === "gtk4" ? cleanGtk4Name(node.name, role) : node.name).replaceAll("\ufffc", "").trim(),
      states: statesOf(node, toolkit),
      children: node.rows ? rowsOf(node) : node.children.map(convert),
    };
    nodes.set(element.id, node);
    if (node.page) element.page = node.page;
    if (node.omits) element.omits = node.omits;
    if (node.fetchesOnScroll) element.fetchesOnScroll = node.fetchesOnScroll;
    if (hasState(node, "busy") && HOLDS_CONTENT.has(role)) element.busy = true;
    // Qt offers no way to the widget that a program has put into a cell.
    if (toolkit === "qt" && node.parent?.rows && role !== "columnheader" && !element.name) {
      element.opaque = true;
    }
    if (node.cut) element.cut = true;
    if (hasState(node, "isDefault")) element.isDefault = true;
    // GTK 4 has put the label into the name already.
    if (node.label) element.label = toolkit === "gtk4" && element.name ? element.name : node.label.trim();
    const { children } = element;

    if (role === "combobox") {
      // GTK 3 and Qt name a drop-down by its choice.
      if (toolkit === "qt" || toolkit === "atk" && !isOnPage({ toolkit }, node)) element.name = "";
      if (toolkit === "gtk4") element.children = children.filter((child) => child.role !== "button");
    }
    if (role === "tablist" && toolkit === "qt") element.name = "";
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
    if (role === "text" && !element.name && children.length) element.role = "generic";
    element.name ||= element.label ?? "";
    if (role === "button") element.name ||= node.description ?? "";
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
