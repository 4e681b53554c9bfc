/** Drags with the pointer. The goal is looked at again before the button comes up. */
import { Deadline, sleep } from "../core/deadline.ts";
import type { Input } from "../core/driver.ts";
import { CONTROL_ROLES, type Details } from "../core/element.ts";
import { AgentError } from "../core/errors.ts";
import { contains, type Point, type Rect, sameRect } from "../core/geometry.ts";
import { withKeysHeld } from "../core/keys.ts";
import { NotYet } from "../core/retry.ts";
import {
  checkControlStays,
  type ElementTarget,
  findOpenPoint,
  isPointTarget,
  listPoints,
  moveOnto,
  type PointerTarget,
  STILL_MS,
} from "./aim.ts";
import { type Desktop, isManaged } from "./desktop.ts";
import { isReceiver, receiverOf, topWindowAt } from "./hit-window.ts";
import { confirmIdentity, inspectMatch, rootOf } from "./identity.ts";
import type { Match } from "./match.ts";
import { bringWithinReach, checkUncovered, isInView } from "./reach.ts";
import { markRows } from "./rows.ts";

export interface Drag {
  from: PointerTarget;
  to: PointerTarget;
  /** Searches for the goal anew, for when its program has rebuilt it or it was found by sight and has moved. */
  findGoal?(): Promise<Match | NotYet>;
}

/** Where to let go, and the goal's bounds when that point was chosen. */
interface Landing {
  point: Point;
  bounds?: Rect;
}

const DRAG_STEPS = 8;
/** The pointer rests on the goal for this long, so that the program can react before the last look. */
const DWELL_MS = 60;
const MAX_FOLLOWS = 4;
const PLACE = { states: true, bounds: true, visible: true, parts: true };
const RELEASE: Input = { kind: "button", button: "left", down: false };

/** Chooses the point at which to let go, before the drag begins. */
async function planLanding(
  desktop: Desktop,
  deadline: Deadline,
  to: PointerTarget,
): Promise<Landing | NotYet> {
  const coveredByWindow = new NotYet("another window covers the place to drop");
  if (isPointTarget(to)) {
    return isReceiver(await topWindowAt(desktop, deadline, to.point), to)
      ? { point: to.point }
      : coveredByWindow;
  }
  const details = await inspectMatch(desktop, deadline, to, PLACE);
  if (!details?.visible || !isInView(details)) return new NotYet("the two are not in view together");
  const points = await listPoints(desktop, deadline, to, details, false);
  if (points instanceof NotYet) return points;
  const point = await findOpenPoint(desktop, deadline, to, points, false);
  if (!point) return await checkUncovered(desktop, deadline, to, { point: points[0] }) ?? coveredByWindow;
  if (to.position && (to.judgedAt?.x !== point.x || to.judgedAt.y !== point.y)) {
    return new NotYet("the place to drop has moved since its control was checked");
  }
  return { point, bounds: details.bounds };
}

/** A drag whose button is down. */
class HeldDrag {
  #pointer: Point;
  #goal: PointerTarget;

  constructor(
    private readonly desktop: Desktop,
    private readonly deadline: Deadline,
    private readonly drag: Drag,
    private readonly start: Point,
  ) {
    this.#pointer = start;
    this.#goal = drag.to;
  }

  /** Moves onto the goal and follows it. Returns what keeps the drop from being made, if anything does. */
  async reachGoal(planned: Landing): Promise<string | undefined> {
    let landing = planned;
    for (let follows = 0; follows <= MAX_FOLLOWS; follows++) {
      await this.#glideTo(landing.point);
      await sleep(DWELL_MS, this.deadline.signal);
      const current = await this.#lookAgain(landing);
      if (current instanceof NotYet) return current.found;
      if (current === landing) return await this.#findWindowInTheWay();
      this.deadline.log("following the goal, which has moved");
      landing = current;
    }
    return "it keeps moving";
  }

  /**
   * Ends the drag without a drop. A program that tracks the pointer itself may ignore Escape, so the button
   * comes up where the drag began. On a control that would be a click, so there it comes up on the title bar.
   */
  async cancel(): Promise<void> {
    const { from } = this.drag;
    const { driver } = this.desktop;
    // The call's own time may be over, or the call may have been stopped.
    const deadline = new Deadline(this.deadline.waits.closeMenus);
    const source = isPointTarget(from) ? from.control?.element : from.element;
    const { outer, bounds } = from.window;
    const wouldClick = source && CONTROL_ROLES.has(source.role) && source.role !== "slider" &&
      source.role !== "scrollbar";
    const point = wouldClick && outer.y < bounds.y
      ? { x: this.start.x, y: Math.floor((outer.y + bounds.y) / 2) }
      : this.start;
    await driver.input(deadline, withKeysHeld(["Escape"]));
    this.deadline.sent.add("key");
    await sleep(DWELL_MS);
    await driver.input(deadline, [{ kind: "move", ...point }]);
    await sleep(DWELL_MS);
    await driver.input(deadline, [RELEASE]);
  }

