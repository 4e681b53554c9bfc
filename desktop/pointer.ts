/**
 * Real pointer input. Nothing is sent unless it would land on the element that is meant. The checks return
 * `NotYet` with the reason if they fail, and `undefined` if they pass.
 */
import { type Deadline, sleep } from "../core/deadline.ts";
import type { Input, MouseButton, WindowInfo } from "../core/driver.ts";
import { type Details, MENU_ITEM_ROLES, type Role } from "../core/element.ts";
import { AgentError } from "../core/errors.ts";
import { centre, overlap, type Point, sameRect } from "../core/geometry.ts";
import { withKeysHeld } from "../core/keys.ts";
import { NotYet } from "../core/retry.ts";
import { describeWindow, type Desktop } from "./desktop.ts";
import { describeElement, type Match } from "./match.ts";
import { checkNoOpenMenu } from "./popups.ts";
import { activate } from "./windows.ts";

export interface Click {
  button?: MouseButton;
  count?: number;
  modifiers?: string[];
}

/** An element is still if it keeps its position for longer than a frame. */
const STILL_MS = 18;
/** Two presses within this time and distance may count as a double click. */
const DOUBLE_CLICK = { ms: 520, pixels: 12 };
const DRAG_STEPS = 8;
const CELLS_PER_NOTCH = 3;
/** These controls take a double click as two clicks. A row or a text takes it as another command. */
const REPEATABLE_ROLES: ReadonlySet<Role> = new Set(["button", "checkbox", "option", ...MENU_ITEM_ROLES]);

/** Returns fresh details of an element that is enabled and in view. Scrolls once if that is needed. */
async function scrollIntoView(
  { driver }: Desktop,
  deadline: Deadline,
  { element }: Match,
): Promise<Details | NotYet> {
  let scrolled = false;
  while (true) {
    const [details] = await driver.inspect(deadline, [element.id], {
      states: true,
      bounds: true,
      visible: true,
    });
    if (!details) return new NotYet("it has gone or changed");
    const { states, visible, positionUnknown } = details;
    if (states!.includes("disabled")) return new NotYet("it is disabled");
    if (!states!.includes("offscreen") && (visible || positionUnknown?.inView)) return details;
    if (scrolled) return new NotYet("it is out of view, and scrolling did not bring it in");
    await driver.perform(deadline, element.id, { kind: "reveal" });
    scrolled = true;
  }
}

/** Checks that nothing inside the element's own window lies over the element. */
async function checkUncovered(
  { driver }: Desktop,
  deadline: Deadline,
  { element }: Match,
): Promise<NotYet | undefined> {
  const cover = await driver.findCover(deadline, element.id);
  return cover === undefined ? undefined : new NotYet(`it is covered by ${cover}`);
}

/** Scrolls the element into view, and checks that it is enabled and that nothing in its window covers it. */
export async function ensureReachable(
  desktop: Desktop,
  deadline: Deadline,
  match: Match,
): Promise<NotYet | undefined> {
  const details = await scrollIntoView(desktop, deadline, match);
  if (details instanceof NotYet) return details;
  return await checkUncovered(desktop, deadline, match);
}

/** Names a covering window only if its program is granted. */
function describeCover(desktop: Desktop, cover: WindowInfo | undefined): string {
  if (!cover || !desktop.grants.allowsApp(cover.names)) return "another window";
  return cover.kind === "popup" ? `a popup of ${cover.names[0]}` : describeWindow(cover);
}

/**
 * Checks that input at the point would reach the element's window or popup. A window that another one covers
 * is raised for the next attempt.
 */
async function checkHitTarget(
  desktop: Desktop,
  deadline: Deadline,
  { element, window }: Match,
  point: Point,
): Promise<NotYet | undefined> {
  const [allWindows, hitId] = await Promise.all([
    desktop.windows(deadline),
    desktop.driver.windowAt(deadline, point),
  ]);
  const hit = allWindows.find(({ id }) => id === hitId);
  if (desktop.driver.inPopup(element.id)) {
    if (hit?.kind === "popup" && hit.pid === window.pid) return undefined;
  } else if (hitId === window.id) {
    if (!hit?.active && hit?.kind !== "panel") return new NotYet("its window is not the active one");
    return await checkNoOpenMenu(desktop, deadline, allWindows);
  } else if (hit?.kind !== "popup") {
    await activate(desktop, deadline, window, true);
  }
  return new NotYet(`it is covered by ${describeCover(desktop, hit)}`);
}

