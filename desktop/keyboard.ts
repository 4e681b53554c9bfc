/** Real key input. Nothing is sent unless the window, and the element if one is named, has the focus. */
import type { Deadline } from "../core/deadline.ts";
import type { Input, WindowInfo } from "../core/driver.ts";
import { type Element, FIELD_ROLES } from "../core/element.ts";
import { AgentError } from "../core/errors.ts";
import { parseChord, withKeysHeld } from "../core/keys.ts";
import { NotYet, until } from "../core/retry.ts";
import { describeWindow, type Desktop } from "./desktop.ts";
import { type Focus, hasFocus, isTextField, TabTracker } from "./focus.ts";
import { describeElement, type Match } from "./match.ts";
import { clickEvents, withPointer } from "./pointer.ts";
import { checkNoMenuTakesKeys, checkNoOpenMenu, findOpenPopups, pressEscapeInPopup } from "./popups.ts";
import { tabTo } from "./tab-to.ts";
import { reachOrWheel } from "./table-wheel.ts";
import { activate } from "./windows.ts";

/** Where keys are meant to go. */
export interface Recipient {
  window: WindowInfo;
  element?: Element;
  /** An earlier step of this action has set the focus. It is an error if the focus has moved since. */
  mustHaveFocus?: boolean;
  /** The caller named no window, so a typed Tab or Enter may lead to another window of the program. */
  followsFocus?: boolean;
  /**
   * The plan must know the focused control, which the window reports only once it is active. The attempt
   * then only activates the window and returns `NotYet`, so that the call is planned again.
   */
  replanWhenActive?: boolean;
  /** Called once no other call can send input any more. Returns `NotYet` if the plan no longer holds. */
  recheck?(): Promise<NotYet | undefined>;
  /**
   * Called when the typing has moved the focus, with the keys that will go there. Throws to stop the typing.
   * Returns the focus, which it may have read again.
   */
  onFocusMove?(window: WindowInfo, focus: Focus, keys: string[]): Promise<Focus>;
}

/** Text areas need the first chord, and Swing's one-line fields the second. */
const CARET_TO_END = Deno.build.os === "darwin" ? ["Meta+ArrowDown"] : ["Control+End", "End"];

/** Pixels do not show where the focus is, so a field that was found by vision is clicked each time. */
async function focusVisually(
  desktop: Desktop,
  deadline: Deadline,
  match: Match,
): Promise<NotYet | undefined> {
  const { role, name } = match.element;
  // A picture without any text may be an empty field.
  const mayBeField = role === "textbox" || role === "img" && !name;
  if (!mayBeField) {
    throw new AgentError({
      goal: `focus ${describeElement(match.element)}`,
      found: "it is known by sight, and is no field",
      hint: "Click it, or use getByLabel.",
      toolHint: 'Use gui_click on it, or name its field by "label".',
    });
  }
  return await withPointer(
    desktop,
    deadline,
    match,
    (
      point,
    ) => [...clickEvents(point, {}), ...CARET_TO_END.flatMap((chord) => withKeysHeld(parseChord(chord)))],
  );
}

/** Returns whether the program has a focus action for the element, and accepted it. */
async function requestFocus({ driver }: Desktop, deadline: Deadline, { id }: Element): Promise<boolean> {
  const [details] = await driver.inspect(deadline, [id], { actions: true });
  if (!details?.actions?.includes("focus")) return false;
  return await driver.perform(deadline, id, { kind: "focus" });
}

/**
 * Gives the element the keyboard focus. A field that did not have the focus gets its caret at the end, unless
 * `keepsCaret` is set.
 */
