/** Puts the pointer where a gesture is meant to land, and checks what it would hit there. */
import { type Deadline, sleep } from "../core/deadline.ts";
import type { MouseButton } from "../core/driver.ts";
import { CONTROL_ROLES, type Details, type Element } from "../core/element.ts";
import { AgentError } from "../core/errors.ts";
import { contains, overlap, type Point, type Rect, sameRect } from "../core/geometry.ts";
import { NotYet } from "../core/retry.ts";
import { atRestSince, mayBeSlidingIn } from "./at-rest.ts";
import type { Desktop } from "./desktop.ts";
import { type HitPoint, hitPoints } from "./hit-points.ts";
import { checkHitWindow, isReceiver, type Receiver, receiverOf, topWindowAt } from "./hit-window.ts";
import { confirmIdentity, inspectMatch, rootOf } from "./identity.ts";
import { describeElement, type Match } from "./match.ts";
import { hasRole } from "./matching.ts";
import { closeSuggestions } from "./popups.ts";
import { checkUncovered, scrollClear, scrollIntoView, searchUntilDeadline } from "./reach.ts";
import { wheelOffEdge, wheelToward } from "./table-wheel.ts";
import { activate } from "./windows.ts";

/** An element to hit: at any point of its own, or at `position`, counted from its top left corner. */
export interface ElementTarget extends Match {
  position?: Point;
  /** The point of the screen whose control was judged. A press at `position` is made nowhere else. */
  judgedAt?: Point;
}

/** An exact point of the screen. */
export interface PointTarget extends Receiver {
  point: Point;
  /** The control that lay at the point when the action was judged. */
  control?: Match;
}

export type PointerTarget = ElementTarget | PointTarget;

/** An element is still if it keeps its position for longer than a frame. */
export const STILL_MS = 18;
/** The frames of a transition come late while the program lays out what is new. */
const STILL_IN_TRANSITION_MS = 70;

export function isPointTarget(target: PointerTarget): target is PointTarget {
  return "point" in target;
}

/** The outermost controls inside an element, which would take a click that is meant for the element. */
function controlsIn({ driver }: Desktop, element: Element): Element[] {
  // The parts of a control, such as the button of a drop-down, work for that control.
  if (CONTROL_ROLES.has(element.role) && element.role !== "tab" && element.role !== "link") return [];
  const isItem = element.role === "treeitem" || element.role === "listitem";
  const collect = ({ children }: Element): Element[] =>
    children.flatMap((child) => {
      if (child.states.includes("offscreen") || child.foundBy) return [];
      return CONTROL_ROLES.has(child.role) || isItem && child.role === element.role
        ? [child]
        : collect(child);
    });
  return collect(element).filter(({ id }) => driver.inPopup(id) === driver.inPopup(element.id));
}

async function visibleAreas({ driver }: Desktop, deadline: Deadline, elements: Element[]): Promise<Rect[]> {
  if (!elements.length) return [];
  const details = await driver.inspect(deadline, elements.map(({ id }) => id), { visible: true });
  return details.flatMap((detail) => detail?.visible ?? []);
}

/** Lists the points at which the target may be hit in its present place. The list is never empty. */
export async function listPoints(
  desktop: Desktop,
  deadline: Deadline,
  { element, position }: ElementTarget,
  details: Details,
  mustMissControls: boolean,
): Promise<HitPoint[] | NotYet> {
  const visible = overlap(details.visible, await desktop.driver.screen(deadline));
  if (!visible) return new NotYet("it lies off the screen", { hint: "Move its window." });
  if (position) {
    const { x, y, width, height } = details.bounds ?? visible;
    const point = { x: x + position.x, y: y + position.y, interchangeable: false };
    if (contains(visible, point)) return [point];
    const where = `its point ${position.x},${position.y}`;
    if (position.x < width && position.y < height) {
      return new NotYet(`${where} is out of view`, { hint: "Scroll to it first." });
    }
    return new NotYet(`${where} lies outside its ${width}×${height} pixels`, {
      hint: "Correct the position.",
    });
  }
  const controls = controlsIn(desktop, element);
  const points = hitPoints(element, details, visible, await visibleAreas(desktop, deadline, controls));
  if (points.length) return points;
  const anyPoints = hitPoints(element, details, visible, []);
  if (!anyPoints.length) return new NotYet("the part of it that takes clicks is out of view");
  if (!mustMissControls) return anyPoints;
  return new NotYet(`it is filled by other controls, such as ${describeElement(controls[0])}`, {
    hint: "Name the one that you mean, or give a position.",
  });
}

