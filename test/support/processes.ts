import { Deadline } from "../../core/deadline.ts";
import { NotYet, until } from "../../core/retry.ts";

/** How long a test waits for what must happen. Lower it to see failures sooner. */
export const PATIENCE_MS = Number(Deno.env.get("TEST_PATIENCE_MS") ?? 20_000);

export function waitUntil(goal: string, holds: () => boolean | Promise<boolean>): Promise<void> {
  return until(
    new Deadline(PATIENCE_MS),
    { goal },
    async () => await holds() ? undefined : new NotYet("it did not happen"),
  );
}

/** A zombie counts as ended. */
export function isRunning(pid: number): boolean {
  try {
    return !/\) Z /.test(Deno.readTextFileSync(`/proc/${pid}/stat`));
  } catch {
    return false;
  }
}

export function childrenOf(pid: number): number[] {
  const { stdout } = new Deno.Command("ps", { args: ["-o", "pid=", "--ppid", String(pid)] }).outputSync();
  return new TextDecoder().decode(stdout).split(/\s+/).filter(Boolean).map(Number);
}

/** The command lines of the processes that have inherited a variable, which is given as "NAME=VALUE". */
export function processesWithVariable(variable: string): string[] {
  return [...Deno.readDirSync("/proc")].filter(({ name }) => /^\d+$/.test(name)).flatMap(({ name }) => {
    try {
      const hasIt = Deno.readTextFileSync(`/proc/${name}/environ`).split("\0").includes(variable);
      return hasIt ? [Deno.readTextFileSync(`/proc/${name}/cmdline`).replaceAll("\0", " ")] : [];
    } catch {
      return [];
    }
  });
}

/** Reads a stream until it has given `text`, and leaves the rest of it readable. */
export async function readUntil(stream: ReadableStream<Uint8Array>, text: string): Promise<string> {
  let seen = "";
  for await (const chunk of stream.values({ preventCancel: true })) {
    seen += new TextDecoder().decode(chunk);
    if (seen.includes(text)) return seen;
  }
  throw new Error(`Cannot find ${JSON.stringify(text)}: the stream ended after ${JSON.stringify(seen)}.`);
}
