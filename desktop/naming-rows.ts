/** Names an element by the record that it belongs to, so that its locator outlasts a new order of the rows. */
import { addressOf } from "../core/cell-address.ts";
import { CONTROL_ROLES, descendants, type Element, FIELD_ROLES } from "../core/element.ts";
import { plainName, type Step } from "../core/target.ts";
import { isSheet } from "./gaps.ts";
import { findByStepsIn, findsOnly, stepFor } from "./naming-steps.ts";
import { chainOf, ROW_ROLES, stableText } from "./rows.ts";

/** Returns the steps that find an element, such as the table around a cell. */
type Namer = (element: Element) => Step[];

const MAX_KEY_LENGTH = 120;
/** No more of a record's texts are tried as its key. */
const MAX_KEYS = 12;

/**
 * Returns the elements whose names may identify the record, the best first: words before bare numbers, and
 * texts before the names of controls.
 */
export function keysOf(record: Element): Element[] {
  function collect({ children }: Element): Element[] {
    return children.filter(({ role }) => !ROW_ROLES.has(role)).flatMap((child) => [child, ...collect(child)]);
  }
  const isControl = (element: Element): boolean =>
    [element, ...descendants(element)].some(({ role, name }) =>
      name === element.name && CONTROL_ROLES.has(role) && role !== "link"
    );
  const hasLetters = ({ name }: Element): boolean => /\p{L}/u.test(name);
  const rank = (element: Element): number => isControl(element) ? 2 : hasLetters(element) ? 0 : 1;
  return collect(record)
    .filter(({ role, name }) =>
      name && name.length <= MAX_KEY_LENGTH && stableText(name) === name && !FIELD_ROLES.has(role)
    )
    // The number at the head of a row is its position.
    .filter((element) => element.role !== "rowheader" || hasLetters(element))
    .sort((a, b) => rank(a) - rank(b)).slice(0, MAX_KEYS);
}

/** The filter compares a whole text, since `hasText: "Guest 5"` would also find "Guest 54". */
function holding({ name }: Element): Step {
  return { filter: { has: [{ text: name }] } };
}

/** Returns steps that find the record by one of its texts, or else by several, with the first of those texts. */
function stepsByContent(root: Element, record: Element): { steps: Step[]; key: Element } | undefined {
  const keys = keysOf(record);
  const kind: Step = { role: record.role };
  const key = keys.find((candidate) => findsOnly(root, [kind, holding(candidate)], record));
  if (key) return { steps: [kind, holding(key)], key };
  const steps = [kind];
  for (const candidate of keys) {
    const narrowed = findByStepsIn(root, [...steps, holding(candidate)]);
    if (narrowed.length < findByStepsIn(root, steps).length) steps.push(holding(candidate));
    if (findsOnly(root, steps, record)) return { steps, key: keys[0] };
  }
}

/** Returns the header of the cell's column, if no other column has it, and otherwise the column's index. */
function columnOf(table: Element, row: Element, cell: Element): string | number {
  const headers = descendants(table).find(({ children }) =>
    children.some(({ role }) => role === "columnheader")
  )?.children;
  const isAligned = headers?.length === row.children.length;
  const name = isAligned ? headers[row.children.indexOf(cell)]?.name : undefined;
  const isUnique = name && headers!.filter((other) => plainName(other.name) === plainName(name)).length === 1;
  return isUnique ? name : cell.position?.column ?? row.children.indexOf(cell);
}

/** Returns steps that find the cell by a text of its row and by its column. */
function stepsForCell(root: Element, cell: Element, nameOf: Namer): Step[] | undefined {
  const [, row, ...outer] = chainOf(root, cell.id);
  const table = outer.find(({ role }) => role === "table" || role === "tree");
  if (!table || !ROW_ROLES.has(row.role)) return undefined;
  if (isSheet(table) && cell.position) return [...nameOf(table), { cell: addressOf(cell.position) }];
  const otherTexts = new Set(
    descendants(table).filter((other) => other.role === "cell" && !row.children.includes(other))
      .map(({ name }) => plainName(name)),
  );
  const key = keysOf(row).find((candidate) =>
    candidate.role === "cell" && row.children.includes(candidate) &&
    !otherTexts.has(plainName(candidate.name))
  );
  if (!key) return undefined;
  if (key === cell && findsOnly(root, [stepFor(cell)], cell)) return [stepFor(cell)];
  return [...nameOf(table), { cell: { row: key.name, column: columnOf(table, row, cell) } }];
}

/** Whether the control is one of a kind, and not one that each record has or may come to have. */
function standsAlone(root: Element, element: Element, list?: Element): boolean {
  if (!CONTROL_ROLES.has(element.role) || !element.name) return false;
  if (!findsOnly(root, [stepFor(element)], element)) return false;
  // A form may be laid out as a table or a list, but then it is never read in pages.
  return element.label !== undefined || list?.role !== "table" && !list?.page;
}

/** Returns steps for a row, or for an element in one, unless the element's own name identifies it as well. */
export function stepsByRow(root: Element, element: Element, nameOf: Namer): Step[] | undefined {
  const chain = chainOf(root, element.id);
  const row = chain.find(({ role }) => ROW_ROLES.has(role));
  if (!row || element.role === "columnheader") return undefined;
  const list = chain.find(({ role }) => ["table", "tree", "list", "listbox"].includes(role));
  if (standsAlone(root, element, list)) return undefined;
  const cell = chain.slice(0, chain.indexOf(row)).find(({ role }) => role === "cell");
  const toCell = cell && stepsForCell(root, cell, nameOf);
  if (toCell && cell.id === element.id) return toCell;
  const own = stepFor(element);
  const record = stepsByContent(root, row);
  if (record?.key.name === element.name && findsOnly(root, [own], element)) return [own];
  if (row.id === element.id) return record?.steps;
  if (record && findsOnly(row, [own], element)) return [...record.steps, own];
  if (toCell && findsOnly(cell, [own], element)) return [...toCell, own];
  const nth = findByStepsIn(row, [own]).findIndex(({ id }) => id === element.id);
  return record && nth >= 0 ? [...record.steps, { ...own, nth }] : undefined;
}

/** Returns steps that find the element in a container that has no name, by a text which the container holds. */
export function stepsByCard(root: Element, element: Element): Step[] | undefined {
  const own = stepFor(element);
  for (const container of chainOf(root, element.id).slice(1)) {
    if (!findsOnly(container, [own], element)) return undefined;
    const candidates = keysOf(container).map((key) => [{ role: container.role }, holding(key), own]);
    const steps = candidates.find((candidate) => findsOnly(root, candidate, element));
    if (steps) return steps;
  }
}