/** Returns the first of the points at which neither a window nor another element lies over the target. */
export async function findOpenPoint(
  desktop: Desktop,
  deadline: Deadline,
  target: ElementTarget,
  points: Point[],
  press: boolean,
): Promise<Point | undefined> {
  const receiver = receiverOf(desktop, target);
  for (const { x, y } of points) {
    const point = { x, y };
    if (!isReceiver(await topWindowAt(desktop, deadline, point), receiver)) continue;
    if (!await checkUncovered(desktop, deadline, target, { point, press })) return point;
  }
}

/**
 * Where a toolkit has no object for a row, the row has the place of its first cell. If that cell shows a check
 * box or no text, it may be a control, so the first cell with a plain text is aimed at.
 */
async function plainCellOf(
  desktop: Desktop,
  deadline: Deadline,
  target: ElementTarget,
): Promise<ElementTarget> {
  const { id, children } = target.element;
  if (!hasRole(target.element, "row") || target.position) return target;
  const cell = children.find(({ role, name, states }) =>
    role === "cell" && name && !states.includes("checkable")
  );
  if (!cell || cell === children[0]) return target;
  const [row, first] = await desktop.driver.inspect(deadline, [id, children[0].id], { bounds: true });
  return sameRect(row?.bounds, first?.bounds) ? { ...target, element: cell } : target;
}

/** Scrolls the target into view, by the wheel where its program offers no other way. */
async function reveal(
  desktop: Desktop,
  deadline: Deadline,
  target: ElementTarget,
): Promise<Details | NotYet> {
  const details = await scrollIntoView(desktop, deadline, target);
  if (details instanceof NotYet) return await wheelToward(desktop, deadline, target) ?? details;
  if (!details.positionUnknown) return await wheelOffEdge(desktop, deadline, target, details) ?? details;
  return new NotYet("its place on the screen is not known", { hint: "Use a plain click, or keys." });
}

async function moveOntoElement(
  desktop: Desktop,
  deadline: Deadline,
  target: ElementTarget,
  button: MouseButton | undefined,
): Promise<Point | NotYet> {
  const { driver, shared: { pointer } } = desktop;
  const receiver = receiverOf(desktop, target);
  const press = button !== undefined && !target.position;
  const delayAt = (point: Point): number => button ? pointer.delayAt(point, button) : 0;
  const stillMs = mayBeSlidingIn(desktop, target) ? STILL_IN_TRANSITION_MS : STILL_MS;
  const revealed = await reveal(desktop, deadline, target);
  if (revealed instanceof NotYet) return revealed;
  let measured = { details: revealed, at: performance.now() };
  measured.at = await atRestSince(desktop, deadline, target, revealed.visible) ?? measured.at;

  /** The points in the order to try them. Those that spare the wait for a double click come first. */
  async function rank(details: Details): Promise<Point[] | NotYet> {
    const points = await listPoints(desktop, deadline, target, details, press);
    if (points instanceof NotYet || delayAt(points[0]) === 0) return points;
    return [
      ...new Set([...points.filter((point) => point.interchangeable && delayAt(point) === 0), ...points]),
    ];
  }

  async function moveTo({ x, y }: Point): Promise<Point | NotYet> {
    const point = { x, y };
    const blocked = await checkHitWindow(desktop, deadline, receiver, point);
    if (blocked) return blocked;
    await driver.input(deadline, [{ kind: "move", ...point }], target.window.id);
    if (button) await pointer.waitOutDoubleClick(deadline, point, button);
    const restOfFrame = stillMs - (performance.now() - measured.at);
    if (restOfFrame > 0) await sleep(restOfFrame, deadline.signal);
    return await checkUncovered(desktop, deadline, target, { point, press }) ?? point;
  }

  async function findOpening(details: Details): Promise<Point | undefined> {
    measured = { details, at: performance.now() };
    const points = await rank(details);
    return points instanceof NotYet
      ? undefined
      : await findOpenPoint(desktop, deadline, target, points, press);
  }

  const points = await rank(revealed);
  if (points instanceof NotYet) return points;
  let point = await moveTo(points[0]);
  if (point instanceof NotYet) {
    const opening = await searchUntilDeadline(async () => {
      const isOnTop = isReceiver(await topWindowAt(desktop, deadline, points[0]), receiver);
      const open = await findOpening(revealed);
      return !open && isOnTop ? await scrollClear(desktop, deadline, target, findOpening) : open;
    });
    if (opening) point = await moveTo(opening);
    if (point instanceof NotYet) return point;
  }
  const { position, judgedAt } = target;
  if (button && position && (judgedAt?.x !== point.x || judgedAt.y !== point.y)) {
    return new NotYet("it has moved since the control at that position was checked");
  }
  const blocked = await checkHitWindow(desktop, deadline, receiver, point);
  if (blocked) return blocked;
  const latest = await confirmIdentity(desktop, deadline, target, { bounds: true });
  if (latest instanceof NotYet) return latest;
  const isStill = sameRect(measured.details.bounds, latest.bounds) && !latest.states!.includes("offscreen");
  return isStill ? point : new NotYet("it keeps moving");
}

