/** Real key input. Nothing is sent unless the window, and the element if one is named, has the focus. */
import type { Deadline } from "../core/deadline.ts";
import type { Input, WindowInfo } from "../core/driver.ts";
import { descendants, type Element } from "../core/element.ts";
import { AgentError } from "../core/errors.ts";
import { holding, parseChord } from "../core/keys.ts";
import { NotYet, until } from "../core/retry.ts";
import { describeWindow, type Desktop } from "./desktop.ts";
import { Tabs } from "./focus.ts";
import { describeElement, type Match } from "./locate.ts";
import { clickEvents, inView, openMenu, uncovered, withPointer } from "./pointer.ts";
import { activate } from "./windows.ts";

/** Where keys are meant to go. */
export interface Recipient {
  window: WindowInfo;
  element?: Element;
  /** The caller named no window, so the keys follow the focus inside the program. */
  roaming?: boolean;
  /** It matters what has the focus, which the window will tell only once it is active. */
  unknown?: boolean;
  /** Called once no other call can send input any more. Answers `NotYet` if the plan no longer holds. */
  recheck?(): Promise<NotYet | undefined>;
  /** Called when a typed Tab or Enter may have moved the focus and more is to come. It throws to stop. */
  onMove?(window: WindowInfo, key: string): Promise<void>;
}

const TO_END = Deno.build.os === "darwin" ? "Meta+ArrowDown" : "Control+End";

async function hasFocus({ driver }: Desktop, deadline: Deadline, element: Element): Promise<boolean> {
  const parts = element.role === "combobox" || element.role === "spinbutton" || element.role === "table"
    ? descendants(element)
    : [];
  const details = await driver.inspect(deadline, [element, ...parts].map(({ id }) => id), { states: true });
  return details.some((part) => part?.states?.includes("focused"));
}

/** Sight cannot tell where the focus is, so a field that was seen is clicked each time. */
async function focusSeen(desktop: Desktop, deadline: Deadline, match: Match): Promise<NotYet | undefined> {
  const { role, name } = match.element;
  if (role !== "textbox" && (role !== "img" || name)) {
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
    (point) => [...clickEvents(point, {}), ...holding(parseChord(TO_END))],
  );
}

/** Gives the element the keyboard focus. A field that did not have it gets its caret at the end. */
export async function focus(desktop: Desktop, deadline: Deadline, match: Match): Promise<NotYet | undefined> {
  const { driver } = desktop;
  const { element } = match;
  if (element.foundBy) return await focusSeen(desktop, deadline, match);
  const active = await desktop.exclusive(deadline, () => activate(desktop, deadline, match.window));
  if (active instanceof NotYet) return active;
  const seen = await inView(desktop, deadline, match);
  const hindered = seen instanceof NotYet ? seen : await uncovered(desktop, deadline, match);
  if (hindered || await hasFocus(desktop, deadline, element)) return hindered;
  const goal = `focus ${describeElement(element)}`;
  const isText = element.role === "textbox" || element.role === "spinbutton";
  const [details] = await driver.inspect(deadline, [element.id], { actions: true });
  if (
    !details?.actions?.includes("focus") || !await driver.perform(deadline, element.id, { kind: "focus" })
  ) {
    // On anything else a click would do more than focus it.
    if (!isText && element.role !== "terminal") {
      throw new AgentError({
        goal,
        found: "its program offers no way to",
        hint: "Click it, or send the keys to its window.",
      });
    }
    const missed = await withPointer(desktop, deadline, match, (point) => clickEvents(point, {}));
    if (missed) return missed;
  }
  await until(
    deadline.child(deadline.waits.takeFocus),
    { goal },
    async () => await hasFocus(desktop, deadline, element) || new NotYet("it does not take the focus"),
  );
  if (isText) await driver.perform(deadline, element.id, { kind: "caretToEnd" });
}

async function withKeyboard(
  desktop: Desktop,
  deadline: Deadline,
  { window, element, unknown, recheck }: Recipient,
  send: () => Promise<NotYet | void>,
): Promise<NotYet | undefined> {
  return await desktop.exclusive(deadline, async () => {
    const hindered = element
      ? await focus(desktop, deadline, { window, element })
      : await activate(desktop, deadline, window);
    if (hindered instanceof NotYet) return hindered;
    if (unknown && hindered?.active) return new NotYet("its window was not the active one");
    if (desktop.pause.on) return new NotYet("a person is using the mouse or keyboard");
    const foreignMenu = await openMenu(desktop, deadline, await desktop.windows(deadline), window.pid);
    if (foreignMenu) return foreignMenu;
    const outdated = await recheck?.();
    if (outdated) return outdated;
    deadline.log("sending keys");
    return await send() ?? undefined;
  });
}

export function sendKeys(
  desktop: Desktop,
  deadline: Deadline,
  to: Recipient,
  events: Input[],
): Promise<NotYet | undefined> {
  const send = (): Promise<void> => desktop.driver.input(deadline, events, to.window.id);
  const tab = events.some((event) => event.kind === "key" && event.key === "Tab" && !event.down);
  return withKeyboard(
    desktop,
    deadline,
    to,
    tab ? () => new Tabs(desktop, deadline).follow(to.window, send) : send,
  );
}

export function typeText(
  desktop: Desktop,
  deadline: Deadline,
  to: Recipient,
  text: string,
): Promise<NotYet | undefined> {
  return withKeyboard(desktop, deadline, to, async () => {
    const tabs = new Tabs(desktop, deadline);
    for (let { window } = to, done = 0; done < text.length;) {
      const paused = await desktop.pause.waitUntilOver(deadline);
      if (paused && to.element && !await hasFocus(desktop, deadline, to.element)) {
        throw new AgentError({
          goal: "finish typing",
          found: `the focus left the field during a pause, after ${done} of ${text.length} characters`,
        });
      }
      if (/[\t\n]/.test(text[done - 1] ?? "")) await to.onMove?.(window, text[done - 1]);
      const tab = text.indexOf("\t", done);
      const part = text.slice(done, tab < 0 ? undefined : Math.max(tab, done + 1));
      const send = (): Promise<number> => desktop.driver.type(deadline, part, window.id);
      const sent = await (part === "\t" ? tabs.follow(window, send, Boolean) : send()).catch((error) => {
        if (!done || !(error instanceof AgentError) || error.code === "stopped") throw error;
        throw new AgentError(
          `Cannot finish typing, after ${done} of ${text.length} characters: ${error.message}`,
          error.code,
        );
      });
      done += sent;
      if (sent) continue;
      if (!done) return new NotYet("its window lost the focus");
      const active = (await desktop.windows(deadline)).find((other) => other.active);
      if (!to.roaming || active?.pid !== window.pid || active.id === window.id) {
        const cause = desktop.driver.isRunning(window.pid)
          ? `the focus left ${describeWindow(window)}`
          : `${window.names[0]} has exited`;
        throw new AgentError({
          goal: "finish typing",
          found: `${cause} after ${done} of ${text.length} characters`,
        });
      }
      window = active;
    }
  });
}
