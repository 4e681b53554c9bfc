/** Sends real mouse and key events, and tracks which keys and buttons it holds down. */
import { type Deadline, sleep } from "../../core/deadline.ts";
import type { Input, MouseButton } from "../../core/driver.ts";
import { AgentError } from "../../core/errors.ts";
import { contains, type Point } from "../../core/geometry.ts";
import { isModifier } from "../../core/keys.ts";
import { quote } from "../../core/text.ts";
import { Ax, ifAnswered } from "./ax.ts";
import { activeWindowOf } from "./focus.ts";
import { InputSource } from "./input-source.ts";
import { MODIFIER_FLAGS, NAMED_KEYS } from "./keycodes.ts";
import { type Key, Layout } from "./layout.ts";
import { doubles, Pool, type Ref, utf16 } from "./pool.ts";
import { requireAccessibility } from "./rights.ts";
import { Screen } from "./screen.ts";
import { listSurfaces, parseWindowId } from "./surfaces.ts";
import { BUTTONS, cg, EVENT, FIELD, LAYER, SCROLL_LINES, TAP } from "./symbols.ts";

/** Our events carry this mark, so that none is mistaken for a person's. */
export const OWN_INPUT_MARK = 0x4465736bn;
/** The time allowed for an event to arrive. Posting only queues it, and nothing reports its arrival. */
const TRANSIT_MS = 8;
const KEY_MS = 2;
const HANDLED_TIMEOUT_MS = 500;
const LINES_PER_NOTCH = 3;
const MAX_CHARACTERS_PER_CALL = 32;
const KEY_OF: Record<string, string> = { "\n": "Enter", "\t": "Tab" };
/** The flags that a keyboard sets on arrows and function keys, and that shortcuts with them expect. */
const KEY_FLAGS = 1n << 21n | 1n << 23n;

interface Stroke extends Key {
  /** The text that the key types, where the code alone would not type it. */
  text?: string;
}

export function locationOf(event: Deno.PointerValue): Point {
  const [x, y] = doubles(cg().CGEventGetLocation(event));
  return { x, y };
}

/** Returns the pointer's position in points. */
export function pointerLocation(): Point {
  using pool = new Pool();
  return locationOf(pool.ownCreated(cg().CGEventCreate(null)));
}

function isShortcut(held: Iterable<string>): boolean {
  return [...held].some((key) => isModifier(key) && key !== "Shift");
}

/**
 * Shortcuts are matched by key code, so a character without a key can be typed but cannot be in a shortcut. Some
 * programs, such as virtual machines, go by the code and the flags of typed text too.
 */
function strokeOf(key: string, layout: Layout, held: ReadonlySet<string>): Stroke {
  const named = NAMED_KEYS.get(key);
  if (named !== undefined) return { code: named, flags: 0n };
  const inChord = [...held].some(isModifier) && layout.keyInChord(key, { hasCommand: held.has("Meta") });
  if (inChord) return inChord;
  if ([...key].length > 1 || isShortcut(held)) {
    throw new AgentError({
      goal: `press ${quote(key)}`,
      found: "this Mac's keyboard has no such key",
      hint: "Use another, or the menu.",
      code: "usage",
    });
  }
  return { code: 0, flags: 0n, ...layout.keyToType(key), text: key };
}

/** The Dock and a status item never become active, so keys for them would go to the app in front. */
function checkTakesKeys(deadline: Deadline, window: string): void {
  const [{ pid, number }, onScreen] = [parseWindowId(window), listSurfaces()];
  const isPanel = onScreen.some((surface) => surface.number === number && surface.layer >= LAYER.dock);
  const hasMenu = onScreen.some((surface) => surface.pid === pid && surface.layer === LAYER.menu);
  if (!isPanel || hasMenu || activeWindowOf(deadline, pid) === number) return;
  throw new AgentError({
    goal: "press keys",
    found: "that part of the desktop does not have the keyboard",
    hint: "Click it, or name a window.",
    sent: false,
  });
}

export class RealInput implements Disposable {
  readonly #source = new InputSource();
  readonly #keys = new Map<string, Stroke>();
  readonly #buttons = new Set<MouseButton>();

  get holding(): boolean {
    return this.#keys.size + this.#buttons.size > 0;
  }

