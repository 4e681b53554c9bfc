/** The events that `SendInput` takes. */
import type { MouseButton } from "../../core/driver.ts";
import type { Point, Rect } from "../../core/geometry.ts";
import { LAYOUTS, WIN } from "./constants.ts";
import { concatStructs, Struct } from "./memory.ts";
import { user32 } from "./symbols.ts";

/**
 * Marks the input of every run, to distinguish it from a person's. The lack of a source device would not do,
 * since touchpads and remote desktops name no device either.
 */
export const OWN_INPUT_MARK = 0x44736b68;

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
    "mi.dwExtraInfo": OWN_INPUT_MARK,
  });
}

export function keyEvent(code: number, scan: number, flags: number, down: boolean): InputEvent {
  return new Struct(LAYOUTS.INPUT, {
    type: WIN.INPUT_KEYBOARD,
    "ki.wVk": code,
    "ki.wScan": scan,
    "ki.dwFlags": flags | (down ? 0 : WIN.KEYEVENTF_KEYUP),
    "ki.dwExtraInfo": OWN_INPUT_MARK,
  });
}

/**
 * Positions are given in 65,536ths of the screen. Aiming at the middle of the pixel survives the rounding.
 */
export function moveEvent({ x, y }: Point, screen: Rect): InputEvent {
  const normalize = (offset: number, size: number): number => Math.floor((offset + 0.5) * 0x10000 / size);
  return mouseEvent(WIN.MOUSEEVENTF_MOVE | WIN.MOUSEEVENTF_ABSOLUTE | WIN.MOUSEEVENTF_VIRTUALDESK, {
    x: normalize(x - screen.x, screen.width),
    y: normalize(y - screen.y, screen.height),
  });
}

/** Maps between physical and logical buttons. The left-handed setting swaps them, also for our input. */
export function applyButtonSwap(button: MouseButton): MouseButton {
  if (button === "middle" || !user32().GetSystemMetrics(WIN.SM_SWAPBUTTON)) return button;
  return button === "left" ? "right" : "left";
}

export function buttonEvent(button: MouseButton, down: boolean): InputEvent {
  return mouseEvent(BUTTON_FLAGS[applyButtonSwap(button)][+down]);
}

export function wheelEvents(dx: number, dy: number): InputEvent[] {
  return [[WIN.MOUSEEVENTF_WHEEL, -dy], [WIN.MOUSEEVENTF_HWHEEL, dx]].flatMap(([flag, notches]) =>
    Array.from(
      { length: Math.abs(notches) },
      () => mouseEvent(flag, { data: Math.sign(notches) * WIN.WHEEL_DELTA }),
    )
  );
}

/** Sends the events with no other input between them. Returns false if Windows did not accept them all. */
export function send(events: InputEvent[]): boolean {
  return !events.length ||
    user32().SendInput(events.length, concatStructs(events), LAYOUTS.INPUT.size) === events.length;
}
