/** Observes every key and pointer event through Raw Input, which copies events and so never delays one. */
import type { ObservedInput } from "../../core/driver.ts";
import { AgentError } from "../../core/errors.ts";
import { isModifier } from "../../core/keys.ts";
import { LAYOUTS, WIN } from "./constants.ts";
import { applyButtonSwap, OWN_INPUT_MARK } from "./input-events.ts";
import { activeLayout, keyName, textOf } from "./keymap.ts";
import { concatStructs, Struct } from "./memory.ts";
import { type Message, OwnWindow } from "./messages.ts";
import { user32 } from "./symbols.ts";

const POLL_MS = 10;
/** Keyboards send this virtual key as a part of longer sequences. */
const NO_KEY = 0xff;
const BUTTONS = [
  [WIN.RI_MOUSE_LEFT_BUTTON_DOWN, "left", true],
  [WIN.RI_MOUSE_LEFT_BUTTON_UP, "left", false],
  [WIN.RI_MOUSE_MIDDLE_BUTTON_DOWN, "middle", true],
  [WIN.RI_MOUSE_MIDDLE_BUTTON_UP, "middle", false],
  [WIN.RI_MOUSE_RIGHT_BUTTON_DOWN, "right", true],
  [WIN.RI_MOUSE_RIGHT_BUTTON_UP, "right", false],
] as const;

type RawInput = Struct<keyof typeof LAYOUTS.RAWINPUT.fields>;

function register(dwFlags: number, hwndTarget: bigint): boolean {
  const devices = [WIN.HID_USAGE_GENERIC_MOUSE, WIN.HID_USAGE_GENERIC_KEYBOARD].map((usUsage) =>
    new Struct(LAYOUTS.RAWINPUTDEVICE, {
      usUsagePage: WIN.HID_USAGE_PAGE_GENERIC,
      usUsage,
      dwFlags,
      hwndTarget,
    })
  );
  return !!user32().RegisterRawInputDevices(
    concatStructs(devices),
    devices.length,
    LAYOUTS.RAWINPUTDEVICE.size,
  );
}

function pointerInput(raw: RawInput, message: Message): ObservedInput[] {
  // An event that changes nothing does not come from a person. Wine sends one after each of our moves.
  if (!(["usButtonFlags", "lLastX", "lLastY"] as const).some((field) => raw.number(`data.mouse.${field}`))) {
    return [];
  }
  const person = raw.number("data.mouse.ulExtraInformation") !== OWN_INPUT_MARK;
  const [x, y] = [message.number("pt.x"), message.number("pt.y")];
  const changed = BUTTONS.filter(([flag]) => raw.number("data.mouse.usButtonFlags") & flag);
  if (raw.number("data.mouse.usButtonFlags") & WIN.RI_MOUSE_WHEEL) {
    return [{ kind: "pointer", gesture: "wheel", person }];
  }
  if (!changed.length) return [{ kind: "pointer", person }];
  return changed.map(([, button, down]) => ({
    kind: "button",
    button: applyButtonSwap(button),
    down,
    person,
    x,
    y,
  }));
}

/** `held` maps the code of each modifier key that is down to the modifiers that it stands for. */
function keyInput(raw: RawInput, held: Map<number, string[]>): ObservedInput[] {
  const virtual = raw.number("data.keyboard.VKey");
  if (virtual === NO_KEY || virtual === WIN.VK_PACKET) return [];
  const [flags, scan] = [raw.number("data.keyboard.Flags"), raw.number("data.keyboard.MakeCode")];
  const layout = activeLayout();
  const [key, down, right] = [keyName(virtual, layout), !(flags & WIN.RI_KEY_BREAK), flags & WIN.RI_KEY_E0];
  // The keys of the number pad change their virtual code with Shift, also between down and up.
  const code = scan ? scan | right << 8 : virtual << 16;
  // The right Alt is AltGr, where the layout has one.
  if (down && isModifier(key)) held.set(code, key === "Alt" && right ? ["Control", "Alt"] : [key]);
  else held.delete(code);
  const text = down ? textOf(virtual, scan, [...held.values()].flat(), layout) : undefined;
  return [{
    kind: "key",
    key,
    code,
    down,
    text,
    person: raw.number("data.keyboard.ExtraInformation") !== OWN_INPUT_MARK,
  }];
}

export function watchInput(listener: (input: ObservedInput) => void): Disposable {
  using watching = new DisposableStack();
  const sink = watching.use(new OwnWindow());
  if (!register(WIN.RIDEV_INPUTSINK, sink.hwnd)) {
    throw new AgentError({
      goal: "watch for the stop hotkey",
      found: "Windows refuses",
      hint: "Run agent in a signed-in session.",
    });
  }
  watching.defer(() => {
    register(WIN.RIDEV_REMOVE, 0n);
  });
  const held = new Map<number, string[]>();
  function handleMessage(message: Message): void {
    if (message.number("message") !== WIN.WM_INPUT) return;
    const raw = new Struct(LAYOUTS.RAWINPUT);
    const size = user32().GetRawInputData(
      message.handle("lParam"),
      WIN.RID_INPUT,
      raw.bytes,
      Uint32Array.of(raw.bytes.length),
      LAYOUTS.RAWINPUTHEADER.size,
    );
    if (!size || size > raw.bytes.length) return;
    const isKey = raw.number("header.dwType") === WIN.RIM_TYPEKEYBOARD;
    for (const input of isKey ? keyInput(raw, held) : pointerInput(raw, message)) listener(input);
  }
  const timer = watching.adopt(setInterval(() => sink.pump(handleMessage), POLL_MS), clearInterval);
  Deno.unrefTimer(timer);
  return watching.move();
}
