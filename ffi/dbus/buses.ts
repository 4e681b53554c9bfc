/** Finds the accessibility bus of a desktop. */
import type { Deadline } from "../../core/deadline.ts";
import { AgentError } from "../../core/errors.ts";
import { address, BusError, Connection, method } from "./connection.ts";
import { libatspi } from "./symbols.ts";

const LAUNCHER = address("org.a11y.Bus", "/org/a11y/bus");
const GET_ADDRESS = method("org.a11y.Bus", "GetAddress");
const SET = method("org.freedesktop.DBus.Properties", "Set");
const PEER = "the accessibility bus";

export async function connectSessionBus(
  deadline: Deadline,
  env: Record<string, string>,
): Promise<Connection | undefined> {
  const location = env.DBUS_SESSION_BUS_ADDRESS ??
    (env.XDG_RUNTIME_DIR && `unix:path=${env.XDG_RUNTIME_DIR}/bus`);
  return location ? await Connection.openBus(deadline, location, "the session bus") : undefined;
}

/**
 * Asks the session bus, which starts the accessibility bus if need be, and switches accessibility on.
 * `ScreenReaderEnabled` stays as it is, since it starts speech.
 */
export async function findAccessibilityBus(
  deadline: Deadline,
  env: Record<string, string>,
): Promise<string | undefined> {
  const session = await connectSessionBus(deadline, env);
  try {
    const replies = session && await Promise.all([
      session.call<[string]>(deadline, LAUNCHER, GET_ADDRESS),
      session.call(deadline, LAUNCHER, SET, ["s", "org.a11y.Status"], ["s", "IsEnabled"], ["v", ["b", true]]),
    ]);
    return replies?.[0][0];
  } catch (error) {
    if (!(error instanceof BusError)) throw error;
  } finally {
    session?.close();
  }
}

/** libatspi keeps one connection for the whole process, which only one owner on one thread may read. */
let sharedConnection: Connection | undefined;

/** Without a session bus, as under `ssh` or `sudo`, libatspi finds the bus through the X display. */
async function connectByDisplay(deadline: Deadline): Promise<Connection | undefined> {
  if (sharedConnection?.open || "WorkerGlobalScope" in globalThis) return undefined;
  const pointer = await deadline.race(libatspi().atspi_get_a11y_bus());
  return pointer ? sharedConnection = new Connection(pointer, PEER) : undefined;
}

/** `advertised` says whether this process's own X display names a bus; if not, libatspi would start a new one. */
export async function connectAccessibilityBus(
  deadline: Deadline,
  env: Record<string, string>,
  advertised: () => boolean,
): Promise<Connection> {
  const location = env.AT_SPI_BUS_ADDRESS || await findAccessibilityBus(deadline, env);
  const bus = location
    ? await Connection.openBus(deadline, location, PEER)
    : advertised() && await connectByDisplay(deadline);
  if (bus) return bus;
  throw new AgentError(
    "Cannot reach the accessibility bus: " +
      (location ? "nothing listens at its address." : "no session bus offers one.") +
      " Run this inside your desktop session (DBUS_SESSION_BUS_ADDRESS names it) with at-spi2-core installed," +
      " or pass --virtual.",
  );
}
