/** A running program, and its own log of what it received. */
import { fileURLToPath } from "node:url";
import { waitUntil } from "../../test/support/processes.ts";
import type { AppName, Logged } from "./workload.ts";

export function soakPath(path: string): string {
  return fileURLToPath(new URL(path, import.meta.url));
}

export class Target {
  readonly #log: string;
  readonly #child: Deno.ChildProcess;
  #bytesRead = 0;
  /** The log entries that have been read and not yet taken. */
  readonly #pending: Logged[] = [];

  private constructor(readonly app: AppName, env: Record<string, string>) {
    this.#log = Deno.makeTempFileSync({ dir: env.XDG_RUNTIME_DIR });
    this.#child = new Deno.Command(soakPath(`programs/${app}`), {
      env: { ...env, TASK_LOG: this.#log },
      clearEnv: true,
      stdout: "null",
      stderr: "null",
    }).spawn();
  }

  static async start(app: AppName, env: Record<string, string>): Promise<Target> {
    const target = new Target(app, env);
    await waitUntil(`start ${app}`, () => target.waiting > 0);
    target.take();
    return target;
  }

  /** Reads the new lines of the log, and returns how many entries are waiting to be taken. */
  get waiting(): number {
    const bytes = Deno.readFileSync(this.#log);
    const end = bytes.lastIndexOf(10) + 1;
    const lines = new TextDecoder().decode(bytes.subarray(this.#bytesRead, end)).split("\n").slice(0, -1);
    this.#bytesRead = end;
    this.#pending.push(...lines.map((line) => [this.app, ...JSON.parse(line)] as Logged));
    return this.#pending.length;
  }

  take(): Logged[] {
    return this.#pending.splice(0, this.waiting);
  }

  async kill(): Promise<void> {
    await Promise.try(() => this.#child.kill("SIGKILL")).catch(() => {});
    await this.#child.status;
  }
}
