import {
  byDeadline,
  type Context,
  contextFor,
  NoAnswer,
  sleep,
  timeLeft,
  within,
} from "../../base/context.ts";
import { AgentError } from "../../base/errors.ts";
import { App, type Reference } from "./app.ts";
import { CALL, IFACE, PATH, REGISTRY } from "./atspi-names.ts";
import { address, BusError, type Connection, DAEMON } from "./dbus.ts";
import { processStatus, programNames } from "./processes.ts";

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
  #registered = false;

  constructor(readonly bus: Connection) {
    bus.onSignal = ({ sender }) => this.#watchers.forEach((watcher) => watcher(sender));
  }

  /** Asks only the bus and its registry, so a stopped program does not hold this up. */
  async apps(context: Context): Promise<App[]> {
    const [children] = await this.bus.call<[Reference[]]>(context, DESKTOP, CALL.children).catch((error) => {
      if (!(error instanceof BusError)) throw error;
      throw new AgentError(
        `Cannot list programs on the accessibility bus: ${error.message}. Reinstall or restart at-spi2-core.`,
      );
    });
    const known = this.#apps;
    this.#apps = new Map(children.map(([name]) => [name, known.get(name) ?? this.#meet(name)]));
    for (const [name, app] of known) if (!this.#apps.has(name)) app.then((gone) => gone?.close());
    const apps = await byDeadline(context, Promise.all(this.#apps.values()));
    if (!apps) throw new NoAnswer("the accessibility bus does not answer");
    return this.#known = apps.filter((app) => app !== undefined);
  }

  /** The list is asked for only if the process is not known yet. */
  async appsOf(context: Context, pid: number): Promise<App[]> {
    const known = this.#known.filter((app) => app.pid === pid && app.open);
    return known.length ? known : (await this.apps(context)).filter((app) => app.pid === pid);
  }

  /** Ends at the first event of one of these programs, or at the deadline. */
  async changed(context: Context, pids: number[]): Promise<void> {
    const apps = this.#known.filter(({ pid }) => pids.includes(pid));
    if (!apps.length) return await sleep(timeLeft(context), context.signal);
    const later = contextFor(NAME_PATIENCE_MS);
    const tell = (...call: Parameters<Connection["call"]>): void =>
      void this.bus.call(...call).catch(() => {});
    if (!this.#registered) {
      // Programs send events only once somebody has asked for them.
      for (const event of EVENTS) {
        tell(later, address(REGISTRY, PATH.registry), CALL.registerEvent, ["s", event]);
      }
      this.#registered = true;
    }
    const rules = apps.map(({ busName }) => `type='signal',sender='${busName}'`);
    const { promise, resolve } = Promise.withResolvers<void>();
    const watcher = (sender: string): void =>
      void (apps.some(({ busName }) => busName === sender) && resolve());
    using _listening = this.bus.listen();
    this.#watchers.add(watcher);
    for (const rule of rules) tell(later, DAEMON, CALL.addMatch, ["s", rule]);
    try {
      await byDeadline(context, promise);
    } finally {
      this.#watchers.delete(watcher);
      for (const rule of rules) tell(contextFor(NAME_PATIENCE_MS), DAEMON, CALL.removeMatch, ["s", rule]);
    }
  }

  async close(): Promise<void> {
    this.bus.close();
    for (const app of await Promise.all(this.#apps.values())) app?.close();
  }

  async #meet(busName: string): Promise<App | undefined> {
    const context = contextFor(NAME_PATIENCE_MS);
    const [pid] = await this.bus.call<[number]>(context, DAEMON, CALL.processOf, ["s", busName]).catch(
      () => [],
    );
    if (!pid) return void this.#apps.delete(busName);
    const app = new App(this.bus, busName, pid, programNames(pid)[0] ?? `process ${pid}`);
    if (processStatus(pid).stopped) return app;
    const named = app.get<string>(context, PATH.root, IFACE.accessible, "Name").then(
      (name) => app.name = name ?? "",
      () => {},
    );
    await byDeadline(within(context, NAME_MS), named);
    return app;
  }
}
