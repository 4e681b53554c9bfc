/** Windows as the window server stacks them, and as their programs describe them. */
import type { Rect } from "../../core/geometry.ts";
import { type Ax, ignoreGone, pidOf } from "./ax.ts";
import { isPanelService } from "./file-panels.ts";
import { asElement, asElements, asText, decode, itemsOf, Pool, type Ref } from "./pool.ts";
import { cg, LAYER, WINDOW_LIST } from "./symbols.ts";

export interface Surface {
  number: number;
  pid: number;
  layer: number;
  /** In points. */
  frame: Rect;
  onScreen: boolean;
  program: string;
  /** Empty without the Screen Recording permission. */
  title: string;
}

export interface AppWindow {
  element: Ref;
  number: number;
  /** For a sheet, the number of the window that it is attached to. */
  parent?: number;
}

const MAX_SHEET_DEPTH = 4;

/**
 * Lists the surfaces on screen, topmost first. With `all`, it includes those off screen and the invisible ones, and has no order.
 */
export function listSurfaces(all = false): Surface[] {
  using pool = new Pool();
  const list = pool.ownCreated(
    cg().CGWindowListCopyWindowInfo(WINDOW_LIST.noDesktop | (all ? 0 : WINDOW_LIST.onScreen), 0),
  );
  return itemsOf(list).flatMap((info) => {
    const field = (key: string) => decode(pool.entry(info, `kCGWindow${key}`));
    const [bounds, layer] = [new Float64Array(4), Number(field("Layer"))];
    cg().CGRectMakeWithDictionaryRepresentation(pool.entry(info, "kCGWindowBounds"), bounds);
    const [x, y, width, height] = bounds;
    const isInvisible = field("Alpha") === 0 || width <= 1 || height <= 1;
    if (isInvisible && !all || layer === LAYER.cursor || layer === LAYER.dragging) return [];
    return {
      number: Number(field("Number")),
      pid: Number(field("OwnerPID")),
      layer,
      frame: { x, y, width, height },
      onScreen: !!field("IsOnscreen") && !isInvisible,
      program: asText(field("OwnerName")),
      title: asText(field("Name")),
    };
  });
}

export function openMenus(): Surface[] {
  return listSurfaces().filter(({ layer }) => layer === LAYER.menu);
}

/** Returns the window, then its sheet, then the sheet on that sheet. */
function withSheets(ax: Ax, window: Ref): AppWindow[] {
  const chain: AppWindow[] = [];
  let element: Ref | undefined = window;
  while (element && chain.length <= MAX_SHEET_DEPTH) {
    chain.push({ element, number: ax.windowNumber(element), parent: chain.at(-1)?.number });
    element = asElements(ax.get(element, "AXChildren")).find((child) =>
      ignoreGone(() => ax.get(child, "AXRole")) === "AXSheet"
    );
  }
  return chain;
}

/**
 * Lists an app's windows and sheets. Searching for sheets takes many messages, so it is skipped if the
 * windows account for all of the app's surfaces, and for those of file panels.
 */
export function windowsOf(ax: Ax, app: Ref, all: Surface[]): AppWindow[] {
  const pid = pidOf(app);
  const windows = asElements(ax.get(app, "AXWindows"))
    .map((element) => ({ element, number: ignoreGone(() => ax.windowNumber(element)) ?? 0 }))
    .filter(({ number }) => number);
  const hasUnlistedSurface = all.some((surface) =>
    surface.onScreen && surface.layer !== LAYER.statusItem &&
    (surface.pid === pid || isPanelService(surface.pid)) &&
    !windows.some(({ number }) => number === surface.number)
  );
  return hasUnlistedSurface
    ? windows.flatMap(({ element }) => ignoreGone(() => withSheets(ax, element)) ?? [])
    : windows;
}

/** Returns the number of the window or sheet that gets the keys when the app is in front. */
export function frontWindowOf(ax: Ax, app: Ref): number | undefined {
  const window = asElement(ax.get(app, "AXFocusedWindow"));
  return window && ignoreGone(() => withSheets(ax, window).at(-1)!.number);
}

/** Leaves out the first menu, which is the system's Apple menu and can shut the Mac down. */
export function withoutAppleMenu<T>(barItems: T[]): T[] {
  return barItems.slice(1);
}

export function windowId(pid: number, number: number): string {
  return `${pid}:${number}`;
}

export function parseWindowId(id: string): { pid: number; number: number } {
  const [pid, number] = id.split(":").map(Number);
  return { pid, number };
}
