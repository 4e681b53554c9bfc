/** Locators as plain data, their descriptions for messages, and the form in which names are compared. */
import type { Role } from "./element.ts";
import { quote } from "./text.ts";

/** A whole name, or a regular expression as plain data. */
export type Pattern = string | { regex: string; flags: string };

/** An address such as "B150", or a row by its index or a text in it, and a column by its index or header. */
export type CellQuery = string | { row: number | Pattern; column: number | Pattern };

/** Another locator in the same program. */
export type OtherLocator = Pick<Target, "window" | "steps">;

export interface Filter {
  hasText?: Pattern;
  hasNotText?: Pattern;
  /** Steps that must find something inside the element. */
  has?: Step[];
}

/**
 * One part of a locator. A step with only `nth`, `filter`, `or`, `rightOf` or `below` changes the list of the
 * matches so far. Any other step searches inside them.
 */
export interface Step {
  ref?: string;
  role?: Role;
  name?: Pattern;
  /** A `name` that is a string must also match in case. */
  exact?: boolean;
  text?: Pattern;
  label?: Pattern;
  id?: string;
  /** The path of a picture of the element. */
  image?: string;
  /** A description of the element, for a model that can see. */
  description?: string;
  cell?: CellQuery;
  filter?: Filter;
  or?: OtherLocator;
  rightOf?: OtherLocator;
  below?: OtherLocator;
  /** The index of the match, counted from 0. A negative index counts from the end. */
  nth?: number;
}

/** Describes windows or, with steps, elements in them. A target is resolved anew at each use. */
export interface Target {
  app?: string;
  /** Narrows `app` to the process that was launched. */
  pid?: number;
  window?: Pattern;
  steps: Step[];
}

export function describePattern(pattern: Pattern): string {
  return typeof pattern === "string"
    ? quote(pattern)
    : `/${quote(pattern.regex).slice(1, -1).replaceAll("\\\\", "\\")}/${pattern.flags}`;
}

export function describeCell(cell: CellQuery): string {
  if (typeof cell === "string") return `cell ${quote(cell)}`;
  const [row, column] = [cell.row, cell.column].map((key) =>
    typeof key === "number" ? key : describePattern(key)
  );
  return `cell at row ${row} and column ${column}`;
}

/** Describes how the step changes the matches so far, or returns an empty text if it does not. */
export function describeRefinement({ filter = {}, or, rightOf, below }: Step): string {
  const { hasText, hasNotText, has } = filter;
  const parts: string[] = [];
  if (hasText !== undefined) parts.push(`with text ${describePattern(hasText)}`);
  if (hasNotText !== undefined) parts.push(`without text ${describePattern(hasNotText)}`);
  if (has) parts.push(`that holds (${describeTarget({ steps: has })})`);
  if (or) parts.push(`or (${describeTarget(or)})`);
  if (rightOf) parts.push(`right of (${describeTarget(rightOf)})`);
  if (below) parts.push(`below (${describeTarget(below)})`);
  return parts.join(" ");
}

/** Describes what the step searches for, or returns an empty text if it searches for nothing. */
export function describeStep(step: Step): string {
  const { ref, role, name, exact, text, label, id, image, description } = step;
  const parts: string[] = [];
  if (ref) parts.push(`ref ${quote(ref)}`);
  if (role) parts.push(role);
  else if (name !== undefined) parts.push("element");
  if (name !== undefined) parts.push(describePattern(name));
  if (exact) parts.push("(exact case)");
  if (text !== undefined) parts.push(`text ${describePattern(text)}`);
  if (label !== undefined) parts.push(`${role ? "" : "field "}labelled ${describePattern(label)}`);
  if (id !== undefined) parts.push(`id ${quote(id)}`);
  if (image !== undefined) parts.push(`picture ${quote(image)}`);
  if (description !== undefined) parts.push(`what fits ${quote(description)}`);
  if (step.cell !== undefined) parts.push(describeCell(step.cell));
  return parts.join(" ");
}

/** Whether only a picture or a description says which element is meant. */
export function isVisualOnly({ ref, name, text, label, id, image, description }: Step): boolean {
  return (image ?? description) !== undefined && (ref ?? name ?? text ?? label ?? id) === undefined;
}

function describeNth(nth: number | undefined): string {
  if (nth === undefined) return "";
  return nth === -1 ? " (last)" : ` (nth ${nth})`;
}

export function describeTarget({ app, window, steps }: Target): string {
  const parts: string[] = [];
  if (app) parts.push(quote(app).slice(1, -1));
  if (window !== undefined) parts.push(`window ${describePattern(window)}`);
  for (const step of steps) {
    // A step that searches for nothing adds to the part before it.
    const described = [describeStep(step) || (parts.pop() ?? ""), describeRefinement(step)];
    parts.push(described.filter(Boolean).join(" ") + describeNth(step.nth));
  }
  return parts.filter(Boolean).reverse().join(" in ") || "the active window";
}

/** A key that is the same for targets that differ only in how they name their program. */
export function keyOf({ window, steps }: Target): string {
  return describeTarget({ window, steps });
}

const DIRECTION_MARKS = /[\u200e\u200f\u202a-\u202e\u2066-\u2069]/g;
const TRAILING_PUNCTUATION = / ?(…|\.\.\.|:|：)$/;
const BRACKETED_LETTER = / ?[(（][&_]?[a-zA-Z][)）]$/;
/** Between two capitals, as in "R&D", the sign is a part of the name. */
const MNEMONIC_MARK = /^_(?=\p{L})|(?!(?<=\p{Lu})&\p{Lu})&(?=\p{L})/u;
const FIRST_CJK_CODE = 0x2e80;

/** Returns the name without case, outer space, mnemonics and a trailing `…` or `:`. */
export function plainName(name: string): string {
  return undecoratedName(name).toLowerCase();
}

/** Like `plainName`, but keeps the case. */
export function undecoratedName(name: string): string {
  const folded = name.normalize("NFC").replace(DIRECTION_MARKS, "").replace(/\s+/g, " ").trim();
  // "文件(F)" carries a mnemonic, but "Plan (B)" is a name of its own.
  const dropIfMnemonic = (brackets: string, index: number): string =>
    /[&_]/.test(brackets) || folded.charCodeAt(index - 1) >= FIRST_CJK_CODE ? "" : brackets;
  const bare = folded
    .replace(TRAILING_PUNCTUATION, "")
    .replace(BRACKETED_LETTER, dropIfMnemonic)
    .replace(MNEMONIC_MARK, "");
  return bare || folded;
}

/** The steps, with those of all the locators that they hold. */
export function allSteps(steps: Step[]): Step[] {
  return steps.flatMap((step) => {
    const { filter, or, rightOf, below } = step;
    return [
      step,
      ...[filter?.has, or?.steps, rightOf?.steps, below?.steps].flatMap((inner) => allSteps(inner ?? [])),
    ];
  });
}
