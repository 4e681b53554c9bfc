/** Opens a session's desktop on first use. A named session keeps one holder for all its commands. */
import { Deadline } from "../core/deadline.ts";
import { AgentError } from "../core/errors.ts";
import type { SharedDesktop } from "../desktop/shared.ts";
import { withoutCredentials } from "../runtime/environment.ts";
import { Lazy } from "./lazy.ts";
import type { SessionOptions } from "./options.ts";

/** The first use waits for a connection that is being made ahead, so that attempt is cut short. */
const CONNECT_AHEAD_MS = 250;

/** The session that is using the desktop. */
export interface DesktopUser extends Pick<SessionOptions, "hotkeys" | "sight" | "onNotice"> {
  /** The variables that no program on the desktop may get. */
  hiddenEnv(): string[];
  stop(reason: string): void;
  waitForPerson(wait: () => Promise<void>): Promise<void>;
}

export class DesktopHolder {
  /** It must be set before the first use. */
  user!: DesktopUser;

  /** Gives the desktop that `connectAhead` has opened, unless that failed. */
  #ahead?: Promise<(() => SharedDesktop) | undefined>;

  readonly desktop = new Lazy(async () => await this.#takeAhead() ?? await this.#open());

  readonly #virtualDesktop = new Lazy(async () => {
    if (Deno.build.os !== "linux") {
      throw new AgentError({
        goal: "use --virtual",
        found: "only Linux has it",
        hint: "Leave it out.",
        code: "usage",
      });
    }
    const { startVirtualDesktop } = await import("../ffi/linux/virtual.ts");
    return await startVirtualDesktop(withoutCredentials(Deno.env.toObject(), this.user.hiddenEnv()));
  });

  constructor(readonly isVirtual = false) {}

  /** The environment of the desktop, without keys and secrets. */
  async env(): Promise<Record<string, string>> {
    const env = this.isVirtual ? (await this.#virtualDesktop.get()).env : Deno.env.toObject();
    return withoutCredentials(env, this.user.hiddenEnv());
  }

  /**
   * Connects before the first use, which then waits less. Only a real X11 desktop is connected to: Wayland may
   * ask the person, and the other desktops start processes. A failure is left for the first use to report.
   */
  connectAhead(signal: AbortSignal): void {
    if (this.isVirtual || Deno.build.os !== "linux" || Deno.env.get("WAYLAND_DISPLAY")) return;
    this.#ahead ??= this.#open().then(async (desktop) => {
      // The hotkeys and a person's input affect a run only from its first use of the desktop.
      const listeners = [...desktop.inputListeners];
      desktop.inputListeners.clear();
      await desktop.driver.windows(new Deadline(CONNECT_AHEAD_MS, signal)).catch(() => {});
      return () => {
        for (const listener of listeners) desktop.inputListeners.add(listener);
        return desktop;
      };
    }, () => undefined);
  }

  async #takeAhead(): Promise<SharedDesktop | undefined> {
    const ahead = this.#ahead;
    this.#ahead = undefined;
    return (await ahead)?.();
  }

  async #open(): Promise<SharedDesktop> {
    const [env, { openDesktop }] = await Promise.all([this.env(), import("../desktop/open.ts")]);
    return await openDesktop({
      env,
      stop: (reason) => this.user.stop(reason),
      onNotice: (line) => this.user.onNotice?.(line),
      waitForPerson: (wait) => this.user.waitForPerson(wait),
      hotkeys: this.user.hotkeys,
      vision: this.user.sight,
    });
  }

  async close(): Promise<void> {
    try {
      await (await this.#takeAhead())?.close();
      await this.desktop.close();
    } finally {
      await this.#virtualDesktop.close();
    }
  }
}
