import { type Context, sleep } from "../core/deadline.ts";

/** How long after a person's last key or move the run goes on. */
const QUIET_MS = 1500;
const CHECK_MS = 20;

/** Holds the run while a person has paused it or is using the mouse or keyboard. */
export class Pause {
  onNotice?: (line: string) => void;
  #byHotkey = false;
  #personAt = -Infinity;
  #keyHeld = false;

  get on(): boolean {
    return this.#byHotkey || this.#keyHeld || performance.now() - this.#personAt < QUIET_MS;
  }

  toggle(hotkey: string): void {
    this.#byHotkey = !this.#byHotkey;
    this.onNotice?.(this.#byHotkey ? `Paused. Press ${hotkey} to go on.` : "Going on.");
  }

  personActed(keyHeld = this.#keyHeld): void {
    this.#keyHeld = keyHeld;
    this.#personAt = performance.now();
  }

  /** Waits until the run may go on, which does not count against the deadline. Says whether it had to wait. */
  async over(context: Context): Promise<boolean> {
    if (!this.on) return false;
    if (!this.#byHotkey) this.onNotice?.("Paused while you use the mouse or keyboard.");
    const deadline = context.deadline - performance.now();
    while (this.on) await sleep(CHECK_MS, context.signal);
    context.deadline = performance.now() + deadline;
    return true;
  }
}
