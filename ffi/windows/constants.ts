/**
 * Numbers and layouts from the Windows headers, under their names there. A test compares each with the
 * compiler's.
 */

// deno-fmt-ignore
export const WIN = {
  BM_CLICK: 0xf5, BM_GETCHECK: 0xf0, BST_CHECKED: 1, BST_INDETERMINATE: 2,
  BS_3STATE: 5, BS_AUTO3STATE: 6, BS_AUTOCHECKBOX: 3, BS_AUTORADIOBUTTON: 9, BS_CHECKBOX: 2, BS_GROUPBOX: 7,
  BS_RADIOBUTTON: 4, BS_TYPEMASK: 0xf,
  CAPTUREBLT: 0x40000000, SRCCOPY: 0xcc0020, DIB_RGB_COLORS: 0, PW_CLIENTONLY: 1, PW_RENDERFULLCONTENT: 2,
  CBS_DROPDOWNLIST: 3, CB_GETDROPPEDSTATE: 0x157, CB_SHOWDROPDOWN: 0x14f,
  CF_UNICODETEXT: 13, GMEM_MOVEABLE: 2,
  CREATE_BREAKAWAY_FROM_JOB: 0x1000000, CREATE_NEW_CONSOLE: 0x10, CREATE_UNICODE_ENVIRONMENT: 0x400,
  DPI_AWARENESS_CONTEXT_PER_MONITOR_AWARE_V2: -4, DPI_AWARENESS_PER_MONITOR_AWARE: 2,
  DWMWA_CLOAKED: 14, DWMWA_EXTENDED_FRAME_BOUNDS: 9,
  EM_LINELENGTH: 0xc1, EM_REPLACESEL: 0xc2, EM_SCROLLCARET: 0xb7, EM_SETSEL: 0xb1,
  ES_MULTILINE: 4, ES_PASSWORD: 0x20, ES_READONLY: 0x800,
  ERROR_ACCESS_DENIED: 5, ERROR_BAD_EXE_FORMAT: 193, ERROR_DIRECTORY: 267,
  FILE_ATTRIBUTE_DIRECTORY: 0x10,
  GA_PARENT: 1, GA_ROOT: 2, GA_ROOTOWNER: 3, GWL_EXSTYLE: -20, GWL_STYLE: -16,
  GW_CHILD: 5, GW_HWNDNEXT: 2, GW_HWNDPREV: 3, GW_OWNER: 4, GUI_INMENUMODE: 4,
  HDI_TEXT: 2, HDM_GETITEMCOUNT: 0x1200, HDM_GETITEMW: 0x120b,
  HKEY_CURRENT_USER: -0x7fffffff, HKEY_LOCAL_MACHINE: -0x7ffffffe, RRF_RT_REG_SZ: 2,
  HTTRANSPARENT: -1, HWND_MESSAGE: -3, HWND_TOP: 0,
  INPUT_KEYBOARD: 1, INPUT_MOUSE: 0, KEYEVENTF_EXTENDEDKEY: 1, KEYEVENTF_KEYUP: 2, KEYEVENTF_UNICODE: 4,
  LBS_HASSTRINGS: 0x40, LBS_OWNERDRAWFIXED: 0x10, LBS_OWNERDRAWVARIABLE: 0x20,
  LB_GETCOUNT: 0x18b, LB_GETITEMRECT: 0x198, LB_GETSEL: 0x187, LB_GETTEXT: 0x189, LB_GETTEXTLEN: 0x18a,
  LB_GETTOPINDEX: 0x18e, LB_SETTOPINDEX: 0x197,
  LVIR_LABEL: 2, LVIS_SELECTED: 2, LVM_ENSUREVISIBLE: 0x1013, LVM_GETHEADER: 0x101f, LVM_GETITEMCOUNT: 0x1004,
  LVM_GETITEMSTATE: 0x102c, LVM_GETITEMTEXTW: 0x1073, LVM_GETSUBITEMRECT: 0x1038, LVM_GETITEMRECT: 0x100e,
  LVM_GETTOPINDEX: 0x1027, LVS_REPORT: 1, LVS_TYPEMASK: 3,
  MAPVK_VK_TO_CHAR: 2, MAPVK_VK_TO_VSC: 0,
  MEM_COMMIT: 0x1000, MEM_RELEASE: 0x8000, PAGE_READWRITE: 4,
  MFS_CHECKED: 8, MFS_DISABLED: 3, MFT_RADIOCHECK: 0x200, MFT_SEPARATOR: 0x800, MF_BYPOSITION: 0x400,
  MIIM_FTYPE: 0x100, MIIM_STATE: 1, MN_GETHMENU: 0x1e1,
  MOUSEEVENTF_ABSOLUTE: 0x8000, MOUSEEVENTF_HWHEEL: 0x1000, MOUSEEVENTF_LEFTDOWN: 2, MOUSEEVENTF_LEFTUP: 4,
  MOUSEEVENTF_MIDDLEDOWN: 0x20, MOUSEEVENTF_MIDDLEUP: 0x40, MOUSEEVENTF_MOVE: 1, MOUSEEVENTF_RIGHTDOWN: 8,
  MOUSEEVENTF_RIGHTUP: 0x10, MOUSEEVENTF_VIRTUALDESK: 0x4000, MOUSEEVENTF_WHEEL: 0x800, WHEEL_DELTA: 120,
  PBM_GETPOS: 0x408, PBM_GETRANGE: 0x407, PM_REMOVE: 1,
  PROCESS_QUERY_LIMITED_INFORMATION: 0x1000, PROCESS_VM_OPERATION: 8, PROCESS_VM_READ: 0x10, PROCESS_VM_WRITE: 0x20,
  ProcessBasicInformation: 0, STILL_ACTIVE: 259, TOKEN_QUERY: 8, TokenIntegrityLevel: 25,
  SECURITY_MANDATORY_HIGH_RID: 0x3000,
  RIDEV_INPUTSINK: 0x100, RIDEV_REMOVE: 1, RID_INPUT: 0x10000003, RIM_TYPEKEYBOARD: 1, RI_KEY_BREAK: 1, RI_KEY_E0: 2,
  RI_MOUSE_LEFT_BUTTON_DOWN: 1, RI_MOUSE_LEFT_BUTTON_UP: 2, RI_MOUSE_MIDDLE_BUTTON_DOWN: 0x10,
  RI_MOUSE_MIDDLE_BUTTON_UP: 0x20, RI_MOUSE_RIGHT_BUTTON_DOWN: 4, RI_MOUSE_RIGHT_BUTTON_UP: 8,
  RI_MOUSE_WHEEL: 0x400,
  HID_USAGE_PAGE_GENERIC: 1, HID_USAGE_GENERIC_MOUSE: 2, HID_USAGE_GENERIC_KEYBOARD: 6,
  SC_CLOSE: 0xf060, SE_ERR_NOASSOC: 31, SMTO_ERRORONEXIT: 0x20,
  SM_CXVIRTUALSCREEN: 78, SM_CYVIRTUALSCREEN: 79, SM_SWAPBUTTON: 23, SM_XVIRTUALSCREEN: 76, SM_YVIRTUALSCREEN: 77,
  SS_ICON: 3, SS_BITMAP: 0xe, SS_NOPREFIX: 0x80, SS_TYPEMASK: 0x1f,
  SWP_ASYNCWINDOWPOS: 0x4000, SWP_NOACTIVATE: 0x10, SWP_NOMOVE: 2, SWP_NOSIZE: 1, SWP_NOZORDER: 4,
  SW_MAXIMIZE: 3, SW_MINIMIZE: 6, SW_RESTORE: 9, SW_SHOWNORMAL: 1,
  TBM_GETPOS: 0x400, TBM_GETRANGEMAX: 0x402, TBM_GETRANGEMIN: 0x401, TBM_SETPOS: 0x405, TBS_VERT: 2,
  TB_ENDTRACK: 8, TB_THUMBPOSITION: 4, TB_THUMBTRACK: 5,
  TCIF_TEXT: 1, TCM_GETCURSEL: 0x130b, TCM_GETITEMCOUNT: 0x1304, TCM_GETITEMRECT: 0x130a, TCM_GETITEMW: 0x133c,
  VK_APPS: 0x5d, VK_BACK: 8, VK_CAPITAL: 0x14, VK_CONTROL: 0x11, VK_DELETE: 0x2e, VK_DOWN: 0x28, VK_END: 0x23,
  VK_ESCAPE: 0x1b, VK_F1: 0x70, VK_HOME: 0x24, VK_INSERT: 0x2d, VK_LEFT: 0x25, VK_LWIN: 0x5b, VK_MENU: 0x12,
  VK_NEXT: 0x22, VK_PACKET: 0xe7, VK_PAUSE: 0x13, VK_PRIOR: 0x21, VK_RETURN: 0xd, VK_RIGHT: 0x27, VK_RWIN: 0x5c,
  VK_SHIFT: 0x10, VK_SNAPSHOT: 0x2c, VK_TAB: 9, VK_UP: 0x26,
  WAIT_ABANDONED: 0x80, WAIT_OBJECT_0: 0,
  WM_GETTEXT: 0xd, WM_GETTEXTLENGTH: 0xe, WM_HSCROLL: 0x114, WM_INPUT: 0xff, WM_KEYDOWN: 0x100,
  WM_LBUTTONDOWN: 0x201, WM_NCHITTEST: 0x84, WM_NEXTDLGCTL: 0x28, WM_NULL: 0, WM_SYSCOMMAND: 0x112, WM_VSCROLL: 0x115,
  WS_CAPTION: 0xc00000, WS_POPUP: 0x80000000, WS_VISIBLE: 0x10000000,
  WS_EX_LAYERED: 0x80000, WS_EX_LAYOUTRTL: 0x400000, WS_EX_NOACTIVATE: 0x8000000, WS_EX_TOOLWINDOW: 0x80, WS_EX_TOPMOST: 8, WS_EX_TRANSPARENT: 0x20,
} as const;

