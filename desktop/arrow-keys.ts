/** Reaches the items of menus and drop-downs with the arrow keys, where the pointer cannot. */
import type { Deadline } from "../core/deadline.ts";
import { descendants, MENU_ITEM_ROLES, type State } from "../core/element.ts";
import { withKeysHeld } from "../core/keys.ts";
import { NotYet, until } from "../core/retry.ts";
import type { Desktop } from "./desktop.ts";
import { rootOf } from "./identity.ts";
import { describeElement, type Match } from "./match.ts";
import { chainOf } from "./rows.ts";
import { activate } from "./windows.ts";

interface KeySequence {
  firstKey: string;
  /** How often `nextKey` is pressed before the first look at the item. */
  leastSteps?: number;
  /** Pressed again and again, until the item is reached. */
  nextKey: string;
  /** The item is reached when it has one of these states. */
  reachedStates: State[];
  lastKey?: string;
}

/**
 * Every key but the first is sent only while a menu is open, and the last key only once the program shows
 * that the item is reached.
 */
function navigateTo(
  desktop: Desktop,
  deadline: Deadline,
  { window, element }: Match,
  { firstKey, leastSteps = 0, nextKey, reachedStates, lastKey }: KeySequence,
): Promise<NotYet | undefined> {
  const { driver } = desktop;
  const press = (key: string): Promise<void> => driver.input(deadline, withKeysHeld([key]), window.id);
  return desktop.exclusive(deadline, async () => {
    // The item's submenu is open already, and would take the keys.
    if (descendants(element).some(({ role }) => MENU_ITEM_ROLES.has(role))) return;
    const activated = await activate(desktop, deadline, window);
    if (activated instanceof NotYet) return activated;
    await press(firstKey);
    for (let step = 0; step < leastSteps && await driver.inputGrabbed(deadline); step++) await press(nextKey);
    // A program may report its highlight late, and one more key would then pass the item.
    const reportsDue = deadline.child(leastSteps > 0 ? deadline.waits.focusReport : 0);
    await until(deadline, { goal: `choose ${describeElement(element)}` }, async () => {
      await driver.tree(deadline, window);
      if (!await driver.inputGrabbed(deadline)) return new NotYet("no menu is open");
      const [details] = await driver.inspect(deadline, [element.id], { states: true });
      if (!details) return new NotYet("it has gone or changed");
      if (reachedStates.some((state) => details.states!.includes(state))) return;
      if (reportsDue.expired) await press(nextKey);
      return new NotYet("the arrow keys do not reach it");
    });
    if (lastKey) await press(lastKey);
  });
}

/** Chooses an item of an open menu or list. */
export function chooseByKeys(
  desktop: Desktop,
  deadline: Deadline,
  match: Match,
): Promise<NotYet | undefined> {
  const root = rootOf(desktop, match);
  const list = root && chainOf(root, match.element.id).find(({ role }) => role === "listbox");
  const options = list
    ? descendants(list).filter(({ role, states }) => role === "option" && !states.includes("disabled"))
    : [];
  // Where an option has the focus, "selected" marks the present choice and not the highlight.
  const showsFocus = options.some(({ states }) => states.includes("focused"));
  return navigateTo(desktop, deadline, match, {
    firstKey: "Home",
    leastSteps: options.findIndex(({ id }) => id === match.element.id),
    nextKey: "ArrowDown",
    reachedStates: showsFocus ? ["focused"] : ["selected", "focused"],
    lastKey: "Enter",
  });
}

/** Opens an item of a menu bar. */
export function openByKeys(desktop: Desktop, deadline: Deadline, match: Match): Promise<NotYet | undefined> {
  return navigateTo(desktop, deadline, match, {
    firstKey: "F10",
    nextKey: "ArrowRight",
    reachedStates: ["expanded"],
  });
}
