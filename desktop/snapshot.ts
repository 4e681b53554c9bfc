/** A snapshot in three stages: build the useful elements, read their details, print them. */
import { type Context, NoAnswer, timeLeft, within } from "../core/deadline.ts";
import type { Reading, WindowInfo } from "../core/driver.ts";
import {
  descendants,
  type Details,
  type Element,
  FIELD_ROLES,
  type Role,
  type State,
} from "../core/element.ts";
import type { Rect } from "../core/geometry.ts";
import { plainName } from "../core/target.ts";
import { quote } from "../core/text.ts";
import type { Desktop } from "./desktop.ts";
import { withSight } from "./vision/ocr-tree.ts";
import { isBlind } from "./vision/search-regions.ts";

export interface SnapshotNode {
  role: Role;
  name: string;
  states: (State | "active" | "modal" | "minimized")[];
  ref?: string;
  value?: string;
  bounds?: Rect;
  /** The rows in `children`, counted from 0, where those are not all. */
  page?: Element["page"];
  seen?: Element["seen"];
  /** What is left out, and why. */
  note?: string;
  children: SnapshotNode[];
}

const VALUE_CHARACTERS = 500;
const MAX_LINES = 2000;
const MAX_ROWS = 30;
/** The share of the time that reading the trees may take; the rest is for values. */
const TREE_SHARE = 0.75;
const LATE = "its content is left out: the program did not answer in time";
const WITH_VALUE: ReadonlySet<Role> = new Set([
  ...FIELD_ROLES,
  ...["progressbar", "meter", "terminal", "cell", "paragraph"] as const,
]);
const UNSAID: ReadonlySet<string> = new Set(["checkable", "editable", "multiline"]);

function isUseful({ role, name, page, cut, children }: Element): boolean {
  if (page || cut) return true;
  if (role === "scrollbar" || role === "separator") return false;
  if (role === "paragraph") return !children.length;
  return name !== "" || !["generic", "text", "img", "group", "region", "form"].includes(role);
}

/** The useful elements below one, without the labels that only repeat the name of the field after them. */
export function prune(element: Element): Element[] {
  const kept = element.children.flatMap((child) =>
    isUseful(child) ? [{ ...child, children: prune(child) }] : prune(child)
  );
  return kept.filter(({ role, name }, index) =>
    role !== "text" || !kept[index + 1]?.label || plainName(kept[index + 1].name) !== plainName(name)
  );
}

interface Part {
  root?: Element;
  /** Every element gets its bounds. */
  full?: boolean;
}

interface Content extends Reading {
  root: Element;
  details: Map<Element, Details | undefined>;
  note?: string;
}

async function contentOf(
  desktop: Desktop,
  context: Context,
  window: WindowInfo,
  part: Part,
): Promise<Content> {
  const brief = within(context, timeLeft(context) * TREE_SHARE);
  const { tree, note } = await withSight(desktop, brief, window, part.root);
  const root = { ...tree, children: prune(tree) };
  const all = [root, ...descendants(root)];
  const asked = all.filter((element) => !isBlind(element) && (part.full || WITH_VALUE.has(element.role)));
  const answers = await desktop.driver.inspect(context, asked.map(({ id }) => id), {
    value: VALUE_CHARACTERS,
    bounds: part.full,
  }).catch((error) => {
    if (!(error instanceof NoAnswer)) throw error;
  });
  return {
    root,
    details: new Map(asked.map((element, index) => [element, answers?.[index]])),
    note: note ?? (answers ? undefined : "values are left out: the program did not answer in time"),
    whole: !!answers && !note && !all.some(({ cut }) => cut),
  };
}

export async function snapshotOf(
  desktop: Desktop,
  context: Context,
  window: WindowInfo,
  options: Part,
): Promise<SnapshotNode> {
  const { driver, refs } = desktop;
  const windowStates = (["active", "modal", "minimized"] as const).filter((state) => window[state]);
  const read = (): Promise<Content> => contentOf(desktop, context, window, options);
  const { root, details, note } =
    await (options.root || !driver.steady
      ? read()
      : driver.steady(context, window, options.full ? "full" : "brief", read));
  function convert(element: Element): SnapshotNode {
    const { role, name, states, page, cut, seen, children } = element;
    const { value, valueCut, bounds } = details.get(element) ?? {};
    const note = cut ? LATE : valueCut ? "its value is cut; read it for the whole" : undefined;
    const ref = element === root && !options.root ? undefined : refs.issue(window.id, element);
    return { role, name, states, ref, value, bounds, page, seen, note, children: children.map(convert) };
  }
  const snapshot = convert(root);
  if (!options.root) snapshot.states = windowStates;
  if (isBlind(root)) snapshot.bounds = window.bounds;
  snapshot.note ??= note;
  return snapshot;
}

function bare(text: string): string {
  const quoted = quote(text, Infinity);
  return quoted === `"${text}"` && text === text.trim() && !/[[(|]/.test(text) ? text : quoted;
}

/** A row of plain cells takes one line. */
function cellsOf({ role, children }: SnapshotNode): string[] | undefined {
  const plain = (cell: SnapshotNode): boolean =>
    ["cell", "columnheader", "rowheader"].includes(cell.role) && !cell.children.length &&
    !cell.states.some((s) => s === "checked" || s === "collapsed" || s === "expanded");
  if (role !== "row" || !children.every(plain)) return undefined;
  const texts = children.map((cell) => cell.value ?? cell.name);
  return texts.slice(0, texts.findLastIndex(Boolean) + 1);
}

function linesOf(node: SnapshotNode, indent: string, lines: string[]): void {
  const cells = cellsOf(node);
  if (cells?.length === 0) return;
  let { page, children } = node;
  const rows = children.filter(({ role, children }) =>
    role === "row" && children[0]?.role !== "columnheader"
  );
  if (!page && rows.length > MAX_ROWS) {
    const from = Math.max(0, rows.findIndex(({ states }) => !states.includes("offscreen")));
    const dropped = new Set(rows.toSpliced(from, MAX_ROWS));
    page = { from, count: rows.length - dropped.size, total: rows.length };
    children = children.filter((child) => !dropped.has(child));
  }
  const head = [
    node.role,
    node.name && !cells && quote(node.name, VALUE_CHARACTERS),
    page && `(rows ${page.from + 1}-${page.from + page.count} of ${page.total})`,
    ...node.states.filter((state) => !UNSAID.has(state)).map((state) => `[${state}]`),
    node.ref && (node.role !== "text" || node.seen) && `[ref=${node.ref}]`,
  ].filter(Boolean).join(" ");
  const value = cells?.map(bare).join(" | ") ??
    (node.value && node.value !== node.name ? bare(node.value) : "");
  lines.push(`${indent}- ${head}${value && `: ${value}`}${node.note ? ` (${node.note})` : ""}`);
  if (!cells) { for (const child of children) linesOf(child, `${indent}  `, lines); }
}

export function printSnapshot(nodes: SnapshotNode[]): string {
  const lines: string[] = [];
  for (const node of nodes) linesOf(node, "", lines);
  const rest = lines.splice(MAX_LINES).length;
  if (rest) lines.push(`(${rest} more lines are left out: take a snapshot of one part, or ask for JSON)`);
  return lines.join("\n");
}
