/** Real pointer and key events, through XTEST. */
import { Deadline } from "../../core/deadline.ts";
import type { Input, MouseButton } from "../../core/driver.ts";
import { AgentError, NoAnswer } from "../../core/errors.ts";
import type { Point } from "../../core/geometry.ts";
import { keysym } from "../linux/keysyms.ts";
import type { Display } from "./display.ts";
import { Keymap, type Stroke } from "./keymap.ts";
import { xlib, xtest } from "./symbols.ts";
import { type Windows, xid } from "./windows.ts";

const BUTTONS: Record<MouseButton, number> = { left: 1, middle: 2, right: 3 };
const WHEEL = { up: 4, down: 5, left: 6, right: 7 } as const;
/** The most characters sent before the program must catch up. It bounds how late a stop takes effect. */
const BURST = 16;
/** After a stop, how long keys already sent keep their meaning. */
const GRACE_MS = 100;
/** A button that stays down for longer than this is held by a person. */
const HELD_BACK_MS = 2000;

export class RealInput {
  readonly #keys = new Map<string, Stroke>();
  readonly #buttons = new Set<number>();

  constructor(private readonly display: Display, private readonly windows: Windows) {}

  available(): boolean {
    const unused = new Int32Array(1);
    return xtest().XTestQueryExtension(this.display.pointer, unused, unused, unused, unused) !== 0;
  }

  get holding(): boolean {
    return this.#keys.size + this.#buttons.size > 0;
  }

  position(): Point {
    const { x, y } = this.#pointer();
    return { x, y };
  }

  /** As programs have been told it, which lags while the window manager holds a click back. */
  #pointer(): Point & { buttons: number } {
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
    await this.#before(deadline, keys.length ? window : undefined);
    using _ = this.#settling();
    using keymap = keys.length ? this.#keymap() : undefined;
    if (keys.length > 2 || this.#keys.size) { for (const { key } of keys) keymap!.placeLetter(key); }
    // Every key is looked up first, so that a failure leaves none down.
    const strokes = keys.map(({ key, down }) => !down && this.#keys.get(key) || this.#stroke(keymap!, key));
    this.#owe(
      keymap,
      strokes,
      events.flatMap((event) => event.kind === "button" ? BUTTONS[event.button] : []),
    );
    await this.#learn(deadline, keymap, window);
    for (const event of events) {
      if (event.kind === "move") xtest().XTestFakeMotionEvent(this.display.pointer, -1, event.x, event.y, 0n);
      else if (event.kind === "button") this.#button(BUTTONS[event.button], event.down);
      else if (event.kind === "wheel") this.#wheel(event.dx, event.dy);
      else this.#key(keymap!, event.key, strokes.shift()!, event.down);
      if (event.kind === "button" && !event.down || event.kind === "wheel") await this.#delivered(deadline);
    }
    await this.#after(deadline, window);
  }

  async type(deadline: Deadline, text: string, window: string): Promise<number> {
    await this.#before(deadline, window);
    const focus = this.windows.focus();
    if (!this.windows.holds(xid(window), focus)) return 0;
    using _ = this.#settling();
    using keymap = this.#keymap();
    const strokes: [string, Stroke][] = [];
    for (const char of text) {
      const stroke = strokes.length ? keymap.stroke(keysym(char)) : this.#stroke(keymap, char);
      if (!stroke) break;
      // Enter and Tab may close the window or move the focus, which must be seen before more is sent.
      if (strokes.push([char, stroke]) === BURST || char === "\n" || char === "\t") break;
    }
    this.#owe(keymap, strokes.map(([, stroke]) => stroke));
    await this.#learn(deadline, keymap, window);
    // While the server serves only us, no other program can take the focus between the check and a key.
    xlib().XGrabServer(this.display.pointer);
    let length = 0;
    for (const [char, stroke] of strokes) {
      if (this.windows.focus() !== focus) break;
      this.#key(keymap, char, stroke, true);
      this.#key(keymap, char, stroke, false);
      length += char.length;
    }
    xlib().XUngrabServer(this.display.pointer);
    await this.#after(deadline, window);
    return length;
  }

