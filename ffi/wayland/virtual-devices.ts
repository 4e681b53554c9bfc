/** A keyboard and a pointer of our own, through the protocols of wlroots. */
import type { Deadline } from "../../core/deadline.ts";
import type { Input, MouseButton } from "../../core/driver.ts";
import type { Rect } from "../../core/geometry.ts";
import { cString } from "../library.ts";
import type { Devices } from "./devices.ts";
import { KEYBOARD, MEMFD_CLOSE_ON_EXEC, POINTER, SEAT, sockets, XKB_TEXT } from "./symbols.ts";
import { MODIFIER_BITS, VirtualKeymap } from "./virtual-keymap.ts";
import type { Wire } from "./wire.ts";

const BUTTONS: Record<MouseButton, number> = { left: 0x110, right: 0x111, middle: 0x112 };
const WHEEL = 0;
/** The bit of Mod3. */
const UNUSED_MODIFIER = 32;
/** The 15 degrees of a notch, as a fixed-point number. */
const NOTCH = 15 * 256;
/**
 * A compositor disconnects a program whose event buffer overflows, so events are sent in batches of this
 * size.
 */
const EVENTS_PER_SYNC = 64;

export class VirtualDevices implements Devices {
  readonly #keymap = new VirtualKeymap();
  readonly #keyboard: number;
  readonly #pointer: number;
  readonly #down = new Set<string>();

  static isSupportedBy(wire: Wire): boolean {
    return wire.hasGlobal(KEYBOARD.name) && wire.hasGlobal(POINTER.name);
  }

  /** Takes over the connection. */
  constructor(private readonly wire: Wire, private readonly screen: (deadline: Deadline) => Promise<Rect>) {
    const [[seat], [keyboards], [pointers]] = [SEAT, KEYBOARD, POINTER].map(({ name }) => wire.bind(name));
    this.#keyboard = wire.create();
    wire.send(keyboards, KEYBOARD.create, [seat, this.#keyboard]);
    this.#pointer = wire.create();
    wire.send(pointers, POINTER.create, [seat, this.#pointer]);
    this.#sendKeymap();
  }

  get open(): boolean {
    return this.wire.socket.open;
  }

  describe(): Promise<string> {
    return Promise.resolve("any character, through a virtual keyboard");
  }

  check(): Promise<void> {
    return Promise.resolve();
  }

  async send(deadline: Deadline, events: Input[]): Promise<void> {
    const screen = events.some(({ kind }) => kind === "move") ? await this.screen(deadline) : undefined;
    const keys = events.flatMap((event) => event.kind === "key" ? event.key : []);
    const keymapChanged = this.#keymap.ensureKeys([...this.#down, ...keys]);
    if (keymapChanged) this.#sendKeymap();
    // A program keeps the modifiers of an unplugged keyboard until they change, so a change is forced here.
    if (events.some(({ kind }) => kind === "button" || kind === "wheel")) {
      this.#sendModifiers(UNUSED_MODIFIER);
      this.#sendModifiers();
    }
    let sent = 0;
    for (const event of events.flatMap(splitIntoNotches)) {
      const time = Math.round(performance.now());
      if (event.kind === "key") this.#sendKey(time, event.key, event.down);
      else this.#sendPointerEvent(time, event, screen);
      sent++;
      if (sent % EVENTS_PER_SYNC === 0) await this.wire.sync(deadline);
    }
    await this.wire.sync(deadline);
  }

  close(): void {
    this.wire.socket.close();
  }

  #sendKeymap(): void {
    const text = cString(this.#keymap.text());
    const file = sockets().memfd_create(cString("keymap"), MEMFD_CLOSE_ON_EXEC);
    sockets().write(file, text, BigInt(text.length));
    this.wire.send(this.#keyboard, KEYBOARD.keymap, [XKB_TEXT, text.length], file);
    sockets().close(file);
  }

  /** Sends the modifier state. The compositor does not derive it from the keys. */
  #sendModifiers(extra = 0): void {
    const bits = [...this.#down].reduce((all, held) => all | (MODIFIER_BITS[held] ?? 0), extra);
    this.wire.send(this.#keyboard, KEYBOARD.modifiers, [bits, 0, 0, 0]);
  }

  #sendKey(time: number, key: string, down: boolean): void {
    const { code, shift } = this.#keymap.stroke(key);
    this.#sendModifiers(down && shift ? MODIFIER_BITS.Shift : 0);
    this.wire.send(this.#keyboard, KEYBOARD.key, [time, code, +down]);
    if (down) this.#down.add(key);
    else this.#down.delete(key);
    this.#sendModifiers();
  }

  #sendPointerEvent(time: number, event: Exclude<Input, { kind: "key" }>, screen?: Rect): void {
    const send = (opcode: number, ...words: number[]): void => this.wire.send(this.#pointer, opcode, words);
    if (event.kind === "button") send(POINTER.button, time, BUTTONS[event.button], +event.down);
    else if (event.kind === "move") {
      const { x, y, width, height } = screen!;
      const moveInPixel = (quarters: number): void =>
        send(
          POINTER.moveTo,
          time,
          4 * (event.x - x) + quarters,
          4 * (event.y - y) + quarters,
          4 * width,
          4 * height,
        );
      // XWayland misplaces a click in a window that the pointer has entered, but has not moved in.
      moveInPixel(1);
      send(POINTER.frame);
      moveInPixel(2);
    } else {
      const notch = event.dx || event.dy;
      send(POINTER.axisDiscrete, time, event.dx ? 1 : 0, notch * NOTCH, notch);
      send(POINTER.axisSource, WHEEL);
    }
    send(POINTER.frame);
  }
}

function splitIntoNotches(event: Input): Input[] {
  if (event.kind !== "wheel") return [event];
  return [
    ...Array(Math.abs(event.dy)).fill({ kind: "wheel", dx: 0, dy: Math.sign(event.dy) }),
    ...Array(Math.abs(event.dx)).fill({ kind: "wheel", dx: Math.sign(event.dx), dy: 0 }),
  ];
}
