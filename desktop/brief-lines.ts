/** Shortens the lines of a snapshot for a model. Whatever is left out can still be named, or found with `find`. */
import type { SnapshotLine } from "./snapshot-lines.ts";

const MAX_ROWS = 12;
/** A toolbar with more buttons than this takes one line. */
const MAX_TOOLBAR_BUTTONS = 8;
const CELL_ROLES = ["cell", "columnheader", "rowheader"];

interface Branch {
  line: SnapshotLine;
  children: Branch[];
}

function branchesOf(lines: SnapshotLine[]): Branch[] {
  const roots: Branch[] = [];
  const path: Branch[] = [];
  for (const line of lines) {
    while (path.length && path.at(-1)!.line.depth >= line.depth) path.pop();
    const branch = { line, children: [] };
    (path.at(-1)?.children ?? roots).push(branch);
    path.push(branch);
  }
  return roots;
}

/** Whether a line says no more than its text. `others` are the states that do not count. */
function isPlain({ line: { states, note, ocr } }: Branch, ...others: string[]): boolean {
  return !note && !ocr && states.every((state) => state === "offscreen" || others.includes(state));
}

/** Moves the names of a menu bar's or a long toolbar's plain items into the bar's own line. */
function foldBar({ line, children }: Branch): Branch {
  const role = line.role === "menubar" ? "menuitem" : "button";
  const isFolded = (item: Branch): boolean =>
    item.line.role === role && item.line.name !== "" && !item.children.length && isPlain(item, "disabled");
  const items = children.filter(isFolded);
  // A bar without a ref stands only as the parent of items that have changed.
  if (!line.ref || items.length <= (role === "button" ? MAX_TOOLBAR_BUTTONS : 0)) return { line, children };
  const cells = items.map(({ line: { name, states } }) =>
    states.includes("disabled") ? `${name}: disabled` : name
  );
  return { line: { ...line, cells }, children: children.filter((item) => !isFolded(item)) };
}

/** Moves the texts of a row's cells into the row's own line. The controls in the cells stay. */
function foldRow({ line, children }: Branch): Branch {
  if (!children.length || !children.every((cell) => CELL_ROLES.includes(cell.line.role) && isPlain(cell))) {
    return { line, children };
  }
  const cells = children.map(({ line: { name, value } }) => value ?? name);
  const inner = children.flatMap((cell, index) =>
    cell.children.filter(({ line: { role, name } }) => role !== "text" || name !== cells[index])
  );
  return { line: { ...line, name: "", cells }, children: inner };
}

function holdsFocus({ line, children }: Branch): boolean {
  return line.states.includes("focused") || children.some(holdsFocus);
}

/** Keeps a table's first rows, and those that are selected or have the focus. */
function withFewRows({ line, children }: Branch): Branch {
  const rows = children.filter((child) => child.line.role === "row" && child.line.ref);
  const first = Math.max(0, rows.findIndex((row) => !row.line.states.includes("offscreen")));
  const dropped = new Set(rows.slice(first + MAX_ROWS).filter((row) => isPlain(row) && !holdsFocus(row)));
  if (dropped.size < 2) return { line, children };
  const note = [line.note, `${dropped.size} of these rows are left out; use gui_read, or find`].filter(
    Boolean,
  ).join("; ");
  return { line: { ...line, note }, children: children.filter((child) => !dropped.has(child)) };
}

export function briefLines(lines: SnapshotLine[]): SnapshotLine[] {
  function print(given: Branch, depth: number): SnapshotLine[] {
    const { role } = given.line;
    let branch = withFewRows(given);
    if (role === "menubar" || role === "toolbar") branch = foldBar(branch);
    if (role === "row") branch = foldRow(branch);
    return [{ ...branch.line, depth }, ...branch.children.flatMap((child) => print(child, depth + 1))];
  }
  return branchesOf(lines).flatMap((root) => print(root, root.line.depth));
}
