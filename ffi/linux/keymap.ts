import type { Display } from "./display.ts";
import { nativeBytes } from "../library.ts";
import { CAPS_LOCK, CORE_KEYBOARD, XKB_MAP, XKB_STATE, XKB_SYMBOLS, XKB_TYPES, xlib } from "./x11-symbols.ts";

/** The key codes of a US keyboard's letters. */
const LETTER_ROWS = [[24, "qwertyuiop"], [38, "asdfghjkl"], [52, "zxcvbnm"]] as const;

export function latinLetterAt(code: number): string | undefined {
  return LETTER_ROWS.map(([first, letters]) => letters[code - first]).find(Boolean);
}

export interface Stroke {
  code: number;
  shift: boolean;
}

/**
 * The keyboard as it is for one burst of input: Caps Lock off, the first layout chosen, and a spare key lent to
 * each symbol that the layout lacks. Dispose of it only after the program has read the keys, since it looks
 * their meaning up when it reads them.
 */
export class Keymap implements Disposable {
  readonly #strokes = new Map<number, Stroke>();
  readonly #spare: number[] = [];
  readonly #lent: number[] = [];
  /** Keys of the layout that stand for a Latin letter meanwhile, with their own symbols. */
  readonly #swapped = new Map<number, bigint>();
  readonly #state = new Uint8Array(XKB_STATE.size);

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
    x.XkbGetState(display.pointer, CORE_KEYBOARD, this.#state);
    this.#lock(false);
  }

  get changed(): boolean {
    return this.#lent.length + this.#swapped.size > 0;
  }

  /** `undefined` when the spare keys are used up. */
  stroke(symbol: number): Stroke | undefined {
    if (!this.#strokes.has(symbol) && this.#spare.length) {
      const code = this.#spare.pop()!;
      const shifted = symbol >= 0x61 && symbol <= 0x7a ? symbol - 0x20 : symbol;
      this.#map(code, symbol, shifted);
      this.#lent.push(code);
      this.#strokes.set(symbol, { code, shift: false });
    }
    return this.#strokes.get(symbol);
  }

  /** For a shortcut's letter in a layout without it: GTK goes by the symbol, Chromium by the key's place. */
  placeLetter(key: string): void {
    const [first, letters] = LETTER_ROWS.find(([, row]) => key.length === 1 && row.includes(key)) ?? [];
    if (!first || this.#strokes.has(key.charCodeAt(0))) return;
    const code = first + letters!.indexOf(key);
    this.#swapped.set(code, this.#swap(code, BigInt(key.charCodeAt(0))));
    this.#strokes.set(key.charCodeAt(0), { code, shift: false });
  }

  [Symbol.dispose](): void {
    for (const code of this.#lent) this.#map(code, 0, 0);
    for (const [code, symbol] of this.#swapped) this.#swap(code, symbol);
    this.#lock(true);
    xlib().XFlush(this.display.pointer);
  }

  #map(code: number, plain: number, shifted: number): void {
    xlib().XChangeKeyboardMapping(
      this.display.pointer,
      code,
      2,
      BigUint64Array.of(BigInt(plain), BigInt(shifted)),
      1,
    );
  }

  /** Replaces a key's first symbol and gives the old one. Unlike `#map`, it keeps the key's other levels. */
  #swap(code: number, symbol: bigint): bigint {
    const keyboard = xlib().XkbGetMap(this.display.pointer, XKB_TYPES | XKB_SYMBOLS, CORE_KEYBOARD)!;
    const map = new Deno.UnsafePointerView(new Deno.UnsafePointerView(keyboard).getPointer(XKB_MAP.client)!);
    const offset = new Deno.UnsafePointerView(map.getPointer(XKB_MAP.keys)!).getUint16(
      code * XKB_MAP.keySize + XKB_MAP.keyOffset,
    );
    const slot = new BigUint64Array(
      nativeBytes(Deno.UnsafePointer.offset(map.getPointer(XKB_MAP.symbols)!, offset * 8), 8),
    );
    const [old] = slot;
    slot[0] = symbol;
    xlib().XkbSetMap(this.display.pointer, XKB_TYPES | XKB_SYMBOLS, keyboard);
    xlib().XkbFreeKeyboard(keyboard, 0, 1);
    return old;
  }

  #lock(restore: boolean): void {
    const { pointer } = this.display;
    const group = this.#state[XKB_STATE.lockedGroup];
    if (group) xlib().XkbLockGroup(pointer, CORE_KEYBOARD, restore ? group : 0);
    if (this.#state[XKB_STATE.lockedModifiers] & CAPS_LOCK) {
      xlib().XkbLockModifiers(pointer, CORE_KEYBOARD, CAPS_LOCK, restore ? CAPS_LOCK : 0);
    }
  }
}
