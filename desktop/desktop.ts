import { type Deadline, sleep } from "../core/deadline.ts";
import type { Driver, WindowInfo } from "../core/driver.ts";
import { AgentError } from "../core/errors.ts";
import type { Rect } from "../core/geometry.ts";
import type { ModelAccess } from "../core/model.ts";
import { NotYet, until } from "../core/retry.ts";
import { describePattern, type Target } from "../core/target.ts";
import { nearest, quote } from "../core/text.ts";
import type { Template } from "../vision/template.ts";
import { filterBy } from "./matching.ts";
import type { Pause } from "./pause.ts";
import type { Frame } from "../vision/image.ts";
import type { Refs } from "./refs.ts";
import type { SharedDesktop } from "./shared.ts";
import type { Vision } from "./vision/vision.ts";

/** The part of the permissions that the desktop asks. */
export interface AppGrants {
  allowsApp(names: string[]): boolean;
  app(names: string[]): Promise<void>;
  /** From now on, only a grant by name opens this program. */
  guard(names: string[]): void;
}

/** What one call may do with the desktop. */
export interface DesktopAccess {
  grants: AppGrants;
  /** Stands for the script, plugin or client that makes the call. A key that the call leaves down is its key. */
  caller?: object;
  /** No window may be raised, even to read it. */
  dryRun?: boolean;
  /** Reads a picture file under the caller's grants. Without it, nothing can be found by its picture. */
  readPicture?(path: string): Promise<Uint8Array>;
  /** Without it, nothing can be found by its description. */
  model?: ModelAccess;
}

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

/**
 * The desktop as one call uses it: under the caller's grants, and with what the call has seen so far.
 * It says which windows a target means, and waits for them to change.
 */
export class Desktop {
  readonly driver: Driver;
  readonly vision: Vision;
  readonly refs: Refs;
  readonly pause: Pause;
  readonly grants: AppGrants;
  /** The areas of the screen that the current attempt of `waitFor` has captured. Their redraw ends its pause. */
  capturedAreas?: Rect[];
  /** The picture files that this call has read, by path. */
  readonly templates = new Map<string, Promise<Template>>();
  /** By window id, the pixels that this call saw last, and since when they have stayed the same. */
  readonly unchangedSince = new Map<string, { frame: Frame; at: number }>();
  /** The processes of the app that this call named last, so that the call notices when they exit. */
  #pids: number[] = [];

  constructor(readonly shared: SharedDesktop, readonly access: DesktopAccess) {
    this.driver = shared.driver;
    this.vision = shared.vision;
    this.refs = shared.refs;
    this.pause = shared.pause;
    this.grants = access.grants;
  }

  /** All windows, granted or not. Nothing of one that is not granted may reach the caller. */
  async windows(deadline: Deadline): Promise<WindowInfo[]> {
    return (await this.driver.windows(deadline)).map((window) => {
      if (window.host) this.grants.guard(window.names);
      const name = this.shared.launched.get(window.pid)?.name;
      return name && !isNamed(window, name) ? { ...window, names: [...window.names, name] } : window;
    });
  }

  /** The granted windows that a target names, topmost first. Throws if it names one that is not granted. */
  async scope(target: Target, all: WindowInfo[]): Promise<WindowInfo[] | NotYet> {
    const { app, pid, window: title } = target;
    const granted = (window: WindowInfo): boolean => this.grants.allowsApp(window.names);
    let windows = all.filter(isManaged);
    if (app !== undefined) {
      const named = all.filter((window) =>
        window.kind !== "popup" && isNamed(window, app) && (pid ?? window.pid) === window.pid
      );
      if (!named.length) return await this.#absent(app, pid, windows.filter(granted));
      if (!named.some(granted)) await this.grants.app([app, ...named[0].names]);
      windows = named;
      this.#pids = named.map((window) => window.pid);
    }
    const titled = filterBy(windows.filter(granted), title, (window) => window.title);
    if (titled.length) return titled;
    // A pattern is never tried on other programs' titles, as the answers would spell them out.
    const [foreign] = typeof title === "string" ? filterBy(windows, title, (window) => window.title) : [];
    if (foreign) return await this.grants.app(foreign.names).then(() => [foreign]);
    if (title === undefined) {
      return new NotYet("no granted program has a window", { hint: "Name one with --allow-app." });
    }
    const titles = windows.filter(granted).map((window) => window.title);
    const near = typeof title === "string" ? nearest(title, titles, 5) : titles.slice(0, 5);
    return new NotYet(`no window of ${app ?? "a granted program"} is titled ${describePattern(title)}`, {
      hint: near.length ? `Open: ${near.map((text) => quote(text, 80)).join(", ")}` : undefined,
    });
  }

  /** The one window that a target without steps means: the one titled so, or its program's front one. */
  async front(target: Target, all: WindowInfo[]): Promise<WindowInfo | NotYet> {
    if (target.app === undefined && target.window === undefined) {
      const active = all.find((window) => window.active);
      return active
        ? await this.grants.app(active.names).then(() => active)
        : new NotYet("no window is active");
    }
    const windows = await this.scope(target, all);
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
  waitFor<T>(deadline: Deadline, goal: string, attempt: () => Promise<T | NotYet>): Promise<T> {
    let areas: Rect[] = [];
    const wake = async (pause: Deadline): Promise<void> => {
      // A program that never stops sending events must not keep us reading it without a break.
      await sleep(pause.remaining() / 4, pause.signal);
      const pids = this.#pids;
      if (!areas.length || !this.driver.waitForRedraw) return await this.driver.waitForChange(pause, pids);
      const over = new AbortController();
      const slow = deadline.child(this.vision.interval, over.signal);
      await Promise.race([this.driver.waitForChange(slow, pids), this.driver.waitForRedraw(slow, areas)])
        .finally(() => over.abort());
    };
    return until(deadline, { goal, wake }, () => {
      areas = [];
      this.capturedAreas = areas;
      return attempt();
    });
  }

  /** Runs work that sends real input, while no other call or run does. Calls to this may nest. */
  exclusive<T>(deadline: Deadline, work: () => Promise<T>): Promise<T> {
    return this.shared.inputLock.run(this, deadline, work);
  }

  async #absent(app: string, pid: number | undefined, granted: WindowInfo[]): Promise<NotYet> {
    await this.grants.app([app]);
    const pids = pid === undefined ? this.#pids : [pid];
    if (pids.length && !pids.some((one) => this.driver.isRunning(one))) {
      const how = this.shared.launched.get(pids[0])?.ended;
      throw new AgentError({
        goal: "go on",
        found: `${app} has exited${how ? ` ${how}` : ""}`,
        code: "gone",
      });
    }
    const near = nearest(app, granted.map(({ names }) => names[0]), 5);
    return new NotYet(`${app} has no window open; it may have exited`, {
      hint: near.length ? `Open: ${near.join(", ")}` : undefined,
    });
  }
}
