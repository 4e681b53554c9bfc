/** Reaches the items of menus and drop-downs with the arrow keys, where the pointer cannot. */
import type { Deadline } from "../core/deadline.ts";
import { descendants, MENU_ITEM_ROLES, type State } from "../core/element.ts";
import { holding } from "../core/keys.ts";
import { NotYet, until } from "../core/retry.ts";
import type { Desktop } from "./desktop.ts";
import { describeElement, type Match } from "./locate.ts";
import { activate } from "./windows.ts";

interface Walk {
  first: string;
  next: string;
  /** One of these says that the item is reached. */
  arrived: State[];
  last?: string;
}

/** Every key but the first is sent only while a menu is open, and `last` only once the program shows the item reached. */
function walk(
  desktop: Desktop,
  deadline: Deadline,
  { window, element }: Match,
  { first, next, arrived, last }: Walk,
): Promise<NotYet | undefined> {
  const { driver } = desktop;
  const press = (key: string): Promise<void> => driver.input(deadline, holding([key]), window.id);
  return desktop.exclusive(deadline, async () => {
    // Its submenu is open already, and would take the keys.
    if (descendants(element).some(({ role }) => MENU_ITEM_ROLES.has(role))) return;
    const active = await activate(desktop, deadline, window);
    if (active instanceof NotYet) return active;
    await press(first);
    await until(deadline, { goal: `choose ${describeElement(element)}` }, async () => {
      await driver.tree(deadline, window);
      if (!await driver.inputGrabbed(deadline)) return new NotYet("no menu is open");
      const [now] = await driver.inspect(deadline, [element.id], { states: true });
      if (!now) return new NotYet("it has gone or changed");
      if (arrived.some((state) => now.states!.includes(state))) return;
      await press(next);
      return new NotYet("the arrow keys do not reach it");
    });
    if (last) await press(last);
  });
}

/** For an item of an open menu or list. */
export function chooseByKeys(
  desktop: Desktop,
  deadline: Deadline,
  match: Match,
): Promise<NotYet | undefined> {
  const arrived: State[] = ["selected", "focused"];
  return walk(desktop, deadline, match, { first: "Home", next: "ArrowDown", arrived, last: "Enter" });
}

/** For an item of a menu bar. */
export function openByKeys(desktop: Desktop, deadline: Deadline, match: Match): Promise<NotYet | undefined> {
  return walk(desktop, deadline, match, { first: "F10", next: "ArrowRight", arrived: ["expanded"] });
}
