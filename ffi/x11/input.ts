/** Real pointer and key events, through XTEST. */
import { Deadline } from "../../core/deadline.ts";
import type { Input, MouseButton } from "../../core/driver.ts";
import { AgentError, NoAnswer } from "../../core/errors.ts";
import type { Point } from "../../core/geometry.ts";
import { keysym } from "../linux/keysyms.ts";
import { BorrowedKeys } from "./borrowed-keys.ts";
import type { Display } from "./display.ts";
import { holdsInputLock } from "./input-lock.ts";
import { Keymap, type Stroke } from "./keymap.ts";
import { xlib, xtest } from "./symbols.ts";
import { type Windows, xid } from "./windows.ts";

const BUTTONS: Record<MouseButton, number> = { left: 1, middle: 2, right: 3 };
const WHEEL = { up: 4, down: 5, left: 6, right: 7 } as const;
/** The most characters that are sent before the program must catch up. This also limits the delay of a stop. */
const MAX_BURST_CHARACTERS = 16;
/** After a stop, how long the program may take to read the keys already sent, before the keymap is restored. */
const STOP_GRACE_MS = 100;
/**
 * How long to wait for the window manager to pass a click on. A button that stays down longer is held by a
 * person.
 */
const CLICK_DELIVERY_MS = 2000;
/** A longer press would keep the next one from making a double click. */
const MAX_HOLD_MS = 300;

/** How long a busy program that answers no pings may take to read its keys, before their meaning is changed. */
const READ_KEYS_MS = 5000;
/** A program that has handled input this recently need not be pinged before the next keys. */
const RECENT_ANSWER_MS = 20;

export class RealInput {
  readonly #heldKeys = new Map<string, Stroke>();
  readonly #heldButtons = new Set<number>();

  readonly #borrowed: BorrowedKeys;
  /** The window that was last sent keys. */
  #recipient?: string;
  /** The window that last handled input, and when it did. */
  #lastHandled?: { window: string; at: number };
  #isAvailable?: boolean;

  constructor(private readonly display: Display, private readonly windows: Windows) {
    this.#borrowed = new BorrowedKeys(display, () => this.#recordUndoState());
  }

  isAvailable(): boolean {
    const unused = new Int32Array(1);
    this.#isAvailable ??=
      xtest().XTestQueryExtension(this.display.pointer, unused, unused, unused, unused) !== 0;
    return this.#isAvailable;
  }

  get holding(): boolean {
    return this.#heldKeys.size + this.#heldButtons.size > 0;
  }

  /** The window that has handled the last input, unless that input was for no window. */
  get lastWindow(): string | undefined {
    return this.#lastHandled?.window;
  }

  position(): Point {
    const { x, y } = this.#queryPointer();
    return { x, y };
  }

