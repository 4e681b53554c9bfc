import { setImmediate } from "node:timers/promises";
import type { Deadline } from "../../core/deadline.ts";
import { AgentError, NoAnswer } from "../../core/errors.ts";
import { cString, nativeBytes } from "../library.ts";
import { isSocketClosed, libc, waitForSocket } from "../linux/libc.ts";
import { InputRestorer } from "./input-restorer.ts";
import { ATTRIBUTES, EVENT, MASK, PROPERTY_EVENT, X_EVENT, xlib } from "./symbols.ts";

/** An event as Xlib lays it out. */
export class XEvent {
  readonly bytes = new Uint8Array(X_EVENT.size);
  readonly view = new DataView(this.bytes.buffer);

  get type(): number {
    return this.view.getInt32(0, true);
  }

  long(offset: number): bigint {
    return this.view.getBigUint64(offset, true);
  }

  static of(type: number, longs: Record<number, bigint>): XEvent {
    const event = new XEvent();
    event.view.setInt32(0, type, true);
    for (const [offset, value] of Object.entries(longs)) event.view.setBigInt64(Number(offset), value, true);
    return event;
  }
}

/** Other code may take an event off the socket during a wait, so a wait checks again this often. */
const TICK_MS = 10;
/** How often events are read while nothing waits for one. */
const IDLE_POLL_MS = 40;
const MAX_PROPERTY_BYTES = 1 << 26;
const decoder = new TextDecoder();

function openDisplay(env: Record<string, string>): Deno.PointerValue {
  // Xlib takes the cookie's file from the process's environment only.
  const previous = Deno.env.get("XAUTHORITY");
  if (env.XAUTHORITY) Deno.env.set("XAUTHORITY", env.XAUTHORITY);
  const pointer = xlib().XOpenDisplay(cString(env.DISPLAY));
  if (previous === undefined) Deno.env.delete("XAUTHORITY");
  else Deno.env.set("XAUTHORITY", previous);
  return pointer;
}

/** A connection to an X server: its properties and events. */
export class Display {
  #pointer: Deno.PointerValue;
  readonly root: bigint;
  /** An invisible window of this client, which owns selections and receives properties. */
  readonly ownWindow: bigint;
  /** The server's time at the last `sync`. */
  time = 0n;
  readonly inputRestorer: InputRestorer;
  readonly #fd: number;
  readonly #timer: ReturnType<typeof setInterval>;
  readonly #atoms = new Map<string, bigint>();
  readonly #listeners = new Set<(event: XEvent) => void>();

