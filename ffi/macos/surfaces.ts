/** Windows as the window server stacks them, and as their programs describe them. */
import type { Rect } from "../../desktop/geometry.ts";
import { type Ax, ifThere } from "./ax.ts";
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

const DEEPEST_SHEET = 4;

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
  for (let element: Ref | undefined = window; element && chain.length <= DEEPEST_SHEET;) {
    chain.push({ element, number: ax.windowNumber(element), parent: chain.at(-1)?.number });
    element = asElements(ax.get(element, "AXChildren")).find((child) =>
      ifThere(() => ax.get(child, "AXRole")) === "AXSheet"
    );
  }
  return chain;
}

export function windowsOf(ax: Ax, app: Ref): AppWindow[] {
  return asElements(ax.get(app, "AXWindows")).flatMap((window) => ifThere(() => withSheets(ax, window)) ?? [])
    .filter(({ number }) => number);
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
