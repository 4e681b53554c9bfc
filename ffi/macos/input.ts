/** Sends real mouse and key events, and knows what it holds down. */
import { type Deadline, sleep } from "../../core/deadline.ts";
import type { Input, MouseButton } from "../../core/driver.ts";
import { AgentError } from "../../core/errors.ts";
import { contains, type Point } from "../../core/geometry.ts";
import { quote } from "../../core/text.ts";
import { Ax, ifAnswered } from "./ax.ts";
import { codeOf, MODIFIER_FLAGS, NAMED_KEYS, readLayout } from "./keycodes.ts";
import { doubles, Pool, type Ref, utf16 } from "./pool.ts";
import { needAccessibility } from "./rights.ts";
import { Screen } from "./screen.ts";
import { parseWindowId } from "./surfaces.ts";
import { BUTTONS, cg, EVENT, FIELD, SCROLL_LINES, TAP } from "./symbols.ts";
import { activeOf } from "./windows.ts";

/** Our events carry this, so that none is taken for a person's. */
export const OUR_MARK = 0x4465736bn;
/** Posting only queues an event, and nothing tells when it has arrived. */
const TRANSIT_MS = 8;
const KEY_MS = 2;
const TAKEN_MS = 500;
const LINES_A_NOTCH = 3;
const CHARACTERS_A_CALL = 32;
/** The flags that a keyboard sets on arrows and function keys, and that shortcuts with them expect. */
const KEY_FLAGS = 1n << 21n | 1n << 23n;

interface Stroke {
  code: number;
  /** What it types, where the code alone would not. */
  text?: string;
}

export function locationOf(event: Deno.PointerValue): Point {
  const [x, y] = doubles(cg().CGEventGetLocation(event));
  return { x, y };
}

/** In points. */
export function pointerLocation(): Point {
  using pool = new Pool();
  return locationOf(pool.created(cg().CGEventCreate(null)));
}

/** A shortcut goes by the key's code, so a character without a key can be typed but is no shortcut. */
function strokeOf(key: string, layout: Map<number, string>, shortcut: boolean): Stroke {
  const named = NAMED_KEYS.get(key);
  if (named !== undefined) return { code: named };
  const code = codeOf(key, layout);
  if ([...key].length > 1 || code === undefined && shortcut) {
    throw new AgentError({
      goal: `press ${quote(key)}`,
      found: "this Mac's keyboard has no such key",
      hint: "Use another, or the menu.",
      code: "usage",
    });
  }
  return { code: code ?? 0, text: shortcut ? undefined : key };
}

export class RealInput {
  readonly #keys = new Map<string, Stroke>();
  readonly #buttons = new Set<MouseButton>();

  get holding(): boolean {
    return this.#keys.size + this.#buttons.size > 0;
  }

  async send(deadline: Deadline, events: Input[], window?: string): Promise<void> {
    needAccessibility();
    deadline.signal.throwIfAborted();
    const screen = Screen.read();
    const strokes = this.#plan(events, screen);
    using pool = new Pool();
    let at = pointerLocation();
    // Programs do not time clicks themselves: each event says which of a series it is.
    let series: { button?: MouseButton; clicks: number } = { clicks: 1 };
    for (const event of events) {
      if (event.kind === "move") {
        const [held] = this.#buttons;
        [at, series] = [screen.point(event), { clicks: 1 }];
        this.#post(this.#mouse(pool, held ? BUTTONS[held].dragged : EVENT.moved, at, held ?? "left"));
      } else if (event.kind === "button") {
        const { button, down } = event;
        if (down) series = { button, clicks: series.button === button ? series.clicks + 1 : 1 };
        this.#button(pool, event, at, series.clicks);
      } else if (event.kind === "wheel") {
        const [lines, columns] = [event.dy, event.dx].map((notches) => -notches * LINES_A_NOTCH);
        const wheel = pool.created(
          cg().CGEventCreateScrollWheelEvent2(null, SCROLL_LINES, 2, lines, columns, 0),
        );
        cg().CGEventSetLocation(wheel, Float64Array.of(at.x, at.y));
        this.#post(wheel);
      } else this.#key(pool, event, strokes.get(event)!);
    }
    await sleep(TRANSIT_MS);
    if (window === undefined) return;
    // A program answers on the thread that takes its events.
    using ax = new Ax(deadline.child(TAKEN_MS));
    ifAnswered(() => ax.get(ax.app(parseWindowId(window).pid), "AXRole"));
  }

