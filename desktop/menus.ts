/** Chooses a menu item by its path, from the menu bar or from an open context menu. */
import type { Deadline } from "../core/deadline.ts";
import type { WindowInfo } from "../core/driver.ts";
import { descendants, type Element, MENU_ITEM_ROLES } from "../core/element.ts";
import { type AgentError, hasCode, NoAnswer } from "../core/errors.ts";
import { describePattern, type Pattern } from "../core/target.ts";
import { quote } from "../core/text.ts";
import { groupIntoLines } from "../vision/scene.ts";
import type { Desktop } from "./desktop.ts";
import { filterByText } from "./matching.ts";
import type { Outcome } from "./outcome.ts";
import { type ItemCheck, type PickedItem, pickItem } from "./pick-item.ts";
import { closingMenusOnFailure } from "./popups.ts";
import { NewItems } from "./vision/new-items.ts";

/** The menu items below `root`, without those of their submenus. */
export function menuItems(root: Element | undefined): Element[] {
  if (!root) return [];
  return root.children.flatMap((child) => MENU_ITEM_ROLES.has(child.role) ? [child] : menuItems(child));
}

/** Of the elements that OCR read, returns those on the first line, where a menu bar is. */
function itemsInFirstLine({ vision }: Desktop, elements: Element[]): Element[] {
  const [line = []] = groupIntoLines(
    elements.map((element) => ({ element, box: vision.locationOf(element.id)!.box })),
  );
  return line.map(({ element }) => element);
}

/** Lets the caller of `chooseMenu` follow the choice. An `index` counts the items of the path from 0. */
export interface MenuHooks {
  check: ItemCheck;
  /** Gets each item before it is clicked, with all the items of its menu. */
  onItem?(index: number, item: Element, siblings: Element[]): void;
  /** Called while the menu is still open. Returns the name to go on with in place of a missing item, or throws. */
  replace?(index: number, siblings: Element[], failure: AgentError): Promise<string>;
}

export async function chooseMenu(
  desktop: Desktop,
  deadline: Deadline,
  window: WindowInfo,
  path: Pattern[],
  { check: checkItem, onItem, replace }: MenuHooks,
): Promise<Outcome> {
  const dialogNote = window.modal ? ` in the dialog ${quote(window.title, 80)}, which is in front` : "";
  const goal = `choose ${path.map(describePattern).join(" > ")}${dialogNote}`;
  const isInPopup = ({ id }: Element): boolean => desktop.driver.inPopup(id);
  let lastClicked: PickedItem | undefined;
  // The ids of all menu items, in the tree that was read last and in the tree before the last click.
  let latestIds = new Set<string>();
  let idsBeforeClick = new Set<string>();

  const newItems = new NewItems(desktop, deadline, window);

  function itemsInTree(tree: Element): Element[] {
    const elements = descendants(tree);
    const allItems = elements.filter(({ role }) => MENU_ITEM_ROLES.has(role));
    latestIds = new Set(allItems.map(({ id }) => id));
    let items: Element[];
    if (lastClicked) {
      items = menuItems(elements.find(({ id }) => id === lastClicked!.id));
    } else {
      // With a context menu open, the path starts there.
      const popupItems = allItems.filter(isInPopup);
      items = popupItems.length ? popupItems : menuItems(tree);
    }
    if (items.length) return items;
    // Some toolkits do not put an opened submenu under its item. Its items are then the new ones.
    return allItems.filter(({ id }) => !idsBeforeClick.has(id));
  }

  async function itemsInOcr(elements: Element[]): Promise<Element[]> {
    const opened = await newItems.among(elements);
    return lastClicked || elements.some(isInPopup) ? opened : itemsInFirstLine(desktop, elements);
  }

  async function clickItem(index: number, name: Pattern, mayReplace = true): Promise<PickedItem> {
    let siblings: Element[] = [];
    try {
      return await pickItem(desktop, deadline, window, {
        goal,
        name,
        itemsInTree: (tree) => siblings = itemsInTree(tree),
        itemsInOcr: async (elements) => siblings = await itemsInOcr(elements),
        check(item) {
          checkItem(item, index === path.length - 1);
          onItem?.(index, item, siblings);
        },
      });
    } catch (error) {
      // An item that is there, but disabled, needs no replacement.
      const isMissing = hasCode(error, "timeout") && !(error instanceof NoAnswer) &&
        !filterByText(siblings, name).length;
      if (!replace || !mayReplace || !isMissing) throw error;
      return await clickItem(index, await replace(index, siblings, error), false);
    }
  }

  async function clickItems(): Promise<void> {
    for (const [index, name] of path.entries()) {
      lastClicked = await clickItem(index, name);
      idsBeforeClick = latestIds;
      if (lastClicked.foundBy) newItems.noteClick(lastClicked);
    }
  }

  await closingMenusOnFailure(
    desktop,
    deadline,
    window,
    () => newItems.closingOnFailure(clickItems),
  );
  return { effect: "sent", route: lastClicked?.route };
}
