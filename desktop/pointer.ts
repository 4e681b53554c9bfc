/** Real pointer input. Nothing is sent unless it would land on the element that is meant. */
import { type Deadline, sleep } from "../core/deadline.ts";
import type { Input, MouseButton, WindowInfo } from "../core/driver.ts";
import { type Details, MENU_ITEM_ROLES } from "../core/element.ts";
import { AgentError } from "../core/errors.ts";
import { centre, overlap, type Point, sameRect } from "../core/geometry.ts";
import { holding } from "../core/keys.ts";
import { NotYet } from "../core/retry.ts";
import { describeWindow, type Desktop } from "./desktop.ts";
import type { Match } from "./locate.ts";
import { activate } from "./windows.ts";

export interface Click {
  button?: MouseButton;
  count?: number;
  modifiers?: string[];
}

/** An element is still if it keeps its place for longer than a frame. */
const STILL_MS = 18;
const DOUBLE_CLICK = { ms: 520, pixels: 12 };
const DRAG_STEPS = 8;
const CELLS_A_NOTCH = 3;

/** Fresh facts about an element that is enabled and in view, scrolling it there if need be. */
export async function inView(
  { driver }: Desktop,
  deadline: Deadline,
  { element }: Match,
): Promise<Details | NotYet> {
  for (let scrolled = false;; scrolled = true) {
    const [now] = await driver.inspect(deadline, [element.id], { states: true, bounds: true, visible: true });
    if (!now) return new NotYet("it has gone or changed");
    if (now.states!.includes("disabled")) return new NotYet("it is disabled");
    if (!now.states!.includes("offscreen") && (now.visible || now.positionUnknown?.inView)) return now;
    if (scrolled) return new NotYet("it is out of view, and scrolling did not bring it in");
    await driver.perform(deadline, element.id, { kind: "reveal" });
  }
}

export async function uncovered(
  { driver }: Desktop,
  deadline: Deadline,
  { element }: Match,
): Promise<NotYet | undefined> {
  const cover = await driver.findCover(deadline, element.id);
  return cover === undefined ? undefined : new NotYet(`it is covered by ${cover}`);
}

/** Another program's menu, or with `own` this one's, would swallow the input. */
export async function openMenu(
  desktop: Desktop,
  deadline: Deadline,
  all: WindowInfo[],
  own?: number,
): Promise<NotYet | undefined> {
  const popups = all.filter(({ kind }) => kind === "popup");
  if (
    !popups.length || popups.some(({ pid }) => pid === own) || !await desktop.driver.inputGrabbed(deadline)
  ) return;
  return new NotYet("an open menu or drop-down takes all input; close it with Escape");
}

async function reaches(
  desktop: Desktop,
  deadline: Deadline,
  { element, window }: Match,
  point: Point,
): Promise<NotYet | undefined> {
  const [all, id] = await Promise.all([desktop.windows(deadline), desktop.driver.windowAt(deadline, point)]);
  const top = all.find((other) => other.id === id);
  const inPopup = desktop.driver.inPopup(element.id);
  if (inPopup ? top?.kind === "popup" && top.pid === window.pid : id === window.id) {
    if (inPopup) return undefined;
    return top?.active || top?.kind === "panel"
      ? await openMenu(desktop, deadline, all)
      : new NotYet("its window is not the active one");
  }
  if (!inPopup && top?.kind !== "popup") await activate(desktop, deadline, window, true);
  const named = top && desktop.grants.allowsApp(top.names);
  return new NotYet(
    `it is covered by ${
      !named ? "another window" : top.kind === "popup" ? `a popup of ${top.names[0]}` : describeWindow(top)
    }`,
  );
}

/** Some tables can be scrolled only as a person does it. One call goes part of the way. */
async function wheelToward(desktop: Desktop, deadline: Deadline, match: Match): Promise<NotYet | undefined> {
  const [{ bounds, viewport, visible } = {}] = await desktop.driver.inspect(deadline, [match.element.id], {
    bounds: true,
    visible: true,
  });
  if (!bounds || !viewport || visible) return undefined;
  const [point, goal] = [centre(viewport), centre(bounds)];
  const blocked = await reaches(desktop, deadline, match, point);
  if (blocked) return blocked;
  const notches = (distance: number, view: number, cell: number): number =>
    Math.abs(distance) < view / 2
      ? 0
      : Math.sign(distance) * Math.ceil(Math.abs(distance) / cell / CELLS_A_NOTCH / 2);
  const [dx, dy] = [
    notches(goal.x - point.x, viewport.width, bounds.width),
    notches(goal.y - point.y, viewport.height, bounds.height),
  ];
  await desktop.driver.input(
    deadline,
    [{ kind: "move", ...point }, { kind: "wheel", dx, dy }],
    match.window.id,
  );
}