  /** Programs start a drag only after some movement, and ask the destination before they drop. */
  async #glideTo(end: Point): Promise<void> {
    const begin = this.#pointer;
    for (let step = 1; step <= DRAG_STEPS + 1; step++) {
      const share = Math.min(1, step / DRAG_STEPS);
      const x = Math.round(begin.x + (end.x - begin.x) * share);
      const y = Math.round(begin.y + (end.y - begin.y) * share);
      await this.desktop.driver.input(this.deadline, [{ kind: "move", x, y }]);
      this.#pointer = { x, y };
      await sleep(STILL_MS, this.deadline.signal);
    }
  }

  /** Returns `landing` itself if it is still right, or else a new one. */
  async #lookAgain(landing: Landing): Promise<Landing | NotYet> {
    const { desktop, deadline } = this;
    const goal = this.#goal;
    if (isPointTarget(goal)) {
      if (await this.#hasTakenSlot(goal.control)) return landing;
      return await checkControlStays(desktop, deadline, goal) ?? landing;
    }
    let details = await this.#readGoal(goal);
    if (details instanceof NotYet && goal.element.foundBy) {
      // The dragged thing may hide the pixels of the goal, so the pointer steps back for the look.
      await this.#glideTo(this.start);
      details = await this.#readGoal(goal);
      if (!(details instanceof NotYet) && sameRect(details.bounds, landing.bounds)) {
        await this.#glideTo(landing.point);
      }
    }
    if (details instanceof NotYet) return details;
    if (sameRect(details.bounds, landing.bounds)) return landing;
    if (await this.#hasTakenSlot(goal, landing.bounds)) return landing;
    const points = await listPoints(desktop, deadline, this.#goal as ElementTarget, details, false);
    if (points instanceof NotYet) return points;
    return { point: { x: points[0].x, y: points[0].y }, bounds: details.bounds };
  }

  /** Reads the goal's place. If its element is gone, one that shows the same in the same row replaces it. */
  async #readGoal(goal: ElementTarget): Promise<Details | NotYet> {
    const { desktop, deadline } = this;
    let details = await confirmIdentity(desktop, deadline, goal, PLACE);
    if (details instanceof NotYet) {
      const found = await this.drag.findGoal?.();
      if (!found || found instanceof NotYet || !showsTheSame(goal, found)) return details;
      this.#goal = { ...found, position: goal.position };
      details = await confirmIdentity(desktop, deadline, found, PLACE);
    }
    return details instanceof NotYet || isInView(details)
      ? details
      : new NotYet("it is hidden or out of view");
  }

  /** Whether a list that sorts itself during a drag has put the dragged item where its neighbour, the goal, was. */
  async #hasTakenSlot(goal: Match | undefined, slot?: Rect): Promise<boolean> {
    const { from } = this.drag;
    const source = isPointTarget(from) ? from.control : from;
    if (!source || source.element.foundBy || source.element.role !== goal?.element.role) return false;
    const { bounds } = await inspectMatch(this.desktop, this.deadline, source, { bounds: true }) ?? {};
    if (!bounds || !contains(bounds, this.#pointer)) return false;
    return !slot || bounds.x === slot.x && bounds.y === slot.y;
  }

  /** A popup under the pointer does not count, since it may be the picture of what is dragged. */
  async #findWindowInTheWay(): Promise<string | undefined> {
    const { desktop, deadline } = this;
    const goal = this.#goal;
    const receiver = isPointTarget(goal) ? goal : receiverOf(desktop, goal);
    const top = (await desktop.windows(deadline)).find((window) =>
      !window.minimized && contains(window.outer, this.#pointer) &&
      (isManaged(window) || isReceiver(window, receiver))
    );
    return isReceiver(top, receiver) ? undefined : "its window has gone, or another one covers it";
  }
}

function showsTheSame(before: Match, after: Match): boolean {
  const contentOf = ({ element, window, root }: Match): string => {
    const rows = root ? markRows(root, element.id).map(({ texts }) => texts) : [];
    return JSON.stringify([window.id, element.foundBy ? "" : element.role, element.name, rows]);
  };
  return contentOf(before) === contentOf(after);
}

/** Returns `NotYet` only before the button has gone down. A drag that cannot be finished is cancelled, and throws. */
export function drag(desktop: Desktop, deadline: Deadline, wanted: Drag): Promise<NotYet | undefined> {
  const { driver } = desktop;
  const { from } = wanted;
  const to = isPointTarget(wanted.to) ? wanted.to : { ...wanted.to, root: rootOf(desktop, wanted.to) };
  return desktop.exclusive(deadline, async () => {
    const unreachable = isPointTarget(to) ? undefined : await bringWithinReach(desktop, deadline, to);
    if (unreachable) return unreachable;
    const hovered = await moveOnto(desktop, deadline, from);
    if (hovered instanceof NotYet) return hovered;
    const landing = await planLanding(desktop, deadline, to);
    if (landing instanceof NotYet) return landing;
    // The source is checked last, right before the press.
    const start = await moveOnto(desktop, deadline, from, "left");
    if (start instanceof NotYet) return start;

    deadline.log(`dragging from ${start.x},${start.y} to ${landing.point.x},${landing.point.y}`);
    await driver.input(deadline, [{ kind: "button", button: "left", down: true }], from.window.id);
    const held = new HeldDrag(desktop, deadline, { ...wanted, to }, start);
    let obstacle: string | undefined;
    try {
      obstacle = await held.reachGoal(landing);
    } catch (error) {
      // A failure to cancel must not hide the first error.
      await held.cancel().catch(() => {});
      if (!(error instanceof AgentError) || deadline.signal.aborted) throw error;
      throw cancelled(error.found);
    }
    if (obstacle === undefined) return void await driver.input(deadline, [RELEASE], from.window.id);
    await held.cancel();
    throw cancelled(obstacle);
  });
}

function cancelled(obstacle: string): AgentError {
  return new AgentError({
    goal: "drop on the goal",
    found: `during the drag, ${obstacle}`,
    hint: "The drag was cancelled with Escape. Look before you repeat it.",
  });
}
