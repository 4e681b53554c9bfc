/** Real pointer and key events, through `SendInput`. */
import { type Deadline, sleep } from "../../core/deadline.ts";
import type { Input, MouseButton } from "../../core/driver.ts";
import { AgentError, NoAnswer } from "../../core/errors.ts";
import type { Point } from "../../core/geometry.ts";
import { isModifier } from "../../core/keys.ts";
import { quote } from "../../core/text.ts";
import { bringForward } from "./changes.ts";
import { LAYOUTS } from "./constants.ts";
import { className, handleOf, inputStateOf, processOf, threadOf, topLevelAt } from "./handles.ts";
import { buttonEvent, type InputEvent, moveEvent, send, wheelEvents } from "./input-events.ts";
import { activeLayout, isCapsLockOn, type Stroke, strokeOf, unicodeStroke } from "./keymap.ts";
import { Struct } from "./memory.ts";
import { isResponding, NOT_RESPONDING, unconfirmedError } from "./messages.ts";
import { hasMoreRights, moreRightsReason } from "./processes.ts";
import { LOCKED_HINT, virtualScreen } from "./screen.ts";
import { isPanel } from "./surfaces.ts";
import { user32 } from "./symbols.ts";

/** The most characters sent before the program must catch up. It bounds how late a stop takes effect. */
const MAX_BURST_LENGTH = 16;
/**
 * The editor of Windows 11's Notepad repeats a character in place of others that came just before it. Others have
 * measured errors at 15 ms between characters, and at 20 ms on a virtual machine.
 */
const SLOW_EDITOR = { className: "RichEditD2DPT", pauseMs: 40 };
const FOREGROUND_POLL_MS = 20;
const KEY_OF: Record<string, string> = { "\n": "Enter", "\t": "Tab" };
/** A program counts as idle once it has answered within `ms`, after a pause, `rounds` times in a row. */
const IDLE = { ms: 3, rounds: 2, pauseMs: 2 };
/** A program that is never idle is pinged once for each event, and this many times more. */
const BUSY_ROUNDS = 4;

export function pointerPosition(): Point {
  const point = new Struct(LAYOUTS.POINT);
  if (!user32().GetCursorPos(point.bytes)) {
    throw new AgentError({ goal: "find the pointer", found: "Windows refuses", hint: LOCKED_HINT });
  }
  return { x: point.number("x"), y: point.number("y") };
}

function deliver(events: InputEvent[]): void {
  if (!send(events)) {
    throw new AgentError({ goal: "send input", found: "Windows refuses it", hint: LOCKED_HINT });
  }
}

function refuseElevated(hwnd: bigint): void {
  const pid = processOf(hwnd);
  if (hasMoreRights(pid)) throw new AgentError({ goal: "send input", ...moreRightsReason(pid) });
}

function moveTo(point: Point): void {
  const hasArrived = (): boolean => {
    const { x, y } = pointerPosition();
    return x === point.x && y === point.y;
  };
  deliver([moveEvent(point, virtualScreen())]);
  // Across screens of different density, the event can miss by a pixel.
  if (!hasArrived()) user32().SetCursorPos(point.x, point.y);
  if (!hasArrived()) {
    throw new AgentError({
      goal: `move the pointer to ${point.x},${point.y}`,
      found: "no screen is there, or something holds the pointer",
      hint: "Move the window.",
    });
  }
}

/** Checks that the program can take input. Input for a suspended program would arrive at some later time. */
async function checkReady(deadline: Deadline, window?: string): Promise<void> {
  if (window) {
    refuseElevated(handleOf(window));
    if (!await isResponding(deadline, handleOf(window))) throw new NoAnswer(NOT_RESPONDING);
  }
  deadline.signal.throwIfAborted();
}

/** A part of the desktop takes clicks while it is not active, but keys go to the active window. */
async function directKeysTo(deadline: Deadline, hwnd: bigint): Promise<void> {
  const hasKeyboard = (): boolean => threadOf(user32().GetForegroundWindow()) === threadOf(hwnd);
  if (!isPanel(hwnd) || hasKeyboard()) return;
  // A window of another thread becomes the foreground window only when that thread has handled the request.
  const wait = deadline.child(deadline.waits.windowManager);
  while (!wait.expired) {
    await bringForward(deadline, hwnd);
    await isResponding(wait, hwnd);
    if (hasKeyboard()) return;
    await sleep(FOREGROUND_POLL_MS, deadline.signal);
  }
  throw new AgentError({
    goal: "send the keys",
    found: "that part of the desktop does not take the focus",
    hint: "Click it.",
    sent: false,
  });
}

/**
 * Waits until the program has probably handled the input, which Windows does not report. Sent messages
 * overtake queued input, but a program handles some input between two pings, so it is pinged until it is
 * idle.
 */
