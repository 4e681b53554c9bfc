import { Deadline } from "../../core/deadline.ts";
import { AgentError, NoAnswer } from "../../core/errors.ts";
import {
  type Address,
  type Argument,
  BusError,
  Connection,
  DISCONNECTED,
  type Method,
} from "../dbus/connection.ts";
import { CALL, IFACE, PATH } from "./constants.ts";

/** `atk` is GTK 3 and whatever else speaks through its bridge, such as LibreOffice and Firefox. */
export type Toolkit = "atk" | "gtk4" | "qt" | "chromium";

/** A bus name and an object path. */
export type Reference = [string, string];

const ENDED = new Set([
  DISCONNECTED,
  ...["NoReply", "ServiceUnknown"].map((e) => `org.freedesktop.DBus.Error.${e}`),
]);

/** A connection that is deaf for this long is given up. */
const SPARE_MS = 500;

/** One program on the accessibility bus. */
export class App {
  /** Its accessible name, once it has told it. */
  name = "";
  toolkit: Toolkit = "atk";
  /** False once it has left the bus. */
  open = true;
  #directAddress?: string;
  #direct?: Connection;
  readonly #spares: Connection[] = [];
  #introduced?: Promise<void>;

  constructor(
    private readonly bus: Connection,
    readonly busName: string,
    readonly pid: number,
    readonly title: string,
  ) {}

  /** Learns its toolkit, and connects straight to it where it allows, which halves the cost of a call. */
  introduce(deadline: Deadline): Promise<void> {
    return this.#introduced ??= (async () => {
      const [toolkit, version] = await Promise.all([
        this.get<string>(deadline, PATH.root, IFACE.application, "ToolkitName"),
        this.get<string>(deadline, PATH.root, IFACE.application, "Version"),
      ]);
      if (toolkit === "Qt") this.toolkit = "qt";
      else if (toolkit === "Chromium") this.toolkit = "chromium";
      else if (toolkit?.toLowerCase() === "gtk" && parseInt(version ?? "") >= 4) this.toolkit = "gtk4";
      if (this.toolkit === "atk" || this.toolkit === "chromium") {
        this.#directAddress = await this.ask<string>(deadline, PATH.root, CALL.directAddress);
        this.#direct = this.#connect();
      }
    })().catch((error) => {
      this.#introduced = undefined;
      throw error;
    });
  }

  /** A connection straight to the program that nothing else uses, if it offers one. It goes back by `giveBack`. */
  async borrow(deadline: Deadline): Promise<Connection | undefined> {
    const spare = this.#spares.pop();
    if (spare) return spare;
    const line = this.#connect();
    try {
      if (line) await this.askOn(line, deadline, PATH.root, CALL.role);
      return line;
    } catch (error) {
      line?.close();
      throw error;
    }
  }

  /** GTK 3 never frees a connection and slows down with each, so one that still answers is used again. */
  async giveBack(line: Connection): Promise<void> {
    const answers = await line.call(new Deadline(SPARE_MS), { destination: null, path: PATH.root }, CALL.role)
      .then(() => true, () => false);
    if (answers && this.open) this.#spares.push(line);
    else line.close();
  }

  #connect(): Connection | undefined {
    return this.#directAddress ? Connection.open(this.#directAddress, this.title) : undefined;
  }

  /** The reply's first value, or `undefined` if the element is gone or has no such method. */
  ask<T>(deadline: Deadline, path: string, method: Method, ...args: Argument[]): Promise<T | undefined> {
    return this.askOn<T>(this.#direct, deadline, path, method, ...args);
  }

  askOn<T>(
    direct: Connection | undefined,
    deadline: Deadline,
    path: string,
    method: Method,
    ...args: Argument[]
  ): Promise<T | undefined> {
    const to: Address = { destination: direct ? null : this.busName, path };
    return (direct ?? this.bus).call<[T]>(deadline, to, method, ...args).then(
      ([value]) => value ?? true as T,
      this.#failed,
    );
  }

  get<T>(deadline: Deadline, path: string, iface: string, property: string): Promise<T | undefined> {
    return this.ask<T>(deadline, path, CALL.get, ["s", iface], ["s", property]);
  }

  close(): void {
    this.open = false;
    for (const line of [this.#direct, ...this.#spares.splice(0)]) line?.close();
  }

  readonly #failed = (error: unknown): undefined => {
    if (error instanceof NoAnswer) {
      throw new NoAnswer(`${this.title} does not answer; it may be stopped or busy`);
    }
    if (!(error instanceof BusError)) throw error;
    if (!this.bus.open) {
      throw new AgentError({
        goal: "go on",
        found: "the accessibility bus has ended",
        hint: "Restart the program.",
      });
    }
    if (!ENDED.has(error.kind)) return;
    this.close();
    throw new AgentError({ goal: "go on", found: `${this.title} has exited`, code: "gone" });
  };
}
