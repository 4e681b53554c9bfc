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
/** Mod3. */
const UNUSED_MODIFIER = 32;
/** The 15 degrees of a notch, as a fixed-point number. */
const NOTCH = 15 * 256;
/** A compositor drops a program that it has sent more than it can buffer. */
const EVENTS_A_SYNC = 64;

export class VirtualDevices implements Devices {
  readonly #keymap = new VirtualKeymap();
  readonly #keyboard: number;
  readonly #pointer: number;
  readonly #down = new Set<string>();

  static offeredBy(wire: Wire): boolean {
    return wire.offers(KEYBOARD.name) && wire.offers(POINTER.name);
  }

  /** Takes over the connection. */
  constructor(private readonly wire: Wire, private readonly screen: (deadline: Deadline) => Promise<Rect>) {
    const [[seat], [keyboards], [pointers]] = [SEAT, KEYBOARD, POINTER].map(({ name }) => wire.bind(name));
    wire.send(keyboards, KEYBOARD.create, [seat, this.#keyboard = wire.create()]);
    wire.send(pointers, POINTER.create, [seat, this.#pointer = wire.create()]);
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
    if (this.#keymap.lend([...this.#down, ...keys])) this.#sendKeymap();
    // A program keeps the modifiers of a keyboard that was unplugged, until it hears of a change.
    if (events.some(({ kind }) => kind === "button" || kind === "wheel")) {
      this.#modify(UNUSED_MODIFIER);
      this.#modify();
    }
    let sent = 0;
    for (const event of events.flatMap(byNotch)) {
      const time = Math.round(performance.now());
      if (event.kind === "key") this.#key(time, event.key, event.down);
      else this.#point(time, event, screen);
      if (++sent % EVENTS_A_SYNC === 0) await this.wire.sync(deadline);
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

  /** The compositor does not work out the modifiers from the keys; it is told them. */
  #modify(extra = 0): void {
    const bits = [...this.#down].reduce((all, held) => all | (MODIFIER_BITS[held] ?? 0), extra);
    this.wire.send(this.#keyboard, KEYBOARD.modifiers, [bits, 0, 0, 0]);
  }

  #key(time: number, key: string, down: boolean): void {
    const { code, shift } = this.#keymap.stroke(key);
    this.#modify(down && shift ? MODIFIER_BITS.Shift : 0);
    this.wire.send(this.#keyboard, KEYBOARD.key, [time, code, +down]);
    if (down) this.#down.add(key);
    else this.#down.delete(key);
    this.#modify();
  }

  #point(time: number, event: Exclude<Input, { kind: "key" }>, screen?: Rect): void {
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

function byNotch(event: Input): Input[] {
  if (event.kind !== "wheel") return [event];
  return [
    ...Array(Math.abs(event.dy)).fill({ kind: "wheel", dx: 0, dy: Math.sign(event.dy) }),
    ...Array(Math.abs(event.dx)).fill({ kind: "wheel", dx: Math.sign(event.dx), dy: 0 }),
  ];
}
