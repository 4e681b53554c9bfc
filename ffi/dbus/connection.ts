/** A D-Bus client: sends method calls, matches their replies, and passes on signals. */
import { setImmediate } from "node:timers";
import type { Deadline } from "../../core/deadline.ts";
import { NoAnswer } from "../../core/errors.ts";
import { cString } from "../library.ts";
import { receiveSome, sendSome, shutDownSocket, waitForSocket } from "../linux/libc.ts";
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

/** The longest time between two checks for an expired deadline or a stop. */
const TICK_MS = 25;
/** A bus refuses a connection that has too many unanswered calls, so further calls wait in a queue. */
const MAX_IN_FLIGHT = 2000;
/** After this many calls, a batch is flushed although it is not complete, so that the peer can begin. */
const EARLY_FLUSH_CALLS = 32;
/** The most reads from the socket in one iteration of the event loop. */
const MAX_READS = 16;
/** See `letRepliesGather`. No program answers a call in less than `msPerCall`. */
const GATHER = { minCalls: 8, msPerCall: 0.008, maxMs: 0.5 };
const HANDSHAKE_STEPS = 4;
/** libdbus may be left with a line of the handshake to send, for which the socket gives no sign. */
const HANDSHAKE_TICK_MS = 1;

const neverNotified = new Int32Array(new SharedArrayBuffer(4));

/**
 * Pauses without watching the socket, for less time than the peer needs for its unanswered calls. Waking up for
 * each single reply costs both sides time.
 */
function letRepliesGather(calls: number): void {
  if (calls >= GATHER.minCalls) {
    Atomics.wait(neverNotified, 0, 0, Math.min(calls * GATHER.msPerCall, GATHER.maxMs));
  }
}

interface Request {
  deadline: Deadline;
  to: Address;
  method: Method;
  args: readonly Argument[];
  resolve(body: unknown[]): void;
  reject(error: unknown): void;
}

/**
 * A pipelined connection: calls go out in batches, and replies are read as they arrive. An idle connection
 * does not keep the process alive. libdbus only connects and authenticates. Messages bypass libdbus, because
 * it spends more time on a message than the answering program does.
 */
export class Connection {
  #pointer: Deno.PointerValue;
  readonly #fd: number;
  readonly #inbox = new Inbox();
  readonly #outbox = new Outbox();
  #authenticated = false;
  #serial = 0;
  #flushing = false;
  readonly #inFlight = new Map<number, Request>();
  #queued: Request[] = [];
  #nextQueued = 0;
  #listenerCount = 0;
  #pumping = false;
  /** Called for each signal. Signals are read only while a call is pending or `listen` is in effect. */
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

  /** Connects to a bus daemon and registers with it. Returns `undefined` if the daemon cannot be reached. */
  static async openBus(deadline: Deadline, location: string, peer: string): Promise<Connection | undefined> {
    const bus = Connection.open(location, peer);
    try {
      await bus?.call(deadline, DAEMON, HELLO);
      return bus;
    } catch (error) {
      bus?.close();
      if (!(error instanceof BusError)) throw error;
      return undefined;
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
      this.#encodeQueued();
      this.#flushSoon();
      if (!this.#pumping) this.#pump();
    }) as Promise<Body>;
  }

