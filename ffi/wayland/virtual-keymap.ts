/** The layout of our own keyboard: a US one, with other characters lent to keys that it does not need. */
import { keysym } from "../linux/keysyms.ts";

/** `code` is the kernel's number of the key. */
export interface Stroke {
  code: number;
  shift?: boolean;
}

// deno-fmt-ignore
const NAMED: Record<string, number> = {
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
const FIXED = new Map<string, Stroke>([
  ...Object.entries(NAMED).map(([key, code]) => [key, { code }] as const),
  ...Array.from({ length: 10 }, (_, n) => [`F${n + 1}`, { code: F1 + n }] as const),
  ...ROWS.flatMap(([first, ...levels]) =>
    levels.flatMap((row, level) =>
      [...row].map((key, n) => [key, { code: first + n, shift: level > 0 }] as const)
    )
  ),
]);

/** Media keys. XWayland takes none above 247. */
const SPARE = { first: 200, count: 38 };
/** XKB counts keys from 8. */
const XKB_OFFSET = 8;

export const MODIFIER_BITS: Record<string, number> = { Shift: 1, Control: 4, Alt: 8, Meta: 64 };

export class VirtualKeymap {
  /** Least recently used first. */
  readonly #lent = new Map<string, number>();

  /** Gives each of `keys` a key. True if that changed the layout. */
  lend(keys: string[]): boolean {
    let changed = false;
    for (const key of keys.filter((key) => !FIXED.has(key))) {
      const [oldest] = this.#lent.keys();
      const giver = this.#lent.has(key) ? key : this.#lent.size === SPARE.count ? oldest : undefined;
      const code = giver === undefined ? SPARE.first + this.#lent.size : this.#lent.get(giver)!;
      if (giver !== undefined) this.#lent.delete(giver);
      this.#lent.set(key, code);
      changed ||= giver !== key;
    }
    return changed;
  }

  stroke(key: string): Stroke {
    return FIXED.get(key) ?? { code: this.#lent.get(key)! };
  }

  /** In XKB's text format. Characters go in as numbers. */
  text(): string {
    const keys = [...this.#lent].map(([key, code]) =>
      `replace key <I${code + XKB_OFFSET}> { type = "ONE_LEVEL", [ 0x${keysym(key).toString(16)} ] };`
    );
    return `xkb_keymap { xkb_keycodes { include "evdev" }; xkb_types { include "complete" };
      xkb_compat { include "complete" }; xkb_symbols { include "pc+us+inet(evdev)" ${keys.join(" ")} }; };`;
  }
}
