/** A session of GNOME's remote control. Starting it may ask the user, who is slower than any one call. */
import { byDeadline, type Context, contextFor } from "../../core/deadline.ts";
import { AgentError, hasCode } from "../../core/errors.ts";
import { connectSessionBus } from "../dbus/buses.ts";
import { BusError, type Connection, DAEMON, method } from "../dbus/connection.ts";
import { mutter, REMOTE_DESKTOP } from "./mutter.ts";
import { findPortal } from "./portal.ts";
import type { Remote } from "./remote.ts";

const HAS_OWNER = method("org.freedesktop.DBus", "NameHasOwner");
const QUESTION_MS = 600_000;

export class Consent<T> {
  #started?: Promise<T>;
  #ended = new AbortController();

  constructor(
    private readonly env: Record<string, string>,
    private readonly need: "keyboard" | "screen",
    private readonly start: (context: Context, bus: Connection, remote: Remote) => Promise<T>,
  ) {}

  /** Who would be asked. This starts no session. */
  async provider(context: Context): Promise<string> {
    const bus = await connectSessionBus(context, this.env);
    return await this.#find(context, bus).then(({ name }) => name).finally(() => bus?.close());
  }

  /** The question stays open past the call's deadline, and a no holds for the rest of the run. */
  async get(context: Context): Promise<T> {
    const started = await byDeadline(context, this.#started ??= this.#start());
    if (started) return started;
    throw new AgentError(
      `Cannot use the ${this.need}: the desktop is asking whether to allow it. Answer its dialog, and try again.`,
      "timeout",
    );
  }

  /** Ends the session. The next `get` starts a new one. */
  close(): void {
    this.#ended.abort(new AgentError(`Cannot use the ${this.need}: its session was closed.`));
    this.#ended = new AbortController();
    this.#started = undefined;
  }

  async #start(): Promise<T> {
    const context = contextFor(QUESTION_MS, this.#ended.signal);
    let bus: Connection | undefined;
    try {
      bus = await connectSessionBus(context, this.env);
      context.signal.addEventListener("abort", () => bus?.close());
      const remote = await this.#find(context, bus);
      return await this.start(context, bus!, remote);
    } catch (error) {
      bus?.close();
      if (!hasCode(error, "denied") && !context.signal.aborted) this.#started = undefined;
      if (!(error instanceof BusError)) throw error;
      throw new AgentError(
        `Cannot use the ${this.need}: the desktop says "${error.message}". Unlock it if it is locked.`,
      );
    }
  }

  /** Where there is a portal, its question is never got around by going to Mutter. */
  async #find(context: Context, bus: Connection | undefined): Promise<Remote> {
    const portal = bus && await findPortal(context, bus, this.need);
    if (portal) return portal;
    if ((await bus?.call<[boolean]>(context, DAEMON, HAS_OWNER, ["s", REMOTE_DESKTOP]))?.[0]) return mutter;
    throw new AgentError(
      `Cannot use the ${this.need}: this desktop offers no way to. ` +
        "Install its portal (such as xdg-desktop-portal-gnome), use an X11 session, or pass --virtual.",
    );
  }
}
