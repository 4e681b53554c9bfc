/**
 * The Windows functions that we call. Handles are integers. A test compares each signature with the headers.
 */
import { library } from "../library.ts";

const LOAD_HINT = "Deskhand needs Windows 10 version 1703 or later, with a desktop.";

export const SYMBOLS = {
  user32: {
    AttachThreadInput: { parameters: ["u32", "u32", "i32"], result: "i32" },
    ClientToScreen: { parameters: ["usize", "buffer"], result: "i32" },
    CloseClipboard: { parameters: [], result: "i32" },
    CreateWindowExW: {
      parameters: [
        "u32",
        "buffer",
        "buffer",
        "u32",
        "i32",
        "i32",
        "i32",
        "i32",
        "isize",
        "usize",
        "usize",
        "pointer",
      ],
      result: "usize",
    },
    DestroyWindow: { parameters: ["usize"], result: "i32" },
    DispatchMessageW: { parameters: ["buffer"], result: "isize" },
    EmptyClipboard: { parameters: [], result: "i32" },
    EnumWindows: { parameters: ["function", "isize"], result: "i32" },
    FindWindowExW: { parameters: ["usize", "usize", "buffer", "buffer"], result: "usize" },
    GetAncestor: { parameters: ["usize", "u32"], result: "usize" },
    GetAwarenessFromDpiAwarenessContext: { parameters: ["isize"], result: "i32" },
    GetClassNameW: { parameters: ["usize", "buffer", "i32"], result: "i32" },
    GetClientRect: { parameters: ["usize", "buffer"], result: "i32" },
    GetClipboardData: { parameters: ["u32"], result: "usize" },
    GetComboBoxInfo: { parameters: ["usize", "buffer"], result: "i32" },
    GetCursorPos: { parameters: ["buffer"], result: "i32" },
    GetDC: { parameters: ["usize"], result: "usize" },
    GetDlgCtrlID: { parameters: ["usize"], result: "i32" },
    GetDpiForSystem: { parameters: [], result: "u32" },
    GetForegroundWindow: { parameters: [], result: "usize" },
    GetGUIThreadInfo: { parameters: ["u32", "buffer"], result: "i32" },
    GetKeyState: { parameters: ["i32"], result: "i16" },
    GetKeyboardLayout: { parameters: ["u32"], result: "usize" },
    GetMenu: { parameters: ["usize"], result: "usize" },
    GetMenuItemCount: { parameters: ["usize"], result: "i32" },
    GetMenuItemInfoW: { parameters: ["usize", "u32", "i32", "buffer"], result: "i32" },
    GetMenuItemRect: { parameters: ["usize", "usize", "u32", "buffer"], result: "i32" },
    GetMenuStringW: { parameters: ["usize", "u32", "buffer", "i32", "u32"], result: "i32" },
    GetRawInputData: { parameters: ["usize", "u32", "buffer", "buffer", "u32"], result: "u32" },
    GetSystemMetrics: { parameters: ["i32"], result: "i32" },
    GetThreadDpiAwarenessContext: { parameters: [], result: "isize" },
    GetWindow: { parameters: ["usize", "u32"], result: "usize" },
    GetWindowDpiAwarenessContext: { parameters: ["usize"], result: "isize" },
    GetWindowLongW: { parameters: ["usize", "i32"], result: "i32" },
    GetWindowRect: { parameters: ["usize", "buffer"], result: "i32" },
    GetWindowThreadProcessId: { parameters: ["usize", "buffer"], result: "u32" },
    InternalGetWindowText: { parameters: ["usize", "buffer", "i32"], result: "i32" },
    IsIconic: { parameters: ["usize"], result: "i32" },
    IsWindow: { parameters: ["usize"], result: "i32" },
    IsWindowEnabled: { parameters: ["usize"], result: "i32" },
    IsWindowUnicode: { parameters: ["usize"], result: "i32" },
    IsWindowVisible: { parameters: ["usize"], result: "i32" },
    IsZoomed: { parameters: ["usize"], result: "i32" },
    LoadStringW: { parameters: ["usize", "u32", "buffer", "i32"], result: "i32" },
    MapVirtualKeyExW: { parameters: ["u32", "u32", "usize"], result: "u32" },
    OpenClipboard: { parameters: ["usize"], result: "i32" },
    PeekMessageW: { parameters: ["buffer", "usize", "u32", "u32", "u32"], result: "i32" },
    PostMessageW: { parameters: ["usize", "u32", "usize", "isize"], result: "i32" },
    PrintWindow: { parameters: ["usize", "usize", "u32"], result: "i32", nonblocking: true },
    RealGetWindowClassW: { parameters: ["usize", "buffer", "u32"], result: "u32" },
    RegisterRawInputDevices: { parameters: ["buffer", "u32", "u32"], result: "i32" },
    ReleaseDC: { parameters: ["usize", "usize"], result: "i32" },
    SendInput: { parameters: ["u32", "buffer", "i32"], result: "u32" },
    SendMessageTimeoutW: {
      parameters: ["usize", "u32", "usize", "isize", "u32", "u32", "buffer"],
      result: "isize",
    },
    sendMessageBytes: {
      parameters: ["usize", "u32", "usize", "buffer", "u32", "u32", "buffer"],
      result: "isize",
      name: "SendMessageTimeoutW",
    },
    sendMessageAsync: {
      parameters: ["usize", "u32", "usize", "isize", "u32", "u32", "pointer"],
      result: "isize",
      nonblocking: true,
      name: "SendMessageTimeoutW",
    },
    SendNotifyMessageW: { parameters: ["usize", "u32", "usize", "isize"], result: "i32" },
    SetClipboardData: { parameters: ["u32", "usize"], result: "usize" },
    SetCursorPos: { parameters: ["i32", "i32"], result: "i32" },
    SetForegroundWindow: { parameters: ["usize"], result: "i32" },
    SetProcessDpiAwarenessContext: { parameters: ["isize"], result: "i32" },
    SetThreadDpiAwarenessContext: { parameters: ["isize"], result: "isize" },
    SetWindowPos: { parameters: ["usize", "isize", "i32", "i32", "i32", "i32", "u32"], result: "i32" },
    ShowWindowAsync: { parameters: ["usize", "i32"], result: "i32" },
    ToUnicodeEx: { parameters: ["u32", "u32", "buffer", "buffer", "i32", "u32", "usize"], result: "i32" },
    VkKeyScanExW: { parameters: ["u16", "usize"], result: "i16" },
    // The POINT, passed by value, fills one register.
    WindowFromPoint: { parameters: ["usize"], result: "usize" },
  },
  kernel32: {
    CloseHandle: { parameters: ["usize"], result: "i32" },
    CreateMutexW: { parameters: ["pointer", "i32", "buffer"], result: "usize" },
    CreateProcessW: {
      parameters: [
        "buffer",
        "buffer",
        "pointer",
        "pointer",
        "i32",
        "u32",
        "buffer",
        "buffer",
        "buffer",
        "buffer",
      ],
      result: "i32",
    },
    GetConsoleWindow: { parameters: [], result: "usize" },
    GetCurrentThreadId: { parameters: [], result: "u32" },
    GetExitCodeProcess: { parameters: ["usize", "buffer"], result: "i32" },
    GetFileAttributesW: { parameters: ["buffer"], result: "u32" },
    GetLastError: { parameters: [], result: "u32" },
    GetProcessTimes: { parameters: ["usize", "buffer", "buffer", "buffer", "buffer"], result: "i32" },
    GetUserDefaultUILanguage: { parameters: [], result: "u16" },
    GetSystemTimeAsFileTime: { parameters: ["buffer"], result: "void" },
    GlobalAlloc: { parameters: ["u32", "usize"], result: "usize" },
    GlobalFree: { parameters: ["usize"], result: "usize" },
    GlobalLock: { parameters: ["usize"], result: "pointer" },
    GlobalSize: { parameters: ["usize"], result: "usize" },
    GlobalUnlock: { parameters: ["usize"], result: "i32" },
    K32EnumProcesses: { parameters: ["buffer", "u32", "buffer"], result: "i32" },
    LCIDToLocaleName: { parameters: ["u32", "buffer", "i32", "u32"], result: "i32" },
    IsWow64Process: { parameters: ["usize", "buffer"], result: "i32" },
    LoadLibraryExW: { parameters: ["buffer", "usize", "u32"], result: "usize" },
    OpenProcess: { parameters: ["u32", "i32", "u32"], result: "usize" },
    QueryFullProcessImageNameW: { parameters: ["usize", "u32", "buffer", "buffer"], result: "i32" },
    ReadProcessMemory: { parameters: ["usize", "usize", "buffer", "usize", "pointer"], result: "i32" },
    ReleaseMutex: { parameters: ["usize"], result: "i32" },
    VirtualAllocEx: { parameters: ["usize", "usize", "usize", "u32", "u32"], result: "usize" },
    VirtualFreeEx: { parameters: ["usize", "usize", "usize", "u32"], result: "i32" },
    WaitForSingleObject: { parameters: ["usize", "u32"], result: "u32" },
    WriteProcessMemory: { parameters: ["usize", "usize", "buffer", "usize", "pointer"], result: "i32" },
  },
  gdi32: {
    BitBlt: {
      parameters: ["usize", "i32", "i32", "i32", "i32", "usize", "i32", "i32", "u32"],
      result: "i32",
    },
    CreateCompatibleBitmap: { parameters: ["usize", "i32", "i32"], result: "usize" },
    CreateCompatibleDC: { parameters: ["usize"], result: "usize" },
    DeleteDC: { parameters: ["usize"], result: "i32" },
    DeleteObject: { parameters: ["usize"], result: "i32" },
    GetDIBits: { parameters: ["usize", "usize", "u32", "u32", "buffer", "buffer", "u32"], result: "i32" },
    SelectObject: { parameters: ["usize", "usize"], result: "usize" },
  },
  advapi32: {
    GetTokenInformation: { parameters: ["usize", "i32", "buffer", "u32", "buffer"], result: "i32" },
    OpenProcessToken: { parameters: ["usize", "u32", "buffer"], result: "i32" },
    RegGetValueW: {
      parameters: ["isize", "buffer", "buffer", "u32", "pointer", "buffer", "buffer"],
      result: "i32",
    },
  },
  dwmapi: {
    DwmGetWindowAttribute: { parameters: ["usize", "u32", "buffer", "u32"], result: "i32" },
  },
  ntdll: {
    NtQueryInformationProcess: { parameters: ["usize", "i32", "buffer", "u32", "pointer"], result: "i32" },
  },
  shell32: {
    ShellExecuteW: {
      parameters: ["usize", "buffer", "buffer", "buffer", "buffer", "i32"],
      result: "isize",
      nonblocking: true,
    },
  },
} as const;

export const user32 = library("user32.dll", SYMBOLS.user32, LOAD_HINT);
export const kernel32 = library("kernel32.dll", SYMBOLS.kernel32, LOAD_HINT);
export const gdi32 = library("gdi32.dll", SYMBOLS.gdi32, LOAD_HINT);
export const advapi32 = library("advapi32.dll", SYMBOLS.advapi32, LOAD_HINT);
export const dwmapi = library("dwmapi.dll", SYMBOLS.dwmapi, LOAD_HINT);
export const ntdll = library("ntdll.dll", SYMBOLS.ntdll, LOAD_HINT);
export const shell32 = library("shell32.dll", SYMBOLS.shell32, LOAD_HINT);

/** Only Wine's ntdll has this function, so it is `null` on Windows. */
export const wine = library("ntdll.dll", {
  wine_get_version: { parameters: [], result: "pointer", optional: true },
}, LOAD_HINT);
