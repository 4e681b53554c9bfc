/** Moves values between JavaScript and the body of a D-Bus message. */
import { DEEPEST_VALUE, ITERATOR_BYTES, libdbus } from "./dbus-symbols.ts";
import { cString } from "../library.ts";

/** A type code and its value. A variant holds another argument. */
export type Argument =
  | ["s" | "o", string]
  | ["i" | "u" | "d", number]
  | ["b", boolean]
  | ["v", Argument]
  | ["a{sv}", Record<string, Argument>];

const DICTIONARY_ENTRY = "e".charCodeAt(0);

const iteratorMemory = new Uint8Array(ITERATOR_BYTES * (DEEPEST_VALUE + 1));
const iterators = Array.from(
  { length: DEEPEST_VALUE + 1 },
  (_, depth) => Deno.UnsafePointer.of(iteratorMemory.subarray(depth * ITERATOR_BYTES)),
);
const cell = new DataView(new ArrayBuffer(8));
const cellPointer = Deno.UnsafePointer.of(cell.buffer)!;
const cellView = new Deno.UnsafePointerView(cellPointer);

function append(depth: number, [type, value]: Argument): void {
  const dbus = libdbus();
  const code = type.charCodeAt(0);
  if (type === "v") {
    dbus.dbus_message_iter_open_container(iterators[depth], code, cString(value[0]), iterators[depth + 1]);
    append(depth + 1, value);
    dbus.dbus_message_iter_close_container(iterators[depth], iterators[depth + 1]);
    return;
  }
  if (type === "a{sv}") {
    const [outer, array, entry] = iterators.slice(depth);
    dbus.dbus_message_iter_open_container(outer, code, cString("{sv}"), array);
    for (const [key, inner] of Object.entries(value)) {
      dbus.dbus_message_iter_open_container(array, DICTIONARY_ENTRY, null, entry);
      append(depth + 2, ["s", key]);
      append(depth + 2, ["v", inner]);
      dbus.dbus_message_iter_close_container(array, entry);
    }
    dbus.dbus_message_iter_close_container(outer, array);
    return;
  }
  const text = type === "s" || type === "o" ? cString(value) : undefined;
  if (text) cell.setBigUint64(0, Deno.UnsafePointer.value(Deno.UnsafePointer.of(text)), true);
  else if (type === "d") cell.setFloat64(0, value, true);
  else cell.setInt32(0, Number(value), true);
  dbus.dbus_message_iter_append_basic(iterators[depth], code, cellPointer);
}

export function writeBody(message: Deno.PointerValue, args: readonly Argument[]): void {
  libdbus().dbus_message_iter_init_append(message, iterators[0]);
  for (const argument of args) append(0, argument);
}

function readAll(dbus: ReturnType<typeof libdbus>, depth: number): unknown[] {
  const iterator = iterators[depth];
  const values: unknown[] = [];
  for (
    let code;
    (code = dbus.dbus_message_iter_get_arg_type(iterator));
    dbus.dbus_message_iter_next(iterator)
  ) {
    const type = String.fromCharCode(code);
    if (type === "a" || type === "r" || type === "e" || type === "v") {
      dbus.dbus_message_iter_recurse(iterator, iterators[depth + 1]);
      const inner = readAll(dbus, depth + 1);
      values.push(type === "v" ? inner[0] : inner);
    } else if (type === "h") {
      values.push(undefined); // Reading a descriptor would open a copy of it.
    } else {
      dbus.dbus_message_iter_get_basic(iterator, cellPointer);
      values.push(readCell(type));
    }
  }
  return values;
}

function readCell(type: string): unknown {
  switch (type) {
    case "s":
    case "o":
    case "g":
      return Deno.UnsafePointerView.getCString(cellView.getPointer()!);
    case "i":
      return cell.getInt32(0, true);
    case "u":
      return cell.getUint32(0, true);
    case "b":
      return cell.getUint32(0, true) !== 0;
    case "d":
      return cell.getFloat64(0, true);
    case "n":
      return cell.getInt16(0, true);
    case "q":
      return cell.getUint16(0, true);
    case "y":
      return cell.getUint8(0);
    default:
      return Number(cell.getBigInt64(0, true));
  }
}

/** Arrays, structs and dictionary entries all become arrays; a variant becomes what it holds. */
export function readBody(message: Deno.PointerValue): unknown[] {
  const dbus = libdbus();
  return dbus.dbus_message_iter_init(message, iterators[0]) ? readAll(dbus, 0) : [];
}
