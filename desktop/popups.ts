/** Keeps open menus and drop-downs from swallowing input, and closes those that an action leaves behind. */
import { Deadline } from "../core/deadline.ts";
import type { WindowInfo } from "../core/driver.ts";
import { descendants, type Element } from "../core/element.ts";
import { succeedsInTime } from "../core/errors.ts";
import { withKeysHeld } from "../core/keys.ts";
import { NotYet, until } from "../core/retry.ts";
import type { Desktop } from "./desktop.ts";
import type { Match } from "./match.ts";
import { readTree } from "./tree.ts";

const MAX_MENU_DEPTH = 8;

function isMenu({ kind, tooltip }: WindowInfo): boolean {
  return kind === "popup" && !tooltip;
}

function menuInTheWay(): NotYet {
  return new NotYet("an open menu or drop-down takes all input", { hint: "Close it with Escape." });
}

/** Returns the menus and drop-downs that are open, topmost first, if one of them takes all input. */
export async function findOpenPopups(
  { driver }: Desktop,
  deadline: Deadline,
  allWindows: WindowInfo[],
): Promise<WindowInfo[]> {
  const popups = allWindows.filter(isMenu);
  return popups.length && await driver.inputGrabbed(deadline) ? popups : [];
}

/** Checks that no open menu would swallow the input. A menu of the process `allowedPid` may be open. */
export async function checkNoOpenMenu(
  desktop: Desktop,
  deadline: Deadline,
  allWindows: WindowInfo[],
  allowedPid?: number,
): Promise<NotYet | undefined> {
  if (allWindows.some((window) => isMenu(window) && window.pid === allowedPid)) return undefined;
  const popups = await findOpenPopups(desktop, deadline, allWindows);
  return popups.length ? menuInTheWay() : undefined;
}

/**
 * Presses Escape, which an open popup takes wherever the focus is, and returns whether the popup then closed.
 * A program may close it well after it has received the key. A second Escape meanwhile would reach the window
 * behind the popup, and cancel a dialog. The caller must hold the input lock.
 */
export async function pressEscapeInPopup(
  desktop: Desktop,
  deadline: Deadline,
  { id, pid }: WindowInfo,
): Promise<boolean> {
  const owners = (await desktop.windows(deadline)).filter((window) =>
    window.pid === pid && window.kind !== "popup"
  );
  const owner = owners.find(({ active }) => active) ?? owners[0];
  await desktop.driver.input(deadline, withKeysHeld(["Escape"]), owner?.id);
  return await succeedsInTime(
    until(deadline.child(deadline.waits.closePopup), { goal: "close the popup" }, async () => {
      const windows = await desktop.windows(deadline);
      if (windows.some((window) => window.id === id)) return new NotYet("it stays open");
    }),
  );
}

async function findOwnPopup(
  desktop: Desktop,
  deadline: Deadline,
  window: WindowInfo,
): Promise<WindowInfo | undefined> {
  const ownWindows = (await desktop.windows(deadline)).filter(({ pid }) => pid === window.pid);
  return (await findOpenPopups(desktop, deadline, ownWindows))[0];
}

/**
 * Closes a list of suggestions that typing has opened in the window's program, as the first click of a person
 * would close it. Returns `NotYet` if there was one.
 */
export async function closeSuggestions(
  desktop: Desktop,
  deadline: Deadline,
  window: WindowInfo,
): Promise<NotYet | undefined> {
  if (desktop.shared.suggestions.typedInto?.pid !== window.pid) return undefined;
  const popup = await findOwnPopup(desktop, deadline, window);
  if (!popup) return undefined;
  deadline.log("closing the list of suggestions");
  const closed = await desktop.exclusive(deadline, () => pressEscapeInPopup(desktop, deadline, popup));
  return closed ? new NotYet("a list of suggestions was open") : menuInTheWay();
}

