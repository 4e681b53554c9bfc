/** Finds out whether something inside a window lies over one of its objects. */
import type { Context } from "../../base/context.ts";
import { quote } from "../../base/text.ts";
import { FIELD_ROLES } from "../../desktop/element.ts";
import { centre, contains, overlap, type Point } from "../../desktop/geometry.ts";
import type { App, Reference } from "./app.ts";
import { ariaRole, CALL, IFACE, PATH, ROLE } from "./atspi-names.ts";
import { coordinateType, extents, has, lineage, type Node, type Tree } from "./node.ts";

/** Later siblings beyond this many are rows of a list, which do not overlap. */
const MOST_SIBLINGS = 40;
const DEEPEST = 60;

export async function nodeAt(
  context: Context,
  app: App,
  path: string,
  { x, y }: Point,
): Promise<string | undefined> {
  const hit = await app.ask<Reference>(context, path, CALL.atPoint, ["i", x], ["i", y], coordinateType(app));
  return hit?.[1] === PATH.none ? undefined : hit?.[1];
}

/** The middle of a GTK 4 field is an inner part with no accessible object, where a hit test finds nothing. */
function hasUnnamedInside(node: Node): boolean {
  return FIELD_ROLES.has(ariaRole(node.role));
}

/** A GTK 4 widget keeps its last place while hidden, but then finds nothing at its own middle. */
export async function isDrawn(context: Context, app: App, node: Node): Promise<boolean> {
  const area = await extents(context, app, node.path);
  if (!area) return false;
  // Nor does an insensitive widget, or one in a popover, whose coordinates GTK 4.8 gets wrong.
  if (lineage(node).some((link) => link.popup || !has(link, "sensitive")) || hasUnnamedInside(node)) {
    return true;
  }
  return await nodeAt(context, app, node.path, centre(area)) !== undefined;
}

function describe(role: number | undefined, name = ""): string {
  const aria = ariaRole(role ?? 0);
  return aria === "generic" && !name ? "another part of the window" : `${aria} ${quote(name, 60)}`;
}

/** GTK 4 and web pages know what is on top at a point. */
async function byHitTest(
  context: Context,
  app: App,
  node: Node,
  start: Node,
  point: Point,
): Promise<string | undefined> {
  const ancestors = new Set(lineage(node).map(({ path }) => path));
  let hit: string | undefined;
  // Chromium first answers with a guess, and meanwhile asks the page.
  for (let round = 0; round < 2; round++) {
    let path = hit = await nodeAt(context, app, start.path, point);
    for (let depth = 0; path && !ancestors.has(path) && depth < DEEPEST; depth++) {
      path = (await app.get<Reference>(context, path, IFACE.accessible, "Parent"))?.[1];
    }
    if (path === node.path && app.toolkit === "gtk4") return undefined;
    if (
      round === 1 &&
      (path === node.path || path && path === hit && app.toolkit === "chromium" && path !== start.path)
    ) return undefined;
  }
  if (!hit) return app.toolkit === "gtk4" && hasUnnamedInside(node) ? undefined : describe(undefined);
  // A label that cannot be a target passes its clicks to the control around it.
  if (ancestors.has(hit) && ["text", "img"].includes(ariaRole(node.role))) return undefined;
  return describe(
    ...await Promise.all([
      app.ask<number>(context, hit, CALL.role),
      app.get<string>(context, hit, IFACE.accessible, "Name"),
    ]),
  );
}

/** GTK 3 and Qt answer a hit test with the lowest object, so the later ones, which they draw on top, are checked. */
async function byOrder(context: Context, app: App, node: Node, point: Point): Promise<string | undefined> {
  async function solidAt(candidates: Node[]): Promise<Node | undefined> {
    const found = await Promise.all(
      candidates.slice(0, MOST_SIBLINGS).map(async (other) => {
        if (!has(other, "showing") || other.popup || other.role === ROLE.scrollBar) return undefined;
        // An open popover takes every click in its window.
        if (has(other, "modal")) return other;
        const area = await extents(context, app, other.path);
        if (!area || !contains(area, point)) return undefined;
        const hollow = ariaRole(other.role) === "generic" && other.children.length;
        return hollow ? await solidAt(other.children) : other;
      }),
    );
    return found.find(Boolean);
  }
  const later = lineage(node).filter(({ parent }) => parent && !parent.rows)
    .map((link) => link.parent!.children.slice(link.parent!.children.indexOf(link) + 1));
  const other = (await Promise.all(later.map(solidAt))).find(Boolean);
  return other && describe(other.role, other.name);
}

export async function coverOf(
  context: Context,
  { app, frame }: Tree,
  node: Node,
): Promise<string | undefined> {
  const chain = lineage(node);
  if (node === frame || chain.some((link) => link.popup)) return undefined;
  const page = chain.findLast(({ role }) => role === ROLE.documentWeb);
  const clips = chain.filter((link) => link === page || link.role === ROLE.scrollPane);
  const [own, ...areas] = await Promise.all([node, ...clips].map(({ path }) => extents(context, app, path)));
  const area = areas.reduce((rest, clip) => clip ? overlap(rest, clip) : rest, own);
  if (!area || node === page) return undefined;
  if (app.toolkit === "gtk4" || app.toolkit === "chromium") {
    return await byHitTest(context, app, node, page ?? frame, centre(area));
  }
  return await byOrder(context, app, node, centre(area));
}
