/** Real key input. Nothing is sent unless the window, and the element if one is named, has the focus. */
import { type Context, NotYet, until, within } from "../core/deadline.ts";
import type { Input, WindowInfo } from "../core/driver.ts";
import { descendants, type Element } from "../core/element.ts";
import { AgentError } from "../core/errors.ts";
import { holding, parseChord } from "../core/keys.ts";
import { describeWindow, type Desktop } from "./desktop.ts";
import { FOCUS_MS, Tabs } from "./focus.ts";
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
  /** Called when a typed Tab or Enter may have moved the focus and more is to come. It throws to stop. */
  onMove?(window: WindowInfo, key: string): Promise<void>;
}

const TO_END = Deno.build.os === "darwin" ? "Meta+ArrowDown" : "Control+End";

async function hasFocus({ driver }: Desktop, context: Context, element: Element): Promise<boolean> {
  const parts = element.role === "combobox" || element.role === "spinbutton" || element.role === "table"
    ? descendants(element)
    : [];
  const details = await driver.inspect(context, [element, ...parts].map(({ id }) => id), { states: true });
  return details.some((part) => part?.states?.includes("focused"));
}

/** Sight cannot tell where the focus is, so a field that was seen is clicked each time. */
async function focusSeen(desktop: Desktop, context: Context, match: Match): Promise<NotYet | undefined> {
  const { role, name } = match.element;
  if (role !== "textbox" && (role !== "img" || name)) {
    throw new AgentError(
      `Cannot focus ${
        describeElement(match.element)
      }: it is known by sight, and is no field. Click it, or use getByLabel.`,
    );
  }
  return await withPointer(
    desktop,
    context,
    match,
    (point) => [...clickEvents(point, {}), ...holding(parseChord(TO_END))],
  );
}

/** Gives the element the keyboard focus. A field that did not have it gets its caret at the end. */
export async function focus(desktop: Desktop, context: Context, match: Match): Promise<NotYet | undefined> {
  const { driver } = desktop;
  const { element } = match;
  if (element.seen) return await focusSeen(desktop, context, match);
  const active = await desktop.exclusive(context, () => activate(desktop, context, match.window));
  if (active instanceof NotYet) return active;
  const seen = await inView(desktop, context, match);
  const hindered = seen instanceof NotYet ? seen : await uncovered(desktop, context, match);
  if (hindered || await hasFocus(desktop, context, element)) return hindered;
  const goal = `focus ${describeElement(element)}`;
  const isText = element.role === "textbox" || element.role === "spinbutton";
  const [details] = await driver.inspect(context, [element.id], { actions: true });
  if (!details?.actions?.includes("focus") || !await driver.perform(context, element.id, { kind: "focus" })) {
    // On anything else a click would do more than focus it.
    if (!isText && element.role !== "terminal") {
      throw new AgentError(
        `Cannot ${goal}: its program offers no way to. Click it, or send the keys to its window.`,
      );
    }
    const missed = await withPointer(desktop, context, match, (point) => clickEvents(point, {}));
    if (missed) return missed;
  }
  await until(
    within(context, FOCUS_MS),
    { goal },
    async () => await hasFocus(desktop, context, element) || new NotYet("it does not take the focus"),
  );
  if (isText) await driver.perform(context, element.id, { kind: "caretToEnd" });
}

async function withKeyboard(
  desktop: Desktop,
  context: Context,
  { window, element, unknown }: Recipient,
  send: () => Promise<NotYet | void>,
): Promise<NotYet | undefined> {
  return await desktop.exclusive(context, async () => {
    const hindered = element
      ? await focus(desktop, context, { window, element })
      : await activate(desktop, context, window);
    if (hindered instanceof NotYet) return hindered;
    if (unknown && hindered?.active) return new NotYet("its window was not the active one");
    if (desktop.pause.on) return new NotYet("a person is using the mouse or keyboard");
    return await openMenu(desktop, context, await desktop.windows(context), window.pid) ?? await send() ??
      undefined;
  });
}

export function sendKeys(
  desktop: Desktop,
  context: Context,
  to: Recipient,
  events: Input[],
): Promise<NotYet | undefined> {
  const send = (): Promise<void> => desktop.driver.input(context, events, to.window.id);
  const tab = events.some((event) => event.kind === "key" && event.key === "Tab" && !event.down);
  return withKeyboard(
    desktop,
    context,
    to,
    tab ? () => new Tabs(desktop, context).follow(to.window, send) : send,
  );
}

export function typeText(
  desktop: Desktop,
  context: Context,
  to: Recipient,
  text: string,
): Promise<NotYet | undefined> {
  return withKeyboard(desktop, context, to, async () => {
    const tabs = new Tabs(desktop, context);
    for (let { window } = to, done = 0; done < text.length;) {
      const paused = await desktop.pause.over(context);
      if (paused && to.element && !await hasFocus(desktop, context, to.element)) {
        throw new AgentError(
          `Cannot finish typing: the focus left the field during a pause, after ${done} of ${text.length} characters.`,
        );
      }
      if (/[\t\n]/.test(text[done - 1] ?? "")) await to.onMove?.(window, text[done - 1]);
      const tab = text.indexOf("\t", done);
      const part = text.slice(done, tab < 0 ? undefined : Math.max(tab, done + 1));
      const send = (): Promise<number> => desktop.driver.type(context, part, window.id);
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
      const active = (await desktop.windows(context)).find((other) => other.active);
      if (!to.roaming || active?.pid !== window.pid || active.id === window.id) {
        const cause = desktop.driver.isRunning(window.pid)
          ? `the focus left ${describeWindow(window)}`
          : `${window.names[0]} has exited`;
        throw new AgentError(`Cannot finish typing: ${cause} after ${done} of ${text.length} characters.`);
      }
      window = active;
    }
  });
}
