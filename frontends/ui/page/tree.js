/** A window's elements as a tree, for the mouse and the keyboard. */
import { h } from "./parts.js";

/** The selection follows the focus. `rows` are in reading order, each with its node, parent and depth. */
export function treeView(root, { onSelect, onHover, onEnter }) {
  const rows = [];
  let current;

  function addRows(node, parent) {
    const row = { node, parent, depth: parent ? parent.depth + 1 : 0 };
    const value = node.value === node.name ? undefined : node.value;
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
      h("span.twist", {
        "aria-hidden": "true",
        onclick: () => setCollapsed(row, row.item.ariaExpanded === "true"),
      }),
      h("span.role", {}, node.role),
      " ",
      node.name,
      value && h("span.hint", {}, ` = ${value}`),
    );
    row.item.style.setProperty("--depth", row.depth);
    rows.push(row);
    for (const child of node.children) addRows(child, row);
  }

  function setCollapsed({ item }, collapsed) {
    if (!item.ariaExpanded) return;
    item.ariaExpanded = String(!collapsed);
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
    for (let ancestor = row.parent; ancestor; ancestor = ancestor.parent) setCollapsed(ancestor, false);
    row.item.focus();
  }

  function onkeydown(event) {
    const visibleRows = rows.filter(({ item }) => !item.hidden);
    const index = visibleRows.indexOf(current);
    const isExpanded = current.item.ariaExpanded === "true";
    const focusRow = (row) => row?.item.focus();
    const keys = {
      ArrowDown: () => focusRow(visibleRows[index + 1]),
      ArrowUp: () => focusRow(visibleRows[index - 1]),
      ArrowRight: () => isExpanded ? focusRow(visibleRows[index + 1]) : setCollapsed(current, false),
      ArrowLeft: () => isExpanded ? setCollapsed(current, true) : focusRow(current.parent),
      Home: () => focusRow(visibleRows[0]),
      End: () => focusRow(visibleRows.at(-1)),
      Enter: onEnter,
    };
    if (!keys[event.key] || event.altKey) return;
    event.preventDefault();
    keys[event.key]();
  }

  addRows(root);
  const element = h("div.tree", {
    role: "tree",
    "aria-label": "Elements",
    onkeydown,
    onpointerleave: () => onHover(),
  });
  for (const { item } of rows) element.append(item);
  return { element, rows, reveal };
}
