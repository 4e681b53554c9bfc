/** Xlib and its extensions, with the layouts of their structs on 64-bit systems. */
import { library } from "../library.ts";

const P = "pointer", B = "buffer", I = "i32", U = "u32", L = "u64";

export const xlib = library("libX11.so.6", {
  XOpenDisplay: { parameters: [B], result: P },
  XCloseDisplay: { parameters: [P], result: I },
  XConnectionNumber: { parameters: [P], result: I },
  XDefaultRootWindow: { parameters: [P], result: L },
  XSetErrorHandler: { parameters: [P], result: P },
  XSetIOErrorHandler: { parameters: [P], result: P },
  XSetIOErrorExitHandler: { parameters: [P, P, P], result: "void", optional: true },
  XFree: { parameters: [P], result: I },
  XFlush: { parameters: [P], result: I },
  XSync: { parameters: [P, I], result: I },
  XPending: { parameters: [P], result: I },
  XNextEvent: { parameters: [P, B], result: I },
  XSendEvent: { parameters: [P, L, I, L, B], result: I },
  XSelectInput: { parameters: [P, L, L], result: I },
  XInternAtom: { parameters: [P, B, I], result: L },
  XCreateSimpleWindow: { parameters: [P, L, I, I, U, U, U, L, L], result: L },
  XChangeWindowAttributes: { parameters: [P, L, L, B], result: I },
  XMapRaised: { parameters: [P, L], result: I },
  XDestroyWindow: { parameters: [P, L], result: I },
  XGetWindowProperty: { parameters: [P, L, L, L, L, I, L, B, B, B, B, B], result: I },
  XDeleteProperty: { parameters: [P, L, L], result: I },
  XChangeProperty: { parameters: [P, L, L, L, I, I, B, I], result: I },
  XGetWindowAttributes: { parameters: [P, L, B], result: I },
  XQueryTree: { parameters: [P, L, B, B, B, B], result: I },
  XTranslateCoordinates: { parameters: [P, L, L, I, I, B, B, B], result: I },
  XQueryPointer: { parameters: [P, L, B, B, B, B, B, B, B], result: I },
  XGetInputFocus: { parameters: [P, B, B], result: I },
  XGrabPointer: { parameters: [P, L, I, U, I, I, L, L, L], result: I },
  XUngrabPointer: { parameters: [P, L], result: I },
  XGrabKeyboard: { parameters: [P, L, I, I, I, L], result: I },
  XGetPointerMapping: { parameters: [P, B, I], result: I },
  XDisplayKeycodes: { parameters: [P, B, B], result: I },
  XGetKeyboardMapping: { parameters: [P, "u8", I, B], result: P },
  XChangeKeyboardMapping: { parameters: [P, I, I, B, I], result: I },
  XkbKeycodeToKeysym: { parameters: [P, "u8", I, I], result: L },
  XGetEventData: { parameters: [P, B], result: I },
  XFreeEventData: { parameters: [P, B], result: "void" },
  XGrabServer: { parameters: [P], result: I },
  XUngrabServer: { parameters: [P], result: I },
  XkbGetState: { parameters: [P, U, B], result: I },
  XkbGetMap: { parameters: [P, U, U], result: P },
  XkbSetMap: { parameters: [P, U, P], result: I },
  XkbFreeKeyboard: { parameters: [P, U, I], result: "void" },
  XkbLockGroup: { parameters: [P, U, U], result: I },
  XkbLockModifiers: { parameters: [P, U, U, U], result: I },
  XSetSelectionOwner: { parameters: [P, L, L, L], result: I },
  XGetSelectionOwner: { parameters: [P, L], result: L },
  XConvertSelection: { parameters: [P, L, L, L, L, L], result: I },
  XGetImage: { parameters: [P, L, I, I, U, U, L, I], result: P },
  XDestroyImage: { parameters: [P], result: I },
}, "Install it (Debian, Ubuntu: libx11-6).");

export const xtest = library("libXtst.so.6", {
  XTestQueryExtension: { parameters: [P, B, B, B, B], result: I },
  XTestFakeKeyEvent: { parameters: [P, U, I, L], result: I },
  XTestFakeButtonEvent: { parameters: [P, U, I, L], result: I },
  XTestFakeMotionEvent: { parameters: [P, I, I, I, L], result: I },
}, "Install it (Debian, Ubuntu: libxtst6).");

