/**
 * Tells from a later scene what a click did. An arrow, a check box in a cell and the buttons of a spin button
 * often have no element, and a script's click on the element around them would miss them.
 */
import { descendants, type Element, type State } from "../../../core/element.ts";
import type { Point } from "../../../core/geometry.ts";
import { chainOf } from "../../../desktop/rows.ts";
import { type Hit, isBranch } from "./hit.ts";
import { findAgain, type Scene, showsPopup } from "./scene.ts";

/** A call that has the same effect as the click. */
export interface Effect {
  tool: "gui_element" | "gui_fill";
  args: Record<string, unknown>;
  element: Element;
  /** The click did more than this call does, so the script needs both. */
  followsClick?: boolean;
}

function has(element: Element, state: State): boolean {
  return element.states.includes(state);
}

export function toggleBranch(element: Element): Effect {
  return { tool: "gui_element", args: { action: has(element, "expanded") ? "collapse" : "expand" }, element };
}

/** Whether the element is still the same record or control, and has gained or lost the state. */
function hasFlipped(element: Element, after: Scene, state: State): boolean {
  const now = findAgain(after, element);
  return now?.name === element.name && has(now, state) !== has(element, state);
}

function effectOnBranch({ scene, element }: Hit, after: Scene, { x }: Point): Effect | undefined {
  const chain = chainOf(scene.root, element.id);
  const branch = element.role === "button" ? element : chain.find(({ role }) => role === "treeitem");
  if (!branch || !isBranch(branch) || !hasFlipped(branch, after, "expanded")) return undefined;
  // A button that opens a popup is no expander.
  if (showsPopup(after)) return undefined;
  // GTK selects the first row when a click on any arrow gives the focus to its tree.
  const area = scene.details.get(branch)?.bounds;
  const isAtStart = area !== undefined && x < area.x + area.height;
  const selects = !has(branch, "selected") && hasFlipped(branch, after, "selected");
  return { ...toggleBranch(branch), followsClick: selects && !isAtStart };
}

function effectOnCheckBox({ element }: Hit, after: Scene): Effect | undefined {
  if (!["cell", "listitem", "treeitem", "option", "switch"].includes(element.role)) return undefined;
  const holder = [element, ...descendants(element)].find((inner) => hasFlipped(inner, after, "checked"));
  return holder && { tool: "gui_fill", args: { value: !has(holder, "checked") }, element };
}

/** Returns the call that gives a slider or a spin button the value that it has in `after`, if that is a new one. */
function effectOnNumber({ scene, element }: Hit, after: Scene): Effect | undefined {
  if (element.role !== "slider" && element.role !== "spinbutton") return undefined;
  const now = findAgain(after, element);
  const [old, current] = [scene.details.get(element), now && after.details.get(now)];
  if (!current?.range || current.range.now === old?.range?.now) return undefined;
  return { tool: "gui_fill", args: { value: current.range.now }, element };
}

export function effectOf(hit: Hit, after: Scene, point: Point): Effect | undefined {
  return effectOnBranch(hit, after, point) ?? effectOnCheckBox(hit, after) ?? effectOnNumber(hit, after);
}
