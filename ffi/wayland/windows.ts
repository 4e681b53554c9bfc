/** Lists windows by merging what the compositor reports with what programs report through AT-SPI. */
import { type Deadline, sleep } from "../../core/deadline.ts";
import type { WindowChange } from "../../core/driver.ts";
import { AgentError, NoAnswer, unlessGone } from "../../core/errors.ts";
import { contains, type Point } from "../../core/geometry.ts";
import type { App } from "../atspi/app.ts";
import { ariaRole, CALL } from "../atspi/constants.ts";
import { hasState, type Node, readExtents } from "../atspi/node.ts";
import { ancestors, programOf } from "../linux/processes.ts";
import { closeFrame, type Frame, Frames, isShown } from "./frames.ts";
import type { Surface } from "./surface.ts";
import { changeSwayWindow, swayWindows } from "./sway.ts";
import { XWayland } from "./xwayland.ts";

export const POSITIONS_UNKNOWN = "this desktop does not tell where its windows are";

/** AT-SPI's role for a top-level without a title bar. */
const BARE_WINDOW = 69;
/** sway reports a new layout at once, but shows it only when the programs have drawn it, or after 200 ms. */
const LAYOUT_MS = 250;
const SHELLS = /^(gnome-shell|plasmashell)$/;

function isPopup({ role }: Frame): boolean {
  return role === BARE_WINDOW || ["menu", "list", "listbox"].includes(ariaRole(role));
}

/**
 * Finds the frame of a window. AT-SPI does not link frames to windows, so they are matched by title, then by
 * focus. A tie matches nothing.
 */
function findFrame(window: Surface, processWindows: Surface[], frames: Frame[]): Frame | undefined {
  const sameTitle = processWindows.filter(({ title }) => title === window.title);
  let found = frames.filter(({ name }) => name === window.title);
  if (!found.length) {
    found = frames.filter((frame) =>
      !isPopup(frame) && !processWindows.some(({ title }) => title === frame.name)
    );
  }
  if (found.length > 1 || sameTitle.length > 1) {
    found = found.filter((frame) => hasState(frame, "active") === window.active);
  }
  return found.length === 1 ? found[0] : undefined;
}

function withFrame(window: Surface, frame: Frame | undefined): Surface {
  if (!frame) return window;
  const dialog = ["dialog", "alert"].includes(ariaRole(frame.role));
  // Qt does not say which of its dialogs are modal, and a click behind one is lost.
  const modal = window.modal || hasState(frame, "modal") || dialog && frame.app.toolkit === "qt";
  return {
    ...window,
    frame,
    modal,
    kind: (dialog || modal) && window.kind === "window" ? "dialog" : window.kind,
  };
}

function kindOfFrame(frame: Frame, programName: string): Surface["kind"] {
  if (SHELLS.test(programName)) return "panel";
  return isPopup(frame) ? "popup" : "window";
}

/** Describes a window that is known only through AT-SPI. */
function fromFrame(frame: Frame): Surface {
  const { app, area: { width, height } } = frame;
  const bounds = { x: 0, y: 0, width, height };
  const program = programOf(app.pid);
  return withFrame({
    id: `${app.busName}${frame.path}`,
    ...program,
    title: frame.name,
    kind: kindOfFrame(frame, program.names[0]),
    bounds,
    outer: bounds,
    positionUnknown: true,
    active: hasState(frame, "active") && !frame.stale,
    minimized: false,
    modal: false,
  }, frame);
}

/**
 * Returns a placeholder for a window's open menu. The menu's position is unknown, so it counts as covering
 * the whole window.
 */
function placeholderPopup({ id, pid, names, bounds, minimized }: Surface): Surface {
  const state = { positionUnknown: true, active: false, minimized, modal: false };
  return {
    id: `${id}-popup`,
    pid,
    names,
    title: "",
    kind: "popup",
    bounds,
    outer: bounds,
    owner: id,
    ...state,
  };
}

