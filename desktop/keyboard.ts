/** Real key input. Nothing is sent unless the window, and the element if one is named, has the focus. */
import type { Deadline } from "../core/deadline.ts";
import type { Input, WindowInfo } from "../core/driver.ts";
import { descendants, type Element, type Role } from "../core/element.ts";
import { AgentError } from "../core/errors.ts";
import { parseChord, withKeysHeld } from "../core/keys.ts";
import { NotYet, until } from "../core/retry.ts";
import { describeWindow, type Desktop } from "./desktop.ts";
import { TabTracker } from "./focus.ts";
import { describeElement, type Match } from "./match.ts";
import { clickEvents, ensureReachable, withPointer } from "./pointer.ts";
import { checkNoOpenMenu } from "./popups.ts";
import { activate } from "./windows.ts";

/** Where keys are meant to go. */
export interface Recipient {
  window: WindowInfo;
  element?: Element;
  /** The caller named no window, so the keys follow the focus to other windows of the program. */
  followsFocus?: boolean;
  /**
   * The plan must know the focused control, which the window reports only once it is active. The attempt
   * then only activates the window and returns `NotYet`, so that the call is planned again.
   */
  replanWhenActive?: boolean;
  /** Called once no other call can send input any more. Returns `NotYet` if the plan no longer holds. */
  recheck?(): Promise<NotYet | undefined>;
  /**
   * Called when a typed Tab or Enter may have moved the focus and more text follows. Throws to stop the
   * typing.
   */
  onFocusMove?(window: WindowInfo, key: string): Promise<void>;
}

const CARET_TO_END = Deno.build.os === "darwin" ? "Meta+ArrowDown" : "Control+End";
/** Controls of these roles may report the focus on one of their parts. */
const COMPOSITE_ROLES: ReadonlySet<Role> = new Set(["combobox", "spinbutton", "table"]);

async function hasFocus({ driver }: Desktop, deadline: Deadline, element: Element): Promise<boolean> {
  const parts = COMPOSITE_ROLES.has(element.role) ? descendants(element) : [];
  const details = await driver.inspect(deadline, [element, ...parts].map(({ id }) => id), { states: true });
  return details.some((part) => part?.states?.includes("focused"));
}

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
    });
  }
  return await withPointer(
    desktop,
    deadline,
    match,
    (point) => [...clickEvents(point, {}), ...withKeysHeld(parseChord(CARET_TO_END))],
  );
}

/** Returns whether the program has a focus action for the element, and accepted it. */
async function requestFocus({ driver }: Desktop, deadline: Deadline, { id }: Element): Promise<boolean> {
  const [details] = await driver.inspect(deadline, [id], { actions: true });
  if (!details?.actions?.includes("focus")) return false;
  return await driver.perform(deadline, id, { kind: "focus" });
}

/** Gives the element the keyboard focus. A field that did not have the focus gets its caret at the end. */
export async function focus(desktop: Desktop, deadline: Deadline, match: Match): Promise<NotYet | undefined> {
  const { element } = match;
  if (element.foundBy) return await focusVisually(desktop, deadline, match);
  const activated = await desktop.exclusive(deadline, () => activate(desktop, deadline, match.window));
  if (activated instanceof NotYet) return activated;
  const unreachable = await ensureReachable(desktop, deadline, match);
  if (unreachable) return unreachable;
  if (await hasFocus(desktop, deadline, element)) return undefined;

  const goal = `focus ${describeElement(element)}`;
  const isTextField = element.role === "textbox" || element.role === "spinbutton";
  const accepted = await requestFocus(desktop, deadline, element);
  if (!accepted) {
    // On any other control, a click would do more than move the focus.
    if (!isTextField && element.role !== "terminal") {
      throw new AgentError({
        goal,
        found: "its program offers no way to",
        hint: "Click it, or send the keys to its window.",
      });
    }
    const notClicked = await withPointer(desktop, deadline, match, (point) => clickEvents(point, {}));
    if (notClicked) return notClicked;
  }
  await until(deadline.child(deadline.waits.takeFocus), { goal }, async () => {
    if (!await hasFocus(desktop, deadline, element)) return new NotYet("it does not take the focus");
  });
  if (isTextField) await desktop.driver.perform(deadline, element.id, { kind: "caretToEnd" });
}

/** Takes the input lock, directs the focus to the recipient, and calls `send` if every check passes. */
async function withKeyboard(
  desktop: Desktop,
  deadline: Deadline,
  { window, element, replanWhenActive, recheck }: Recipient,
  send: () => Promise<NotYet | undefined>,
): Promise<NotYet | undefined> {
  return await desktop.exclusive(deadline, async () => {
    if (element) {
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

/** The next piece to type: a single tab, or the text up to the next tab. */
function nextChunk(text: string, start: number): string {
  const tabIndex = text.indexOf("\t", start);
  if (tabIndex === start) return "\t";
  return text.slice(start, tabIndex < 0 ? undefined : tabIndex);
}

/**
 * Returns the window in which the typing goes on after `window` has lost the focus. Throws if there is none.
 */
async function findNextWindow(
  desktop: Desktop,
  deadline: Deadline,
  { window, followsFocus }: Recipient,
  progress: string,
): Promise<WindowInfo> {
  const active = (await desktop.windows(deadline)).find((other) => other.active);
  if (followsFocus && active?.pid === window.pid && active.id !== window.id) return active;
  const cause = desktop.driver.isRunning(window.pid)
    ? `the focus left ${describeWindow(window)}`
    : `${window.names[0]} has exited`;
  throw new AgentError({ goal: "finish typing", found: `${cause} ${progress}` });
}

/** Returns `NotYet` only if nothing was typed. A later failure throws, so that no text is typed twice. */
export function typeText(
  desktop: Desktop,
  deadline: Deadline,
  recipient: Recipient,
  text: string,
): Promise<NotYet | undefined> {
  return withKeyboard(desktop, deadline, recipient, async () => {
    const tabs = new TabTracker(desktop, deadline);
    let { window } = recipient;
    let typed = 0;
    while (typed < text.length) {
      const progress = `after ${typed} of ${text.length} characters`;
      const wasPaused = await desktop.pause.waitUntilOver(deadline);
      if (wasPaused && recipient.element && !await hasFocus(desktop, deadline, recipient.element)) {
        throw new AgentError({
          goal: "finish typing",
          found: `the focus left the field during a pause, ${progress}`,
        });
      }
      const previous = text[typed - 1];
      if (previous === "\t" || previous === "\n") await recipient.onFocusMove?.(window, previous);

      const chunk = nextChunk(text, typed);
      const send = (): Promise<number> => desktop.driver.type(deadline, chunk, window.id);
      let sent: number;
      try {
        sent = chunk === "\t" ? await tabs.sendAndWait(window, send, (count) => count > 0) : await send();
      } catch (error) {
        if (typed === 0 || !(error instanceof AgentError) || error.code === "stopped") throw error;
        throw error.with({ goal: `finish typing, ${progress}` });
      }
      typed += sent;
      if (sent > 0) continue;
      if (typed === 0) return new NotYet("its window lost the focus");
      window = await findNextWindow(desktop, deadline, { ...recipient, window }, progress);
    }
  });
}
