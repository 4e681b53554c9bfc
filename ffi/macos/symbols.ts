/** The functions and constants of macOS that we use. They are the same on arm64 and x64. */
import { library } from "../library.ts";

const LOAD_HINT = "Deskhand needs macOS 11 or later.";
const framework = (name: string): string => `/System/Library/Frameworks/${name}.framework/${name}`;

// These structs are passed by value. Flattened to doubles, they would travel in other registers.
const POINT = { struct: ["f64", "f64"] } as const;
const RECT = { struct: [POINT, POINT] } as const;
const RANGE = { struct: ["i64", "i64"] } as const;

// deno-fmt-ignore
export const cf = library(framework("CoreFoundation"), {
  CFRelease: { parameters: ["pointer"], result: "void" },
  CFEqual: { parameters: ["pointer", "pointer"], result: "u8" },
  CFHash: { parameters: ["pointer"], result: "u64" },
  CFGetTypeID: { parameters: ["pointer"], result: "u64" },
  CFStringGetTypeID: { parameters: [], result: "u64" },
  CFNumberGetTypeID: { parameters: [], result: "u64" },
  CFBooleanGetTypeID: { parameters: [], result: "u64" },
  CFArrayGetTypeID: { parameters: [], result: "u64" },
  CFStringCreateWithCharacters: { parameters: ["pointer", "buffer", "i64"], result: "pointer" },
  CFStringGetLength: { parameters: ["pointer"], result: "i64" },
  CFStringGetCharacters: { parameters: ["pointer", RANGE, "buffer"], result: "void" },
  CFNumberCreate: { parameters: ["pointer", "i64", "buffer"], result: "pointer" },
  CFNumberGetValue: { parameters: ["pointer", "i64", "buffer"], result: "u8" },
  CFBooleanGetValue: { parameters: ["pointer"], result: "u8" },
  CFArrayCreate: { parameters: ["pointer", "buffer", "i64", "pointer"], result: "pointer" },
  CFArrayGetCount: { parameters: ["pointer"], result: "i64" },
  CFArrayGetValueAtIndex: { parameters: ["pointer", "i64"], result: "pointer" },
  CFDictionaryGetValue: { parameters: ["pointer", "pointer"], result: "pointer" },
  CFDictionaryCreate: { parameters: ["pointer", "buffer", "buffer", "i64", "pointer", "pointer"], result: "pointer" },
  CFDataCreate: { parameters: ["pointer", "buffer", "i64"], result: "pointer" },
  CFDataGetLength: { parameters: ["pointer"], result: "i64" },
  CFDataGetBytePtr: { parameters: ["pointer"], result: "pointer" },
  CFURLCreateWithFileSystemPath: { parameters: ["pointer", "pointer", "i64", "u8"], result: "pointer" },
  CFBundleCopyInfoDictionaryInDirectory: { parameters: ["pointer"], result: "pointer" },
  CFRunLoopGetCurrent: { parameters: [], result: "pointer" },
  CFRunLoopAddSource: { parameters: ["pointer", "pointer", "pointer"], result: "void" },
  CFRunLoopRemoveSource: { parameters: ["pointer", "pointer", "pointer"], result: "void" },
  CFRunLoopRunInMode: { parameters: ["pointer", "f64", "u8"], result: "i32" },
  CFMachPortCreateRunLoopSource: { parameters: ["pointer", "pointer", "i64"], result: "pointer" },
  CFMachPortInvalidate: { parameters: ["pointer"], result: "void" },
  // Each of these symbols gives the address of a variable.
  kCFBooleanTrue: { type: "pointer" },
  kCFBooleanFalse: { type: "pointer" },
  kCFTypeArrayCallBacks: { type: "pointer" },
  kCFTypeDictionaryKeyCallBacks: { type: "pointer" },
  kCFTypeDictionaryValueCallBacks: { type: "pointer" },
}, LOAD_HINT);