/**
 * The notches that scroll about half of the distance from the centre of a viewport to a cell, along one axis.
 */
function notchesFor(distance: number, viewportSize: number, cellSize: number): number {
  if (Math.abs(distance) < viewportSize / 2) return 0;
  return Math.sign(distance) * Math.ceil(Math.abs(distance) / cellSize / CELLS_PER_NOTCH / 2);
}

/** Some tables can be scrolled only with the wheel. One call goes part of the way to the cell. */
async function wheelToward(desktop: Desktop, deadline: Deadline, match: Match): Promise<NotYet | undefined> {
  const [{ bounds, viewport, visible } = {}] = await desktop.driver.inspect(deadline, [match.element.id], {
    bounds: true,
    visible: true,
  });
  if (!bounds || !viewport || visible) return undefined;
  const point = centre(viewport);
  const blocked = await checkHitTarget(desktop, deadline, match, point);
  if (blocked) return blocked;
  const cell = centre(bounds);
  const dx = notchesFor(cell.x - point.x, viewport.width, bounds.width);
  const dy = notchesFor(cell.y - point.y, viewport.height, bounds.height);
  await desktop.driver.input(
    deadline,
    [{ kind: "move", ...point }, { kind: "wheel", dx, dy }],
    match.window.id,
  );
}

/**
 * Puts the pointer on the element, and returns the point once the element is on screen, still and uncovered.
 */
async function moveOnto(desktop: Desktop, deadline: Deadline, match: Match): Promise<Point | NotYet> {
  const { driver } = desktop;
  if (match.window.positionUnknown) {
    throw new AgentError({
      goal: "use the pointer",
      found: "this desktop does not tell where its windows are",
      hint: "Use a plain click on a control, fill or keys.",
    });
  }
  if (!driver.inPopup(match.element.id)) {
    const activated = await activate(desktop, deadline, match.window);
    if (activated instanceof NotYet) return activated;
  }
  const before = await scrollIntoView(desktop, deadline, match);
  if (before instanceof NotYet) {
    const wheelBlocked = await wheelToward(desktop, deadline, match);
    return wheelBlocked ?? before;
  }
  if (before.positionUnknown) {
    return new NotYet("its place on the screen is not known", { hint: "Use a plain click, or keys." });
  }
  const measuredAt = performance.now();
  const area = overlap(before.visible, await driver.screen(deadline));
  if (!area) return new NotYet("it lies off the screen", { hint: "Move its window." });
  const point = centre(area);
  const blockedBeforeMove = await checkHitTarget(desktop, deadline, match, point);
  if (blockedBeforeMove) return blockedBeforeMove;

  await driver.input(deadline, [{ kind: "move", ...point }], match.window.id);
  await sleep(STILL_MS - (performance.now() - measuredAt), deadline.signal);

  const [after, covered] = await Promise.all([
    scrollIntoView(desktop, deadline, match),
    checkUncovered(desktop, deadline, match),
  ]);
  if (after instanceof NotYet) return after;
  if (!sameRect(before.bounds, after.bounds)) return new NotYet("it keeps moving");
  if (covered) return covered;
  const blockedAfterMove = await checkHitTarget(desktop, deadline, match, point);
  if (blockedAfterMove) return blockedAfterMove;
  return point;
}

export function clickEvents(point: Point, { button = "left", count = 1, modifiers = [] }: Click): Input[] {
  const downsAndUps = Array.from(
    { length: count * 2 },
    (_, index): Input => ({ kind: "button", button, down: index % 2 === 0 }),
  );
  return [{ kind: "move", ...point }, ...withKeysHeld(modifiers, downsAndUps)];
}

