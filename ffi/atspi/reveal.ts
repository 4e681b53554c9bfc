/** Scrolls an accessible object into view without real input. */
import type { Deadline } from "../../core/deadline.ts";
import type { App } from "./app.ts";
import { CALL, ROLE, SCROLL_ANYWHERE } from "./constants.ts";
import { invoke, selectInParent, setNumber } from "./invoke.ts";
import {
  coordinateType,
  hasState,
  type Node,
  range,
  readExtents,
  selfAndAncestors,
  supports,
} from "./node.ts";
import { isInVclText } from "./text-flow.ts";
import { TreeReader } from "./tree-reader.ts";
import { readNumber } from "./values.ts";

/** The scroll bars of a container: its children, or for Qt one level further down. */
function scrollBars(container: Node): Node[] {
  return container.children.flatMap((child) =>
    child.children.length === 1 ? [child, child.children[0]] : child
  )
    .filter(({ role }) => role === ROLE.scrollBar);
}

/** GTK 4 keeps the value on the bar's inner part. */
async function valueNodeOf(deadline: Deadline, app: App, bar: Node): Promise<Node> {
  return await supports(deadline, app, bar, "value") ? bar : bar.children[0];
}

/** Returns false if the list has no vertical scroll bar whose value can be read. */
export async function scrollPages(deadline: Deadline, app: App, list: Node, pages: number): Promise<boolean> {
  const bar = selfAndAncestors(list).flatMap(scrollBars).find((other) => hasState(other, "vertical"));
  const valueNode = bar && await valueNodeOf(deadline, app, bar);
  if (!valueNode) return false;
  const [view, { range: limits }] = await Promise.all([
    readExtents(deadline, app, list.path),
    readNumber(deadline, app, valueNode),
  ]);
  if (!view || !limits) return false;
  await setNumber(
    deadline,
    app,
    valueNode,
    Math.max(limits.min, Math.min(limits.max, limits.now + pages * view.height)),
  );
  return true;
}

/** Moves one scroll bar so that the object comes to the middle of its container, or to `height` in it. */
async function scrollToward(
  deadline: Deadline,
  app: App,
  node: Node,
  container: Node,
  bar: Node,
  height?: number,
): Promise<void> {
  const valueNode = await valueNodeOf(deadline, app, bar);
  const [view, track] = await Promise.all([
    readExtents(deadline, app, container.path),
    readExtents(deadline, app, bar.path),
  ]);
  const { value, range: limits } = valueNode ? await readNumber(deadline, app, valueNode) : {};
  if (!view || !track || !limits) return;
  const [start, size] = track.height > track.width ? ["y", "height"] as const : ["x", "width"] as const;
  if (height !== undefined && start === "x") return;
  const distanceToGo = async (): Promise<number | undefined> => {
    const area = await readExtents(deadline, app, node.path);
    return area && area[start] + area[size] / 2 - view[start] - view[size] * (height ?? 0.5);
  };
  const scrollTo = (to: number): Promise<boolean> =>
    setNumber(deadline, app, valueNode, Math.max(limits.min, Math.min(limits.max, to)));
  const before = await distanceToGo();
  if (before === undefined) {
    // GTK 3 reports no position for an object that is out of view, so scroll by half pages until it has one.
    for (let offset = limits.min; offset < limits.max + view[size]; offset += view[size] / 2) {
      if (await distanceToGo() !== undefined) break;
      await scrollTo(offset);
    }
  } else if (height !== undefined || Math.abs(before) > view[size] / 4) {
    // Qt's lists scroll by rows, and most else by pixels.
    let unit = 1;
    if (app.toolkit === "qt" && container.rows) {
      const row = await readExtents(deadline, app, node.path);
      unit = row?.[size] ?? 1;
    }
    await scrollTo(Number(value) + Math.round(before / unit));
    // wxWidgets scrolls in steps of any size, which only the distance that was covered shows.
    const [after, { value: reached }] = await Promise.all([
      distanceToGo(),
      readNumber(deadline, app, valueNode),
    ]);
    const pixelsPerStep = (before - (after ?? before)) / (Number(reached) - Number(value));
    if (Number.isFinite(pixelsPerStep) && pixelsPerStep >= 2 * unit) {
      await scrollTo(Number(value) + Math.round(before / pixelsPerStep));
    }
  }
}

/** The nearest container on a web page whose content overflows it, or else the page. */
async function findScroller(deadline: Deadline, app: App, node: Node, page: Node): Promise<Node> {
  const chain = selfAndAncestors(node);
  for (const container of chain.slice(1, chain.indexOf(page))) {
    const { children } = container;
    const [area, ...ends] = await Promise.all(
      [container, children[0], children.at(-1)!].map(({ path }) => readExtents(deadline, app, path)),
    );
    const overflows = area &&
      ends.some((end) =>
        end && (end.y < area.y - end.height / 2 || end.y + end.height / 2 > area.y + area.height)
      );
    if (overflows) return container;
  }
  return page;
}

