/** A running program, and its own log of what it received. */
import { fileURLToPath } from "node:url";
import { waitUntil } from "../../test/support/processes.ts";
import type { AppName, Logged } from "./work.ts";

export function beside(path: string): string {
  return fileURLToPath(new URL(path, import.meta.url));
}

export class Target {
  readonly #log: string;
  readonly #child: Deno.ChildProcess;
  #read = 0;
  /** What it has logged, and nobody has taken yet. */
  readonly #fresh: Logged[] = [];

  private constructor(readonly app: AppName, env: Record<string, string>) {
    this.#log = Deno.makeTempFileSync({ dir: env.XDG_RUNTIME_DIR });
    this.#child = new Deno.Command(beside(`programs/${app}`), {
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

  get waiting(): number {
    const bytes = Deno.readFileSync(this.#log);
    const end = bytes.lastIndexOf(10) + 1;
    const lines = new TextDecoder().decode(bytes.subarray(this.#read, end)).split("\n").slice(0, -1);
    this.#read = end;
    return this.#fresh.push(...lines.map((line) => [this.app, ...JSON.parse(line)] as Logged));
  }

  take(): Logged[] {
    return this.#fresh.splice(0, this.waiting);
  }

  async kill(): Promise<void> {
    await Promise.try(() => this.#child.kill("SIGKILL")).catch(() => {});
    await this.#child.status;
  }
}
