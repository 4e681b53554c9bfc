/** Edits a JSON text, and keeps its comments, its line ends and the layout of all that is not changed. */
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

/** Formats a value as JSON on one line, spaced as people write it. */
function inline(value: unknown): string {
  return JSON.stringify(value, null, 1).replace(/(?<=\[)\n *|\n *(?=\])/g, "").replace(/\n */g, " ");
}

/**
 * The text of a config that is being edited. jsonc-parser's `modify` is used only to replace values: when it
 * removes an entry it removes the comments around it too, and when it adds one, the comment at the end of the
 * previous line moves to the new entry.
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

  /** Creates any missing parent objects. An index past the end appends to a list. */
  set(place: Place, value: unknown): void {
    const node = this.#node(place);
    if (node) {
      if (inline(getNodeValue(node)) === inline(value)) return;
      const content = this.#commentsIn(node) + inline(value);
      this.text = applyEdits(
        this.text,
        modify(this.text, place, value, {}).map((edit) => ({ ...edit, content })),
      );
      return;
    }
    const parent = place.slice(0, -1);
    const key = place.at(-1)!;
    if (!this.#node(parent)) this.#addEmptyObject(parent);
    this.#append(
      this.#node(parent)!,
      typeof key === "string" ? `${inline(key)}: ${inline(value)}` : inline(value),
    );
  }

  remove(place: Place): void {
    const value = this.#node(place);
    if (!value) return;
    const node = value.parent!.type === "property" ? value.parent! : value;
    const siblings = node.parent!.children!;
    const previous = siblings[siblings.indexOf(node) - 1];
    const ownComma = this.#commaAfter(node);
    const comments = this.#commentsIn(node);
    // A last entry has no comma of its own, so the comma before it is removed.
    const previousComma = ownComma === undefined && previous ? this.#commaAfter(previous) : undefined;
    // The text is changed from its end backwards, so that the offsets stay valid.
    if (ownComma !== undefined) this.#splice(ownComma, ownComma + 1, "");
    const end = node.offset + node.length;
    const textBefore = this.text.slice(Math.max(0, node.offset - 200), node.offset);
    const [spaceBefore, lineBreakBefore] = /(\r\n?|\n)?[ \t]*$/.exec(textBefore)!;
    const [spaceAfter, lineBreakAfter] = /^[ \t]*(?=([\r\n])?)/.exec(this.text.slice(end))!;
    const isAloneOnLine = lineBreakBefore !== undefined && lineBreakAfter !== undefined;
    const endsInlineList = lineBreakBefore === undefined && ownComma === undefined;
    if (!comments && (isAloneOnLine || endsInlineList)) {
      this.#splice(node.offset - spaceBefore.length, end, "");
    } else {
      this.#splice(node.offset, end + spaceAfter.length, comments);
    }
    if (previousComma !== undefined) this.#splice(previousComma, previousComma + 1, "");
  }

  /**
   * Changes a list to `wanted` by removing and adding single items, so that the other items keep their
   * comments.
   */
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

  #indentationAt(offset: number): string {
    return /^[ \t]*/.exec(this.text.slice(0, offset).split(/[\r\n]/).at(-1)!)![0];
  }

  #commentsIn({ offset, length }: Node): string {
    let comments = "";
    visit(this.text, {
      onComment: (at, size) => {
        if (at < offset || at >= offset + length) return;
        comments += this.text.slice(at, at + size) + this.#eol + this.#indentationAt(offset);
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

  /** Adds an empty object whose braces are on two lines. */
  #addEmptyObject(place: Place): void {
    this.set(place, {});
    const { offset } = this.#node(place)!;
    this.#splice(offset + 1, offset + 1, this.#eol + this.#indentationAt(offset));
  }

  #append(container: Node, code: string): void {
    const last = container.children!.at(-1);
    const close = container.offset + container.length - 1;
    const trailingComma = last && this.#commaAfter(last) !== undefined;
    const end = this.text.slice(0, close).trimEnd().length;
    const isMultiline = /[\r\n]/.test(this.text.slice(end, close));
    let gap = last ? " " : "";
    if (isMultiline) gap = this.#eol + this.#indentationAt(close) + this.#indent;
    this.#splice(end, end, gap + code + (trailingComma ? "," : ""));
    if (last && !trailingComma) this.#splice(last.offset + last.length, last.offset + last.length, ",");
  }
}
