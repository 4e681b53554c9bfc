/**
 * Tells from a later scene what a click did. An arrow, a check box in a cell and the buttons of a spin button
 * often have no element, and a script's click on the element around them would miss them.
 */
import { descendants, type Element, type State } from "../../../core/element.ts";
import { chainOf } from "../../../desktop/rows.ts";
import { type Hit, isBranch } from "./hit.ts";
import { findAgain, type Scene, showsPopup } from "./scene.ts";

/** A call that has the same effect as the click. */
export interface Effect {
  tool: "gui_element" | "gui_fill";
  args: Record<string, unknown>;
  element: Element;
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

function effectOnBranch({ scene, element }: Hit, after: Scene): Effect | undefined {
  const chain = chainOf(scene.root, element.id);
  const branch = element.role === "button" ? element : chain.find(({ role }) => role === "treeitem");
  if (!branch || !isBranch(branch) || !hasFlipped(branch, after, "expanded")) return undefined;
  // A button that opens a popup is no expander, and a click that has also selected a row did more than open it.
  const didMore = showsPopup(after) || !has(branch, "selected") && hasFlipped(branch, after, "selected");
  return didMore ? undefined : toggleBranch(branch);
}

function effectOnCheckBox({ element }: Hit, after: Scene): Effect | undefined {
  if (!["cell", "listitem", "treeitem", "option", "switch"].includes(element.role)) return undefined;
  const holder = [element, ...descendants(element)].find((inner) => hasFlipped(inner, after, "checked"));
  return holder && { tool: "gui_fill", args: { value: !has(holder, "checked") }, element };
}

/** Returns the call that gives a slider or a spin button the value that it has in `after`, if that is a new one. */
export function effectOnNumber({ scene, element }: Hit, after: Scene): Effect | undefined {
  if (element.role !== "slider" && element.role !== "spinbutton") return undefined;
  const now = findAgain(after, element);
  const [old, current] = [scene.details.get(element), now && after.details.get(now)];
  if (!current?.range || current.range.now === old?.range?.now) return undefined;
  return { tool: "gui_fill", args: { value: current.range.now }, element };
}

export function effectOf(hit: Hit, after: Scene): Effect | undefined {
  return effectOnBranch(hit, after) ?? effectOnCheckBox(hit, after) ?? effectOnNumber(hit, after);
}