// deno-fmt-ignore
export const services = library(framework("ApplicationServices"), {
  AXIsProcessTrusted: { parameters: [], result: "u8" },
  AXIsProcessTrustedWithOptions: { parameters: ["pointer"], result: "u8" },
  AXUIElementGetTypeID: { parameters: [], result: "u64" },
  AXUIElementCreateSystemWide: { parameters: [], result: "pointer" },
  AXUIElementCreateApplication: { parameters: ["i32"], result: "pointer" },
  AXUIElementGetPid: { parameters: ["pointer", "buffer"], result: "i32" },
  AXUIElementSetMessagingTimeout: { parameters: ["pointer", "f32"], result: "i32" },
  AXUIElementCopyMultipleAttributeValues: { parameters: ["pointer", "pointer", "u32", "buffer"], result: "i32" },
  AXUIElementGetAttributeValueCount: { parameters: ["pointer", "pointer", "buffer"], result: "i32" },
  AXUIElementCopyAttributeValues: { parameters: ["pointer", "pointer", "i64", "i64", "buffer"], result: "i32" },
  AXUIElementIsAttributeSettable: { parameters: ["pointer", "pointer", "buffer"], result: "i32" },
  AXUIElementSetAttributeValue: { parameters: ["pointer", "pointer", "pointer"], result: "i32" },
  AXUIElementCopyActionNames: { parameters: ["pointer", "buffer"], result: "i32" },
  AXUIElementPerformAction: { parameters: ["pointer", "pointer"], result: "i32" },
  AXUIElementCopyElementAtPosition: { parameters: ["pointer", "f32", "f32", "buffer"], result: "i32" },
  // This function is in no header, but is the only exact link from an element to its window's number.
  _AXUIElementGetWindow: { parameters: ["pointer", "buffer"], result: "i32" },
  AXValueGetTypeID: { parameters: [], result: "u64" },
  AXValueCreate: { parameters: ["u32", "buffer"], result: "pointer" },
  AXValueGetType: { parameters: ["pointer"], result: "u32" },
  AXValueGetValue: { parameters: ["pointer", "u32", "buffer"], result: "u8" },
  AXObserverCreate: { parameters: ["i32", "function", "buffer"], result: "i32" },
  AXObserverAddNotification: { parameters: ["pointer", "pointer", "pointer", "pointer"], result: "i32" },
  AXObserverGetRunLoopSource: { parameters: ["pointer"], result: "pointer" },
  PasteboardCreate: { parameters: ["pointer", "buffer"], result: "i32" },
  PasteboardClear: { parameters: ["pointer"], result: "i32" },
  PasteboardSynchronize: { parameters: ["pointer"], result: "u32" },
  PasteboardGetItemCount: { parameters: ["pointer", "buffer"], result: "i32" },
  PasteboardGetItemIdentifier: { parameters: ["pointer", "i64", "buffer"], result: "i32" },
  PasteboardCopyItemFlavorData: { parameters: ["pointer", "u64", "pointer", "buffer"], result: "i32" },
  PasteboardPutItemFlavor: { parameters: ["pointer", "u64", "pointer", "pointer", "u32"], result: "i32" },
}, LOAD_HINT);

// deno-fmt-ignore
export const cg = library(framework("CoreGraphics"), {
  CGGetActiveDisplayList: { parameters: ["u32", "buffer", "buffer"], result: "i32" },
  CGDisplayBounds: { parameters: ["u32"], result: RECT },
  CGDisplayCopyDisplayMode: { parameters: ["u32"], result: "pointer" },
  CGDisplayModeGetWidth: { parameters: ["pointer"], result: "u64" },
  CGDisplayModeGetPixelWidth: { parameters: ["pointer"], result: "u64" },
  CGWindowListCopyWindowInfo: { parameters: ["u32", "u32"], result: "pointer" },
  CGRectMakeWithDictionaryRepresentation: { parameters: ["pointer", "buffer"], result: "bool" },
  CGPreflightScreenCaptureAccess: { parameters: [], result: "bool" },
  CGRequestScreenCaptureAccess: { parameters: [], result: "bool" },
  CGPreflightListenEventAccess: { parameters: [], result: "bool" },
  CGRequestListenEventAccess: { parameters: [], result: "bool" },
  CGSessionCopyCurrentDictionary: { parameters: [], result: "pointer" },
  CGEventCreate: { parameters: ["pointer"], result: "pointer" },
  CGEventCreateMouseEvent: { parameters: ["pointer", "u32", POINT, "u32"], result: "pointer" },
  CGEventCreateKeyboardEvent: { parameters: ["pointer", "u16", "bool"], result: "pointer" },
  // The form without a 2 is variadic, and Apple's arm64 passes such arguments on the stack.
  CGEventCreateScrollWheelEvent2: { parameters: ["pointer", "u32", "u32", "i32", "i32", "i32"], result: "pointer" },
  CGEventKeyboardSetUnicodeString: { parameters: ["pointer", "u64", "buffer"], result: "void" },
  CGEventKeyboardGetUnicodeString: { parameters: ["pointer", "u64", "buffer", "buffer"], result: "void" },
  CGEventGetFlags: { parameters: ["pointer"], result: "u64" },
  CGEventSetFlags: { parameters: ["pointer", "u64"], result: "void" },
  CGEventGetIntegerValueField: { parameters: ["pointer", "u32"], result: "i64" },
  CGEventSetIntegerValueField: { parameters: ["pointer", "u32", "i64"], result: "void" },
  CGEventGetLocation: { parameters: ["pointer"], result: POINT },
  CGEventSetLocation: { parameters: ["pointer", POINT], result: "void" },
  CGEventPost: { parameters: ["u32", "pointer"], result: "void" },
  CGEventTapCreate: { parameters: ["u32", "u32", "u32", "u64", "function", "pointer"], result: "pointer" },
  CGEventTapEnable: { parameters: ["pointer", "bool"], result: "void" },
}, LOAD_HINT);

