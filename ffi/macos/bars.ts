/** The Dock, the menu bar, and the status items in that bar. */
import type { Deadline } from "../../core/deadline.ts";
import { centre, contains, overlap, type Rect, sameRect } from "../../core/geometry.ts";
import { Ax, ifAnswered } from "./ax.ts";
import { asElement, asElements, type Ref } from "./pool.ts";
import { listPids, programOf } from "./processes.ts";
import type { Screen } from "./screen.ts";
import type { Surface } from "./surfaces.ts";
import { LAYER } from "./symbols.ts";

export const STATUS_ITEM_TITLE = "Status item";
const MAX_MENU_BAR_HEIGHT = 60;
const DOCK_TIMEOUT_MS = 200;
const APP_TIMEOUT_MS = 50;
/** One listing of the windows spends this long on finding the apps of status items. The next one goes on. */
const SEARCH_MS = 300;
/** An app may be too busy to answer when its item appears, so the search is repeated a few times. */
const MAX_ROUNDS = 4;
const ROUND_GAP_MS = 1000;

export function isMenuBar({ layer, frame }: Surface): boolean {
  return layer === LAYER.menuBar && frame.height <= MAX_MENU_BAR_HEIGHT;
}

export function isDock({ layer, pid }: Surface): boolean {
  return layer === LAYER.dock && programOf(pid).bundleId === "com.apple.dock";
}

/** The Dock has no window that it describes, only this list of its icons. */
export function dockList(ax: Ax, pid: number): Ref | undefined {
  return asElements(ax.get(ax.app(pid), "AXChildren")).find((child) => ax.get(child, "AXRole") === "AXList");
}

/** The Dock's surface is a whole display. Returns that surface cut to the icons, unless the Dock is hidden. */
export function visibleDock(deadline: Deadline, onScreen: Surface[]): Surface | undefined {
  const surfaces = onScreen.filter(isDock);
  if (!surfaces.length) return undefined;
  using ax = new Ax(deadline.child(DOCK_TIMEOUT_MS));
  const icons = ifAnswered(() => {
    const list = dockList(ax, surfaces[0].pid);
    return list && ax.frame(list);
  });
  const surface = icons && surfaces.find(({ frame }) => contains(frame, centre(icons)));
  return surface && { ...surface, frame: overlap(icons, surface.frame)! };
}

/** Returns the part of the frame's display that the menu bar and the Dock leave free, in points. */
export function workArea(frame: Rect, { displays }: Screen, bars: Surface[]): Rect {
  const display = (displays.find((other) => contains(other.frame, centre(frame))) ?? displays[0]).frame;
  let { x: left, y: top } = display;
  let [right, bottom] = [left + display.width, top + display.height];
  for (const surface of bars) {
    const bar = surface.frame;
    if (!overlap(bar, display) || sameRect(bar, display)) continue;
    if (isMenuBar(surface)) top = bar.y + bar.height;
    else if (!isDock(surface)) continue;
    else if (bar.width > bar.height) bottom = bar.y;
    else if (bar.x < centre(display).x) left = bar.x + bar.width;
    else right = bar.x;
  }
  return { x: left, y: top, width: right - left, height: bottom - top };
}

/** Returns the app's bar of status items, and the item of it that lies in the frame. */
export function statusItemIn(ax: Ax, pid: number, frame: Rect): { bar: Ref; item: Ref } | undefined {
  const bar = asElement(ax.get(ax.app(pid), "AXExtrasMenuBar"));
  const item = bar && asElements(ax.get(bar, "AXChildren")).find((child) => {
    const itemFrame = ax.frame(child);
    return itemFrame && contains(frame, centre(itemFrame));
  });
  return item && { bar, item };
}

/** From macOS 26 on, Control Center owns the surfaces of all status items. Their apps are found by asking each. */
export class StatusItemOwners {
  /** By the number of a surface, the process of its app, or `undefined` while that is not known. */
  readonly #owners = new Map<number, number | undefined>();
  #pidsToAsk: number[] = [];
  #roundsLeft = 0;
  #nextRoundAt = 0;

  /** Returns the surfaces, each status item with the process of its own app. */
  attribute(deadline: Deadline, surfaces: Surface[]): Surface[] {
    const hosted = surfaces.filter(({ layer, pid }) =>
      layer === LAYER.statusItem && programOf(pid).bundleId === "com.apple.controlcenter"
    );
    const added = hosted.filter(({ number }) => !this.#owners.has(number));
    for (const { number } of added) this.#owners.set(number, undefined);
    if (added.length) [this.#roundsLeft, this.#nextRoundAt, this.#pidsToAsk] = [MAX_ROUNDS, 0, []];
    const isRoundDue = this.#roundsLeft && !this.#pidsToAsk.length && performance.now() >= this.#nextRoundAt;
    if (isRoundDue && hosted.some(({ number }) => !this.#owners.get(number))) {
      this.#pidsToAsk = listPids().filter((pid) => programOf(pid).bundleId);
      this.#roundsLeft--;
      this.#nextRoundAt = performance.now() + ROUND_GAP_MS;
    }
    this.#search(deadline.child(SEARCH_MS), hosted);
    return surfaces.map((surface) => {
      const pid = this.#owners.get(surface.number) ?? surface.pid;
      return pid === surface.pid ? surface : { ...surface, pid, program: "" };
    });
  }

  #search(deadline: Deadline, hosted: Surface[]): void {
    while (this.#pidsToAsk.length && deadline.remaining() > APP_TIMEOUT_MS) {
      const unknown = hosted.filter(({ number }) => !this.#owners.get(number));
      if (!unknown.length) return;
      const pid = this.#pidsToAsk.shift()!;
      using ax = new Ax(deadline.child(APP_TIMEOUT_MS));
      ifAnswered(() => {
        if (!ax.get(ax.app(pid), "AXExtrasMenuBar")) return;
        for (const { number, frame } of unknown) {
          if (statusItemIn(ax, pid, frame)) this.#owners.set(number, pid);
        }
      });
    }
  }
}
