import { type Deadline, sleep } from "../core/deadline.ts";

/** How long after a person's last key or move the run goes on. */
const QUIET_MS = 1500;
const POLL_MS = 20;

export interface PauseOptions {
  onNotice?(line: string): void;
  /** Runs a wait with the clocks of the run's other calls stopped too. */
  waitForPerson?(wait: () => Promise<void>): Promise<void>;
}

/** Holds the run while a person has paused it or is using the mouse or keyboard. */
export class Pause {
  #byHotkey = false;
  #personActedAt = -Infinity;
  #keyHeld = false;

  constructor(private readonly options: PauseOptions = {}) {}

  get active(): boolean {
    return this.#byHotkey || this.#keyHeld || performance.now() - this.#personActedAt < QUIET_MS;
  }

  toggle(hotkey: string): void {
    this.#byHotkey = !this.#byHotkey;
    this.options.onNotice?.(this.#byHotkey ? `Paused. Press ${hotkey} to go on.` : "Going on.");
  }

  /** `keyHeld` says whether the person holds a key down, which keeps the run paused. */
  recordPersonInput(keyHeld: boolean = this.#keyHeld): void {
    this.#keyHeld = keyHeld;
    this.#personActedAt = performance.now();
  }

  /**
   * Waits until the run may go on, which does not count against the deadline. Returns whether there was a
   * wait.
   */
  async waitUntilOver(deadline: Deadline): Promise<boolean> {
    if (!this.active) return false;
    const { onNotice, waitForPerson = (wait): Promise<void> => wait() } = this.options;
    if (!this.#byHotkey) onNotice?.("Paused while you use the mouse or keyboard.");
    deadline.log("paused for a person");
    using _pause = deadline.pause();
    await waitForPerson(async () => {
      while (this.active) await sleep(POLL_MS, deadline.signal);
    });
    return true;
  }
}
