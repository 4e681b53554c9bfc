/** An element as UI Automation gives it, and the ways to ask it for more. */
import type { WindowInfo } from "../../../core/driver.ts";
import type { Role } from "../../../core/element.ts";
import type { Rect } from "../../../core/geometry.ts";
import { type Com, guid, query, unlessRefused } from "./com.ts";
import { PATTERN, PROPERTY } from "./constants.ts";
import { IID } from "./interfaces.ts";
import { takeVariant, type Value } from "./variant.ts";

export type Remote = Com<"IUIAutomationElement">;
export type Property = keyof typeof PROPERTY;
export type Pattern = keyof typeof PATTERN;

/** What every request brings. Values are not among it, as one may be a whole document. */
// deno-fmt-ignore
export const CACHED = [
  "RuntimeId", "BoundingRectangle", "ControlType", "Name", "HasKeyboardFocus", "IsKeyboardFocusable", "IsEnabled",
  "AutomationId", "ClassName", "IsPassword", "NativeWindowHandle", "IsOffscreen", "FrameworkId",
  "IsExpandCollapsePatternAvailable", "IsGridPatternAvailable", "IsInvokePatternAvailable",
  "IsRangeValuePatternAvailable", "IsScrollPatternAvailable", "IsScrollItemPatternAvailable",
  "IsSelectionItemPatternAvailable", "IsSelectionPatternAvailable", "IsTablePatternAvailable",
  "IsTextPatternAvailable", "IsTogglePatternAvailable", "IsValuePatternAvailable", "ValueIsReadOnly",
  "ExpandCollapseExpandCollapseState", "WindowIsModal", "SelectionItemIsSelected", "ToggleToggleState", "AriaRole",
  "AriaProperties",
] as const satisfies Property[];

export type Facts = Record<typeof CACHED[number], Value>;

export interface Node {
  remote: Remote;
  facts: Facts;
  role: Role;
  parent?: Node;
  children: Node[];
  /** The popup window that it is drawn in. */
  popup?: bigint;
  label?: string;
  /** What a cell shows, where its name tells only its place. */
  shown?: string;
  /** The cells of a page, where they were fetched by row and column. They are also its `children`. */
  rows?: Node[][];
  page?: { from: number; count: number; total: number };
  cut?: boolean;
}

/** One reading of a window. It owns the references of its nodes. */
export interface Tree {
  window: WindowInfo;
  root: Node;
  held: DisposableStack;
}

/** 0 for an element that is no window of its own. */
export function nativeHandle({ NativeWindowHandle: handle }: Facts): bigint {
  return BigInt.asUintN(64, BigInt(Number(handle ?? 0)));
}

/** The node, then its ancestors. */
export function lineage(node: Node): Node[] {
  return node.parent ? [node, ...lineage(node.parent)] : [node];
}

export function offers(facts: Facts, pattern: Pattern): boolean {
  return facts[`Is${pattern}PatternAvailable`] === true;
}

/** Whether the system describes it on behalf of a classic control. */
export function isClassic({ FrameworkId: framework }: Facts): boolean {
  return framework === "Win32" || framework === "WinForm";
}

export function text(value: Value): string {
  return typeof value === "string" ? value : "";
}

export function rectOf(value: Value): Rect | undefined {
  const [x, y, width, height] = Array.isArray(value) ? value.map(Math.round) : [];
  return width > 0 && height > 0 && Number.isFinite(x + y + width + height)
    ? { x, y, width, height }
    : undefined;
}

function cached(remote: Remote, name: Property): Value {
  return unlessRefused(() =>
    takeVariant((out) => remote.call("GetCachedPropertyValueEx", PROPERTY[name], 0, out))
  );
}

export function factsOf(remote: Remote): Facts {
  return Object.fromEntries(CACHED.map((name) => [name, cached(remote, name)])) as Facts;
}

/** Asks the program. */
export function current(
  remote: Remote,
  name: Property,
  borrow?: (object: Deno.PointerObject) => void,
): Value {
  return unlessRefused(() =>
    takeVariant((out) => remote.call("GetCurrentPropertyValueEx", PROPERTY[name], 0, out), borrow)
  );
}

export function currentNumber(remote: Remote, name: Property): number {
  return Number(current(remote, name) ?? 0);
}

/** Under Wine, a cache request that asks for the label fails as a whole where there is none. */
export function labelOf(remote: Remote): string {
  let found: Remote | undefined;
  current(remote, "LabeledBy", (object) => found = query(object, "IUIAutomationElement"));
  using label = found;
  return label ? text(current(label, "Name")).trim() : "";
}

export function patternOf<P extends Pattern>(
  remote: Remote,
  name: P,
): Com<`IUIAutomation${P}Pattern`> | undefined {
  const type = `IUIAutomation${name}Pattern` as const;
  return unlessRefused(() => remote.get(type, "GetCurrentPatternAs", PATTERN[name], guid(IID[type])));
}

/** Takes over the array. Each element is released when the next is asked for. */
export function* each(array: Com<"IUIAutomationElementArray"> | undefined): Generator<Remote> {
  using owned = array;
  const length = new Int32Array(1);
  owned?.call("get_Length", length);
  for (let index = 0; index < length[0]; index++) {
    using element = owned!.get("IUIAutomationElement", "GetElement", index);
    if (element) yield element;
  }
}

export function* columnHeaders(grid: Remote): Generator<Remote> {
  using table = patternOf(grid, "Table");
  yield* each(unlessRefused(() => table?.get("IUIAutomationElementArray", "GetCurrentColumnHeaders")));
}