/** Puts the pointer on the element, once that is raised, on screen, still and uncovered. */
async function aim(desktop: Desktop, deadline: Deadline, match: Match): Promise<Point | NotYet> {
  const { driver } = desktop;
  if (match.window.positionUnknown) {
    throw new AgentError({
      goal: "use the pointer",
      found: "this desktop does not tell where its windows are",
      hint: "Use a plain click on a control, fill or keys.",
    });
  }
  if (!driver.inPopup(match.element.id)) {
    const active = await activate(desktop, deadline, match.window);
    if (active instanceof NotYet) return active;
  }
  const first = await inView(desktop, deadline, match);
  if (first instanceof NotYet) return await wheelToward(desktop, deadline, match) ?? first;
  if (first.positionUnknown) {
    return new NotYet("its place on the screen is not known; use a plain click, or keys");
  }
  const seen = performance.now();
  const area = overlap(first.visible, await driver.screen(deadline));
  if (!area) return new NotYet("it lies off the screen; move its window");
  const point = centre(area);
  const blocked = await reaches(desktop, deadline, match, point);
  if (blocked) return blocked;
  await driver.input(deadline, [{ kind: "move", ...point }], match.window.id);
  await sleep(STILL_MS - (performance.now() - seen), deadline.signal);
  const [last, covered] = await Promise.all([
    inView(desktop, deadline, match),
    uncovered(desktop, deadline, match),
  ]);
  if (last instanceof NotYet) return last;
  if (!sameRect(first.bounds, last.bounds)) return new NotYet("it keeps moving");
  return covered ?? await reaches(desktop, deadline, match, point) ?? point;
}

export function clickEvents(point: Point, { button = "left", count = 1, modifiers = [] }: Click): Input[] {
  const presses = Array.from(
    { length: count * 2 },
    (_, n): Input => ({ kind: "button", button, down: n % 2 === 0 }),
  );
  return [{ kind: "move", ...point }, ...holding(modifiers, presses)];
}

/** Aims, and sends the events that `at` gives for the point. */
export function withPointer(
  desktop: Desktop,
  deadline: Deadline,
  match: Match,
  at: (point: Point) => Input[],
): Promise<NotYet | undefined> {
  return desktop.exclusive(deadline, async () => {
    const point = await aim(desktop, deadline, match);
    if (point instanceof NotYet) return point;
    const events = at(point);
    const presses = events.filter((event) => event.kind === "button" && event.down).length;
    const { lastClick: last } = desktop.shared;
    const { role } = match.element;
    // A button takes a double click as two clicks; a row or a text takes it as something else.
    const counts = presses === 1 &&
      (role === "button" || role === "checkbox" || role === "option" || MENU_ITEM_ROLES.has(role));
    const wait =
      last && presses && !counts && Math.hypot(last.x - point.x, last.y - point.y) <= DOUBLE_CLICK.pixels
        ? last.at + DOUBLE_CLICK.ms - performance.now()
        : 0;
    if (desktop.pause.on) return new NotYet("a person is using the mouse or keyboard");
    if (wait > 0) {
      return await sleep(wait, deadline.signal).then(() => new NotYet("it would count as a double click"));
    }
    deadline.log(`sending pointer input at ${point.x},${point.y}`);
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
    const seen = await inView(desktop, deadline, to);
    if (seen instanceof NotYet) return seen;
    const start = await aim(desktop, deadline, from);
    if (start instanceof NotYet) return start;
    const [goal] = await driver.inspect(deadline, [to.element.id], { visible: true });
    const area = overlap(goal?.visible, await driver.screen(deadline));
    if (!area) return new NotYet("the two are not in view together");
    const end = centre(area);
    if (await driver.windowAt(deadline, end) !== to.window.id) {
      return new NotYet("another window covers the place to drop");
    }
    const covered = await uncovered(desktop, deadline, to);
    if (covered) return covered;
    await driver.input(deadline, [{ kind: "button", button: "left", down: true }], from.window.id);
    // Programs start a drag only after some movement, and ask the target before they drop.
    for (let step = 1; step <= DRAG_STEPS + 1; step++) {
      const along = (a: number, b: number): number =>
        Math.round(a + (b - a) * Math.min(1, step / DRAG_STEPS));
      await driver.input(deadline, [{ kind: "move", x: along(start.x, end.x), y: along(start.y, end.y) }]);
      await sleep(STILL_MS, deadline.signal);
    }
    await driver.input(deadline, [{ kind: "button", button: "left", down: false }], from.window.id);
  });
}

/** The window under a bare point, which must be on screen and granted. */
export async function windowUnder(
  desktop: Desktop,
  deadline: Deadline,
  point: Point,
): Promise<WindowInfo | undefined> {
  const screen = await desktop.driver.screen(deadline);
  if (!overlap({ ...point, width: 1, height: 1 }, screen)) {
    throw new AgentError({
      goal: `reach ${point.x},${point.y}`,
      found: `the screen is ${screen.width}×${screen.height} from ${screen.x},${screen.y}`,
    });
  }
  const [all, id] = await Promise.all([desktop.windows(deadline), desktop.driver.windowAt(deadline, point)]);
  // A title bar belongs to the window that it frames.
  const window = all.find((other) => other.id === id) ??
    all.find(({ outer, minimized }) => !minimized && overlap({ ...point, width: 1, height: 1 }, outer));
  if (window) await desktop.grants.app(window.names);
  return window;
}
