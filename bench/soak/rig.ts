/** A virtual desktop with the programs on it, and `agent serve` behind a real MCP client. */
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { isDeepStrictEqual } from "node:util";
import { messageOf } from "../../core/errors.ts";
import { startVirtualDesktop, type VirtualDesktop } from "../../ffi/linux/virtual.ts";
import { FORMS } from "../../test/support/cli.ts";
import { waitUntil } from "../../test/support/processes.ts";
import { soakPath, Target } from "./target.ts";
import { type AppName, APPS, type Call, type Logged } from "./workload.ts";

/** The source is started through its `#!` line, so that it gets the flags on that line. */
export const AGENT = FORMS.binary ?? [soakPath("../../cli.ts")];
const CALL_TIMEOUT_MS = 120_000;
const GRANTS = ["--allow-app", "--allow-screen", "--allow-plugin=soak", "--yes"];

export interface Answer {
  failed: boolean;
  text: string;
}

export class Rig implements AsyncDisposable {
  readonly env: Record<string, string>;
  readonly targets = new Map<AppName, Target>();
  /** The process id of `agent`. */
  pid = 0;
  /** The number of actions that the running `agent` has reported as made. */
  actionCount = 0;
  #client?: Client;

  private constructor(private readonly desktop: VirtualDesktop) {
    const { env } = desktop;
    this.env = { ...env, AGENT_HOME: `${env.XDG_RUNTIME_DIR}/agent`, PYTHONDONTWRITEBYTECODE: "1" };
  }

  /** If this fails, the desktop ends when this process does. */
  static async open(timeoutMs: number): Promise<Rig> {
    const rig = new Rig(await startVirtualDesktop());
    await rig.run(...AGENT, "plugin", "install", soakPath("plugin"), "--yes");
    await rig.serve(timeoutMs);
    await rig.startTargets();
    return rig;
  }

  async serve(timeoutMs: number): Promise<void> {
    await this.#client?.close();
    const [command, ...args] = [...AGENT, "serve", ...GRANTS, `--timeout=${timeoutMs}`];
    const transport = new StdioClientTransport({ command, args, env: this.env, stderr: "ignore" });
    this.#client = new Client({ name: "soak", version: "1" });
    await this.#client.connect(transport);
    this.pid = transport.pid!;
    this.actionCount = 0;
  }

  /** Starts fresh programs in place of any that are running. */
  async startTargets(): Promise<void> {
    await Promise.all(APPS.map(async (app) => {
      await this.targets.get(app)?.kill();
      this.targets.set(app, await Target.start(app, this.env));
    }));
    for (const app of APPS) {
      const args = { app, role: "button", name: "F", timeout: CALL_TIMEOUT_MS / 4 };
      await this.callAndCheck({ tool: "gui_wait", args, actions: 0, logs: [] });
    }
  }

  /** Runs a program on this desktop, and returns its output. */
  async run(...[program, ...args]: string[]): Promise<string> {
    const command = new Deno.Command(program, { args, env: this.env, clearEnv: true });
    const { success, stdout, stderr } = await command.output();
    if (!success) throw new Error(`Cannot run ${program}: ${new TextDecoder().decode(stderr)}`);
    return new TextDecoder().decode(stdout);
  }

  async call({ tool, args, actions }: Call): Promise<Answer> {
    try {
      const result = await this.#client!.callTool({ name: tool, arguments: args }, {
        timeout: CALL_TIMEOUT_MS,
      });
      if (!result.isError) this.actionCount += actions;
      const text = result.content.map((piece) => piece.type === "text" ? piece.text : "").join("");
      return { failed: !!result.isError, text };
    } catch (error) {
      return { failed: true, text: messageOf(error) };
    }
  }

  /** Throws unless the call succeeds, and the programs log just what it should cause. */
  async callAndCheck(call: Call): Promise<void> {
    const { failed, text } = await this.call(call);
    if (failed || call.expectedText?.test(text) === false) {
      throw new Error(`${describe(call)} answered: ${text}`);
    }
    await this.checkLogs(call);
  }

  /**
   * Throws unless the programs logged what the call should cause. With `partly`, the last entries may be
   * missing.
   */
  async checkLogs(call: Call, { partly = false } = {}): Promise<void> {
    for (const [app, target] of this.targets) {
      const expected = call.logs.filter(([to]) => to === app);
      if (!partly) await waitUntil("receive", () => target.waiting >= expected.length).catch(() => {});
      const actual = target.take();
      const length = partly ? actual.length : Math.max(actual.length, expected.length);
      const mismatch = Array.from({ length }).findIndex((_, n) => !isDeepStrictEqual(actual[n], expected[n]));
      if (mismatch < 0) continue;
      const show = (logged?: Logged): string => JSON.stringify(logged?.slice(1)) ?? "nothing";
      throw new Error(
        `after ${describe(call)}, ${app} logged ${show(actual[mismatch])} for ${show(expected[mismatch])}`,
      );
    }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.#client?.close();
    await Promise.all(this.targets.values().map((target) => target.kill()));
    await this.desktop.close();
  }
}

export function describe({ tool, args }: Call): string {
  return `${tool} ${JSON.stringify(args).slice(0, 120)}`;
}
