/**
 * A session of GNOME's remote control. Starting a session may prompt the user, who may take longer than the
 * deadline of any one call.
 */
import { Deadline } from "../../core/deadline.ts";
import { AgentError, hasCode } from "../../core/errors.ts";
import { connectSessionBus } from "../dbus/buses.ts";
import { BusError, type Connection, DAEMON, method } from "../dbus/connection.ts";
import { mutter, REMOTE_DESKTOP } from "./mutter.ts";
import { findPortal } from "./portal.ts";
import type { Remote } from "./remote.ts";

const HAS_OWNER = method("org.freedesktop.DBus", "NameHasOwner");
const PROMPT_TIMEOUT_MS = 600_000;

export class RemoteSession<T> {
  #started?: Promise<T>;
  #ended = new AbortController();

  constructor(
    private readonly env: Record<string, string>,
    private readonly need: "keyboard" | "screen",
    private readonly start: (deadline: Deadline, bus: Connection, remote: Remote) => Promise<T>,
  ) {}

  /** Returns the name of the service that would provide the session, without starting a session. */
  async providerName(deadline: Deadline): Promise<string> {
    const bus = await connectSessionBus(deadline, this.env);
    try {
      const remote = await this.#findRemote(deadline, bus);
      return remote.name;
    } finally {
      bus?.close();
    }
  }

  /**
   * Returns the session, and starts it if necessary. The prompt stays open past the call's deadline, and a
   * refusal holds for the rest of the run.
   */
  async get(deadline: Deadline): Promise<T> {
    this.#started ??= this.#start();
    const started = await deadline.race(this.#started);
    if (started) return started;
    throw new AgentError({
      goal: `use the ${this.need}`,
      found: "the desktop is asking whether to allow it",
      hint: "Answer its dialog, and try again.",
      code: "timeout",
    });
  }

  /** Ends the session. The next `get` starts a new one. */
  close(): void {
    this.#ended.abort(new AgentError({ goal: `use the ${this.need}`, found: "its session was closed" }));
    this.#ended = new AbortController();
    this.#started = undefined;
  }

  async #start(): Promise<T> {
    const deadline = new Deadline(PROMPT_TIMEOUT_MS, this.#ended.signal);
    let bus: Connection | undefined;
    try {
      bus = await connectSessionBus(deadline, this.env);
      deadline.signal.addEventListener("abort", () => bus?.close());
      const remote = await this.#findRemote(deadline, bus);
      return await this.start(deadline, bus!, remote);
    } catch (error) {
      bus?.close();
      if (!hasCode(error, "denied") && !deadline.signal.aborted) this.#started = undefined;
      if (!(error instanceof BusError)) throw error;
      throw new AgentError({
        goal: `use the ${this.need}`,
        found: `the desktop says "${error.message}"`,
        hint: "Unlock it if it is locked.",
      });
    }
  }

  /** Prefers the portal, so that its prompt is never bypassed by going to Mutter directly. */
  async #findRemote(deadline: Deadline, bus: Connection | undefined): Promise<Remote> {
    if (bus) {
      const portal = await findPortal(deadline, bus, this.need);
      if (portal) return portal;
      const [hasMutter] = await bus.call<[boolean]>(deadline, DAEMON, HAS_OWNER, ["s", REMOTE_DESKTOP]);
      if (hasMutter) return mutter;
    }
    throw new AgentError({
      goal: `use the ${this.need}`,
      found: "this desktop offers no way to",
      hint: "Install its portal (such as xdg-desktop-portal-gnome), use an X11 session, or pass --virtual.",
    });
  }
}
