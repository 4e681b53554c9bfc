/** Says in few lines how the windows have changed between two looks. */
import { quote } from "../core/text.ts";
import { briefLines } from "./brief-lines.ts";
import { printElement, printLine, type SnapshotLine } from "./snapshot-lines.ts";

/** One window at one look. */
export interface SeenWindow {
  id: string;
  pid: number;
  app: string;
  title: string;
  kind: string;
  modal: boolean;
  /** The window's snapshot, whose first line is the window itself. It is missing if it was not asked for. */
  lines?: SnapshotLine[] | "unreadable";
}

export interface ScreenChanges {
  before: SeenWindow[];
  after: SeenWindow[];
}

const MAX_LINES = 100;
const MAX_GONE = 4;
const MAX_GONE_NAME = 30;
const MAX_PARENT_NAME = 40;
/** A change of these states alone is not worth a line. */
const MINOR_STATES: ReadonlySet<string> = new Set(["focused", "active", "offscreen"]);

export function linesIn({ lines }: SeenWindow): SnapshotLine[] {
  return Array.isArray(lines) ? lines : [];
}

function describeSeen({ kind, title, app, modal }: SeenWindow): string {
  return `${kind} ${quote(title, 80)} of ${quote(app).slice(1, -1)}${modal ? " [modal]" : ""}`;
}

function keyOf(line: SnapshotLine): string {
  return printLine({ ...line, states: line.states.filter((state) => !MINOR_STATES.has(state)) });
}

/** The lines of `lines` that `others` does not have, or has less often. */
function missingFrom(
  others: SnapshotLine[],
  lines: SnapshotLine[],
  key: (line: SnapshotLine) => string,
): Set<SnapshotLine> {
  const unmatched = Map.groupBy(others, key);
  return new Set(lines.filter((line) => !unmatched.get(key(line))?.pop()));
}

/** Prints the wanted lines, each below its parents. A parent is only named. */
function printWithParents(lines: SnapshotLine[], isWanted: (line: SnapshotLine) => boolean): string[] {
  const parents = new Set<SnapshotLine>();
  const path: SnapshotLine[] = [];
  for (const line of lines) {
    while (path.length && path.at(-1)!.depth >= line.depth) path.pop();
    if (isWanted(line)) path.forEach((parent) => parents.add(parent));
    path.push(line);
  }
  const shown = lines.flatMap((line): (SnapshotLine & { isWanted?: true })[] => {
    if (isWanted(line)) return [{ ...line, isWanted: true }];
    const name = line.name.length > MAX_PARENT_NAME
      ? `${line.name.slice(0, MAX_PARENT_NAME).toWellFormed()}…`
      : line.name;
    return parents.has(line) ? [{ role: line.role, name, depth: line.depth, states: [] }] : [];
  });
  return briefLines(shown).map((line) =>
    `${"isWanted" in line ? "+" : " "}${" ".repeat(line.depth)} ${printLine(line)}`
  );
}

/** The outermost elements that have gone. An element whose place another one has taken is left out. */
function outermostGone(
  before: SnapshotLine[],
  after: SnapshotLine[],
  added: Set<SnapshotLine>,
): SnapshotLine[] {
  const gone = missingFrom(after, before, (line) => line.ref ?? keyOf(line));
  const placeOf = ({ role, depth }: SnapshotLine): string => `${depth} ${role}`;
  const oldRefs = new Set(before.map(({ ref }) => ref));
  const successors = Map.groupBy([...added].filter(({ ref }) => !ref || !oldRefs.has(ref)), placeOf);
  let goneDepth = Infinity;
  return before.filter((line) => {
    if (line.depth === 0 || line.depth > goneDepth) return false;
    goneDepth = gone.has(line) ? line.depth : Infinity;
    return gone.has(line) && !successors.get(placeOf(line))?.pop();
  });
}

function isFocused({ states }: SnapshotLine): boolean {
  return states.includes("focused");
}

/** Adds the other lines of each row that has a wanted one, since a cell alone does not tell its column. */
function withWholeRows(lines: SnapshotLine[], wanted: Set<SnapshotLine>): Set<SnapshotLine> {
  const rows: SnapshotLine[][] = [];
  let row: SnapshotLine[] | undefined;
  for (const line of lines) {
    if (line.role === "row") {
      row = [line];
      rows.push(row);
    } else if (row && line.depth > row[0].depth) row.push(line);
    else row = undefined;
  }
  return new Set([...wanted, ...rows.filter((parts) => parts.some((line) => wanted.has(line))).flat()]);
}

function printWindowChanges(before: SnapshotLine[], after: SnapshotLine[]): string[] {
  const added = missingFrom(before, after, keyOf);
  const focus = after.findLast(isFocused);
  const hasMoved = focus && focus.ref !== before.findLast(isFocused)?.ref;
  const wanted = withWholeRows(after, new Set(hasMoved ? [...added, focus] : added));
  const printed = printWithParents(after, (line) => wanted.has(line));
  const gone = outermostGone(before, after, added);
  if (!gone.length) return printed;
  const names = gone.slice(0, MAX_GONE).map(({ role, name, value, cells }) => {
    const text = name || value || cells?.join(" ");
    return text ? `${role} ${quote(text, MAX_GONE_NAME)}` : role;
  });
  const more = gone.length > MAX_GONE ? `, and ${gone.length - MAX_GONE} more` : "";
  const heading = printed.length ? [] : [`  ${printElement(after[0])}`];
  return [...heading, ...printed, `-  ${names.join(", ")}${more}`];
}

function cutToLimit(lines: string[]): string[] {
  const omitted = lines.length - MAX_LINES;
  if (omitted <= 0) return lines;
  return [...lines.slice(0, MAX_LINES), `(${omitted} more lines; use gui_snapshot, best with find)`];
}

/** The windows that opened or closed, and then the new and the changed elements, topmost window first. */
export function printScreenChanges({ before, after }: ScreenChanges): string {
  const earlier = new Map(before.map((window) => [window.id, window]));
  const closed = before.filter(({ id }) => !after.some((window) => window.id === id));
  const opened = after.filter(({ id }) => !earlier.has(id));
  const elements = after.flatMap((window) => {
    const old = earlier.get(window.id);
    if (window.lines === "unreadable" || window.lines && old?.lines === "unreadable") {
      return [`(could not look at ${describeSeen(window)}; take a snapshot)`];
    }
    return window.lines ? printWindowChanges(old ? linesIn(old) : [], window.lines) : [];
  });
  const lines = [
    ...closed.map((window) => `Closed: ${describeSeen(window)}`),
    ...opened.map((window) => `Opened: ${describeSeen(window)}`),
    ...cutToLimit(elements),
  ];
  return lines.length
    ? `On screen:\n${lines.join("\n")}`
    : "On screen: no change in the windows or their elements so far.";
}

/** Shows a modal dialog, with the refs by which it can be answered. */
export function printDialog(dialog: SeenWindow): string {
  const lines = cutToLimit(printWithParents(linesIn(dialog).slice(1), () => true));
  return [`The ${describeSeen(dialog)} is open, and takes all input to its program:`, ...lines].join("\n");
}
