/** Translates a tree of nodes into elements, and gives each an id and a name. */
import type { WindowInfo } from "../../../core/driver.ts";
import { descendants, type Element, MENU_ITEM_ROLES, type Role } from "../../../core/element.ts";
import { passesEnter } from "../classic-edit.ts";
import { mayHideCheck } from "../classic-part.ts";
import { ENUM } from "./constants.ts";
import { fileDialogMarks } from "./file-dialog.ts";
import { asString, hasLegacyState, isClassic, nativeHandle, type Node, type Tree } from "./node.ts";
import { expansionOf, statesOf } from "./roles.ts";

// deno-fmt-ignore
const ITEMS: ReadonlySet<Role> = new Set([
  ...MENU_ITEM_ROLES, "tab", "option", "listitem", "treeitem", "row", "cell",
]);

// deno-fmt-ignore
const NAMED_BY_CONTENT: ReadonlySet<Role> = new Set([
  ...ITEMS, "button", "switch", "link", "heading", "columnheader", "rowheader",
]);

function isDecoration({ role, children }: Element): boolean {
  return ["generic", "text", "img"].includes(role) && children.every(isDecoration);
}

function textIn(children: Element[]): string {
  const texts = children.flatMap((child) => [child, ...descendants(child)])
    .filter(({ role, name }) => name && (role === "text" || role === "cell"));
  return texts.map(({ name }) => name).join(" ");
}

/**
 * A classic control numbers its items by position, so another item may later get the same runtime id. The key
 * of such an item includes its name.
 */
function keyOf({ facts, role }: Node): string {
  const key = `${String(facts.RuntimeId ?? "") || crypto.randomUUID()} ${facts.ControlType}`;
  return ITEMS.has(role) && isClassic(facts) ? `${key} ${asString(facts.Name)}` : key;
}

export function idOfNode(window: WindowInfo, node: Node): string {
  return `u${window.id} ${keyOf(node)}`;
}

/** The facts that only some elements have. */
function optionalFacts(node: Node): Partial<Element> {
  const { facts, role } = node;
  const isPlaced = role === "cell" && facts.IsGridItemPatternAvailable;
  const all: Partial<Record<keyof Element, unknown>> = {
    label: node.label,
    page: node.page,
    cut: node.cut,
    omits: node.lacksColumns && "columns",
    opaque: node.isRefused && !!node.parent,
    busy: node.isLoading || role === "document" && hasLegacyState(facts, ENUM.STATE_SYSTEM_BUSY),
    inEmbeddedPopup: node.inEmbeddedPopup && !node.popup,
    isDefault: role === "button" && hasLegacyState(facts, ENUM.STATE_SYSTEM_DEFAULT),
    passesEnter: role === "textbox" && nativeHandle(facts) && passesEnter(nativeHandle(facts)),
    position: isPlaced && { row: Number(facts.GridItemRow), column: Number(facts.GridItemColumn) },
  };
  return Object.fromEntries(Object.entries(all).filter(([, value]) => value));
}

export function rowOf({ role, parent }: Node): Node | undefined {
  return role === "cell" && parent?.role === "row" ? parent : undefined;
}

/** Returns the root element, and the node behind each id. `belongsToChooser` says that a file dialog owns the window. */
export function toElements(
  { window, root: top }: Tree,
  belongsToChooser: boolean,
): { root: Element; nodes: Map<string, Node> } {
  const nodes = new Map<string, Node>();
  const marks = fileDialogMarks(top, belongsToChooser);

  /** A grid has no object for a row, so the row's first cell stands for it. */
  function toRow(cells: Node[]): Element {
    const children = cells.map(convert);
    const id = `${children[0].id} row`;
    nodes.set(id, cells[0]);
    const states = children[0].states.filter((state) => state !== "focused");
    return { id, role: "row", name: textIn(children), states, children };
  }

  function childrenOf({ children, rows = [], role, facts }: Node): Element[] {
    const inRows = new Set(rows.flat());
    // A closed drop-down may list its choices, which nobody could click.
    const closed = role === "combobox" && expansionOf(facts) === "collapsed";
    return [
      ...children.filter((child) => !inRows.has(child) && (!closed || child.role === "textbox")).map(convert),
      ...rows.map(toRow),
    ];
  }

  function convert(node: Node): Element {
    const { facts, role, label } = node;
    const name = node.cellText ?? asString(facts.Name);
    const element: Element = {
      id: idOfNode(window, node),
      role,
      // A classic menu item has its shortcut after a tab.
      name: (MENU_ITEM_ROLES.has(role) ? name.split("\t")[0] : name).trim() || label || "",
      states: statesOf(facts, role, rowOf(node)?.facts),
      children: childrenOf(node),
      ...optionalFacts(node),
      ...marks.get(node),
    };
    if (isClassic(facts) && mayHideCheck(element)) element.checkUnknown = true;
    nodes.set(element.id, node);
    if (NAMED_BY_CONTENT.has(role)) {
      const decorations = role === "tab" ? [] : element.children.filter(isDecoration);
      element.name ||= textIn(role === "row" ? element.children : decorations);
      // A decoration is kept only if it has text that the name lacks.
      element.children = element.children.filter((child) =>
        !decorations.includes(child) || !element.name.includes(textIn([child]))
      );
    }
    return element;
  }

  const role = window.kind === "dialog" || top.role === "dialog" ? "dialog" : "window";
  return { root: { ...convert(top), role, name: window.title }, nodes };
}

/** Returns the native windows for which the tree has a role or some content. */
export function describedHandles({ root }: Tree): Set<bigint> {
  const described = [root, ...descendants(root)].filter((node) =>
    node.parent && node.role !== "generic" ||
    node.children.some((child) => !nativeHandle(child.facts) && child.popup === node.popup)
  );
  return new Set(described.map(({ facts }) => nativeHandle(facts)).filter(Boolean));
}
