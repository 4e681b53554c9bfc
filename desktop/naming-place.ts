/** Names an element by a text that stands left of it or above it. */
import { CONTROL_ROLES, descendants, type Element } from "../core/element.ts";
import type { Rect } from "../core/geometry.ts";
import { distanceBelow, distanceToTheRight } from "../core/reading-order.ts";
import type { Pattern, Step } from "../core/target.ts";
import { keysOf } from "./naming-rows.ts";
import { findByStepsIn, findsOnly, stepFor } from "./naming-steps.ts";
import { chainOf, stableText } from "./rows.ts";

/** Returns the bounds of each element. */
export type AreaReader = (elements: Element[]) => Promise<(Rect | undefined)[]>;

interface Anchor {
  side: "rightOf" | "below";
  element: Element;
}

/** This many texts before an element are tried as the one on its line. */
const MAX_TEXTS_BEFORE = 12;
const DISTANCES = { rightOf: distanceToTheRight, below: distanceBelow };

/**
 * Returns the texts that may belong to the same record as the element, the likeliest first. A text above the
 * element may belong to the record before, so it counts only with evidence from the tree.
 */
function findAnchors(root: Element, element: Element, matches: Element[]): Anchor[] {
  const all = descendants(root);
  const before = all.slice(0, all.findIndex(({ id }) => id === element.id));
  const texts = before.filter(({ role, name, children }) =>
    name && stableText(name) === name && (role === "link" || !CONTROL_ROLES.has(role) && !children.length)
  ).slice(-MAX_TEXTS_BEFORE);
  const { true: words = [], false: numbers = [] } = Object.groupBy(
    texts,
    ({ name }) => `${/\p{L}/u.test(name)}`,
  );
  const card = chainOf(root, element.id).slice(1).findLast((container) =>
    descendants(container).filter((inner) => matches.includes(inner)).length === 1
  );
  const branch = before.findLast(({ level }) => level !== undefined && level < (element.level ?? 0));
  const heading = before.findLast(({ role }) => role === "heading");
  const above = [branch, ...card ? keysOf(card) : [], heading].filter((anchor) => anchor !== undefined);
  return [
    ...[...words, ...numbers].map((anchor): Anchor => ({ side: "rightOf", element: anchor })),
    ...above.map((anchor): Anchor => ({ side: "below", element: anchor })),
  ];
}

/** `window` is the title by which the locator names the element's window. */
export async function stepsByPlace(
  root: Element,
  element: Element,
  { readAreas, window }: { readAreas: AreaReader; window?: Pattern },
): Promise<Step[] | undefined> {
  const own = stepFor(element);
  const matches = findByStepsIn(root, [own]);
  const anchors = findAnchors(root, element, matches).filter((anchor) =>
    findsOnly(root, [stepFor(anchor.element)], anchor.element)
  );
  if (!anchors.length) return undefined;
  const areas = await readAreas([...matches, ...anchors.map((anchor) => anchor.element)]);
  const ownIndex = matches.findIndex(({ id }) => id === element.id);
  const anchor = anchors.find(({ side }, index) => {
    const from = areas[matches.length + index];
    const distances = areas.slice(0, matches.length).map((area) =>
      (from && area && DISTANCES[side](from, area)) ?? Infinity
    );
    return distances[ownIndex] < Math.min(...distances.toSpliced(ownIndex, 1));
  });
  return anchor && [own, { [anchor.side]: { window, steps: [stepFor(anchor.element)] } }];
}
