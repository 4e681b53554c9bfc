/** Lists the top-level windows. */
import type { WindowInfo } from "../../core/driver.ts";
import type { Point } from "../../core/geometry.ts";
import { WIN } from "./constants.ts";
import { className, clientRect, hasStyle, processOf, topLevelAt, windowRect } from "./handles.ts";
import { readRect, readWide, wide } from "./memory.ts";
import { processAncestry, programNames } from "./processes.ts";
import { dwmapi, kernel32, user32 } from "./symbols.ts";

export const MENU_CLASS = "#32768";
const POPUP_CLASSES = [
  MENU_CLASS,
  "ComboLBox",
  "tooltips_class32",
  "Auto-Suggest Dropdown",
  "Xaml_WindowedPopupClass",
];
const PANEL_CLASSES = ["Shell_TrayWnd", "Shell_SecondaryTrayWnd", "Progman", "WorkerW"];
const STORE_FRAME = "ApplicationFrameWindow";
const STORE_CONTENT = "Windows.UI.Core.CoreWindow";
const MAX_TITLE_LENGTH = 1024;

/**
 * The process of the Store (UWP) program that was last found in each frame window. It is cached because the
 * content window leaves the frame while the frame is minimised.
 */
const uwpPidByFrame = new Map<bigint, number>();

function programOf(hwnd: bigint): number {
  if (className(hwnd) !== STORE_FRAME) return processOf(hwnd);
  const content = user32().FindWindowExW(hwnd, 0n, wide(STORE_CONTENT), null);
  if (content) uwpPidByFrame.set(hwnd, processOf(content));
  return uwpPidByFrame.get(hwnd) ?? processOf(hwnd);
}

export function idOf(hwnd: bigint): string {
  return `${hwnd}-${programOf(hwnd)}`;
}

function topLevelHandles(): bigint[] {
  const found: bigint[] = [];
  const collect = new Deno.UnsafeCallback(
    { parameters: ["usize", "isize"], result: "i32" },
    (hwnd) => found.push(BigInt(hwnd)),
  );
  user32().EnumWindows(collect.pointer, 0n);
  collect.close();
  return found;
}

/** Cloaked windows are suspended Store programs and those of other virtual desktops. */
function isVisible(hwnd: bigint): boolean {
  if (!user32().IsWindowVisible(hwnd)) return false;
  const cloaked = new Uint32Array(1);
  dwmapi().DwmGetWindowAttribute(hwnd, WIN.DWMWA_CLOAKED, cloaked, cloaked.byteLength);
  const { width, height } = windowRect(hwnd);
  // Shadows and overlays let every click through.
  const clickThrough = WIN.WS_EX_LAYERED | WIN.WS_EX_TRANSPARENT;
  return !cloaked[0] && width > 1 && height > 1 &&
    (user32().GetWindowLongW(hwnd, WIN.GWL_EXSTYLE) & clickThrough) !== clickThrough;
}

function kindOf(hwnd: bigint, owned: boolean, takesKeys: boolean): WindowInfo["kind"] {
  const name = className(hwnd);
  if (PANEL_CLASSES.includes(name)) return "panel";
  if (POPUP_CLASSES.includes(name)) return "popup";
  const auxiliary = user32().GetWindowLongW(hwnd, WIN.GWL_EXSTYLE) &
    (WIN.WS_EX_TOOLWINDOW | WIN.WS_EX_NOACTIVATE);
  if (!takesKeys && !hasStyle(hwnd, WIN.WS_CAPTION) && (auxiliary || owned)) return "popup";
  return owned ? "dialog" : "window";
}

/**
 * Returns a test for the windows of the program that runs us. Explorer is left out, since it starts nearly
 * everything and hosts nothing. A terminal may own our console without being an ancestor.
 */
function makeHostTest(all: bigint[]): (hwnd: bigint) => boolean {
  const ancestors = processAncestry(Deno.pid).slice(1).filter((pid) =>
    programNames(pid)[0].toLowerCase() !== "explorer"
  );
  const consoles = all.filter((hwnd) =>
    ancestors.includes(processOf(hwnd)) && className(hwnd) === "PseudoConsoleWindow"
  );
  const terminals = [kernel32().GetConsoleWindow(), ...consoles].map((hwnd) =>
    user32().GetAncestor(hwnd, WIN.GA_ROOTOWNER)
  );
  return (hwnd) => terminals.includes(hwnd) || ancestors.includes(processOf(hwnd));
}

export function listWindows(): WindowInfo[] {
  const all = topLevelHandles();
  const visible = all.filter(isVisible);
  const foreground = user32().GetForegroundWindow();
  const isHost = makeHostTest(all);
  const programs = new Map<number, Pick<WindowInfo, "names" | "launchers">>();
  for (const frame of uwpPidByFrame.keys()) if (!all.includes(frame)) uwpPidByFrame.delete(frame);
  return visible.map((hwnd): WindowInfo => {
    const pid = programOf(hwnd);
    if (!programs.has(pid)) programs.set(pid, { names: programNames(pid), launchers: processAncestry(pid) });
    const owner = user32().GetWindow(hwnd, WIN.GW_OWNER);
    const owned = visible.includes(owner);
    const blocks = owned && !user32().IsWindowEnabled(owner);
    const active = hwnd === foreground;
    const kind = kindOf(hwnd, owned, active || blocks);
    const minimized = !!user32().IsIconic(hwnd);
    return {
      id: `${hwnd}-${pid}`,
      pid,
      ...programs.get(pid)!,
      title: readWide(
        MAX_TITLE_LENGTH,
        (bytes, capacity) => user32().InternalGetWindowText(hwnd, bytes, capacity),
      ),
      kind,
      bounds: clientRect(hwnd),
      outer: readRect((bytes) =>
        !dwmapi().DwmGetWindowAttribute(hwnd, WIN.DWMWA_EXTENDED_FRAME_BOUNDS, bytes, bytes.length)
      ) ?? windowRect(hwnd),
      active,
      minimized,
      maximized: !!user32().IsZoomed(hwnd),
      modal: blocks && kind === "dialog",
      splash: !minimized && className(hwnd) === STORE_FRAME && !uwpPidByFrame.has(hwnd),
      host: isHost(hwnd),
      owner: owned ? idOf(owner) : undefined,
    };
  }).filter(({ pid }) => pid);
}

export function windowAt(point: Point): string | undefined {
  const hwnd = topLevelAt(point);
  return hwnd ? idOf(hwnd) : undefined;
}
