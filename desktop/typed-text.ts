/** Follows what a field makes of the keys that are typed into it, and fails if it drops or changes any. */
import type { Deadline } from "../core/deadline.ts";
import type { Element } from "../core/element.ts";
import { hasCode } from "../core/errors.ts";
import { NotYet, pollEvery, until } from "../core/retry.ts";
import type { Desktop } from "./desktop.ts";
import { describeContent, MAX_TEXT, readShownText } from "./read-back.ts";
import { describeElement } from "./match.ts";
import { lengthsAsDots, showsTyped, type TypedLine } from "./text-match.ts";

/** A longer text is not read after each key, but only at the end of each typed line. */
const MAX_FOLLOWED_LENGTH = 5000;
/** After this many keys in a row without any effect, the later ones are not waited for. */
const MAX_MISSED_KEYS = 3;
const ECHO_POLL_MS = 2;
/** Qt passes each key through the accessibility bus first, which takes less time than the shortest pause. */
const READS_WITHOUT_PAUSE = 4;
const LETTER_OR_DIGIT = /[\p{L}\p{N}]/u;

/** One line of text on its way into one field. */
export class TypedText {
  readonly #line: TypedLine;
  #shown: string;
  #missedInARow = 0;
  /** The program took some of the text as a command, as a calculator does at "=". */
  #wasConsumed = false;

  private constructor(
    private readonly desktop: Desktop,
    private readonly deadline: Deadline,
    private readonly field: Element,
    before: string,
  ) {
    this.#line = { text: "", before, changed: false, missedKey: false };
    this.#shown = before;
  }

  /** Returns `undefined` if the field's text cannot be read. */
  static async start(desktop: Desktop, deadline: Deadline, field: Element): Promise<TypedText | undefined> {
    const [details] = await desktop.driver.inspect(deadline, [field.id], { value: MAX_TEXT });
    if (details?.value === undefined || details.valueCut) return undefined;
    return new TypedText(desktop, deadline, field, details.value);
  }

  /**
   * Waits until the key shows in the field. A web page reports the focus together with the text, so only then
   * does it tell whether the key has moved the focus.
   */
  async waitForKey(char: string): Promise<void> {
    const line = this.#line;
    const previous = this.#shown;
    const isFollowed = previous.length < MAX_FOLLOWED_LENGTH && this.#missedInARow < MAX_MISSED_KEYS;
    const isFirstKey = line.text === "";
    line.text += char;
    if (!isFollowed) return;
    this.#shown = await this.#waitForChange(previous) ?? previous;
    if (this.#shown === previous) {
      this.#missedInARow++;
      // The first key may have replaced a selection that held this very character.
      if (!isFirstKey && LETTER_OR_DIGIT.test(char)) line.missedKey = true;
      return;
    }
    this.#missedInARow = 0;
    line.changed = true;
    const endsCommand = !isFirstKey && !line.missedKey && !LETTER_OR_DIGIT.test(char) &&
      this.#shown.length < previous.length && !this.#shown.includes(line.text.slice(0, 2));
    if (endsCommand) {
      this.#wasConsumed = true;
      Object.assign(line, { text: "", before: this.#shown, changed: false });
    }
  }

  /** Throws unless the field shows the line. Returns false if that cannot be told. */
  async confirm(secret: boolean): Promise<boolean> {
    const { desktop, deadline, field } = this;
    if (!this.#line.text) return false;
    const goal = `type into ${describeElement(field)}`;
    return await desktop.waitFor(deadline.child(deadline.waits.readBack), goal, async () => {
      const shown = await this.#read();
      if (shown === undefined) return false;
      if (this.#shows(shown)) return !this.#wasConsumed;
      return new NotYet(`it holds ${describeContent(field, shown, { secret, wanted: this.#line.text })}`, {
        hint: "The field dropped or changed characters. Use press for keys that are commands.",
        toolHint: "The field dropped or changed characters. Use gui_press for keys that are commands.",
      });
    });
  }

  #shows(shown: string): boolean {
    const line = this.#line;
    if (!this.field.states.includes("password")) return showsTyped(line, shown);
    // The text was added to the old one, or replaced it.
    return lengthsAsDots(line.text).some((length) =>
      shown.length === line.before.length + length || shown.length === length && !line.missedKey
    );
  }

  async #read(): Promise<string | undefined> {
    const [details] = await this.desktop.driver.inspect(this.deadline, [this.field.id], {
      states: true,
      value: MAX_TEXT,
    });
    return details?.value;
  }

  async #waitForChange(previous: string): Promise<string | undefined> {
    let reads = 0;
    const wake = (pause: Deadline): Promise<void> =>
      ++reads < READS_WITHOUT_PAUSE ? Promise.resolve() : pollEvery(ECHO_POLL_MS)(pause);
    const options = { goal: "see the key in the field", wake };
    try {
      return await until(this.deadline.overtime(this.deadline.waits.keyEcho), options, async () => {
        // The check of the focus, which follows, finds out whether the field is still there.
        const shown = await readShownText(this.desktop, this.deadline, this.field);
        return shown === previous ? new NotYet("its text is the same") : shown;
      });
    } catch (error) {
      if (!hasCode(error, "timeout")) throw error;
      return undefined;
    }
  }
}
