/** Lists the windows, and finds the one that a click would reach. */
import type { Deadline } from "../../core/deadline.ts";
import type { WindowInfo } from "../../core/driver.ts";
import { contains, type Point, sameRect } from "../../core/geometry.ts";
import { type App, describeApp } from "./apps.ts";
import { Ax, ifAnswered, pidOf } from "./ax.ts";
import { isMenuBar, STATUS_ITEM_TITLE, StatusItemOwners, visibleDock, workArea } from "./bars.ts";
import { isPanelService } from "./file-panels.ts";
import { focusedSurface } from "./focus.ts";
import { asElement, asElements } from "./pool.ts";
import { ancestry, launchersOf, programOf } from "./processes.ts";
import { requireAccessibility } from "./rights.ts";
import { Screen } from "./screen.ts";
import { listSurfaces, type Surface, windowId, withoutAppleMenu } from "./surfaces.ts";
import { LAYER } from "./symbols.ts";
import { fillsArea } from "./window-changes.ts";

const HIT_TEST_MS = 400;
/** These apps keep a transparent window over a whole display, which takes clicks only where it draws. */
const SYSTEM_OVERLAYS = ["com.apple.dock", "com.apple.notificationcenterui"];

function isSystemOverlay({ pid, layer, frame }: Surface, { displays }: Screen): boolean {
  return layer > 0 && displays.some((display) => sameRect(display.frame, frame)) &&
    SYSTEM_OVERLAYS.includes(programOf(pid).bundleId);
}

/** Any program may float a window that lets clicks through, and the window server does not tell which does. */
function mayPassClicks(surface: Surface): boolean {
  const { layer } = surface;
  return layer > 0 && layer !== LAYER.menu && layer !== LAYER.statusItem && !isMenuBar(surface);
}

/**
 * Of the surfaces at a point, topmost first, returns the one that takes a click. The system's hit test sees
 * through overlays. Where it names none of these surfaces, an unknown overlay counts as a cover.
 */
function findReceiver(
  deadline: Deadline,
  stack: Surface[],
  point: Point,
  screen: Screen,
): Surface | undefined {
  const firstSolid = stack.findIndex((surface) => !mayPassClicks(surface));
  if (firstSolid === 0 || !stack.length) return stack[0];
  const candidates = firstSolid < 0 ? stack : stack.slice(0, firstSolid + 1);
  using ax = new Ax(deadline.child(HIT_TEST_MS));
  const pid = ifAnswered(() => {
    const hit = ax.elementAt(ax.system, point);
    // The content of a web page or of a file panel belongs to a helper, and its window to the app.
    return hit && pidOf(asElement(ax.get(hit, "AXWindow")) ?? hit);
  });
  return candidates.find((surface) => surface.pid === pid) ??
    candidates.find((surface) => !isSystemOverlay(surface, screen));
}

/**
 * Describes a surface that its program does not list as a window. Popovers and lists of suggestions are such
 * surfaces in the layer of the windows.
 */
function describeSurface(surface: Surface, app?: App): Pick<WindowInfo, "title" | "kind" | "tooltip"> {
  const { layer, title } = surface;
  if (layer === LAYER.help) return { title, kind: "popup", tooltip: true };
  if (layer === LAYER.menu) return { title, kind: "popup" };
  if (layer === LAYER.statusItem) return { title: STATUS_ITEM_TITLE, kind: "panel" };
  if (layer >= LAYER.dock) return { title, kind: "panel" };
  return { title, kind: app?.windows.size && !app.skipUntil ? "popup" : "window" };
}

export class Windows {
  #apps = new Map<number, App>();
  readonly #statusItems = new StatusItemOwners();

  constructor(readonly env: Record<string, string>) {}

