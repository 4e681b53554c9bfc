/**
 * Remote control through the desktop portal. The portal prompts the user, and returns a token that avoids the
 * prompt the next time.
 */
import { join } from "node:path";
import type { Deadline } from "../../core/deadline.ts";
import { AgentError } from "../../core/errors.ts";
import { dataFolder } from "../../core/folders.ts";
import { CALL } from "../atspi/constants.ts";
import { address, type Argument, BusError, type Connection, method } from "../dbus/connection.ts";
import { callAndAwaitSignal, type Remote } from "./remote.ts";

type Options = Record<string, Argument>;
type Entries = [string, unknown][];

interface Service {
  iface: string;
  /** Completes "Cannot …". */
  goal: string;
  select: string;
  selectOptions: Options;
  /** The first version of the service that can remember the user's answer. */
  minPersistVersion: number;
  tokenFile: string;
}

const NAME = "org.freedesktop.portal.Desktop";
const PATH = "/org/freedesktop/portal/desktop";
const PORTAL = address(NAME, PATH);
const KEYBOARD = 1;
const MONITOR = 1;
const UNTIL_REVOKED = 2;
const FILE_VERSION = 1;

/** Keyboard and screen are separate sessions, so that a script which only types gets no access to the screen. */
const KEYS: Service = {
  iface: "org.freedesktop.portal.RemoteDesktop",
  goal: "send keys",
  select: "SelectDevices",
  selectOptions: { types: ["u", KEYBOARD] },
  minPersistVersion: 2,
  tokenFile: "portal-keyboard.json",
};
const SCREEN: Service = {
  iface: "org.freedesktop.portal.ScreenCast",
  goal: "capture the screen",
  select: "SelectSources",
  selectOptions: { types: ["u", MONITOR], multiple: ["b", true] },
  minPersistVersion: 4,
  tokenFile: "portal-screen.json",
};
const NOTIFY_KEYSYM = method(KEYS.iface, "NotifyKeyboardKeysym");

/** Returns the version of a service, or 0 if there is no portal or the portal lacks the service. */
async function versionOf(deadline: Deadline, bus: Connection, { iface }: Service): Promise<number> {
  try {
    return (await bus.call<[number]>(deadline, PORTAL, CALL.get, ["s", iface], ["s", "version"]))[0];
  } catch (error) {
    if (!(error instanceof BusError)) throw error;
    return 0;
  }
}

/**
 * Returns the stored token as an option. A missing or unreadable token only causes a new prompt. A token that
 * is not a UUID is left out, because the portal would refuse it.
 */
function storedToken({ tokenFile }: Service): Options {
  try {
    const { version, token } = JSON.parse(Deno.readTextFileSync(join(dataFolder(), tokenFile)).trim());
    const usable = version === FILE_VERSION && /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(token);
    return usable ? { restore_token: ["s", token] } : {};
  } catch {
    return {};
  }
}

function storeToken({ tokenFile }: Service, token: unknown): void {
  Deno.mkdirSync(dataFolder(), { recursive: true, mode: 0o700 });
  Deno.writeTextFileSync(join(dataFolder(), tokenFile), JSON.stringify({ version: FILE_VERSION, token }), {
    mode: 0o600,
  });
}

function deniedError({ goal }: Service): AgentError {
  return new AgentError({
    goal,
    found: "the desktop's question was not answered with yes",
    hint: "Run again, and allow it.",
    code: "denied",
  });
}

/** Starts a session, and returns its path and the results of `Start`. */
async function startSession(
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
    const [response, results] = await callAndAwaitSignal<[number, Entries]>(
      deadline,
      bus,
      { from: NAME, member: "Response" },
      async () =>
        (await bus.call<[string]>(deadline, PORTAL, method(service.iface, member), ...args, all))[0],
    );
    if (response !== 0) throw deniedError(service);
    return new Map(results);
  }
  const canPersist = await versionOf(deadline, bus, service) >= service.minPersistVersion;
  const created = await request("CreateSession", [], { session_handle_token: ["s", "deskhand"] });
  const session = created.get("session_handle") as string;
  const persistence: Options = canPersist
    ? { persist_mode: ["u", UNTIL_REVOKED], ...storedToken(service) }
    : {};
  await request(service.select, [["o", session]], { ...service.selectOptions, ...persistence });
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
  if (!version) return undefined;
  return {
    name: `the desktop portal, which asks ${version >= service.minPersistVersion ? "once" : "in every run"}`,

    async keyboard(deadline, bus) {
      const [session, results] = await startSession(deadline, bus, KEYS);
      if (!(Number(results.get("devices")) & KEYBOARD)) throw deniedError(KEYS);
      return (later, keysym, down) =>
        bus.call(later, PORTAL, NOTIFY_KEYSYM, ["o", session], ["a{sv}", {}], ["i", keysym], ["u", +down]);
    },

    async screen(deadline, bus, screen) {
      const [, results] = await startSession(deadline, bus, SCREEN);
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
