import { nativeBytes } from "../library.ts";
import type { Display } from "./display.ts";
import { CAPS_LOCK, CORE_KEYBOARD, XKB_MAP, XKB_STATE, XKB_SYMBOLS, XKB_TYPES, xlib } from "./symbols.ts";

/** The key codes of a US keyboard's letters. */
const LETTER_ROWS = [[24, "qwertyuiop"], [38, "asdfghjkl"], [52, "zxcvbnm"]] as const;

export function latinLetterAt(code: number): string | undefined {
  return LETTER_ROWS.map(([first, letters]) => letters[code - first]).find(Boolean);
}

export interface Stroke {
  code: number;
  shift: boolean;
}

/** How the keyboard differs from the user's own. */
export interface Loan {
  /** Spare keys that have a symbol meanwhile. */
  lent: number[];
  /** Keys of the layout that stand for a Latin letter meanwhile, with their own symbols. */
  swapped: [code: number, symbol: number][];
  /** The locks as they were. */
  group: number;
  capsLock: boolean;
}

/**
 * The keyboard as it is for one burst of input: Caps Lock off, the first layout chosen, and a spare key lent to
 * each symbol that the layout lacks. Dispose of it only after the program has read the keys, since it looks
 * their meaning up when it reads them.
 */
export class Keymap implements Disposable {
  readonly #strokes = new Map<number, Stroke>();
  readonly #spare: number[] = [];
  readonly loan: Loan;

  /** `held` are keys that are down, which must keep their meaning. */
  constructor(private readonly display: Display, held: ReadonlySet<number>) {
    const x = xlib();
    const [first, last, width] = Array.from({ length: 3 }, () => new Int32Array(1));
    x.XDisplayKeycodes(display.pointer, first, last);
    const count = last[0] - first[0] + 1;
    const table = x.XGetKeyboardMapping(display.pointer, first[0], count, width);
    const symbols = new BigUint64Array(nativeBytes(table, count * width[0] * 8));
    for (const level of [0, 1]) {
      for (let key = 0; key < count; key++) {
        const symbol = Number(symbols[key * width[0] + level]);
        if (symbol && !this.#strokes.has(symbol)) {
          this.#strokes.set(symbol, { code: first[0] + key, shift: level === 1 });
        }
      }
    }
    // Toolkits read the lowest code as "no key".
    for (let key = 1; key < count; key++) {
      const unused = symbols.subarray(key * width[0], (key + 1) * width[0]).every((symbol) => !symbol);
      if (unused && !held.has(first[0] + key)) this.#spare.push(first[0] + key);
    }
    x.XFree(table);
    const state = new Uint8Array(XKB_STATE.size);
    x.XkbGetState(display.pointer, CORE_KEYBOARD, state);
    const capsLock = !!(state[XKB_STATE.lockedModifiers] & CAPS_LOCK);
    this.loan = { lent: [], swapped: [], group: state[XKB_STATE.lockedGroup], capsLock };
    lock(display, this.loan, false);
  }

  get changed(): boolean {
    return this.loan.lent.length + this.loan.swapped.length > 0;
  }

  /** `undefined` when the spare keys are used up. */
  stroke(symbol: number): Stroke | undefined {
    if (!this.#strokes.has(symbol) && this.#spare.length) {
      const code = this.#spare.pop()!;
      const shifted = symbol >= 0x61 && symbol <= 0x7a ? symbol - 0x20 : symbol;
      map(this.display, code, [symbol, shifted]);
      this.loan.lent.push(code);
      this.#strokes.set(symbol, { code, shift: false });
    }
    return this.#strokes.get(symbol);
  }

  /** For a shortcut's letter in a layout without it: GTK goes by the symbol, Chromium by the key's place. */
  placeLetter(key: string): void {
    const [first, letters] = LETTER_ROWS.find(([, row]) => key.length === 1 && row.includes(key)) ?? [];
    if (!first || this.#strokes.has(key.charCodeAt(0))) return;
    const code = first + letters!.indexOf(key);
    this.loan.swapped.push([code, swap(this.display, code, key.charCodeAt(0))]);
    this.#strokes.set(key.charCodeAt(0), { code, shift: false });
  }

  [Symbol.dispose](): void {
    giveBack(this.display, this.loan);
  }
}

export function giveBack(display: Display, loan: Loan): void {
  for (const code of loan.lent) map(display, code, [0, 0]);
  for (const [code, symbol] of loan.swapped) swap(display, code, symbol);
  lock(display, loan, true);
  xlib().XFlush(display.pointer);
}

function map({ pointer }: Display, code: number, symbols: [plain: number, shifted: number]): void {
  xlib().XChangeKeyboardMapping(pointer, code, 2, BigUint64Array.from(symbols, BigInt), 1);
}

/** Replaces a key's first symbol and gives the old one. Unlike `map`, it keeps the key's other levels. */
function swap(display: Display, code: number, symbol: number): number {
  const keyboard = xlib().XkbGetMap(display.pointer, XKB_TYPES | XKB_SYMBOLS, CORE_KEYBOARD)!;
  const client = new Deno.UnsafePointerView(new Deno.UnsafePointerView(keyboard).getPointer(XKB_MAP.client)!);
  const offset = new Deno.UnsafePointerView(client.getPointer(XKB_MAP.keys)!).getUint16(
    code * XKB_MAP.keySize + XKB_MAP.keyOffset,
  );
  const slot = new BigUint64Array(
    nativeBytes(Deno.UnsafePointer.offset(client.getPointer(XKB_MAP.symbols)!, offset * 8), 8),
  );
  const [old] = slot;
  slot[0] = BigInt(symbol);
  xlib().XkbSetMap(display.pointer, XKB_TYPES | XKB_SYMBOLS, keyboard);
  xlib().XkbFreeKeyboard(keyboard, 0, 1);
  return Number(old);
}

function lock({ pointer }: Display, { group, capsLock }: Loan, restore: boolean): void {
  if (group) xlib().XkbLockGroup(pointer, CORE_KEYBOARD, restore ? group : 0);
  if (capsLock) xlib().XkbLockModifiers(pointer, CORE_KEYBOARD, CAPS_LOCK, restore ? CAPS_LOCK : 0);
}
