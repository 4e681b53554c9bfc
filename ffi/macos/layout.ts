/** Which key gives which character in the user's keyboard layout. Where a US keyboard has A, a French one has Q. */
import { refreshSources, sourceId, sourceProperty } from "./input-source.ts";
import { MODIFIER_FLAGS } from "./keycodes.ts";
import { fromUtf16, Pool } from "./pool.ts";
import { carbon, cf } from "./symbols.ts";

/** A key, and the flags of the modifiers that it needs. */
export interface Key {
  code: number;
  flags: bigint;
}

/** The characters of one layer of a layout, by key code. */
type Layer = Map<number, string>;

/** The character at each code of a US keyboard. Shortcuts follow it under a layout without Latin letters. */
const US_KEYS = "asdfhgzxcv§bqweryt123465=97-80]ou[ip\0lj'k;\\,/nm.\0 `";
const MAIN_CODES = Array.from(US_KEYS, (_, code) => code).filter((code) => US_KEYS[code] !== "\0");
const KEYPAD_CODES = [67, 69, 75, 78, 81, 82, 83, 84, 85, 86, 87, 88, 89, 91, 92];
/** The modifiers as `UCKeyTranslate` takes them. */
const STATE = { command: 1, shift: 2, option: 8 } as const;
const KEY_DOWN = 0;
const MAX_UNITS = 4;

/** A dead key, which only changes the next character, gives an empty text. */
function readLayer(data: Deno.PointerValue, state: number, codes: number[]): Layer {
  const [length, units, keyboard] = [
    new BigUint64Array(1),
    new Uint16Array(MAX_UNITS),
    carbon().LMGetKbdType(),
  ];
  return new Map(codes.map((code) => {
    const deadKey = new Uint32Array(1);
    const failed = !data ||
      carbon().UCKeyTranslate(
        data,
        code,
        KEY_DOWN,
        state,
        keyboard,
        0,
        deadKey,
        BigInt(MAX_UNITS),
        length,
        units,
      );
    return [code, failed ? "" : fromUtf16(units.subarray(0, Number(length[0])))];
  }));
}

function latinOrUs(layer: Layer): Layer {
  if (layer.values().some((character) => character === "a")) return layer;
  return new Map(layer.entries().map(([code, character]) => [code, US_KEYS[code] ?? character]));
}

function codeIn(layer: Layer, character: string): number | undefined {
  return layer.entries().find(([, typed]) => typed === character)?.[0];
}

export class Layout {
  static readonly #byId = new Map<string, Layout>();
  /** The easiest key for each character. */
  readonly #typing = new Map<string, Key>();
  readonly #plain: Layer;
  /** Some layouts, such as Dvorak - QWERTY ⌘, have other letters while Command is held. */
  readonly #command: Layer;

  private constructor(data: Deno.PointerValue) {
    const [shift, option] = [MODIFIER_FLAGS.get("Shift")!, MODIFIER_FLAGS.get("Alt")!];
    const layers = [[0, 0n], [STATE.shift, shift], [STATE.option, option], [
      STATE.shift | STATE.option,
      shift | option,
    ]] as const;
    for (const [state, flags] of layers) {
      for (const [code, character] of readLayer(data, state, MAIN_CODES)) {
        // Programs bind commands to Option with a letter, so Option is used only for symbols such as @ and {.
        const isUsable = flags & option ? /^[!-~]$/.test(character) : character !== "";
        if (isUsable && !this.#typing.has(character)) this.#typing.set(character, { code, flags });
      }
    }
    const codes = [...MAIN_CODES, ...KEYPAD_CODES];
    this.#plain = latinOrUs(readLayer(data, 0, codes));
    this.#command = latinOrUs(readLayer(data, STATE.command, codes));
  }

  static current(): Layout {
    using pool = new Pool();
    refreshSources(pool);
    const source = pool.ownCreated(carbon().TISCopyCurrentKeyboardLayoutInputSource());
    const id = sourceId(source);
    if (!Layout.#byId.has(id)) {
      const data = sourceProperty(source, "kTISPropertyUnicodeKeyLayoutData");
      Layout.#byId.set(id, new Layout(data && cf().CFDataGetBytePtr(data)));
    }
    return Layout.#byId.get(id)!;
  }

  /** The key that types the character. */
  keyToType(character: string): Key | undefined {
    return this.#typing.get(character);
  }

  /** The key that a chord means by the character. A letter's case does not count there. */
  keyInChord(character: string, { hasCommand }: { hasCommand: boolean }): Key | undefined {
    const lower = character.toLowerCase();
    const code = codeIn(hasCommand ? this.#command : this.#plain, lower);
    return code === undefined ? this.#typing.get(lower) : { code, flags: 0n };
  }

  /** The key's character without modifiers, or an empty string. */
  characterOf(code: number): string {
    return this.#plain.get(code) ?? "";
  }
}
