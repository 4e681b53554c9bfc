/** The tools that are compared, and how each is started as a process of its own. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { Deadline } from "../core/deadline.ts";
import type { Reply, Request } from "./protocol.ts";

export interface Contender {
  name: string;
  /** A program that speaks the protocol of `protocol.ts`. */
  command: string[];
  /**
   * The program is started for each request, which is its last argument, and prints only the result. Its time
   * runs from its start to its exit.
   */
  isCold?: boolean;
}

const script = (name: string): string => join(import.meta.dirname!, "contenders", name);
const DENO = [Deno.execPath(), "run", "--quiet", "--allow-all"];
const PYTHON = ["/usr/bin/python3", script("atspi.py")];
const DENO_WITHOUT_LOCK = [...DENO, "--no-config", "--no-lock"];
const NO_TELEMETRY = ["env", "CUA_DRIVER_RS_TELEMETRY_ENABLED=false", "CUA_TELEMETRY_ENABLED=false"];

export const DESKHAND: Contender = { name: "Deskhand", command: [...DENO, script("deskhand.ts")] };

export const PYATSPI: Contender = { name: "pyatspi", command: PYTHON };
export const CUA: Contender = {
  name: "cua-driver",
  command: [...NO_TELEMETRY, ...DENO_WITHOUT_LOCK, script("cua.ts")],
};
export const PEERS: Contender[] = [
  PYATSPI,
  { name: "xa11y", command: [...DENO_WITHOUT_LOCK, script("xa11y.ts")] },
  CUA,
];
/** This contender answers from its cache, so it takes no part in the cases that time a first read. */
export const CACHED: Contender = { name: "pyatspi, cached", command: [...PYTHON, "cached"] };

export const COLD_PYATSPI: Contender = { ...PYATSPI, isCold: true };

const COMPILED = Deno.env.get("AGENT_BIN") ?? join(import.meta.dirname!, "../dist/agent");

/** Deskhand as a user runs a script of `jobs/`: in the sandbox, and with the journal. */
export function coldScript(file: string): Contender {
  const isCompiled = existsSync(COMPILED);
  const agent = isCompiled ? [COMPILED] : [...DENO, join(import.meta.dirname!, "../cli.ts")];
  return {
    name: isCompiled ? "Deskhand" : "Deskhand, source",
    command: [...agent, "--quiet", "--allow-app", join(import.meta.dirname!, "jobs", file)],
    isCold: true,
  };
}

export interface RunningContender extends Contender, AsyncDisposable {
  request(request: Request, limitMs: number): Promise<Reply>;
}

async function runOnce([program, ...args]: string[], request: Request, limitMs: number): Promise<Reply> {
  const started = performance.now();
  const { success, code, signal, stdout } = await new Deno.Command(program, {
    args: [...args, JSON.stringify(request)],
    stderr: "inherit",
    signal: AbortSignal.timeout(limitMs),
  }).output();
  const ms = performance.now() - started;
  return success
    ? { ms, result: new TextDecoder().decode(stdout) }
    : { error: `it ended with ${signal ?? code}` };
}

export function start(contender: Contender): RunningContender {
  if (contender.isCold) {
    return {
      ...contender,
      request: (request, limitMs) => runOnce(contender.command, request, limitMs),
      [Symbol.asyncDispose]: () => Promise.resolve(),
    };
  }
  const [program, ...args] = contender.command;
  const child = spawn(program, args, { stdio: ["pipe", "pipe", "inherit"] });
  const ended = once(child, "close");
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  // A contender that has ended is reported by its missing reply.
  child.stdin.on("error", () => {});
  return {
    ...contender,
    async request(request, limitMs): Promise<Reply> {
      child.stdin.write(`${JSON.stringify(request)}\n`);
      const line = await new Deadline(limitMs).race(lines.next());
      if (line && !line.done) return JSON.parse(line.value);
      child.kill("SIGKILL");
      return { error: line ? "its process has ended" : `it gave no reply in ${limitMs} ms` };
    },
    async [Symbol.asyncDispose](): Promise<void> {
      child.stdin.end();
      await ended;
    },
  };
}
