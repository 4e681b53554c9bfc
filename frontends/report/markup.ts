/** Markup in which every value is escaped, unless it is markup already. */
import { printable } from "../../core/text.ts";

export class Markup {
  constructor(readonly text: string) {}
}

type Part = Markup | string | number | false | null | undefined | Part[];

/**
 * Escapes text for an element or a quoted attribute of HTML or XML. Characters that XML forbids are spelt
 * out.
 */
export function escapeText(text: string): string {
  return printable(text.toWellFormed())
    .replace(/[\ufffe\uffff]/g, (char) => `\\u${char.charCodeAt(0).toString(16)}`)
    .replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);
}

function render(part: Part): string {
  if (part instanceof Markup) return part.text;
  if (Array.isArray(part)) return part.map(render).join("");
  return part === false ? "" : escapeText(String(part ?? ""));
}

/** A template tag. `false`, `null` and `undefined` leave no text, and the items of an array are joined. */
export function markup(strings: TemplateStringsArray, ...parts: Part[]): Markup {
  return new Markup(strings.reduce((text, string, i) => text + render(parts[i - 1]) + string));
}
