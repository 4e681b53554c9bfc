/** Sees every key and pointer event of the session, without taking any from its program. */
import type { MouseButton, ObservedInput } from "../../core/driver.ts";
import { locationOf, OUR_MARK } from "./input.ts";
import { MODIFIER_FLAGS, nameOf, textOf } from "./keycodes.ts";
import { Pool } from "./pool.ts";
import { lacking } from "./rights.ts";
import { Screen } from "./screen.ts";
import { BUTTONS, cf, cg, EVENT, FIELD, TAP, TAP_DISABLED } from "./symbols.ts";

const POLL_MS = 10;
const TYPES = [
  ...Object.values(EVENT),
  ...Object.values(BUTTONS).flatMap(({ down, up, dragged }) => [down, up, dragged]),
];
const SHORTCUT = MODIFIER_FLAGS.get("Meta")! | MODIFIER_FLAGS.get("Control")!;
/** Control characters, and the private ones that stand for arrows and function keys. */
const UNTYPED = /[\p{Cc}\uf700-\uf8fe]/u;

function translate(type: number, event: Deno.PointerValue): ObservedInput | undefined {
  const field = (which: number): bigint => cg().CGEventGetIntegerValueField(event, which);
  const person = field(FIELD.sourcePid) === 0n && field(FIELD.userData) !== OUR_MARK;
  if (type === EVENT.keyDown || type === EVENT.keyUp || type === EVENT.flagsChanged) {
    const [code, flags] = [Number(field(FIELD.keyCode)), cg().CGEventGetFlags(event)];
    const key = nameOf(code);
    if (type === EVENT.flagsChanged) {
      const flag = MODIFIER_FLAGS.get(key);
      return flag ? { kind: "key", key, code, down: !!(flags & flag), person } : undefined;
    }
    const text = type === EVENT.keyDown && !(flags & SHORTCUT) ? textOf(event) : "";
    return {
      kind: "key",
      key,
      code,
      down: type === EVENT.keyDown,
      person,
      ...text && !UNTYPED.test(text) && { text },
    };
  }
  const button = (Object.keys(BUTTONS) as MouseButton[]).find((name) =>
    (BUTTONS[name].down === type || BUTTONS[name].up === type) &&
    BUTTONS[name].number === Number(field(FIELD.button))
  );
  return button
    ? {
      kind: "button",
      button,
      down: BUTTONS[button].down === type,
      ...Screen.read().pixel(locationOf(event)),
      person,
    }
    : { kind: "pointer", person };
}

export function watchInput(listener: (input: ObservedInput) => void): Disposable {
  using held = new DisposableStack();
  const pool = held.use(new Pool());
  const seen: ObservedInput[] = [];
  const callback = new Deno.UnsafeCallback(
    { parameters: ["pointer", "u32", "pointer", "pointer"], result: "pointer" },
    (_proxy, type, event) => {
      if (type >= TAP_DISABLED) cg().CGEventTapEnable(tap, true);
      else {
        const input = translate(type, event);
        if (input) seen.push(input);
      }
      return event;
    },
  );
  pool.defer(() => callback.close());
  const mask = TYPES.reduce((bits, type) => bits | 1n << BigInt(type), 0n);
  const tap: Deno.PointerValue = pool.own(
    cg().CGEventTapCreate(TAP.session, TAP.atTail, TAP.listenOnly, mask, callback.pointer, null),
  );
  if (!tap) throw lacking("Input Monitoring");
  pool.defer(() => cf().CFMachPortInvalidate(tap));
  pool.schedule(pool.created(cf().CFMachPortCreateRunLoopSource(null, tap, 0n)));
  // The listener runs outside the native call, where it may throw or close us.
  const timer = setInterval(() => {
    pool.deliver();
    for (const input of seen.splice(0)) listener(input);
  }, POLL_MS);
  Deno.unrefTimer(timer);
  pool.defer(() => clearInterval(timer));
  return held.move();
}
