/** Finds the items of open menus and drop-downs that a program lists in its window, and not in their popup. */
import type { WindowInfo } from "../../../core/driver.ts";
import { descendants, MENU_ITEM_ROLES } from "../../../core/element.ts";
import { overlap, sameRect } from "../../../core/geometry.ts";
import { handleOf } from "../handles.ts";
import { type Node, rectOf, selfAndAncestors, type Tree } from "./node.ts";
import { expansionOf } from "./roles.ts";
import { isPopupContainer } from "./toolkits.ts";

function opensPopup({ role, facts }: Node): boolean {
  if (isPopupContainer(facts)) return !facts.WindowIsModal;
  return (role === "combobox" || role === "menuitem") && expansionOf(facts) === "expanded";
}

/** Notes for each such item the popup window that it lies in, or else that the window itself draws it. */
export function placePopupItems(root: Node, popups: WindowInfo[]): void {
  for (const node of descendants(root)) {
    if (node.popup || !MENU_ITEM_ROLES.has(node.role) && node.role !== "option") continue;
    const openers = selfAndAncestors(node).slice(1).filter(opensPopup);
    const area = rectOf(node.facts.BoundingRectangle);
    if (!openers.length || !area) continue;
    const popup = popups.find(({ outer, tooltip }) => !tooltip && sameRect(overlap(area, outer), area));
    // An option that is scrolled out of view lies in the same popup as the other options.
    const handle = popup ? handleOf(popup.id) : undefined;
    if (handle) {
      for (const item of node.parent!.children) if (item.role === node.role) item.popup ??= handle;
    }
    node.inEmbeddedPopup = openers.some(({ facts }) => isPopupContainer(facts));
  }
}

/** Whether a menu of the window is open in a popup window, or XAML would take the next click to close a popup. */
export function hasOpenMenu({ root, lightDismiss }: Tree): boolean {
  return !!lightDismiss || descendants(root).some(({ role, popup }) => popup && MENU_ITEM_ROLES.has(role));
}
