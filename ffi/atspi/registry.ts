import { Deadline } from "../../core/deadline.ts";
import { AgentError, NoAnswer } from "../../core/errors.ts";
import { type Address, address, BusError, type Connection, DAEMON, type Method } from "../dbus/connection.ts";
import { processStatus, programNames } from "../linux/processes.ts";
import { App, type Reference } from "./app.ts";
import { CALL, IFACE, PATH, REGISTRY } from "./constants.ts";

const DESKTOP = address(REGISTRY, PATH.root);
const EVENTS = [
  "object:children-changed",
  "object:state-changed",
  "object:text-changed",
  "object:property-change",
];
/** How long listing waits for a new program's name. A name that arrives later is added then. */
const NAME_WAIT_MS = 50;
/** The timeout of requests that are not bound to a caller's deadline. */
const REQUEST_TIMEOUT_MS = 2000;

export interface Subscription {
  /** Resolves once events are being delivered, or with false if subscribing failed. */
  started: Promise<boolean>;
  /** Unsubscribes. Resolves once the bus has delivered all earlier events, or with false on failure. */
  end(): Promise<boolean>;
}

/** The programs on one accessibility bus, and their events. */
export class Registry {
  #apps = new Map<string, Promise<App | undefined>>();
  readonly #listeners = new Set<(sender: string) => void>();
  #known: App[] = [];
  #registered?: Promise<boolean>;

  constructor(readonly bus: Connection) {
    bus.onSignal = ({ sender }) => this.#listeners.forEach((listener) => listener(sender));
  }

  /** Lists the programs. Only the bus and its registry must answer, so a stopped program does not block this. */
  async apps(deadline: Deadline): Promise<App[]> {
    const [children] = await this.bus.call<[Reference[]]>(deadline, DESKTOP, CALL.children).catch((error) => {
      if (!(error instanceof BusError)) throw error;
      throw new AgentError({
        goal: "list programs on the accessibility bus",
        found: error.message,
        hint: "Reinstall or restart at-spi2-core.",
      });
    });
    const known = this.#apps;
    this.#apps = new Map(children.map(([name]) => [name, known.get(name) ?? this.#createApp(name)]));
    for (const [name, app] of known) {
      if (!this.#apps.has(name)) app.then((gone) => gone?.close());
    }
    const apps = await deadline.race(Promise.all(this.#apps.values()));
    if (!apps) throw new NoAnswer("the accessibility bus does not answer");
    this.#known = apps.filter((app) => app !== undefined);
    return this.#known;
  }

  /** Returns the programs of one process. The list is read anew only if the process is not known yet. */
  async appsOf(deadline: Deadline, pid: number): Promise<App[]> {
    const known = this.#known.filter((app) => app.pid === pid && app.open);
    return known.length ? known : (await this.apps(deadline)).filter((app) => app.pid === pid);
  }

  /** Ends at the first event of one of these programs, or at the deadline. */
  async waitForEvent(deadline: Deadline, pids: number[]): Promise<void> {
    const { promise, resolve } = Promise.withResolvers<void>();
    const { end } = this.subscribe(pids, resolve);
    try {
      await deadline.race(promise);
    } finally {
      // The caller need not wait for the bus to confirm.
      end();
    }
  }

  /** Calls `onEvent` for each event of these programs. */
  subscribe(pids: number[], onEvent: () => void): Subscription {
    const names = this.#known.filter(({ pid }) => pids.includes(pid)).map(({ busName }) => busName);
    if (!names.length) return { started: Promise.resolve(false), end: () => Promise.resolve(false) };
    // Programs send events only after a client has registered for them.
    this.#registered ??= this.#callForEach(address(REGISTRY, PATH.registry), CALL.registerEvent, EVENTS);
    const rules = names.map((name) => `type='signal',sender='${name}'`);
    const listener = (sender: string): void => {
      if (names.includes(sender)) onEvent();
    };
    const listening = this.bus.listen();
    this.#listeners.add(listener);
    const steps = [this.#registered, this.#callForEach(DAEMON, CALL.addMatch, rules)];
    return {
      started: Promise.all(steps).then((succeeded) => succeeded.every(Boolean)),
      end: async () => {
        listening[Symbol.dispose]();
        const removed = await this.#callForEach(DAEMON, CALL.removeMatch, rules);
        this.#listeners.delete(listener);
        return removed;
      },
    };
  }

  /** Calls the method once with each text, all at the same time, and returns whether every call succeeded. */
  async #callForEach(to: Address, method: Method, texts: string[]): Promise<boolean> {
    try {
      await Promise.all(
        texts.map((text) => this.bus.call(new Deadline(REQUEST_TIMEOUT_MS), to, method, ["s", text])),
      );
      return true;
    } catch {
      return false;
    }
  }

  async close(): Promise<void> {
    this.bus.close();
    for (const app of await Promise.all(this.#apps.values())) app?.close();
  }

  async #createApp(busName: string): Promise<App | undefined> {
    const deadline = new Deadline(REQUEST_TIMEOUT_MS);
    const [pid] = await this.bus.call<[number]>(deadline, DAEMON, CALL.processOf, ["s", busName]).catch(
      () => [],
    );
    if (!pid) {
      this.#apps.delete(busName);
      return undefined;
    }
    const app = new App(this.bus, busName, pid, programNames(pid)[0] ?? `process ${pid}`);
    if (processStatus(pid).stopped) return app;
    const readName = async (): Promise<void> => {
      app.name = await app.getProperty<string>(deadline, PATH.root, IFACE.accessible, "Name") ?? "";
    };
    await deadline.child(NAME_WAIT_MS).race(readName().catch(() => {}));
    return app;
  }
}
