/** Windows as the window server stacks them, and as their programs describe them. */
import type { Rect } from "../../core/geometry.ts";
import { type Ax, ifThere, pidOf } from "./ax.ts";
import { asElement, asElements, asText, decode, itemsOf, Pool, type Ref } from "./pool.ts";
import { cg, LAYER, WINDOW_LIST } from "./symbols.ts";

export interface Surface {
  number: number;
  pid: number;
  layer: number;
  /** In points. */
  frame: Rect;
  shown: boolean;
  program: string;
  /** Empty without the Screen Recording permission. */
  title: string;
}

export interface AppWindow {
  element: Ref;
  number: number;
  /** For a sheet, the window that it hangs from. */
  parent?: number;
}

const MAX_SHEET_DEPTH = 4;

/** Topmost first. With `all`, also those that are not on screen, in no order. */
export function surfaces(all = false): Surface[] {
  using pool = new Pool();
  const list = pool.created(
    cg().CGWindowListCopyWindowInfo(WINDOW_LIST.noDesktop | (all ? 0 : WINDOW_LIST.onScreen), 0),
  );
  return itemsOf(list).flatMap((info) => {
    const field = (key: string) => decode(pool.entry(info, `kCGWindow${key}`));
    const [bounds, layer] = [new Float64Array(4), Number(field("Layer"))];
    cg().CGRectMakeWithDictionaryRepresentation(pool.entry(info, "kCGWindowBounds"), bounds);
    const [x, y, width, height] = bounds;
    if (
      field("Alpha") === 0 || width <= 1 || height <= 1 || layer === LAYER.cursor || layer === LAYER.dragging
    ) return [];
    return {
      number: Number(field("Number")),
      pid: Number(field("OwnerPID")),
      layer,
      frame: { x, y, width, height },
      shown: !!field("IsOnscreen"),
      program: asText(field("OwnerName")),
      title: asText(field("Name")),
    };
  });
}

export function openMenus(): Surface[] {
  return surfaces().filter(({ layer }) => layer === LAYER.menu);
}

/** The window, then its sheet, then the sheet on that. */
function withSheets(ax: Ax, window: Ref): AppWindow[] {
  const chain: AppWindow[] = [];
  for (let element: Ref | undefined = window; element && chain.length <= MAX_SHEET_DEPTH;) {
    chain.push({ element, number: ax.windowNumber(element), parent: chain.at(-1)?.number });
    element = asElements(ax.get(element, "AXChildren")).find((child) =>
      ifThere(() => ax.get(child, "AXRole")) === "AXSheet"
    );
  }
  return chain;
}

/** Looking for sheets takes many messages, so it is left out where the windows explain all that the app shows. */
export function windowsOf(ax: Ax, app: Ref, all: Surface[]): AppWindow[] {
  const pid = pidOf(app);
  const windows = asElements(ax.get(app, "AXWindows"))
    .map((element) => ({ element, number: ifThere(() => ax.windowNumber(element)) ?? 0 }))
    .filter(({ number }) => number);
  const more = all.some((surface) =>
    surface.pid === pid && surface.shown && !windows.some(({ number }) => number === surface.number)
  );
  return more ? windows.flatMap(({ element }) => ifThere(() => withSheets(ax, element)) ?? []) : windows;
}

/** The window or sheet that gets the keys when the app is in front. */
export function frontOf(ax: Ax, app: Ref): number | undefined {
  const window = asElement(ax.get(app, "AXFocusedWindow"));
  return window && ifThere(() => withSheets(ax, window).at(-1)!.number);
}

/** The first menu is Apple's, which belongs to the system and can shut it down. */
export function ownMenus<T>(barItems: T[]): T[] {
  return barItems.slice(1);
}

export function windowId(pid: number, number: number): string {
  return `${pid}:${number}`;
}

export function parseWindowId(id: string): { pid: number; number: number } {
  const [pid, number] = id.split(":").map(Number);
  return { pid, number };
}
