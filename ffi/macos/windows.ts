/** Lists and changes windows, and finds the one that a click or a key would reach. */
import type { Deadline } from "../../core/deadline.ts";
import type { WindowChange, WindowInfo } from "../../core/driver.ts";
import { AgentError, NoAnswer } from "../../core/errors.ts";
import { contains, type Point, sameRect } from "../../core/geometry.ts";
import { Ax, ifAnswered, ignoreGone, pidOf } from "./ax.ts";
import { asElement, asElements, asText, boolean } from "./pool.ts";
import { ancestry, launchersOf, programOf } from "./processes.ts";
import { requireAccessibility } from "./rights.ts";
import { Screen } from "./screen.ts";
import {
  frontWindowOf,
  listSurfaces,
  parseWindowId,
  type Surface,
  windowId,
  windowsOf,
  withoutAppleMenu,
} from "./surfaces.ts";
import { LAYER } from "./symbols.ts";

/**
 * One hung program must not hold up the list, so each gets this long, and is then skipped for `BACKOFF_MS`.
 */
const APP_TIMEOUT_MS = 400;
const BACKOFF_MS = 2000;
/** These apps keep a transparent window over a whole display, which takes clicks only where it draws. */
const OVERLAYS = ["com.apple.dock", "com.apple.notificationcenterui"];
const DIALOGS = ["AXDialog", "AXSystemDialog"];

type Description = Pick<WindowInfo, "title" | "kind" | "modal" | "owner" | "minimized">;

interface App {
  windows: Map<number, Description>;
  /** The app's window that gets the keys, if the app is in front. */
  active?: number;
  /** Set if the app did not answer: the time before which it is not queried again. */
  skipUntil?: number;
}

function describeApp(deadline: Deadline, pid: number, onScreen: Surface[]): App {
  using ax = new Ax(deadline);
  const app = ax.app(pid);
  const { AXFrontmost, AXHidden, AXMainWindow } = ax.read(app, "AXFrontmost", "AXHidden", "AXMainWindow");
  const mainWindow = asElement(AXMainWindow);
  const main = mainWindow && ignoreGone(() => ax.windowNumber(mainWindow));
  const windows = new Map<number, Description>();
  for (const { element, number, parent } of windowsOf(ax, app, onScreen)) {
    const facts = ignoreGone(() =>
      ax.read(element, "AXTitle", "AXDescription", "AXSubrole", "AXModal", "AXMinimized")
    );
    if (!facts) continue;
    const modal = !!parent || !!facts.AXModal;
    const dialog = modal || DIALOGS.includes(asText(facts.AXSubrole));
    const owner = parent ?? (dialog && main !== number ? main : undefined);
    windows.set(number, {
      title: asText(facts.AXTitle) || asText(facts.AXDescription),
      kind: dialog ? "dialog" : "window",
      modal,
      owner: owner ? windowId(pid, owner) : undefined,
      minimized: !!facts.AXMinimized || !!AXHidden,
    });
  }
  return { windows, active: AXFrontmost ? frontWindowOf(ax, app) : undefined };
}

/** Returns the number of the window that gets the keys, if that is one of this program's. */
export function activeWindowOf(deadline: Deadline, pid: number): number | undefined {
  using ax = new Ax(deadline);
  return ignoreGone(() => {
    const app = ax.app(pid);
    const frontmost = ax.get(app, "AXFrontmost");
    if (frontmost !== undefined) return frontmost ? frontWindowOf(ax, app) : undefined;
    return frontWindowBySystem(ax, listSurfaces().filter((surface) => surface.pid === pid));
  });
}

/**
 * Finds the front window of a program that does not describe itself, from the system's focused application.
 */
function frontWindowBySystem(ax: Ax, onScreen: Surface[]): number | undefined {
  const app = asElement(ifAnswered(() => ax.get(ax.system, "AXFocusedApplication")));
  return app && onScreen.find(({ pid, layer }) => pid === pidOf(app) && layer < LAYER.dock)?.number;
}

function isOverlay({ pid, layer, frame }: Surface, { displays }: Screen): boolean {
  return layer > 0 && displays.some((display) => sameRect(display.frame, frame)) &&
    OVERLAYS.includes(programOf(pid).bundleId);
}

/**
 * Classifies a surface that its program does not list as a window. Popovers and lists of suggestions are such
 * surfaces in the layer of the windows.
 */
function kindOf({ layer }: Surface, app?: App): WindowInfo["kind"] {
  if (layer === LAYER.menu || layer === LAYER.help) return "popup";
  if (layer >= LAYER.dock) return "panel";
  return app?.windows.size && !app.skipUntil ? "popup" : "window";
}

export class Windows {
  #apps = new Map<number, App>();

  constructor(readonly env: Record<string, string>) {}

