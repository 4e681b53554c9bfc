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
import { has, lineage, type Node, type Tree } from "./node.ts";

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

const CHECKABLE: ReadonlySet<Role> = new Set([
  "checkbox",
  "radio",
  "switch",
  "menuitemcheckbox",
  "menuitemradio",
]);

/** GTK 4.8 gives an unnamed widget its class as its name, and says a labelled one's name twice. */
export function cleanGtk4Name(name: string, role: Role): string {
  if (role === "text" || role === "window" || role === "dialog") return name;
  if (/^(Gtk|Adw)[A-Z]\w*$/.test(name) || role === "generic" && /^([A-Z][a-z]+){2,}$/.test(name)) return "";
  if ((role === "tab" || role === "generic") && name === "Tab" || role === "tablist" && name === "Tab list") {
    return "";
  }
  return name.length < 400 && /^(.+) \1:?$/s.exec(name)?.[1] || name;
}

function roleOf(node: Node): Role {
  const role = ariaRole(node.role);
  const container = node.parent && ariaRole(node.parent.role);
  if (node.role === ROLE.menu && (container === "menubar" || container === "menu")) return "menuitem";
  if (role === "menu" && container === "combobox" || role === "list" && node.popup) return "listbox";
  if (role === "menuitem" || role === "listitem") {
    if (container === "listbox" || lineage(node).some(({ role }) => role === ROLE.comboBox)) return "option";
  }
  if (node.role === ROLE.text && !has(node, "editable") && node.children.length && !has(node, "multiLine")) {
    return "generic";
  }
  return role;
}

export function statesOf(node: Node, toolkit: Toolkit): State[] {
  const role = ariaRole(node.role);
  const states: State[] = [];
  // GTK 4 sets ENABLED on nothing, and does not pass a container's insensitivity down.
  // A GTK 3 tab with a label widget of its own has no states, so its row of tabs speaks for it.
  const judges = toolkit === "gtk4"
    ? lineage(node)
    : [toolkit === "atk" && role === "tab" && node.parent || node];
  // GTK 4.8 calls nothing enabled, and LibreOffice no cell sensitive.
  if (judges.some((n) => !has(n, "sensitive") && !has(n, "enabled"))) {
    states.push("disabled");
  }
  // Qt calls its current tab focused, wherever the focus is.
  if (has(node, "focused")) states.push(toolkit === "qt" && role === "tab" ? "selected" : "focused");
  // GTK 4.8 shows a toggle button as a plain one, which is pressed while it is on.
  const toggle = node.role === ROLE.toggleButton ||
    toolkit === "gtk4" && role === "button" && has(node, "pressed");
  if (toggle && !has(node, "expandable") || has(node, "checkable") || CHECKABLE.has(role)) {
    states.push("checkable");
  }
  if (has(node, "indeterminate") && role !== "progressbar") states.push("mixed");
  else if (!has(node, "expandable") && (has(node, "checked") || toggle && has(node, "pressed"))) {
    states.push("checked");
  }
  if (has(node, "selected")) states.push("selected");
  if (has(node, "expanded")) states.push("expanded");
  else if (has(node, "expandable")) states.push("collapsed");
  if (role === "textbox" && (has(node, "readOnly") || !has(node, "editable"))) states.push("readonly");
  else if (has(node, "editable")) states.push("editable");
  if (role === "textbox" && has(node, "multiLine")) states.push("multiline");
  if (node.role === ROLE.password) states.push("password");
  if (toolkit !== "gtk4" && !has(node, "showing")) states.push("offscreen");
  return states;
}

/** The words that an element shows through the texts inside it. */
function wordsIn(element: Element): string {
  return descendants(element).filter(({ role, name }) => name && (role === "text" || role === "cell"))
    .map(({ name }) => name).join(" ");
}

function isDecoration({ role, children }: Element): boolean {
  return ["generic", "text", "img", "cell"].includes(role) && children.every(isDecoration);
}

/** Gives the elements, and the object behind each id. */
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
    if (node.cut) element.cut = true;
    // GTK 4 has put the label into the name already.
    if (node.label) element.label = toolkit === "gtk4" && element.name || node.label.trim();
    const { children } = element;

    if (role === "combobox") {
      // GTK 3 and Qt name a drop-down by its choice.
      if (toolkit === "atk" || toolkit === "qt") element.name = "";
      if (toolkit === "gtk4") element.children = children.filter((child) => child.role !== "button");
    }
    if (role === "tablist" && toolkit === "qt") element.name = "";
    if (role === "button" && children.length && children[0].role === "button") {
      // A GTK 4 menu button wraps the toggle that does the work.
      children[0].name ||= element.name || node.description || "";
      return { ...element, role: "generic", name: "" };
    }
    if (FIELD_ROLES.has(role) && toolkit === "chromium") {
      element.label ||= element.name;
      if (role !== "combobox") element.children = [];
    }
    if (role === "row") element.name ||= children.map((cell) => cell.name).filter(Boolean).join(" ");
    if (NAMED_BY_CONTENT.has(role)) {
      const own = role === "tab" && toolkit === "atk" ? [] : children.filter(isDecoration);
      element.name ||= wordsIn({ ...element, children: role === "listitem" ? children : own });
      element.children = children.filter((child) => !own.includes(child));
    }
    // A web page splits a line wherever its style changes.
    if ((role === "paragraph" || role === "generic") && !element.name && node.children.length) {
      if (node.children.every((child) => child.role === ROLE.static)) {
        return {
          ...element,
          role: "text",
          name: node.children.map((child) => child.name).join("").trim(),
          children: [],
        };
      }
    }
    if (role === "text" && !element.name && children.length) element.role = "generic";
    element.name ||= element.label || (role === "button" && node.description || "");
    return element;
  }

  const root = convert(frame);
  root.name = window.title;
  return { root, nodes };
}

/** The choice that a GTK 4 drop-down shows on its button. */
export function shownChoice(dropDown: Node): string {
  const button = dropDown.children.filter((child) => !child.popup);
  return button.flatMap((child) => descendants(child)).find((node) => ariaRole(node.role) === "text")?.name ??
    "";
}
