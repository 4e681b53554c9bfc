/** Brings an element to where a person could operate it: into view, at rest, and clear of fixed bars. */
import { type Deadline, sleep } from "../core/deadline.ts";
import type { Probe } from "../core/driver.ts";
import type { Details } from "../core/element.ts";
import { NoAnswer } from "../core/errors.ts";
import { sameRect } from "../core/geometry.ts";
import { NotYet } from "../core/retry.ts";
import type { Desktop } from "./desktop.ts";
import { hitPoints } from "./hit-points.ts";
import { confirmIdentity, GONE, inspectMatch } from "./identity.ts";
import type { Match } from "./match.ts";
import { hasNoTree } from "./tree.ts";

/** Scrolling has ended once an element has kept its place for this long. */
const SETTLED_MS = 150;
const SETTLE_POLL_MS = 25;
/** A scroll may still be under way for this long after it was asked for. */
const MAX_SCROLL_MS = 1500;
/** Where an element is tried in its scrolling container, as shares of the height, to get it out from under a bar. */
const CLEAR_HEIGHTS = [0.5, 0.75, 0.25];

/** For each call, the ids of the elements that scrolling did not uncover. */
const stuckUnderCover = new WeakMap<Desktop, Set<string>>();
/** For each history of the pointer, the time of the last scroll that was seen to have ended. */
const settledScrolls = new WeakMap<object, number>();

/** Reads the element's place. After a recent scroll, this first waits until the element has come to rest. */
async function measure(desktop: Desktop, deadline: Deadline, match: Match): Promise<Details | NotYet> {
  const read = (): Promise<Details | undefined> =>
    inspectMatch(desktop, deadline, match, { states: true, bounds: true, visible: true, parts: true });
  const { pointer } = desktop.shared;
  const { scrolledAt } = pointer;
  let details = await read();
  let stillSince = performance.now();
  const mayBeScrolling = stillSince - scrolledAt < MAX_SCROLL_MS &&
    settledScrolls.get(pointer) !== scrolledAt;
  while (details && mayBeScrolling && performance.now() - stillSince < SETTLED_MS) {
    if (performance.now() - scrolledAt > MAX_SCROLL_MS + SETTLED_MS) return new NotYet("it keeps moving");
    await sleep(SETTLE_POLL_MS, deadline.signal);
    const previous = details;
    details = await read();
    if (!sameRect(previous.bounds, details?.bounds)) stillSince = performance.now();
  }
  if (!details) return new NotYet(GONE);
  if (isInView(details)) settledScrolls.set(pointer, scrolledAt);
  return details.states!.includes("disabled") ? new NotYet("it is disabled") : details;
}

export function isInView({ states, visible, positionUnknown }: Details): boolean {
  return !states!.includes("offscreen") && Boolean(visible || positionUnknown?.inView);
}

/** Whether no more than a sliver shows, which may be only the border of the container. */
function isBarelyInView({ bounds, visible }: Details): boolean {
  if (!bounds || !visible) return false;
  return (["width", "height"] as const).some((side) => visible[side] < Math.min(bounds[side] / 2, 12));
}

/** Returns fresh details of an element that is enabled and in view. Scrolls once if that is needed. */
export async function scrollIntoView(
  desktop: Desktop,
  deadline: Deadline,
  match: Match,
): Promise<Details | NotYet> {
  const before = await measure(desktop, deadline, match);
  if (before instanceof NotYet || isInView(before) && !isBarelyInView(before)) return before;
  await desktop.driver.perform(deadline, match.element.id, { kind: "reveal" });
  const after = await measure(desktop, deadline, match);
  if (after instanceof NotYet || isInView(after)) return after;
  return new NotYet("it is out of view, and scrolling did not bring it in");
}

/** Checks that nothing inside the element's own window lies over it: at the probe, or else at its middle. */
export async function checkUncovered(
  { driver }: Desktop,
  deadline: Deadline,
  { element }: Match,
  probe?: Probe,
): Promise<NotYet | undefined> {
  const cover = hasNoTree(element) ? undefined : await driver.findCover(deadline, element.id, probe);
  return cover === undefined ? undefined : new NotYet(`it is covered by ${cover}`);
}

/**
 * Scrolls a covered element to other heights until `attempt` succeeds, as a fixed or sticky bar may be what
 * covers it. Returns `undefined` if that does not help, and does not try again in the same call.
 */
export async function scrollClear<T>(
  desktop: Desktop,
  deadline: Deadline,
  match: Match,
  attempt: (details: Details) => Promise<T | undefined>,
): Promise<T | undefined> {
  const { id, foundBy } = match.element;
  const stuck = stuckUnderCover.get(desktop) ?? new Set();
  stuckUnderCover.set(desktop, stuck);
  if (foundBy || hasNoTree(match.element) || stuck.has(id)) return undefined;
  for (const height of CLEAR_HEIGHTS) {
    if (!await desktop.driver.perform(deadline, id, { kind: "reveal", height })) break;
    const details = await measure(desktop, deadline, match);
    if (details instanceof NotYet) return undefined;
    const result = isInView(details) ? await attempt(details) : undefined;
    if (result !== undefined) return result;
  }
  stuck.add(id);
}

/**
 * Runs a search for an uncovered point, which tries many points and can use up the deadline. It then counts as
 * having found nothing, so that the error names the cover and does not blame a slow program.
 */
export async function searchUntilDeadline<T>(search: () => Promise<T | undefined>): Promise<T | undefined> {
  try {
    return await search();
  } catch (error) {
    if (error instanceof NoAnswer) return undefined;
    throw error;
  }
}

/** Scrolls the element into view, and checks that it is enabled and that some of it is uncovered. */
export async function bringWithinReach(
  desktop: Desktop,
  deadline: Deadline,
  match: Match,
): Promise<NotYet | undefined> {
  const details = await scrollIntoView(desktop, deadline, match);
  if (details instanceof NotYet) return details;
  const covered = await checkUncovered(desktop, deadline, match);
  if (!covered) return undefined;
  async function findOpening(current: Details): Promise<true | undefined> {
    const points = current.visible ? hitPoints(match.element, current, current.visible, []) : [undefined];
    for (const point of points) {
      if (!await checkUncovered(desktop, deadline, match, point && { point })) return true;
    }
  }
  const isOpen = await searchUntilDeadline(async () =>
    await findOpening(details) ?? await scrollClear(desktop, deadline, match, findOpening)
  );
  return isOpen ? undefined : covered;
}

/** Like `bringWithinReach`, and checks that the element's row still shows the same item. */
export async function ensureReachable(
  desktop: Desktop,
  deadline: Deadline,
  match: Match,
): Promise<NotYet | undefined> {
  const unreachable = await bringWithinReach(desktop, deadline, match);
  // Once this call has sent input, it may have changed the row itself.
  if (unreachable || deadline.sent.describe()) return unreachable;
  const identity = await confirmIdentity(desktop, deadline, match);
  return identity instanceof NotYet ? identity : undefined;
}
