/** Real key input. Nothing is sent unless the window, and the element if one is named, has the focus. */
import { type Context, NotYet, until, within } from "../base/context.ts";
import { AgentError } from "../base/errors.ts";
import { describeWindow, type Desktop } from "./desktop.ts";
import type { Input, WindowInfo } from "./driver.ts";
import { descendants, type Element } from "./element.ts";
import { holding, parseChord } from "./keys.ts";
import { describeElement, type Match } from "./locate.ts";
import { clickEvents, inView, openMenu, uncovered, withPointer } from "./pointer.ts";
import { activate } from "./windows.ts";

/** Where keys are meant to go. */
export interface Recipient {
  window: WindowInfo;
  element?: Element;
  /** The caller named no window, so the keys follow the focus inside the program. */
  roaming?: boolean;
  /** Called when a typed Tab or Enter may have moved the focus and more is to come. It throws to stop. */
  onMove?(window: WindowInfo, key: string): Promise<void>;
}

const FOCUS_MS = 2000;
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
  { window, element }: Recipient,
  send: () => Promise<NotYet | void>,
): Promise<NotYet | undefined> {
  return await desktop.exclusive(context, async () => {
    const hindered = element
      ? await focus(desktop, context, { window, element })
      : await activate(desktop, context, window);
    if (hindered instanceof NotYet) return hindered;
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
  return withKeyboard(desktop, context, to, () => desktop.driver.input(context, events, to.window.id));
}

export function typeText(
  desktop: Desktop,
  context: Context,
  to: Recipient,
  text: string,
): Promise<NotYet | undefined> {
  return withKeyboard(desktop, context, to, async () => {
    for (let { window } = to, done = 0; done < text.length;) {
      const paused = await desktop.pause.over(context);
      if (paused && to.element && !await hasFocus(desktop, context, to.element)) {
        throw new AgentError(
          `Cannot finish typing: the focus left the field during a pause, after ${done} of ${text.length} characters.`,
        );
      }
      if (/[\t\n]/.test(text[done - 1] ?? "")) await to.onMove?.(window, text[done - 1]);
      const sent = await desktop.driver.type(context, text.slice(done), window.id).catch((error) => {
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