async function scrollPageTo(
  deadline: Deadline,
  app: App,
  node: Node,
  page: Node,
  height: number,
): Promise<boolean> {
  const scroller = await findScroller(deadline, app, node, page);
  const [bounds, pageArea, view] = await Promise.all(
    [node, page, scroller].map(({ path }) => readExtents(deadline, app, path)),
  );
  if (!bounds || !pageArea || !view) return false;
  // Chromium applies the point's offset in the page to each container that scrolls.
  const origin = app.toolkit === "chromium" ? pageArea : view;
  const moveTo = ({ path }: Node, x: number, y: number): Promise<boolean> =>
    invoke(deadline, app, path, CALL.scrollToPoint, coordinateType(app), ["i", x], ["i", Math.round(y)]);
  // The container may itself lie under a bar of the page. Scrolling to a neighbour moves the container, and
  // leaves its content as it is.
  const siblings = scroller === page ? [] : scroller.parent!.children;
  const neighbour = siblings[siblings.indexOf(scroller) + 1] ?? siblings[siblings.indexOf(scroller) - 1];
  const beside = neighbour && await readExtents(deadline, app, neighbour.path);
  const accepted = await moveTo(
    node,
    origin.x + bounds.x - view.x,
    origin.y + view.height * height - bounds.height / 2,
  );
  if (beside) {
    await moveTo(neighbour, beside.x, pageArea.y + (pageArea.height - view.height) / 2 + beside.y - view.y);
  }
  return accepted;
}

/** VCL ignores a new value for a scroll bar. Its actions step by a line or a page, in this order. */
const VCL_STEPS = { line: [0, 1], page: [2, 3] };
/** Steps that are sent together share one repaint. */
const MAX_STEPS_AT_ONCE = 100;

/** Steps a scroll bar of VCL by pages, and then by lines, until its value has changed by about `distance`. */
async function stepScrollBar(deadline: Deadline, app: App, bar: Node, distance: number): Promise<void> {
  const read = async (): Promise<number> => (await readNumber(deadline, app, bar)).range?.now ?? 0;
  let value = await read();
  const wanted = Math.max(0, value + distance);
  for (const actions of [VCL_STEPS.page, VCL_STEPS.line]) {
    // The first step shows how far one goes.
    for (let count = Math.sign(wanted - value); count !== 0;) {
      const action = actions[Number(count > 0)];
      await Promise.all(
        range(0, Math.abs(count)).map(() => app.call(deadline, bar.path, CALL.doAction, ["i", action])),
      );
      const step = (await read() - value) / count;
      value += step * count;
      if (step <= 0) break;
      count = Math.max(-MAX_STEPS_AT_ONCE, Math.min(MAX_STEPS_AT_ONCE, Math.trunc((wanted - value) / step)));
    }
  }
}

/** The cells of a sheet have a rectangle only while they are in view, but its scroll bars count rows and columns. */
async function scrollSheet(deadline: Deadline, app: App, { parent, position }: Node): Promise<void> {
  const away = await new TreeReader(deadline, app).gridReader(parent!).distanceFromView(position!);
  for (const bar of selfAndAncestors(parent!).flatMap(scrollBars)) {
    await stepScrollBar(deadline, app, bar, hasState(bar, "vertical") ? away.row : away.column);
  }
}

/** A text document scrolls to its caret. Its paragraphs learn their new places only at a further scroll. */
async function scrollText(deadline: Deadline, app: App, node: Node): Promise<boolean> {
  const accepted = await invoke(deadline, app, node.path, CALL.grabFocus);
  const bar = selfAndAncestors(node).flatMap(scrollBars).find((other) => hasState(other, "vertical"));
  const { range: limits } = bar ? await readNumber(deadline, app, bar) : {};
  if (!bar || !limits) return accepted;
  for (const action of limits.now > limits.min ? VCL_STEPS.line : VCL_STEPS.line.toReversed()) {
    await invoke(deadline, app, bar.path, CALL.doAction, ["i", action]);
  }
  return accepted;
}

/** Returns false if the object lies in nothing that scrolls. */
export async function reveal(deadline: Deadline, app: App, node: Node, height?: number): Promise<boolean> {
  // Swing's scroll bars cannot be set, so only the wheel scrolls there.
  if (app.toolkit === "swing") return false;
  const ancestors = selfAndAncestors(node).slice(1);
  const page = ancestors.find(({ role }) => role === ROLE.documentWeb);
  if (page && height !== undefined) return await scrollPageTo(deadline, app, node, page, height);
  if (page || app.toolkit === "chromium" || app.usesGecko) {
    return height === undefined &&
      await invoke(deadline, app, node.path, CALL.scrollTo, ["u", SCROLL_ANYWHERE]);
  }
  // A GTK menu that is too long for the screen scrolls to its highlighted item.
  if (app.toolkit === "atk" && node.parent?.role === ROLE.menu) {
    return height === undefined && await selectInParent(deadline, app, node);
  }
  if (app.usesVcl && node.position && hasState(node.parent!, "managesDescendants")) {
    await scrollSheet(deadline, app, node);
    return true;
  }
  if (isInVclText(app, node)) return height === undefined && await scrollText(deadline, app, node);
  if (node.parent?.rows && app.toolkit === "atk" && height === undefined) {
    return await invoke(deadline, app, node.path, CALL.grabFocus);
  }
  const bars = ancestors.flatMap((container) => scrollBars(container).map((bar) => ({ container, bar })));
  for (const { container, bar } of bars) await scrollToward(deadline, app, node, container, bar, height);
  return bars.length > 0;
}
