/** Lays a snapshot out as a list of lines, and prints them. Code that needs a line's facts uses the list. */
import type { Role } from "../core/element.ts";
import { quote } from "../core/text.ts";
import { SURE_CONFIDENCE } from "../vision/ocr/doubt.ts";
import { MAX_VALUE_LENGTH, type SnapshotNode } from "./snapshot.ts";

/** What one line of a printed snapshot says. */
export interface SnapshotLine
  extends Pick<SnapshotNode, "name" | "states" | "ref" | "value" | "page" | "note"> {
  /** 0 for a window, or for the element that the snapshot was taken of. */
  depth: number;
  role: Role;
  /** The texts of a row of plain cells, which takes one line. */
  cells?: string[];
  /** OCR read the line's texts. A doubtful reading has its confidence here, in place of `true`. */
  ocr?: true | number;
}

const MAX_LINES = 2000;
const MAX_ROWS = 30;
/** States that follow from the role, and would only make the text longer. */
const UNPRINTED_STATES: ReadonlySet<string> = new Set(["checkable", "editable", "multiline"]);

function isPlainCell({ role, children, states }: SnapshotNode): boolean {
  return ["cell", "columnheader", "rowheader"].includes(role) && children.length === 0 &&
    !states.some((state) => state === "checked" || state === "collapsed" || state === "expanded");
}

/** The texts of a row of plain cells, without the empty ones at its end. */
function cellsOf({ role, children }: SnapshotNode): string[] | undefined {
  if (role !== "row" || !children.every(isPlainCell)) return undefined;
  const texts = children.map((cell) => cell.value ?? cell.name);
  return texts.slice(0, texts.findLastIndex(Boolean) + 1);
}

/** Of a long table, only the rows from the first one in view are shown. */
function shownChildren({ page, children }: SnapshotNode): Pick<SnapshotNode, "page" | "children"> {
  const rows = children.filter((child) => child.role === "row" && child.children[0]?.role !== "columnheader");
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
  function add(node: SnapshotNode, depth: number): void {
    const cells = cellsOf(node);
    if (cells?.length === 0) return;
    const { page, children } = shownChildren(node);
    lines.push({
      depth,
      role: node.role,
      name: cells ? "" : node.name,
      states: node.states.filter((state) => !UNPRINTED_STATES.has(state)),
      // A plain text gets no ref, unless OCR found it: then it may be a control.
      ref: node.role !== "text" || node.seen ? node.ref : undefined,
      value: cells || node.value === node.name ? undefined : node.value,
      cells,
      page,
      note: node.note,
      ocr: ocrMarkOf(node),
    });
    if (cells) return;
    for (const child of children) add(child, depth + 1);
  }
  for (const node of nodes) add(node, 0);
  return lines;
}

/** Quotes a text only if it could pass for a mark, a note or the border of a cell. */
function quoteIfNeeded(text: string): string {
  const quoted = quote(text, Infinity);
  return quoted === `"${text}"` && text === text.trim() && !/[[(|]/.test(text) ? text : quoted;
}

/** The role and the name, as in `button "OK"`. */
export function printElement({ role, name }: SnapshotLine): string {
  return name ? `${role} ${quote(name, MAX_VALUE_LENGTH)}` : role;
}

/** A line without its indent and its dash. */
export function printLine(line: SnapshotLine): string {
  const { page, states, ref, value, cells, note, ocr } = line;
  let text = printElement(line);
  if (page) text += ` (rows ${page.from + 1}-${page.from + page.count} of ${page.total})`;
  for (const state of states) text += ` [${state}]`;
  if (ocr !== undefined) text += ocr === true ? " [ocr]" : ` [ocr ${ocr}%]`;
  if (ref) text += ` [ref=${ref}]`;
  if (cells) text += `: ${cells.map(quoteIfNeeded).join(" | ")}`;
  else if (value) text += `: ${quoteIfNeeded(value)}`;
  return note ? `${text} (${note})` : text;
}

export function printLines(lines: SnapshotLine[]): string {
  return lines.map((line) => `${"  ".repeat(line.depth)}- ${printLine(line)}`).join("\n");
}

export function printSnapshot(nodes: SnapshotNode[]): string {
  const lines = linesOf(nodes);
  const omitted = lines.splice(MAX_LINES).length;
  const text = printLines(lines);
  if (!omitted) return text;
  return `${text}\n(${omitted} more lines are left out: take a snapshot of one part, or ask for JSON)`;
}
