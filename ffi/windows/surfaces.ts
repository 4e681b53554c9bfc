/** Tells what a top-level window is for: an ordinary window, a dialog, a popup, or a part of the desktop. */
import type { WindowInfo } from "../../core/driver.ts";
import { WIN } from "./constants.ts";
import { className, hasStyle, processOf } from "./handles.ts";
import { programNames } from "./processes.ts";
import { user32 } from "./symbols.ts";

export const MENU_CLASS = "#32768";
export const TOOLTIP_CLASS = "tooltips_class32";
export const CORE_WINDOW_CLASS = "Windows.UI.Core.CoreWindow";
const POPUP_CLASSES = [
  MENU_CLASS,
  "ComboLBox",
  TOOLTIP_CLASS,
  "Auto-Suggest Dropdown",
  "Xaml_WindowedPopupClass",
  "Microsoft.UI.Content.PopupWindowSiteBridge",
];
/** The shell's windows by class. Those that have no title, or one in the display language, get a title of ours. */
const PANEL_TITLES = new Map<string, string | undefined>([
  ["Shell_TrayWnd", "Taskbar"],
  ["Shell_SecondaryTrayWnd", "Bar of another screen"],
  ["NotifyIconOverflowWindow", "Hidden icons"],
  ["TopLevelWindowForOverflowXamlIsland", "Hidden icons"],
  ["ControlCenterWindow", undefined],
  ["Progman", undefined],
  ["WorkerW", undefined],
]);
/** The programs behind Start, Search, notifications and the touch keyboard. */
const SHELL_HOSTS = /^(StartMenuExperienceHost|ShellExperienceHost|Search(Host|App|UI)|TextInputHost)$/i;

export function panelTitleOf(hwnd: bigint): string | undefined {
  return PANEL_TITLES.get(className(hwnd));
}

export function isPanel(hwnd: bigint): boolean {
  const name = className(hwnd);
  return PANEL_TITLES.has(name) ||
    name === CORE_WINDOW_CLASS && SHELL_HOSTS.test(programNames(processOf(hwnd))[0]);
}

export function kindOf(hwnd: bigint, owned: boolean, takesKeys: boolean): WindowInfo["kind"] {
  if (isPanel(hwnd)) return "panel";
  if (POPUP_CLASSES.includes(className(hwnd))) return "popup";
  const auxiliary = user32().GetWindowLongW(hwnd, WIN.GWL_EXSTYLE) &
    (WIN.WS_EX_TOOLWINDOW | WIN.WS_EX_NOACTIVATE);
  if (!takesKeys && !hasStyle(hwnd, WIN.WS_CAPTION) && (auxiliary || owned)) return "popup";
  return owned ? "dialog" : "window";
}

/**
 * A program that shows only an icon in the notification area opens its menu for a hidden window. The outermost menu
 * then stands for that window, so that the program can be named.
 */
export function withTrayMenu(windows: WindowInfo[], foregroundPid: number): WindowInfo[] {
  const own = windows.filter(({ pid, tooltip }) => pid === foregroundPid && !tooltip);
  if (!own.length || own.some(({ kind, minimized }) => kind !== "popup" && !minimized)) return windows;
  const menu = own.findLast(({ kind }) => kind === "popup");
  return windows.map((window) =>
    window === menu ? { ...window, kind: "panel", title: "Menu", active: true } : window
  );
}