export const xext = library("libXext.so.6", {
  XShmQueryExtension: { parameters: [P], result: I },
  XShmCreateImage: { parameters: [P, P, U, I, P, B, U, U], result: P },
  XShmAttach: { parameters: [P, B], result: I },
  XShmDetach: { parameters: [P, B], result: I },
  XShmGetImage: { parameters: [P, L, P, I, I, L], result: I },
}, "Install it (Debian, Ubuntu: libxext6).");

export const xi = library("libXi.so.6", {
  XIQueryVersion: { parameters: [P, B, B], result: I },
  XISelectEvents: { parameters: [P, L, B, I], result: I },
  XIQueryDevice: { parameters: [P, I, B], result: P },
  XIFreeDeviceInfo: { parameters: [P], result: "void" },
}, "Install it (Debian, Ubuntu: libxi6).");

export const xres = library("libXRes.so.1", {
  XResQueryClientIds: { parameters: [P, L, B, B, B], result: I },
  XResGetClientPid: { parameters: [P], result: I },
  XResClientIdsDestroy: { parameters: [L, P], result: "void" },
}, "Install it (Debian, Ubuntu: libxres1).");

export const xdamage = library("libXdamage.so.1", {
  XDamageQueryExtension: { parameters: [P, B, B], result: I },
  XDamageCreate: { parameters: [P, L, I], result: L },
  XDamageDestroy: { parameters: [P, L], result: "void" },
  XDamageSubtract: { parameters: [P, L, L, L], result: "void" },
}, "Install it (Debian, Ubuntu: libxdamage1).");

export const EVENT = {
  keyPress: 2,
  buttonPress: 4,
  unmap: 18,
  map: 19,
  property: 28,
  selectionClear: 29,
  selectionRequest: 30,
  selection: 31,
  clientMessage: 33,
  generic: 35,
} as const;

export const RAW = { keyPress: 13, keyRelease: 14, buttonPress: 15, buttonRelease: 16, motion: 17 } as const;

export const MASK = {
  keyPress: 1n,
  buttonPress: 4n,
  structureNotify: 1n << 17n,
  substructureNotify: 1n << 19n,
  substructureRedirect: 1n << 20n,
  property: 1n << 22n,
} as const;

/** The byte offsets of struct members, in this table and those that follow. */
export const X_EVENT = { size: 192, window: 32, messageType: 40, format: 48, data: 56 } as const;
export const RAW_EVENT = { time: 40, data: 48, type: 36, source: 52, detail: 56 } as const;
export const PROPERTY_EVENT = { atom: 40, time: 48, deleted: 56 } as const;
export const SELECTION_REQUEST = {
  requestor: 40,
  selection: 48,
  target: 56,
  property: 64,
  time: 72,
} as const;
export const SELECTION_EVENT = { selection: 40, target: 48, property: 56, time: 64 } as const;
export const ATTRIBUTES = {
  size: 136,
  width: 8,
  height: 12,
  depth: 20,
  visual: 24,
  class: 40,
  mapState: 92,
  override: 120,
} as const;
export const SET_ATTRIBUTES = { size: 112, override: 88, overrideMask: 1n << 9n } as const;
export const IMAGE = { data: 16, bytesPerLine: 44, bitsPerPixel: 48, redMask: 56 } as const;
export const SHM_SEGMENT = { size: 32, id: 8, address: 16 } as const;
export const XKB_STATE = { size: 18, lockedGroup: 1, lockedModifiers: 9 } as const;

export const XKB_MAP = { client: 32, symbols: 24, keys: 32, keySize: 8, keyOffset: 6 } as const;

export const DAMAGE = { deltaRectangles: 1, boundingBox: 2, nonEmpty: 3, handle: 40, area: 64 } as const;

export const XKB_TYPES = 1;
export const XKB_SYMBOLS = 2;
export const CORE_KEYBOARD = 0x100;
export const CAPS_LOCK = 2;
export const VIEWABLE = 2;
export const INPUT_ONLY = 2;
export const Z_PIXMAP = 2;
export const ALL_PLANES = 0xffff_ffffn;
