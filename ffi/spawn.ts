import type { Launched } from "../core/driver.ts";
import { AgentError, messageOf } from "../core/errors.ts";

/** On Linux and macOS: starts a program in a session of its own, so that it outlives us. `mend` is for a missing one. */
export function spawnDetached(
  command: string,
  options: { args: string[]; cwd: string; env: Record<string, string> },
  mend: string,
): Launched {
  try {
    const silent = { stdin: "null", stdout: "null", stderr: "null" } as const;
    const child = new Deno.Command(command, { ...options, ...silent, clearEnv: true, detached: true })
      .spawn();
    const ended = child.status.then(({ code, signal }) =>
      signal ? `by ${signal}` : code ? `with status ${code}` : ""
    );
    child.unref();
    return { pid: child.pid, ended };
  } catch (error) {
    const cause = error instanceof Deno.errors.NotFound
      ? `there is no such program. ${mend}`
      : messageOf(error);
    throw new AgentError(`Cannot launch ${command}: ${cause}`);
  }
}
