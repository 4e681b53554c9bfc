import type { Role } from "./element.ts";
import type { Point } from "./geometry.ts";
import { quote } from "./text.ts";

/** A whole name, or a regular expression as plain data. */
export type Pattern = string | { regex: string; flags: string };

/** One narrowing. With only `nth` it picks among the matches so far; otherwise it searches inside them. */
export interface Step {
  ref?: string;
  role?: Role;
  name?: Pattern;
  text?: Pattern;
  label?: Pattern;
  id?: string;
  /** The path of a picture of it. */
  image?: string;
  /** Words for a model that can see. */
  description?: string;
  /** In the last screenshot. */
  point?: Point;
  /** Counted from 0; negative from the end. */
  nth?: number;
}

/** A description of windows, and with steps of elements in them. It is resolved anew at each use. */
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

export function describeStep({ ref, role, name, text, label, id, image, description, point }: Step): string {
  return [
    ref && `ref ${quote(ref)}`,
    role ?? (name !== undefined && "element"),
    name !== undefined && describePattern(name),
    text !== undefined && `text ${describePattern(text)}`,
    label !== undefined && `${role ? "" : "field "}labelled ${describePattern(label)}`,
    id !== undefined && `id ${quote(id)}`,
    image !== undefined && `picture ${quote(image)}`,
    description !== undefined && `what fits ${quote(description)}`,
    point && `what is at ${point.x},${point.y}`,
  ].filter(Boolean).join(" ");
}

/** Only a picture or a description says which element is meant. */
export function goesByLooks({ ref, name, text, label, id, image, description }: Step): boolean {
  return (image ?? description) !== undefined && (ref ?? name ?? text ?? label ?? id) === undefined;
}

export function describeTarget({ app, window, steps }: Target): string {
  const parts = [app && quote(app).slice(1, -1), window !== undefined && `window ${describePattern(window)}`];
  for (const step of steps) {
    const place = step.nth === undefined ? "" : step.nth === -1 ? " (last)" : ` (nth ${step.nth})`;
    parts.push((describeStep(step) || parts.pop()) + place);
  }
  return parts.filter(Boolean).reverse().join(" in ") || "the active window";
}

/** The same for targets that differ only in how they name their program. */
export function keyOf({ window, steps }: Target): string {
  return describeTarget({ window, steps });
}

/** Without case, outer space, mnemonics and a trailing `…` or `:`. */
export function plainName(name: string): string {
  const folded = name.normalize("NFC").replace(/[\u200e\u200f\u202a-\u202e\u2066-\u2069]/g, "").replace(
    /\s+/g,
    " ",
  ).trim().toLowerCase();
  const bare = folded.replace(/ ?(…|\.\.\.|:|：)$/, "").replace(/ ?[(（][&_]?[a-z][)）]$/, (mark, at) =>
    // "文件(F)" carries a mnemonic, but "Plan (B)" is a name of its own.
    /[&_]/.test(mark) || folded.charCodeAt(at - 1) > 0x2e7f ? "" : mark).replace(
      /^_(?=\p{L})|&(?=\p{L})/u,
      "",
    );
  return bare || folded;
}
