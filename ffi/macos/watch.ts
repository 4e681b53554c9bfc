/** Observes every key and pointer event of the session, without taking any from its program. */
import { type Deadline, sleep } from "../../core/deadline.ts";
import type { MouseButton, ObservedInput } from "../../core/driver.ts";
import { locationOf, OWN_INPUT_MARK, RealInput } from "./input.ts";
import { MODIFIER_FLAGS, nameOf, textOf } from "./keycodes.ts";
import { Layout } from "./layout.ts";
import { Pool } from "./pool.ts";
import { missingRightError } from "./rights.ts";
import { Screen } from "./screen.ts";
import { describeSecureInput, SECURE_INPUT_HINT } from "./secure-input.ts";
import { BUTTONS, cf, cg, EVENT, FIELD, TAP, TAP_DISABLED } from "./symbols.ts";

const POLL_MS = 10;
const SECURE_INPUT_POLL_MS = 250;
const ARRIVAL_TIMEOUT_MS = 1000;
const TEST_KEY = "F20";
const KEY_TYPES = [EVENT.keyDown, EVENT.keyUp];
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
    const key = nameOf(code) ?? Layout.current().characterOf(code);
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

function tapEvents(types: number[], listener: (input: ObservedInput) => void): Disposable {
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
  const mask = types.reduce((bits, type) => bits | 1n << BigInt(type), 0n);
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

/**
 * Sends the release of a key that is not down, which no program acts on, and returns whether a tap sees it. A
 * modifier would prove nothing, since a tap gets those without the permission.
 */
export async function doesTestKeyArrive(deadline: Deadline): Promise<boolean> {
  let hasArrived = false;
  using _tap = tapEvents(KEY_TYPES, (input) => hasArrived ||= input.kind === "key");
  await new RealInput().send(deadline, [{ kind: "key", key: TEST_KEY, down: false }]);
  const wait = deadline.overtime(ARRIVAL_TIMEOUT_MS);
  while (!hasArrived && !wait.expired) await sleep(POLL_MS, deadline.signal);
  return hasArrived;
}

/**
 * Without the permission, a tap may be created and still get no keys. The system's own answer may be out of date,
 * so its no is checked with a key.
 */
export async function requireInputMonitoring(deadline: Deadline): Promise<void> {
  tapEvents(KEY_TYPES, () => {})[Symbol.dispose]();
  if (cg().CGPreflightListenEventAccess() || await doesTestKeyArrive(deadline)) return;
  throw missingRightError("Input Monitoring");
}

/** Reports all input to `listener`. The first time that Secure Input hides the keys, `onNotice` is told. */
export function watchInput(
  listener: (input: ObservedInput) => void,
  onNotice?: (line: string) => void,
): Disposable {
  const resources = new DisposableStack();
  resources.use(tapEvents(TYPES, listener));
  function checkSecureInput(): void {
    const found = describeSecureInput();
    if (!found) return;
    clearInterval(timer);
    onNotice?.(`${found} while it lasts. ${SECURE_INPUT_HINT}`);
  }
  const timer = resources.adopt(setInterval(checkSecureInput, SECURE_INPUT_POLL_MS), clearInterval);
  Deno.unrefTimer(timer);
  checkSecureInput();
  return resources;
}
