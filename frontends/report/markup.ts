/** Markup in which every value is escaped, unless it is markup already. */
import { printable } from "../../core/text.ts";

export class Markup {
  constructor(readonly text: string) {}
}

type Part = Markup | string | number | false | null | undefined | Part[];

/** Text for an element or a quoted attribute of HTML or XML. Characters that XML forbids are spelt out. */
export function escaped(text: string): string {
  return printable(text.toWellFormed())
    .replace(/[\ufffe\uffff]/g, (char) => `\\u${char.charCodeAt(0).toString(16)}`)
    .replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);
}

function written(part: Part): string {
  if (part instanceof Markup) return part.text;
  if (Array.isArray(part)) return part.map(written).join("");
  return part === false ? "" : escaped(String(part ?? ""));
}

export function markup(strings: TemplateStringsArray, ...parts: Part[]): Markup {
  return new Markup(strings.reduce((text, string, i) => text + written(parts[i - 1]) + string));
}
