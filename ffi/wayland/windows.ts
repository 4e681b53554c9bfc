/** Joins what the compositor tells of its windows with what their programs do. */
import { type Deadline, sleep } from "../../core/deadline.ts";
import type { WindowChange } from "../../core/driver.ts";
import { AgentError, NoAnswer, unlessGone } from "../../core/errors.ts";
import { contains, type Point } from "../../core/geometry.ts";
import type { App } from "../atspi/app.ts";
import { ariaRole, CALL } from "../atspi/constants.ts";
import { extents, has, type Node } from "../atspi/node.ts";
import { ancestors, programOf } from "../linux/processes.ts";
import { closeFrame, type Frame, Frames, isShown } from "./frames.ts";
import type { Surface } from "./surface.ts";
import { changeSwayWindow, swayWindows } from "./sway.ts";
import { XWayland } from "./xwayland.ts";

export const NO_PLACES = "this desktop does not tell where its windows are";

/** AT-SPI's role for a top-level without a title bar. */
const BARE_WINDOW = 69;
/** sway tells of a new layout at once, but shows it only when the programs have drawn it, or after 200 ms. */
const LAYOUT_MS = 250;
const SHELLS = /^(gnome-shell|plasmashell)$/;

function isPopup({ role }: Frame): boolean {
  return role === BARE_WINDOW || ["menu", "list", "listbox"].includes(ariaRole(role));
}

/** Nothing links the two, so they are paired by title, then by focus. A tie pairs none. */
function frameOf(window: Surface, family: Surface[], frames: Frame[]): Frame | undefined {
  const twins = family.filter(({ title }) => title === window.title);
  let found = frames.filter(({ name }) => name === window.title);
  if (!found.length) {
    found = frames.filter((frame) => !isPopup(frame) && !family.some(({ title }) => title === frame.name));
  }
  if (found.length > 1 || twins.length > 1) {
    found = found.filter((frame) => has(frame, "active") === window.active);
  }
  return found.length === 1 ? found[0] : undefined;
}

function described(window: Surface, frame: Frame | undefined): Surface {
  if (!frame) return window;
  const dialog = ["dialog", "alert"].includes(ariaRole(frame.role));
  // Qt does not say which of its dialogs are modal, and a click behind one is lost.
  const modal = window.modal || has(frame, "modal") || dialog && frame.app.toolkit === "qt";
  return {
    ...window,
    frame,
    modal,
    kind: (dialog || modal) && window.kind === "window" ? "dialog" : window.kind,
  };
}

/** A window that only its program tells of. */
function fromFrame(frame: Frame): Surface {
  const { app, area: { width, height } } = frame;
  const bounds = { x: 0, y: 0, width, height };
  const program = programOf(app.pid);
  return described({
    id: `${app.busName}${frame.path}`,
    ...program,
    title: frame.name,
    kind: SHELLS.test(program.names[0]) ? "panel" : isPopup(frame) ? "popup" : "window",
    bounds,
    outer: bounds,
    positionUnknown: true,
    active: has(frame, "active") && !frame.stale,
    minimized: false,
    modal: false,
  }, frame);
}

