import type { Display } from "./display.ts";
import { nativeBytes } from "./library.ts";
import { CAPS_LOCK, CORE_KEYBOARD, XKB_STATE, xlib } from "./x11-symbols.ts";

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

  [Symbol.dispose](): void {
    for (const code of this.#lent) this.#map(code, 0, 0);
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

  #lock(restore: boolean): void {
    const { pointer } = this.display;
    const group = this.#state[XKB_STATE.lockedGroup];
    if (group) xlib().XkbLockGroup(pointer, CORE_KEYBOARD, restore ? group : 0);
    if (this.#state[XKB_STATE.lockedModifiers] & CAPS_LOCK) {
      xlib().XkbLockModifiers(pointer, CORE_KEYBOARD, CAPS_LOCK, restore ? CAPS_LOCK : 0);
    }
  }
}