  constructor(env: Record<string, string>) {
    const hint = "Run this in a desktop session, set DISPLAY (and XAUTHORITY), or pass --virtual.";
    if (!env.DISPLAY) {
      throw new AgentError({ goal: "reach a display", found: "DISPLAY is not set", hint });
    }
    const x = xlib();
    // Xlib's default handlers end the process. With handlers that do nothing, a failed request shows in its
    // return value.
    x.XSetErrorHandler(libc().doNothing);
    x.XSetIOErrorHandler(libc().doNothing);
    this.#pointer = openDisplay(env);
    if (!this.#pointer) {
      throw new AgentError({
        goal: `reach the display ${env.DISPLAY}`,
        found: "no X server there lets us in",
        hint,
      });
    }
    x.XSetIOErrorExitHandler?.(this.#pointer, libc().doNothing, null);
    this.inputRestorer = new InputRestorer(env);
    this.#fd = x.XConnectionNumber(this.#pointer);
    this.root = x.XDefaultRootWindow(this.#pointer);
    this.ownWindow = x.XCreateSimpleWindow(this.#pointer, this.root, -10, -10, 1, 1, 0, 0n, 0n);
    x.XSelectInput(this.#pointer, this.ownWindow, MASK.property);
    this.atom("DESKHAND_CLOCK");
    this.atom("STRING");
    this.#timer = setInterval(() => {
      if (this.alive) this.drain();
    }, IDLE_POLL_MS);
    Deno.unrefTimer(this.#timer);
  }

  get pointer(): Deno.PointerObject {
    if (!this.#pointer) {
      throw new AgentError({ goal: "reach the display", found: "the connection is closed" });
    }
    return this.#pointer;
  }

  get alive(): boolean {
    return this.#pointer !== null && !isSocketClosed(this.#fd);
  }

  close(): void {
    clearInterval(this.#timer);
    if (this.#pointer) xlib().XCloseDisplay(this.#pointer);
    this.#pointer = null;
    this.inputRestorer.close();
  }

  /**
   * Makes a round trip to the server, and dispatches all earlier events. Xlib's calls block without a
   * deadline, so each operation first calls this to make sure that the server answers.
   */
  async sync(deadline: Deadline): Promise<void> {
    const clock = this.atom("DESKHAND_CLOCK");
    this.drain();
    this.setProperty(this.ownWindow, clock, this.atom("STRING"), new Uint8Array(1));
    const event = await this.waitForEvent(
      deadline,
      (e) => e.type === EVENT.property && e.long(PROPERTY_EVENT.atom) === clock,
    );
    if (!event) throw new NoAnswer("the X server does not answer");
    this.time = event.long(PROPERTY_EVENT.time);
  }

  listen(listener: (event: XEvent) => void): Disposable {
    this.#listeners.add(listener);
    return {
      [Symbol.dispose]: () => {
        this.#listeners.delete(listener);
      },
    };
  }

  /** Sends what is buffered and hands what has arrived to the listeners. */
  drain(): void {
    if (!this.alive) throw new AgentError({ goal: "reach the display", found: "its X server has ended" });
    while (xlib().XPending(this.pointer) > 0) {
      const event = new XEvent();
      xlib().XNextEvent(this.pointer, event.bytes);
      for (const listener of this.#listeners) listener(event);
    }
  }

  /** Waits for the next event that passes the test. Returns `undefined` at the deadline. */
  async waitForEvent(deadline: Deadline, test: (event: XEvent) => boolean): Promise<XEvent | undefined> {
    let found: XEvent | undefined;
    using _listening = this.listen((event) => {
      if (!found && test(event)) found = event;
    });
    this.drain();
    while (!found && deadline.remaining() > 0) {
      deadline.signal.throwIfAborted();
      await setImmediate();
      if (!found) await waitForSocket(this.#fd, Math.min(TICK_MS, deadline.remaining()), { soon: true });
      this.drain();
    }
    return found;
  }

  atom(name: string): bigint {
    let atom = this.#atoms.get(name);
    if (!atom) {
      atom = xlib().XInternAtom(this.pointer, cString(name), 0);
      this.#atoms.set(name, atom);
    }
    return atom;
  }

  /** Reads a window's property. The data is empty and the type is 0 if the property or window does not exist. */
  property(window: bigint, name: string, remove = false): { type: bigint; data: ArrayBuffer } {
    const [type, count, rest, data] = Array.from({ length: 4 }, () => new BigUint64Array(1));
    const format = new Int32Array(1);
    const maxLongs = BigInt(MAX_PROPERTY_BYTES / 4);
    const x = xlib();
    x.XGetWindowProperty(
      this.pointer,
      window,
      this.atom(name),
      0n,
      maxLongs,
      +remove,
      0n,
      type,
      format,
      count,
      rest,
      data,
    );
    const pointer = Deno.UnsafePointer.create(data[0]);
    // Xlib widens 32-bit items to C longs.
    const copy = nativeBytes(pointer, Number(count[0]) * (format[0] === 32 ? 8 : format[0] / 8)).slice(0);
    if (pointer) x.XFree(pointer);
    return { type: type[0], data: copy };
  }

  longs(window: bigint, name: string): bigint[] {
    const { data } = this.property(window, name);
    return [...new BigUint64Array(data, 0, data.byteLength >> 3)];
  }

  text(window: bigint, name: string): string {
    const { type, data } = this.property(window, name);
    return (type === this.atom("STRING") ? new TextDecoder("latin1") : decoder).decode(data);
  }

  setProperty(
    window: bigint,
    name: bigint,
    type: bigint,
    data: Uint8Array<ArrayBuffer> | BigUint64Array<ArrayBuffer>,
  ): void {
    xlib().XChangeProperty(
      this.pointer,
      window,
      name,
      type,
      data instanceof Uint8Array ? 8 : 32,
      0,
      data,
      data.length,
    );
  }

  /** Reads a window's `XWindowAttributes`. Returns `undefined` if the window does not exist. */
  attributes(window: bigint): DataView | undefined {
    const bytes = new Uint8Array(ATTRIBUTES.size);
    return xlib().XGetWindowAttributes(this.pointer, window, bytes) ? new DataView(bytes.buffer) : undefined;
  }

  /** Sends a client message about `window`, to the window manager or else to the window's own program. */
  sendMessage(
    window: bigint,
    type: string,
    data: (bigint | number)[],
    to: "manager" | "program" = "manager",
  ): void {
    const event = XEvent.of(EVENT.clientMessage, {
      [X_EVENT.window]: window,
      [X_EVENT.messageType]: this.atom(type),
      [X_EVENT.format]: 32n,
      ...Object.fromEntries(data.map((value, index) => [X_EVENT.data + index * 8, BigInt(value)])),
    });
    const mask = to === "manager" ? MASK.substructureNotify | MASK.substructureRedirect : 0n;
    xlib().XSendEvent(this.pointer, to === "manager" ? this.root : window, 0, mask, event.bytes);
    xlib().XFlush(this.pointer);
  }
}