/** A menu is somewhere about its window, so it counts as lying over all of that. */
function popupOver({ id, pid, names, bounds, minimized }: Surface): Surface {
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
  readonly #hosts = ancestors();
  /** The menus and drop-downs that were open at the last reading of each window. */
  readonly #menus = new Map<string, { app: App; nodes: Node[] }>();
  #layout = { text: "", since: 0 };
  /** Set where the compositor tells of its windows. */
  readonly sway?: string;

  constructor(env: Record<string, string>, private readonly apps: (deadline: Deadline) => Promise<App[]>) {
    this.sway = env.SWAYSOCK || undefined;
    this.#xwayland = new XWayland(env);
  }

  /** Topmost first on sway. Elsewhere the order is not known, and the active window leads. */
  async list(deadline: Deadline): Promise<Surface[]> {
    const [told, everyApp] = await Promise.all([this.#told(deadline), this.apps(deadline)]);
    const apps = everyApp.filter((app) => !this.sway || told.some(({ pid }) => pid === app.pid));
    const frames = (await Promise.all(apps.map((app) => this.#frames.of(deadline, app)))).flat()
      .filter(({ role }) => ariaRole(role) !== "tooltip");
    let windows = told.map((window) => {
      if (window.kind === "popup") return window;
      const family = told.filter(({ pid, kind }) => pid === window.pid && kind !== "popup");
      return described(window, frameOf(window, family, frames.filter(({ app }) => app.pid === window.pid)));
    });
    const others = frames.filter((frame) => !windows.some((window) => window.frame === frame));
    if (!this.sway) {
      const native = others.filter(({ app }) => !told.some(({ pid }) => pid === app.pid)).map(fromFrame);
      windows = withOneActive([...native.filter(({ kind }) => kind !== "popup").reverse(), ...windows]);
    }
    for (const id of this.#menus.keys()) {
      if (!windows.some((window) => window.id === id)) this.#menus.delete(id);
    }
    const listed = await Promise.all(windows.map(async (window) => {
      const family = windows.filter(({ pid }) => pid === window.pid);
      const mains = family.filter(({ kind }) => kind === "window");
      const names = apps.filter(({ pid, name }) => name && pid === window.pid).map(({ name }) => name);
      const whole = {
        ...window,
        names: [...new Set([...window.names, ...names])],
        host: this.#hosts.includes(window.pid),
        owner: window.owner ?? (window.kind === "dialog" && mains.length === 1 ? mains[0].id : undefined),
      };
      const front = (family.find(({ active }) => active) ?? family[0]) === window;
      const covered = !window.x11 && window.kind !== "panel" &&
        (front && others.some((frame) => frame.app.pid === window.pid && isPopup(frame)) ||
          await this.#menuOpen(deadline, window));
      return covered ? [popupOver(whole), whole] : [whole];
    }));
    return listed.flat();
  }

  /** The list, once the screen shows what it says. Until then a click would go to what lay there before. */
  async settled(deadline: Deadline): Promise<Surface[]> {
    while (true) {
      const all = await this.list(deadline);
      const wait = this.#layout.since + LAYOUT_MS - performance.now();
      if (wait <= 0) return all;
      await sleep(Math.min(wait, deadline.remaining()), deadline.signal);
      if (!deadline.remaining()) throw new NoAnswer("the windows have not come to rest");
    }
  }

  /** Only its own list tells that a drop-down of Qt is open, and that is read only if the program has a popup. */
  async withPossiblePopups(deadline: Deadline): Promise<Surface[]> {
    const all = await this.list(deadline);
    return [...all, ...all.filter(({ frame, x11 }) => frame?.app.toolkit === "qt" && !x11).map(popupOver)];
  }

  /** A menu that hangs in its window's tree is no top-level object, so only a reading finds it. */
  noteMenus(window: string, app: App, nodes: Node[]): void {
    this.#menus.set(window, { app, nodes });
  }

  async at(deadline: Deadline, point: Point): Promise<string | undefined> {
    if (!this.sway) {
      throw new AgentError({
        goal: "use the pointer",
        found: NO_PLACES,
        hint: "Click an element, or use keys.",
      });
    }
    const top = (await this.settled(deadline)).find(({ outer, minimized }) =>
      !minimized && contains(outer, point)
    );
    return top?.kind === "popup" || top?.reachable && contains(top.reachable, point) ? top.id : undefined;
  }

  /** Only a person can give a native window of GNOME the focus, so asking for that does nothing. */
  async change(deadline: Deadline, id: string, change: WindowChange): Promise<void> {
    const window = (await this.list(deadline)).find((other) => other.id === id);
    if (!window) return;
    if (this.sway) return await changeSwayWindow(deadline, this.sway, window, change);
    if (window.x11 && (change.kind === "activate" || change.kind === "close")) {
      return this.#xwayland.change(id, change);
    }
    if (change.kind === "activate" || change.kind === "close" && await closeFrame(deadline, window.frame!)) {
      return;
    }
    throw new AgentError(
      `Cannot ${change.kind} the window: this desktop lets only a person do that.` +
        (change.kind === "close" ? " Click its Close button, or press its shortcut." : ""),
    );
  }

  close(): void {
    this.#xwayland.close();
  }

  async #told(deadline: Deadline): Promise<Surface[]> {
    if (!this.sway) {
      return (await this.#xwayland.list(deadline)).map((window) => ({ ...window, positionUnknown: true }));
    }
    const windows = await swayWindows(deadline, this.sway);
    const text = JSON.stringify(windows.map(({ id, outer, minimized }) => [id, outer, minimized]));
    if (text !== this.#layout.text) this.#layout = { text, since: performance.now() };
    const x11 = windows.some(({ x11 }) => x11) ? await this.#xwayland.list(deadline) : [];
    return [...x11.filter(({ kind }) => kind === "popup"), ...windows];
  }

  async #menuOpen(deadline: Deadline, { id, frame }: Surface): Promise<boolean> {
    const { app, nodes = [] } = this.#menus.get(id) ?? {};
    if (frame?.stale) return nodes.length > 0;
    const open = await Promise.all(nodes.map(async ({ path }) => {
      const states = await unlessGone(app!.ask<[number, number]>(deadline, path, CALL.state));
      // Qt calls a closed list showing, but gives it no size.
      return states && isShown(app!, { states }) && await unlessGone(extents(deadline, app!, path));
    }));
    return open.some(Boolean);
  }
}

/** Each program speaks for itself. Where two claim the focus, it is not known who has it. */
function withOneActive(windows: Surface[]): Surface[] {
  const known = windows.filter(({ active }) => active).length === 1;
  const rank = ({ kind, active, modal }: Surface): number => kind === "popup" ? 3 : modal ? 2 : +active;
  return windows.map((window) => ({ ...window, active: known && window.active }))
    .sort((a, b) => rank(b) - rank(a));
}
