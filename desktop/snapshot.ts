/** Builds a snapshot: keeps the useful elements, and reads their details. `snapshot-lines.ts` prints it. */
import type { Deadline } from "../core/deadline.ts";
import type { CacheableRead, Inspection, WindowInfo } from "../core/driver.ts";
import {
  descendants,
  type Details,
  type Element,
  FIELD_ROLES,
  type FoundBy,
  type Omission,
  type Role,
  type State,
} from "../core/element.ts";
import { NoAnswer } from "../core/errors.ts";
import type { Rect } from "../core/geometry.ts";
import { plainName } from "../core/target.ts";
import type { Desktop } from "./desktop.ts";
import { readDate } from "./date-field.ts";
import { isTextField } from "./focus.ts";
import { isSheet } from "./gaps.ts";
import { hasNoTree } from "./tree.ts";
import { withSeenChoice } from "./vision/drop-down-text.ts";
import { treeWithOcr } from "./vision/ocr-tree.ts";

export interface SnapshotNode {
  role: Role;
  name: string;
  states: (State | "active" | "modal" | "minimized")[];
  ref?: string;
  value?: string;
  /** The part of the value that is selected. */
  selectedText?: string;
  /** How deep an item lies in a tree that lists its items side by side, counted from 1. */
  level?: number;
  /** The element is a spreadsheet, whose cells are named by their addresses. */
  isSheet?: boolean;
  bounds?: Rect;
  /** The rows in `children`, counted from 0, if the table has more rows than those. */
  page?: Element["page"];
  /** How the element was found, if it is in no accessibility tree. */
  seen?: FoundBy;
  /** If OCR read the element: how sure it is of the name and the value, from 0 to 100. */
  confidence?: number;
  /** What is left out, and why. */
  note?: string;
  children: SnapshotNode[];
}

/** A longer name or value is cut. */
export const MAX_VALUE_LENGTH = 500;
/** The share of the time that reading the trees may take; the rest is for values. */
const TREE_SHARE = 0.75;
const CUT_CONTENT_NOTE = "its content is left out: the program did not answer in time";
const MANY_OCR_TEXTS = 20;
const SCRAPS_NOTE = "OCR read a part of it, and lone characters and doubtful readings are left out";
const OMISSION_NOTES: Record<Omission, string> = {
  "rows": "it has more rows; scroll to see them",
  "later rows": "it has more rows; scroll to see them",
  "columns": "more columns are left out",
  "text": "only the paragraphs in view are shown; read its text for all",
  "depth": "its content is left out: it is nested too deeply",
};
const ROLES_WITH_VALUE: ReadonlySet<Role> = new Set([
  ...FIELD_ROLES,
  ...["progressbar", "meter", "terminal", "cell", "paragraph", "heading"] as const,
]);

/** These say nothing unless they have a name or hold something useful. */
const CONTAINER_ROLES: ReadonlySet<Role> = new Set([
  "listitem",
  "toolbar",
  "tablist",
  "status",
  "menubar",
  "article",
]);

function isUseful({ role, name, page, omits, cut, children, content, isDateField }: Element): boolean {
  if (page || omits || cut || isDateField) return true;
  if (role === "scrollbar" || role === "separator") return false;
  if (role === "paragraph") return content !== undefined || !children.length;
  return name !== "" || !["generic", "text", "img", "group", "region", "form"].includes(role);
}

function isLabelOf({ role, name }: Element, field: Element | undefined): boolean {
  if (role !== "text" || !field?.label) return false;
  return plainName(field.name) === plainName(name);
}

function isEmptyContainer({ role, name, children, states, page, omits, cut }: Element): boolean {
  return CONTAINER_ROLES.has(role) && !name && !children.length && !states.includes("focused") &&
    !(page || omits || cut);
}

/** The text of a group's title only repeats the group's name. */
function isTitleOf(child: Element, group: Element): boolean {
  return child.role === "text" && !child.foundBy && child.name === group.name &&
    ["generic", "group"].includes(group.role);
}

/** Programs call several elements focused at once: a container and its part, or one in each pane. */
function withOneFocus(root: Element): Element {
  const focused = descendants(root).findLast(({ states }) => states.includes("focused"));
  const clean = (element: Element): Element => ({
    ...element,
    states: element.states.filter((state) => state !== "focused" || element === (focused ?? root)),
    children: element.children.map(clean),
  });
  return clean(root);
}

/**
 * Returns the useful elements below `element`, without the labels that only repeat the name of the field
 * after them.
 */
export function prune(element: Element): Element[] {
  // Firefox lists the options of a drop-down that is closed.
  const isClosed = element.role === "combobox" && element.states.includes("collapsed");
  const kept = element.children.filter(({ role }) => !isClosed || role !== "listbox").flatMap((child) =>
    isUseful(child) ? [{ ...child, children: prune(child) }] : prune(child)
  );
  return kept.filter((child, index) =>
    !isLabelOf(child, kept[index + 1]) && !isTitleOf(child, element) && !isEmptyContainer(child)
  );
}

