/** The checks of `agent doctor` that are specific to X11. */
import type { Deadline } from "../../core/deadline.ts";
import { AgentError } from "../../core/errors.ts";
import { libdbus } from "../dbus/symbols.ts";
import type { Display } from "./display.ts";
import type { RealInput } from "./input.ts";
import { EVENT, MASK, SET_ATTRIBUTES, xext, xi, xlib, xtest } from "./symbols.ts";
import { hasXRes } from "./windows.ts";

const ARRIVAL_TIMEOUT_MS = 2000;

export function checkLibraries(): string {
  for (const load of [xlib, xtest, xext, xi, libdbus]) load();
  return "libX11, libXtst, libXext, libXi and libdbus load" +
    (hasXRes() ? "" : "; without libXRes (libxres1) a window's own word on its program is trusted");
}

/** Clicks and types into a small window of our own, so that no other program receives anything. */
export async function testInput(deadline: Deadline, display: Display, input: RealInput): Promise<string> {
  const x = xlib();
  const window = x.XCreateSimpleWindow(display.pointer, display.root, 0, 0, 40, 40, 0, 0n, 0n);
  const attributes = new Int32Array(SET_ATTRIBUTES.size / 4);
  attributes[SET_ATTRIBUTES.override / 4] = 1;
  x.XChangeWindowAttributes(display.pointer, window, SET_ATTRIBUTES.overrideMask, attributes);
  x.XMapRaised(display.pointer, window);
  const arrived = new Set<number>();
  using _listening = display.listen(({ type }) => arrived.add(type));
  try {
    const grabbed =
      x.XGrabPointer(display.pointer, window, 0, Number(MASK.buttonPress), 1, 1, 0n, 0n, 0n) === 0 &&
      x.XGrabKeyboard(display.pointer, window, 0, 1, 1, 0n) === 0;
    if (!grabbed) {
      throw new AgentError({
        found: "Another program holds the mouse or keyboard.",
        hint: "Close its menu and try again.",
      });
    }
    for (const down of [true, false]) {
      await input.send(deadline, [{ kind: "button", button: "left", down }, { kind: "key", key: "a", down }]);
    }
    const bothArrived = (): boolean => arrived.has(EVENT.buttonPress) && arrived.has(EVENT.keyPress);
    await display.waitForEvent(deadline.child(ARRIVAL_TIMEOUT_MS), bothArrived);
    if (!bothArrived()) {
      throw new AgentError({
        found: "A test click and key did not arrive.",
        hint: "Use an Xorg session, or pass --virtual.",
      });
    }
    return "a click and a key arrived";
  } finally {
    x.XDestroyWindow(display.pointer, window);
    x.XFlush(display.pointer);
  }
}
