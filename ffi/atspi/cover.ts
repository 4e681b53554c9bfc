/** Finds out whether something inside a window lies over one of its objects. */
import { type Deadline, sleep } from "../../core/deadline.ts";
import type { Probe } from "../../core/driver.ts";
import { CONTROL_ROLES, descendants, FIELD_ROLES } from "../../core/element.ts";
import { centre, contains, overlap, type Point } from "../../core/geometry.ts";
import { quote } from "../../core/text.ts";
import type { App, Reference } from "./app.ts";
import { ariaRole, CALL, IFACE, PATH, ROLE } from "./constants.ts";
import { coordinateType, hasState, type Node, readExtents, selfAndAncestors, type Tree } from "./node.ts";
import { readParts } from "./parts.ts";

/** The most siblings to check, half from each end. Those between are rows of a list, which do not overlap. */
const MAX_SIBLINGS = 40;
const MAX_DEPTH = 60;
const PAGE_ANSWER_MS = 10;
/** The growing waits of this many hit tests add up to about half a second. */
const RECHECK_ROUNDS = 10;

export async function hitTest(
  deadline: Deadline,
  app: App,
  path: string,
  { x, y }: Point,
): Promise<string | undefined> {
  const hit = await app.call<Reference>(
    deadline,
    path,
    CALL.atPoint,
    ["i", x],
    ["i", y],
    coordinateType(app),
  );
  return hit?.[1] === PATH.none ? undefined : hit?.[1];
}

/** The middle of a GTK 4 field is an inner part with no accessible object, where a hit test finds nothing. */
function hasInaccessibleCentre(node: Node): boolean {
  return FIELD_ROLES.has(ariaRole(node.role));
}

/**
 * Whether a GTK 4 widget is drawn. A hidden widget keeps its last position, but a hit test at its centre
 * finds nothing.
 */
export async function isDrawn(deadline: Deadline, app: App, node: Node): Promise<boolean> {
  const area = await readExtents(deadline, app, node.path);
  if (!area) return false;
  // A hit test also finds nothing in an insensitive widget, or in a popover, whose coordinates GTK 4.8 gets
  // wrong.
  if (
    selfAndAncestors(node).some((link) => link.popup || !hasState(link, "sensitive")) ||
    hasInaccessibleCentre(node)
  ) {
    return true;
  }
  // The icon in the middle of a button may have no accessible object either. Where that icon fills the area, only
  // the button's padding, which lies around the area, can be hit.
  for (const point of [centre(area), { x: area.x + 1, y: area.y + 1 }, { x: area.x - 1, y: area.y + 1 }]) {
    if (await hitTest(deadline, app, node.path, point)) return true;
  }
  return false;
}

function describe(role: number | undefined, name = ""): string {
  const aria = ariaRole(role ?? 0);
  return aria === "generic" && !name ? "another part of the window" : `${aria} ${quote(name, 60)}`;
}

/** Firefox answers a hit test with a direct child, so the test is repeated on each answer. */
async function deepestHit(
  deadline: Deadline,
  app: App,
  start: Node,
  point: Point,
): Promise<string | undefined> {
  let hit = await hitTest(deadline, app, start.path, point);
  for (let depth = 0; hit && app.toolkit === "atk" && depth < MAX_DEPTH; depth++) {
    const inner = await hitTest(deadline, app, hit, point);
    if (!inner || inner === hit) break;
    hit = inner;
  }
  return hit;
}

async function describePath(deadline: Deadline, app: App, path: string): Promise<string> {
  const [role, name] = await Promise.all([
    app.call<number>(deadline, path, CALL.role),
    app.getProperty<string>(deadline, path, IFACE.accessible, "Name"),
  ]);
  return describe(role, name);
}

/**
 * Whether a hit on an ancestor still reaches the node. A text passes its clicks on, and a label or a control
 * takes them for what it holds. On any other ancestor, the point lies outside the node's shape.
 */
function standsFor(ancestor: Node, node: Node): boolean {
  return ["text", "img"].includes(ariaRole(node.role)) || ancestor.role === ROLE.label ||
    ancestor.role === ROLE.dateEditor ||
    CONTROL_ROLES.has(ariaRole(ancestor.role)) || ariaRole(ancestor.role) === "listbox";
}

/** Finds the covering object by a hit test from `start`. GTK 4 and web pages report the topmost object. */
async function coverByHitTest(
  deadline: Deadline,
  app: App,
  node: Node,
  start: Node,
  { point, press }: Probe,
): Promise<string | undefined> {
  const ancestors = new Map(selfAndAncestors(node).map((link) => [link.path, link]));
  const hit = await deepestHit(deadline, app, start, point);
  if (!hit) {
    const mayHitInnerPart = app.toolkit === "gtk4" &&
      (hasInaccessibleCentre(node) || ariaRole(node.role) === "button");
    return mayHitInnerPart ? undefined : describe(undefined);
  }
  const between = [];
  let path: string | undefined = hit;
  while (path && !ancestors.has(path) && between.length < MAX_DEPTH) {
    between.push(path);
    path = (await app.getProperty<Reference>(deadline, path, IFACE.accessible, "Parent"))?.[1];
  }
  if (path !== node.path) {
    const reaches = path === hit && (standsFor(ancestors.get(hit)!, node) ||
      app.toolkit === "chromium" && start.role !== ROLE.documentWeb && hit !== start.path);
    return reaches ? undefined : await describePath(deadline, app, hit);
  }
  if (!press || CONTROL_ROLES.has(ariaRole(node.role))) return undefined;
  // A row may show its buttons only under the pointer, so the tree that was read does not have them.
  const roles = await Promise.all(between.map((inner) => app.call<number>(deadline, inner, CALL.role)));
  const control = between.find((_, index) => CONTROL_ROLES.has(ariaRole(roles[index] ?? 0)));
  return control && await describePath(deadline, app, control);
}

