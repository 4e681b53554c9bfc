import { BoundedMap } from "../../core/bounded-map.ts";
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
import { procFile } from "../linux/processes.ts";
import { CALL, IFACE, PATH } from "./constants.ts";
import type { Layout } from "./layout.ts";
import { QtUnlisted } from "./qt-unlisted.ts";

/** `atk` is GTK 2, GTK 3 and what else is built on ATK, such as LibreOffice and Firefox. */
export type Toolkit = "atk" | "gtk4" | "qt" | "chromium" | "swing";

/** A bus name and an object path. */
export type Reference = [string, string];

/** The D-Bus errors which mean that the program has exited. */
const EXIT_ERRORS = new Set([
  DISCONNECTED,
  ...["NoReply", "ServiceUnknown"].map((e) => `org.freedesktop.DBus.Error.${e}`),
]);

/** A returned connection that does not answer within this time is closed. */
const SPARE_TIMEOUT_MS = 500;
const MAX_REMEMBERED_OBJECTS = 5000;

/** One program on the accessibility bus. */
export class App {
  /** The program's accessible name, which is empty until the program has reported it. */
  name = "";
  toolkit: Toolkit = "atk";
  /** Whether the program may be asked for all its objects at once, with `Cache.GetItems`. */
  hasUsableCache = false;
  /** The program draws with VCL, the toolkit of LibreOffice, and uses GTK only for its dialogs and menus. */
  usesVcl = false;
  /** The program is built on Gecko, as Firefox is. */
  usesGecko = false;
  /** By the path of a container: how its children lie, and for which set of children that was measured. */
  readonly layouts = new BoundedMap<string, { key: string; layout: Layout }>(MAX_REMEMBERED_OBJECTS);
  /** By the path of a composed drop-down, the path of its list, which no object leads to while it is closed. */
  readonly dropDownLists = new BoundedMap<string, string>(MAX_REMEMBERED_OBJECTS);
  /**
   * By a Swing table's path and a position, the path of that cell. Swing makes a new object for each request of a
   * cell, and each such object adds a listener that slows the program down for good.
   */
  readonly swingCells = new BoundedMap<string, string>(MAX_REMEMBERED_OBJECTS);
  /** Only a Qt program has this. */
  unlisted?: QtUnlisted;
  /** False once the program has left the bus. */
  open = true;
  #directAddress?: string;
  #direct?: Connection;
  readonly #spares: Connection[] = [];
  #initialized?: Promise<void>;

  constructor(
    private readonly bus: Connection,
    readonly busName: string,
    readonly pid: number,
    readonly title: string,
  ) {}

  /**
   * Detects the program's toolkit, and opens a direct connection if the program allows one, which halves the
   * cost of a call. The work is done once, unless it fails.
   */
  initialize(deadline: Deadline): Promise<void> {
    this.#initialized ??= this.#detectAndConnect(deadline).catch((error) => {
      this.#initialized = undefined;
      throw error;
    });
    return this.#initialized;
  }

  async #detectAndConnect(deadline: Deadline): Promise<void> {
    const [toolkit, version] = await Promise.all([
      this.getProperty<string>(deadline, PATH.root, IFACE.application, "ToolkitName"),
      this.getProperty<string>(deadline, PATH.root, IFACE.application, "Version"),
    ]);
    if (toolkit === "Qt") this.toolkit = "qt";
    else if (toolkit === "Chromium") this.toolkit = "chromium";
    else if (toolkit === "J2SE-access-bridge") this.toolkit = "swing";
    else if (toolkit?.toLowerCase() === "gtk" && parseInt(version ?? "") >= 4) this.toolkit = "gtk4";
    if (this.toolkit === "qt") this.unlisted = new QtUnlisted(this);
    this.usesGecko = toolkit === "Gecko";
    // VCL gives its name as "gtk".
    this.usesVcl = procFile(this.pid, "maps").includes("/libvclplug_");
    // Qt's cache is empty, and Swing's keeps objects that are gone. With VCL, the ATK bridge keeps freed objects
    // in its cache, and the program crashes when the bridge lists them.
    this.hasUsableCache = this.toolkit !== "qt" && this.toolkit !== "swing" && !this.usesVcl;
    if (this.toolkit !== "qt" && this.toolkit !== "gtk4") {
      this.#directAddress = await this.call<string>(deadline, PATH.root, CALL.directAddress);
      this.#direct = this.#connect();
    }
  }

  /**
   * Returns a direct connection that nothing else uses, if the program allows direct connections. The caller
   * must pass it to `returnConnection` afterwards.
   */
  async borrowConnection(deadline: Deadline): Promise<Connection | undefined> {
    const spare = this.#spares.pop();
    if (spare) return spare;
    const connection = this.#connect();
    try {
      if (connection) await this.callOn(connection, deadline, PATH.root, CALL.role);
      return connection;
    } catch (error) {
      connection?.close();
      throw error;
    }
  }

  /**
   * Keeps the connection for reuse if it still answers. GTK 3 never frees a connection, and slows down with
   * each new one.
   */
  async returnConnection(connection: Connection): Promise<void> {
    try {
      await connection.call(
        new Deadline(SPARE_TIMEOUT_MS),
        { destination: null, path: PATH.root },
        CALL.role,
      );
    } catch {
      connection.close();
      return;
    }
    if (this.open) this.#spares.push(connection);
    else connection.close();
  }

  #connect(): Connection | undefined {
    return this.#directAddress ? Connection.open(this.#directAddress, this.title) : undefined;
  }

  /**
   * Calls a method, and returns the first value of the reply, or `true` for an empty reply. Returns
   * `undefined` if the object is gone or has no such method.
   */
  call<T>(deadline: Deadline, path: string, method: Method, ...args: Argument[]): Promise<T | undefined> {
    return this.callOn<T>(this.#direct, deadline, path, method, ...args);
  }

  /** Like `call`, but returns all values of the reply. */
  callForValues<T extends unknown[]>(
    deadline: Deadline,
    path: string,
    method: Method,
    ...args: Argument[]
  ): Promise<T | undefined> {
    const to: Address = { destination: this.#direct ? null : this.busName, path };
    return (this.#direct ?? this.bus).call<T>(deadline, to, method, ...args).catch(this.#handleError);
  }

  /** Like `call`, but over the given direct connection, or over the bus if there is none. */
  callOn<T>(
    direct: Connection | undefined,
    deadline: Deadline,
    path: string,
    method: Method,
    ...args: Argument[]
  ): Promise<T | undefined> {
    const to: Address = { destination: direct ? null : this.busName, path };
    return (direct ?? this.bus).call<[T]>(deadline, to, method, ...args).then(
      ([value]) => value ?? true as T,
      this.#handleError,
    );
  }

  getProperty<T>(deadline: Deadline, path: string, iface: string, property: string): Promise<T | undefined> {
    return this.call<T>(deadline, path, CALL.get, ["s", iface], ["s", property]);
  }

  close(): void {
    this.open = false;
    for (const connection of [this.#direct, ...this.#spares.splice(0)]) connection?.close();
  }

  /** Throws if the whole program or the bus has failed. An error of a single object becomes `undefined`. */
  readonly #handleError = (error: unknown): undefined => {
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
    if (!EXIT_ERRORS.has(error.kind)) return undefined;
    this.close();
    throw new AgentError({ goal: "go on", found: `${this.title} has exited`, code: "gone" });
  };
}
