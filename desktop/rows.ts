/**
 * Tells whether an element still lies in the same row. A list may keep a row's controls and give them the
 * data of another item, so the "Archive" button of one mail is known only by the texts around it.
 */
import { descendants, type Element, type Role } from "../core/element.ts";

/** What one row showed when an element in it was found. */
export interface RowMark {
  /** The id of the element that holds the row and the other rows. */
  list: string;
  /** The ids of the elements that make up the row: its container, or in a flat layout the neighbours. */
  members: string[];
  /** Only the container's own name counts, and not what it holds. */
  nameOnly?: boolean;
  texts: string[];
  /** The texts that no other row of the list showed. */
  distinctive: string[];
  /** The ids of the elements that showed the texts which best identify the row. */
  witnesses: string[];
}

interface ShownText {
  id: string;
  text: string;
}

export const ROW_ROLES: ReadonlySet<Role> = new Set(["row", "listitem", "treeitem", "option", "article"]);
const GROUP_ROLES: ReadonlySet<Role> = new Set(["group", "generic", "region", "form"]);
/** A container without a row's role that holds more elements than this is a panel, and not a row. */
const MAX_ROW_ELEMENTS = 40;
const MAX_NEIGHBOURS = 8;
const MAX_WITNESSES = 8;
/** Ages, clock times and percentages change while a row stays the same. */
const TICKING_TEXT = /\b(\d+|an?) ?\p{L}+\.? ago\b|\bjust now\b|\b\d+(:\d\d)+\b|\b\d+([.,]\d+)? ?%/giu;

export function stableText(text: string): string {
  return text.replace(TICKING_TEXT, "").trim();
}

/** The texts of an element and of what it holds, without the rows that are nested in it. */
function textsIn(element: Element, nameOnly = false): ShownText[] {
  const children = nameOnly ? [] : element.children.filter(({ role }) => !ROW_ROLES.has(role));
  const inner = children.flatMap((child) => textsIn(child));
  // A row is often named by the texts in it, which must not count twice.
  const ownText = inner.reduce((rest, { text }) => rest.replace(text, ""), stableText(element.name)).trim();
  return ownText ? [{ id: element.id, text: ownText }, ...inner] : inner;
}

function kindOf({ role, name }: Element): string {
  return `${role} ${name}`;
}

/** Answers questions about the rows of one tree. Each answer is computed once. */
class RowIndex {
  readonly #elements = new Map<string, Element>();
  readonly #parents = new Map<Element, Element>();
  readonly #texts = new Map<Element, ShownText[]>();
  readonly #textCounts = new Map<Element, Map<string, number>>();
  readonly #kindCounts = new Map<Element, Map<string, number>>();
  readonly #containerMarks = new Map<Element, RowMark>();
  readonly #positions = new Map<Element, Map<string, number[]>>();
  readonly #indexes = new Map<Element, number>();

  constructor(root: Element) {
    for (const element of [root, ...descendants(root)]) {
      this.#elements.set(element.id, element);
      for (const [index, child] of element.children.entries()) {
        this.#parents.set(child, element);
        this.#indexes.set(child, index);
      }
    }
  }

  find(id: string): Element | undefined {
    return this.#elements.get(id);
  }

  /** The element and its ancestors, the nearest first, without the root. */
  chainOf(id: string): Element[] {
    const chain = [];
    for (let link = this.find(id); link && this.#parents.has(link); link = this.#parents.get(link)) {
      chain.push(link);
    }
    return chain;
  }

