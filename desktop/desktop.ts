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
import type { Stillness } from "./stillness.ts";
import type { Vision } from "./vision/vision.ts";

/** The part of the permissions that the desktop needs. */
export interface AppGrants {
  allowsApp(names: string[]): boolean;
  /** Whether the program is denied or guarded, as opposed to merely not granted. */
  forbidsApp(names: string[]): boolean;
  /** The granted and denied commands that start a program of these names. */
  commandsOfApp(names: string[]): string[];
  /** Throws unless the program is granted, or a person grants it when asked. */
  app(names: string[]): Promise<void>;
  /** From now on, only a grant by name opens this program. */
  guard(names: string[]): void;
}

/** What one call may do with the desktop. */
export interface DesktopAccess {
  grants: AppGrants;
  /**
   * Stands for the script or client that makes the call. A key that the call leaves down belongs to
   * this caller.
   */
  caller?: object;
  /** No window may be raised, even to read it. */
  dryRun?: boolean;
  /** A wait for a target ends as soon as the windows are still. */
  failsFast?: boolean;
  /** A model reads the outcome, so an error gives a ref to each element that it suggests. */
  readByModel?: boolean;
  /**
   * Reads a picture file under the caller's grants. Without this function, no element can be found by a
   * picture.
   */
  readPicture?(path: string): Promise<Uint8Array>;
  /** Without a model, no element can be found by a description. */
  model?: ModelAccess;
}

const MAX_SUGGESTIONS = 5;

/** Whether this is an ordinary window or a dialog, as opposed to a popup or a panel. */
export function isManaged({ kind }: WindowInfo): boolean {
  return kind === "window" || kind === "dialog";
}

/** Whether `app` is one of the names of the window's program. */
export function isNamed(window: WindowInfo, app: string): boolean {
  return window.names.some((name) => name.toLowerCase() === app.trim().toLowerCase());
}

export function describeWindow({ title, names }: WindowInfo): string {
  return `window ${quote(title, 80)} of ${quote(names[0]).slice(1, -1)}`;
}

/** The ids of the window's owner, of that window's owner, and so on. */
function ownersOf(window: WindowInfo, windows: WindowInfo[]): Set<string> {
  const owners = new Set<string>();
  let ownerId = window.owner;
  while (ownerId && !owners.has(ownerId)) {
    owners.add(ownerId);
    ownerId = windows.find(({ id }) => id === ownerId)?.owner;
  }
  return owners;
}

/**
 * Returns the modal dialog that keeps input from this window. `windows` are topmost first. An open
 * drop-down may call itself modal, but it is part of its owner.
 */
export function findBlockingDialog(window: WindowInfo, windows: WindowInfo[]): WindowInfo | undefined {
  const owners = ownersOf(window, windows);
  // A modal dialog is itself blocked only by one that lies above it.
  const candidates = window.modal
    ? windows.slice(0, windows.findIndex(({ id }) => id === window.id))
    : windows;
  // A portal shows a dialog for a window of another process.
  return candidates.find(({ id, pid, kind, modal, minimized, owner }) =>
    modal && kind !== "popup" && !minimized && (pid === window.pid || owner === window.id) && !owners.has(id)
  );
}

function programPidOf({ pid, mainPid }: WindowInfo): number {
  return mainPid ?? pid;
}

function explainMissingTitle({ app, window: title }: Target, granted: WindowInfo[]): NotYet {
  if (title === undefined) {
    return new NotYet("no granted program has a window", { hint: "Name one with --allow-app." });
  }
  const titles = granted.map((window) => window.title);
  const suggestions = typeof title === "string"
    ? nearest(title, titles, MAX_SUGGESTIONS)
    : titles.slice(0, MAX_SUGGESTIONS);
  return new NotYet(`no window of ${app ?? "a granted program"} is titled ${describePattern(title)}`, {
    hint: suggestions.length ? `Open: ${suggestions.map((text) => quote(text, 80)).join(", ")}` : undefined,
  });
}

/**
 * The desktop as one call uses it: under the caller's grants, and with the call's own caches. This class
 * decides which windows a target means, and waits for them to change.
 */
