import { setImmediate } from "node:timers/promises";
import type { Deadline } from "../../core/deadline.ts";
import { NoAnswer } from "../../core/errors.ts";
import { cString } from "../library.ts";
import { hangUp, receiveSome, sendSome, socketReady } from "../linux/libc.ts";
import { Inbox, type Message } from "./read.ts";
import { FIELD, libdbus, MESSAGE } from "./symbols.ts";
import { type Address, type Argument, type Method, Outbox } from "./write.ts";

export type { Address, Argument, Method };

export function method(iface: string, member: string): Method {
  return { iface, member };
}

export function address(destination: string, path: string): Address {
  return { destination, path };
}

export interface Signal {
  sender: string;
  path: string;
  member: string;
  body: unknown[];
}

/** An error reply, or the end of the connection. */
export class BusError extends Error {
  constructor(readonly kind: string, message: string) {
    super(message);
  }
}

export const DISCONNECTED = "org.freedesktop.DBus.Error.Disconnected";
export const DAEMON = address("org.freedesktop.DBus", "/org/freedesktop/DBus");
const HELLO = method("org.freedesktop.DBus", "Hello");

/** How late a deadline or a stop may be noticed. */
const TICK_MS = 25;
/** A bus refuses a connection that has too many calls open, so later ones queue here. */
const MAX_IN_FLIGHT = 2000;
/** So many calls are sent without waiting for the rest of their batch, so that the program can begin. */
const EARLY_CALLS = 32;
const MAX_READS = 16;
const GREETING_STEPS = 4;

interface Request {
  deadline: Deadline;
  to: Address;
  method: Method;
  args: readonly Argument[];
  resolve(body: unknown[]): void;
  reject(error: unknown): void;
}

/**
 * A pipelined connection: calls go out in batches, and replies are read as they come. Idle, it holds nothing
 * open. libdbus connects and greets. The messages bypass it, as it spends more on one than the program does.
 */
export class Connection {
  #pointer: Deno.PointerValue;
  readonly #fd: number;
  readonly #inbox = new Inbox();
  readonly #outbox = new Outbox();
  #greeted = false;
  #serial = 0;
  #flushing = false;
  readonly #sent = new Map<number, Request>();
  #queued: Request[] = [];
  #nextQueued = 0;
  #listening = 0;
  #pumping = false;
  /** Called for each signal, while a call or `listen` keeps the connection read. */
  onSignal?: (signal: Signal) => void;

  /** Takes over a `DBusConnection`. `peer` names the other end in errors. */
  constructor(pointer: Deno.PointerObject, readonly peer: string) {
    this.#pointer = pointer;
    const fd = new Int32Array(1);
    libdbus().dbus_connection_set_exit_on_disconnect(pointer, 0);
    libdbus().dbus_connection_get_socket(pointer, fd);
    this.#fd = fd[0];
  }

  /** Connects to a local socket. Other transports could start a program or reach the network. */
  static open(location: string, peer: string): Connection | undefined {
    if (!location.split(";").filter(Boolean).every((part) => part.startsWith("unix:"))) return undefined;
    const pointer = libdbus().dbus_connection_open_private(cString(location), null);
    return pointer ? new Connection(pointer, peer) : undefined;
  }

  static async openBus(deadline: Deadline, location: string, peer: string): Promise<Connection | undefined> {
    const bus = Connection.open(location, peer);
    try {
      await bus?.call(deadline, DAEMON, HELLO);
      return bus;
    } catch (error) {
      bus?.close();
      if (!(error instanceof BusError)) throw error;
    }
  }

  get open(): boolean {
    return this.#pointer !== null;
  }

