/** The events that `SendInput` takes. */
import type { MouseButton } from "../../core/driver.ts";
import type { Point, Rect } from "../../core/geometry.ts";
import { LAYOUTS, WIN } from "./constants.ts";
import { joined, Struct } from "./memory.ts";
import { user32 } from "./symbols.ts";

/** Marks the input of every run, to tell it from a person's. Touchpads and remote desktops name no device either. */
export const OUR_MARK = 0x44736b68;

export type InputEvent = Struct<keyof typeof LAYOUTS.INPUT.fields>;

const BUTTON_FLAGS = {
  left: [WIN.MOUSEEVENTF_LEFTUP, WIN.MOUSEEVENTF_LEFTDOWN],
  middle: [WIN.MOUSEEVENTF_MIDDLEUP, WIN.MOUSEEVENTF_MIDDLEDOWN],
  right: [WIN.MOUSEEVENTF_RIGHTUP, WIN.MOUSEEVENTF_RIGHTDOWN],
};

export function mouseEvent(flags: number, { x = 0, y = 0, data = 0 } = {}): InputEvent {
  return new Struct(LAYOUTS.INPUT, {
    type: WIN.INPUT_MOUSE,
    "mi.dx": x,
    "mi.dy": y,
    "mi.mouseData": data,
    "mi.dwFlags": flags,
    "mi.dwExtraInfo": OUR_MARK,
  });
}

export function keyEvent(code: number, scan: number, flags: number, down: boolean): InputEvent {
  return new Struct(LAYOUTS.INPUT, {
    type: WIN.INPUT_KEYBOARD,
    "ki.wVk": code,
    "ki.wScan": scan,
    "ki.dwFlags": flags | (down ? 0 : WIN.KEYEVENTF_KEYUP),
    "ki.dwExtraInfo": OUR_MARK,
  });
}

/** Positions count in 65,536ths of the screen. The middle of the pixel survives the rounding. */
export function moveEvent({ x, y }: Point, screen: Rect): InputEvent {
  const share = (offset: number, size: number): number => Math.floor((offset + 0.5) * 0x10000 / size);
  return mouseEvent(WIN.MOUSEEVENTF_MOVE | WIN.MOUSEEVENTF_ABSOLUTE | WIN.MOUSEEVENTF_VIRTUALDESK, {
    x: share(x - screen.x, screen.width),
    y: share(y - screen.y, screen.height),
  });
}

/** A left-handed setting swaps the buttons between the device, or us, and programs. */
export function swapped(button: MouseButton): MouseButton {
  if (button === "middle" || !user32().GetSystemMetrics(WIN.SM_SWAPBUTTON)) return button;
  return button === "left" ? "right" : "left";
}

export function buttonEvent(button: MouseButton, down: boolean): InputEvent {
  return mouseEvent(BUTTON_FLAGS[swapped(button)][+down]);
}

export function wheelEvents(dx: number, dy: number): InputEvent[] {
  return [[WIN.MOUSEEVENTF_WHEEL, -dy], [WIN.MOUSEEVENTF_HWHEEL, dx]].flatMap(([flag, notches]) =>
    Array.from(
      { length: Math.abs(notches) },
      () => mouseEvent(flag, { data: Math.sign(notches) * WIN.WHEEL_DELTA }),
    )
  );
}

/** No other input comes between these. False if Windows did not take them all. */
export function send(events: InputEvent[]): boolean {
  return !events.length ||
    user32().SendInput(events.length, joined(events), LAYOUTS.INPUT.size) === events.length;
}
