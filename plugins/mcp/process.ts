/** A server's process, which ends with all that it started when we do, however we end. */
import { Deadline } from "../../core/deadline.ts";
import { type ProcessGroup, startProcessGroup } from "../../runtime/process-group.ts";

/** How long a server has to end by itself once its input is closed. */
const GRACE_MS = 1000;
const KEPT_STDERR = 2000;

/**
 * The keeper reads the server's process group, and ends it when its own input closes, which also happens when
 * we are killed. On Linux, what has left the group is found by the mark that it inherited.
 */
const KEEPER = `
read -r group
read -r _
members() {
  [ -n "$group" ] && ps -A -o pgid= -o stat= 2>/dev/null | grep -q "^ *$group  *[^Z ]" && echo "-$group"
  grep -lszxF "DESKHAND_PLUGIN=$1" /proc/[0-9]*/environ | cut -d/ -f3
}
round=0
while pids=$(members "$1"); [ -n "$pids" ] && [ $round -lt 60 ]; do
  if [ $round = 0 ]; then kill -s TERM -- $pids; elif [ $round -gt 20 ]; then kill -s KILL -- $pids; fi
  round=$((round + 1))
  sleep 0.02
done
[ -z "$group" ] || kill -s KILL -- "-$group"
`;

export interface Launch {
  command: string;
  args: string[];
  env: Record<string, string>;
  cwd: string;
}

export interface ServerProcess {
  readonly output: ReadableStream<Uint8Array>;
  /** Says how it ended, once all that it started has ended too. */
  readonly ended: Promise<string>;
  write(text: string): Promise<void>;
  /** The end of what it wrote to its standard error. */
  stderr(): string;
  close(): Promise<void>;
}

function startKeeper(mark: string): Deno.ChildProcess {
  return new Deno.Command("/bin/sh", {
    args: ["-c", KEEPER, "keeper", mark],
    env: { PATH: `/usr/bin:/bin:${Deno.env.get("PATH") ?? ""}` },
    clearEnv: true,
    detached: true,
    stdin: "piped",
    stdout: "null",
    stderr: "null",
  }).spawn();
}

export function startProcess({ command, args, env, cwd }: Launch): ServerProcess {
  const mark = crypto.randomUUID();
  const keeper = Deno.build.os === "windows" ? undefined : startKeeper(mark);
  const orders = keeper?.stdin.getWriter();
  let family: ProcessGroup;
  try {
    family = startProcessGroup(command, {
      args,
      cwd,
      env: { ...env, DESKHAND_PLUGIN: mark },
      stdin: "piped",
    });
  } catch (error) {
    orders?.close().catch(() => {});
    throw error;
  }
  const { child } = family;
  const encoder = new TextEncoder();
  orders?.write(encoder.encode(`${child.pid}\n`)).catch(() => {});
  const input = child.stdin.getWriter();
  let stderr = "";
  const hangUp = new AbortController();
  const drained = child.stderr.pipeThrough(new TextDecoderStream()).pipeTo(
    new WritableStream({ write: (text): void => void (stderr = (stderr + text).slice(-10 * KEPT_STDERR)) }),
    { signal: hangUp.signal },
  ).catch(() => {});

  let sweeping: Promise<unknown> | undefined;
  const sweep = (): Promise<unknown> =>
    sweeping ??= keeper ? orders!.close().catch(() => {}).then(() => keeper.status) : Promise.try(family.end);
  const ended = child.status.then(async ({ code, signal }) => {
    input.close().catch(() => {});
    await sweep();
    await new Deadline(GRACE_MS).race(drained);
    hangUp.abort();
    return signal ? `it was ended by ${signal}` : `it exited with code ${code}`;
  });
  return {
    output: child.stdout,
    ended,
    write: (text) => input.write(encoder.encode(text)),
    stderr: () =>
      stderr.trimEnd().split("\n").slice(-15).map((line) => line.slice(0, KEPT_STDERR)).join("\n"),
    async close(): Promise<void> {
      input.close().catch(() => {});
      await new Deadline(GRACE_MS).race(child.status);
      await sweep();
      await ended;
    },
  };
}
