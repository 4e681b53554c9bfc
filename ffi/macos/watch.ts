/** Observes every key and pointer event of the session, without taking any from its program. */
import type { MouseButton, ObservedInput } from "../../core/driver.ts";
import { locationOf, OWN_INPUT_MARK } from "./input.ts";
import { MODIFIER_FLAGS, nameOf, textOf } from "./keycodes.ts";
import { Pool } from "./pool.ts";
import { missingRightError } from "./rights.ts";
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
  const person = field(FIELD.sourcePid) === 0n && field(FIELD.userData) !== OWN_INPUT_MARK;
  if (type === EVENT.keyDown || type === EVENT.keyUp || type === EVENT.flagsChanged) {
    const [code, flags] = [Number(field(FIELD.keyCode)), cg().CGEventGetFlags(event)];
    const key = nameOf(code);
    if (type === EVENT.flagsChanged) {
      const flag = MODIFIER_FLAGS.get(key);
      return flag ? { kind: "key", key, code, down: !!(flags & flag), person } : undefined;
    }
    const text = type === EVENT.keyDown && !(flags & SHORTCUT) ? textOf(event) : "";
    const input = { kind: "key", key, code, down: type === EVENT.keyDown, person } as const;
    return text && !UNTYPED.test(text) ? { ...input, text } : input;
  }
  if (type === EVENT.wheel) return { kind: "pointer", gesture: "wheel", person };
  const button = (Object.keys(BUTTONS) as MouseButton[]).find((name) =>
    (BUTTONS[name].down === type || BUTTONS[name].up === type) &&
    BUTTONS[name].number === Number(field(FIELD.button))
  );
  if (!button) return { kind: "pointer", person };
  const point = Screen.read().toPixel(locationOf(event));
  return { kind: "button", button, down: BUTTONS[button].down === type, ...point, person };
}

export function watchInput(listener: (input: ObservedInput) => void): Disposable {
  using resources = new DisposableStack();
  const pool = resources.use(new Pool());
  const pending: ObservedInput[] = [];
  const callback = new Deno.UnsafeCallback(
    { parameters: ["pointer", "u32", "pointer", "pointer"], result: "pointer" },
    (_proxy, type, event) => {
      if (type >= TAP_DISABLED) cg().CGEventTapEnable(tap, true);
      else {
        const input = translate(type, event);
        if (input) pending.push(input);
      }
      return event;
    },
  );
  pool.defer(() => callback.close());
  const mask = TYPES.reduce((bits, type) => bits | 1n << BigInt(type), 0n);
  const tap: Deno.PointerValue = pool.own(
    cg().CGEventTapCreate(TAP.session, TAP.atTail, TAP.listenOnly, mask, callback.pointer, null),
  );
  if (!tap) throw missingRightError("Input Monitoring");
  pool.defer(() => cf().CFMachPortInvalidate(tap));
  pool.schedule(pool.ownCreated(cf().CFMachPortCreateRunLoopSource(null, tap, 0n)));
  // The listener is called outside the native callback, so that it may throw or dispose of the watcher.
  const timer = setInterval(() => {
    pool.deliver();
    for (const input of pending.splice(0)) listener(input);
  }, POLL_MS);
  Deno.unrefTimer(timer);
  pool.defer(() => clearInterval(timer));
  return resources.move();
}
