/** A window's elements as a tree, for the mouse and the keyboard. */
import { h } from "./parts.js";

/** The selection follows the focus. `rows` are in reading order, each with its node, parent and depth. */
export function treeView(root, { onSelect, onHover, onEnter }) {
  const rows = [];
  let current;

  function add(node, parent) {
    const row = { node, parent, depth: parent ? parent.depth + 1 : 0 };
    const value = node.value !== node.name && node.value;
    row.item = h(
      "div",
      {
        role: "treeitem",
        tabindex: parent ? -1 : 0,
        "aria-level": row.depth + 1,
        "aria-selected": "false",
        "aria-expanded": node.children.length ? "true" : undefined,
        onfocus: () => select(row),
        onpointerenter: () => onHover(node),
      },
      h("span.twist", { "aria-hidden": "true", onclick: () => fold(row, row.item.ariaExpanded === "true") }),
      h("span.role", {}, node.role),
      " ",
      node.name,
      value && h("span.hint", {}, ` = ${value}`),
    );
    row.item.style.setProperty("--depth", row.depth);
    rows.push(row);
    for (const child of node.children) add(child, row);
  }

  function fold({ item }, shut) {
    if (!item.ariaExpanded) return;
    item.ariaExpanded = String(!shut);
    for (const { item, parent } of rows.slice(1)) {
      item.hidden = parent.item.hidden || parent.item.ariaExpanded === "false";
    }
  }

  function select(row) {
    if (row === current) return;
    Object.assign((current ?? rows[0]).item, { tabIndex: -1, ariaSelected: "false" });
    Object.assign(row.item, { tabIndex: 0, ariaSelected: "true" });
    current = row;
    onSelect(row.node);
  }

  function reveal(row) {
    for (let above = row.parent; above; above = above.parent) fold(above, false);
    row.item.focus();
  }

  function onkeydown(event) {
    const shown = rows.filter(({ item }) => !item.hidden);
    const [at, open] = [shown.indexOf(current), current.item.ariaExpanded];
    const go = (row) => row?.item.focus();
    const keys = {
      ArrowDown: () => go(shown[at + 1]),
      ArrowUp: () => go(shown[at - 1]),
      ArrowRight: () => open === "true" ? go(shown[at + 1]) : fold(current, false),
      ArrowLeft: () => open === "true" ? fold(current, true) : go(current.parent),
      Home: () => go(shown[0]),
      End: () => go(shown.at(-1)),
      Enter: onEnter,
    };
    if (!keys[event.key] || event.altKey) return;
    event.preventDefault();
    keys[event.key]();
  }

  add(root);
  const element = h("div.tree", {
    role: "tree",
    "aria-label": "Elements",
    onkeydown,
    onpointerleave: () => onHover(),
  });
  for (const { item } of rows) element.append(item);
  return { element, rows, reveal };
}