  list(deadline: Deadline): WindowInfo[] {
    requireAccessibility();
    const [screen, onScreen, hosts] = [Screen.read(), listSurfaces(), ancestry(Deno.pid)];
    const offScreen = listSurfaces(true).filter(({ number, layer, pid }) =>
      layer === 0 && !onScreen.some((other) => other.number === number) && programOf(pid).bundleId
    );
    const pids = new Set(
      [...onScreen.filter(({ layer }) => layer < LAYER.dock), ...offScreen].map(({ pid }) => pid),
    );
    this.#apps = new Map([...pids].map((pid) => [pid, this.#describe(deadline, pid, onScreen)]));
    using ax = new Ax(deadline.child(APP_TIMEOUT_MS));
    const active = this.#apps.values().find((app) => app.active)?.active ??
      frontWindowBySystem(ax, onScreen.filter(({ pid }) => !this.#apps.get(pid)?.windows.size));
    return [
      ...onScreen.filter((surface) => !isOverlay(surface, screen)),
      ...offScreen.filter(({ pid, number }) => this.#apps.get(pid)!.windows.get(number)?.minimized),
      ...onScreen.filter((surface) => isOverlay(surface, screen)),
    ].map((surface) => {
      const { pid, number, title, program } = surface;
      const app = this.#apps.get(pid);
      const { names, bundleId } = programOf(pid);
      const bounds = screen.toPixelRect(surface.frame);
      return {
        id: windowId(pid, number),
        pid,
        names: [...new Set([...names, program || "unknown"])],
        launchers: launchersOf(pid),
        // Under tmux and iTerm the terminal is not an ancestor, but it leaves its bundle id in the
        // environment.
        host: hosts.includes(pid) || !!bundleId && bundleId === this.env.__CFBundleIdentifier,
        ...app?.windows.get(number) ?? { title, kind: kindOf(surface, app), modal: false },
        minimized: !surface.onScreen,
        active: number === active,
        // macOS does not say where a title bar ends.
        bounds,
        outer: bounds,
      };
    });
  }

  windowAt(deadline: Deadline, pixel: Point): string | undefined {
    using ax = new Ax(deadline);
    const screen = Screen.read();
    const point = screen.toPoint(pixel);
    const top = listSurfaces().find((surface) => {
      if (!contains(surface.frame, point)) return false;
      if (!isOverlay(surface, screen)) return true;
      const hit = ignoreGone(() => ax.elementAt(ax.system, point));
      return hit && pidOf(hit) === surface.pid;
    });
    // The menus of the app in front count as part of its active window.
    const active = top?.layer === LAYER.menuBar
      ? this.list(deadline).find(({ active }) => active)
      : undefined;
    if (active) {
      const bar = asElement(ax.get(ax.app(active.pid), "AXMenuBar"));
      const frames = withoutAppleMenu(bar ? asElements(ax.get(bar, "AXChildren")) : []).map((item) =>
        ax.frame(item)
      );
      if (frames.some((frame) => frame && contains(frame, point))) return active.id;
    }
    return top && windowId(top.pid, top.number);
  }

  change(deadline: Deadline, id: string, change: WindowChange): void {
    using ax = new Ax(deadline);
    const { pid, number } = parseWindowId(id);
    const app = ax.app(pid);
    const onScreen = listSurfaces();
    const all = windowsOf(ax, app, onScreen);
    const window = all.find((other) => other.number === number);
    if (!window && !onScreen.some((other) => other.number === number)) {
      throw new AgentError({ goal: `${change.kind} the window`, found: "it has closed", code: "gone" });
    }
    if (change.kind === "activate") {
      let base = window;
      while (base?.parent) base = all.find((other) => other.number === base!.parent && other !== base);
      if (ax.get(app, "AXHidden")) ax.set(app, "AXHidden", boolean(false));
      if (base) {
        if (ax.get(base.element, "AXMinimized")) ax.set(base.element, "AXMinimized", boolean(false));
        ax.set(base.element, "AXMain", boolean(true));
        ax.perform(base.element, "AXRaise");
      }
      ax.set(app, "AXFrontmost", boolean(true));
      return;
    }
    if (!window) {
      throw new AgentError({
        goal: `${change.kind} the window`,
        found: "its program does not describe it",
        hint: "Use the pointer.",
      });
    }
    const { element } = window;
    const { scale } = Screen.read();
    if (change.kind === "move") {
      ax.set(element, "AXPosition", ax.pair("point", change.x / scale, change.y / scale));
    } else if (change.kind === "resize") {
      ax.set(element, "AXSize", ax.pair("size", change.width / scale, change.height / scale));
    } else if (change.kind === "minimize" || change.kind === "restore") {
      ax.set(element, "AXMinimized", boolean(change.kind === "minimize"));
    } else if (change.kind === "maximize") {
      throw new AgentError({
        goal: "maximize the window",
        found: "macOS has no such state for a window",
        hint: "Move it and resize it.",
      });
    } else {
      const button = asElement(ax.get(element, "AXCloseButton"));
      if (!button) {
        throw new AgentError({
          goal: "close the window",
          found: "it has no close button",
          hint: "Press one of its own buttons.",
        });
      }
      ax.perform(button, "AXPress");
    }
  }

  #describe(deadline: Deadline, pid: number, onScreen: Surface[]): App {
    const last = this.#apps.get(pid);
    if (last?.skipUntil && last.skipUntil > performance.now()) return last;
    const appDeadline = deadline.child(APP_TIMEOUT_MS);
    const app = ifAnswered(() => describeApp(appDeadline, pid, onScreen));
    if (app) return app;
    if (!deadline.remaining()) throw new NoAnswer("the programs did not describe their windows in time");
    // A program that is still starting refuses at once, and may be queried again without a pause.
    return {
      windows: last?.windows ?? new Map(),
      skipUntil: performance.now() + (appDeadline.remaining() > APP_TIMEOUT_MS / 2 ? 0 : BACKOFF_MS),
    };
  }
}
