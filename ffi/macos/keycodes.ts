/** The codes of the named keys, which are the same in every layout. */
import { fromUtf16 } from "./pool.ts";
import { cg } from "./symbols.ts";

const FUNCTION_KEYS = [
  122,
  120,
  99,
  118,
  96,
  97,
  98,
  100,
  101,
  109,
  103,
  111,
  105,
  107,
  113,
  106,
  64,
  79,
  80,
  90,
];

// deno-fmt-ignore
export const NAMED_KEYS: ReadonlyMap<string, number> = new Map([
  ...Object.entries({
    Enter: 36, Tab: 48, Backspace: 51, Escape: 53, Meta: 55, Shift: 56, Alt: 58, Control: 59, ContextMenu: 110,
    Insert: 114, Home: 115, PageUp: 116, Delete: 117, End: 119, PageDown: 121, ArrowLeft: 123, ArrowRight: 124,
    ArrowDown: 125, ArrowUp: 126,
  }),
  ...FUNCTION_KEYS.map((code, index) => [`F${index + 1}`, code] as const),
]);

/** Second keys with the same name: the right-hand modifiers and the keypad's Enter. */
const DUPLICATE_KEYS: Record<number, string> = {
  54: "Meta",
  60: "Shift",
  61: "Alt",
  62: "Control",
  76: "Enter",
};

export const MODIFIER_FLAGS: ReadonlyMap<string, bigint> = new Map(
  Object.entries({ Shift: 1n << 17n, Control: 1n << 18n, Alt: 1n << 19n, Meta: 1n << 20n }),
);

const MAX_TEXT_LENGTH = 20;

export function textOf(event: Deno.PointerValue): string {
  const [length, units] = [new BigUint64Array(1), new Uint16Array(MAX_TEXT_LENGTH)];
  cg().CGEventKeyboardGetUnicodeString(event, BigInt(MAX_TEXT_LENGTH), length, units);
  return fromUtf16(units.subarray(0, Number(length[0])));
}

/** Returns the name of a key that types no character. */
export function nameOf(code: number): string | undefined {
  return DUPLICATE_KEYS[code] ?? NAMED_KEYS.entries().find(([, namedCode]) => namedCode === code)?.[0];
}
