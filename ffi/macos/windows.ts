/** Lists and changes windows, and tells which one a click or a key would reach. */
import type { Deadline } from "../../core/deadline.ts";
import type { WindowChange, WindowInfo } from "../../core/driver.ts";
import { AgentError, NoAnswer } from "../../core/errors.ts";
import { contains, type Point, sameRect } from "../../core/geometry.ts";
import { Ax, ifAnswered, ifThere, pidOf } from "./ax.ts";
import { asElement, asElements, asText, boolean } from "./pool.ts";
import { ancestry, launchersOf, programOf } from "./processes.ts";
import { needAccessibility } from "./rights.ts";
import { Screen } from "./screen.ts";
import { frontOf, ownMenus, parseWindowId, type Surface, surfaces, windowId, windowsOf } from "./surfaces.ts";
import { LAYER } from "./symbols.ts";

/** One stopped program must not hold up the list, so each gets this long, and then a rest. */
const APP_MS = 400;
const REST_MS = 2000;
/** These keep a clear window over a whole display, which takes clicks only where it draws. */
const OVERLAYS = ["com.apple.dock", "com.apple.notificationcenterui"];
const DIALOGS = ["AXDialog", "AXSystemDialog"];

type Description = Pick<WindowInfo, "title" | "kind" | "modal" | "owner" | "minimized">;

interface App {
  windows: Map<number, Description>;
  /** Its window that gets the keys, if it is in front. */
  active?: number;
  restsUntil?: number;
}

function describeApp(deadline: Deadline, pid: number, shown: Surface[]): App {
  using ax = new Ax(deadline);
  const app = ax.app(pid);
  const { AXFrontmost, AXHidden, AXMainWindow } = ax.read(app, "AXFrontmost", "AXHidden", "AXMainWindow");
  const mainWindow = asElement(AXMainWindow);
  const main = mainWindow && ifThere(() => ax.windowNumber(mainWindow));
  const windows = new Map<number, Description>();
  for (const { element, number, parent } of windowsOf(ax, app, shown)) {
    const facts = ifThere(() =>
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
  return { windows, active: AXFrontmost ? frontOf(ax, app) : undefined };
}

/** The window that gets the keys, if it is one of this program's. */
export function activeOf(deadline: Deadline, pid: number): number | undefined {
  using ax = new Ax(deadline);
  return ifThere(() => {
    const app = ax.app(pid);
    const frontmost = ax.get(app, "AXFrontmost");
    if (frontmost !== undefined) return frontmost ? frontOf(ax, app) : undefined;
    return undescribedFront(ax, surfaces().filter((surface) => surface.pid === pid));
  });
}

/** For a program that says nothing of itself, the system's word counts. */
function undescribedFront(ax: Ax, shown: Surface[]): number | undefined {
  const app = asElement(ifAnswered(() => ax.get(ax.system, "AXFocusedApplication")));
  return app && shown.find(({ pid, layer }) => pid === pidOf(app) && layer < LAYER.dock)?.number;
}

function isOverlay({ pid, layer, frame }: Surface, { displays }: Screen): boolean {
  return layer > 0 && displays.some((display) => sameRect(display.frame, frame)) &&
    OVERLAYS.includes(programOf(pid).bundleId);
}

/** Popovers and lists of suggestions lie among the windows, but their program does not count them. */
function kindOf({ layer }: Surface, app?: App): WindowInfo["kind"] {
  if (layer === LAYER.menu || layer === LAYER.help) return "popup";
  if (layer >= LAYER.dock) return "panel";
  return app?.windows.size && !app.restsUntil ? "popup" : "window";
}

export class Windows {
  #apps = new Map<number, App>();

  constructor(readonly env: Record<string, string>) {}

  list(deadline: Deadline): WindowInfo[] {
    needAccessibility();
    const [screen, shown, hosts] = [Screen.read(), surfaces(), ancestry(Deno.pid)];
    const away = surfaces(true).filter(({ number, layer, pid }) =>
      layer === 0 && !shown.some((other) => other.number === number) && programOf(pid).bundleId
    );
    const pids = new Set([...shown.filter(({ layer }) => layer < LAYER.dock), ...away].map(({ pid }) => pid));
    this.#apps = new Map([...pids].map((pid) => [pid, this.#describe(deadline, pid, shown)]));
    using ax = new Ax(deadline.child(APP_MS));
    const active = this.#apps.values().find((app) => app.active)?.active ??
      undescribedFront(ax, shown.filter(({ pid }) => !this.#apps.get(pid)?.windows.size));
    return [
      ...shown.filter((surface) => !isOverlay(surface, screen)),
      ...away.filter(({ pid, number }) => this.#apps.get(pid)!.windows.get(number)?.minimized),
      ...shown.filter((surface) => isOverlay(surface, screen)),
    ].map((surface) => {
      const { pid, number, title, program } = surface;
      const [app, { names, bundleId }, bounds] = [
        this.#apps.get(pid),
        programOf(pid),
        screen.rect(surface.frame),
      ];
      return {
        id: windowId(pid, number),
        pid,
        names: [...new Set([...names, program || "unknown"])],
        launchers: launchersOf(pid),
        // Under tmux and iTerm the terminal is no ancestor, but it leaves its bundle id.
        host: hosts.includes(pid) || !!bundleId && bundleId === this.env.__CFBundleIdentifier,
        ...app?.windows.get(number) ?? { title, kind: kindOf(surface, app), modal: false },
        minimized: !surface.shown,
        active: number === active,
        // macOS does not say where a title bar ends.
        bounds,
        outer: bounds,
      };
    });
  }

  at(deadline: Deadline, pixel: Point): string | undefined {
    using ax = new Ax(deadline);
    const screen = Screen.read();
    const point = screen.point(pixel);
    const top = surfaces().find((surface) => {
      if (!contains(surface.frame, point)) return false;
      if (!isOverlay(surface, screen)) return true;
      const hit = ifThere(() => ax.at(ax.system, point));
      return hit && pidOf(hit) === surface.pid;
    });
    // The menus of the app in front count as part of its active window.
    const active = top?.layer === LAYER.menuBar && this.list(deadline).find(({ active }) => active);
    if (active) {
      const bar = asElement(ax.get(ax.app(active.pid), "AXMenuBar"));
      const frames = ownMenus(bar ? asElements(ax.get(bar, "AXChildren")) : []).map((item) => ax.frame(item));
      if (frames.some((frame) => frame && contains(frame, point))) return active.id;
    }
    return top && windowId(top.pid, top.number);
  }

  change(deadline: Deadline, id: string, change: WindowChange): void {
    using ax = new Ax(deadline);
    const { pid, number } = parseWindowId(id);
    const app = ax.app(pid);
    const shown = surfaces();
    const all = windowsOf(ax, app, shown);
    const window = all.find((other) => other.number === number);
    if (!window && !shown.some((other) => other.number === number)) {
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
      return void ax.set(app, "AXFrontmost", boolean(true));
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

  #describe(deadline: Deadline, pid: number, shown: Surface[]): App {
    const last = this.#apps.get(pid);
    if (last?.restsUntil && last.restsUntil > performance.now()) return last;
    const brief = deadline.child(APP_MS);
    const app = ifAnswered(() => describeApp(brief, pid, shown));
    if (app) return app;
    if (!deadline.remaining()) throw new NoAnswer("the programs did not describe their windows in time");
    // One that is still starting refuses at once, and may be asked again at once.
    return {
      windows: last?.windows ?? new Map(),
      restsUntil: performance.now() + (brief.remaining() > APP_MS / 2 ? 0 : REST_MS),
    };
  }
}
