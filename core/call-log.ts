/** A long log keeps this many lines of its start and of its end. */
const KEPT = { first: 10, last: 30 };

/** One attempt may log several lines, so a line that equals one of this many latest ones is a repeat. */
const MAX_LINES_OF_ATTEMPT = 5;

/** What one call did and waited for, in order. It explains a failure, as Playwright's call log does. */
export class CallLog {
  readonly #entries: { text: string; count: number }[] = [];
  #dropped = 0;

  /** A repeated line is counted, and not stored again. */
  add(text: string): void {
    const earlier = this.#entries.slice(-MAX_LINES_OF_ATTEMPT).find((entry) => entry.text === text);
    if (earlier) {
      earlier.count++;
      return;
    }
    this.#entries.push({ text, count: 1 });
    if (this.#entries.length > KEPT.first + KEPT.last) {
      this.#entries.splice(KEPT.first, 1);
      this.#dropped++;
    }
  }

  lines(): string[] {
    const lines = this.#entries.map(({ text, count }) => count > 1 ? `${text} (${count} times)` : text);
    if (this.#dropped > 0) lines.splice(KEPT.first, 0, `(${this.#dropped} lines are left out)`);
    return lines;
  }
}
