/**
 * Keeps track of the spare keys that were given a character which the layout lacks. A program looks up a key's
 * meaning only when it reads the key, so the keys are given back no sooner than that.
 */
import type { Display } from "./display.ts";
import { acquireInputLock, holdsInputLock, releaseInputLock } from "./input-lock.ts";
import { unmapKeys } from "./keymap.ts";

/** How long the keys are kept for a program that cannot say when it has read them. */
const KEEP_MS = 5000;

export class BorrowedKeys {
  readonly codes = new Set<number>();
  /** A program that answers no pings was sent some of the keys. */
  mayBeUnread = false;
  #timer?: ReturnType<typeof setTimeout>;

  /** `onChange` is called after keys were given back. */
  constructor(private readonly display: Display, private readonly onChange: () => void) {}

  giveBack(): void {
    clearTimeout(this.#timer);
    this.mayBeUnread = false;
    if (!this.codes.size || !this.display.alive) return;
    unmapKeys(this.display, this.codes);
    this.codes.clear();
    this.onChange();
  }

  /** Gives the keys back at the end of an action, or some time after it if they may be unread. */
  giveBackWhenRead(): void {
    if (!this.mayBeUnread) return this.giveBack();
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#giveBackUnlessInUse(), KEEP_MS);
    Deno.unrefTimer(this.#timer);
  }

  /** Whoever holds the input lock may be typing with these keys. */
  #giveBackUnlessInUse(): void {
    const { display } = this;
    if (!display.alive) return;
    if (holdsInputLock(display) || !acquireInputLock(display)) return this.giveBackWhenRead();
    this.giveBack();
    releaseInputLock(display);
  }
}
