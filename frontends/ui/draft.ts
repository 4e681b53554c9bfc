/** A JSON text under change. Comments and line ends stay, and so does the layout of all that is not changed. */
import {
  applyEdits,
  findNodeAtLocation,
  getNodeValue,
  modify,
  type Node,
  parseTree,
  visit,
} from "jsonc-parser";
import type { Place } from "../../runtime/config/normalise.ts";

/** On one line, spaced as people write it. */
function inline(value: unknown): string {
  return JSON.stringify(value, null, 1).replace(/(?<=\[)\n *|\n *(?=\])/g, "").replace(/\n */g, " ");
}

/**
 * `modify` only replaces values here. When it removes an entry it takes the comments around it too, and when
 * it adds one, the comment at the end of the line before moves to the new entry.
 */
export class Draft {
  readonly #eol: string;
  readonly #indent: string;

  constructor(public text: string) {
    this.#eol = /\r\n?|\n/.exec(text)?.[0] ?? "\n";
    this.#indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
    if (!this.#node([])) {
      this.text += ["", "{", `  "version": 1`, "}", ""].slice(text ? 0 : 1).join(this.#eol);
    }
  }

  get(place: Place): unknown {
    const node = this.#node(place);
    return node && getNodeValue(node);
  }

  /** Makes the objects on the way. An index past the end adds to a list. */
  set(place: Place, value: unknown): void {
    const [node, above, key] = [this.#node(place), place.slice(0, -1), place.at(-1)!];
    if (node) {
      if (inline(getNodeValue(node)) === inline(value)) return;
      const content = this.#commentsIn(node) + inline(value);
      this.text = applyEdits(
        this.text,
        modify(this.text, place, value, {}).map((edit) => ({ ...edit, content })),
      );
      return;
    }
    if (!this.#node(above)) this.#open(above);
    this.#append(
      this.#node(above)!,
      typeof key === "string" ? `${inline(key)}: ${inline(value)}` : inline(value),
    );
  }

  remove(place: Place): void {
    const value = this.#node(place);
    if (!value) return;
    const node = value.parent!.type === "property" ? value.parent! : value;
    const before = node.parent!.children![node.parent!.children!.indexOf(node) - 1];
    const [after, comments] = [this.#commaAfter(node), this.#commentsIn(node)];
    const earlier = after === undefined && before ? this.#commaAfter(before) : undefined;
    if (after !== undefined) this.#splice(after, after + 1, "");
    const end = node.offset + node.length;
    const lead = /(\r\n?|\n)?[ \t]*$/.exec(this.text.slice(Math.max(0, node.offset - 200), node.offset))!;
    const [trail, lineEnd] = /^[ \t]*(?=([\r\n])?)/.exec(this.text.slice(end))!;
    if (!comments && (lead[1] ? lineEnd : after === undefined)) {
      this.#splice(node.offset - lead[0].length, end, "");
    } else this.#splice(node.offset, end + trail.length, comments);
    if (earlier !== undefined) this.#splice(earlier, earlier + 1, "");
  }

  /** Brings a list to `wanted` by taking out and adding single items, so that the others keep their comments. */
  setList(place: Place, wanted: string[]): void {
    const items = this.get(place);
    if (!Array.isArray(items)) return this.set(place, wanted);
    let kept = 0;
    for (const item of items) {
      if (String(item) === wanted[kept]) kept++;
      else this.remove([...place, kept]);
    }
    for (; kept < wanted.length; kept++) this.set([...place, kept], wanted[kept]);
  }

  #node(place: Place): Node | undefined {
    const root = parseTree(this.text, [], { allowTrailingComma: true });
    return root && findNodeAtLocation(root, place);
  }

  #splice(from: number, to: number, text: string): void {
    this.text = this.text.slice(0, from) + text + this.text.slice(to);
  }

  #marginAt(offset: number): string {
    return /^[ \t]*/.exec(this.text.slice(0, offset).split(/[\r\n]/).at(-1)!)![0];
  }

  #commentsIn({ offset, length }: Node): string {
    let comments = "";
    visit(this.text, {
      onComment: (at, size) => {
        if (at < offset || at >= offset + length) return;
        comments += this.text.slice(at, at + size) + this.#eol + this.#marginAt(offset);
      },
    }, { allowTrailingComma: true });
    return comments;
  }

  #commaAfter({ offset, length, parent }: Node): number | undefined {
    let found: number | undefined;
    visit(this.text, {
      onSeparator(sign, at): void {
        if (sign === "," && at >= offset + length && at < parent!.offset + parent!.length) found ??= at;
      },
    }, { allowTrailingComma: true });
    return found;
  }

  /** Adds an empty object, open over two lines. */
  #open(place: Place): void {
    this.set(place, {});
    const { offset } = this.#node(place)!;
    this.#splice(offset + 1, offset + 1, this.#eol + this.#marginAt(offset));
  }

  #append(container: Node, code: string): void {
    const [last, close] = [container.children!.at(-1), container.offset + container.length - 1];
    const trailingComma = last && this.#commaAfter(last) !== undefined;
    const end = this.text.slice(0, close).trimEnd().length;
    const gap = /[\r\n]/.test(this.text.slice(end, close))
      ? this.#eol + this.#marginAt(close) + this.#indent
      : last
      ? " "
      : "";
    this.#splice(end, end, gap + code + (trailingComma ? "," : ""));
    if (last && !trailingComma) this.#splice(last.offset + last.length, last.offset + last.length, ",");
  }
}