  async type(deadline: Deadline, text: string, window: string): Promise<number> {
    const [{ pid, number }, layout] = [parseWindowId(window), readLayout()];
    using pool = new Pool();
    let sent = 0;
    for (const character of Iterator.from(text).take(CHARACTERS_A_CALL)) {
      // Once something is typed, the caller must hear how much.
      const active = sent ? ifAnswered(() => activeOf(deadline, pid)) : activeOf(deadline, pid);
      if (active !== number) break;
      const key = character === "\n" ? "Enter" : character === "\t" ? "Tab" : character;
      for (const down of [true, false]) this.#key(pool, { key, down }, strokeOf(key, layout, false));
      sent += character.length;
      await sleep(key === character ? KEY_MS : TRANSIT_MS);
      if (key !== character || deadline.signal.aborted) break;
    }
    return sent;
  }

  release(): void {
    using pool = new Pool();
    for (const button of [...this.#buttons]) {
      this.#button(pool, { button, down: false }, pointerLocation(), 1);
    }
    for (const [key, stroke] of [...this.#keys].reverse()) this.#key(pool, { key, down: false }, stroke);
  }

  /** Refuses what cannot be sent before anything is, so that no key stays down. */
  #plan(events: Input[], screen: Screen): Map<Input, Stroke> {
    const strokes = new Map<Input, Stroke>();
    const held = new Set(this.#keys.keys());
    let layout: Map<number, string> | undefined;
    for (const event of events) {
      // macOS would move the pointer to the nearest display, and click there.
      if (
        event.kind === "move" && !screen.displays.some(({ frame }) => contains(frame, screen.point(event)))
      ) {
        throw new AgentError({
          goal: `reach ${event.x},${event.y}`,
          found: "no display is there",
          hint: "Move the window.",
        });
      }
      if (event.kind !== "key") continue;
      const stroke = strokeOf(
        event.key,
        layout ??= readLayout(),
        ["Meta", "Control", "Alt"].some((key) => held.has(key)),
      );
      strokes.set(
        event,
        held.has("Shift") && codeOf(event.key, layout) !== undefined ? { code: stroke.code } : stroke,
      );
      held[event.down ? "add" : "delete"](event.key);
    }
    return strokes;
  }

  #mouse(pool: Pool, type: number, { x, y }: Point, button: MouseButton): Ref {
    return pool.created(
      cg().CGEventCreateMouseEvent(null, type, Float64Array.of(x, y), BUTTONS[button].number),
    );
  }

  #button(
    pool: Pool,
    { button, down }: { button: MouseButton; down: boolean },
    at: Point,
    clicks: number,
  ): void {
    const event = this.#mouse(pool, BUTTONS[button][down ? "down" : "up"], at, button);
    cg().CGEventSetIntegerValueField(event, FIELD.clickState, BigInt(clicks));
    this.#buttons[down ? "add" : "delete"](button);
    this.#post(event);
  }

  #key(pool: Pool, { key, down }: { key: string; down: boolean }, stroke: Stroke): void {
    const { code, text } = stroke;
    const event = pool.created(cg().CGEventCreateKeyboardEvent(null, code, down));
    if (text) cg().CGEventKeyboardSetUnicodeString(event, BigInt(text.length), utf16(text));
    if (down) this.#keys.set(key, stroke);
    else this.#keys.delete(key);
    const special = NAMED_KEYS.has(key) && !MODIFIER_FLAGS.has(key)
      ? cg().CGEventGetFlags(event) & KEY_FLAGS
      : 0n;
    this.#post(event, text && text !== text.toLowerCase() ? MODIFIER_FLAGS.get("Shift")! : special);
  }

  /** Each event states its modifiers, or it would inherit those of the one before. */
  #post(event: Ref, flags = 0n): void {
    for (const key of this.#keys.keys()) flags |= MODIFIER_FLAGS.get(key) ?? 0n;
    cg().CGEventSetFlags(event, flags);
    cg().CGEventSetIntegerValueField(event, FIELD.userData, OUR_MARK);
    cg().CGEventPost(TAP.hid, event);
  }
}
