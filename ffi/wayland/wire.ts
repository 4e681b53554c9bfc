/** A connection to the compositor, in Wayland's wire format. */
import { Buffer } from "node:buffer";
import { resolve } from "node:path";
import type { Deadline } from "../../core/deadline.ts";
import { AgentError, NoAnswer } from "../../core/errors.ts";
import { cString } from "../library.ts";
import { Socket } from "./socket.ts";
import { DISPLAY, REGISTRY } from "./symbols.ts";

/** `words` are the event's arguments. */
export type Listener = (opcode: number, words: Int32Array) => void;

/** The longest time between two checks for an expired deadline or a stop. */
const TICK_MS = 25;

function textAt(words: Int32Array, index: number): string {
  return new TextDecoder().decode(
    new Uint8Array(words.buffer, words.byteOffset + 4 * index + 4, words[index] - 1),
  );
}

function wordsOf(text: string): number[] {
  const bytes = cString(text);
  const padded = new Int32Array(Math.ceil(bytes.length / 4));
  new Uint8Array(padded.buffer).set(bytes);
  return [bytes.length, ...padded];
}

export class Wire implements Disposable {
  readonly #globals: { id: number; name: string }[] = [];
  readonly #listeners = new Map<number, Listener>();
  readonly #freeIds: number[] = [];
  readonly #registry: number;
  #lastId: number = DISPLAY.id;
  #unread: Uint8Array = new Uint8Array();
  #closeReason = "it has ended";

  private constructor(readonly socket: Socket) {
    this.#listeners.set(DISPLAY.id, (opcode, words) => {
      if (opcode === DISPLAY.error) this.#closeReason = `it says "${textAt(words, 2)}"`;
      else if (this.#listeners.delete(words[0])) this.#freeIds.push(words[0]);
    });
    this.#registry = this.create((opcode, words) => {
      if (opcode === REGISTRY.global) this.#globals.push({ id: words[0], name: textAt(words, 1) });
    });
    this.send(DISPLAY.id, DISPLAY.getRegistry, [this.#registry]);
  }

  static async open(deadline: Deadline, env: Record<string, string>): Promise<Wire> {
    const socket = Socket.open(resolve(env.XDG_RUNTIME_DIR ?? "/", env.WAYLAND_DISPLAY));
    if (!socket) {
      throw new AgentError({
        goal: `reach the Wayland display ${env.WAYLAND_DISPLAY}`,
        found: "no compositor there lets us in",
        hint: "Run this in a desktop session, unset WAYLAND_DISPLAY to use X11, or pass --virtual.",
      });
    }
    const wire = new Wire(socket);
    try {
      await wire.sync(deadline);
    } catch (error) {
      socket.close();
      throw error;
    }
    return wire;
  }

  /** Allocates the id of a new object, whose events go to `listener`. */
  create(listener: Listener = () => {}): number {
    const id = this.#freeIds.pop() ?? ++this.#lastId;
    this.#listeners.set(id, listener);
    return id;
  }

  hasGlobal(name: string): boolean {
    return this.#globals.some((global) => global.name === name);
  }

  /** Binds the first version of every global of that interface. */
  bind(name: string, listener?: Listener): number[] {
    return this.#globals.filter((global) => global.name === name).map((global) => {
      const id = this.create(listener);
      this.send(this.#registry, REGISTRY.bind, [global.id, ...wordsOf(name), 1, id]);
      return id;
    });
  }

  send(object: number, opcode: number, words: number[] = [], descriptor?: number): void {
    const message = new Int32Array([object, (8 + 4 * words.length) << 16 | opcode, ...words]);
    this.socket.write(new Uint8Array(message.buffer), descriptor);
  }

  /** Ends once the compositor has handled all that was sent, and its answers have reached their listeners. */
  async sync(deadline: Deadline): Promise<void> {
    let done = false;
    const callback = this.create(() => {
      done = true;
    });
    this.send(DISPLAY.id, DISPLAY.sync, [callback]);
    while (true) {
      this.#dispatch(await this.socket.read(Math.min(TICK_MS, deadline.remaining())));
      if (done) return;
      deadline.signal.throwIfAborted();
      if (!this.socket.open) {
        throw new AgentError({ goal: "go on with the compositor", found: this.#closeReason });
      }
      if (!deadline.remaining()) throw new NoAnswer("the compositor does not answer");
    }
  }

  #dispatch(arrived: Uint8Array): void {
    this.#unread = Buffer.concat([this.#unread, arrived]);
    while (this.#unread.length >= 8) {
      const size = this.#unread[6] | this.#unread[7] << 8;
      if (size < 8 || size % 4) {
        this.#closeReason = "it sent a broken message";
        return this.socket.close();
      }
      if (size > this.#unread.length) return;
      const words = new Int32Array(Uint8Array.from(this.#unread.subarray(0, size)).buffer);
      this.#unread = this.#unread.subarray(size);
      this.#listeners.get(words[0])?.(words[1] & 0xffff, words.subarray(2));
    }
  }

  [Symbol.dispose](): void {
    this.socket.close();
  }
}
