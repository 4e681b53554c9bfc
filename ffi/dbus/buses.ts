/** Finds and connects to the session bus and the accessibility bus of a desktop. */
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
  const defaultLocation = env.XDG_RUNTIME_DIR ? `unix:path=${env.XDG_RUNTIME_DIR}/bus` : undefined;
  const location = env.DBUS_SESSION_BUS_ADDRESS ?? defaultLocation;
  return location ? await Connection.openBus(deadline, location, "the session bus") : undefined;
}

/**
 * Gets the address of the accessibility bus from the session bus, which starts it if necessary, and switches
 * accessibility on. `ScreenReaderEnabled` is left alone, because it starts speech.
 */
export async function findAccessibilityBus(
  deadline: Deadline,
  env: Record<string, string>,
): Promise<string | undefined> {
  const session = await connectSessionBus(deadline, env);
  if (!session) return undefined;
  try {
    const [[location]] = await Promise.all([
      session.call<[string]>(deadline, LAUNCHER, GET_ADDRESS),
      session.call(deadline, LAUNCHER, SET, ["s", "org.a11y.Status"], ["s", "IsEnabled"], ["v", ["b", true]]),
    ]);
    return location;
  } catch (error) {
    if (!(error instanceof BusError)) throw error;
    return undefined;
  } finally {
    session.close();
  }
}

/** libatspi keeps one connection for the whole process, which only one owner on one thread may read. */
let sharedConnection: Connection | undefined;

/** Without a session bus, as under `ssh` or `sudo`, libatspi finds the bus through the X display. */
async function connectByDisplay(deadline: Deadline): Promise<Connection | undefined> {
  if (sharedConnection?.open || "WorkerGlobalScope" in globalThis) return undefined;
  const pointer = await deadline.race(libatspi().atspi_get_a11y_bus());
  if (!pointer) return undefined;
  sharedConnection = new Connection(pointer, PEER);
  return sharedConnection;
}

/**
 * `displayHasBus` tells whether this process's own X display names an accessibility bus. If the display names
 * none, libatspi must not be used, because it would start a new bus.
 */
export async function connectAccessibilityBus(
  deadline: Deadline,
  env: Record<string, string>,
  displayHasBus: () => boolean,
): Promise<Connection> {
  const location = env.AT_SPI_BUS_ADDRESS || await findAccessibilityBus(deadline, env);
  let bus: Connection | undefined;
  if (location) bus = await Connection.openBus(deadline, location, PEER);
  else if (displayHasBus()) bus = await connectByDisplay(deadline);
  if (bus) return bus;
  throw new AgentError({
    goal: "reach the accessibility bus",
    found: location ? "nothing listens at its address" : "no session bus offers one",
    hint:
      "Run this inside your desktop session (DBUS_SESSION_BUS_ADDRESS names it) with at-spi2-core installed," +
      " or pass --virtual.",
  });
}
