/** The desktop portal, which asks the user, and gives a token with which it does not ask again. */
import { join } from "node:path";
import type { Deadline } from "../../core/deadline.ts";
import { AgentError } from "../../core/errors.ts";
import { dataFolder } from "../../core/folders.ts";
import { CALL } from "../atspi/constants.ts";
import { address, type Argument, BusError, type Connection, method } from "../dbus/connection.ts";
import { answeredBy, type Remote } from "./remote.ts";

type Options = Record<string, Argument>;
type Entries = [string, unknown][];

interface Service {
  iface: string;
  /** Completes "Cannot …". */
  goal: string;
  select: string;
  wanted: Options;
  /** The first version that can remember an answer. */
  remembers: number;
  file: string;
}

const NAME = "org.freedesktop.portal.Desktop";
const PATH = "/org/freedesktop/portal/desktop";
const PORTAL = address(NAME, PATH);
const KEYBOARD = 1;
const MONITOR = 1;
const UNTIL_REVOKED = 2;
const FILE_VERSION = 1;

/** Two sessions, so that a script which only types never gets to see the screen. */
const KEYS: Service = {
  iface: "org.freedesktop.portal.RemoteDesktop",
  goal: "send keys",
  select: "SelectDevices",
  wanted: { types: ["u", KEYBOARD] },
  remembers: 2,
  file: "portal-keyboard.json",
};
const SCREEN: Service = {
  iface: "org.freedesktop.portal.ScreenCast",
  goal: "capture the screen",
  select: "SelectSources",
  wanted: { types: ["u", MONITOR], multiple: ["b", true] },
  remembers: 4,
  file: "portal-screen.json",
};
const NOTIFY_KEYSYM = method(KEYS.iface, "NotifyKeyboardKeysym");

/** 0 where there is no portal, or one without that service. */
async function versionOf(deadline: Deadline, bus: Connection, { iface }: Service): Promise<number> {
  try {
    return (await bus.call<[number]>(deadline, PORTAL, CALL.get, ["s", iface], ["s", "version"]))[0];
  } catch (error) {
    if (!(error instanceof BusError)) throw error;
    return 0;
  }
}

/** A token that is missing or unreadable costs only a question. The portal refuses one that is no UUID. */
function storedToken({ file }: Service): Options {
  try {
    const { version, token } = JSON.parse(Deno.readTextFileSync(join(dataFolder(), file)).trim());
    const usable = version === FILE_VERSION && /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(token);
    return usable ? { restore_token: ["s", token] } : {};
  } catch {
    return {};
  }
}

function storeToken({ file }: Service, token: unknown): void {
  Deno.mkdirSync(dataFolder(), { recursive: true, mode: 0o700 });
  Deno.writeTextFileSync(join(dataFolder(), file), JSON.stringify({ version: FILE_VERSION, token }), {
    mode: 0o600,
  });
}

function refused({ goal }: Service): AgentError {
  return new AgentError({
    goal,
    found: "the desktop's question was not answered with yes",
    hint: "Run again, and allow it.",
    code: "denied",
  });
}

/** Gives the session's path, and what `Start` answered. */
async function start(
  deadline: Deadline,
  bus: Connection,
  service: Service,
): Promise<[string, Map<string, unknown>]> {
  async function request(
    member: string,
    args: Argument[],
    options: Options = {},
  ): Promise<Map<string, unknown>> {
    const all: Argument = ["a{sv}", { ...options, handle_token: ["s", member] }];
    const [response, results] = await answeredBy<[number, Entries]>(
      deadline,
      bus,
      { from: NAME, member: "Response" },
      async () =>
        (await bus.call<[string]>(deadline, PORTAL, method(service.iface, member), ...args, all))[0],
    );
    if (response !== 0) throw refused(service);
    return new Map(results);
  }
  const remembers = await versionOf(deadline, bus, service) >= service.remembers;
  const created = await request("CreateSession", [], { session_handle_token: ["s", "deskhand"] });
  const session = created.get("session_handle") as string;
  await request(service.select, [["o", session]], {
    ...service.wanted,
    ...remembers && { persist_mode: ["u", UNTIL_REVOKED], ...storedToken(service) },
  });
  const results = await request("Start", [["o", session], ["s", ""]]);
  // A token is good for one start.
  if (results.has("restore_token")) storeToken(service, results.get("restore_token"));
  return [session, results];
}

/** The portal, if it has the service that is needed. */
export async function findPortal(
  deadline: Deadline,
  bus: Connection,
  need: "keyboard" | "screen",
): Promise<Remote | undefined> {
  const service = need === "keyboard" ? KEYS : SCREEN;
  const version = await versionOf(deadline, bus, service);
  return !version ? undefined : {
    name: `the desktop portal, which asks ${version >= service.remembers ? "once" : "in every run"}`,

    async keyboard(deadline, bus) {
      const [session, results] = await start(deadline, bus, KEYS);
      if (!(Number(results.get("devices")) & KEYBOARD)) throw refused(KEYS);
      return (later, keysym, down) =>
        bus.call(later, PORTAL, NOTIFY_KEYSYM, ["o", session], ["a{sv}", {}], ["i", keysym], ["u", +down]);
    },

    async screen(deadline, bus, screen) {
      const [, results] = await start(deadline, bus, SCREEN);
      return (results.get("streams") as [number, Entries][]).map(([node, entries]) => {
        const {
          position: [x, y] = [screen.x, screen.y],
          size: [width, height] = [screen.width, screen.height],
        } = Object.fromEntries(entries) as Record<string, number[] | undefined>;
        return { node, area: { x, y, width, height } };
      });
    },
  };
}