/** The size of a struct, and the offset and size of each field that we use. */
export interface Layout<Field extends string = string> {
  size: number;
  fields: Record<Field, readonly [number, number]>;
}

// deno-fmt-ignore
export const LAYOUTS = {
  BITMAPINFOHEADER: { size: 40, fields: { biSize: [0, 4], biWidth: [4, 4], biHeight: [8, 4], biPlanes: [12, 2], biBitCount: [14, 2] } },
  COMBOBOXINFO: { size: 64, fields: { cbSize: [0, 4], hwndList: [56, 8] } },
  GUITHREADINFO: { size: 72, fields: { cbSize: [0, 4], flags: [4, 4], hwndFocus: [16, 8], hwndCapture: [24, 8] } },
  HDITEMW: { size: 72, fields: { mask: [0, 4], pszText: [8, 8], cchTextMax: [24, 4] } },
  INPUT: { size: 40, fields: {
    type: [0, 4], "mi.dx": [8, 4], "mi.dy": [12, 4], "mi.mouseData": [16, 4], "mi.dwFlags": [20, 4], "mi.dwExtraInfo": [32, 8],
    "ki.wVk": [8, 2], "ki.wScan": [10, 2], "ki.dwFlags": [12, 4], "ki.dwExtraInfo": [24, 8],
  } },
  LVITEMW: { size: 88, fields: { iSubItem: [8, 4], pszText: [24, 8], cchTextMax: [32, 4] } },
  MENUITEMINFOW: { size: 80, fields: { cbSize: [0, 4], fMask: [4, 4], fType: [8, 4], fState: [12, 4] } },
  MSG: { size: 48, fields: { message: [8, 4], lParam: [24, 8], "pt.x": [36, 4], "pt.y": [40, 4] } },
  POINT: { size: 8, fields: { x: [0, 4], y: [4, 4] } },
  PROCESS_BASIC_INFORMATION: { size: 48, fields: { InheritedFromUniqueProcessId: [40, 8] } },
  PROCESS_INFORMATION: { size: 24, fields: { hProcess: [0, 8], hThread: [8, 8], dwProcessId: [16, 4] } },
  RAWINPUT: { size: 48, fields: {
    "header.dwType": [0, 4], "data.mouse.usButtonFlags": [28, 2], "data.mouse.ulExtraInformation": [44, 4],
    "data.keyboard.MakeCode": [24, 2], "data.keyboard.Flags": [26, 2], "data.keyboard.VKey": [30, 2],
    "data.keyboard.ExtraInformation": [36, 4], "data.mouse.lLastX": [36, 4], "data.mouse.lLastY": [40, 4],
  } },
  RAWINPUTDEVICE: { size: 16, fields: { usUsagePage: [0, 2], usUsage: [2, 2], dwFlags: [4, 4], hwndTarget: [8, 8] } },
  RAWINPUTHEADER: { size: 24, fields: {} },
  RECT: { size: 16, fields: { left: [0, 4], top: [4, 4], right: [8, 4], bottom: [12, 4] } },
  STARTUPINFOW: { size: 104, fields: { cb: [0, 4] } },
  TCITEMW: { size: 40, fields: { mask: [0, 4], pszText: [16, 8], cchTextMax: [24, 4] } },
} as const satisfies Record<string, Layout>;

/** The layouts of the structs that are written into the memory of a 32-bit program. */
export const LAYOUTS_32 = {
  HDITEMW: { size: 48, fields: { mask: [0, 4], pszText: [8, 4], cchTextMax: [16, 4] } },
  LVITEMW: { size: 60, fields: { iSubItem: [8, 4], pszText: [20, 4], cchTextMax: [24, 4] } },
  TCITEMW: { size: 28, fields: { mask: [0, 4], pszText: [12, 4], cchTextMax: [16, 4] } },
} as const satisfies Record<string, Layout>;