export class Desktop {
  readonly driver: Driver;
  readonly vision: Vision;
  readonly refs: Refs;
  readonly pause: Pause;
  readonly grants: AppGrants;
  /**
   * The areas of the screen that the current attempt of `waitFor` has captured. A redraw there starts the
   * next attempt.
   */
  capturedAreas?: Rect[];
  /** The picture files that this call has read, by path. */
  readonly templates = new Map<string, Promise<Template>>();
  /** By window id, the frame that this call captured last, and since when it has stayed the same. */
  readonly unchangedSince = new Map<string, { frame: Frame; at: number }>();
  /** The processes of the app that this call named last, so that the call notices when they exit. */
  #pids: number[] = [];
  /** What the call waited for last. It is the goal of the error if the app exits. */
  #goal = "go on";
  #stillness?: Stillness;

  constructor(readonly shared: SharedDesktop, readonly access: DesktopAccess) {
    this.driver = shared.driver;
    this.vision = shared.vision;
    this.refs = shared.refs;
    this.pause = shared.pause;
    this.grants = access.grants;
  }

  /** The dialog of a helper goes by the names of its main program too, unless it is guarded, as a password prompt is. */
  #withMainNames(window: WindowInfo, windows: WindowInfo[]): WindowInfo {
    const main = window.mainPid && windows.find(({ id }) => id === window.owner);
    if (!main) return window;
    if (this.grants.forbidsApp(window.names)) return { ...window, mainPid: undefined };
    return { ...window, names: [...new Set([...window.names, ...main.names])] };
  }

  /** Returns all windows, granted or not. No fact about a window that is not granted may reach the caller. */
  async windows(deadline: Deadline): Promise<WindowInfo[]> {
    const windows = await this.driver.windows(deadline);
    return windows.map((own) => {
      if (own.host) this.grants.guard(own.names);
      const window = this.#withMainNames(own, windows);
      const launchName = this.shared.launched.get(programPidOf(window))?.name;
      const commands = new Set([launchName ?? [], this.grants.commandsOfApp(window.names)].flat());
      const added = [...commands].filter((command) => !isNamed(window, command));
      return added.length ? { ...window, names: [...window.names, ...added] } : window;
    });
  }

  /**
   * Returns the granted windows that a target names, topmost first. Throws if it names one that is not
   * granted.
   */
  async matchingWindows(target: Target, allWindows: WindowInfo[]): Promise<WindowInfo[] | NotYet> {
    const { app, pid, window: title } = target;
    const isGranted = (window: WindowInfo): boolean => this.grants.allowsApp(window.names);
    let windows = allWindows.filter(isManaged);
    if (app !== undefined) {
      const appWindows = allWindows.filter((window) =>
        window.kind !== "popup" && isNamed(window, app) &&
        (pid === undefined || [window.pid, window.mainPid].includes(pid))
      );
      if (!appWindows.length) return await this.#explainMissingApp(app, pid, windows.filter(isGranted));
      if (!appWindows.some(isGranted)) await this.grants.app([app, ...appWindows[0].names]);
      windows = appWindows;
      this.#pids = appWindows.map((window) => window.pid);
    }
    const titled = filterBy(windows.filter(isGranted), title, (window) => window.title);
    if (titled.length) return titled;
    // A regular expression is never tried on other programs' titles, as the answers would spell them out.
    if (typeof title === "string") {
      const [ungranted] = filterBy(windows, title, (window) => window.title);
      if (ungranted) {
        await this.grants.app(ungranted.names);
        return [ungranted];
      }
    }
    return explainMissingTitle(target, windows.filter(isGranted));
  }

  /**
   * Returns the one window that a target without steps means: the window with that title, the front window
   * of that program, or, if the target names neither, the active window.
   */
  async frontWindow(target: Target, allWindows: WindowInfo[]): Promise<WindowInfo | NotYet> {
    if (target.app === undefined && target.window === undefined) {
      const active = allWindows.find((window) => window.active);
      if (!active) return new NotYet("no window is active");
      await this.grants.app(active.names);
      return active;
    }
    const windows = await this.matchingWindows(target, allWindows);
    if (windows instanceof NotYet) return windows;
    const ambiguous = target.window === undefined
      ? new Set(windows.map(programPidOf)).size > 1
      : windows.length > 1;
    if (ambiguous) {
      throw new AgentError({
        goal: "tell which window is meant",
        found: `${windows.length} match`,
        hint: "Name it by its exact title, or launch its program.",
        details: windows.map((window) => `  ${describeWindow(window)} (process ${window.pid})`).join("\n"),
      });
    }
    const unblocked = windows.filter((window) => !findBlockingDialog(window, allWindows));
    // A program's icon in a tray or a menu bar lies above its windows, and is meant only if it has none.
    const managed = unblocked.filter(isManaged);
    return unblocked.find(({ active }) => active) ?? managed.find(({ minimized }) => !minimized) ??
      managed[0] ?? unblocked[0] ?? windows[0];
  }

  /** Whether the call is to stop waiting for its target, because nothing moves in the windows that it is about. */
  async givesUp(deadline: Deadline): Promise<boolean> {
    if (!this.access.failsFast || deadline.remaining() < deadline.waits.miss) return false;
    this.#stillness ??= new (await import("./stillness.ts")).Stillness(this);
    const windows = (await this.windows(deadline)).filter(({ names, pid, tooltip, minimized }) =>
      !tooltip && !minimized && this.grants.allowsApp(names) &&
      (!this.#pids.length || this.#pids.includes(pid))
    );
    return await this.#stillness.isStill(deadline, windows);
  }

  /** Like `waitFor`, for a wait until an element or a window is there and can be used. */
  waitForTarget<T>(deadline: Deadline, goal: string, attempt: () => Promise<T | NotYet>): Promise<T> {
    return this.waitFor(deadline, goal, attempt, () => this.givesUp(deadline));
  }

  /**
   * Repeats an attempt until it succeeds. The next attempt starts early if the program or the captured pixels
   * change.
   */
  waitFor<T>(
    deadline: Deadline,
    goal: string,
    attempt: () => Promise<T | NotYet>,
    givesUp?: () => Promise<boolean>,
  ): Promise<T> {
    this.#goal = goal;
    let areas: Rect[] = [];
    const wake = async (pause: Deadline): Promise<void> => {
      // A program that never stops sending events must not keep us reading it without a break.
      await sleep(pause.remaining() / 4, pause.signal);
      const pids = this.#pids;
      if (!areas.length || !this.driver.waitForRedraw) return await this.driver.waitForChange(pause, pids);
      // Reading pixels is costly, so after an attempt that did, the wait for a change may last a
      // whole interval.
      const stopWaiting = new AbortController();
      const interval = deadline.child(this.vision.interval, stopWaiting.signal);
      try {
        await Promise.race([
          this.driver.waitForChange(interval, pids),
          this.driver.waitForRedraw(interval, areas),
        ]);
      } finally {
        stopWaiting.abort();
      }
    };
    return until(deadline, { goal, wake, givesUp }, () => {
      areas = [];
      this.capturedAreas = areas;
      return attempt();
    });
  }

  /** Runs work that sends real input, while no other call or run sends any. Calls to this method may nest. */
  exclusive<T>(deadline: Deadline, work: () => Promise<T>): Promise<T> {
    return this.shared.inputLock.run(this, deadline, work);
  }

  /** Throws if the app is not granted, or if it is known to have exited. */
  async #explainMissingApp(app: string, pid: number | undefined, granted: WindowInfo[]): Promise<NotYet> {
    const suggestions = nearest(app, granted.map(({ names }) => names[0]), MAX_SUGGESTIONS);
    try {
      await this.grants.app([app]);
    } catch (error) {
      if (!(error instanceof AgentError) || !suggestions.length) throw error;
      // The program may be a granted one under another name, as a Java program is.
      throw error.with({ details: `Granted and open: ${suggestions.join(", ")}` });
    }
    const pids = pid === undefined ? this.#pids : [pid];
    if (pids.length && !pids.some((id) => this.driver.isRunning(id))) {
      const how = this.shared.launched.get(pids[0])?.ended;
      throw new AgentError({
        goal: this.#goal,
        found: `${app} has exited${how ? ` ${how}` : ""}`,
        code: "gone",
      });
    }
    return new NotYet(`${app} has no window open; it may have exited`, {
      hint: suggestions.length ? `Open: ${suggestions.join(", ")}` : "Launch it first, or check its name.",
      toolHint: suggestions.length ? undefined : "Start it with gui_launch, or check its name.",
    });
  }
}
