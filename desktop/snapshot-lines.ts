/** Lays a snapshot out as a list of lines, and prints them. Code that needs a line's facts uses the list. */
import type { Role } from "../core/element.ts";
import { quote } from "../core/text.ts";
import { SURE_CONFIDENCE } from "../vision/ocr/doubt.ts";
import { MAX_VALUE_LENGTH, type SnapshotNode } from "./snapshot.ts";

/** What one line of a printed snapshot says. */
export interface SnapshotLine
  extends Pick<SnapshotNode, "name" | "states" | "ref" | "value" | "selectedText" | "page" | "note"> {
  /** 0 for a window, or for the element that the snapshot was taken of. */
  depth: number;
  role: Role;
  /** The texts of a row of plain cells, which takes one line. */
  cells?: string[];
  /** The number of a spreadsheet's row, counted from 1. */
  rowNumber?: number;
  /** OCR read the line's texts. A doubtful reading has its confidence here, in place of `true`. */
  ocr?: true | number;
}

const MAX_LINES = 2000;
const MAX_ROWS = 30;
/** States that follow from the role, and would only make the text longer. */
const UNPRINTED_STATES: ReadonlySet<string> = new Set(["checkable", "editable", "multiline"]);

export function isRow({ role, children }: SnapshotNode): boolean {
  return role === "row" || role === "treeitem" && children[0]?.role === "cell";
}

/** A row has the states of the cell with its arrow, but not those of a check box. */
function isPlainCell({ role, children, states, name, value = name }: SnapshotNode): boolean {
  const onlyRepeats = children.every((child) =>
    child.role === "paragraph" && value.includes(child.value ?? "")
  );
  return ["cell", "columnheader", "rowheader"].includes(role) && onlyRepeats && !states.includes("checked");
}

/** The texts of a row of plain cells, without the empty ones at its end. */
function cellsOf(row: SnapshotNode): string[] | undefined {
  if (!isRow(row) || !row.children.every(isPlainCell)) return undefined;
  const texts = row.children.map((cell) => cell.value ?? cell.name);
  return texts.slice(0, texts.findLastIndex(Boolean) + 1);
}

/** The line that gives the letters of a spreadsheet's columns, as far as any row has a text in them. */
function columnLine({ children }: SnapshotNode, depth: number): SnapshotLine[] {
  const width = Math.max(0, ...children.map((row) => cellsOf(row)?.length ?? 0));
  const cells = children[0].children.slice(0, width).map(({ name }) => name.replace(/\d/g, ""));
  return width ? [{ depth, role: "row", name: "", states: [], cells }] : [];
}

/** Of a long table, only the rows from the first one in view are shown. */
function shownChildren({ page, children }: SnapshotNode): Pick<SnapshotNode, "page" | "children"> {
  const rows = children.filter((child) => isRow(child) && child.children[0]?.role !== "columnheader");
  if (page || rows.length <= MAX_ROWS) return { page, children };
  const from = Math.max(0, rows.findIndex(({ states }) => !states.includes("offscreen")));
  const dropped = new Set(rows.toSpliced(from, MAX_ROWS));
  return {
    page: { from, count: rows.length - dropped.size, total: rows.length },
    children: children.filter((child) => !dropped.has(child)),
  };
}

function ocrMarkOf({ seen, confidence = 100 }: SnapshotNode): SnapshotLine["ocr"] {
  if (seen !== "OCR") return undefined;
  return confidence < SURE_CONFIDENCE ? confidence : true;
}

export function linesOf(nodes: SnapshotNode[]): SnapshotLine[] {
  const lines: SnapshotLine[] = [];
  function add(node: SnapshotNode, depth: number, inSheet = false): void {
    const allCells = cellsOf(node);
    const focusedCell = allCells && node.children.find(({ states }) => states.includes("focused"));
    if (allCells?.length === 0 && !focusedCell) return;
    // An item with one text is named by that text.
    const cells = node.role === "treeitem" && allCells?.filter(Boolean).length === 1 ? undefined : allCells;
    const { page, children } = shownChildren(node);
    const states = node.states.filter((state) =>
      !UNPRINTED_STATES.has(state) && !(inSheet && state === "selected")
    );
    lines.push({
      depth: depth + (node.level ?? 1) - 1,
      role: node.role,
      name: cells ? "" : node.name,
      states: focusedCell ? [...states, "focused"] : states,
      ...inSheet && { rowNumber: Number(node.children[0].name.replace(/\D/g, "")) },
      ...node.selectedText && { selectedText: node.selectedText },
      // A plain text gets no ref, unless OCR found it: then it may be a control.
      ref: node.role !== "text" || node.seen ? node.ref : undefined,
      value: cells || node.value === node.name ? undefined : node.value,
      cells,
      page,
      note: inSheet && focusedCell ? `the cursor is in ${focusedCell.name}` : node.note,
      ocr: ocrMarkOf(node),
    });
    if (allCells) return;
    if (node.isSheet && children.length) lines.push(...columnLine(node, depth + 1));
    for (const child of children) add(child, depth + 1, node.isSheet);
  }
  for (const node of nodes) add(node, 0);
  return lines;
}

/** Quotes a text only if it could pass for a mark, a note or the border of a cell. */
function quoteIfNeeded(text: string): string {
  const quoted = quote(text, Infinity);
  return quoted === `"${text}"` && text === text.trim() && !/[[(|]/.test(text) ? text : quoted;
}

export function printCells(cells: string[]): string {
  return cells.map(quoteIfNeeded).join(" | ");
}

/** The role and the name, as in `button "OK"`. */
export function printElement({ role, name }: SnapshotLine): string {
  return name ? `${role} ${quote(name, MAX_VALUE_LENGTH)}` : role;
}

/** A line without its indent and its dash. */
export function printLine(line: SnapshotLine): string {
  const { page, states, ref, value, cells, note, ocr } = line;
  let text = printElement(line);
  if (line.rowNumber) text += ` ${line.rowNumber}`;
  if (page) text += ` (rows ${page.from + 1}-${page.from + page.count} of ${page.total})`;
  for (const state of states) text += ` [${state}]`;
  if (ocr !== undefined) text += ocr === true ? " [ocr]" : ` [ocr ${ocr}%]`;
  if (line.selectedText) text += ` [selection=${quote(line.selectedText, 80)}]`;
  if (ref) text += ` [ref=${ref}]`;
  if (cells?.length) text += `: ${printCells(cells)}`;
  else if (value) text += `: ${quoteIfNeeded(value)}`;
  return note ? `${text} (${note})` : text;
}

export function printLines(lines: SnapshotLine[]): string {
  return lines.map((line) => `${"  ".repeat(line.depth)}- ${printLine(line)}`).join("\n");
}

export function printSnapshot(
  nodes: SnapshotNode[],
  shorten = (lines: SnapshotLine[]): SnapshotLine[] => lines,
): string {
  const lines = shorten(linesOf(nodes));
  const omitted = lines.splice(MAX_LINES).length;
  const text = printLines(lines);
  if (!omitted) return text;
  return `${text}\n(${omitted} more lines are left out: take a snapshot of one part, or ask for JSON)`;
}
