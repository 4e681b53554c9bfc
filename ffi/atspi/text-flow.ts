/** Reaches the paragraphs of a text document that are out of view. LibreOffice lists only those in view. */
import type { Deadline } from "../../core/deadline.ts";
import { descendants } from "../../core/element.ts";
import type { App } from "./app.ts";
import { ariaRole, RELATION, ROLE, STATE } from "./constants.ts";
import { hasState, type Node, readExtents, readRelation, selfAndAncestors } from "./node.ts";

const MAX_PARAGRAPHS = 5000;

/** Returns the paths of up to `limit` paragraphs that follow one another in a direction, the nearest first. */
async function follow(
  deadline: Deadline,
  app: App,
  start: Node,
  relation: number,
  limit: number,
): Promise<string[]> {
  const paths = new Set<string>();
  let path = await readRelation(deadline, app, start.path, relation);
  while (path && !paths.has(path) && paths.size < limit) {
    paths.add(path);
    path = await readRelation(deadline, app, path, relation);
  }
  return [...paths];
}

/**
 * Returns the paths of the paragraphs before and after those that the document lists. `isWhole` is false if
 * there are more, as there are whenever there are any and `readsAll` is false.
 */
export async function findParagraphsOutOfView(
  deadline: Deadline,
  app: App,
  document: Node,
  readsAll: boolean,
): Promise<{ before: string[]; after: string[]; isWhole: boolean }> {
  // Headers, footers and frames are no part of the flow of the text.
  const listed = document.children.filter(({ role }) => ariaRole(role) !== "generic")
    .flatMap((child) => [child, ...descendants(child)])
    .filter(({ role }) => ["paragraph", "heading"].includes(ariaRole(role)));
  if (!listed.length) return { before: [], after: [], isWhole: true };
  const limit = readsAll ? MAX_PARAGRAPHS : 1;
  const known = new Set(listed.map(({ path }) => path));
  const [before, after] = (await Promise.all([
    follow(deadline, app, listed[0], RELATION.flowsFrom, limit),
    follow(deadline, app, listed.at(-1)!, RELATION.flowsTo, limit),
  ])).map((paths) => paths.filter((path) => !known.has(path)));
  const isWhole = before.length < limit && after.length < limit;
  return readsAll ? { before: before.reverse(), after, isWhole } : { before: [], after: [], isWhole };
}

export function isInVclText(app: App, node: Node): boolean {
  return app.usesVcl && selfAndAncestors(node).slice(1).some(({ role }) => role === ROLE.documentText);
}

/**
 * A paragraph that was asked for while it was out of view never gets the state "showing". Its rectangle tells
 * more: that has a single pixel until the paragraph is in view and the document has scrolled once more.
 */
export async function withTrueShowing(deadline: Deadline, app: App, node: Node): Promise<Node["states"]> {
  const { states } = node;
  if (hasState(node, "showing") || !isInVclText(app, node)) return states;
  const area = await readExtents(deadline, app, node.path);
  return area && area.width > 1 ? [states[0] | 1 << STATE.showing, states[1]] : states;
}
