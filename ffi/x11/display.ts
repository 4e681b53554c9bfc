import { setImmediate } from "node:timers/promises";
import type { Deadline } from "../../core/deadline.ts";
import { AgentError, NoAnswer } from "../../core/errors.ts";
import { cString, nativeBytes } from "../library.ts";
import { libc, socketClosed, socketReady } from "../linux/libc.ts";
import { Keeper } from "./input-restorer.ts";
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

/** Other work may take an event off the socket while we wait on it, so a wait looks again this often. */
const TICK_MS = 10;
/** How often events are taken while nothing waits for one. */
const IDLE_MS = 40;
const MAX_PROPERTY_BYTES = 1 << 26;
const decoder = new TextDecoder();

function openWith(env: Record<string, string>): Deno.PointerValue {
  // Xlib takes the cookie's file from the process's environment only.
  const own = Deno.env.get("XAUTHORITY");
  if (env.XAUTHORITY) Deno.env.set("XAUTHORITY", env.XAUTHORITY);
  const pointer = xlib().XOpenDisplay(cString(env.DISPLAY));
  if (own === undefined) Deno.env.delete("XAUTHORITY");
  else Deno.env.set("XAUTHORITY", own);
  return pointer;
}

/** A connection to an X server: its properties and events. */
export class Display {
  #pointer: Deno.PointerValue;
  readonly root: bigint;
  /** An invisible window of ours. */
  readonly own: bigint;
  /** The server's clock at the last `ready`. */
  time = 0n;
  readonly keeper: Keeper;
  readonly #fd: number;
  readonly #timer: ReturnType<typeof setInterval>;
  readonly #atoms = new Map<string, bigint>();
  readonly #listeners = new Set<(event: XEvent) => void>();

  constructor(env: Record<string, string>) {
    const mend = "Run this in a desktop session, set DISPLAY (and XAUTHORITY), or pass --virtual.";
    if (!env.DISPLAY) {
      throw new AgentError({ goal: "reach a display", found: "DISPLAY is not set", hint: mend });
    }
    const x = xlib();
    // Xlib's own handlers end the process. With these, a failed request shows in its return value.
    x.XSetErrorHandler(libc().doNothing);
    x.XSetIOErrorHandler(libc().doNothing);
    this.#pointer = openWith(env);
    if (!this.#pointer) {
      throw new AgentError({
        goal: `reach the display ${env.DISPLAY}`,
        found: "no X server there lets us in",
        hint: mend,
      });
    }
    x.XSetIOErrorExitHandler?.(this.#pointer, libc().doNothing, null);
    this.keeper = new Keeper(env);
    this.#fd = x.XConnectionNumber(this.#pointer);
    this.root = x.XDefaultRootWindow(this.#pointer);
    this.own = x.XCreateSimpleWindow(this.#pointer, this.root, -10, -10, 1, 1, 0, 0n, 0n);
    x.XSelectInput(this.#pointer, this.own, MASK.property);
    this.atom("DESKHAND_CLOCK");
    this.atom("STRING");
    this.#timer = setInterval(() => this.alive && this.drain(), IDLE_MS);
    Deno.unrefTimer(this.#timer);
  }

  get pointer(): Deno.PointerObject {
    if (!this.#pointer) {
      throw new AgentError({ goal: "reach the display", found: "the connection is closed" });
    }
    return this.#pointer;
  }

  get alive(): boolean {
    return this.#pointer !== null && !socketClosed(this.#fd);
  }

  close(): void {
    clearInterval(this.#timer);
    if (this.#pointer) xlib().XCloseDisplay(this.#pointer);
    this.#pointer = null;
    this.keeper.close();
  }

  /** Xlib's calls block without a deadline, so each piece of work first makes sure that the server answers. */
  async ready(deadline: Deadline): Promise<void> {
    const clock = this.atom("DESKHAND_CLOCK");
    this.drain();
    this.setProperty(this.own, clock, this.atom("STRING"), new Uint8Array(1));
    const event = await this.next(
      deadline,
      (e) => e.type === EVENT.property && e.long(PROPERTY_EVENT.atom) === clock,
    );
    if (!event) throw new NoAnswer("the X server does not answer");
    this.time = event.long(PROPERTY_EVENT.time);
  }

  listen(listener: (event: XEvent) => void): Disposable {
    this.#listeners.add(listener);
    return { [Symbol.dispose]: () => void this.#listeners.delete(listener) };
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

  /** The next event that passes the test, or `undefined` at the deadline. */
  async next(deadline: Deadline, test: (event: XEvent) => boolean): Promise<XEvent | undefined> {
    let found: XEvent | undefined;
    using _listening = this.listen((event) => void (found ??= test(event) ? event : undefined));
    for (this.drain(); !found && deadline.remaining() > 0; this.drain()) {
      deadline.signal.throwIfAborted();
      await setImmediate();
      if (!found) await socketReady(this.#fd, Math.min(TICK_MS, deadline.remaining()), { soon: true });
    }
    return found;
  }

  atom(name: string): bigint {
    let atom = this.#atoms.get(name);
    if (!atom) this.#atoms.set(name, atom = xlib().XInternAtom(this.pointer, cString(name), 0));
    return atom;
  }

  /** Empty, with type 0, where the property or the window does not exist. */
  property(window: bigint, name: string, remove = false): { type: bigint; data: ArrayBuffer } {
    const [type, count, rest, data] = Array.from({ length: 4 }, () => new BigUint64Array(1));
    const format = new Int32Array(1);
    const most = BigInt(MAX_PROPERTY_BYTES / 4);
    const x = xlib();
    x.XGetWindowProperty(
      this.pointer,
      window,
      this.atom(name),
      0n,
      most,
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

  /** `undefined` if the window does not exist. */
  attributes(window: bigint): DataView | undefined {
    const bytes = new Uint8Array(ATTRIBUTES.size);
    return xlib().XGetWindowAttributes(this.pointer, window, bytes) ? new DataView(bytes.buffer) : undefined;
  }

  /** Sends a client message about `window`, to the window manager or else to the window's own program. */
  message(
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
