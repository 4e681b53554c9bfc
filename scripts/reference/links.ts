/** Finds the heading that describes each type and member, and writes the links to it. */
import type { Type } from "./deno-doc.ts";
import { PAGES, TYPES_PAGE } from "./pages.ts";
import { printType } from "./print-type.ts";
import { namesIn, type Reference } from "./reference.ts";

interface Heading {
  file: string;
  title: string;
}

/** Returns the anchor that GitHub makes for a heading. */
function anchorOf(title: string): string {
  return title.toLowerCase().replace(/[^\p{L}\d -]/gu, "").replaceAll(" ", "-");
}

function headingsOf({ members, types }: Reference): Map<string, Heading> {
  const headings = new Map(types.map((name) => [name, { file: TYPES_PAGE.file, title: name }]));
  for (const { file, sections } of PAGES) {
    for (const { name, title = name } of sections) {
      headings.set(name, { file, title });
      for (const member of members.get(name)!) headings.set(member.id, { file, title: member.title });
    }
  }
  return headings;
}

export class Links {
  readonly #headings: Map<string, Heading>;

  /** `pathTo` returns the path of a file in docs/api/ as seen from the page that is being written. */
  constructor(reference: Reference, private readonly pathTo: (file: string) => string) {
    this.#headings = headingsOf(reference);
  }

  /** Links to a type such as `Locator`, or to a member such as `Locator.click`. */
  to(id: string, text?: string): string {
    const heading = this.#headings.get(id);
    if (!heading) throw new Error(`Cannot link to ${id}: the reference has no such heading.`);
    return `[\`${text ?? heading.title}\`](${this.pathTo(heading.file)}#${anchorOf(heading.title)})`;
  }

  /** Prints a type as code. It becomes a link if it refers to a type that has a heading. */
  type(type: Type): string {
    const target = namesIn(type).find((name) => this.#headings.has(name));
    return target ? this.to(target, printType(type)) : `\`${printType(type)}\``;
  }

  /** Turns each `@link` tag in the text of a doc comment into a link. */
  resolve(comment: string): string {
    return comment.replace(/\{@link\s+([^\s}]+)\}/g, (_, id) => this.to(id));
  }
}