  release(): void {
    if (!this.display.alive || !this.#keys.size && !this.#buttons.size) return;
    for (const { code } of this.#keys.values()) xtest().XTestFakeKeyEvent(this.display.pointer, code, 0, 0n);
    this.#keys.clear();
    for (const button of this.#buttons) this.#button(button, false);
    xlib().XFlush(this.display.pointer);
    this.#owe();
  }

  /** Tells the keeper what is held, and what is about to be pressed. Xlib has yet to send the keymap's changes. */
  #owe(keymap?: Keymap, strokes: Stroke[] = [], buttons: number[] = []): void {
    const shift = strokes.some(({ shift }) => shift) ? [this.#stroke(keymap!, "Shift")] : [];
    this.display.keeper.note({
      keys: [...this.#keys.values(), ...strokes, ...shift].map(({ code }) => code),
      buttons: [...this.#buttons, ...buttons].map((button) => this.#physical(button)),
      loan: keymap?.loan,
    });
  }

  #settling(): Disposable {
    return { [Symbol.dispose]: () => this.#owe() };
  }

  /** Keys sent to a stopped program would arrive at some later time, so it is asked first. */
  async #before(deadline: Deadline, window?: string): Promise<void> {
    if (!this.available()) {
      throw new AgentError({
        goal: "send input",
        found: "the X server lacks the XTEST extension",
        hint: "Enable it in its settings.",
      });
    }
    if (window && !await this.windows.caughtUp(deadline, xid(window))) {
      throw new NoAnswer("the program does not answer; it may be stopped or busy");
    }
    deadline.signal.throwIfAborted();
  }

  /** Chromium hears of a lent key on a second connection, which takes it a turn of its loop more. */
  async #learn(deadline: Deadline, keymap: Keymap | undefined, window?: string): Promise<void> {
    for (let turn = 0; keymap?.changed && turn < 2; turn++) await this.#before(deadline, window);
  }

  /** A window manager sees a click first and passes it on later. Keys, and our question, would overtake it. */
  async #delivered(deadline: Deadline): Promise<void> {
    const brief = deadline.child(HELD_BACK_MS);
    while (!this.#buttons.size && this.#pointer().buttons && brief.remaining()) {
      await this.display.next(brief.child(1), () => true);
    }
  }

  async #after(deadline: Deadline, window?: string): Promise<void> {
    if (!window) return void xlib().XSync(this.display.pointer, 0);
    try {
      if (await this.windows.caughtUp(deadline, xid(window))) return;
    } catch (error) {
      if (deadline.signal.aborted) await this.windows.caughtUp(new Deadline(GRACE_MS), xid(window));
      throw error;
    }
    throw new AgentError({
      goal: "confirm the input",
      found: "it was sent, but the program has not taken it yet",
      hint: "Look before you repeat it.",
      code: "timeout",
    });
  }

  #keymap(): Keymap {
    return new Keymap(this.display, new Set([...this.#keys.values()].map(({ code }) => code)));
  }

  #stroke(keymap: Keymap, key: string): Stroke {
    const stroke = keymap.stroke(keysym(key));
    if (stroke) return stroke;
    throw new AgentError({
      goal: `send ${JSON.stringify(key)}`,
      found: "the layout lacks it and has no spare key",
      hint: "Use fill.",
    });
  }

  #key(keymap: Keymap, key: string, stroke: Stroke, down: boolean): void {
    const fake = (code: number, pressed: boolean): number =>
      xtest().XTestFakeKeyEvent(this.display.pointer, code, +pressed, 0n);
    const shift = down && stroke.shift && !this.#keys.has("Shift")
      ? this.#stroke(keymap, "Shift")
      : undefined;
    if (shift) fake(shift.code, true);
    fake(stroke.code, down);
    if (shift) fake(shift.code, false);
    if (down) this.#keys.set(key, stroke);
    else this.#keys.delete(key);
  }

  /** A left-handed setting swaps the buttons, also ours. */
  #physical(button: number): number {
    const mapping = new Uint8Array(32);
    xlib().XGetPointerMapping(this.display.pointer, mapping, mapping.length);
    return mapping.indexOf(button) + 1 || button;
  }

  #button(button: number, down: boolean): void {
    xtest().XTestFakeButtonEvent(this.display.pointer, this.#physical(button), +down, 0n);
    if (down) this.#buttons.add(button);
    else this.#buttons.delete(button);
  }

  #wheel(dx: number, dy: number): void {
    for (
      const [notches, button] of [[dy, dy > 0 ? WHEEL.down : WHEEL.up], [
        dx,
        dx > 0 ? WHEEL.right : WHEEL.left,
      ]]
    ) {
      for (let notch = 0; notch < Math.abs(notches); notch++) {
        for (const down of [true, false]) this.#button(button, down);
      }
    }
  }
}
