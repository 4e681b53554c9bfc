import { z } from "zod";
import type { Input } from "../../core/driver.ts";
import { descendants, type Element } from "../../core/element.ts";
import { AgentError } from "../../core/errors.ts";
import { holding, parseChord, parseKey, typable } from "../../core/keys.ts";
import { NotYet } from "../../core/retry.ts";
import { quote } from "../../core/text.ts";
import { describeWindow, type Desktop } from "../../desktop/desktop.ts";
import { focusIn } from "../../desktop/focus.ts";
import { type Recipient, sendKeys, typeText } from "../../desktop/keyboard.ts";
import { describeMatch } from "../../desktop/locate.ts";
import { clickEvents, windowUnder } from "../../desktop/pointer.ts";
import { timeout } from "../timeout.ts";
import { type GuiCall, guiTool } from "../tool.ts";
import { checkControl, controlAt, focusedControl, refuseUnannouncedRisk } from "./control-checks.ts";
import { clickArguments, describeClick, notches, parseModifiers } from "./elements.ts";
import { recordSubject } from "./subject.ts";
import { operable, operableWindow, queueKey, target, type TargetArguments, targetOf } from "./target.ts";

const KEYBOARD = { route: "keyboard" };
const MAX_TYPED = 100_000;

interface Aimed extends Recipient {
  where: string;
  /** The keys go to a password field, or may. */
  secret: boolean;
  risk?: string;
}

/** `keys` are what will be sent: Enter and Space press the control that has the focus. */
async function recipient(
  desktop: Desktop,
  call: GuiCall,
  args: TargetArguments,
  verb: string,
  keys: string[],
): Promise<Aimed> {
  const found = targetOf(args);
  const presses = keys.some((key) => key === "Enter" || key === "\n" || key === " ");
  const judge = (control?: Element): string | undefined => {
    const risk = control && checkControl(desktop, call, control);
    return presses ? risk : undefined;
  };
  const match = found.steps.length ? await operable(desktop, call, found, verb) : undefined;
  const window = match?.window ?? await operableWindow(desktop, call, found, verb);
  const matters = presses || call.controls.limited || keys.every((key) => [...key].length === 1);
  const focus = !match && matters ? await focusedControl(desktop, call, window, presses) : undefined;
  let control = match?.element ?? focus?.control;
  const risk = judge(control);
  const anywhere = keys.slice(0, -1).includes("\t") || !control && !window.active;
  const reached = anywhere ? focus?.elements ?? (match?.root ? descendants(match.root) : []) : [control];
  const isPassword = (element?: Element): boolean => Boolean(element?.states.includes("password"));
  const secret = reached.some(isPassword);
  // Another call may move the focus between this plan and its keys, while this call waits for the input lock.
  const focusMatters = focus && (focus.hasGuardedControl || !secret && focus.elements.some(isPassword));
  async function recheck(): Promise<NotYet | undefined> {
    if (!focusMatters) return undefined;
    const now = await focusIn(desktop, call.deadline, window);
    return now.control?.id === focus.control?.id ? undefined : new NotYet("the focus has moved");
  }
  return {
    window,
    element: match?.element,
    unknown: focus?.unknown && !window.active,
    secret,
    recheck,
    risk,
    roaming: !match && found.window === undefined,
    where: control && (match || risk) ? describeMatch({ window, element: control }) : describeWindow(window),
    async onMove(now, key): Promise<void> {
      if (!presses && !call.controls.limited || key === "\n" && control?.states.includes("multiline")) return;
      ({ control } = await focusedControl(desktop, call, now, presses));
      if (control) refuseUnannouncedRisk(undefined, judge(control), control);
    },
  };
}

const type = guiTool.change({
  name: "gui_type",
  secretArgs: ["value"],
  description: "Type text with real keys into an element, or wherever the focus is in an app or window.",
  input: z.strictObject({ ...target, value: z.string().max(MAX_TYPED) }),
  queueKey,
  async plan({ value, ...args }, call) {
    const text = typable(value);
    const desktop = await call.desktop();
    const to = await recipient(desktop, call, args, "type into", [...text]);
    if (to.secret) call.secrets.add(text);
    return {
      summary: `type ${to.secret ? "a password" : quote(text)} into ${to.where}`,
      risk: to.risk,
      run: async () => await typeText(desktop, call.deadline, to, text) ?? KEYBOARD,
    };
  },
});

const press = guiTool.change({
  name: "gui_press",
  description: 'Press a key or chord, such as "Enter" or "Mod+S" (Mod is Ctrl, or Cmd on macOS).',
  input: z.strictObject({ ...target, keys: z.string().min(1) }),
  queueKey,
  async plan({ keys, ...args }, call) {
    const chord = parseChord(keys);
    const desktop = await call.desktop();
    const to = await recipient(desktop, call, args, `press ${quote(keys)} in`, chord);
    return {
      summary: `press ${quote(chord.join("+"))} in ${to.where}`,
      risk: to.risk,
      run: async () => await sendKeys(desktop, call.deadline, to, holding(chord)) ?? KEYBOARD,
    };
  },
});