interface SnapshotOptions {
  /** The element to take the snapshot of, in place of the whole window. */
  root?: Element;
  /** Every element gets its bounds. */
  full?: boolean;
  /** Reads long tables whole, as far as the driver can afford that. */
  wholeTables?: boolean;
}

interface Content extends CacheableRead {
  root: Element;
  details: Map<Element, Details | undefined>;
  note?: string;
}

async function readDetails(
  desktop: Desktop,
  deadline: Deadline,
  elements: Element[],
  { full }: SnapshotOptions,
): Promise<(Details | undefined)[]> {
  const { driver } = desktop;
  const inspect = async (some: Element[], wanted: Inspection): Promise<[Element, Details | undefined][]> => {
    const found = some.length ? await driver.inspect(deadline, some.map(({ id }) => id), wanted) : [];
    return some.map((element, index) => [element, found[index]]);
  };
  // The tree has the text of a paragraph already.
  const { known = [], unknown = [] } = Object.groupBy(
    elements,
    ({ role, content }) =>
      ROLES_WITH_VALUE.has(role) && content && content.length <= MAX_VALUE_LENGTH ? "known" : "unknown",
  );
  const all = new Map((await Promise.all([
    inspect(unknown, { value: MAX_VALUE_LENGTH, bounds: full }),
    inspect(full ? known : [], { bounds: true }),
  ])).flat());
  for (const element of known) all.set(element, { ...all.get(element), value: element.content });
  return await Promise.all(elements.map(async (element) => {
    const details = all.get(element);
    if (element.isDateField) return { ...details, value: await readDate(desktop, deadline, element) };
    // A field keeps its selection without the focus, but shows it only with the focus.
    const showsSelection = isTextField(element) && (element.states.includes("focused") || element.content);
    if (!showsSelection || !details?.value) return await withSeenChoice(desktop, deadline, element, details);
    const [selection] = await driver.inspect(deadline, [element.id], { selectedText: true });
    return {
      ...details,
      selectedText: selection?.selectedText?.slice(0, MAX_VALUE_LENGTH).toWellFormed() || undefined,
    };
  }));
}

async function readContent(
  desktop: Desktop,
  deadline: Deadline,
  window: WindowInfo,
  options: SnapshotOptions,
): Promise<Content> {
  const treeDeadline = deadline.child(deadline.remaining() * TREE_SHARE);
  const { tree, note } = await treeWithOcr(desktop, treeDeadline, window, options);
  const root = withOneFocus({ ...tree, children: prune(tree) });
  const elements = [root, ...descendants(root)];
  const inspected = elements.filter((element) =>
    !hasNoTree(element) && (options.full || ROLES_WITH_VALUE.has(element.role) || element.isDateField)
  );
  let details: (Details | undefined)[];
  try {
    details = await readDetails(desktop, deadline, inspected, options);
  } catch (error) {
    if (!(error instanceof NoAnswer)) throw error;
    return {
      root,
      details: new Map(),
      note: note ?? "values are left out: the program did not answer in time",
      complete: false,
    };
  }
  return {
    root,
    details: new Map(inspected.map((element, index) => [element, details[index]])),
    note,
    complete: !note && !elements.some(({ cut }) => cut),
  };
}

export async function snapshotOf(
  desktop: Desktop,
  deadline: Deadline,
  window: WindowInfo,
  options: SnapshotOptions,
): Promise<SnapshotNode> {
  const { driver, refs } = desktop;
  const windowStates = (["active", "modal", "minimized"] as const).filter((state) => window[state]);
  const read = (): Promise<Content> => readContent(desktop, deadline, window, options);
  const cacheKey = options.full ? "full" : "brief";
  const { root, details, note } = options.root || options.wholeTables || !driver.cachedRead
    ? await read()
    : await driver.cachedRead(deadline, window, cacheKey, read);
  function toNode(element: Element): SnapshotNode {
    const { role, name, states, page, omits, busy, cut, foundBy, children } = element;
    const { value, valueCut, selectedText, bounds, confidence = element.confidence } = details.get(element) ??
      {};
    let note: string | undefined;
    if (cut) note = CUT_CONTENT_NOTE;
    else if (valueCut) note = "its value is cut; read it for the whole";
    else if (omits) note = OMISSION_NOTES[omits];
    else if (busy) note = "still loading";
    else if (!hasNoTree(root) && children.filter((child) => child.foundBy).length > MANY_OCR_TEXTS) {
      note = SCRAPS_NOTE;
    }
    const isWindow = element === root && !options.root;
    const ref = isWindow ? undefined : refs.issue(window.id, element, options);
    return {
      role,
      name,
      states,
      ref,
      value,
      ...selectedText && { selectedText },
      ...element.level && { level: element.level },
      ...isSheet(element) && { isSheet: true },
      bounds,
      page,
      seen: foundBy ?? (confidence === undefined ? undefined : "OCR"),
      confidence,
      note,
      children: children.map(toNode),
    };
  }
  const snapshot = toNode(root);
  if (!options.root) snapshot.states = windowStates;
  if (hasNoTree(root)) snapshot.bounds = window.bounds;
  snapshot.note ??= note;
  return snapshot;
}
