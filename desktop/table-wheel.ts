/** Scrolls a table with the wheel, for toolkits that offer no other way. */
import type { Deadline } from "../core/deadline.ts";
import { descendants, type Details } from "../core/element.ts";
import { centre, type Point, type Rect, sameRect } from "../core/geometry.ts";
import { NotYet } from "../core/retry.ts";
import type { Desktop } from "./desktop.ts";
import { ITEM_ROLES } from "./gaps.ts";
import { checkHitWindow, receiverOf } from "./hit-window.ts";
import { inspectMatch, rootOf } from "./identity.ts";
import type { Match } from "./match.ts";
import { ensureReachable } from "./reach.ts";
import { chainOf, tableAround } from "./rows.ts";

const CELLS_PER_NOTCH = 3;
/** A scroll bar that is not reported may cover this share of a row's height at the bottom of a table. */
const SCROLL_BAR_SHARE = 0.9;
const MAX_CELLS_TRIED = 40;
const MAX_NOTCHES = 500;

/** For each call, the ids of the cells that it has scrolled away from an edge. */
const nudged = new WeakMap<Desktop, Set<string>>();

/**
 * The notches that scroll about half of the distance from the centre of a viewport to a cell, along one axis.
 */
function notchesFor(distance: number, viewportSize: number, cellSize: number): number {
  if (Math.abs(distance) < viewportSize / 2 - cellSize) return 0;
  return Math.sign(distance) * Math.ceil(Math.abs(distance) / cellSize / CELLS_PER_NOTCH / 2);
}

/** The wheel is turned over a cell with a text. A cell without one may hold a drop-down, which it would change. */
async function wheelPoint(
  desktop: Desktop,
  deadline: Deadline,
  match: Match,
  viewport: Rect,
): Promise<Point> {
  const root = rootOf(desktop, match);
  const table = root &&
    tableAround(root, match.element.id);
  const cells = (table ? descendants(table) : [])
    .filter(({ role, name, states }) => role === "cell" && name && !states.includes("offscreen"))
    .slice(0, MAX_CELLS_TRIED);
  const details = await desktop.driver.inspect(deadline, cells.map(({ id }) => id), {
    bounds: true,
    visible: true,
  });
  const whole = details.filter((cell) => cell?.visible && sameRect(cell.bounds, cell.visible));
  return centre(whole[Math.floor(whole.length / 2)]?.visible ?? viewport);
}

async function turnWheel(
  desktop: Desktop,
  deadline: Deadline,
  match: Match,
  viewport: Rect,
  notches: { dx: number; dy: number },
): Promise<NotYet | undefined> {
  const point = await wheelPoint(desktop, deadline, match, viewport);
  const blocked = await checkHitWindow(desktop, deadline, receiverOf(desktop, match), point);
  if (blocked) return blocked;
  const limit = (count: number): number => Math.max(-MAX_NOTCHES, Math.min(MAX_NOTCHES, count));
  await desktop.driver.input(
    deadline,
    [{ kind: "move", ...point }, { kind: "wheel", dx: limit(notches.dx), dy: limit(notches.dy) }],
    match.window.id,
  );
}

/** Counts how many items lie between the middle of the view and an item that has no position out of view. */
function itemsFromMiddle(desktop: Desktop, match: Match): number | undefined {
  const root = rootOf(desktop, match);
  const list = root &&
    chainOf(root, match.element.id).find(({ role }) => ["list", "listbox", "tree"].includes(role));
  const items = list ? descendants(list).filter(({ role }) => role === match.element.role) : [];
  const inView = [...items.keys()].filter((index) => !items[index].states.includes("offscreen"));
  if (!inView.length) return undefined;
  return items.findIndex(({ id }) => id === match.element.id) - inView[inView.length >> 1];
}

/** Scrolls toward an element that is out of view. The caller's next attempt sees how far that has come. */
export async function wheelToward(
  desktop: Desktop,
  deadline: Deadline,
  match: Match,
): Promise<NotYet | undefined> {
  const measure = async (): Promise<Details> =>
    await inspectMatch(desktop, deadline, match, { bounds: true, visible: true }) ?? {};
  const { bounds, viewport, visible } = await measure();
  if (!viewport || visible) return undefined;
  if (!bounds) {
    const dy = Math.round((itemsFromMiddle(desktop, match) ?? 0) / CELLS_PER_NOTCH);
    return dy ? await turnWheel(desktop, deadline, match, viewport, { dx: 0, dy }) : undefined;
  }
  const [cell, middle] = [centre(bounds), centre(viewport)];
  const dx = notchesFor(cell.x - middle.x, viewport.width, bounds.width);
  const dy = notchesFor(cell.y - middle.y, viewport.height, bounds.height);
  const blocked = await turnWheel(desktop, deadline, match, viewport, { dx, dy });
  const after = blocked || !dy ? {} : await measure();
  if (!after.bounds || after.visible) return blocked;
  // A pane may move by only a few pixels for each notch, which the first turn has shown.
  const pixelsPerNotch = (bounds.y - after.bounds.y) / dy;
  if (!(pixelsPerNotch > 0 && pixelsPerNotch < bounds.height)) return undefined;
  const rest = Math.trunc((centre(after.bounds).y - middle.y) / pixelsPerNotch);
  return await turnWheel(desktop, deadline, match, viewport, { dx: 0, dy: rest });
}

/**
 * Scrolls a cell away from the bottom or right edge of its table, once in a call. A table scrolls such a cell
 * into full view when the button goes down, and the button would come up on another cell. Returns `undefined`
 * if the cell is at no edge.
 */
export async function wheelOffEdge(
  desktop: Desktop,
  deadline: Deadline,
  match: Match,
  { bounds, viewport }: Details,
): Promise<NotYet | undefined> {
  const done = nudged.get(desktop) ?? new Set();
  nudged.set(desktop, done);
  if (!bounds || !viewport || done.has(match.element.id)) return undefined;
  const root = rootOf(desktop, match);
  const chain = root ? chainOf(root, match.element.id) : [];
  if (![match.element, ...chain].some(({ role }) => ITEM_ROLES.has(role))) return undefined;
  const roomBelow = viewport.y + viewport.height - bounds.y - bounds.height;
  const roomRight = viewport.x + viewport.width - bounds.x - bounds.width;
  // A notch must not carry the cell out at the other side.
  const dy = Number(roomBelow < bounds.height * SCROLL_BAR_SHARE && viewport.height > 5 * bounds.height);
  const dx = Number(roomRight < 0 && viewport.width > 2 * bounds.width);
  if (!dx && !dy) return undefined;
  const blocked = await turnWheel(desktop, deadline, match, viewport, { dx, dy });
  if (blocked) return blocked;
  done.add(match.element.id);
  return new NotYet("it lay at the edge of its table");
}

/** Like `ensureReachable`, but uses the wheel where the element's program offers no other way to scroll. */
export async function reachOrWheel(
  desktop: Desktop,
  deadline: Deadline,
  match: Match,
): Promise<NotYet | undefined> {
  const unreachable = await ensureReachable(desktop, deadline, match);
  if (!unreachable || match.window.positionUnknown) return unreachable;
  return await desktop.exclusive(deadline, () => wheelToward(desktop, deadline, match)) ?? unreachable;
}
