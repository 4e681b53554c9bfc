import type { Launched } from "../core/driver.ts";
import { AgentError, messageOf } from "../core/errors.ts";

function describeExit({ code, signal }: Deno.CommandStatus): string {
  if (signal) return `by ${signal}`;
  return code ? `with status ${code}` : "";
}

/**
 * Starts a program on Linux or macOS in a session of its own, so that it outlives this process. If the program
 * does not exist, the error has `notFoundHint` as its hint and a `Deno.errors.NotFound` as its cause.
 */
export function spawnDetached(
  command: string,
  options: { args: string[]; cwd: string; env: Record<string, string> },
  notFoundHint: string,
): Launched {
  try {
    const silent = { stdin: "null", stdout: "null", stderr: "null" } as const;
    const child = new Deno.Command(command, { ...options, ...silent, clearEnv: true, detached: true })
      .spawn();
    const ended = child.status.then(describeExit);
    child.unref();
    return { pid: child.pid, ended };
  } catch (cause) {
    const goal = `launch ${command}`;
    if (cause instanceof Deno.errors.NotFound) {
      throw new AgentError({ goal, found: "there is no such program", hint: notFoundHint, cause });
    }
    throw new AgentError({ goal, found: messageOf(cause), cause });
  }
}
