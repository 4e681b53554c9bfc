/** Collects a person's input, each event with what was true of the desktop just before it. */
import { Deadline, sleep } from "../../../core/deadline.ts";
import type { ObservedInput, WindowInfo } from "../../../core/driver.ts";
import { AgentError } from "../../../core/errors.ts";
import type { Point } from "../../../core/geometry.ts";
import { isModifier } from "../../../core/keys.ts";
import type { Desktop } from "../../../desktop/desktop.ts";

export type ButtonInput = Extract<ObservedInput, { kind: "button" }>;
export type KeyInput = Extract<ObservedInput, { kind: "key" }>;

export interface Arrival<Input extends ObservedInput = ObservedInput> {
  input: Input;
  /** The time of arrival, on the clock of `performance.now()` like all times in this folder. */
  at: number;
  /** The modifier keys that were held. */
  modifiers: string[];
  /** All windows before the input, which may have opened or closed one. */
  windows: WindowInfo[];
  pointer?: Point;
}

/** Input is polled this often, so that a click gets its position before the pointer moves on. */
export const POLL_MS = 10;
const WINDOWS_INTERVAL_MS = 50;
/** Most desktops repeat a key that is held for longer than this. */
const REPEAT_DELAY_MS = 500;
/** These keys only change the characters of other keys. */
const LEVEL_KEYS = ["AltGraph", "CapsLock", "NumLock"];

export class InputFeed {
  readonly #queue: Arrival[] = [];
  readonly #modifiers = new Set<string>();
  #count = 0;
  #windows: WindowInfo[] = [];
  #listedAt = -Infinity;
  #pointer?: Point;
  #changedAt = 0;
  #nextChange = new AbortController();
  #hasMovedSincePoll = false;
  /** The buttons since the last poll before which the pointer had not moved. */
  #restingButtons: ButtonInput[] = [];
  /** The key that went down last, which repeats while it is held. */
  #lastKey?: KeyInput;

  constructor(private readonly desktop: Desktop, private readonly timeout: number) {}

  get pointer(): Point | undefined {
    return this.#pointer;
  }

  /** When input last arrived, or a window or a popup last came or went. */
  get changedAt(): number {
    return this.#changedAt;
  }

  /** Aborts at the next such change. */
  get nextChange(): AbortSignal {
    return this.#nextChange.signal;
  }

  /** Returns the oldest input that has not been taken yet. */
  take(): Arrival | undefined {
    return this.#queue.shift();
  }

  /** Whether any input has not been taken yet. What was read just now may then show the effect of that input. */
  async hasInput(deadline: Deadline): Promise<boolean> {
    await this.#poll(deadline);
    return this.#queue.length > 0;
  }

  /** Like `hasInput`, but counts only the input that may move the focus, which is all but typed characters. */
  async hasCommand(deadline: Deadline): Promise<boolean> {
    await this.#poll(deadline);
    return this.#queue.some(({ input }) => input.kind !== "key" || !/^\P{C}+$/u.test(input.text ?? ""));
  }

  /** Lists all windows. Later input is judged by that list, unless input has arrived during the listing. */
  async listWindows(deadline: Deadline): Promise<WindowInfo[]> {
    const countBefore = this.#count;
    const windows = await this.desktop.windows(deadline);
    await this.#poll(deadline);
    if (this.#count === countBefore) {
      const idsOf = (list: WindowInfo[]): string =>
        list.filter(({ tooltip }) => !tooltip).map(({ id }) => id).join();
      if (idsOf(windows) !== idsOf(this.#windows)) this.#noteChange();
      this.#windows = windows;
    }
    this.#listedAt = performance.now();
    return windows;
  }

  /** Collects input until the signal aborts. */
  async run(signal: AbortSignal): Promise<void> {
    const listener = (input: ObservedInput): void => this.#receive(input);
    this.desktop.shared.inputListeners.add(listener);
    try {
      while (!signal.aborted) {
        const deadline = new Deadline(this.timeout);
        if (performance.now() - this.#listedAt > WINDOWS_INTERVAL_MS) await this.listWindows(deadline);
        else await this.#poll(deadline);
        await sleep(POLL_MS);
      }
    } finally {
      this.desktop.shared.inputListeners.delete(listener);
    }
  }

  /** The call also makes the driver read its pending input events and report them. */
  async #poll(deadline: Deadline): Promise<void> {
    const countBefore = this.#count;
    this.#pointer = await this.desktop.driver.pointer(deadline);
    this.#hasMovedSincePoll = false;
    this.#restingButtons = [];
    // The events of this poll were reported before the position was known.
    if (this.#count > countBefore) {
      for (const arrival of this.#queue.slice(countBefore - this.#count)) arrival.pointer = this.#pointer;
    }
  }

  #noteChange(): void {
    this.#changedAt = performance.now();
    this.#nextChange.abort(new AgentError("The desktop has changed.", "stopped"));
    this.#nextChange = new AbortController();
  }

  #receive(input: ObservedInput): void {
    if (input.kind === "pointer" && !input.gesture) {
      // X11 gives a button the position at which the pointer is when the event is read, which may be too late.
      for (const button of this.#restingButtons.splice(0)) Object.assign(button, this.#pointer);
      this.#hasMovedSincePoll = true;
      return;
    }
    if (input.kind === "button" && !this.#hasMovedSincePoll && input.time !== undefined) {
      this.#restingButtons.push(input);
    }
    if (input.kind === "key") {
      if (isModifier(input.key)) this.#modifiers[input.down ? "add" : "delete"](input.key);
      if (isModifier(input.key) || LEVEL_KEYS.includes(input.key)) return;
      const press = this.#lastKey;
      if (input.down) this.#lastKey = input;
      const hasRepeated = press?.code === input.code &&
        (input.time ?? 0) - (press.time ?? 0) > REPEAT_DELAY_MS;
      // X11 does not report the repeats of a key, so a late release stands for them.
      if (!input.down && !hasRepeated) return;
    }
    this.#count++;
    this.#noteChange();
    this.#queue.push({
      input,
      at: performance.now(),
      modifiers: [...this.#modifiers],
      windows: this.#windows,
      pointer: this.#pointer,
    });
  }
}