/** Returns the first candidate that lies at the point. A bare container counts only through its children. */
async function findOpaqueAt(
  deadline: Deadline,
  app: App,
  candidates: Node[],
  point: Point,
): Promise<Node | undefined> {
  const checked = candidates.toSpliced(MAX_SIBLINGS / 2, candidates.length - MAX_SIBLINGS);
  const found = await Promise.all(checked.map(async (other) => {
    if (!hasState(other, "showing") || other.popup || other.role === ROLE.scrollBar) return undefined;
    // An open popover takes every click in its window.
    if (hasState(other, "modal")) return other;
    const area = await readExtents(deadline, app, other.path);
    if (!area || !contains(area, point)) return undefined;
    // On a web page a bare container may well be a backdrop.
    const transparent = ariaRole(other.role) === "generic" && other.children.length &&
      app.toolkit !== "chromium";
    return transparent ? await findOpaqueAt(deadline, app, other.children, point) : other;
  }));
  return found.find(Boolean);
}

/**
 * Finds the covering object among later siblings, which are drawn on top. A hit test is of no use in GTK 3
 * and Qt, which answer with the lowest object.
 */
async function coverByOrder(
  deadline: Deadline,
  app: App,
  node: Node,
  point: Point,
): Promise<string | undefined> {
  const later = selfAndAncestors(node).filter(({ parent }) => parent && !parent.rows).map((link) => {
    const siblings = link.parent!.children;
    if (app.toolkit !== "swing") return siblings.slice(siblings.indexOf(link) + 1);
    // Swing draws the first child on top, and lets children overlap only in a layered pane.
    return ROLE.layeredPane === link.parent!.role ? siblings.slice(0, siblings.indexOf(link)) : [];
  });
  const hits = await Promise.all(later.map((siblings) => findOpaqueAt(deadline, app, siblings, point)));
  const cover = hits.find(Boolean);
  return cover ? describe(cover.role, cover.name) : undefined;
}

/**
 * Finds the covering object on a web page. Chromium answers a hit test with a guess, asks the page meanwhile,
 * and does not report when it has the real answer. If another object lies at the point, the hit test is
 * repeated to give the page time to correct the guess.
 */
async function coverOnPage(
  deadline: Deadline,
  app: App,
  node: Node,
  page: Node,
  probe: Probe,
): Promise<string | undefined> {
  const { point } = probe;
  await hitTest(deadline, app, page.path, point);
  const inside = selfAndAncestors(node).slice(0, selfAndAncestors(node).indexOf(page));
  const overlapping = await Promise.all(
    inside.map((link) =>
      findOpaqueAt(deadline, app, link.parent!.children.filter((other) => other !== link), point)
    ),
  );
  const rounds = overlapping.some(Boolean) ? RECHECK_ROUNDS : 1;
  for (let round = 0; round < rounds; round++) {
    await sleep(PAGE_ANSWER_MS * (round + 1), deadline.signal);
    const cover = await coverByHitTest(deadline, app, node, page, probe);
    if (cover) return cover;
  }
  return undefined;
}

async function middleOfVisiblePart(
  deadline: Deadline,
  app: App,
  node: Node,
  page?: Node,
): Promise<Point | undefined> {
  const clips = selfAndAncestors(node).filter((link) => link === page || link.role === ROLE.scrollPane);
  const [parts, bounds, ...areas] = await Promise.all([
    readParts(deadline, app, node),
    ...[node, ...clips].map(({ path }) => readExtents(deadline, app, path)),
  ]);
  const area = areas.reduce((rest, clip) => clip ? overlap(rest, clip) : rest, parts?.[0] ?? bounds);
  return area && centre(area);
}

/**
 * Describes the object that covers the node, if there is one: at the probe, whose point is in the toolkit's
 * coordinates, or else at the middle of the node's visible part.
 */
export async function findCover(
  deadline: Deadline,
  { app, frame }: Tree,
  node: Node,
  wanted?: Probe,
): Promise<string | undefined> {
  const chain = selfAndAncestors(node);
  const page = chain.findLast(({ role }) => role === ROLE.documentWeb);
  if (node === frame || node === page || chain.some((link) => link.popup)) return undefined;
  // An open Swing menu takes the next click, wherever that lands.
  const isMenuOpen = app.toolkit === "swing" &&
    descendants(frame).some((other) => other.role === ROLE.popupMenu && !chain.includes(other.parent!));
  if (isMenuOpen && node.role !== ROLE.menu) return "an open menu or drop-down";
  const point = wanted?.point ?? await middleOfVisiblePart(deadline, app, node, page);
  if (!point) return undefined;
  const probe = { ...wanted, point };
  if (app.toolkit === "chromium" && page) return await coverOnPage(deadline, app, node, page, probe);
  if (page || app.toolkit === "gtk4" || app.toolkit === "chromium") {
    return await coverByHitTest(deadline, app, node, page ?? frame, probe);
  }
  return await coverByOrder(deadline, app, node, point);
}
