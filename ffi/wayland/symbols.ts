/** The functions of libc and xkbcommon that the Wayland driver uses, and the constants of the protocols. */
import { library } from "../library.ts";

export const sockets = library("libc.so.6", {
  socket: { parameters: ["i32", "i32", "i32"], result: "i32" },
  connect: { parameters: ["i32", "buffer", "u32"], result: "i32" },
  sendmsg: { parameters: ["i32", "buffer", "i32"], result: "isize" },
  recvmsg: { parameters: ["i32", "buffer", "i32"], result: "isize" },
  memfd_create: { parameters: ["buffer", "u32"], result: "i32" },
  write: { parameters: ["i32", "buffer", "usize"], result: "isize" },
  pread: { parameters: ["i32", "buffer", "usize", "i64"], result: "isize" },
  close: { parameters: ["i32"], result: "i32" },
}, "Install it (Debian, Ubuntu: libc6).");

export const SOCKET = {
  unix: 1,
  stream: 1,
  closeOnExec: 0x80000,
  level: 1,
  rights: 1,
  noSignal: 0x4000,
  receiveCloseOnExec: 0x4000_0000,
  addressBytes: 110,
} as const;
export const MEMFD_CLOSE_ON_EXEC = 1;

export const xkb = library("libxkbcommon.so.0", {
  xkb_context_new: { parameters: ["i32"], result: "pointer" },
  xkb_context_unref: { parameters: ["pointer"], result: "void" },
  xkb_keymap_new_from_string: { parameters: ["pointer", "buffer", "i32", "i32"], result: "pointer" },
  xkb_keymap_unref: { parameters: ["pointer"], result: "void" },
  xkb_keymap_max_keycode: { parameters: ["pointer"], result: "u32" },
  xkb_keymap_num_layouts: { parameters: ["pointer"], result: "u32" },
  xkb_keymap_num_levels_for_key: { parameters: ["pointer", "u32", "u32"], result: "u32" },
  xkb_keymap_key_get_syms_by_level: { parameters: ["pointer", "u32", "u32", "u32", "buffer"], result: "i32" },
  xkb_utf32_to_keysym: { parameters: ["u32"], result: "u32" },
}, "Install it (Debian, Ubuntu: libxkbcommon0).");

/** The format of a keymap, for xkbcommon and on the wire. */
export const XKB_TEXT = 1;

/** The opcodes of the requests and events that we use, by interface. */
export const DISPLAY = { id: 1, sync: 0, getRegistry: 1, error: 0, deleteId: 1 } as const;
export const REGISTRY = { bind: 0, global: 0 } as const;
export const SEAT = { name: "wl_seat", getKeyboard: 1, capabilities: 0, hasKeyboard: 2, keymap: 0 } as const;
export const OUTPUTS = { name: "zxdg_output_manager_v1", get: 1, position: 0, size: 1 } as const;
export const KEYBOARD = {
  name: "zwp_virtual_keyboard_manager_v1",
  create: 0,
  keymap: 0,
  key: 1,
  modifiers: 2,
} as const;
export const POINTER = {
  name: "zwlr_virtual_pointer_manager_v1",
  create: 0,
  moveTo: 1,
  button: 2,
  frame: 4,
  axisSource: 5,
  axisDiscrete: 7,
} as const;