// The functions for input sources must be called on the main thread, which runs our JavaScript.
// deno-fmt-ignore
export const carbon = library(framework("Carbon"), {
  TISCopyCurrentKeyboardInputSource: { parameters: [], result: "pointer" },
  TISCopyCurrentKeyboardLayoutInputSource: { parameters: [], result: "pointer" },
  TISCopyCurrentASCIICapableKeyboardLayoutInputSource: { parameters: [], result: "pointer" },
  TISGetInputSourceProperty: { parameters: ["pointer", "pointer"], result: "pointer" },
  TISSelectInputSource: { parameters: ["pointer"], result: "i32" },
  LMGetKbdType: { parameters: [], result: "u8" },
  UCKeyTranslate: { parameters: ["pointer", "u16", "u16", "u32", "u32", "u32", "buffer", "u64", "buffer", "buffer"], result: "i32" },
  IsSecureEventInputEnabled: { parameters: [], result: "u8" },
  kTISPropertyInputSourceID: { type: "pointer" },
  kTISPropertyInputSourceType: { type: "pointer" },
  kTISPropertyUnicodeKeyLayoutData: { type: "pointer" },
}, LOAD_HINT);

export const libproc = library("/usr/lib/libSystem.B.dylib", {
  sysctlbyname: { parameters: ["buffer", "buffer", "buffer", "pointer", "u64"], result: "i32" },
  proc_listallpids: { parameters: ["buffer", "i32"], result: "i32" },
  proc_pidpath: { parameters: ["i32", "buffer", "u32"], result: "i32" },
  proc_pidinfo: { parameters: ["i32", "i32", "u64", "buffer", "i32"], result: "i32" },
}, LOAD_HINT);

export const AX_ERROR = { invalidElement: -25202, cannotComplete: -25204, disabled: -25211 } as const;
export const AX_VALUE = { point: 1, size: 2, range: 4 } as const;
export const FLOAT64 = 6n;
export const HANDLED_SOURCE = 4;
export const WINDOW_LIST = { onScreen: 1, noDesktop: 16 } as const;
export const LAYER = {
  dock: 20,
  menuBar: 24,
  statusItem: 25,
  menu: 101,
  help: 200,
  dragging: 500,
  cursor: 2147483630,
} as const;
export const TAP = { hid: 0, session: 1, atTail: 1, listenOnly: 1 } as const;
export const EVENT = { moved: 5, keyDown: 10, keyUp: 11, flagsChanged: 12, wheel: 22 } as const;
/** From this type up, an event says that the system has switched the tap off. */
export const TAP_DISABLED = 0xfffffffe;
export const FIELD = { clickState: 1, button: 3, keyCode: 9, sourcePid: 41, userData: 42 } as const;
export const BUTTONS = {
  left: { number: 0, down: 1, up: 2, dragged: 6 },
  right: { number: 1, down: 3, up: 4, dragged: 7 },
  middle: { number: 2, down: 25, up: 26, dragged: 27 },
} as const;
export const SCROLL_LINES = 1;
/** `proc_bsdshortinfo`, which is also given for other users' processes. The indices count 32-bit fields. */
export const SHORT_INFO = { flavor: 13, bytes: 64, parent: 1, group: 2, status: 3, zombie: 5 } as const;
