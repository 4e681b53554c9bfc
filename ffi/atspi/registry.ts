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
/** How long a new program may hold up the list by not telling its name. It is added when it comes. */
const NAME_MS = 50;
const NAME_PATIENCE_MS = 2000;

/** The programs on one accessibility bus, and their events. */
export class Registry {
  #apps = new Map<string, Promise<App | undefined>>();
  readonly #watchers = new Set<(sender: string) => void>();
  #known: App[] = [];
  #registered?: Promise<boolean>;

  constructor(readonly bus: Connection) {
    bus.onSignal = ({ sender }) => this.#watchers.forEach((watcher) => watcher(sender));
  }

  /** Asks only the bus and its registry, so a stopped program does not hold this up. */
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
    this.#apps = new Map(children.map(([name]) => [name, known.get(name) ?? this.#meet(name)]));
    for (const [name, app] of known) if (!this.#apps.has(name)) app.then((gone) => gone?.close());
    const apps = await deadline.race(Promise.all(this.#apps.values()));
    if (!apps) throw new NoAnswer("the accessibility bus does not answer");
    return this.#known = apps.filter((app) => app !== undefined);
  }

  /** The list is asked for only if the process is not known yet. */
  async appsOf(deadline: Deadline, pid: number): Promise<App[]> {
    const known = this.#known.filter((app) => app.pid === pid && app.open);
    return known.length ? known : (await this.apps(deadline)).filter((app) => app.pid === pid);
  }

  /** Ends at the first event of one of these programs, or at the deadline. */
  async changed(deadline: Deadline, pids: number[]): Promise<void> {
    const { promise, resolve } = Promise.withResolvers<void>();
    const { end } = this.hear(pids, resolve);
    await deadline.race(promise).finally(() => void end());
  }

  /**
   * Tells of the events of these programs from `begun` on. When `end` is through, the bus has passed on all that
   * it had. Both say whether they worked.
   */
  hear(pids: number[], onEvent: () => void): { begun: Promise<boolean>; end(): Promise<boolean> } {
    const names = this.#known.filter(({ pid }) => pids.includes(pid)).map(({ busName }) => busName);
    if (!names.length) return { begun: Promise.resolve(false), end: () => Promise.resolve(false) };
    const tell = (to: Address, method: Method, texts: string[]): Promise<boolean> =>
      Promise.all(texts.map((text) => this.bus.call(new Deadline(NAME_PATIENCE_MS), to, method, ["s", text])))
        .then(() => true, () => false);
    // Programs send events only once somebody has asked for them.
    this.#registered ??= tell(address(REGISTRY, PATH.registry), CALL.registerEvent, EVENTS);
    const rules = names.map((name) => `type='signal',sender='${name}'`);
    const watcher = (sender: string): void => void (names.includes(sender) && onEvent());
    const listening = this.bus.listen();
    this.#watchers.add(watcher);
    return {
      begun: Promise.all([this.#registered, tell(DAEMON, CALL.addMatch, rules)]).then((all) =>
        all.every(Boolean)
      ),
      end: () => {
        listening[Symbol.dispose]();
        return tell(DAEMON, CALL.removeMatch, rules).finally(() => this.#watchers.delete(watcher));
      },
    };
  }

  async close(): Promise<void> {
    this.bus.close();
    for (const app of await Promise.all(this.#apps.values())) app?.close();
  }

  async #meet(busName: string): Promise<App | undefined> {
    const deadline = new Deadline(NAME_PATIENCE_MS);
    const [pid] = await this.bus.call<[number]>(deadline, DAEMON, CALL.processOf, ["s", busName]).catch(
      () => [],
    );
    if (!pid) return void this.#apps.delete(busName);
    const app = new App(this.bus, busName, pid, programNames(pid)[0] ?? `process ${pid}`);
    if (processStatus(pid).stopped) return app;
    const named = app.get<string>(deadline, PATH.root, IFACE.accessible, "Name").then(
      (name) => app.name = name ?? "",
      () => {},
    );
    await deadline.child(NAME_MS).race(named);
    return app;
  }
}