export async function focus(
  desktop: Desktop,
  deadline: Deadline,
  match: Match,
  { keepsCaret = false } = {},
): Promise<NotYet | undefined> {
  const { element } = match;
  if (element.foundBy) return await focusVisually(desktop, deadline, match);
  const activated = await desktop.exclusive(deadline, () => activate(desktop, deadline, match.window));
  if (activated instanceof NotYet) return activated;
  const openMenu = await checkNoMenuTakesKeys(desktop, deadline, match);
  if (openMenu) return openMenu;
  const unreachable = await reachOrWheel(desktop, deadline, match);
  if (unreachable) return unreachable;
  if (await hasFocus(desktop, deadline, element)) {
    // LibreOffice goes on calling a paragraph focused after the caret has left it.
    if (isTextField(element) && !FIELD_ROLES.has(element.role)) {
      await requestFocus(desktop, deadline, element);
    }
    return undefined;
  }

  const goal = `focus ${describeElement(element)}`;

  const accepted = await requestFocus(desktop, deadline, element);
  if (!accepted) {
    // On any other control, a click would do more than move the focus.
    if (!isTextField(element) && element.role !== "terminal") {
      throw new AgentError({
        goal,
        found: "its program offers no way to",
        hint: "Click it, or send the keys to its window.",
      });
    }
    if (match.window.positionUnknown) await tabTo(desktop, deadline, match);
    else {
      // One click on the text of a shape may only select the shape.
      const count = element.role === "paragraph" ? 2 : 1;
      const notClicked = await withPointer(
        desktop,
        deadline,
        match,
        (point) => clickEvents(point, { count }),
      );
      if (notClicked) return notClicked;
    }
  }
  await until(deadline.child(deadline.waits.takeFocus), { goal }, async () => {
    if (!await hasFocus(desktop, deadline, element)) return new NotYet("it does not take the focus");
  });
  if (isTextField(element) && !keepsCaret) {
    await desktop.driver.perform(deadline, element.id, { kind: "caretToEnd" });
  }
}

async function requireFocus(
  desktop: Desktop,
  deadline: Deadline,
  { window, element }: Recipient,
): Promise<void> {
  const active = (await desktop.windows(deadline)).find((other) => other.active);
  if (active?.id === window.id && (!element || await hasFocus(desktop, deadline, element))) return;
  const subject = element ? describeElement(element) : describeWindow(window);
  throw new AgentError({ goal: `send keys to ${subject}`, found: "the focus has left it" });
}

/** Takes the input lock, directs the focus to the recipient, and calls `send` if every check passes. */
export async function withKeyboard<Result>(
  desktop: Desktop,
  deadline: Deadline,
  { window, element, mustHaveFocus, replanWhenActive, recheck }: Recipient,
  send: () => Promise<Result | NotYet>,
): Promise<Result | NotYet> {
  return await desktop.exclusive(deadline, async () => {
    if (mustHaveFocus) {
      await requireFocus(desktop, deadline, { window, element });
    } else if (element) {
      const notFocused = await focus(desktop, deadline, { window, element });
      if (notFocused) return notFocused;
    } else {
      const activated = await activate(desktop, deadline, window);
      if (activated instanceof NotYet) return activated;
      if (replanWhenActive && activated.active) return new NotYet("its window was not the active one");
    }
    if (desktop.pause.active) return new NotYet("a person is using the mouse or keyboard");
    const foreignMenu = await checkNoOpenMenu(desktop, deadline, await desktop.windows(deadline), window.pid);
    if (foreignMenu) return foreignMenu;
    const outdated = await recheck?.();
    if (outdated) return outdated;
    deadline.log("sending keys");
    return await send();
  });
}

export function sendKeys(
  desktop: Desktop,
  deadline: Deadline,
  recipient: Recipient,
  events: Input[],
): Promise<NotYet | undefined> {
  const { window } = recipient;
  const send = (): Promise<void> => desktop.driver.input(deadline, events, window.id);
  const releasesTab = events.some((event) => event.kind === "key" && event.key === "Tab" && !event.down);
  return withKeyboard(desktop, deadline, recipient, async () => {
    if (releasesTab) await new TabTracker(desktop, deadline).sendAndWait(window, send);
    else await send();
    return undefined;
  });
}

/** Escape goes to an open menu or drop-down whatever it is aimed at, so that no popup can trap the caller. */
export function sendEscape(
  desktop: Desktop,
  deadline: Deadline,
  recipient: Recipient,
): Promise<NotYet | undefined> {
  const escape = withKeysHeld(["Escape"]);
  return desktop.exclusive(deadline, async () => {
    const granted = (await desktop.windows(deadline)).filter(({ names }) => desktop.grants.allowsApp(names));
    const popups = await findOpenPopups(desktop, deadline, granted);
    if (!popups.length) return await sendKeys(desktop, deadline, recipient, escape);
    const isOwnPopup = popups.some(({ pid }) => pid === recipient.window.pid);
    await pressEscapeInPopup(desktop, deadline, popups[0]);
    return isOwnPopup ? undefined : new NotYet("a menu of another program was open");
  });
}