const key = guiTool.change({
  name: "gui_key",

  description: "Hold a key down in the active window, or let it go.",
  unlisted: true,
  input: z.strictObject({ key: z.string().min(1), down: z.boolean(), timeout }),
  queueKey: () => queueKey({}),
  async plan({ key, down, ...args }, call) {
    const events: Input[] = [{ kind: "key", key: parseKey(key), down }];
    if (!down && !call.permissions.grantsAny("app")) await call.permissions.require("app");
    const desktop = await call.desktop();
    const { heldKeys } = desktop.shared;
    // Letting go is safe wherever the focus has gone.
    if (!down) {
      return {
        summary: `release ${quote(key)}`,
        async run() {
          await desktop.exclusive(call.deadline, () => desktop.driver.input(call.deadline, events));
          heldKeys.delete(parseKey(key));
          return KEYBOARD;
        },
      };
    }
    const to = await recipient(desktop, call, args, `hold ${quote(key)} in`, [parseKey(key)]);
    return {
      summary: `hold ${quote(key)} in ${to.where}`,
      risk: to.risk,
      async run() {
        const notYet = await sendKeys(desktop, call.deadline, to, events);
        if (notYet) return notYet;
        heldKeys.set(parseKey(key), desktop.access.caller);
        return KEYBOARD;
      },
    };
  },
});

const mouse = guiTool.change({
  name: "gui_mouse",
  needs: ["screen"],
  description:
    "Move, click, press, release or turn the wheel at a point of the screen; by default where the pointer is.",
  unlisted: true,
  input: z.strictObject({
    action: z.enum(["move", "click", "down", "up", "wheel"]),
    x: z.number().transform(Math.round).optional(),
    y: z.number().transform(Math.round).optional(),
    ...clickArguments,
    dx: notches,
    dy: notches,
    timeout,
  }),
  queueKey: () => queueKey({}),
  async plan({ action, x, y, dx, dy, ...how }, call) {
    const click = { ...how, modifiers: parseModifiers(how.modifiers) };
    await call.permissions.require("screen");
    const desktop = await call.desktop();
    const now = x !== undefined && y !== undefined ? { x, y } : await desktop.driver.pointer(call.deadline);
    if (!now) {
      throw new AgentError({
        goal: `${action} where the pointer is`,
        found: "this desktop does not tell",
        hint: "Move it first.",
      });
    }
    const point = { x: x ?? now.x, y: y ?? now.y };
    const window = await windowUnder(desktop, call.deadline, point);
    const { heldButtons } = desktop.shared;
    // A menu fires when the button comes up. That also happens when a call fails or the run ends, so the item
    // that a held button is moved onto is judged at once.
    const movesOntoMenu = heldButtons.size > 0 && window?.kind === "popup";
    const mayPress = action === "click" || action === "down" || action === "up" || movesOntoMenu;
    const element = window && mayPress ? await controlAt(desktop, call, window, point) : undefined;
    if (element && window?.kind !== "popup") {
      await recordSubject(desktop, call, {
        found: { steps: [] },
        window: window!,
        match: { window: window!, element },
      });
    }
    const where = element
      ? ` on ${describeMatch({ window: window!, element })}`
      : window
      ? ` in ${describeWindow(window)}`
      : "";
    const events: Input[] = action === "click" ? clickEvents(point, click) : [{ kind: "move", ...point }];
    if (action === "wheel") events.push({ kind: "wheel", dx, dy });
    if (action === "down" || action === "up") {
      events.push({ kind: "button", button: how.button, down: action === "down" });
    }
    const verb = {
      move: "move to",
      click: `${describeClick(click)} at`,
      down: `hold ${how.button} at`,
      up: `release ${how.button} at`,
      wheel: `scroll by ${dx},${dy} at`,
    };
    return {
      summary: `${verb[action]} ${point.x},${point.y}${where}`,
      risk: element && checkControl(desktop, call, element),
      run: () =>
        desktop.exclusive(call.deadline, async () => {
          if ((await windowUnder(desktop, call.deadline, point))?.id !== window?.id) {
            return new NotYet("another window came there");
          }
          await desktop.driver.input(
            call.deadline,
            events,
            window?.kind === "popup" ? undefined : window?.id,
          );
          if (action === "down") heldButtons.set(how.button, desktop.access.caller);
          if (action === "up" || action === "click") heldButtons.delete(how.button);
          return { route: "pointer" };
        }),
    };
  },
});

const readClipboard = guiTool.read({
  name: "clipboard_read",
  needs: ["clipboard"],
  description: "Read the clipboard's text.",
  privateResult: true,
  unlisted: true,
  input: z.strictObject({ timeout }),
  async run(_, call) {
    await call.permissions.require("clipboard");
    return await (await call.desktop()).driver.readClipboard(call.deadline);
  },
});

const writeClipboard = guiTool.change({
  name: "clipboard_write",
  needs: ["clipboard"],
  description: "Put text on the clipboard.",
  unlisted: true,
  input: z.strictObject({ text: z.string(), timeout }),
  async plan({ text }, call) {
    await call.permissions.require("clipboard");
    const { driver } = await call.desktop();
    return {
      summary: `put ${text.length} characters on the clipboard`,
      run: () => driver.writeClipboard(call.deadline, text),
    };
  },
});

export const inputTools = [type, press, key, mouse, readClipboard, writeClipboard];
