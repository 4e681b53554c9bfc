/** Finds the key for each keysym, and changes the X keymap temporarily where the user's layout has none. */
import { nativeBytes } from "../library.ts";
import type { Display } from "./display.ts";
import { CAPS_LOCK, CORE_KEYBOARD, XKB_MAP, XKB_STATE, XKB_SYMBOLS, XKB_TYPES, xlib } from "./symbols.ts";

/** The letter rows of a US keyboard, each with the key code of its first letter. */
const LETTER_ROWS = [[24, "qwertyuiop"], [38, "asdfghjkl"], [52, "zxcvbnm"]] as const;

export function latinLetterAt(code: number): string | undefined {
  return LETTER_ROWS.map(([first, letters]) => letters[code - first]).find(Boolean);
}

export interface Stroke {
  code: number;
  shift: boolean;
}

/** The temporary changes to the user's keyboard, with what is needed to undo them. */
export interface KeymapChanges {
  /** The codes of spare keys that were given a symbol. */
  mappedSpares: number[];
  /** The keys of the layout that were changed to a Latin letter, each with its original symbol. */
  swapped: [code: number, symbol: number][];
  /** The layout group that was locked before. */
  group: number;
  /** Whether Caps Lock was on before. */
  capsLock: boolean;
}

/**
 * The keyboard as it is set up for one burst of input: Caps Lock is off, the first layout is active, and each
 * symbol that the layout lacks is mapped to a spare key. Disposing undoes all but the spare keys, which
 * `BorrowedKeys` gives back.
 */
export class Keymap implements Disposable {
  readonly #strokes = new Map<number, Stroke>();
  readonly #spare: number[] = [];
  readonly changes: KeymapChanges;

  /** `held` are keys that are down, which must keep their meaning. */
  constructor(private readonly display: Display, held: ReadonlySet<number>) {
    const x = xlib();
    const [first, last, width] = Array.from({ length: 3 }, () => new Int32Array(1));
    x.XDisplayKeycodes(display.pointer, first, last);
    const count = last[0] - first[0] + 1;
    const table = x.XGetKeyboardMapping(display.pointer, first[0], count, width);
    // Each symbol is a C long, of which only the lower half is used.
    const symbols = new Uint32Array(nativeBytes(table, count * width[0] * 8));
    const halvesPerKey = 2 * width[0];
    for (const level of [0, 1]) {
      for (let key = 0; key < count; key++) {
        const symbol = symbols[key * halvesPerKey + 2 * level];
        if (symbol && !this.#strokes.has(symbol)) {
          this.#strokes.set(symbol, { code: first[0] + key, shift: level === 1 });
        }
      }
    }
    // Toolkits read the lowest code as "no key".
    for (let key = 1; key < count; key++) {
      const start = key * halvesPerKey;
      const unused = !symbols[start] && !symbols.subarray(start, start + halvesPerKey).some(Boolean);
      if (unused && !held.has(first[0] + key)) this.#spare.push(first[0] + key);
    }
    x.XFree(table);
    const state = new Uint8Array(XKB_STATE.size);
    x.XkbGetState(display.pointer, CORE_KEYBOARD, state);
    const capsLock = !!(state[XKB_STATE.lockedModifiers] & CAPS_LOCK);
    this.changes = { mappedSpares: [], swapped: [], group: state[XKB_STATE.lockedGroup], capsLock };
    clearLocks(display, this.changes);
  }

  get spareCount(): number {
    return this.#spare.length;
  }

  /** Whether the layout has a key for the keysym, or a spare key was given it. */
  has(symbol: number): boolean {
    return this.#strokes.has(symbol);
  }

  get changed(): boolean {
    return this.changes.mappedSpares.length + this.changes.swapped.length > 0;
  }

  /**
   * Returns the stroke for a keysym, mapping a spare key if necessary, or `undefined` if no spare key is
   * left.
   */
  stroke(symbol: number): Stroke | undefined {
    if (!this.#strokes.has(symbol) && this.#spare.length) {
      const code = this.#spare.pop()!;
      const shifted = symbol >= 0x61 && symbol <= 0x7a ? symbol - 0x20 : symbol;
      mapKey(this.display, code, [symbol, shifted]);
      this.changes.mappedSpares.push(code);
      this.#strokes.set(symbol, { code, shift: false });
    }
    return this.#strokes.get(symbol);
  }

  /**
   * Maps a shortcut's Latin letter to its key on a US keyboard, if the layout lacks the letter. Both must be
   * right, because GTK goes by the symbol and Chromium by the key's position.
   */
  mapShortcutLetter(key: string): void {
    const [first, letters] = LETTER_ROWS.find(([, row]) => key.length === 1 && row.includes(key)) ?? [];
    if (!first || this.#strokes.has(key.charCodeAt(0))) return;
    const code = first + letters!.indexOf(key);
    const original = swapSymbol(this.display, code, key.charCodeAt(0));
    this.changes.swapped.push([code, original]);
    this.#strokes.set(key.charCodeAt(0), { code, shift: false });
  }

  [Symbol.dispose](): void {
    restoreKeymap(this.display, { ...this.changes, mappedSpares: [] });
  }
}

export function unmapKeys(display: Display, codes: Iterable<number>): void {
  for (const code of codes) mapKey(display, code, [0, 0]);
  xlib().XFlush(display.pointer);
}

export function restoreKeymap(display: Display, changes: KeymapChanges): void {
  unmapKeys(display, changes.mappedSpares);
  for (const [code, symbol] of changes.swapped) swapSymbol(display, code, symbol);
  restoreLocks(display, changes);
  xlib().XFlush(display.pointer);
}

function mapKey({ pointer }: Display, code: number, symbols: [plain: number, shifted: number]): void {
  xlib().XChangeKeyboardMapping(pointer, code, 2, BigUint64Array.from(symbols, BigInt), 1);
}

/** Replaces a key's first symbol and returns the old one. Unlike `mapKey`, this keeps the key's other levels. */
function swapSymbol(display: Display, code: number, symbol: number): number {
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

function clearLocks({ pointer }: Display, { group, capsLock }: KeymapChanges): void {
  if (group) xlib().XkbLockGroup(pointer, CORE_KEYBOARD, 0);
  if (capsLock) xlib().XkbLockModifiers(pointer, CORE_KEYBOARD, CAPS_LOCK, 0);
}

function restoreLocks({ pointer }: Display, { group, capsLock }: KeymapChanges): void {
  if (group) xlib().XkbLockGroup(pointer, CORE_KEYBOARD, group);
  if (capsLock) xlib().XkbLockModifiers(pointer, CORE_KEYBOARD, CAPS_LOCK, CAPS_LOCK);
}