/** The milliseconds to wait until presses at the point no longer form a double click with the last click. */
function doubleClickDelay({ shared }: Desktop, role: Role, point: Point, presses: number): number {
  const { lastClick } = shared;
  if (!lastClick || presses === 0) return 0;
  if (presses === 1 && REPEATABLE_ROLES.has(role)) return 0;
  if (Math.hypot(lastClick.x - point.x, lastClick.y - point.y) > DOUBLE_CLICK.pixels) return 0;
  return lastClick.at + DOUBLE_CLICK.ms - performance.now();
}

/** Takes the input lock, puts the pointer on the element, and sends the events that `eventsAt` returns. */
export function withPointer(
  desktop: Desktop,
  deadline: Deadline,
  match: Match,
  eventsAt: (point: Point) => Input[],
): Promise<NotYet | undefined> {
  return desktop.exclusive(deadline, async () => {
    const point = await moveOnto(desktop, deadline, match);
    if (point instanceof NotYet) return point;
    const events = eventsAt(point);
    const presses = events.filter((event) => event.kind === "button" && event.down).length;
    const delay = doubleClickDelay(desktop, match.element.role, point, presses);
    if (desktop.pause.active) return new NotYet("a person is using the mouse or keyboard");
    if (delay > 0) {
      // The checks are out of date after the wait, so the next attempt repeats them.
      await sleep(delay, deadline.signal);
      return new NotYet("it would count as a double click");
    }
    deadline.log(`sending pointer input to ${describeElement(match.element)} at ${point.x},${point.y}`);
    await desktop.driver.input(deadline, events, match.window.id);
    if (presses) desktop.shared.lastClick = { ...point, at: performance.now() };
  });
}

export function drag(
  desktop: Desktop,
  deadline: Deadline,
  from: Match,
  to: Match,
): Promise<NotYet | undefined> {
  const { driver } = desktop;
  return desktop.exclusive(deadline, async () => {
    const revealed = await scrollIntoView(desktop, deadline, to);
    if (revealed instanceof NotYet) return revealed;
    const start = await moveOnto(desktop, deadline, from);
    if (start instanceof NotYet) return start;
    const [destination] = await driver.inspect(deadline, [to.element.id], { visible: true });
    const area = overlap(destination?.visible, await driver.screen(deadline));
    if (!area) return new NotYet("the two are not in view together");
    const end = centre(area);
    if (await driver.windowAt(deadline, end) !== to.window.id) {
      return new NotYet("another window covers the place to drop");
    }
    const covered = await checkUncovered(desktop, deadline, to);
    if (covered) return covered;
    await driver.input(deadline, [{ kind: "button", button: "left", down: true }], from.window.id);
    // Programs start a drag only after some movement, and ask the destination before they drop.
    for (let step = 1; step <= DRAG_STEPS + 1; step++) {
      const share = Math.min(1, step / DRAG_STEPS);
      const x = Math.round(start.x + (end.x - start.x) * share);
      const y = Math.round(start.y + (end.y - start.y) * share);
      await driver.input(deadline, [{ kind: "move", x, y }]);
      await sleep(STILL_MS, deadline.signal);
    }
    await driver.input(deadline, [{ kind: "button", button: "left", down: false }], from.window.id);
  });
}

/** Returns the window under a point. Throws if the point is off the screen or the window is not granted. */
export async function windowUnder(
  desktop: Desktop,
  deadline: Deadline,
  point: Point,
): Promise<WindowInfo | undefined> {
  const screen = await desktop.driver.screen(deadline);
  const pixel = { ...point, width: 1, height: 1 };
  if (!overlap(pixel, screen)) {
    throw new AgentError({
      goal: `reach ${point.x},${point.y}`,
      found: `the screen is ${screen.width}×${screen.height} from ${screen.x},${screen.y}`,
    });
  }
  const [allWindows, hitId] = await Promise.all([
    desktop.windows(deadline),
    desktop.driver.windowAt(deadline, point),
  ]);
  // A title bar belongs to the window that it frames.
  const window = allWindows.find(({ id }) => id === hitId) ??
    allWindows.find(({ outer, minimized }) => !minimized && overlap(pixel, outer));
  if (window) await desktop.grants.app(window.names);
  return window;
}