  /** Keeps signals coming until the result is disposed. */
  listen(): Disposable {
    this.#listenerCount++;
    if (!this.#pumping) this.#pump();
    return {
      [Symbol.dispose]: () => {
        this.#listenerCount--;
      },
    };
  }

  close(): void {
    if (!this.#pointer) return;
    if (libdbus().dbus_connection_get_is_connected(this.#pointer)) shutDownSocket(this.#fd);
    libdbus().dbus_connection_close(this.#pointer);
    libdbus().dbus_connection_unref(this.#pointer);
    this.#pointer = null;
    const error = this.#closedError();
    this.#rejectPending(() => error);
  }

  #closedError(): BusError {
    return new BusError(DISCONNECTED, `the connection to ${this.peer} ended`);
  }

  /** Encodes queued calls into the outbox, as many as may be in flight. */
  #encodeQueued(): void {
    while (this.#nextQueued < this.#queued.length && this.#inFlight.size < MAX_IN_FLIGHT) {
      const request = this.#queued[this.#nextQueued++];
      this.#serial = this.#serial % 0x3fff_ffff + 1;
      this.#outbox.add(this.#serial, request.to, request.method, request.args);
      this.#inFlight.set(this.#serial, request);
      if (this.#serial % EARLY_FLUSH_CALLS === 0) this.#flush();
    }
    if (this.#nextQueued === this.#queued.length) {
      this.#queued.length = 0;
      this.#nextQueued = 0;
    }
  }

  #flush(): void {
    if (this.#pointer && this.#authenticated && !this.#outbox.empty) {
      this.#outbox.markSent(sendSome(this.#fd, this.#outbox.unsent));
    }
  }

  /** Flushes after the caller has queued the rest of its batch. */
  #flushSoon(): void {
    if (this.#flushing) return;
    this.#flushing = true;
    setImmediate(() => {
      this.#flushing = false;
      this.#flush();
    });
  }

  /** Advances the handshake. libdbus needs one call for each step, whether or not there is something to read. */
  #authenticate(): void {
    const dbus = libdbus();
    for (let step = 0; step < HANDSHAKE_STEPS && !this.#authenticated; step++) {
      if (!dbus.dbus_connection_get_is_connected(this.#pointer)) return this.close();
      this.#authenticated = dbus.dbus_connection_get_is_authenticated(this.#pointer) !== 0;
      if (!this.#authenticated) dbus.dbus_connection_read_write(this.#pointer, 0);
    }
  }

  /**
   * Handles the messages that have arrived. The rest of a flood waits for the next iteration of the event
   * loop.
   */
  #receive(): void {
    try {
      for (let reads = 0; reads < MAX_READS && this.#pointer; reads++) {
        const count = receiveSome(this.#fd, this.#inbox.freeSpace());
        if (count === "ended") return this.close();
        if (count === 0) return;
        this.#inbox.markReceived(count);
        for (let message = this.#inbox.next(); message; message = this.#inbox.next()) this.#handle(message);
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
    const request = this.#inFlight.get(serial);
    this.#inFlight.delete(serial);
    if (type === MESSAGE.reply) request?.resolve(body);
    else request?.reject(new BusError(String(fields[FIELD.errorName]), String(body[0])));
  }

  /** Rejects and forgets each pending call for which `errorFor` returns an error. */
  #rejectPending(errorFor: (request: Request) => unknown): void {
    const tryReject = (request: Request): boolean => {
      const error = errorFor(request);
      if (error) request.reject(error);
      return Boolean(error);
    };
    for (const [serial, request] of this.#inFlight) {
      if (tryReject(request)) this.#inFlight.delete(serial);
    }
    this.#queued = this.#queued.slice(this.#nextQueued).filter((request) => !tryReject(request));
    this.#nextQueued = 0;
  }

  #rejectExpired(): void {
    let timeout: NoAnswer | undefined;
    this.#rejectPending(({ deadline }) => {
      if (deadline.signal.aborted) return deadline.signal.reason;
      if (!deadline.expired) return undefined;
      timeout ??= new NoAnswer(`${this.peer} does not answer; it may be stopped or busy`);
      return timeout;
    });
  }

  /** Writes to and reads from the socket for as long as a call is pending or signals are wanted. */
  async #pump(): Promise<void> {
    this.#pumping = true;
    let lastExpiryCheck = performance.now();
    while (true) {
      // Yielding lets callers handle their replies and queue their next calls.
      await new Promise((resolve) => setImmediate(resolve));
      if (this.#pointer && !this.#authenticated) this.#authenticate();
      const oldest = this.#inFlight.values().next().value;
      if (performance.now() - lastExpiryCheck >= TICK_MS || (oldest && !oldest.deadline.remaining())) {
        this.#rejectExpired();
        lastExpiryCheck = performance.now();
      }
      if (!this.#pointer) break;
      this.#encodeQueued();
      this.#flush();
      if (!this.#inFlight.size && !this.#listenerCount) break;
      const tickMs = this.#authenticated ? TICK_MS : HANDSHAKE_TICK_MS;
      const waitMs = Math.min(tickMs, oldest?.deadline.remaining() ?? tickMs);
      if (this.#outbox.empty) letRepliesGather(this.#inFlight.size);
      await waitForSocket(this.#fd, waitMs, {
        writing: this.#authenticated && !this.#outbox.empty,
        soon: !!oldest,
      });
      if (this.#authenticated) this.#receive();
    }
    this.#pumping = false;
  }
}
