/** Narrows the matches of a locator by what they hold, or by where they lie. */
import type { Deadline } from "../core/deadline.ts";
import { descendants, type Element, FIELD_ROLES } from "../core/element.ts";
import type { Rect } from "../core/geometry.ts";
import { distanceBelow, distanceToTheRight } from "../core/reading-order.ts";
import type { Pattern } from "../core/target.ts";
import type { Desktop } from "./desktop.ts";
import type { Match } from "./match.ts";
import { matchTexts } from "./matching.ts";

const MAX_VALUE_LENGTH = 10_000;

/** Returns for each match all the text that it shows, with the values of its fields and cells. */
async function shownTexts({ driver }: Desktop, deadline: Deadline, matches: Match[]): Promise<string[]> {
  const inside = matches.map(({ element }) => [element, ...descendants(element)]);
  const holders = [...new Set(inside.flat())].filter(({ role }) =>
    FIELD_ROLES.has(role) || role === "cell" || role === "terminal"
  );
  const details = await driver.inspect(deadline, holders.map(({ id }) => id), { value: MAX_VALUE_LENGTH });
  const values = new Map(holders.map((holder, index) => [holder, details[index]?.value]));
  function textOf(element: Element): string {
    const { role, name, content, children } = element;
    // Such a name is a label, or only repeats the texts inside the element.
    const hidesName = FIELD_ROLES.has(role) ||
      children.some((child) => child.role === "cell" || child.content);
    return values.get(element) ?? content ?? (hidesName ? "" : name);
  }
  return inside.map((elements) => elements.map(textOf).join(" ").replace(/\s+/g, " ").trim());
}

/** A string is searched for anywhere in a text, in any case. */
function holdsText(pattern: Pattern, texts: string[]): boolean[] {
  if (typeof pattern !== "string") return matchTexts(pattern, texts);
  const fold = (text: string): string => text.normalize().replace(/\s+/g, " ").trim().toLowerCase();
  return texts.map((text) => fold(text).includes(fold(pattern)));
}

export async function filterByShownText(
  desktop: Desktop,
  deadline: Deadline,
  matches: Match[],
  { hasText, hasNotText }: { hasText?: Pattern; hasNotText?: Pattern },
): Promise<Match[]> {
  if (hasText === undefined && hasNotText === undefined) return matches;
  const texts = await shownTexts(desktop, deadline, matches);
  const [wanted, unwanted] = [hasText, hasNotText].map((pattern) =>
    pattern !== undefined && holdsText(pattern, texts)
  );
  return matches.filter((_, index) => (!wanted || wanted[index]) && !(unwanted && unwanted[index]));
}

/** Keeps the matches that hold one of the inner matches. */
export function filterByContent(matches: Match[], inner: Match[]): Match[] {
  const ids = new Set(inner.map(({ element }) => element.id));
  return matches.filter(({ element }) => descendants(element).some(({ id }) => ids.has(id)));
}

const DISTANCES = { rightOf: distanceToTheRight, below: distanceBelow };

/** Keeps the matches that lie on that side of the anchor, each with its distance, the nearest first. */
export async function filterByPlace(
  { driver }: Desktop,
  deadline: Deadline,
  matches: Match[],
  { side, anchor }: { side: keyof typeof DISTANCES; anchor: Match },
): Promise<Match[]> {
  const others = matches.filter(({ window, element }) =>
    window.id === anchor.window.id && element.id !== anchor.element.id
  );
  const ids = [anchor, ...others].map(({ element }) => element.id);
  const [from, ...areas] = (await driver.inspect(deadline, ids, { bounds: true })).map((details) =>
    details?.bounds
  );
  const distanceTo = (area?: Rect): number | undefined => from && area && DISTANCES[side](from, area);
  return others.map((match, index) => ({ ...match, distance: distanceTo(areas[index]) }))
    .filter(({ distance }) => distance !== undefined)
    .sort((a, b) => a.distance! - b.distance!);
}
