/** An element as UI Automation describes it, and functions that read more of its properties. */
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

/**
 * The properties that every cache request fetches. Values are left out, since one may be a whole document.
 */
// deno-fmt-ignore
export const CACHED = [
  "RuntimeId", "BoundingRectangle", "ControlType", "Name", "HasKeyboardFocus", "IsKeyboardFocusable", "IsEnabled",
  "AutomationId", "ClassName", "IsPassword", "NativeWindowHandle", "IsOffscreen", "FrameworkId",
  "IsExpandCollapsePatternAvailable", "IsGridPatternAvailable", "IsInvokePatternAvailable",
  "IsRangeValuePatternAvailable", "IsScrollPatternAvailable", "IsScrollItemPatternAvailable",
  "IsSelectionItemPatternAvailable", "IsSelectionPatternAvailable", "IsTablePatternAvailable",
  "IsTextPatternAvailable", "IsTogglePatternAvailable", "IsValuePatternAvailable", "ValueIsReadOnly",
  "ExpandCollapseExpandCollapseState", "WindowIsModal", "SelectionItemIsSelected", "ToggleToggleState", "AriaRole",
  "AriaProperties", "IsGridItemPatternAvailable", "IsTableItemPatternAvailable", "GridItemRow", "GridItemColumn",
  "LegacyIAccessibleState",
] as const satisfies Property[];

export type Facts = Record<typeof CACHED[number], Value>;

export interface Node {
  remote: Remote;
  facts: Facts;
  role: Role;
  parent?: Node;
  children: Node[];
  /** The popup window that the element is drawn in. */
  popup?: bigint;
  /** The element is an item of a popup. Unless it has a `popup` window, its own window draws it. */
  inEmbeddedPopup?: boolean;
  label?: string;
  /** The text of a cell, whose name may give only its position. */
  cellText?: string;
  /** The cells of a grid, by row, if the grid has no elements for its rows. The same nodes are also in `children`. */
  rows?: Node[][];
  page?: { from: number; count: number; total: number };
  lacksColumns?: boolean;
  cut?: boolean;
  /** The program refused to list the children, or some of them. */
  isRefused?: boolean;
  /** The program is expected to add children soon. */
  isLoading?: boolean;
}

/** The nodes of a window as they were read once. `references` owns the COM references of all nodes. */
export interface Tree {
  window: WindowInfo;
  root: Node;
  /** The windows of the web pages that Chromium has not described. */
  undescribedPages: Node[];
  /** The layer by which XAML closes an open popup at the next click. */
  lightDismiss?: Remote;
  references: DisposableStack;
}

/** Returns 0 for an element that is not a native window. */
export function nativeHandle({ NativeWindowHandle: handle }: Facts): bigint {
  return BigInt.asUintN(64, BigInt(Number(handle ?? 0)));
}

/** The node, then its ancestors. */
export function selfAndAncestors(node: Node): Node[] {
  return node.parent ? [node, ...selfAndAncestors(node.parent)] : [node];
}

export function hasPattern(facts: Facts, pattern: Pattern): boolean {
  return facts[`Is${pattern}PatternAvailable`] === true;
}

/** Whether the element has a state of MSAA, the API before UI Automation, which older toolkits still speak. */
export function hasLegacyState({ LegacyIAccessibleState: states }: Facts, state: number): boolean {
  return (Number(states) & state) !== 0;
}

/** Whether the system describes the element on behalf of a classic control. */
export function isClassic({ FrameworkId: framework }: Facts): boolean {
  return framework === "Win32" || framework === "WinForm";
}

export function asString(value: Value): string {
  return typeof value === "string" ? value : "";
}

export function rectOf(value: Value): Rect | undefined {
  const [x, y, width, height] = Array.isArray(value) ? value.map(Math.round) : [];
  return width > 0 && height > 0 && Number.isFinite(x + y + width + height)
    ? { x, y, width, height }
    : undefined;
}

function cachedProperty(remote: Remote, name: Property): Value {
  return unlessRefused(() =>
    takeVariant((out) => remote.call("GetCachedPropertyValueEx", PROPERTY[name], 0, out))
  );
}

export function factsOf(remote: Remote): Facts {
  return Object.fromEntries(CACHED.map((name) => [name, cachedProperty(remote, name)])) as Facts;
}

/** Reads the property from the program, and not from the cache. */
export function currentProperty(
  remote: Remote,
  name: Property,
  borrow?: (object: Deno.PointerObject) => void,
): Value {
  return unlessRefused(() =>
    takeVariant((out) => remote.call("GetCurrentPropertyValueEx", PROPERTY[name], 0, out), borrow)
  );
}

export function currentNumber(remote: Remote, name: Property): number {
  return Number(currentProperty(remote, name) ?? 0);
}

/**
 * Reads the label by a request of its own. Under Wine, a cache request that includes the label fails as a
 * whole for an element without one.
 */
export function labelOf(remote: Remote): string {
  let found: Remote | undefined;
  currentProperty(remote, "LabeledBy", (object) => {
    found = query(object, "IUIAutomationElement");
  });
  using label = found;
  return label ? asString(currentProperty(label, "Name")).trim() : "";
}

export function patternOf<P extends Pattern>(
  remote: Remote,
  name: P,
): Com<`IUIAutomation${P}Pattern`> | undefined {
  const type = `IUIAutomation${name}Pattern` as const;
  return unlessRefused(() => remote.get(type, "GetCurrentPatternAs", PATTERN[name], guid(IID[type])));
}

/** Takes ownership of the array. Each element is released when the next is requested. */
export function* elementsOf(array: Com<"IUIAutomationElementArray"> | undefined): Generator<Remote> {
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
  yield* elementsOf(unlessRefused(() => table?.get("IUIAutomationElementArray", "GetCurrentColumnHeaders")));
}
