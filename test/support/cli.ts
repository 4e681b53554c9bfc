import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { shellWord } from "../../core/text.ts";

export interface AgentOptions {
  cwd?: string;
  /** Added to the test's own environment, unless `clearEnv` is set. */
  env?: Record<string, string>;
  clearEnv?: boolean;
  stdin?: string;
  /** An AGENT_HOME that outlives the run. */
  home?: string;
  /** One of `FORMS`; by default `agentCommand()`. */
  command?: string[];
}

export interface Outcome {
  code: number;
  stdout: string;
  stderr: string;
}

const binary = Deno.env.get("AGENT_BIN");
const source = [Deno.execPath(), "run", "-A", fileURLToPath(new URL("../../cli.ts", import.meta.url))];

/** The source, and the binary too when AGENT_BIN names one. */
export const FORMS: Record<string, string[]> = { source, ...(binary && { binary: [resolve(binary)] }) };

/** The binary that AGENT_BIN names, or else the source. */
export function agentCommand(): string[] {
  return FORMS.binary ?? FORMS.source;
}

/** A shell script that runs `agentCommand()`, for a test that needs `agent` on the PATH. */
export function agentScript(): string {
  return `#!/bin/sh\nexec ${agentCommand().map(shellWord).join(" ")} "$@"`;
}

/** Starts `agent` with piped output and an AGENT_HOME that is removed when it ends. */
export function spawnAgent(args: string[], options: AgentOptions = {}): Deno.ChildProcess {
  const [program, ...first] = options.command ?? agentCommand();
  const home = Deno.makeTempDirSync({ prefix: "agent-home-" });
  const child = new Deno.Command(program, {
    args: [...first, ...args],
    cwd: options.cwd,
    clearEnv: options.clearEnv,
    env: { NO_COLOR: "1", ...options.env, AGENT_HOME: options.home ?? home },
    stdin: options.stdin === undefined ? "null" : "piped",
    stdout: "piped",
    stderr: "piped",
  }).spawn();
  if (options.stdin !== undefined) {
    // The program is free to end without reading its input.
    new Blob([options.stdin]).stream().pipeTo(child.stdin).catch(() => {});
  }
  child.status.then(() => Deno.removeSync(home, { recursive: true }));
  return child;
}

export async function runAgent(args: string[], options: AgentOptions = {}): Promise<Outcome> {
  const { code, stdout, stderr } = await spawnAgent(args, options).output();
  const decoder = new TextDecoder();
  return { code, stdout: decoder.decode(stdout), stderr: decoder.decode(stderr) };
}
