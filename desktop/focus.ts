/** Where a window's keys go. Programs tell that late: GTK 3 first names no control, a web page the old one. */
import type { Deadline } from "../core/deadline.ts";
import type { WindowInfo } from "../core/driver.ts";
import { descendants, type Element, MENU_ITEM_ROLES } from "../core/element.ts";
import { hasCode } from "../core/errors.ts";
import { NotYet, until } from "../core/retry.ts";
import type { Desktop } from "./desktop.ts";
import { wholeTree } from "./locate.ts";

export interface Focus {
  control?: Element;
  /** All of the window. None if it has no tree. */
  elements: Element[];
}

export async function focusIn(desktop: Desktop, deadline: Deadline, window: WindowInfo): Promise<Focus> {
  const tree = await wholeTree(desktop, deadline, window);
  const elements = tree instanceof NotYet ? [] : descendants(tree);
  // An open menu takes the keys, though GTK 3 leaves the focus where it was.
  const highlighted = elements.findLast(({ id, role, states }) =>
    MENU_ITEM_ROLES.has(role) && states.includes("selected") && desktop.driver.inPopup(id)
  );
  return { elements, control: highlighted ?? elements.findLast(({ states }) => states.includes("focused")) };
}

/** Looks until `told` holds. It gives nothing if it never does, or if the window is no longer the active one. */
export async function awaitFocus(
  desktop: Desktop,
  deadline: Deadline,
  { id }: WindowInfo,
  told: (control: Element) => boolean,
): Promise<Element | undefined> {
  const end = deadline.child(deadline.waits.focusReport);
  return await until(end, { goal: "find the focus" }, async () => {
    const window = (await desktop.windows(deadline)).find((other) => other.id === id);
    if (!window?.active) return undefined;
    const { control } = await focusIn(desktop, deadline, window);
    return control && told(control) ? control : new NotYet("the program has not reported where the focus is");
  }).catch((error) => {
    if (!hasCode(error, "timeout") && !hasCode(error, "gone")) throw error;
    return undefined;
  });
}

/** Makes each Tab of one action end only when its program has told where the focus went. */
export class Tabs {
  /** The focus is in a text area that takes tabs as text. */
  #kept = false;

  constructor(private readonly desktop: Desktop, private readonly deadline: Deadline) {}

  /** `send` sends the Tab. `sent` says from its result whether it did. */
  async follow<T>(window: WindowInfo, send: () => Promise<T>, sent = (_: T): boolean => true): Promise<T> {
    if (this.#kept) return await send();
    const { control: before, elements } = await focusIn(this.desktop, this.deadline, window);
    const result = await send();
    if (!elements.length || !sent(result)) return result;
    const takesText = before?.role === "terminal" || !!before?.states.includes("multiline");
    // A page's text area may pass a Tab on, which only time tells.
    const stays = takesText &&
      !elements.some((page) => page.role === "document" && descendants(page).includes(before!));
    const now = await awaitFocus(this.desktop, this.deadline, window, ({ id }) => stays || id !== before?.id);
    this.#kept = takesText && (!now || now.id === before!.id);
    return result;
  }
}
