/** The functions of libdbus and libatspi that open connections, and the constants of the D-Bus wire format. */
import { library } from "../library.ts";

export const libdbus = library("libdbus-1.so.3", {
  dbus_connection_open_private: { parameters: ["buffer", "pointer"], result: "pointer" },
  dbus_connection_set_exit_on_disconnect: { parameters: ["pointer", "u32"], result: "void" },
  dbus_connection_get_socket: { parameters: ["pointer", "buffer"], result: "u32" },
  dbus_connection_read_write: { parameters: ["pointer", "i32"], result: "u32" },
  dbus_connection_get_is_connected: { parameters: ["pointer"], result: "u32" },
  dbus_connection_get_is_authenticated: { parameters: ["pointer"], result: "u32" },
  dbus_connection_close: { parameters: ["pointer"], result: "void" },
  dbus_connection_unref: { parameters: ["pointer"], result: "void" },
}, "Install it (Debian, Ubuntu: libdbus-1-3).");

export const libatspi = library("libatspi.so.0", {
  atspi_get_a11y_bus: { parameters: [], result: "pointer", nonblocking: true },
}, "Install it (Debian, Ubuntu: libatspi2.0-0).");

export const MESSAGE = { call: 1, reply: 2, error: 3, signal: 4 } as const;

/** The fields of a message's header. */
export const FIELD = {
  path: 1,
  iface: 2,
  member: 3,
  errorName: 4,
  replySerial: 5,
  destination: 6,
  sender: 7,
  signature: 8,
} as const;