/** Checks that the control which was judged at a point is still there. */
export async function checkControlStays(
  desktop: Desktop,
  deadline: Deadline,
  { point, control }: PointTarget,
): Promise<NotYet | undefined> {
  // What was read by OCR may look different under the pointer.
  if (!control || control.element.foundBy) return undefined;
  const details = await confirmIdentity(desktop, deadline, control, { bounds: true });
  if (details instanceof NotYet) return details;
  const stays = details.bounds && contains(details.bounds, point) && !details.states!.includes("offscreen");
  return stays ? undefined : new NotYet(`${describeElement(control.element)} is no longer at that point`);
}

async function moveOntoPoint(
  desktop: Desktop,
  deadline: Deadline,
  target: PointTarget,
  button: MouseButton | undefined,
): Promise<Point | NotYet> {
  const { point, window } = target;
  if (button && await desktop.shared.pointer.waitOutDoubleClick(deadline, point, button)) {
    // What lies at the point may have changed during the wait, so the next attempt judges it again.
    return new NotYet("it would count as a double click");
  }
  const blockedBeforeMove = await checkHitWindow(desktop, deadline, target, point);
  if (blockedBeforeMove) return blockedBeforeMove;
  await desktop.driver.input(deadline, [{ kind: "move", ...point }], window.id);
  await sleep(STILL_MS, deadline.signal);
  const blocked = await checkHitWindow(desktop, deadline, target, point);
  if (blocked || !button) return blocked ?? point;
  return await checkControlStays(desktop, deadline, target) ?? point;
}

/**
 * Puts the pointer on the target, and returns the point once input there would reach it. `button` is the
 * button that is about to be pressed. The caller holds the input lock, and sends its input at once.
 */
export async function moveOnto(
  desktop: Desktop,
  deadline: Deadline,
  target: PointerTarget,
  button?: MouseButton,
): Promise<Point | NotYet> {
  if (target.window.positionUnknown) {
    throw new AgentError({
      goal: "use the pointer",
      found: "this desktop does not tell where its windows are",
      hint: "Use a plain click on a control, fill or keys.",
    });
  }
  const { inPopup } = isPointTarget(target) ? target : receiverOf(desktop, target);
  if (!inPopup) {
    const activated = await activate(desktop, deadline, target.window);
    if (activated instanceof NotYet) return activated;
    const wereOpen = await closeSuggestions(desktop, deadline, target.window);
    if (wereOpen) return wereOpen;
  }
  if (button) await desktop.shared.pointer.noticeOthers(desktop.driver, deadline);
  const point = isPointTarget(target)
    ? await moveOntoPoint(desktop, deadline, target, button)
    : await moveOntoElement(
      desktop,
      deadline,
      await plainCellOf(desktop, deadline, { ...target, root: rootOf(desktop, target) }),
      button,
    );
  if (point instanceof NotYet || !desktop.pause.active) return point;
  return new NotYet("a person is using the mouse or keyboard");
}

/** The point of the screen that a position in an element is at now, if nothing else is on top there. */
export async function pointOfPosition(
  desktop: Desktop,
  deadline: Deadline,
  match: Match,
  position: Point,
): Promise<Point | undefined> {
  const { bounds, visible } = await inspectMatch(desktop, deadline, match, { bounds: true, visible: true }) ??
    {};
  if (!bounds || !visible) return undefined;
  const point = { x: bounds.x + position.x, y: bounds.y + position.y };
  if (!contains(visible, point)) return undefined;
  return isReceiver(await topWindowAt(desktop, deadline, point), receiverOf(desktop, match))
    ? point
    : undefined;
}
