/** An element that a search found, and how messages name it. */
import type { WindowInfo } from "../core/driver.ts";
import type { Element } from "../core/element.ts";
import { quote } from "../core/text.ts";
import { describeWindow, type Desktop } from "./desktop.ts";

export interface Match {
  element: Element;
  window: WindowInfo;
  /** The tree of the window, as the search read it. */
  root?: Element;
  /** For a locator that ends in `rightOf` or `below`, the pixels between the element and the anchor. */
  distance?: number;
  /** The dialog that keeps input from the element. */
  blocker?: WindowInfo;
}

export function describeElement({ role, name }: Element): string {
  return name ? `${role} ${quote(name, 80)}` : role;
}

export function describeMatch({ element, window }: Match): string {
  const foundBy = element.pointedAtBy ?? element.foundBy;
  return `${describeElement(element)}${foundBy ? ` (found by ${foundBy})` : ""} in ${describeWindow(window)}`;
}

/** The ref that an error adds to an element which it suggests, if the caller can use one. */
export function refSuffix({ access, refs }: Desktop, { element, window }: Match): string {
  // The search may have read long tables whole.
  const wholeTables = true;
  const isWindow = element.role === "window" || element.role === "dialog";
  return access.readByModel && !isWindow ? ` [ref=${refs.issue(window.id, element, { wholeTables })}]` : "";
}
