/** Translates a reading into elements, and names each. */
import { descendants, type Element, MENU_ITEM_ROLES, type Role } from "../../../core/element.ts";
import { isClassic, nativeHandle, type Node, text, type Tree } from "./node.ts";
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

function wordsIn(children: Element[]): string {
  return children.flatMap((child) => [child, ...descendants(child)])
    .filter(({ role, name }) => name && (role === "text" || role === "cell")).map(({ name }) => name).join(
      " ",
    );
}

/** A classic control numbers its items by their places, so another item may come to have the same number. */
function keyOf({ facts, role }: Node): string {
  const key = `${String(facts.RuntimeId ?? "") || crypto.randomUUID()} ${facts.ControlType}`;
  return ITEMS.has(role) && isClassic(facts) ? `${key} ${text(facts.Name)}` : key;
}

export function rowOf({ role, parent }: Node): Node | undefined {
  return role === "cell" && parent?.role === "row" ? parent : undefined;
}

/** Gives the elements, and the node behind each id. */
export function toElements({ window, root: top }: Tree): { root: Element; nodes: Map<string, Node> } {
  const nodes = new Map<string, Node>();

  /** A grid gives no object for a row, so its first cell stands for it. */
  function toRow(cells: Node[]): Element {
    const children = cells.map(convert);
    const id = `${children[0].id} row`;
    nodes.set(id, cells[0]);
    const states = children[0].states.filter((state) => state !== "focused");
    return { id, role: "row", name: wordsIn(children), states, children };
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
    const { facts, role, label, page, cut } = node;
    const name = node.shown ?? text(facts.Name);
    const element: Element = {
      id: `u${window.id} ${keyOf(node)}`,
      role,
      // A classic menu item has its shortcut after a tab.
      name: (MENU_ITEM_ROLES.has(role) ? name.split("\t")[0] : name).trim() || label || "",
      states: statesOf(facts, role, rowOf(node)?.facts),
      children: childrenOf(node),
      ...label && { label },
      ...page && { page },
      ...cut && { cut },
    };
    nodes.set(element.id, node);
    if (NAMED_BY_CONTENT.has(role)) {
      const own = role === "tab" ? [] : element.children.filter(isDecoration);
      element.name ||= wordsIn(role === "row" ? element.children : own);
      // What says more than the name is kept.
      element.children = element.children.filter((child) =>
        !own.includes(child) || !element.name.includes(wordsIn([child]))
      );
    }
    return element;
  }

  const role = window.kind === "dialog" || top.role === "dialog" ? "dialog" : "window";
  return { root: { ...convert(top), role, name: window.title }, nodes };
}

/** The native windows of which more is known than that they exist. */
export function describedHandles({ root }: Tree): Set<bigint> {
  const described = [root, ...descendants(root)].filter((node) =>
    node.parent && node.role !== "generic" ||
    node.children.some((child) => !nativeHandle(child.facts) && child.popup === node.popup)
  );
  return new Set(described.map(({ facts }) => nativeHandle(facts)).filter(Boolean));
}
