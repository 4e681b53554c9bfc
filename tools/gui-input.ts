import { z } from "zod";
import { NotYet } from "../base/context.ts";
import { quote } from "../base/text.ts";
import { describeWindow, type Desktop } from "../desktop/desktop.ts";
import type { Input } from "../desktop/driver.ts";
import { type Recipient, sendKeys, typeText } from "../desktop/keyboard.ts";
import { holding, parseChord, parseKey, typable } from "../desktop/keys.ts";
import { describeMatch, operable } from "../desktop/locate.ts";
import { clickEvents, windowUnder } from "../desktop/pointer.ts";
import { type Call, changeTool, readTool, type Tool } from "../host/tool.ts";
import { clickArguments, describeClick, notches, parseModifiers } from "./gui-elements.ts";
import { findWindow, lane, target, type TargetArguments, targetOf } from "./gui-target.ts";
import { timeout } from "./timeout.ts";

const KEYBOARD = { route: "keyboard" };
const MOST_TYPED = 100_000;

async function recipient(
  desktop: Desktop,
  call: Call,
  args: TargetArguments,
  verb: string,
): Promise<Recipient & { where: string }> {
  const found = targetOf(args);
  if (found.steps.length) {
    const match = await operable(desktop, call, found, verb);
    return { ...match, where: describeMatch(match) };
  }
  const window = await findWindow(desktop, call, found, verb);
  return { window, roaming: found.window === undefined, where: describeWindow(window) };
}

const type = changeTool({
  name: "gui_type",
  description: "Type text with real keys into an element, or wherever the focus is in an app or window.",
  input: z.strictObject({ ...target, value: z.string().max(MOST_TYPED) }),
  lane,
  async plan({ value, ...args }, call) {
    const text = typable(value);
    const desktop = await call.desktop();
    const to = await recipient(desktop, call, args, "type into");
    return {
      summary: `type ${
        to.element?.states.includes("password") ? "a password" : quote(text)
      } into ${to.where}`,
      run: async () => await typeText(desktop, call, to, text) ?? KEYBOARD,
    };
  },
});

const press = changeTool({
  name: "gui_press",
  description: 'Press a key or chord, such as "Enter" or "Mod+S" (Mod is Ctrl, or Cmd on macOS).',
  input: z.strictObject({ ...target, keys: z.string().min(1) }),
  lane,
  async plan({ keys, ...args }, call) {
    const chord = parseChord(keys);
    const desktop = await call.desktop();
    const to = await recipient(desktop, call, args, `press ${quote(keys)} in`);
    return {
      summary: `press ${quote(chord.join("+"))} in ${to.where}`,
      run: async () => await sendKeys(desktop, call, to, holding(chord)) ?? KEYBOARD,
    };
  },
});

const key = changeTool({
  name: "gui_key",
  description: "Hold a key down in the active window, or let it go.",
  unlisted: true,
  input: z.strictObject({ key: z.string().min(1), down: z.boolean(), timeout }),
  lane: () => lane({}),
  async plan({ key, down, ...args }, call) {
    const events: Input[] = [{ kind: "key", key: parseKey(key), down }];
    const desktop = await call.desktop();
    // Letting go is safe wherever the focus has gone.
    if (!down) {
      return {
        summary: `release ${quote(key)}`,
        run: () => desktop.exclusive(call, () => desktop.driver.input(call, events)).then(() => KEYBOARD),
      };
    }
    const to = await recipient(desktop, call, args, `hold ${quote(key)} in`);
    return {
      summary: `hold ${quote(key)} in ${to.where}`,
      run: async () => await sendKeys(desktop, call, to, events) ?? KEYBOARD,
    };
  },
});

const mouse = changeTool({
  name: "gui_mouse",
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
  lane: () => lane({}),
  async plan({ action, x, y, dx, dy, ...how }, call) {
    const click = { ...how, modifiers: parseModifiers(how.modifiers) };
    await call.permissions.require("screen");
    const desktop = await call.desktop();
    const now = await desktop.driver.pointer(call);
    const point = { x: x ?? now.x, y: y ?? now.y };
    const window = await windowUnder(desktop, call, point);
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
      summary: `${verb[action]} ${point.x},${point.y}${window ? ` in ${describeWindow(window)}` : ""}`,
      run: () =>
        desktop.exclusive(call, async () => {
          if ((await windowUnder(desktop, call, point))?.id !== window?.id) {
            return new NotYet("another window came there");
          }
          await desktop.driver.input(call, events, window?.kind === "popup" ? undefined : window?.id);
          return { route: "pointer" };
        }),
    };
  },
});

const readClipboard = readTool({
  name: "clipboard_read",
  description: "Read the clipboard's text.",
  unlisted: true,
  input: z.strictObject({ timeout }),
  async run(_, call) {
    await call.permissions.require("clipboard");
    return await (await call.desktop()).driver.readClipboard(call);
  },
});

const writeClipboard = changeTool({
  name: "clipboard_write",
  description: "Put text on the clipboard.",
  unlisted: true,
  input: z.strictObject({ text: z.string(), timeout }),
  async plan({ text }, call) {
    await call.permissions.require("clipboard");
    const { driver } = await call.desktop();
    return {
      summary: `put ${text.length} characters on the clipboard`,
      run: () => driver.writeClipboard(call, text),
    };
  },
});

export const inputTools: Tool[] = [type, press, key, mouse, readClipboard, writeClipboard];
