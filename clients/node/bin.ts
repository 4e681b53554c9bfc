#!/usr/bin/env node
// The `agent` command of the npm package. It hands its arguments, signals and exit status through.
import { spawn } from "node:child_process";
import { constants } from "node:os";
import process from "node:process";
import { messageOf } from "../../core/errors.ts";
import { agentCommand } from "./command.ts";
import { agentEnvironment } from "./environment.ts";

function fail(error: unknown): void {
  process.stderr.write(`${messageOf(error)}\n`);
  process.exitCode = 1;
}

try {
  const [deno, ...args] = agentCommand({ endsWithParent: true });
  const child = spawn(deno, [...args, ...process.argv.slice(2)], {
    stdio: "inherit",
    env: agentEnvironment(),
  });
  child.on("error", fail);
  child.on("exit", (code, signal) => process.exit(code ?? 128 + constants.signals[signal!]));
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    // On Windows the console signals both processes, and `kill` would end the child before it releases its keys.
    process.on(signal, () => process.platform === "win32" || child.kill(signal));
  }
} catch (error) {
  fail(error);
}
