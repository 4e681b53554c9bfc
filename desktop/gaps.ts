/** The parts of a search's scope that went unread, and whether they could hold a match. */
import { descendants, type Element, type Omission, type Role } from "../core/element.ts";
import type { Pattern, Step } from "../core/target.ts";
import { describeElement, type Match } from "./match.ts";
import { filterByStep, hasRole } from "./matching.ts";

/** A part that could hold a match and was not read. While there is one, the number of matches is not known. */
export interface Gap {
  found: string;
  hint?: string;
  /** The gap may close without anybody's help, so it is worth waiting. */
  temporary?: boolean;
  /** The list or table that lacks rows or columns, and how they may still be read. */
  collection?: Match;
  remedy?: "read whole" | "scroll to the end";
  /** In reading order, the unread part lies behind `after` and in front of `before`. */
  after?: Element;
  before?: Element;
}

export const ITEM_ROLES: ReadonlySet<Role> = new Set([
  "row",
  "cell",
  "rowheader",
  "listitem",
  "option",
  "treeitem",
]);

const CELL_ADDRESS = /^[A-Z]{1,3}\d+$/i;
const NARROWING_HINT = "If you mean something else, name its role, or search inside its window or container.";
const OMISSIONS: Record<Omission, string> = {
  "rows": "describes only the rows near those in view",
  "later rows": "describes only its first rows",
  "columns": "has more columns than were read",
  "text": "describes only the paragraphs in view",
  "depth": "is nested too deeply to be read",
};

export function wantedText({ name, text, label }: Step): Pattern | undefined {
  return name ?? text ?? label;
}

/** Says what is missing from the element's children, or returns `undefined` if nothing is known to be. */
export function describeUnread(element: Element): string | undefined {
  const { page, omits, busy } = element;
  const subject = describeElement(element);
  if (page) {
    return `only rows ${page.from + 1}-${
      page.from + page.count
    } of the ${page.total} of ${subject} were read`;
  }
  if (omits) return `${subject} ${OMISSIONS[omits]}`;
  return busy ? `${subject} is still loading` : undefined;
}

/** Whether this is a spreadsheet, whose cells are named by their addresses and not by what they show. */
export function isSheet({ page, children }: Element): boolean {
  if (!page) return false;
  const cells = children.flatMap((row) => row.children).filter(({ role }) => role === "cell");
  return cells.length > 0 &&
    cells.every(({ name }, index) => CELL_ADDRESS.test(name) && name !== cells[index - 1]?.name) &&
    cells[0].name.replace(/\D/g, "") === String(page.from + 1) && children[0].children.length > 1;
}

function mayMatchAddress(pattern: Pattern): boolean {
  if (typeof pattern === "string") {
    return pattern.trim().split(/\s+/).every((word) => CELL_ADDRESS.test(word));
  }
  // No address has four letters in a row.
  const literals = pattern.regex.replace(/\\.|\[[^\]]*\]|.[?*]/g, " ");
  return !literals.split("|").every((alternative) => /\p{L}{4}/u.test(alternative));
}

/** Whether the unread rows of a collection could hold a match. They are taken to be built like the read ones. */
function rowsCouldMatch(collection: Element, step: Step): boolean {
  const { role, label, id } = step;
  const wanted = wantedText(step);
  const read = descendants(collection);
  if (!read.length) return role === undefined || ITEM_ROLES.has(role);
  if (role === "columnheader") return collection.omits === "columns";
  if (wanted !== undefined && isSheet(collection)) {
    // An address names one cell.
    const isRead = typeof wanted === "string" && filterByStep(read, step).length > 0;
    if (isRead || !mayMatchAddress(wanted)) return false;
  }
  if (role === undefined && label === undefined) return id === undefined || wanted !== undefined;
  const sameKind = role
    ? read.filter((element) => hasRole(element, role))
    : filterByStep(read, { label: { regex: "", flags: "" } });
  if (!sameKind.length) return false;
  if (role && ITEM_ROLES.has(role) || filterByStep(sameKind, step).length) return true;
  // If the rows repeat the same few controls, such as "Edit" and "Delete", no other name is expected.
  return [...Map.groupBy(sameKind, ({ name }) => name).values()].some(({ length }) => length === 1);
}

/** Models fetch rows in round numbers, such as 100 or 256. */
export function looksLikeBatch(rowCount: number): boolean {
  return [10, 16, 25].some((size) => rowCount % size === 0);
}

function lastInside(element: Element): Element {
  return descendants(element).at(-1) ?? element;
}

