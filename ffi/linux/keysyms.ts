/** Converts between key names or characters and keysyms, which both X11 and Wayland use. */
import type { KeyName } from "../../core/keys.ts";

const NAMED_KEYSYMS: Record<Exclude<KeyName, `F${number}`>, number> = {
  Control: 0xffe3,
  Shift: 0xffe1,
  Alt: 0xffe9,
  Meta: 0xffeb,
  Enter: 0xff0d,
  Tab: 0xff09,
  Escape: 0xff1b,
  Backspace: 0xff08,
  Delete: 0xffff,
  Insert: 0xff63,
  Home: 0xff50,
  End: 0xff57,
  PageUp: 0xff55,
  PageDown: 0xff56,
  ArrowLeft: 0xff51,
  ArrowUp: 0xff52,
  ArrowRight: 0xff53,
  ArrowDown: 0xff54,
  ContextMenu: 0xff67,
  PrintScreen: 0xff61,
  Pause: 0xff13,
};

const F1 = 0xffbe;
const UNICODE_OFFSET = 0x0100_0000;

/** The keysym of a key's name or of one character. */
export function keysym(key: string): number {
  if (Object.hasOwn(NAMED_KEYSYMS, key)) return NAMED_KEYSYMS[key as keyof typeof NAMED_KEYSYMS];
  if (key === "\n") return NAMED_KEYSYMS.Enter;
  if (key === "\t") return NAMED_KEYSYMS.Tab;
  if (/^F\d+$/.test(key)) return F1 + Number(key.slice(1)) - 1;
  const code = key.codePointAt(0)!;
  return code <= 0xff ? code : UNICODE_OFFSET + code;
}

/** Returns the character that a Latin-1 or Unicode keysym types, and `undefined` for any other keysym. */
export function characterOf(symbol: number): string | undefined {
  if (symbol >= 0x20 && symbol <= 0xff) return String.fromCodePoint(symbol);
  const code = symbol - UNICODE_OFFSET;
  return code > 0 && code <= 0x10ffff ? String.fromCodePoint(code) : undefined;
}

const RIGHT_MODIFIERS: Record<number, string> = {
  0xfe03: "AltGraph",
  0xffe4: "Control",
  0xffe2: "Shift",
  0xffea: "Alt",
  0xffec: "Meta",
};

/** Returns the key name of a keysym, if the key can be part of a hotkey. */
export function keyName(symbol: number): string | undefined {
  if (symbol >= 0x20 && symbol < 0x7f) return String.fromCharCode(symbol);
  if (symbol >= F1 && symbol < F1 + 24) return `F${symbol - F1 + 1}`;
  return RIGHT_MODIFIERS[symbol] ?? Object.entries(NAMED_KEYSYMS).find(([, named]) => named === symbol)?.[0];
}