  /** Returns the pointer's state as programs see it, which lags while the window manager holds a click back. */
  #queryPointer(): Point & { buttons: number } {
    const [x, y, mask] = Array.from({ length: 3 }, () => new Int32Array(1));
    const unused = new BigUint64Array(1);
    xlib().XQueryPointer(
      this.display.pointer,
      this.display.root,
      unused,
      unused,
      x,
      y,
      unused,
      unused,
      mask,
    );
    return { x: x[0], y: y[0], buttons: mask[0] >> 8 & 0x1f };
  }

  async send(deadline: Deadline, events: Input[], window?: string): Promise<void> {
    const keys = events.filter((event) => event.kind === "key");
    await this.#checkReady(deadline, keys.length ? window : undefined);
    using _undoState = this.#updateUndoStateOnExit();
    using keymap = keys.length
      ? await this.#openKeymap(deadline, keys.map(({ key }) => key), window)
      : undefined;
    const isShortcut = keys.length > 2 || this.#heldKeys.size > 0;
    if (isShortcut) {
      for (const { key } of keys) keymap!.mapShortcutLetter(key);
    }
    // Every key is looked up first, so that a failure leaves none down.
    const strokes = keys.map(({ key, down }) => {
      const heldStroke = down ? undefined : this.#heldKeys.get(key);
      return heldStroke ?? this.#requireStroke(keymap!, key);
    });
    const buttons = events.flatMap((event) => event.kind === "button" ? BUTTONS[event.button] : []);
    this.#recordUndoState(keymap, strokes, buttons);
    await this.#waitForKeymap(deadline, keymap, window);
    const firstPress = events.find((event) => event.kind === "button" && event.down);
    for (const event of events) {
      if (event.kind === "move") xtest().XTestFakeMotionEvent(this.display.pointer, -1, event.x, event.y, 0n);
      else if (event.kind === "button") this.#sendButton(BUTTONS[event.button], event.down);
      else if (event.kind === "wheel") this.#sendWheel(event.dx, event.dy);
      else this.#sendKey(keymap!, event.key, strokes.shift()!, event.down);
      if (event.kind === "button" && !event.down || event.kind === "wheel") {
        await this.#waitForClickDelivery(deadline);
      }
      if (event === firstPress && window) await this.#holdPress(deadline, window);
    }
    await this.#waitUntilHandled(deadline, window);
  }

  async type(deadline: Deadline, text: string, window: string): Promise<number> {
    await this.#checkReady(deadline, window);
    const focus = this.windows.focus();
    if (!this.windows.list(focus).some(({ id, active }) => id === window && active)) return 0;
    using _undoState = this.#updateUndoStateOnExit();
    using keymap = await this.#openKeymap(deadline, [String.fromCodePoint(text.codePointAt(0)!)], window);
    const strokes: [string, Stroke][] = [];
    for (const char of text) {
      const stroke = strokes.length ? keymap.stroke(keysym(char)) : this.#requireStroke(keymap, char);
      if (!stroke) break;
      strokes.push([char, stroke]);
      // Enter and Tab may close the window or move the focus, which must be checked before more is sent.
      if (strokes.length === MAX_BURST_CHARACTERS || char === "\n" || char === "\t") break;
    }
    this.#recordUndoState(keymap, strokes.map(([, stroke]) => stroke));
    await this.#waitForKeymap(deadline, keymap, window);
    // While the server serves only us, no other program can take the focus between the check and a key.
    xlib().XGrabServer(this.display.pointer);
    let length = 0;
    for (const [char, stroke] of strokes) {
      if (this.windows.focus() !== focus) break;
      this.#sendKey(keymap, char, stroke, true);
      this.#sendKey(keymap, char, stroke, false);
      length += char.length;
    }
    xlib().XUngrabServer(this.display.pointer);
    await this.#waitUntilHandled(deadline, window);
    return length;
  }

  /** Ends one action, which may have made many calls. */
  endAction(): void {
    this.#borrowed.giveBackWhenRead();
  }

  async close(): Promise<void> {
    this.release();
    if (this.display.alive) await this.#giveKeysBack(new Deadline(READ_KEYS_MS));
  }

  release(): void {
    if (!this.display.alive || !this.#heldKeys.size && !this.#heldButtons.size) return;
    for (const { code } of this.#heldKeys.values()) {
      xtest().XTestFakeKeyEvent(this.display.pointer, code, 0, 0n);
    }
    this.#heldKeys.clear();
    for (const button of this.#heldButtons) this.#sendButton(button, false);
    xlib().XFlush(this.display.pointer);
    this.#recordUndoState();
  }

  /**
   * Records for the input restorer what is held and what is about to be pressed. The keymap's changes are
   * still in Xlib's buffer at this point, so they too are recorded before they take effect.
   */
  #recordUndoState(keymap?: Keymap, strokes: Stroke[] = [], buttons: number[] = []): void {
    const shift = strokes.some(({ shift }) => shift) ? [this.#requireStroke(keymap!, "Shift")] : [];
    for (const code of keymap?.changes.mappedSpares ?? []) this.#borrowed.codes.add(code);
    const changes = {
      swapped: [],
      group: 0,
      capsLock: false,
      ...keymap?.changes,
      mappedSpares: [...this.#borrowed.codes],
    };
    this.display.inputRestorer.record({
      keys: [...this.#heldKeys.values(), ...strokes, ...shift].map(({ code }) => code),
      buttons: [...this.#heldButtons, ...buttons].map((button) => this.#physicalButton(button)),
      keymapChanges: keymap || this.#borrowed.codes.size ? changes : undefined,
    });
  }

  #updateUndoStateOnExit(): Disposable {
    return {
      [Symbol.dispose]: () => {
        this.#recordUndoState();
        // A call that is made without the input lock is an action of its own.
        if (this.#borrowed.codes.size && this.display.alive && !holdsInputLock(this.display)) {
          this.endAction();
        }
      },
    };
  }

  /**
   * Checks that input can be sent. The program is pinged first, because keys sent to a stopped program would
   * arrive at some later time.
   */
  async #checkReady(deadline: Deadline, window?: string): Promise<void> {
    if (!this.isAvailable()) {
      throw new AgentError({
        goal: "send input",
        found: "the X server lacks the XTEST extension",
        hint: "Enable it in its settings.",
        sent: false,
      });
    }
    const last = this.#lastHandled;
    const hasJustAnswered = last && last.window === window && performance.now() - last.at < RECENT_ANSWER_MS;
    await this.#requireAnswer(deadline, hasJustAnswered ? undefined : window);
  }

  async #requireAnswer(deadline: Deadline, window?: string): Promise<void> {
    if (window && !await this.windows.ping(deadline, xid(window))) {
      throw new NoAnswer("the program does not answer; it may be stopped or busy");
    }
    deadline.signal.throwIfAborted();
  }

  /**
   * Waits until the program knows the changed keymap. Chromium learns of a remapped key on a second
   * connection, which takes one more iteration of its event loop, so the program is pinged twice.
   */
  async #waitForKeymap(deadline: Deadline, keymap: Keymap | undefined, window?: string): Promise<void> {
    if (!keymap?.changed) return;
    await this.#requireAnswer(deadline, window);
    await this.#requireAnswer(deadline, window);
  }

  /**
   * Waits until the window manager, which sees a click first, has passed it on. Later keys and the ping would
   * otherwise overtake the click.
   */
  async #waitForClickDelivery(deadline: Deadline): Promise<void> {
    const wait = deadline.child(CLICK_DELIVERY_MS);
    while (!this.#heldButtons.size && this.#queryPointer().buttons && wait.remaining()) {
      await this.display.waitForEvent(wait.child(1), () => true);
    }
  }

  /**
   * Swing, which answers no pings, moves the focus by events that it queues at the press. A release that is
   * queued before them fires a button while the last field has not yet committed its text.
   */
  async #holdPress(deadline: Deadline, window: string): Promise<void> {
    if (this.windows.answersPings(xid(window))) return;
    // The press must be released even if the call is stopped meanwhile.
    const wait = new Deadline(MAX_HOLD_MS);
    while (!this.#queryPointer().buttons && wait.remaining() && !deadline.signal.aborted) {
      await this.display.waitForEvent(wait.child(1), () => true);
    }
    await this.windows.ping(wait, xid(window));
  }

  /** Waits until the window's program, or without a window the server, has handled the input. */
  async #waitUntilHandled(deadline: Deadline, window?: string): Promise<void> {
    this.#lastHandled = undefined;
    if (!window) {
      xlib().XSync(this.display.pointer, 0);
      return;
    }
    try {
      if (await this.windows.ping(deadline, xid(window))) {
        this.#lastHandled = { window, at: performance.now() };
        return;
      }
    } catch (error) {
      if (deadline.signal.aborted) await this.windows.ping(new Deadline(STOP_GRACE_MS), xid(window));
      throw error;
    }
    throw new AgentError({
      goal: "confirm the input",
      found: "it was sent, but the program has not taken it yet",
      hint: "Look before you repeat it.",
      code: "timeout",
    });
  }

  /** Opens the keymap with enough spare keys for these keys. */
  async #openKeymap(deadline: Deadline, keys: string[], window?: string): Promise<Keymap> {
    const open = (): Keymap =>
      new Keymap(this.display, new Set([...this.#heldKeys.values()].map(({ code }) => code)));
    let keymap = open();
    const missing = new Set(keys.filter((key) => !keymap.has(keysym(key))));
    if (missing.size > keymap.spareCount) {
      keymap[Symbol.dispose]();
      await this.#giveKeysBack(deadline.child(READ_KEYS_MS));
      keymap = open();
    }
    this.#recipient = window;
    if (window && !this.windows.answersPings(xid(window))) this.#borrowed.mayBeUnread = true;
    return keymap;
  }

  /** Gives the borrowed keys back now, once the program that may not have read them has nothing left to do. */
  async #giveKeysBack(deadline: Deadline): Promise<void> {
    if (this.#borrowed.codes.size && this.#borrowed.mayBeUnread && this.#recipient) {
      await this.windows.waitUntilIdle(deadline, xid(this.#recipient));
    }
    this.#borrowed.giveBack();
  }

  #requireStroke(keymap: Keymap, key: string): Stroke {
    const stroke = keymap.stroke(keysym(key));
    if (stroke) return stroke;
    throw new AgentError({
      goal: `send ${JSON.stringify(key)}`,
      found: "the layout lacks it and has no spare key",
      hint: "Paste the text.",
      sent: false,
    });
  }

  #sendKey(keymap: Keymap, key: string, stroke: Stroke, down: boolean): void {
    const fake = (code: number, pressed: boolean): number =>
      xtest().XTestFakeKeyEvent(this.display.pointer, code, +pressed, 0n);
    const shift = down && stroke.shift && !this.#heldKeys.has("Shift")
      ? this.#requireStroke(keymap, "Shift")
      : undefined;
    if (shift) fake(shift.code, true);
    fake(stroke.code, down);
    if (shift) fake(shift.code, false);
    if (down) this.#heldKeys.set(key, stroke);
    else this.#heldKeys.delete(key);
  }

  /** Returns the physical button for a logical one. A left-handed setting also swaps the buttons of XTEST. */
  #physicalButton(button: number): number {
    const mapping = new Uint8Array(32);
    xlib().XGetPointerMapping(this.display.pointer, mapping, mapping.length);
    return mapping.indexOf(button) + 1 || button;
  }

  #sendButton(button: number, down: boolean): void {
    xtest().XTestFakeButtonEvent(this.display.pointer, this.#physicalButton(button), +down, 0n);
    if (down) this.#heldButtons.add(button);
    else this.#heldButtons.delete(button);
  }

  #sendWheel(dx: number, dy: number): void {
    this.#clickRepeatedly(dy > 0 ? WHEEL.down : WHEEL.up, Math.abs(dy));
    this.#clickRepeatedly(dx > 0 ? WHEEL.right : WHEEL.left, Math.abs(dx));
  }

  #clickRepeatedly(button: number, count: number): void {
    for (let click = 0; click < count; click++) {
      this.#sendButton(button, true);
      this.#sendButton(button, false);
    }
  }
}
