import { type Context, NoAnswer, timeLeft } from "../../base/context.ts";
import { libdbus, MESSAGE } from "./dbus-symbols.ts";
import { type Argument, readBody, writeBody } from "./dbus-values.ts";
import { hangUp, socketReadable, socketReady } from "./libc.ts";
import { cString, readCString } from "../library.ts";

/** A method, encoded once for many calls. */
export interface Method {
  iface: Uint8Array<ArrayBuffer>;
  member: Uint8Array<ArrayBuffer>;
}

export function method(iface: string, member: string): Method {
  return { iface: cString(iface), member: cString(member) };
}

/** The object that a call is sent to. */
export interface Address {
  /** Null on a connection straight to the program. */
  destination: Uint8Array<ArrayBuffer> | null;
  path: Uint8Array<ArrayBuffer>;
}

export function address(destination: string, path: string): Address {
  return { destination: cString(destination), path: cString(path) };
}

export interface Signal {
  sender: string;
  path: string;
  member: string;
  body(): unknown[];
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
const MOST_IN_FLIGHT = 2000;
/** libdbus takes about 2 KB a read. */
const MOST_READS = 500;
const GREETING_STEPS = 3;

interface Request {
  context: Context;
  to: Address;
  method: Method;
  args: readonly Argument[];
  resolve(body: unknown[]): void;
  reject(error: unknown): void;
}

const serialCell = new Uint32Array(new ArrayBuffer(4));

/** A pipelined connection: `call` sends at once, and replies are read as they come. Idle, it holds nothing open. */
export class Connection {
  #pointer: Deno.PointerValue;
  readonly #fd: number;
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

  static async openBus(context: Context, location: string, peer: string): Promise<Connection | undefined> {
    const bus = Connection.open(location, peer);
    try {
      await bus?.call(context, DAEMON, HELLO);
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
    context: Context,
    to: Address,
    method: Method,
    ...args: Argument[]
  ): Promise<Body> {
    return new Promise<unknown[]>((resolve, reject) => {
      if (!this.#pointer) return reject(this.#closedError());
      if (context.signal.aborted) return reject(context.signal.reason);
      this.#queued.push({ context, to, method, args, resolve, reject });
      this.#send();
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
    const dbus = libdbus();
    while (this.#nextQueued < this.#queued.length && this.#sent.size < MOST_IN_FLIGHT) {
      const request = this.#queued[this.#nextQueued++];
      const { to, method, args } = request;
      const message = dbus.dbus_message_new_method_call(to.destination, to.path, method.iface, method.member);
      if (args.length) writeBody(message, args);
      dbus.dbus_connection_send(this.#pointer, message, serialCell);
      dbus.dbus_message_unref(message);
      this.#sent.set(serialCell[0], request);
    }
    if (this.#nextQueued === this.#queued.length) this.#nextQueued = this.#queued.length = 0;
  }

  /** Handles what has arrived, leaving the rest of a flood for the next turn of the event loop. */
  #receive(): void {
    const dbus = libdbus();
    for (let reads = 0; reads < MOST_READS; reads++) {
      const authenticated = dbus.dbus_connection_get_is_authenticated(this.#pointer);
      dbus.dbus_connection_read_write(this.#pointer, 0);
      for (let message; (message = dbus.dbus_connection_pop_message(this.#pointer));) {
        this.#handle(message);
        dbus.dbus_message_unref(message);
      }
      if (!dbus.dbus_connection_get_is_connected(this.#pointer)) return this.close();
      // Each step of the greeting takes a turn of its own, whether or not there is something to read.
      if (!socketReadable(this.#fd) && (authenticated || reads >= GREETING_STEPS)) return;
    }
  }

  #handle(message: Deno.PointerObject): void {
    const dbus = libdbus();
    const type = dbus.dbus_message_get_type(message);
    if (type === MESSAGE.signal) {
      return this.onSignal?.({
        sender: readCString(dbus.dbus_message_get_sender(message)),
        path: readCString(dbus.dbus_message_get_path(message)),
        member: readCString(dbus.dbus_message_get_member(message)),
        body: () => readBody(message),
      });
    }
    const serial = dbus.dbus_message_get_reply_serial(message);
    const request = this.#sent.get(serial);
    if (!request) return;
    this.#sent.delete(serial);
    const body = readBody(message);
    if (type === MESSAGE.reply) request.resolve(body);
    else {request.reject(
        new BusError(readCString(dbus.dbus_message_get_error_name(message)), String(body[0])),
      );}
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
    const now = performance.now();
    let late: NoAnswer | undefined;
    this.#drop(({ context }) =>
      context.signal.aborted ? context.signal.reason : context.deadline <= now &&
        (late ??= new NoAnswer(`${this.peer} does not answer; it may be stopped or busy`))
    );
  }

  async #pump(): Promise<void> {
    if (this.#pumping) return;
    this.#pumping = true;
    const dbus = libdbus();
    // Lets the caller queue the rest of its batch.
    await undefined;
    for (let checked = performance.now(); this.#pointer && (this.#sent.size || this.#listening);) {
      this.#receive();
      if (!this.#pointer) break;
      const first = this.#sent.values().next().value;
      if (performance.now() - checked >= TICK_MS || (first && !timeLeft(first.context))) {
        this.#expire();
        checked = performance.now();
      }
      this.#send();
      if (!this.#sent.size && !this.#listening) break;
      const writing = dbus.dbus_connection_get_is_authenticated(this.#pointer) &&
        dbus.dbus_connection_has_messages_to_send(this.#pointer);
      await socketReady(
        this.#fd,
        Math.min(TICK_MS, first ? timeLeft(first.context) : TICK_MS),
        Boolean(writing),
      );
    }
    this.#pumping = false;
  }
}