async function waitUntilHandled(deadline: Deadline, events: number, window?: string): Promise<void> {
  if (!window) return;
  let idleRounds = 0;
  for (let round = 0; round < events + BUSY_ROUNDS && idleRounds < IDLE.rounds; round++) {
    await sleep(IDLE.pauseMs, deadline.signal);
    const pingedAt = performance.now();
    // The frame of a Store app belongs to another process than the control that takes the input.
    const receiver = inputStateOf(handleOf(window)).focus || handleOf(window);
    if (!await isResponding(deadline, receiver)) throw unconfirmedError("input");
    idleRounds = performance.now() - pingedAt < IDLE.ms ? idleRounds + 1 : 0;
  }
}

export class RealInput {
  readonly #keys = new Map<string, Stroke>();
  readonly #buttons = new Set<MouseButton>();

  get holding(): boolean {
    return this.#keys.size + this.#buttons.size > 0;
  }

  async send(deadline: Deadline, events: Input[], window?: string): Promise<void> {
    await checkReady(deadline, window);
    const keys = events.filter((event) => event.kind === "key");
    const isForPointer = keys.length < events.length;
    if (window && !isForPointer && keys.some(({ down }) => down)) {
      await directKeysTo(deadline, handleOf(window));
    }
    const layout = activeLayout();
    const chord = [...this.#keys.keys(), ...keys.map(({ key }) => key)].some(isModifier);
    // Every key is looked up first, so that a failure leaves none down.
    const strokes = keys.map(({ key }) => this.#keys.get(key) ?? this.#strokeFor(key, layout, chord));
    try {
      for (const event of events) {
        if (event.kind === "move") moveTo(event);
        else if (event.kind === "key") this.#sendKey(event.key, strokes.shift()!, event.down, layout);
        else {
          if (event.kind === "wheel" || event.down) refuseElevated(topLevelAt(pointerPosition()));
          if (event.kind === "wheel") deliver(wheelEvents(event.dx, event.dy));
          else this.#sendButton(event.button, event.down);
        }
      }
    } catch (error) {
      this.release();
      throw error;
    }
    await waitUntilHandled(deadline, events.length, window);
  }

  async type(deadline: Deadline, text: string, window: string): Promise<number> {
    await checkReady(deadline, window);
    const hwnd = handleOf(window);
    const { focus } = inputStateOf(hwnd);
    const isSlow = className(focus) === SLOW_EDITOR.className;
    let length = 0;
    for (const char of text) {
      if (user32().GetForegroundWindow() !== hwnd || inputStateOf(hwnd).focus !== focus) break;
      const strokes = char in KEY_OF
        ? [strokeOf(KEY_OF[char], activeLayout())!]
        : char.split("").map(unicodeStroke);
      deliver(strokes.flatMap((stroke) => [...stroke.events(true), ...stroke.events(false)]));
      length += char.length;
      // Enter and Tab may close the window or move the focus, which the caller must check before more is
      // sent.
      if (length >= MAX_BURST_LENGTH || char in KEY_OF || isSlow) break;
    }
    if (isSlow && length) await sleep(SLOW_EDITOR.pauseMs, deadline.signal);
    await waitUntilHandled(deadline, 2 * length, window);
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

  #strokeFor(key: string, layout: bigint, chord: boolean): Stroke {
    // Caps Lock would invert the case of a letter that is sent by its key.
    const inverted = !chord && [...key].length === 1 && key.toLowerCase() !== key.toUpperCase() &&
      isCapsLockOn();
    const stroke = inverted ? undefined : strokeOf(key, layout, chord);
    if (stroke) return stroke;
    if (!chord) return unicodeStroke(key);
    throw new AgentError({
      goal: `press ${quote(key)} with a modifier`,
      found: "the program's keyboard layout lacks it",
      hint: "Switch the layout.",
    });
  }

  #sendKey(key: string, stroke: Stroke, down: boolean, layout: bigint): void {
    if (down) refuseElevated(user32().GetForegroundWindow());
    const modifierEvents = (pressed: boolean): InputEvent[] =>
      stroke.modifiers.filter((name) => down && !this.#keys.has(name)).flatMap((name) =>
        strokeOf(name, layout)!.events(pressed)
      );
    deliver([...modifierEvents(true), ...stroke.events(down), ...modifierEvents(false)]);
    if (down) this.#keys.set(key, stroke);
    else this.#keys.delete(key);
  }

  #sendButton(button: MouseButton, down: boolean): void {
    deliver([buttonEvent(button, down)]);
    if (down) this.#buttons.add(button);
    else this.#buttons.delete(button);
  }
}
