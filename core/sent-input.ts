/** The kinds of input that are counted, each with the word for one of them. */
const NOUNS = {
  click: "click",
  key: "key",
  character: "character",
  action: "accessibility action",
  request: "window request",
};

/**
 * Counts the input that one call has sent, so that its error can tell of it. What only prepares an action is
 * not counted: raising a window, scrolling, and moving the pointer or the focus.
 */
export class SentInput {
  readonly #counts = new Map<keyof typeof NOUNS, number>();

  add(kind: keyof typeof NOUNS, count = 1): void {
    if (count > 0) this.#counts.set(kind, (this.#counts.get(kind) ?? 0) + count);
  }

  /** Such as "1 click, 5 characters". Returns `undefined` if nothing was sent. */
  describe(): string | undefined {
    const parts = [...this.#counts].map(([kind, count]) => `${count} ${NOUNS[kind]}${count > 1 ? "s" : ""}`);
    return parts.join(", ") || undefined;
  }
}
