/** Finds out whether something inside a window lies over one of its objects. */
import { type Deadline, sleep } from "../../core/deadline.ts";
import { FIELD_ROLES } from "../../core/element.ts";
import { centre, contains, overlap, type Point } from "../../core/geometry.ts";
import { quote } from "../../core/text.ts";
import type { App, Reference } from "./app.ts";
import { ariaRole, CALL, IFACE, PATH, ROLE } from "./constants.ts";
import { coordinateType, extents, has, lineage, type Node, type Tree } from "./node.ts";

/** Siblings between the first and last of this many are rows of a list, which do not overlap. */
const MAX_SIBLINGS = 40;
const DEEPEST = 60;
const PAGE_ANSWER_MS = 10;
/** These add up to about half a second. */
const DOUBTING_ROUNDS = 10;

export async function nodeAt(
  deadline: Deadline,
  app: App,
  path: string,
  { x, y }: Point,
): Promise<string | undefined> {
  const hit = await app.ask<Reference>(deadline, path, CALL.atPoint, ["i", x], ["i", y], coordinateType(app));
  return hit?.[1] === PATH.none ? undefined : hit?.[1];
}

/** The middle of a GTK 4 field is an inner part with no accessible object, where a hit test finds nothing. */
function hasUnnamedInside(node: Node): boolean {
  return FIELD_ROLES.has(ariaRole(node.role));
}

/** A GTK 4 widget keeps its last place while hidden, but then finds nothing at its own middle. */
export async function isDrawn(deadline: Deadline, app: App, node: Node): Promise<boolean> {
  const area = await extents(deadline, app, node.path);
  if (!area) return false;
  // Nor does an insensitive widget, or one in a popover, whose coordinates GTK 4.8 gets wrong.
  if (lineage(node).some((link) => link.popup || !has(link, "sensitive")) || hasUnnamedInside(node)) {
    return true;
  }
  return await nodeAt(deadline, app, node.path, centre(area)) !== undefined;
}

function describe(role: number | undefined, name = ""): string {
  const aria = ariaRole(role ?? 0);
  return aria === "generic" && !name ? "another part of the window" : `${aria} ${quote(name, 60)}`;
}

/** GTK 4 and web pages know what is on top at a point. */
async function byHitTest(
  deadline: Deadline,
  app: App,
  node: Node,
  start: Node,
  point: Point,
): Promise<string | undefined> {
  const ancestors = new Set(lineage(node).map(({ path }) => path));
  const hit = await nodeAt(deadline, app, start.path, point);
  if (!hit) return app.toolkit === "gtk4" && hasUnnamedInside(node) ? undefined : describe(undefined);
  let path: string | undefined = hit;
  for (let depth = 0; path && !ancestors.has(path) && depth < DEEPEST; depth++) {
    path = (await app.get<Reference>(deadline, path, IFACE.accessible, "Parent"))?.[1];
  }
  // A label that cannot be a target passes its clicks to the control around it.
  const passesOn = ["text", "img"].includes(ariaRole(node.role)) ||
    app.toolkit === "chromium" && hit !== start.path;
  if (path === node.path || path === hit && passesOn) return undefined;
  const [role, name] = await Promise.all([
    app.ask<number>(deadline, hit, CALL.role),
    app.get<string>(deadline, hit, IFACE.accessible, "Name"),
  ]);
  return describe(role, name);
}

/** The first of the objects, or of what is in the hollow ones, that lies at the point. */
async function solidAt(
  deadline: Deadline,
  app: App,
  candidates: Node[],
  point: Point,
): Promise<Node | undefined> {
  const ends = candidates.toSpliced(MAX_SIBLINGS / 2, candidates.length - MAX_SIBLINGS);
  const found = await Promise.all(ends.map(async (other) => {
    if (!has(other, "showing") || other.popup || other.role === ROLE.scrollBar) return undefined;
    // An open popover takes every click in its window.
    if (has(other, "modal")) return other;
    const area = await extents(deadline, app, other.path);
    if (!area || !contains(area, point)) return undefined;
    // On a web page a bare container may well be a backdrop.
    const hollow = ariaRole(other.role) === "generic" && other.children.length && app.toolkit !== "chromium";
    return hollow ? await solidAt(deadline, app, other.children, point) : other;
  }));
  return found.find(Boolean);
}

/** GTK 3 and Qt answer a hit test with the lowest object, so the later ones, which they draw on top, are checked. */
async function byOrder(deadline: Deadline, app: App, node: Node, point: Point): Promise<string | undefined> {
  const later = lineage(node).filter(({ parent }) => parent && !parent.rows)
    .map((link) => link.parent!.children.slice(link.parent!.children.indexOf(link) + 1));
  const other = (await Promise.all(later.map((siblings) => solidAt(deadline, app, siblings, point)))).find(
    Boolean,
  );
  return other && describe(other.role, other.name);
}

/**
 * Chromium answers a hit test with a guess, asks the page meanwhile, and does not say when it knows. Where
 * something else lies at the point, the page is given time to contradict the guess.
 */
async function onPage(
  deadline: Deadline,
  app: App,
  node: Node,
  page: Node,
  point: Point,
): Promise<string | undefined> {
  await nodeAt(deadline, app, page.path, point);
  const inside = lineage(node).slice(0, lineage(node).indexOf(page));
  const rivals = await Promise.all(
    inside.map((link) =>
      solidAt(deadline, app, link.parent!.children.filter((other) => other !== link), point)
    ),
  );
  for (let round = 0; round < (rivals.some(Boolean) ? DOUBTING_ROUNDS : 1); round++) {
    await sleep(PAGE_ANSWER_MS * (round + 1), deadline.signal);
    const cover = await byHitTest(deadline, app, node, page, point);
    if (cover) return cover;
  }
}

export async function coverOf(
  deadline: Deadline,
  { app, frame }: Tree,
  node: Node,
): Promise<string | undefined> {
  const chain = lineage(node);
  if (node === frame || chain.some((link) => link.popup)) return undefined;
  const page = chain.findLast(({ role }) => role === ROLE.documentWeb);
  const clips = chain.filter((link) => link === page || link.role === ROLE.scrollPane);
  const [own, ...areas] = await Promise.all([node, ...clips].map(({ path }) => extents(deadline, app, path)));
  const area = areas.reduce((rest, clip) => clip ? overlap(rest, clip) : rest, own);
  if (!area || node === page) return undefined;
  if (app.toolkit === "chromium" && page) return await onPage(deadline, app, node, page, centre(area));
  if (app.toolkit === "gtk4" || app.toolkit === "chromium") {
    return await byHitTest(deadline, app, node, frame, centre(area));
  }
  return await byOrder(deadline, app, node, centre(area));
}
