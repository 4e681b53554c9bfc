/** Tells how long an element is known to have kept its place, so that a click need not wait a frame to see it. */
import type { Deadline } from "../core/deadline.ts";
import { CONTROL_ROLES } from "../core/element.ts";
import { centre, type Rect } from "../core/geometry.ts";
import type { Desktop } from "./desktop.ts";
import type { Match } from "./match.ts";
import { chainOf } from "./rows.ts";

/** Toolkits end a transition within this time. */
const MAX_TRANSITION_MS = 500;

/** Whether input has just brought the element up, which may therefore be sliding in. */
export function mayBeSlidingIn({ shared }: Desktop, { window, element }: Match): boolean {
  const { root, at = 0 } = shared.trees.getAtLastInput(window.id) ?? {};
  if (!root || element.foundBy || root.id === element.id) return false;
  return performance.now() - at < MAX_TRANSITION_MS && !chainOf(root, element.id).length;
}

/**
 * Returns a time on the clock of `performance.now()`, or `undefined` if nothing is known. The proof is that
 * nothing has been drawn in the element's place since the last action. That proof does not hold for:
 *
 * - an element that was not in view before that action, which may not have been laid out yet;
 * - a tab, a link, a row and the like, which may show a button once the pointer is over them;
 * - a web page, whose own process handles input some time after the browser has taken it.
 */
export async function atRestSince(
  { driver, shared }: Desktop,
  deadline: Deadline,
  { window, element }: Match,
  visible: Rect | undefined,
): Promise<number | undefined> {
  const { id, role } = element;
  const earlierTree = driver.undrawnSince && shared.trees.getAtLastInput(window.id)?.root;
  if (!earlierTree || !visible || !CONTROL_ROLES.has(role) || role === "tab" || role === "link") {
    return undefined;
  }
  const chain = chainOf(earlierTree, id);
  if (!chain.length || chain[0].states.includes("offscreen") || driver.inPopup(id)) return undefined;
  if (chain.some((link) => link.role === "document")) return undefined;
  // An element that moves is drawn anew as a whole, while a neighbour's shadow reaches only its edge.
  return await driver.undrawnSince!(deadline, window.id, { ...centre(visible), width: 1, height: 1 });
}
