import { type Context, NotYet, sleep, timeLeft, until, within } from "../core/deadline.ts";
import type { Driver, SeenInput, WindowInfo } from "../core/driver.ts";
import { AgentError } from "../core/errors.ts";
import type { Point, Rect } from "../core/geometry.ts";
import { describePattern, type Target } from "../core/target.ts";
import { nearest, quote } from "../core/text.ts";
import { filterBy } from "./matching.ts";
import { Pause } from "./pause.ts";
import { Refs } from "./refs.ts";
import { Sight } from "./vision/vision.ts";

/** The part of the permissions that the desktop asks. */
export interface AppGrants {
  allowsApp(names: string[]): boolean;
  app(names: string[]): Promise<void>;
  /** From now on, only a grant by name opens this program. */
  guard(names: string[]): void;
}

/** A program that we started: the name that it was granted by, and how it ended. */
export interface Started {
  name: string;
  ended?: string;
}

const MAX_REMEMBERED = 1000;
const TURN_POLL_MS = 5;

export function isManaged({ kind }: WindowInfo): boolean {
  return kind === "window" || kind === "dialog";
}

export function isNamed(window: WindowInfo, app: string): boolean {
  return window.names.some((name) => name.toLowerCase() === app.trim().toLowerCase());
}

export function describeWindow({ title, names }: WindowInfo): string {
  return `window ${quote(title, 80)} of ${quote(names[0]).slice(1, -1)}`;
}

/** The modal dialog that keeps input from this window. `windows` are topmost first. */
export function blockerOf(window: WindowInfo, windows: WindowInfo[]): WindowInfo | undefined {
  const owners = new Set<string>();
  for (let id = window.owner; id && !owners.has(id); id = windows.find((other) => other.id === id)?.owner) {
    owners.add(id);
  }
  const rivals = window.modal ? windows.slice(0, windows.findIndex(({ id }) => id === window.id)) : windows;
  return rivals.find(({ id, pid, modal, minimized }) =>
    modal && !minimized && pid === window.pid && !owners.has(id)
  );
}

/** One desktop under one set of grants: which windows a target means, and whose turn it is at the input. */
export class Desktop {
  readonly refs = new Refs();
  readonly pause = new Pause();
  /** Each is told of all input on the desktop. */
  readonly watchers = new Set<(input: SeenInput) => void>();
  readonly started = new Map<number, Started>();
  /** The last real click, which a second one near it would turn into a double click. */
  lastClick?: Point & { at: number };
  #turn: Promise<unknown> = Promise.resolve();
  #holder?: Context;
  /** The programs that each call has seen, so that it notices when they leave. */
  readonly #seen = new WeakMap<Context, number[]>();

  readonly driver: Driver;

  constructor(readonly system: Driver, readonly grants: AppGrants, readonly sight: Sight = new Sight()) {
    this.driver = sight.over(system);
  }

  remember(pid: number, program: Started): void {
    this.started.set(pid, program);
    if (this.started.size > MAX_REMEMBERED) this.started.delete(this.started.keys().next().value!);
  }

  /** All windows, granted or not. Nothing of one that is not granted may reach the caller. */
  async windows(context: Context): Promise<WindowInfo[]> {
    return (await this.driver.windows(context)).map((window) => {
      if (window.host) this.grants.guard(window.names);
      const name = this.started.get(window.pid)?.name;
      return name && !isNamed(window, name) ? { ...window, names: [...window.names, name] } : window;
    });
  }

  /** The granted windows that a target names, topmost first. Throws if it names one that is not granted. */
  async scope(context: Context, target: Target, all: WindowInfo[]): Promise<WindowInfo[] | NotYet> {
    const { app, pid, window: title } = target;
    const granted = (window: WindowInfo): boolean => this.grants.allowsApp(window.names);
    let windows = all.filter(isManaged);
    if (app !== undefined) {
      const named = all.filter((window) =>
        window.kind !== "popup" && isNamed(window, app) && (pid ?? window.pid) === window.pid
      );
      if (!named.length) return await this.#absent(context, app, pid, windows.filter(granted));
      if (!named.some(granted)) await this.grants.app([app, ...named[0].names]);
      windows = named;
      this.#seen.set(context, named.map((window) => window.pid));
    }
    const titled = filterBy(windows.filter(granted), title, (window) => window.title);
    if (titled.length) return titled;
    // A pattern is never tried on other programs' titles, as the answers would spell them out.
    const [foreign] = typeof title === "string" ? filterBy(windows, title, (window) => window.title) : [];
    if (foreign) return await this.grants.app(foreign.names).then(() => [foreign]);
    if (title === undefined) return new NotYet("no granted program has a window. Name one with --allow-app");
    const titles = windows.filter(granted).map((window) => window.title);
    const near = typeof title === "string" ? nearest(title, titles, 5) : titles.slice(0, 5);
    return new NotYet(
      `no window of ${app ?? "a granted program"} is titled ${describePattern(title)}` +
        (near.length ? `\nOpen: ${near.map((text) => quote(text, 80)).join(", ")}` : ""),
    );
  }

