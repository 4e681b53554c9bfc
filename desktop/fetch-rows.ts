/** Makes a view fetch all its rows, by scrolling it to its end and back. Nothing else shows that it has more. */
import { type Deadline, sleep } from "../core/deadline.ts";
import { descendants, type Element, FIELD_ROLES } from "../core/element.ts";
import { contains, type Point } from "../core/geometry.ts";
import { type Desktop, findBlockingDialog } from "./desktop.ts";
import { looksLikeBatch } from "./gaps.ts";
import { isReceiver, receiverOf, topWindowAt } from "./hit-window.ts";
import { describeElement, type Match } from "./match.ts";
import { readWholeTree } from "./tree.ts";
import { raiseIfCovered } from "./vision/capture-region.ts";

type Overflow = NonNullable<Element["fetchesOnScroll"]>;

/** A view that starts with more rows than this is taken to have them all. One that grows past it is given up. */
const MAX_SCROLLED_ROWS = 5000;
const USUAL_ROWS_PER_NOTCH = 3;
const MAX_NOTCHES_AT_ONCE = 200;
/** The scroll bar's middle is this far from the view's right edge. */
const SCROLL_BAR_INSET = 6;
/** A view at its end is given this long to fetch more rows. */
const FETCH_MS = 300;
/** The share of the time that scrolling down may take. The rest is for scrolling back and for reading. */
const SCROLL_SHARE = 0.6;

/** Whether the view is known to hold all its rows, or is taken to. */
export function hasAllRows({ shared }: Desktop, { id, fetchesOnScroll }: Element): boolean {
  if (!fetchesOnScroll?.below) return true;
  const known = shared.fetchedRows.get(id);
  if (known?.total === fetchesOnScroll.total) return known.isAll;
  return fetchesOnScroll.total > MAX_SCROLLED_ROWS && known?.isAll !== false;
}

export async function readView(
  desktop: Desktop,
  deadline: Deadline,
  view: Match,
): Promise<Element | undefined> {
  const root = await readWholeTree(desktop, deadline, view.window);
  return descendants(root).find(({ id }) => id === view.element.id);
}

/** Returns a point on the view's scroll bar. Over a cell, the wheel could change a control inside that cell. */
async function scrollBarPoint(desktop: Desktop, deadline: Deadline, view: Match): Promise<Point | undefined> {
  const { driver } = desktop;
  const opaqueCells = descendants(view.element).filter(({ opaque, role, states }) =>
    (opaque || FIELD_ROLES.has(role)) && !states.includes("offscreen")
  );
  const ids = [view.element, ...opaqueCells].map(({ id }) => id);
  const [own, ...cells] = await driver.inspect(deadline, ids, { bounds: true, visible: true });
  if (!own?.visible || !own.bounds) return undefined;
  const right = own.bounds.x + own.bounds.width;
  const point = { x: right - SCROLL_BAR_INSET, y: Math.round(own.visible.y + own.visible.height / 2) };
  // A cell that reaches past the view's edge lies under the scroll bar. One that ends there shows there is none.
  const isOnCell = cells.some((cell) =>
    cell?.bounds && cell.bounds.x <= point.x && cell.bounds.x + cell.bounds.width > point.x &&
    cell.bounds.x + cell.bounds.width <= right
  );
  if (isOnCell || !contains(own.visible, point)) return undefined;
  return isReceiver(await topWindowAt(desktop, deadline, point), receiverOf(desktop, view))
    ? point
    : undefined;
}

/** Returns false if the view cannot be reached. The caller must hold the input lock. */
export async function turnWheelOver(
  desktop: Desktop,
  deadline: Deadline,
  view: Match,
  notches: number,
): Promise<boolean> {
  const point = await scrollBarPoint(desktop, deadline, view);
  if (!point || desktop.pause.active) return false;
  const dy = Math.sign(notches) * Math.min(Math.abs(notches), MAX_NOTCHES_AT_ONCE);
  await desktop.driver.input(
    deadline,
    [{ kind: "move", ...point }, { kind: "wheel", dx: 0, dy }],
    view.window.id,
  );
  return true;
}

