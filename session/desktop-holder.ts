/** Opens a session's desktop on first use. A named session keeps one holder for all its commands. */
import { AgentError } from "../core/errors.ts";
import type { SharedDesktop } from "../desktop/shared.ts";
import { withoutCredentials } from "../runtime/environment.ts";
import { Lazy } from "./lazy.ts";
import type { SessionOptions } from "./options.ts";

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

  readonly desktop = new Lazy(async (): Promise<SharedDesktop> => {
    const [env, { openDesktop }] = await Promise.all([this.env(), import("../desktop/open.ts")]);
    return await openDesktop({
      env,
      stop: (reason) => this.user.stop(reason),
      onNotice: (line) => this.user.onNotice?.(line),
      waitForPerson: (wait) => this.user.waitForPerson(wait),
      hotkeys: this.user.hotkeys,
      vision: this.user.sight,
    });
  });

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

  async close(): Promise<void> {
    try {
      await this.desktop.close();
    } finally {
      await this.#virtualDesktop.close();
    }
  }
}
