/** Clicks one item of a menu, drop-down or list. Such items may exist only once their popup is open. */
import type { Route } from "../core/action.ts";
import type { Deadline } from "../core/deadline.ts";
import type { WindowInfo } from "../core/driver.ts";
import { descendants, type Element } from "../core/element.ts";
import { AgentError } from "../core/errors.ts";

import { NotYet } from "../core/retry.ts";
import { describePattern, type Pattern } from "../core/target.ts";
import { nearest, quote } from "../core/text.ts";

import type { Desktop } from "./desktop.ts";
import { click } from "./click.ts";
import { chooseByKeys } from "./arrow-keys.ts";
import { type Outcome, outcomeOf } from "./outcome.ts";
import { isInView } from "./reach.ts";
import type { Match } from "./match.ts";
import { filterByText } from "./matching.ts";
import { hasNoTree, readWholeTree } from "./tree.ts";
import { readUndescribedPopups } from "./vision/popup-texts.ts";
import { readWindowByOcr } from "./vision/strategies.ts";

/**
 * Called with each item before it is clicked, and throws to refuse it. `isLast` is false if a submenu is to
 * follow.
 */
export type ItemCheck = (item: Element, isLast: boolean) => void;

export interface ItemQuery {
  goal: string;
  name: Pattern;
  /** Returns the items to choose from, given the window's tree. */
  itemsInTree(tree: Element): Element[];
  /** Returns the items to choose from, given all that OCR read in a window that has no tree. */
  itemsInOcr(elements: Element[]): Promise<Element[]>;
  /** Called once if the item is missing, to load it or to scroll to it. */
  reveal?(tree: Element): Promise<unknown>;
  /** Throws to refuse the item. */
  check(item: Element): void;
}

export type PickedItem = Element & { route?: Route };

const MAX_SUGGESTIONS = 8;
const MAX_LISTED_ITEMS = 40;
/** What OCR makes of the arrow behind an item that has a submenu. */
export const SUBMENU_ARROW = /(?<=\p{L}) ?[»›>]$/u;

/**
 * Menus and lists fill and close properly only under the pointer, so the pointer is used wherever it can be.
 */
async function clickPreferringPointer(
  desktop: Desktop,
  deadline: Deadline,
  match: Match,
): Promise<Outcome> {
  const { id, foundBy } = match.element;
  const [details] = foundBy ? [] : await desktop.driver.inspect(deadline, [id], { actions: true });
  const outcome = await click(desktop, deadline, match, {
    via: details?.positionUnknown ? undefined : "pointer",
  });
  if (!(outcome instanceof NotYet) || !await isHighlightedOutOfView(desktop, deadline, match)) return outcome;
  return outcomeOf("keyboard", await chooseByKeys(desktop, deadline, match));
}

/** If the list of a GTK 3 drop-down runs off the screen, it may highlight an option without scrolling to it. */
async function isHighlightedOutOfView(
  { driver }: Desktop,
  deadline: Deadline,
  { element }: Match,
): Promise<boolean> {
  if (element.role !== "option" || element.foundBy || !driver.inPopup(element.id)) return false;
  const [details] = await driver.inspect(deadline, [element.id], { states: true, visible: true });
  return Boolean(details?.states?.includes("selected") && !isInView(details));
}

export function openDropDown(desktop: Desktop, deadline: Deadline, match: Match): Promise<Outcome> {
  const { states, children } = match.element;
  const editable = states.includes("editable") || children.some(({ role }) => role === "textbox");
  // The middle of an editable drop-down is its field, and a click there does not open the list.
  if (editable) return click(desktop, deadline, match, { via: "accessibility" });
  return clickPreferringPointer(desktop, deadline, match);
}

function explainMissingItem(name: Pattern, items: Element[]): NotYet {
  const names = items.map((item) => item.name);
  const suggestions = typeof name === "string"
    ? nearest(name, names, MAX_SUGGESTIONS)
    : names.slice(0, MAX_SUGGESTIONS);
  return new NotYet(`there is no item ${describePattern(name)}`, {
    hint: suggestions.length
      ? `Nearest: ${suggestions.map((text) => quote(text, 80)).join(", ")}`
      : undefined,
    // A model cannot see a closed menu, so it is told the whole of a short one.
    toolHint: names.length && names.length <= MAX_LISTED_ITEMS
      ? `There are: ${names.map((text) => quote(text, 80)).join(", ")}`
      : undefined,
  });
}

/** Waits until exactly one item has the name, and clicks that item. */
export function pickItem(
  desktop: Desktop,
  deadline: Deadline,
  window: WindowInfo,
  { goal, name, itemsInTree, itemsInOcr, reveal, check }: ItemQuery,
): Promise<PickedItem> {
  let hasRevealed = false;
  async function findItems(): Promise<{ root: Element; items: Element[] }> {
    let root = await readWholeTree(desktop, deadline, window);
    if (hasNoTree(root)) {
      const elements = await readWindowByOcr(desktop, deadline, { window, element: root });
      return { root, items: await itemsInOcr(elements) };
    }
    const hasItem = (): boolean => filterByText(itemsInTree(root), name).length > 0;
    const isPaged = (): boolean => descendants(root).some(({ page }) => page);
    if (reveal && !hasItem() && isPaged()) {
      root = await readWholeTree(desktop, deadline, window, { wholeTables: true });
    }
    if (reveal && !hasItem() && !hasRevealed && itemsInTree(root).length) {
      await reveal(root);
      hasRevealed = true;
      root = await readWholeTree(desktop, deadline, window, { wholeTables: true });
    }
    const items = itemsInTree(root);
    if (hasItem()) return { root, items };
    const seen = await readUndescribedPopups(desktop, deadline, { window, element: root });
    return { root, items: seen.length ? await itemsInOcr(seen) : items };
  }
  return desktop.waitForTarget(deadline, goal, async () => {
    await desktop.pause.waitUntilOver(deadline);
    const { root, items } = await findItems();
    const matching = filterByText(
      items,
      name,
      (item) => item.foundBy ? item.name.replace(SUBMENU_ARROW, "") : item.name,
    );
    if (matching.length > 1) {
      throw new AgentError({
        goal,
        found: `${matching.length} items match ${describePattern(name)}`,
        hint: "Click one with nth.",
      });
    }
    const [item] = matching;
    if (!item) return explainMissingItem(name, items);
    check(item);
    if (item.states.includes("disabled")) return new NotYet(`${describePattern(name)} is disabled`);
    const outcome = await clickPreferringPointer(desktop, deadline, { element: item, window, root });
    return outcome instanceof NotYet ? outcome : { ...item, route: outcome.route };
  });
}