  call<Body extends unknown[]>(
    deadline: Deadline,
    to: Address,
    method: Method,
    ...args: Argument[]
  ): Promise<Body> {
    return new Promise<unknown[]>((resolve, reject) => {
      if (!this.#pointer) return reject(this.#closedError());
      if (deadline.signal.aborted) return reject(deadline.signal.reason);
      this.#queued.push({ deadline, to, method, args, resolve, reject });
      this.#send();
      this.#flushSoon();
      this.#pump();
    }) as Promise<Body>;
  }

  /** Keeps signals coming until the result is disposed. */
  listen(): Disposable {
    this.#listening++;
    this.#pump();
    return { [Symbol.dispose]: () => void this.#listening-- };
  }

  close(): void {
    if (!this.#pointer) return;
    if (libdbus().dbus_connection_get_is_connected(this.#pointer)) hangUp(this.#fd);
    libdbus().dbus_connection_close(this.#pointer);
    libdbus().dbus_connection_unref(this.#pointer);
    this.#pointer = null;
    const error = this.#closedError();
    this.#drop(() => error);
  }

  #closedError(): BusError {
    return new BusError(DISCONNECTED, `the connection to ${this.peer} ended`);
  }

  #send(): void {
    while (this.#nextQueued < this.#queued.length && this.#sent.size < MAX_IN_FLIGHT) {
      const request = this.#queued[this.#nextQueued++];
      this.#serial = this.#serial % 0x3fff_ffff + 1;
      this.#outbox.add(this.#serial, request.to, request.method, request.args);
      this.#sent.set(this.#serial, request);
      if (this.#serial % EARLY_CALLS === 0) this.#flush();
    }
    if (this.#nextQueued === this.#queued.length) this.#nextQueued = this.#queued.length = 0;
  }

  #flush(): void {
    if (this.#pointer && this.#greeted && !this.#outbox.empty) {
      this.#outbox.sent(sendSome(this.#fd, this.#outbox.unsent));
    }
  }

  /** Once the caller has queued the rest of its batch. */
  async #flushSoon(): Promise<void> {
    if (this.#flushing) return;
    this.#flushing = true;
    await setImmediate();
    this.#flushing = false;
    this.#flush();
  }

  /** Each step takes a call of its own, whether or not there is something to read. */
  #greet(): void {
    const dbus = libdbus();
    for (let step = 0; step < GREETING_STEPS && !this.#greeted; step++) {
      if (!dbus.dbus_connection_get_is_connected(this.#pointer)) return this.close();
      this.#greeted = dbus.dbus_connection_get_is_authenticated(this.#pointer) !== 0;
      if (!this.#greeted) dbus.dbus_connection_read_write(this.#pointer, 0);
    }
  }

  /** Handles what has arrived, leaving the rest of a flood for the next turn of the event loop. */
  #receive(): void {
    try {
      for (let reads = 0; reads < MAX_READS && this.#pointer; reads++) {
        const count = receiveSome(this.#fd, this.#inbox.room());
        if (count === "ended") this.close();
        if (count === "ended" || !count) return;
        this.#inbox.received(count);
        for (let message; (message = this.#inbox.next());) this.#handle(message);
      }
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      this.close();
    }
  }

  #handle({ type, fields, body }: Message): void {
    if (type === MESSAGE.signal) {
      const [sender, path, member] = [FIELD.sender, FIELD.path, FIELD.member].map((code) =>
        `${fields[code]}`
      );
      return this.onSignal?.({ sender, path, member, body });
    }
    const serial = fields[FIELD.replySerial] as number;
    const request = this.#sent.get(serial);
    this.#sent.delete(serial);
    if (type === MESSAGE.reply) request?.resolve(body);
    else request?.reject(new BusError(String(fields[FIELD.errorName]), String(body[0])));
  }

  /** Rejects each open call for which `verdict` has an error. */
  #drop(verdict: (request: Request) => unknown): void {
    const dropped = (request: Request): boolean => {
      const error = verdict(request);
      if (error) request.reject(error);
      return Boolean(error);
    };
    for (const [serial, request] of this.#sent) if (dropped(request)) this.#sent.delete(serial);
    this.#queued = this.#queued.slice(this.#nextQueued).filter((request) => !dropped(request));
    this.#nextQueued = 0;
  }

  #expire(): void {
    let late: NoAnswer | undefined;
    this.#drop(({ deadline }) => {
      if (deadline.signal.aborted) return deadline.signal.reason;
      if (!deadline.expired) return undefined;
      return late ??= new NoAnswer(`${this.peer} does not answer; it may be stopped or busy`);
    });
  }

  async #pump(): Promise<void> {
    if (this.#pumping) return;
    this.#pumping = true;
    for (let checked = performance.now();;) {
      // Lets callers take their replies and ask their next questions.
      await setImmediate();
      if (this.#pointer && !this.#greeted) this.#greet();
      const first = this.#sent.values().next().value;
      if (performance.now() - checked >= TICK_MS || (first && !first.deadline.remaining())) {
        this.#expire();
        checked = performance.now();
      }
      if (!this.#pointer) break;
      this.#send();
      this.#flush();
      if (!this.#sent.size && !this.#listening) break;
      const patience = Math.min(TICK_MS, first ? first.deadline.remaining() : TICK_MS);
      await socketReady(this.#fd, patience, { writing: this.#greeted && !this.#outbox.empty, soon: !!first });
      if (this.#greeted) this.#receive();
    }
    this.#pumping = false;
  }
}
