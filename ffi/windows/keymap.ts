/** Translates between our key names and the virtual keys of a program's keyboard layout. */
import { WIN } from "./constants.ts";
import { inputStateOf, threadOf } from "./handles.ts";
import { type InputEvent, keyEvent } from "./input-events.ts";
import { readWide } from "./memory.ts";
import { user32 } from "./symbols.ts";

// deno-fmt-ignore
const EXTENDED = {
  Meta: WIN.VK_LWIN, Delete: WIN.VK_DELETE, Insert: WIN.VK_INSERT, Home: WIN.VK_HOME, End: WIN.VK_END,
  PageUp: WIN.VK_PRIOR, PageDown: WIN.VK_NEXT, ArrowLeft: WIN.VK_LEFT, ArrowUp: WIN.VK_UP, ArrowRight: WIN.VK_RIGHT,
  ArrowDown: WIN.VK_DOWN, ContextMenu: WIN.VK_APPS, PrintScreen: WIN.VK_SNAPSHOT,
};
// deno-fmt-ignore
const CODES = new Map<string, number>([
  ...Object.entries({
    ...EXTENDED, Control: WIN.VK_CONTROL, Shift: WIN.VK_SHIFT, Alt: WIN.VK_MENU, Enter: WIN.VK_RETURN, Tab: WIN.VK_TAB,
    Escape: WIN.VK_ESCAPE, Backspace: WIN.VK_BACK, Pause: WIN.VK_PAUSE,
  }),
  ...Array.from({ length: 24 }, (_, n) => [`F${n + 1}`, WIN.VK_F1 + n] as const),
]);
const NAMES = new Map([...[...CODES].map(([name, code]) => [code, name] as const), [WIN.VK_RWIN, "Meta"]]);
/** The modifiers, in the order of their bits in the high byte of the result of `VkKeyScanExW`. */
const MODIFIER_BITS = ["Shift", "Control", "Alt"];
/** Keeps `ToUnicodeEx` from using up a dead key that the person has pressed. */
const LEAVE_STATE = 4;

/** A key, and the modifiers that it needs to give its character. */
export interface Stroke {
  modifiers: string[];
  events(down: boolean): InputEvent[];
}

/** Returns the keyboard layout of the thread that has the focus. Each thread has its own layout. */
export function activeLayout(): bigint {
  const window = user32().GetForegroundWindow();
  return user32().GetKeyboardLayout(threadOf(inputStateOf(window).focus || window));
}

/** A stroke that types the character regardless of the layout, Caps Lock and the input method. */
export function unicodeStroke(char: string): Stroke {
  return {
    modifiers: [],
    events: (down) =>
      char.split("").map((unit) => keyEvent(0, unit.charCodeAt(0), WIN.KEYEVENTF_UNICODE, down)),
  };
}

/**
 * Returns `undefined` for a character that no key of the layout types. In a `chord`, a Latin letter or a
 * digit that the layout lacks falls back to its usual virtual key.
 */
export function strokeOf(key: string, layout: bigint, chord = false): Stroke | undefined {
  // The low byte is the virtual key, and the high byte has a bit for each modifier.
  let keyAndModifiers = CODES.get(key) ?? -1;
  if (keyAndModifiers === -1 && key.length === 1) {
    keyAndModifiers = user32().VkKeyScanExW(key.charCodeAt(0), layout);
  }
  if (keyAndModifiers === -1 && chord && /^[a-z\d]$/.test(key)) {
    keyAndModifiers = key.toUpperCase().charCodeAt(0);
  }
  if (keyAndModifiers < 0 || keyAndModifiers >> 8 >> MODIFIER_BITS.length) return undefined;
  const code = keyAndModifiers & 0xff;
  const scan = user32().MapVirtualKeyExW(code, WIN.MAPVK_VK_TO_VSC, layout);
  const flags = key in EXTENDED ? WIN.KEYEVENTF_EXTENDEDKEY : 0;
  return {
    modifiers: MODIFIER_BITS.filter((_, bit) => keyAndModifiers >> 8 & 1 << bit),
    events: (down) => [keyEvent(code, scan, flags, down)],
  };
}

export function keyName(code: number, layout: bigint): string {
  const char = /[A-Z\d]/.test(String.fromCharCode(code))
    ? code
    : user32().MapVirtualKeyExW(code, WIN.MAPVK_VK_TO_CHAR, layout) & 0xffff;
  return NAMES.get(code) ?? (char ? String.fromCharCode(char).toLowerCase() : "");
}

export function isCapsLockOn(): boolean {
  return !!(user32().GetKeyState(WIN.VK_CAPITAL) & 1);
}

/** Returns what the key types while these modifiers are held. */
export function textOf(code: number, scan: number, held: string[], layout: bigint): string | undefined {
  const state = new Uint8Array(256);
  for (const name of held) state[CODES.get(name)!] = 0x80;
  state[WIN.VK_CAPITAL] = +isCapsLockOn();
  let length = 0;
  const text = readWide(8, (bytes, capacity) => {
    length = user32().ToUnicodeEx(code, scan, state, bytes, capacity, LEAVE_STATE, layout);
  });
  return length > 0 && !/\p{Cc}/u.test(text) ? text.slice(0, length) : undefined;
}
