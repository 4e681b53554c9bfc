/** A virtual desktop with the programs on it, and `agent serve` behind a real MCP client. */
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { isDeepStrictEqual } from "node:util";
import { messageOf } from "../../core/errors.ts";
import { startVirtualDesktop, type VirtualDesktop } from "../../ffi/linux/virtual.ts";
import { FORMS } from "../../test/support/cli.ts";
import { waitUntil } from "../../test/support/processes.ts";
import { beside, Target } from "./target.ts";
import { type AppName, APPS, type Call, type Logged } from "./work.ts";

/** The source is started by its first line, for the flags that are there. */
export const AGENT = FORMS.binary ?? [beside("../../cli.ts")];
const CALL_MS = 120_000;
const GRANTS = ["--allow-app", "--allow-screen", "--allow-plugin=soak", "--yes"];

export interface Answer {
  failed: boolean;
  text: string;
}

export class Rig implements AsyncDisposable {
  readonly env: Record<string, string>;
  readonly targets = new Map<AppName, Target>();
  /** Of `agent`. */
  pid = 0;
  /** The actions that the present `agent` has reported as made. */
  made = 0;
  #client?: Client;

  private constructor(private readonly desktop: VirtualDesktop) {
    // As in a user's session, the session bus alone says where the accessibility bus is.
    const { AT_SPI_BUS_ADDRESS: _, ...env } = desktop.env;
    this.env = { ...env, AGENT_HOME: `${env.XDG_RUNTIME_DIR}/agent`, PYTHONDONTWRITEBYTECODE: "1" };
  }

  /** If this fails, the desktop ends with our process. */
  static async open(timeoutMs: number): Promise<Rig> {
    const rig = new Rig(await startVirtualDesktop());
    await rig.run(...AGENT, "plugin", "install", beside("plugin"), "--yes");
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
    [this.pid, this.made] = [transport.pid!, 0];
  }

  /** Fresh programs, in place of any that run. */
  async startTargets(): Promise<void> {
    await Promise.all(APPS.map(async (app) => {
      await this.targets.get(app)?.kill();
      this.targets.set(app, await Target.start(app, this.env));
    }));
    for (const app of APPS) {
      const args = { app, role: "button", name: "F", timeout: CALL_MS / 4 };
      await this.demand({ tool: "gui_wait", args, actions: 0, logs: [] });
    }
  }

  /** The output of a program that is run on this desktop. */
  async run(...[program, ...args]: string[]): Promise<string> {
    const command = new Deno.Command(program, { args, env: this.env, clearEnv: true });
    const { success, stdout, stderr } = await command.output();
    if (!success) throw new Error(`Cannot run ${program}: ${new TextDecoder().decode(stderr)}`);
    return new TextDecoder().decode(stdout);
  }

  async ask({ tool, args, actions }: Call): Promise<Answer> {
    try {
      const result = await this.#client!.callTool({ name: tool, arguments: args }, { timeout: CALL_MS });
      if (!result.isError) this.made += actions;
      const text = result.content.map((piece) => piece.type === "text" ? piece.text : "").join("");
      return { failed: !!result.isError, text };
    } catch (error) {
      return { failed: true, text: messageOf(error) };
    }
  }

  /** Throws unless the call succeeds, and the programs log just what it should cause. */
  async demand(call: Call): Promise<void> {
    const { failed, text } = await this.ask(call);
    if (failed || call.says?.test(text) === false) throw new Error(`${describe(call)} answered: ${text}`);
    await this.received(call);
  }

  /** With `partly`, the end of what the call should cause may be missing. */
  async received(call: Call, { partly = false } = {}): Promise<void> {
    for (const [app, target] of this.targets) {
      const due = call.logs.filter(([to]) => to === app);
      if (!partly) await waitUntil("receive", () => target.waiting >= due.length).catch(() => {});
      const got = target.take();
      const length = partly ? got.length : Math.max(got.length, due.length);
      const at = Array.from({ length }).findIndex((_, n) => !isDeepStrictEqual(got[n], due[n]));
      if (at < 0) continue;
      const show = (logged?: Logged): string => JSON.stringify(logged?.slice(1)) ?? "nothing";
      throw new Error(`after ${describe(call)}, ${app} logged ${show(got[at])} for ${show(due[at])}`);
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
