/** Between our names of keys and those of a program's keyboard layout. */
import { WIN } from "./constants.ts";
import { inputOf, threadOf } from "./handles.ts";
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
/** In the order of the bits that `VkKeyScanExW` gives. */
const LEVELS = ["Shift", "Control", "Alt"];
/** Keeps `ToUnicodeEx` from using up a dead key that the person has pressed. */
const LEAVE_STATE = 4;

/** A key, and the modifiers that it needs to give its character. */
export interface Stroke {
  modifiers: string[];
  events(down: boolean): InputEvent[];
}

/** Each thread has its own layout. */
export function activeLayout(): bigint {
  const window = user32().GetForegroundWindow();
  return user32().GetKeyboardLayout(threadOf(inputOf(window).focus || window));
}

/** Gives the character whatever the layout, Caps Lock and the input method are. */
export function unicodeStroke(char: string): Stroke {
  return {
    modifiers: [],
    events: (down) =>
      char.split("").map((unit) => keyEvent(0, unit.charCodeAt(0), WIN.KEYEVENTF_UNICODE, down)),
  };
}

/** `undefined` for a character that no key of the layout gives. In a `chord`, letters keep their keys on any layout. */
export function strokeOf(key: string, layout: bigint, chord = false): Stroke | undefined {
  let found = CODES.get(key) ?? (key.length === 1 ? user32().VkKeyScanExW(key.charCodeAt(0), layout) : -1);
  if (found === -1 && chord && /^[a-z\d]$/.test(key)) found = key.toUpperCase().charCodeAt(0);
  if (found < 0 || found >> 8 >> LEVELS.length) return undefined;
  const code = found & 0xff;
  const scan = user32().MapVirtualKeyExW(code, WIN.MAPVK_VK_TO_VSC, layout);
  const flags = key in EXTENDED ? WIN.KEYEVENTF_EXTENDEDKEY : 0;
  return {
    modifiers: LEVELS.filter((_, bit) => found >> 8 & 1 << bit),
    events: (down) => [keyEvent(code, scan, flags, down)],
  };
}

export function keyName(code: number, layout: bigint): string {
  const own = String.fromCharCode(code);
  const char = /[A-Z\d]/.test(own)
    ? code
    : user32().MapVirtualKeyExW(code, WIN.MAPVK_VK_TO_CHAR, layout) & 0xffff;
  return NAMES.get(code) ?? (char ? String.fromCharCode(char).toLowerCase() : "");
}

export function capsLockOn(): boolean {
  return !!(user32().GetKeyState(WIN.VK_CAPITAL) & 1);
}

/** What the key types while these modifiers are held. */
export function textOf(code: number, scan: number, held: string[], layout: bigint): string | undefined {
  const state = new Uint8Array(256);
  for (const name of held) state[CODES.get(name)!] = 0x80;
  state[WIN.VK_CAPITAL] = +capsLockOn();
  let length = 0;
  const text = readWide(
    8,
    (bytes, room) => length = user32().ToUnicodeEx(code, scan, state, bytes, room, LEAVE_STATE, layout),
  );
  return length > 0 && !/\p{Cc}/u.test(text) ? text.slice(0, length) : undefined;
}