/** Returns where in the collection its unread part lies. */
function extentOfUnread(collection: Element): Pick<Gap, "after" | "before"> {
  const { page, omits, children } = collection;
  if (omits === "rows" || page && page.from > 0) {
    const reachesEnd = page && page.from + page.count >= page.total && !omits;
    return { after: collection, before: reachesEnd ? children[0] : undefined };
  }
  const firstRow = children.find((row) => row.children[0]?.role !== "columnheader");
  return { after: lastInside(omits === "columns" && firstRow ? firstRow : collection) };
}

export interface GapQuery {
  step: Step;
  /** The search is inside this very element, and not merely inside something that holds it. */
  isScope: boolean;
  /** The elements that have an id, if the step asks for one. */
  withIds: ReadonlySet<Element>;
}

/** The widgets in the cells out of view are taken to be like those in view. */
function gapOfHiddenWidgets(table: Match, step: Step): Gap[] {
  const cells = descendants(table.element).filter(({ position }) => position);
  const filled = cells.filter(({ children }) => children.length);
  const widgets = filled.flatMap((cell) => descendants(cell));
  const sameKind = widgets.filter((widget) => step.role && hasRole(widget, step.role));
  const namesVary = wantedText(step) !== undefined && sameKind.length > 1 &&
    new Set(sameKind.map(({ name }) => name)).size === sameKind.length;
  if (step.id !== undefined || !namesVary && !filterByStep(widgets, step).length) return [];
  const showsFirstRow = cells[0].position!.row === 0 && !cells[0].states.includes("offscreen");
  return [{
    found: `${describeElement(table.element)} does not describe the widgets in its cells out of view`,
    hint: "Find the row or the cell first, or count the rows.",
    collection: table,
    after: showsFirstRow ? widgets.at(-1) : table.element,
  }];
}

/** Returns the gaps that one element of a tree leaves in a search. */
export function gapsOf(match: Match, query: GapQuery): Gap[] {
  const widgetGaps = match.element.hidesWidgets ? gapOfHiddenWidgets(match, query.step) : [];
  return [...gapsOfUnread(match, query), ...widgetGaps];
}

function gapsOfUnread(match: Match, { step, isScope, withIds }: GapQuery): Gap[] {
  const { element } = match;
  const { page, omits, busy, fetchesOnScroll } = element;
  if (!page && !omits && !busy && !fetchesOnScroll?.below) return [];
  const found = describeUnread(element)!;
  if (omits === "depth") return [{ found, after: element, collection: match }];
  if (omits === "text") {
    const isText = step.role ? ["paragraph", "heading"].includes(step.role) : step.text !== undefined;
    return isText ? [{ found, collection: match, remedy: "read whole", after: element }] : [];
  }
  const couldMatch = rowsCouldMatch(element, step) ||
    step.id !== undefined && descendants(element).some((inner) => withIds.has(inner));
  const gaps: Gap[] = [];
  if (busy && (couldMatch || isScope || element.role === "document")) {
    gaps.push({ found: `${describeElement(element)} is still loading`, temporary: true });
  }
  if (!couldMatch) return gaps;
  if (fetchesOnScroll?.below && (isScope || step.role || looksLikeBatch(fetchesOnScroll.total))) {
    gaps.push({
      found: `${describeElement(element)} may load more rows when it is scrolled to its end`,
      hint: "Scroll it to its end first.",
      collection: match,
      remedy: "scroll to the end",
      after: lastInside(element),
    });
  }
  if (!page && !omits) return gaps;
  const way = page ? "Read its rows, with from and limit." : "Read its rows, or filter it in the program.";
  const hint = isScope || step.role ? way : `${way} ${NARROWING_HINT}`;
  return [...gaps, { found, hint, collection: match, remedy: "read whole", ...extentOfUnread(element) }];
}

/**
 * Returns the gaps that could hold a match which comes before the picked one, or with a negative `nth`
 * after it. `order` lists the searched elements in reading order.
 */
export function gapsThatShift(gaps: Gap[], picked: Element, nth: number, order: Element[]): Gap[] {
  const positions = new Map(order.map(({ id }, index) => [id, index]));
  const positionOf = ({ id }: Element): number => positions.get(id) ?? -1;
  const position = positionOf(picked);
  return gaps.filter(({ collection, after, before }) => {
    if (!collection || position < 0) return false;
    // A gap of an earlier step lies outside `order`, and may be on either side.
    if (positionOf(collection.element) < 0) return true;
    if (nth >= 0) return position > positionOf(after!);
    return before ? position < positionOf(before) : position <= positionOf(lastInside(collection.element));
  });
}