  /** The one window that a target without steps means: the one titled so, or its program's front one. */
  async front(context: Context, target: Target, all: WindowInfo[]): Promise<WindowInfo | NotYet> {
    if (target.app === undefined && target.window === undefined) {
      const active = all.find((window) => window.active);
      return active
        ? await this.grants.app(active.names).then(() => active)
        : new NotYet("no window is active");
    }
    const windows = await this.scope(context, target, all);
    if (windows instanceof NotYet) return windows;
    if (
      target.window === undefined ? windows.some(({ pid }) => pid !== windows[0].pid) : windows.length > 1
    ) {
      throw new AgentError(
        `Cannot tell which window is meant: ${windows.length} match. Name it by its exact title, or launch its program.\n` +
          windows.map((window) => `  ${describeWindow(window)} (process ${window.pid})`).join("\n"),
      );
    }
    const free = windows.filter((window) => !blockerOf(window, all));
    return free.find(({ active }) => active) ?? free.find(({ minimized }) => !minimized) ?? windows[0];
  }

  /** Repeats an attempt until it succeeds, waking when the programs or the pixels that it looked at change. */
  waitFor<T>(context: Context, goal: string, attempt: () => Promise<T | NotYet>): Promise<T> {
    let areas: Rect[] = [];
    const wake = async (pause: Context): Promise<void> => {
      // A program that never stops sending events must not keep us reading it without a break.
      await sleep(timeLeft(pause) / 4, pause.signal);
      const pids = this.#seen.get(context) ?? [];
      if (!areas.length || !this.driver.redrawn) return await this.driver.changed(pause, pids);
      const over = new AbortController();
      const slow = {
        ...within(context, this.sight.interval),
        signal: AbortSignal.any([pause.signal, over.signal]),
      };
      await Promise.race([this.driver.changed(slow, pids), this.driver.redrawn(slow, areas)]).finally(() =>
        over.abort()
      );
    };
    return until(context, { goal, wake }, () => {
      this.sight.watched.set(context, areas = []);
      return attempt();
    });
  }

  /** Runs work that sends real input, while no other call or run does. A call that has the turn keeps it. */
  exclusive<T>(context: Context, work: () => Promise<T>): Promise<T> {
    if (this.#holder === context) return work();
    const result = this.#turn.then(async () => {
      const wake = (pause: Context): Promise<void> =>
        sleep(Math.min(TURN_POLL_MS, timeLeft(pause)), pause.signal);
      await until(
        context,
        { goal: "send input", wake },
        async () =>
          await this.driver.claimInput(context) || new NotYet("another run is using the mouse and keyboard"),
      );
      this.#holder = context;
      try {
        return await work();
      } finally {
        this.#holder = undefined;
        await this.driver.yieldInput();
      }
    });
    this.#turn = result.catch(() => {});
    return result;
  }

  /** Lets go of every key and button, without cutting into input that is under way. */
  release(): Promise<void> {
    return this.#turn = this.#turn.then(async () => {
      await this.driver.release();
      await this.driver.yieldInput();
    }).catch(() => {});
  }

  close(): Promise<void> {
    return this.driver.close();
  }

  async #absent(
    context: Context,
    app: string,
    pid: number | undefined,
    granted: WindowInfo[],
  ): Promise<NotYet> {
    await this.grants.app([app]);
    const pids = pid === undefined ? this.#seen.get(context) ?? [] : [pid];
    if (pids.length && !pids.some((one) => this.driver.isRunning(one))) {
      const how = this.started.get(pids[0])?.ended;
      throw new AgentError(`Cannot go on: ${app} has exited${how ? ` ${how}` : ""}.`, "gone");
    }
    const near = nearest(app, granted.map(({ names }) => names[0]), 5);
    return new NotYet(
      `${app} has no window open; it may have exited${near.length ? `\nOpen: ${near.join(", ")}` : ""}`,
    );
  }
}