export class Windows {
  readonly #frames = new Frames();
  readonly #xwayland: XWayland;
  readonly #ancestorPids = ancestors();
  /** The menus and drop-downs that were open when each window's tree was last read. */
  readonly #menus = new Map<string, { app: App; nodes: Node[] }>();
  #layout = { text: "", since: 0 };
  /** The path of sway's IPC socket. It is unset on other compositors, which do not report their windows. */
  readonly sway?: string;

  constructor(env: Record<string, string>, private readonly apps: (deadline: Deadline) => Promise<App[]>) {
    this.sway = env.SWAYSOCK || undefined;
    this.#xwayland = new XWayland(env);
  }

  /**
   * Lists the windows, topmost first on sway. Elsewhere the order is unknown, and the active window comes
   * first.
   */
  async list(deadline: Deadline): Promise<Surface[]> {
    const [reported, everyApp] = await Promise.all([this.#listReported(deadline), this.apps(deadline)]);
    const apps = everyApp.filter((app) => !this.sway || reported.some(({ pid }) => pid === app.pid));
    const frames = (await Promise.all(apps.map((app) => this.#frames.list(deadline, app)))).flat()
      .filter(({ role }) => ariaRole(role) !== "tooltip");
    let windows = reported.map((window) => {
      if (window.kind === "popup") return window;
      const processWindows = reported.filter(({ pid, kind }) => pid === window.pid && kind !== "popup");
      return withFrame(
        window,
        findFrame(window, processWindows, frames.filter(({ app }) => app.pid === window.pid)),
      );
    });
    const unmatchedFrames = frames.filter((frame) => !windows.some((window) => window.frame === frame));
    if (!this.sway) {
      const native = unmatchedFrames.filter(({ app }) => !reported.some(({ pid }) => pid === app.pid)).map(
        fromFrame,
      );
      windows = withOneActive([...native.filter(({ kind }) => kind !== "popup").reverse(), ...windows]);
    }
    for (const id of this.#menus.keys()) {
      if (!windows.some((window) => window.id === id)) this.#menus.delete(id);
    }
    const listed = await Promise.all(windows.map(async (window) => {
      const processWindows = windows.filter(({ pid }) => pid === window.pid);
      const mainWindows = processWindows.filter(({ kind }) => kind === "window");
      const names = apps.filter(({ pid, name }) => name && pid === window.pid).map(({ name }) => name);
      const complete = {
        ...window,
        names: [...new Set([...window.names, ...names])],
        host: this.#ancestorPids.includes(window.pid),
        owner: window.owner ??
          (window.kind === "dialog" && mainWindows.length === 1 ? mainWindows[0].id : undefined),
      };
      if (window.x11 || window.kind === "panel") return [complete];
      const isFront = (processWindows.find(({ active }) => active) ?? processWindows[0]) === window;
      const hasPopupFrame = isFront &&
        unmatchedFrames.some((frame) => frame.app.pid === window.pid && isPopup(frame));
      if (hasPopupFrame || await this.#hasOpenMenu(deadline, window)) {
        return [placeholderPopup(complete), complete];
      }
      return [complete];
    }));
    return listed.flat();
  }

  /**
   * Lists the windows once the screen shows their layout. Until then a click would go to what lay there
   * before.
   */
  async listWhenStable(deadline: Deadline): Promise<Surface[]> {
    while (true) {
      const all = await this.list(deadline);
      const wait = this.#layout.since + LAYOUT_MS - performance.now();
      if (wait <= 0) return all;
      await sleep(Math.min(wait, deadline.remaining()), deadline.signal);
      if (!deadline.remaining()) throw new NoAnswer("the windows have not come to rest");
    }
  }

  /**
   * Lists the windows, with a placeholder popup for each native Qt window. Only a Qt drop-down's own list
   * shows that it is open, and the tree reader reads that list only if the program has a popup.
   */
  async withPossiblePopups(deadline: Deadline): Promise<Surface[]> {
    const all = await this.list(deadline);
    return [
      ...all,
      ...all.filter(({ frame, x11 }) => frame?.app.toolkit === "qt" && !x11).map(placeholderPopup),
    ];
  }

  /**
   * Records the open menus in a window's tree. They are not top-level objects, so only a tree read finds
   * them.
   */
  recordMenus(window: string, app: App, nodes: Node[]): void {
    this.#menus.set(window, { app, nodes });
  }

  async windowAt(deadline: Deadline, point: Point): Promise<string | undefined> {
    if (!this.sway) {
      throw new AgentError({
        goal: "use the pointer",
        found: POSITIONS_UNKNOWN,
        hint: "Click an element, or use keys.",
      });
    }
    const top = (await this.listWhenStable(deadline)).find(({ outer, minimized }) =>
      !minimized && contains(outer, point)
    );
    if (top?.kind === "popup") return top.id;
    return top?.reachable && contains(top.reachable, point) ? top.id : undefined;
  }

  /** On GNOME only a person can give a native window the focus, so activating such a window does nothing. */
  async change(deadline: Deadline, id: string, change: WindowChange): Promise<void> {
    const window = (await this.list(deadline)).find((other) => other.id === id);
    if (!window) return;
    if (this.sway) return await changeSwayWindow(deadline, this.sway, window, change);
    if (window.x11 && (change.kind === "activate" || change.kind === "close")) {
      return this.#xwayland.change(id, change);
    }
    if (change.kind === "activate") return;
    if (change.kind === "close") {
      const requested = await closeFrame(deadline, window.frame!);
      if (requested) return;
    }
    throw new AgentError({
      goal: `${change.kind} the window`,
      found: "this desktop lets only a person do that",
      hint: change.kind === "close" ? "Click its Close button, or press its shortcut." : undefined,
      sent: false,
    });
  }

  close(): void {
    this.#xwayland.close();
  }

  /** Lists the windows that sway and XWayland report. */
  async #listReported(deadline: Deadline): Promise<Surface[]> {
    if (!this.sway) {
      return (await this.#xwayland.list(deadline)).map((window) => ({ ...window, positionUnknown: true }));
    }
    const windows = await swayWindows(deadline, this.sway);
    const text = JSON.stringify(windows.map(({ id, outer, minimized }) => [id, outer, minimized]));
    if (text !== this.#layout.text) this.#layout = { text, since: performance.now() };
    const x11 = windows.some(({ x11 }) => x11) ? await this.#xwayland.list(deadline) : [];
    return [...x11.filter(({ kind }) => kind === "popup"), ...windows];
  }

  async #hasOpenMenu(deadline: Deadline, { id, frame }: Surface): Promise<boolean> {
    const { app, nodes = [] } = this.#menus.get(id) ?? {};
    if (frame?.stale) return nodes.length > 0;
    const open = await Promise.all(nodes.map(async ({ path }) => {
      const states = await unlessGone(app!.call<[number, number]>(deadline, path, CALL.state));
      if (!states || !isShown(app!, { states })) return false;
      // Qt calls a closed list showing, but gives it no size.
      return await unlessGone(readExtents(deadline, app!, path)) !== undefined;
    }));
    return open.some(Boolean);
  }
}

/**
 * Sorts the windows, and leaves at most one active. Each program reports its own focus, so if two windows
 * claim the focus, neither counts as active.
 */
function withOneActive(windows: Surface[]): Surface[] {
  const known = windows.filter(({ active }) => active).length === 1;
  const rank = ({ kind, active, modal }: Surface): number => {
    if (kind === "popup") return 3;
    if (modal) return 2;
    return active ? 1 : 0;
  };
  return windows.map((window) => ({ ...window, active: known && window.active }))
    .sort((a, b) => rank(b) - rank(a));
}
