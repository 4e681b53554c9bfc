/** Finds the keysyms that the user's keyboard layouts have. GNOME silently drops any other keysym. */
import type { Deadline } from "../../core/deadline.ts";
import { SEAT, sockets, xkb, XKB_TEXT } from "./symbols.ts";
import { Wire } from "./wire.ts";

/**
 * The levels that Mutter can reach: plain, Shift and AltGr. Mutter presses the first key that has a keysym,
 * so a keysym is unusable if that key has it on a higher level.
 */
const REACHABLE_LEVELS = 3;

function keysymsIn(keymap: Deno.PointerValue, layout: number): Set<number> {
  const levels = new Map<number, number>();
  const found = new BigUint64Array(1);
  for (let code = 0; code < xkb().xkb_keymap_max_keycode(keymap); code++) {
    for (let level = 0; level < xkb().xkb_keymap_num_levels_for_key(keymap, code, layout); level++) {
      if (xkb().xkb_keymap_key_get_syms_by_level(keymap, code, layout, level, found) !== 1) continue;
      const symbol = new Deno.UnsafePointerView(Deno.UnsafePointer.create(found[0])!).getUint32();
      if (!levels.has(symbol)) levels.set(symbol, level);
    }
  }
  return new Set([...levels].filter(([, level]) => level < REACHABLE_LEVELS).map(([symbol]) => symbol));
}

/** Returns the keysyms that all layouts have. Only the window with the focus is told which layout is in use. */
export function commonKeysyms(text: Uint8Array<ArrayBuffer>): Set<number> {
  const context = xkb().xkb_context_new(0);
  const keymap = xkb().xkb_keymap_new_from_string(context, text, XKB_TEXT, 0);
  const count = keymap ? xkb().xkb_keymap_num_layouts(keymap) : 0;
  const [first = new Set<number>(), ...rest] = Array.from({ length: count }, (_, n) => keysymsIn(keymap, n));
  xkb().xkb_keymap_unref(keymap);
  xkb().xkb_context_unref(context);
  return rest.reduce((all, keysyms) => all.intersection(keysyms), first);
}

/** The compositor's keymap as a C string, or `undefined` while it has no keyboard. */
export async function readKeymap(
  deadline: Deadline,
  env: Record<string, string>,
): Promise<Uint8Array<ArrayBuffer> | undefined> {
  using wire = await Wire.open(deadline, env);
  let hasKeyboard = false;
  let text: Uint8Array<ArrayBuffer> | undefined;
  const [seat] = wire.bind(SEAT.name, (opcode, [devices]) => {
    if (opcode === SEAT.capabilities && (devices & SEAT.hasKeyboard) !== 0) hasKeyboard = true;
  });
  await wire.sync(deadline);
  if (!hasKeyboard) return undefined;
  const keyboard = wire.create((opcode, [, size]) => {
    if (opcode !== SEAT.keymap) return;
    text = new Uint8Array(size + 1);
    sockets().pread(wire.socket.descriptors.at(-1)!, text, BigInt(size), 0n);
  });
  wire.send(seat, SEAT.getKeyboard, [keyboard]);
  await wire.sync(deadline);
  return text;
}