/**
 * Checks that no menu of the element's own program would take keys that are meant for the element. The list of
 * the element itself may stay open, since it passes keys on.
 */
export async function checkNoMenuTakesKeys(
  desktop: Desktop,
  deadline: Deadline,
  { element, window }: Match,
): Promise<NotYet | undefined> {
  const hasOwnList = element.role === "combobox" || element.role === "menuitem" ||
    desktop.shared.suggestions.typedInto?.field === element.id;
  if (hasOwnList || desktop.driver.inPopup(element.id)) return undefined;
  if (!await findOwnPopup(desktop, deadline, window)) return undefined;
  return await closeSuggestions(desktop, deadline, window) ?? menuInTheWay();
}

/**
 * Runs work that opens menus, and closes those that are still open if it fails. The caller must hold the input
 * lock.
 */
export async function closingMenusOnFailure<T>(
  desktop: Desktop,
  deadline: Deadline,
  window: WindowInfo,
  work: () => Promise<T>,
): Promise<T> {
  const openBefore = new Set((await desktop.windows(deadline)).filter(isMenu).map(({ id }) => id));
  try {
    return await work();
  } catch (error) {
    // The action's own deadline may have expired, or its call may have been stopped.
    const cleanup = new Deadline(deadline.waits.closeMenus);
    // The failure that led here is the one to report.
    await closeMenus(desktop, cleanup, window, openBefore)
      .then(() => closeEmbeddedMenus(desktop, cleanup, window))
      .then(() => leaveMenuBar(desktop, cleanup, window)).catch(() => {});
    throw error;
  }
}

/** After Escape has closed a menu, Qt keeps the focus in the menu bar, where typed letters would open menus. */
async function leaveMenuBar(desktop: Desktop, deadline: Deadline, window: WindowInfo): Promise<void> {
  const windows = await desktop.windows(deadline);
  const isActive = windows.some(({ id, kind, active }) => id === window.id && kind === "window" && active);
  if (!isActive || windows.some(isMenu)) return;
  const elements = descendants(await readTree(desktop, deadline, window));
  const focused = elements.findLast(({ states }) => states.includes("focused"));
  if (elements.some(({ role, children }) => role === "menubar" && children.includes(focused!))) {
    await desktop.driver.input(deadline, withKeysHeld(["Escape"]), window.id);
  }
}

function countEmbeddedItems(root: Element): number {
  return descendants(root).filter(({ role, inEmbeddedPopup }) => inEmbeddedPopup && role !== "tooltip")
    .length;
}

/** Closes the menus that a program draws inside its window, which only its tree shows. */
async function closeEmbeddedMenus(desktop: Desktop, deadline: Deadline, window: WindowInfo): Promise<void> {
  const count = async (): Promise<number> => countEmbeddedItems(await readTree(desktop, deadline, window));
  for (let before = await count(); before; before = await count()) {
    await desktop.driver.input(deadline, withKeysHeld(["Escape"]), window.id);
    await until(deadline.child(deadline.waits.closePopup), { goal: "close the menu" }, async () => {
      if (await count() >= before) return new NotYet("it stays open");
    });
  }
}

async function closeMenus(
  desktop: Desktop,
  deadline: Deadline,
  owner: WindowInfo,
  openBefore: ReadonlySet<string>,
): Promise<void> {
  for (let level = 0; level < MAX_MENU_DEPTH; level++) {
    const ownWindows = (await desktop.windows(deadline)).filter((window) => window.pid === owner.pid);
    const popup = ownWindows.find((window) => isMenu(window) && !openBefore.has(window.id));
    if (!popup) return;
    const takesAllInput = await desktop.driver.inputGrabbed(deadline);
    // A popup that no longer takes the input is closing by itself, and the Escape would reach its window.
    if (!takesAllInput && (level > 0 || !ownWindows.some(({ active }) => active))) return;
    if (!await pressEscapeInPopup(desktop, deadline, popup)) return;
  }
}
