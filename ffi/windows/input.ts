/** Real pointer and key events, through `SendInput`. */
import { type Deadline, sleep } from "../../core/deadline.ts";
import type { Input, MouseButton } from "../../core/driver.ts";
import { AgentError, NoAnswer } from "../../core/errors.ts";
import type { Point } from "../../core/geometry.ts";
import { isModifier } from "../../core/keys.ts";
import { quote } from "../../core/text.ts";
import { LAYOUTS } from "./constants.ts";
import { handleOf, inputOf, processOf, topLevelAt } from "./handles.ts";
import { buttonEvent, type InputEvent, moveEvent, send, wheelEvents } from "./input-events.ts";
import { activeLayout, capsLockOn, type Stroke, strokeOf, unicodeStroke } from "./keymap.ts";
import { Struct } from "./memory.ts";
import { answers, SILENT, unconfirmed } from "./messages.ts";
import { explainRank, outranksUs } from "./processes.ts";
import { LOCKED, virtualScreen } from "./screen.ts";
import { user32 } from "./symbols.ts";

/** The most characters sent before the program must catch up. It bounds how late a stop takes effect. */
const BURST = 16;
const KEY_OF: Record<string, string> = { "\n": "Enter", "\t": "Tab" };
/** A program that answers this fast after a pause, this often in a row, was waiting for messages. */
const IDLE = { ms: 3, rounds: 2, pauseMs: 2 };
/** How often a program that is never idle is asked, besides once for each event. */
const BUSY_ROUNDS = 4;

export function pointerPosition(): Point {
  const point = new Struct(LAYOUTS.POINT);
  if (!user32().GetCursorPos(point.bytes)) {
    throw new AgentError({ goal: "find the pointer", found: "Windows refuses", hint: LOCKED });
  }
  return { x: point.number("x"), y: point.number("y") };
}

function deliver(events: InputEvent[]): void {
  if (!send(events)) throw new AgentError({ goal: "send input", found: "Windows refuses it", hint: LOCKED });
}

function refuseOutranking(hwnd: bigint): void {
  const pid = processOf(hwnd);
  if (outranksUs(pid)) throw new AgentError(`Cannot send input: ${explainRank(pid)}`);
}

function moveTo(point: Point): void {
  const arrived = (): boolean => {
    const { x, y } = pointerPosition();
    return x === point.x && y === point.y;
  };
  deliver([moveEvent(point, virtualScreen())]);
  // Across screens of different density, the event can miss by a pixel.
  if (!arrived()) user32().SetCursorPos(point.x, point.y);
  if (!arrived()) {
    throw new AgentError({
      goal: `move the pointer to ${point.x},${point.y}`,
      found: "no screen is there, or something holds the pointer",
      hint: "Move the window.",
    });
  }
}

/** Input for a stopped program would arrive at some later time, so it is asked first. */
async function before(deadline: Deadline, window?: string): Promise<void> {
  if (window) refuseOutranking(handleOf(window));
  if (window && !await answers(deadline, handleOf(window))) throw new NoAnswer(SILENT);
  deadline.signal.throwIfAborted();
}

/** Questions overtake input, and Windows does not say when that is taken. A program takes some between two questions. */
async function after(deadline: Deadline, events: number, window?: string): Promise<void> {
  for (let round = 0, idle = 0; window && idle < IDLE.rounds && round < events + BUSY_ROUNDS; round++) {
    await sleep(IDLE.pauseMs, deadline.signal);
    const asked = performance.now();
    if (!await answers(deadline, handleOf(window))) throw unconfirmed("input");
    idle = performance.now() - asked < IDLE.ms ? idle + 1 : 0;
  }
}

export class RealInput {
  readonly #keys = new Map<string, Stroke>();
  readonly #buttons = new Set<MouseButton>();

  get holding(): boolean {
    return this.#keys.size + this.#buttons.size > 0;
  }

  async send(deadline: Deadline, events: Input[], window?: string): Promise<void> {
    await before(deadline, window);
    const layout = activeLayout();
    const keys = events.filter((event) => event.kind === "key");
    const chord = [...this.#keys.keys(), ...keys.map(({ key }) => key)].some(isModifier);
    // Every key is looked up first, so that a failure leaves none down.
    const strokes = keys.map(({ key }) => this.#keys.get(key) ?? this.#stroke(key, layout, chord));
    try {
      for (const event of events) {
        if (event.kind === "move") moveTo(event);
        else if (event.kind === "key") this.#key(event.key, strokes.shift()!, event.down, layout);
        else {
          if (event.kind === "wheel" || event.down) refuseOutranking(topLevelAt(pointerPosition()));
          if (event.kind === "wheel") deliver(wheelEvents(event.dx, event.dy));
          else this.#button(event.button, event.down);
        }
      }
    } catch (error) {
      this.release();
      throw error;
    }
    await after(deadline, events.length, window);
  }

  async type(deadline: Deadline, text: string, window: string): Promise<number> {
    await before(deadline, window);
    const hwnd = handleOf(window);
    const { focus } = inputOf(hwnd);
    let length = 0;
    for (const char of text) {
      if (user32().GetForegroundWindow() !== hwnd || inputOf(hwnd).focus !== focus) break;
      const strokes = char in KEY_OF
        ? [strokeOf(KEY_OF[char], activeLayout())!]
        : char.split("").map(unicodeStroke);
      deliver(strokes.flatMap((stroke) => [...stroke.events(true), ...stroke.events(false)]));
      length += char.length;
      // Enter and Tab may close the window or move the focus, which must be seen before more is sent.
      if (length >= BURST || char in KEY_OF) break;
    }
    await after(deadline, 2 * length, window);
    return length;
  }

  release(): void {
    send([
      ...[...this.#keys.values()].reverse().flatMap((stroke) => stroke.events(false)),
      ...[...this.#buttons].map((button) => buttonEvent(button, false)),
    ]);
    this.#keys.clear();
    this.#buttons.clear();
  }

  #stroke(key: string, layout: bigint, chord: boolean): Stroke {
    const inverted = !chord && [...key].length === 1 && key.toLowerCase() !== key.toUpperCase() &&
      capsLockOn();
    const stroke = inverted ? undefined : strokeOf(key, layout, chord);
    if (stroke || !chord) return stroke ?? unicodeStroke(key);
    throw new AgentError({
      goal: `press ${quote(key)} with a modifier`,
      found: "the program's keyboard layout lacks it",
      hint: "Switch the layout.",
    });
  }

  #key(key: string, stroke: Stroke, down: boolean, layout: bigint): void {
    if (down) refuseOutranking(user32().GetForegroundWindow());
    const around = (pressed: boolean): InputEvent[] =>
      stroke.modifiers.filter((name) => down && !this.#keys.has(name)).flatMap((name) =>
        strokeOf(name, layout)!.events(pressed)
      );
    deliver([...around(true), ...stroke.events(down), ...around(false)]);
    if (down) this.#keys.set(key, stroke);
    else this.#keys.delete(key);
  }

  #button(button: MouseButton, down: boolean): void {
    deliver([buttonEvent(button, down)]);
    if (down) this.#buttons.add(button);
    else this.#buttons.delete(button);
  }
}
