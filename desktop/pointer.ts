/** Sends real pointer input. Nothing is sent unless it would land on what is meant. */
import type { Deadline } from "../core/deadline.ts";
import type { Input, MouseButton } from "../core/driver.ts";
import type { Point } from "../core/geometry.ts";
import { withKeysHeld } from "../core/keys.ts";
import { NotYet } from "../core/retry.ts";
import { isPointTarget, moveOnto, type PointerTarget } from "./aim.ts";
import type { Desktop } from "./desktop.ts";
import { describeElement } from "./match.ts";
import { pressedButton } from "./pointer-history.ts";

export { ensureReachable } from "./reach.ts";

export interface Click {
  button?: MouseButton;
  count?: number;
  modifiers?: string[];
}

export function clickEvents(point: Point, { button = "left", count = 1, modifiers = [] }: Click): Input[] {
  const downsAndUps = Array.from(
    { length: count * 2 },
    (_, index): Input => ({ kind: "button", button, down: index % 2 === 0 }),
  );
  return [{ kind: "move", ...point }, ...withKeysHeld(modifiers, downsAndUps)];
}

/**
 * Takes the input lock, puts the pointer on the target, and sends the events that `eventsAt` returns.
 * `eventsAt` is also called beforehand, to learn whether a button will be pressed. Returns `NotYet` with the
 * reason if a check fails, and then no button has gone down.
 */
export function withPointer(
  desktop: Desktop,
  deadline: Deadline,
  target: PointerTarget,
  eventsAt: (point: Point) => Input[],
): Promise<NotYet | undefined> {
  return desktop.exclusive(deadline, async () => {
    const gesture = eventsAt({ x: 0, y: 0 });
    const presses = gesture.filter((event) => event.kind === "button" && event.down);
    if (presses.length > 1) await desktop.shared.pointer.waitOutLastPress(deadline);
    const point = await moveOnto(desktop, deadline, target, pressedButton(gesture));
    if (point instanceof NotYet) return point;
    const receiver = isPointTarget(target) ? "the point" : describeElement(target.element);
    deadline.log(`sending pointer input to ${receiver} at ${point.x},${point.y}`);
    await desktop.driver.input(deadline, eventsAt(point), target.window.id);
  });
}