/** Turns the wheel over the view, and returns the view afterwards, or `undefined` if it cannot be reached. */
async function turnWheel(
  desktop: Desktop,
  deadline: Deadline,
  view: Match,
  notches: number,
): Promise<Match | undefined> {
  if (!await turnWheelOver(desktop, deadline, view, notches)) return undefined;
  const element = await readView(desktop, deadline, view);
  return element?.fetchesOnScroll ? { ...view, element } : undefined;
}

/** Returns the view's last state, and whether its end was reached. */
async function scrollToEndAndBack(
  desktop: Desktop,
  deadline: Deadline,
  start: Match,
): Promise<{ total: number; isAll: boolean }> {
  const overflowOf = ({ element }: Match): Overflow => element.fetchesOnScroll!;
  const timeToScroll = deadline.child(deadline.remaining() * SCROLL_SHARE);
  let view = start;
  let isAll = false;
  let rowsPerNotch: number | undefined;
  // Notches past the end would scroll what lies around the view, so the first notch measures the others.
  while (!isAll && !timeToScroll.expired && overflowOf(view).total <= MAX_SCROLLED_ROWS) {
    const before = overflowOf(view);
    const notches = rowsPerNotch ? Math.max(1, Math.ceil(before.below / rowsPerNotch)) : 1;
    let next = await turnWheel(desktop, deadline, view, notches);
    if (!next) break;
    if (overflowOf(next).below === before.below && overflowOf(next).total === before.total) {
      await sleep(FETCH_MS, deadline.signal);
      const element = await readView(desktop, deadline, view);
      if (!element?.fetchesOnScroll) break;
      next = { ...view, element };
    }
    view = next;
    const { below, total } = overflowOf(view);
    if (total !== before.total) rowsPerNotch ??= USUAL_ROWS_PER_NOTCH;
    else if (below < before.below) rowsPerNotch ??= Math.max(before.below - below, 1);
    else if (below < 1) isAll = true;
    else break;
  }
  const { total } = overflowOf(view);
  while (rowsPerNotch && overflowOf(view).above > overflowOf(start).above) {
    const distance = overflowOf(view).above - overflowOf(start).above;
    const next = await turnWheel(desktop, deadline, view, -Math.ceil(distance / rowsPerNotch));
    if (!next || overflowOf(next).above >= overflowOf(view).above) break;
    view = next;
  }
  return { total, isAll };
}

export async function mayScroll(
  desktop: Desktop,
  deadline: Deadline,
  { window, element }: Match,
): Promise<boolean> {
  const { access, pause, shared, driver } = desktop;
  if (access.dryRun || pause.active || shared.heldKeys.size || shared.heldButtons.size) return false;
  if (findBlockingDialog(window, await desktop.windows(deadline))) return false;
  return driver.inPopup(element.id) || !await driver.inputGrabbed(deadline);
}

/** Scrolls the view until it fetches no more rows. Returns whether it then holds them all. */
export async function fetchAllRows(desktop: Desktop, deadline: Deadline, view: Match): Promise<boolean> {
  const { driver, shared } = desktop;
  const { id, fetchesOnScroll } = view.element;
  if (hasAllRows(desktop, view.element)) return true;
  let result = { total: fetchesOnScroll!.total, isAll: false };
  if (await mayScroll(desktop, deadline, view)) {
    deadline.log(`scrolling ${describeElement(view.element)} to its end, to see whether it loads more rows`);
    const window = await raiseIfCovered(desktop, deadline, view.window, true);
    result = await desktop.exclusive(deadline, async () => {
      const pointer = await driver.pointer(deadline);
      const scrolled = await scrollToEndAndBack(desktop, deadline, { ...view, window });
      if (pointer) await driver.input(deadline, [{ kind: "move", ...pointer }]);
      return scrolled;
    });
  }
  const hasGrown = result.total > fetchesOnScroll!.total || shared.fetchedRows.get(id)?.isAll === false;
  // A view that cannot be scrolled is doubted only if it has grown, or has a round number of rows.
  result.isAll ||= !hasGrown && !looksLikeBatch(result.total);
  if (result.isAll || hasGrown) shared.fetchedRows.set(id, result);
  return result.isAll;
}
