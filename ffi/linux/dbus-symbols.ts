import { library } from "../library.ts";

export const libdbus = library("libdbus-1.so.3", {
  dbus_connection_open_private: { parameters: ["buffer", "pointer"], result: "pointer" },
  dbus_connection_set_exit_on_disconnect: { parameters: ["pointer", "u32"], result: "void" },
  dbus_connection_get_socket: { parameters: ["pointer", "buffer"], result: "u32" },
  dbus_connection_send: { parameters: ["pointer", "pointer", "buffer"], result: "u32" },
  dbus_connection_read_write: { parameters: ["pointer", "i32"], result: "u32" },
  dbus_connection_pop_message: { parameters: ["pointer"], result: "pointer" },
  dbus_connection_get_is_connected: { parameters: ["pointer"], result: "u32" },
  dbus_connection_get_is_authenticated: { parameters: ["pointer"], result: "u32" },
  dbus_connection_has_messages_to_send: { parameters: ["pointer"], result: "u32" },
  dbus_connection_close: { parameters: ["pointer"], result: "void" },
  dbus_connection_unref: { parameters: ["pointer"], result: "void" },
  dbus_message_new_method_call: { parameters: ["buffer", "buffer", "buffer", "buffer"], result: "pointer" },
  dbus_message_unref: { parameters: ["pointer"], result: "void" },
  dbus_message_get_type: { parameters: ["pointer"], result: "i32" },
  dbus_message_get_reply_serial: { parameters: ["pointer"], result: "u32" },
  dbus_message_get_error_name: { parameters: ["pointer"], result: "pointer" },
  dbus_message_get_sender: { parameters: ["pointer"], result: "pointer" },
  dbus_message_get_path: { parameters: ["pointer"], result: "pointer" },
  dbus_message_get_member: { parameters: ["pointer"], result: "pointer" },
  dbus_message_iter_init: { parameters: ["pointer", "pointer"], result: "u32" },
  dbus_message_iter_get_arg_type: { parameters: ["pointer"], result: "i32" },
  dbus_message_iter_get_basic: { parameters: ["pointer", "pointer"], result: "void" },
  dbus_message_iter_recurse: { parameters: ["pointer", "pointer"], result: "void" },
  dbus_message_iter_next: { parameters: ["pointer"], result: "u32" },
  dbus_message_iter_init_append: { parameters: ["pointer", "pointer"], result: "void" },
  dbus_message_iter_append_basic: { parameters: ["pointer", "i32", "pointer"], result: "u32" },
  dbus_message_iter_open_container: { parameters: ["pointer", "i32", "buffer", "pointer"], result: "u32" },
  dbus_message_iter_close_container: { parameters: ["pointer", "pointer"], result: "u32" },
}, "Install it (Debian, Ubuntu: libdbus-1-3).");

export const libatspi = library("libatspi.so.0", {
  atspi_get_a11y_bus: { parameters: [], result: "pointer", nonblocking: true },
}, "Install it (Debian, Ubuntu: libatspi2.0-0).");

export const MESSAGE = { reply: 2, error: 3, signal: 4 } as const;

/** Room for a `DBusMessageIter`, which takes 72 bytes. */
export const ITERATOR_BYTES = 80;
/** The specification allows 32 levels of arrays and 32 of structs. */
export const DEEPEST_VALUE = 65;
