/** Facts about a window handle that Windows knows without asking its program. */
import type { Point, Rect } from "../../core/geometry.ts";
import { LAYOUTS, WIN } from "./constants.ts";
import { readRect, readWide, Struct } from "./memory.ts";
import { user32 } from "./symbols.ts";

export const EMPTY_RECT: Rect = { x: 0, y: 0, width: 0, height: 0 };

export function handleOf(window: string): bigint {
  return BigInt(window.split("-")[0]);
}

export function className(hwnd: bigint): string {
  return readWide(256, (bytes, capacity) => user32().GetClassNameW(hwnd, bytes, capacity));
}

export function hasStyle(hwnd: bigint, bits: number): boolean {
  return (styleOf(hwnd) & bits) === (bits | 0);
}

export function styleOf(hwnd: bigint): number {
  return user32().GetWindowLongW(hwnd, WIN.GWL_STYLE);
}

export function processOf(hwnd: bigint): number {
  const pid = new Uint32Array(1);
  user32().GetWindowThreadProcessId(hwnd, pid);
  return pid[0];
}

export function threadOf(hwnd: bigint): number {
  return user32().GetWindowThreadProcessId(hwnd, null);
}

export function rootOf(hwnd: bigint): bigint {
  return user32().GetAncestor(hwnd, WIN.GA_ROOT);
}

/** Returns the windows that contain `hwnd`, from the innermost to the top-level one. */
export function parentsOf(hwnd: bigint): bigint[] {
  if (hwnd === rootOf(hwnd)) return [];
  const parent = user32().GetAncestor(hwnd, WIN.GA_PARENT);
  return parent ? [parent, ...parentsOf(parent)] : [];
}

/**
 * Returns `first` and the windows that follow it by repeated `GetWindow(step)`. The walk stops at a repeat,
 * which can occur if windows are reordered meanwhile.
 */
export function walkWindows(first: bigint, step: number): bigint[] {
  const found = new Set<bigint>();
  for (let hwnd = first; hwnd && !found.has(hwnd); hwnd = user32().GetWindow(hwnd, step)) found.add(hwnd);
  return [...found];
}

export function windowRect(hwnd: bigint): Rect {
  return readRect((bytes) => user32().GetWindowRect(hwnd, bytes)) ?? EMPTY_RECT;
}

export function clientRect(hwnd: bigint): Rect {
  const { width, height } = readRect((bytes) => user32().GetClientRect(hwnd, bytes)) ?? EMPTY_RECT;
  const origin = new Struct(LAYOUTS.POINT);
  user32().ClientToScreen(hwnd, origin.bytes);
  // A right-to-left window counts from its right edge.
  const mirrored = user32().GetWindowLongW(hwnd, WIN.GWL_EXSTYLE) & WIN.WS_EX_LAYOUTRTL;
  return { x: origin.number("x") - (mirrored ? width : 0), y: origin.number("y"), width, height };
}

/**
 * Converts a rectangle from a control's client coordinates to screen pixels. Windows stretches programs that
 * are not DPI-aware, so the rectangle is scaled too.
 */
export function clientToScreen(hwnd: bigint, rect: Rect): Rect {
  const { SetThreadDpiAwarenessContext, GetWindowDpiAwarenessContext, GetWindowLongW } = user32();
  const real = clientRect(hwnd);
  const ourContext = SetThreadDpiAwarenessContext(GetWindowDpiAwarenessContext(hwnd));
  const unscaled = clientRect(hwnd);
  SetThreadDpiAwarenessContext(ourContext);
  const scale = unscaled.width ? real.width / unscaled.width : 1;
  const [x, y, width, height] = [rect.x, rect.y, rect.width, rect.height].map((n) => Math.round(n * scale));
  const mirrored = GetWindowLongW(hwnd, WIN.GWL_EXSTYLE) & WIN.WS_EX_LAYOUTRTL;
  return { x: real.x + (mirrored ? real.width - x - width : x), y: real.y + y, width, height };
}

export function topLevelAt({ x, y }: Point): bigint {
  return rootOf(user32().WindowFromPoint(new Struct(LAYOUTS.POINT, { x, y }).handle("x")));
}

/** Returns the focus of this window's thread, and whether a menu or a mouse capture holds its input. */
export function inputStateOf(hwnd: bigint): { focus: bigint; grabbed: boolean } {
  const info = new Struct(LAYOUTS.GUITHREADINFO, { cbSize: LAYOUTS.GUITHREADINFO.size });
  user32().GetGUIThreadInfo(threadOf(hwnd), info.bytes);
  return {
    focus: info.handle("hwndFocus"),
    grabbed: !!(info.number("flags") & WIN.GUI_INMENUMODE || info.handle("hwndCapture")),
  };
}