  marksOf(id: string): RowMark[] {
    const chain = this.chainOf(id);
    if (!chain.length) return [];
    const rows = chain.filter(({ role }) => ROW_ROLES.has(role));
    if (rows.length) return rows.map((row) => this.#containerMark(row));
    const repeated = this.#repeatedRowMark(chain);
    if (repeated) return [repeated];
    const group = chain.slice(1).find(({ role, name }) => name && GROUP_ROLES.has(role));
    return group ? [this.#mark([group], true)] : [];
  }

  holds(id: string, { list, members, nameOnly, texts, distinctive }: RowMark): boolean {
    const chain = this.chainOf(id);
    if (!chain.some((link) => members.includes(link.id))) return false;
    const present = members.flatMap((member) => this.find(member) ?? []);
    const current = present.flatMap((member) => this.#textsOf(member, nameOnly)).map(({ text }) => text);
    if (!texts.length || current.join("\n") === texts.join("\n")) return true;
    // Other texts, such as a status, may change. A bare number proves nothing, as it may be the row's position.
    const container = this.find(list);
    if (!container || !distinctive.some((text) => /\p{L}/u.test(text))) return false;
    const counts = this.#countTexts(container);
    return distinctive.every((text) => current.includes(text) && counts.get(text) === 1);
  }

  /** Each cell of a row asks for the texts of that row. */
  #textsOf(member: Element, nameOnly?: boolean): ShownText[] {
    if (nameOnly) return textsIn(member, true);
    if (!this.#texts.has(member)) this.#texts.set(member, textsIn(member));
    return this.#texts.get(member)!;
  }

  /** Finds a row that has no row's role, by the controls of the same role and name that the other rows hold. */
  #repeatedRowMark(chain: Element[]): RowMark | undefined {
    const [element] = chain;
    if (element.role === "generic" && !element.name) return undefined;
    const kind = kindOf(element);
    for (const link of chain) {
      const kinds = this.#countKinds(link);
      if (kinds.values().reduce((sum, count) => sum + count) > MAX_ROW_ELEMENTS) return undefined;
      const list = this.#parents.get(link)!;
      if (this.#countKinds(list).get(kind) === kinds.get(kind)) continue;
      // A wrapper that shows nothing but the control stands for the control.
      const hasOtherText = textsIn(link).some(({ text }) => text !== stableText(element.name));
      const mark = hasOtherText ? this.#containerMark(link) : this.#mark(this.#neighbours(link, kind));
      if (mark.texts.some((text) => text !== stableText(element.name))) return mark;
    }
  }

  /** In a flat layout, returns the control and its siblings as far as the next controls of its kind. */
  #neighbours(control: Element, kind: string): Element[] {
    const list = this.#parents.get(control)!;
    const positions = this.#positionsOf(list, kind);
    const index = this.#indexes.get(control)!;
    const order = positions.indexOf(index);
    const previous = positions[order - 1] ?? -1;
    const next = positions[order + 1] ?? list.children.length;
    const period = Math.min(order > 0 ? index - previous : next - index, MAX_NEIGHBOURS + 1);
    // The two ends of the list show how many siblings can belong to a row on each side of its control.
    const before = Math.min(period - 1, positions[0]);
    const after = Math.min(period - 1, list.children.length - 1 - positions.at(-1)!);
    return list.children.slice(Math.max(previous + 1, index - before), Math.min(next, index + after + 1));
  }

  #positionsOf(list: Element, kind: string): number[] {
    let byKind = this.#positions.get(list);
    if (!byKind) {
      byKind = new Map();
      for (const [index, child] of list.children.entries()) {
        for (const held of this.#countKinds(child).keys()) {
          if (!byKind.has(held)) byKind.set(held, []);
          byKind.get(held)!.push(index);
        }
      }
      this.#positions.set(list, byKind);
    }
    return byKind.get(kind)!;
  }

  #containerMark(row: Element): RowMark {
    if (!this.#containerMarks.has(row)) this.#containerMarks.set(row, this.#mark([row]));
    return this.#containerMarks.get(row)!;
  }

  #mark(members: Element[], nameOnly = false): RowMark {
    const list = this.#parents.get(members[0])!;
    const shown = members.flatMap((member) => textsIn(member, nameOnly));
    const distinctive = nameOnly ? [] : shown.filter(({ text }) => this.#countTexts(list).get(text) === 1);
    return {
      list: list.id,
      members: members.map(({ id }) => id),
      nameOnly,
      texts: shown.map(({ text }) => text),
      distinctive: distinctive.map(({ text }) => text),
      witnesses: [...new Set([...distinctive, ...shown])].slice(0, MAX_WITNESSES).map(({ id }) => id),
    };
  }

  /** For each text, how many of the list's children show it. */
  #countTexts(list: Element): Map<string, number> {
    if (!this.#textCounts.has(list)) {
      const texts = list.children.flatMap((row) => [...new Set(textsIn(row).map(({ text }) => text))]);
      this.#textCounts.set(list, countEach(texts));
    }
    return this.#textCounts.get(list)!;
  }

  #countKinds(element: Element): Map<string, number> {
    if (!this.#kindCounts.has(element)) {
      this.#kindCounts.set(element, countEach([element, ...descendants(element)].map(kindOf)));
    }
    return this.#kindCounts.get(element)!;
  }
}

function countEach(texts: string[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const text of texts) counts.set(text, (counts.get(text) ?? 0) + 1);
  return counts;
}

const indexes = new WeakMap<Element, RowIndex>();

function indexOf(root: Element): RowIndex {
  if (!indexes.has(root)) indexes.set(root, new RowIndex(root));
  return indexes.get(root)!;
}

/** The element with this id and its ancestors, the nearest first. The list is empty if the tree lacks it. */
export function chainOf(root: Element, id: string): Element[] {
  return indexOf(root).chainOf(id);
}

/** The nearest table, tree or list that is the element with this id or holds it. */
export function tableAround(root: Element, id: string): Element | undefined {
  return chainOf(root, id).find(({ role }) => ["table", "tree", "list"].includes(role));
}

/** Marks the rows that the element lies in, the innermost first. */
export function markRows(root: Element, id: string): RowMark[] {
  return indexOf(root).marksOf(id);
}

/** Whether, in a later tree, the element's rows still show the items that they showed when they were marked. */
export function isInSameRows(root: Element, id: string, marks: RowMark[]): boolean {
  return marks.every((mark) => indexOf(root).holds(id, mark));
}