  async send(deadline: Deadline, events: Input[], window?: string): Promise<void> {
    requireAccessibility();
    deadline.signal.throwIfAborted();
    const pressed = events.flatMap((event) => event.kind === "key" && event.down ? event.key : []);
    if (window !== undefined && !pressed.every(isModifier)) checkTakesKeys(deadline, window);
    const typesText = pressed.some((key) => !NAMED_KEYS.has(key)) &&
      !isShortcut([...this.#keys.keys(), ...pressed]);
    const send = (): Promise<void> => this.#sendEvents(deadline, events, window);
    await (typesText ? this.#source.withPlainLayout(deadline, send) : send());
  }

  type(deadline: Deadline, text: string, window: string): Promise<number> {
    return this.#source.withPlainLayout(deadline, () => this.#typeText(deadline, text, window));
  }

  release(): void {
    using pool = new Pool();
    for (const button of [...this.#buttons]) {
      this.#sendButton(pool, { button, down: false }, pointerLocation(), 1);
    }
    for (const [key, stroke] of [...this.#keys].reverse()) this.#sendKey(pool, { key, down: false }, stroke);
  }

  [Symbol.dispose](): void {
    this.release();
    this.#source.restore();
  }

  async #sendEvents(deadline: Deadline, events: Input[], window?: string): Promise<void> {
    const screen = Screen.read();
    const strokes = this.#planStrokes(events, screen);
    using pool = new Pool();
    let position = pointerLocation();
    // Programs do not time clicks themselves: each event carries its number in the series.
    let series: { button?: MouseButton; clicks: number } = { clicks: 1 };
    for (const event of events) {
      if (event.kind === "move") {
        const [held] = this.#buttons;
        position = screen.toPoint(event);
        series = { clicks: 1 };
        this.#post(
          this.#createMouseEvent(pool, held ? BUTTONS[held].dragged : EVENT.moved, position, held ?? "left"),
        );
      } else if (event.kind === "button") {
        const { button, down } = event;
        if (down) series = { button, clicks: series.button === button ? series.clicks + 1 : 1 };
        this.#sendButton(pool, event, position, series.clicks);
      } else if (event.kind === "wheel") {
        const [lines, columns] = [event.dy, event.dx].map((notches) => -notches * LINES_PER_NOTCH);
        const wheel = pool.ownCreated(
          cg().CGEventCreateScrollWheelEvent2(null, SCROLL_LINES, 2, lines, columns, 0),
        );
        cg().CGEventSetLocation(wheel, Float64Array.of(position.x, position.y));
        this.#post(wheel);
      } else this.#sendKey(pool, event, strokes.get(event)!);
    }
    await sleep(TRANSIT_MS);
    if (window === undefined) return;
    // A program answers on the thread that handles its events, so an answer suggests that it has handled
    // these.
    using ax = new Ax(deadline.child(HANDLED_TIMEOUT_MS));
    ifAnswered(() => ax.get(ax.app(parseWindowId(window).pid), "AXRole"));
  }

  async #typeText(deadline: Deadline, text: string, window: string): Promise<number> {
    const [{ pid, number }, layout] = [parseWindowId(window), Layout.current()];
    using pool = new Pool();
    let sent = 0;
    for (const character of Iterator.from(text).take(MAX_CHARACTERS_PER_CALL)) {
      // Once something has been typed, the caller must learn how much, so a lack of an answer must not throw.
      const active = sent ? ifAnswered(() => activeWindowOf(deadline, pid)) : activeWindowOf(deadline, pid);
      if (active !== number) break;
      const key = KEY_OF[character] ?? character;
      for (const down of [true, false]) this.#sendKey(pool, { key, down }, strokeOf(key, layout, new Set()));
      sent += character.length;
      await sleep(key === character ? KEY_MS : TRANSIT_MS);
      if (key !== character || deadline.signal.aborted) break;
    }
    return sent;
  }

  /** Checks all events and looks up their keys before any is sent, so that a failure leaves no key down. */
  #planStrokes(events: Input[], screen: Screen): Map<Input, Stroke> {
    const strokes = new Map<Input, Stroke>();
    const held = new Set(this.#keys.keys());
    let layout: Layout | undefined;
    for (const event of events) {
      // macOS would move the pointer to the nearest display, and click there.
      if (
        event.kind === "move" && !screen.displays.some(({ frame }) => contains(frame, screen.toPoint(event)))
      ) {
        throw new AgentError({
          goal: `reach ${event.x},${event.y}`,
          found: "no display is there",
          hint: "Move the window.",
        });
      }
      if (event.kind !== "key") continue;
      layout ??= Layout.current();
      strokes.set(event, strokeOf(event.key, layout, held));
      if (event.down) held.add(event.key);
      else held.delete(event.key);
    }
    return strokes;
  }

  #createMouseEvent(pool: Pool, type: number, { x, y }: Point, button: MouseButton): Ref {
    return pool.ownCreated(
      cg().CGEventCreateMouseEvent(null, type, Float64Array.of(x, y), BUTTONS[button].number),
    );
  }

  #sendButton(
    pool: Pool,
    { button, down }: { button: MouseButton; down: boolean },
    position: Point,
    clicks: number,
  ): void {
    const event = this.#createMouseEvent(pool, BUTTONS[button][down ? "down" : "up"], position, button);
    cg().CGEventSetIntegerValueField(event, FIELD.clickState, BigInt(clicks));
    if (down) this.#buttons.add(button);
    else this.#buttons.delete(button);
    this.#post(event);
  }

  #sendKey(pool: Pool, { key, down }: { key: string; down: boolean }, stroke: Stroke): void {
    const { code, text } = stroke;
    const event = pool.ownCreated(cg().CGEventCreateKeyboardEvent(null, code, down));
    if (text) cg().CGEventKeyboardSetUnicodeString(event, BigInt(text.length), utf16(text));
    if (down) this.#keys.set(key, stroke);
    else this.#keys.delete(key);
    const special = NAMED_KEYS.has(key) && !MODIFIER_FLAGS.has(key)
      ? cg().CGEventGetFlags(event) & KEY_FLAGS
      : 0n;
    this.#post(event, stroke.flags | special);
  }

  /** Sets the modifiers on every event, which would otherwise inherit those of the previous event. */
  #post(event: Ref, flags = 0n): void {
    for (const key of this.#keys.keys()) flags |= MODIFIER_FLAGS.get(key) ?? 0n;
    cg().CGEventSetFlags(event, flags);
    cg().CGEventSetIntegerValueField(event, FIELD.userData, OWN_INPUT_MARK);
    cg().CGEventPost(TAP.hid, event);
  }
}
