/** The layout of the virtual keyboard: a US layout, with other characters mapped to spare keys as needed. */
import { keysym } from "../linux/keysyms.ts";

/** `code` is the kernel's number of the key. */
export interface Stroke {
  code: number;
  shift?: boolean;
}

// deno-fmt-ignore
const NAMED_CODES: Record<string, number> = {
  Escape: 1, Backspace: 14, Tab: 15, "\t": 15, Enter: 28, "\n": 28, Control: 29, Shift: 42, Alt: 56, " ": 57,
  F11: 87, F12: 88, PrintScreen: 99, Home: 102, ArrowUp: 103, PageUp: 104, ArrowLeft: 105, ArrowRight: 106,
  End: 107, ArrowDown: 108, PageDown: 109, Insert: 110, Delete: 111, Pause: 119, Meta: 125, ContextMenu: 127,
};
const F1 = 59;
/** Each row's first key, and what the row types without and with Shift. */
const ROWS: [number, string, string][] = [
  [2, "1234567890-=", "!@#$%^&*()_+"],
  [16, "qwertyuiop[]", "QWERTYUIOP{}"],
  [30, "asdfghjkl;'`", 'ASDFGHJKL:"~'],
  [43, "\\zxcvbnm,./", "|ZXCVBNM<>?"],
];
const FIXED_STROKES = new Map<string, Stroke>([
  ...Object.entries(NAMED_CODES).map(([key, code]) => [key, { code }] as const),
  ...Array.from({ length: 10 }, (_, n) => [`F${n + 1}`, { code: F1 + n }] as const),
  ...ROWS.flatMap(([first, ...levels]) =>
    levels.flatMap((row, level) =>
      [...row].map((key, n) => [key, { code: first + n, shift: level > 0 }] as const)
    )
  ),
]);

/** The spare keys are media keys. XWayland accepts no code above 247. */
const SPARE = { first: 200, count: 38 };
/** XKB counts keys from 8. */
const XKB_OFFSET = 8;

export const MODIFIER_BITS: Record<string, number> = { Shift: 1, Control: 4, Alt: 8, Meta: 64 };

export class VirtualKeymap {
  /** The code of each key that is mapped to a spare key, least recently used first. */
  readonly #mapped = new Map<string, number>();

  /** Makes sure that the layout has each of `keys`. Returns whether the layout changed. */
  ensureKeys(keys: string[]): boolean {
    let changed = false;
    for (const key of keys.filter((key) => !FIXED_STROKES.has(key))) {
      let code = this.#mapped.get(key);
      if (code === undefined) {
        code = this.#takeSpareCode();
        changed = true;
      }
      // Inserting the key anew makes it the most recently used.
      this.#mapped.delete(key);
      this.#mapped.set(key, code);
    }
    return changed;
  }

  /** Returns an unused spare code, or else frees the least recently used one. */
  #takeSpareCode(): number {
    if (this.#mapped.size < SPARE.count) return SPARE.first + this.#mapped.size;
    const [[oldestKey, code]] = this.#mapped;
    this.#mapped.delete(oldestKey);
    return code;
  }

  stroke(key: string): Stroke {
    return FIXED_STROKES.get(key) ?? { code: this.#mapped.get(key)! };
  }

  /** Returns the layout in XKB's text format. Characters are written as keysym numbers. */
  text(): string {
    const keys = [...this.#mapped].map(([key, code]) =>
      `replace key <I${code + XKB_OFFSET}> { type = "ONE_LEVEL", [ 0x${keysym(key).toString(16)} ] };`
    );
    return `xkb_keymap { xkb_keycodes { include "evdev" }; xkb_types { include "complete" };
      xkb_compat { include "complete" }; xkb_symbols { include "pc+us+inet(evdev)" ${keys.join(" ")} }; };`;
  }
}
