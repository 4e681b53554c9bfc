/**
 * Puts the children of a container into reading order, and finds the texts that label them. Toolkits list
 * children in the order in which the program made them, and a GTK grid lists them backwards.
 */
import { indexOfLabelPlace, inReadingOrder } from "../../core/reading-order.ts";
import type { Deadline } from "../../core/deadline.ts";
import { overlap, type Rect } from "../../core/geometry.ts";
import type { Role } from "../../core/element.ts";
import type { App } from "./app.ts";
import { ariaRole, ROLE } from "./constants.ts";
import { hasState, isOnPage, type Node, readExtents } from "./node.ts";

/** Indexes into the children of a container. */
export interface Layout {
  order: number[];
  /** Each child, with the child that stands directly before it where a label would stand. */
  neighbours: [child: number, before: number][];
}

const CONTAINERS: ReadonlySet<Role> = new Set([
  "generic",
  "window",
  "dialog",
  "group",
  "form",
  "alert",
  "status",
]);
/** A container with more children than this is a list, whose children are in order already. */
const MAX_CHILDREN = 200;

/** GTK 3 gives no position for what is scrolled out of view, so the others must show how the list runs. */
function orderWithGaps(areas: (Rect | undefined)[]): number[] {
  const indexes = [...areas.keys()];
  const known = areas.filter((area) => area !== undefined);
  const runsBackwards = known.length > 1 && known[0].y > known.at(-1)!.y;
  return runsBackwards ? indexes.reverse() : indexes;
}

/**
 * Pairs the children that have no position with the label that is listed next to them. The direction of the pairs
 * comes from those in view, or else from the end of the list at which a label stands.
 */
function neighboursOutOfView(
  layout: Layout,
  areas: (Rect | undefined)[],
  children: Node[],
): Layout["neighbours"] {
  const isLabel = (index?: number): boolean => index !== undefined && children[index].role === ROLE.label;
  let { order } = layout;
  if (!layout.neighbours.some(([child, before]) => isLabel(before) && !isLabel(child))) {
    if (isLabel(order[0]) === isLabel(order.at(-1))) return [];
    if (!isLabel(order[0])) order = order.toReversed();
    // One text after a field is more likely its unit than its label.
    const mayBeUnit = order !== layout.order && order.filter(isLabel).length === 1;
    if (mayBeUnit && !children[order[0]].name.trim().endsWith(":")) return [];
  }
  return order.flatMap((index, position): Layout["neighbours"] => {
    const [beforeLabel, label, next] = [order[position - 2], order[position - 1], order[position + 1]];
    if (isLabel(index) || !isLabel(label) || areas[index] && areas[label]) return [];
    // A program may have made several labels first, and their fields afterwards.
    const isInRun = isLabel(beforeLabel) && next !== undefined &&
      children[next].role === children[index].role;
    return isInRun ? [] : [[index, label]];
  });
}

function layoutOf(areas: (Rect | undefined)[], children: Node[]): Layout {
  const isScrolledAway = children.some((child, index) => !areas[index] && !hasState(child, "showing"));
  const placed = [...areas.keys()].filter((index) => areas[index]);
  const order = isScrolledAway
    ? orderWithGaps(areas)
    : [...inReadingOrder(placed, (index) => areas[index]!), ...areas.keys().filter((index) => !areas[index])];
  const orderedAreas = order.map((index) => areas[index]);
  const neighbours = order.flatMap((index, position): Layout["neighbours"] => {
    const before = indexOfLabelPlace(orderedAreas, position);
    return before === undefined ? [] : [[index, order[before]]];
  });
  if (isScrolledAway) neighbours.push(...neighboursOutOfView({ order, neighbours }, areas, children));
  return { order, neighbours };
}

/** Qt hides the docks behind a tab by moving them out of their window, and goes on calling them visible. */
async function dropHiddenDocks(deadline: Deadline, app: App, frame: Node): Promise<(Rect | undefined)[]> {
  const [window, ...areas] = await Promise.all(
    [frame, ...frame.children].map(({ path }) => readExtents(deadline, app, path)),
  );
  const isShown = areas.map((area) => !area || !window || overlap(area, window) || area.x + area.width > 0);
  frame.children = frame.children.filter((_, index) => isShown[index]);
  return areas.filter((_, index) => isShown[index]);
}

/** A layout is measured once for each set of children, since a program seldom moves them past each other. */
async function readLayout(deadline: Deadline, app: App, container: Node): Promise<Layout> {
  const mayBeDock = ({ role }: Node): boolean => CONTAINERS.has(ariaRole(role));
  if (app.toolkit === "qt" && !container.parent && container.children.some(mayBeDock)) {
    const areas = await dropHiddenDocks(deadline, app, container);
    return layoutOf(areas, container.children);
  }
  const { children } = container;
  const key = children.map((child) => hasState(child, "showing") ? child.path : "").join();
  const known = app.layouts.get(container.path);
  if (known?.key === key) return known.layout;
  const areas = await Promise.all(children.map(({ path }) => readExtents(deadline, app, path)));
  const layout = layoutOf(areas, children);
  // GTK gives a widget the size of one pixel until it has laid the widget out.
  const isSettled = areas.some((area) => area && area.width > 1 && area.height > 1);
  if (isSettled) app.layouts.set(container.path, { key, layout });
  return layout;
}

/** Sets the container's `readingOrder`, and the `neighbour` of its children. */
export async function arrangeChildren(deadline: Deadline, app: App, container: Node): Promise<void> {
  const { length } = container.children;
  if (length < 2 || length > MAX_CHILDREN || !CONTAINERS.has(ariaRole(container.role))) return;
  // A web page has its own order, and GTK 4 lists widgets as they are laid out.
  if (container.role === ROLE.scrollPane || app.toolkit === "gtk4" || isOnPage(app, container)) return;
  const { order, neighbours } = await readLayout(deadline, app, container);
  const { children } = container;
  container.readingOrder = order.map((index) => children[index]);
  for (const [index, before] of neighbours) children[index].neighbour = children[before];
}
