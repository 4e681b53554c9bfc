import { descendants, type Element, FIELD_ROLES, MENU_ITEM_ROLES, type Role } from "../core/element.ts";
import { AgentError } from "../core/errors.ts";
import { runAtMost } from "../core/interruptible.ts";
import { describePattern, type Pattern, plainName, type Step } from "../core/target.ts";
import { matchesOcrText } from "../vision/ocr/readings.ts";

/** A script's regular expression runs in the host, which it must not be able to hang. */
const REGEX_MS = 1000;

/** Which of the texts match. */
export function matching(pattern: Pattern, texts: string[]): boolean[] {
  if (typeof pattern === "string") {
    const wanted = plainName(pattern);
    return texts.map((text) => plainName(text) === wanted);
  }
  const regex = new RegExp(pattern.regex, pattern.flags.replace(/[gy]/g, ""));
  const hits = runAtMost(REGEX_MS, () => texts.map((text) => regex.test(text)));
  if (hits) return hits;
  throw new AgentError({
    goal: `match ${describePattern(pattern)}`,
    found: "it takes over a second",
    hint: "Avoid nested repeats.",
  });
}

export function filterBy<T>(
  items: T[],
  pattern: Pattern | undefined,
  textOf: (item: T) => string | undefined,
): T[] {
  if (pattern === undefined) return items;
  const candidates = items.filter((item) => textOf(item) !== undefined);
  const hits = matching(pattern, candidates.map((item) => textOf(item)!));
  return candidates.filter((_, index) => hits[index]);
}

/** For an element that was seen, a text also matches what OCR may have made of it. */
export function named(
  elements: Element[],
  pattern: Pattern | undefined,
  textOf: (element: Element) => string | undefined = ({ name }) => name,
): Element[] {
  const exact = filterBy(elements, pattern, textOf);
  if (typeof pattern !== "string" || !elements.some(({ foundBy: seen }) => seen)) return exact;
  return elements.filter((element) => {
    const read = element.foundBy && textOf(element);
    return exact.includes(element) || read && matchesOcrText(pattern, read);
  });
}

export function hasRole(element: Element, role: Role): boolean {
  return element.role === role || role === "menuitem" && MENU_ITEM_ROLES.has(element.role);
}

/** The elements among `pool` that a step describes by role, name, label and text. */
export function select(pool: Element[], { role, name, text, label }: Step): Element[] {
  let found = named(role ? pool.filter((element) => hasRole(element, role)) : pool, name);
  const labelled = (element: Element): boolean =>
    FIELD_ROLES.has(element.role) || ["checkbox", "radio", "switch"].includes(element.role);
  found = named(found, label, (element) => element.label ?? (labelled(element) ? element.name : undefined));
  if (text === undefined) return found;
  found = named(
    found,
    text,
    (element) => FIELD_ROLES.has(element.role) || !element.name ? undefined : element.name,
  );
  const hits = new Set(found);
  return found.filter((element) => !descendants(element).some((inner) => hits.has(inner)));
}
