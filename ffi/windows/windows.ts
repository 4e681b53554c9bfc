/** Lists the top-level windows. */
import type { WindowInfo } from "../../core/driver.ts";
import type { Point } from "../../core/geometry.ts";
import { WIN } from "./constants.ts";
import { className, clientRect, processOf, topLevelAt, windowRect } from "./handles.ts";
import { readRect, readWide, wide } from "./memory.ts";
import { processAncestry, programNames } from "./processes.ts";
import { CORE_WINDOW_CLASS, kindOf, panelTitleOf, TOOLTIP_CLASS, withTrayMenu } from "./surfaces.ts";
import { dwmapi, kernel32, user32, wine } from "./symbols.ts";

const STORE_FRAME = "ApplicationFrameWindow";
const TERMINAL_CLASS = "CASCADIA_HOSTING_WINDOW_CLASS";
const PSEUDO_CONSOLE_CLASS = "PseudoConsoleWindow";
const MAX_TITLE_LENGTH = 1024;

/**
 * The process of the Store (UWP) program that was last found in each frame window. It is cached because the
 * content window leaves the frame while the frame is minimised.
 */
const uwpPidByFrame = new Map<bigint, number>();

/** Returns the top-level windows of a class, or of any class. */
function findWindows(name?: string): bigint[] {
  const found = new Set<bigint>();
  const after = (previous: bigint): bigint =>
    user32().FindWindowExW(0n, previous, name ? wide(name) : null, null);
  // The walk may come back to a window if windows are reordered meanwhile.
  for (let hwnd = after(0n); hwnd && !found.has(hwnd); hwnd = after(hwnd)) found.add(hwnd);
  return [...found];
}

/**
 * Windows hands the console of a new program to Windows Terminal, whose one process has all terminal windows. A
 * window that shows only such a console counts as the program's, as a classic console does.
 */
function consoleProgramIn(terminal: bigint): number | undefined {
  const consoles = findWindows(PSEUDO_CONSOLE_CLASS)
    .filter((hwnd) => user32().GetAncestor(hwnd, WIN.GA_ROOTOWNER) === terminal);
  if (consoles.length !== 1) return undefined;
  const pid = processOf(consoles[0]);
  return processAncestry(pid).includes(processOf(terminal)) ? undefined : pid;
}

function programOf(hwnd: bigint): number {
  const name = className(hwnd);
  if (name === TERMINAL_CLASS) return consoleProgramIn(hwnd) ?? processOf(hwnd);
  if (name !== STORE_FRAME) return processOf(hwnd);
  const content = user32().FindWindowExW(hwnd, 0n, wide(CORE_WINDOW_CLASS), null);
  if (content) uwpPidByFrame.set(hwnd, processOf(content));
  return uwpPidByFrame.get(hwnd) ?? processOf(hwnd);
}

export function idOf(hwnd: bigint): string {
  return `${hwnd}-${programOf(hwnd)}`;
}

/**
 * `EnumWindows` leaves out Start, Search, notifications and the like, which lie above all ordinary windows. A search
 * finds those too, but unlike `EnumWindows` it may skip a window that is reordered meanwhile.
 */
function topLevelHandles(): bigint[] {
  // Wine 10 hangs for good if a search goes on from a window that is being destroyed, so it gets a narrow search.
  const searchedClass = wine().wine_get_version ? CORE_WINDOW_CLASS : undefined;
  const searched = [...findWindows(searchedClass), user32().GetForegroundWindow()];
  const found: bigint[] = [];
  const collect = new Deno.UnsafeCallback(
    { parameters: ["usize", "isize"], result: "i32" },
    (hwnd) => found.push(BigInt(hwnd)),
  );
  user32().EnumWindows(collect.pointer, 0n);
  collect.close();
  const omitted = new Set(searched.filter(Boolean)).difference(new Set(found));
  return [...omitted, ...found];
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

/**
 * Returns a test for the windows of the program that runs us. Explorer is left out, since it starts nearly
 * everything and hosts nothing. A terminal may own our console without being an ancestor.
 */
function makeHostTest(all: bigint[]): (hwnd: bigint) => boolean {
  const ancestors = processAncestry(Deno.pid).slice(1).filter((pid) =>
    programNames(pid)[0].toLowerCase() !== "explorer"
  );
  const consoles = all.filter((hwnd) =>
    ancestors.includes(processOf(hwnd)) && className(hwnd) === PSEUDO_CONSOLE_CLASS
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
  const windows = visible.map((hwnd): WindowInfo => {
    const pid = programOf(hwnd);
    if (!programs.has(pid)) programs.set(pid, { names: programNames(pid), launchers: processAncestry(pid) });
    const owner = user32().GetWindow(hwnd, WIN.GW_OWNER);
    const owned = visible.includes(owner);
    const blocks = owned && !user32().IsWindowEnabled(owner);
    const active = hwnd === foreground;
    const kind = kindOf(hwnd, owned, active || blocks);
    const minimized = !!user32().IsIconic(hwnd);
    const { names, launchers } = programs.get(pid)!;
    return {
      id: `${hwnd}-${pid}`,
      pid,
      names: className(hwnd) === TERMINAL_CLASS
        ? [...new Set([...names, ...programNames(processOf(hwnd))])]
        : names,
      launchers,
      title: panelTitleOf(hwnd) ?? readWide(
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
      tooltip: className(hwnd) === TOOLTIP_CLASS,
      splash: !minimized && className(hwnd) === STORE_FRAME && !uwpPidByFrame.has(hwnd),
      host: isHost(hwnd),
      owner: owned ? idOf(owner) : undefined,
    };
  });
  return withTrayMenu(windows.filter(({ pid }) => pid), processOf(foreground));
}

export function windowAt(point: Point): string | undefined {
  const hwnd = topLevelAt(point);
  return hwnd ? idOf(hwnd) : undefined;
}
