/** Narrows a snapshot to the elements that have a text. */
import { descendants } from "../core/element.ts";
import { isRow } from "./snapshot-lines.ts";
import type { SnapshotNode } from "./snapshot.ts";

/** A match with more elements than this inside it is shown without them. */
const MAX_SHOWN_INSIDE = 30;

/**
 * Keeps each match with its parents, and each element of which a part was not read, since more matches may lie
 * there. `query` holds alternatives that are separated by "|". `shown` gives a text as the caller may see it.
 */
export function findInSnapshot(
  roots: SnapshotNode[],
  query: string,
  shown: (text: string) => string,
): { nodes: SnapshotNode[]; count: number } {
  const wanted = query.toLowerCase().split("|").map((text) => text.trim()).filter(Boolean);
  let count = 0;
  function isMatch({ role, name, value = "" }: SnapshotNode): boolean {
    const texts = [name, value].map((text) => shown(text).toLowerCase());
    return wanted.some((word) => word === role || texts.some((text) => text.includes(word)));
  }
  function narrow(node: SnapshotNode): SnapshotNode[] {
    const inside = isRow(node) || isMatch(node) ? descendants(node) : undefined;
    const isShownWhole = inside && (isRow(node) || inside.length <= MAX_SHOWN_INSIDE);
    if (isShownWhole && [node, ...inside].some(isMatch)) {
      count++;
      return [node];
    }
    if (isMatch(node)) count++;
    const children = node.children.flatMap(narrow);
    return children.length || isMatch(node) || node.page || node.note ? [{ ...node, children }] : [];
  }
  const nodes = roots.map((root) => narrow(root)[0] ?? { ...root, children: [] });
  return { nodes, count };
}
