/** Compares elements and texts with the patterns of a locator. */
import { descendants, type Element, FIELD_ROLES, MENU_ITEM_ROLES, type Role } from "../core/element.ts";
import { AgentError } from "../core/errors.ts";
import { runWithTimeout } from "../core/interruptible.ts";
import { describePattern, type Pattern, plainName, type Step, undecoratedName } from "../core/target.ts";
import { matchesOcrText } from "../vision/ocr/readings.ts";

/** A script's regular expression runs in the host, which it must not be able to hang. */
const REGEX_TIMEOUT_MS = 1000;

/** Returns for each text whether it matches. */
export function matchTexts(pattern: Pattern, texts: string[]): boolean[] {
  if (typeof pattern === "string") {
    const wanted = plainName(pattern);
    return texts.map((text) => plainName(text) === wanted);
  }
  const regex = new RegExp(pattern.regex, pattern.flags.replace(/[gy]/g, ""));
  const hits = runWithTimeout(REGEX_TIMEOUT_MS, () => texts.map((text) => regex.test(text)));
  if (hits) return hits;
  throw new AgentError({
    goal: `match ${describePattern(pattern)}`,
    found: "it takes over a second",
    hint: "Avoid nested repeats.",
  });
}

/** Keeps the items whose text matches, or all items if there is no pattern. */
export function filterBy<T>(
  items: T[],
  pattern: Pattern | undefined,
  textOf: (item: T) => string | undefined,
): T[] {
  if (pattern === undefined) return items;
  const candidates = items.filter((item) => textOf(item) !== undefined);
  const hits = matchTexts(pattern, candidates.map((item) => textOf(item)!));
  return candidates.filter((_, index) => hits[index]);
}

/** Like `filterBy`, but allows for the usual mistakes of OCR in elements that were found by vision. */
export function filterByText(
  elements: Element[],
  pattern: Pattern | undefined,
  textOf: (element: Element) => string | undefined = ({ name }) => name,
): Element[] {
  const exact = filterBy(elements, pattern, textOf);
  if (typeof pattern !== "string" || !elements.some(({ foundBy }) => foundBy)) return exact;
  return elements.filter((element) => {
    if (exact.includes(element)) return true;
    const ocrText = element.foundBy ? textOf(element) : undefined;
    return ocrText ? matchesOcrText(pattern, ocrText) : false;
  });
}

export function hasRole(element: Element, role: Role): boolean {
  return element.role === role || element.secondRole === role ||
    role === "menuitem" && MENU_ITEM_ROLES.has(element.role);
}

/** The element's label. A field or a toggle that has no label of its own is labelled by its name. */
function labelOf({ role, name, label, labelIsNearby }: Element): string | undefined {
  const nameIsLabel = FIELD_ROLES.has(role) || ["checkbox", "radio", "switch"].includes(role);
  if (labelIsNearby) return name === label ? undefined : name;
  return label ?? (nameIsLabel ? name : undefined);
}

/** A text that only stands beside a field counts as its label if the program has labelled no field so. */
function filterByLabel(elements: Element[], label: Pattern | undefined): Element[] {
  if (label === undefined) return elements;
  const tied = filterByText(elements, label, labelOf);
  if (!tied.length) return filterByText(elements, label, (element) => element.label);
  // The spin buttons of a date field have names such as "Day", which a field may have too.
  const dateParts = new Set(
    elements.filter(({ isDateField }) => isDateField).flatMap((field) => descendants(field)),
  );
  const whole = tied.filter((element) => !dateParts.has(element));
  return whole.length ? whole : tied;
}

/** An item of a tree with several columns is also named by its first text alone. */
function filterByName(elements: Element[], name: Pattern | undefined): Element[] {
  const firstTextOf = ({ role, secondRole, children }: Element): string | undefined =>
    role === "treeitem" || secondRole === "treeitem"
      ? children.find((child) => child.role === "cell" && child.name)?.name
      : undefined;
  const named = filterByText(elements, name);
  // A field has the name of its label, and is the one that is meant.
  const fieldLabels = new Set(named.filter(({ role }) => FIELD_ROLES.has(role)).map(({ label }) => label));
  if (name !== undefined && fieldLabels.size) {
    return named.filter((element) => element.role !== "text" || !fieldLabels.has(element.name));
  }
  return named.length ? named : filterByText(elements, name, firstTextOf);
}

/** The text that the element shows. A field's name is its label, and not a text in the field. */
function shownTextOf({ role, name, content }: Element): string | undefined {
  return content ?? (FIELD_ROLES.has(role) || !name ? undefined : name);
}

/** Keeps the elements whose name has the case of `wanted`. OCR does not tell case reliably, so its finds stay. */
function filterByCase(elements: Element[], wanted: string): Element[] {
  return elements.filter(({ name, foundBy }) => foundBy || undecoratedName(name) === undecoratedName(wanted));
}

/** Keeps the elements that a step describes by role, name, label and text. */
export function filterByStep(elements: Element[], { role, name, exact, text, label }: Step): Element[] {
  const withRole = role ? elements.filter((element) => hasRole(element, role)) : elements;
  const withName = filterByName(withRole, name);
  const withCase = exact && typeof name === "string" ? filterByCase(withName, name) : withName;
  const withLabel = filterByLabel(withCase, label);
  if (text === undefined) return withLabel;
  // Of nested elements with the same text, only the innermost one counts.
  const withText = filterByText(withLabel, text, shownTextOf);
  const hits = new Set(withText);
  return withText.filter((element) => !descendants(element).some((inner) => hits.has(inner)));
}