  list(deadline: Deadline): WindowInfo[] {
    requireAccessibility();
    const [screen, surfaces, hosts] = [Screen.read(), listSurfaces(), ancestry(Deno.pid)];
    const offScreen = listSurfaces(true).filter(({ number, layer, pid }) =>
      layer === 0 && !surfaces.some((other) => other.number === number) && programOf(pid).bundleId
    );
    const pids = new Set(
      [...surfaces.filter(({ layer }) => layer < LAYER.dock), ...offScreen].map(({ pid }) => pid),
    );
    this.#apps = new Map(
      [...pids].filter((pid) => !isPanelService(pid))
        .map((pid) => [pid, describeApp(deadline, pid, surfaces, this.#apps.get(pid))]),
    );
    const dock = visibleDock(deadline, surfaces);
    const onScreen = this.#attribute(deadline, surfaces)
      .map((surface) => surface.number === dock?.number ? dock : surface);
    const active = this.#activeNumber(deadline, onScreen);
    return [
      ...onScreen.filter((surface) => !isSystemOverlay(surface, screen)),
      ...offScreen.filter(({ pid, number }) => this.#apps.get(pid)?.windows.get(number)?.info.minimized),
      ...onScreen.filter((surface) => isSystemOverlay(surface, screen)),
    ].map((surface) => {
      const { pid, number, frame, program } = surface;
      const app = this.#apps.get(pid);
      const described = app?.windows.get(number);
      const { names, bundleId } = programOf(pid);
      const bounds = screen.toPixelRect(frame);
      return {
        id: windowId(pid, number),
        pid,
        names: [...new Set([...names, program || names[0] || "unknown"])],
        launchers: launchersOf(pid),
        // Under tmux and iTerm the terminal is not an ancestor, but it leaves its bundle id in the
        // environment.
        host: hosts.includes(pid) || !!bundleId && bundleId === this.env.__CFBundleIdentifier,
        ...described?.info ?? { ...describeSurface(surface, app), modal: false },
        minimized: !surface.onScreen,
        maximized: !!described &&
          (described.isFullScreen || fillsArea(frame, workArea(frame, screen, onScreen))),
        active: number === active,
        // macOS does not say where a title bar ends.
        bounds,
        outer: bounds,
      };
    });
  }

  windowAt(deadline: Deadline, pixel: Point): string | undefined {
    const screen = Screen.read();
    const point = screen.toPoint(pixel);
    const surfaces = listSurfaces();
    // Only the apps can tell whose panel a surface of the service is.
    if (surfaces.some(({ pid }) => isPanelService(pid))) this.list(deadline);
    const stack = this.#attribute(deadline, surfaces).filter(({ frame }) => contains(frame, point));
    const top = findReceiver(deadline, stack, point, screen);
    // The menus of the app in front count as part of its active window.
    const active = top && isMenuBar(top) ? this.list(deadline).find(({ active }) => active) : undefined;
    if (active) {
      using ax = new Ax(deadline);
      const bar = asElement(ax.get(ax.app(active.pid), "AXMenuBar"));
      const frames = withoutAppleMenu(bar ? asElements(ax.get(bar, "AXChildren")) : []).map((item) =>
        ax.frame(item)
      );
      if (frames.some((frame) => frame && contains(frame, point))) return active.id;
    }
    return top && windowId(top.pid, top.number);
  }

  /** Gives the surfaces that the system draws on behalf of an app to that app. */
  #attribute(deadline: Deadline, surfaces: Surface[]): Surface[] {
    return this.#statusItems.attribute(deadline, surfaces)
      .map((surface) => isPanelService(surface.pid) ? this.#asPanelOfApp(surface) : surface)
      .filter(({ number }, index, all) => all.findIndex((other) => other.number === number) === index);
  }

  /** An app describes a panel under the number of the service's surface, or else in the same place. */
  #asPanelOfApp(surface: Surface): Surface {
    const dialogs = [...this.#apps].flatMap(([pid, { windows }]) =>
      [...windows].filter(([, { info }]) => info.kind === "dialog")
        .map(([number, { frame }]) => ({ pid, number, frame }))
    );
    const alike = dialogs.filter(({ frame }) => sameRect(frame, surface.frame));
    const panel = dialogs.find(({ number }) => number === surface.number) ??
      (alike.length === 1 ? alike[0] : undefined);
    return panel ? { ...surface, pid: panel.pid, number: panel.number, program: "" } : surface;
  }

  #activeNumber(deadline: Deadline, onScreen: Surface[]): number | undefined {
    const focused = focusedSurface(deadline, onScreen);
    if (!focused) return this.#apps.values().find((app) => app.active)?.active;
    const app = this.#apps.get(focused.pid);
    if (app?.isFrontmost) return app.active;
    // An app that does not answer may have a dialog in front that is not known yet.
    return app?.skipUntil && app.windows.size ? undefined : focused.number;
  }
}
