/** Observes every key and pointer event of the display, without taking any from the program that it is for. */
import type { ObservedInput } from "../../core/driver.ts";
import type { Point } from "../../core/geometry.ts";
import { readCString } from "../library.ts";
import { characterOf, keyName } from "../linux/keysyms.ts";
import type { Display } from "./display.ts";
import { latinLetterAt } from "./keymap.ts";
import { CAPS_LOCK, CORE_KEYBOARD, EVENT, RAW, RAW_EVENT, xi, XKB_STATE, xlib } from "./symbols.ts";

const ALL_MASTER_DEVICES = 1n;
const BUTTONS = ["left", "middle", "right"] as const;
/** X11 reports the wheel as the buttons 4 to 7. */
const LAST_WHEEL_BUTTON = 7;

export function watchInput(
  display: Display,
  position: () => Point,
  listener: (input: ObservedInput) => void,
): void {
  const { pointer } = display;
  xi().XIQueryVersion(pointer, Int32Array.of(2), Int32Array.of(2));
  const bits = Uint32Array.of(Object.values(RAW).reduce((mask, type) => mask | 1 << type, 0));
  const mask = BigUint64Array.of(
    ALL_MASTER_DEVICES | 4n << 32n,
    Deno.UnsafePointer.value(Deno.UnsafePointer.of(bits)),
  );
  xi().XISelectEvents(pointer, display.root, mask, 1);

  const physicalByDevice = new Map<number, boolean>();
  /** Whether a device is physical. Programs, including this one, send input through the XTEST devices. */
  function isPhysical(device: number): boolean {
    if (!physicalByDevice.has(device)) {
      const info = xi().XIQueryDevice(pointer, device, new Int32Array(1));
      const name = info ? readCString(new Deno.UnsafePointerView(info).getPointer(8)) : undefined;
      physicalByDevice.set(device, name !== undefined && !name.includes("XTEST"));
      if (info) xi().XIFreeDeviceInfo(info);
    }
    return physicalByDevice.get(device)!;
  }

  const held = new Set<string>();
  function textOf(code: number): string | undefined {
    const state = new Uint8Array(XKB_STATE.size);
    xlib().XkbGetState(pointer, CORE_KEYBOARD, state);
    // The server's modifier state may have changed since the event, so held modifiers are tracked here.
    const level = +held.has("Shift") + 2 * +held.has("AltGraph");
    const text = characterOf(
      Number(xlib().XkbKeycodeToKeysym(pointer, code, state[XKB_STATE.lockedGroup], level)),
    );
    if (!(state[XKB_STATE.lockedModifiers] & CAPS_LOCK)) return text;
    return held.has("Shift") ? text?.toLowerCase() : text?.toUpperCase();
  }

  display.listen((event) => {
    if (event.type !== EVENT.generic || !xlib().XGetEventData(pointer, event.bytes)) return;
    const raw = new Deno.UnsafePointerView(Deno.UnsafePointer.create(event.long(RAW_EVENT.data))!);
    const [type, device, code] = [RAW_EVENT.type, RAW_EVENT.source, RAW_EVENT.detail].map((at) =>
      raw.getInt32(at)
    );
    const time = raw.getUint32(RAW_EVENT.time);
    xlib().XFreeEventData(pointer, event.bytes);
    const person = isPhysical(device);
    const down = type === RAW.keyPress || type === RAW.buttonPress;
    if (type !== RAW.keyPress && type !== RAW.keyRelease) {
      const button = type === RAW.motion ? undefined : BUTTONS[code - 1];
      const gesture = code <= LAST_WHEEL_BUTTON ? "wheel" : "further button";
      if (button) listener({ kind: "button", button, down, person, time, ...position() });
      else if (down) listener({ kind: "pointer", person, gesture });
      else listener({ kind: "pointer", person });
      return;
    }
    const key = keyName(Number(xlib().XkbKeycodeToKeysym(pointer, code, 0, 0))) ?? latinLetterAt(code) ?? "";
    if (down) held.add(key);
    else held.delete(key);
    listener({ kind: "key", key, code, down, person, time, text: down ? textOf(code) : undefined });
  });
}
