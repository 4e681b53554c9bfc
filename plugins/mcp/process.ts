/** Runs a server's process. The process and all its descendants end when we do, even if we are killed. */
import { Deadline } from "../../core/deadline.ts";
import { type ProcessGroup, startProcessGroup } from "../../runtime/process-group.ts";

/** How long a server has to end by itself once its input is closed. */
const GRACE_MS = 1000;
const MAX_STDERR_LINE_CHARS = 2000;

/**
 * The supervisor reads the id of the server's process group, and ends the group when its own input closes,
 * which also happens when we are killed. On Linux, it finds the processes that have left the group by the
 * DESKHAND_PLUGIN variable that they inherited.
 */
const SUPERVISOR_SCRIPT = `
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
  /** Resolves with how the server ended, once all its descendants have ended too. */
  readonly ended: Promise<string>;
  write(text: string): Promise<void>;
  /** Returns the last lines that the server wrote to its standard error. */
  stderr(): string;
  close(): Promise<void>;
}

function startSupervisor(mark: string): Deno.ChildProcess {
  return new Deno.Command("/bin/sh", {
    args: ["-c", SUPERVISOR_SCRIPT, "supervisor", mark],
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
  const supervisor = Deno.build.os === "windows" ? undefined : startSupervisor(mark);
  const supervisorInput = supervisor?.stdin.getWriter();
  let group: ProcessGroup;
  try {
    group = startProcessGroup(command, {
      args,
      cwd,
      env: { ...env, DESKHAND_PLUGIN: mark },
      stdin: "piped",
    });
  } catch (error) {
    supervisorInput?.close().catch(() => {});
    throw error;
  }
  const { child } = group;
  const encoder = new TextEncoder();
  supervisorInput?.write(encoder.encode(`${child.pid}\n`)).catch(() => {});
  const input = child.stdin.getWriter();
  let stderr = "";
  const stopReading = new AbortController();
  const drained = child.stderr.pipeThrough(new TextDecoderStream()).pipeTo(
    new WritableStream({
      write(text): void {
        stderr = (stderr + text).slice(-10 * MAX_STDERR_LINE_CHARS);
      },
    }),
    { signal: stopReading.signal },
  ).catch(() => {});

  async function killGroup(): Promise<void> {
    if (!supervisor) {
      await group.end();
      return;
    }
    await supervisorInput!.close().catch(() => {});
    await supervisor.status;
  }
  let killing: Promise<void> | undefined;
  function endGroup(): Promise<void> {
    killing ??= killGroup();
    return killing;
  }
  const ended = child.status.then(async ({ code, signal }) => {
    input.close().catch(() => {});
    await endGroup();
    await new Deadline(GRACE_MS).race(drained);
    stopReading.abort();
    return signal ? `it was ended by ${signal}` : `it exited with code ${code}`;
  });
  return {
    output: child.stdout,
    ended,
    write: (text) => input.write(encoder.encode(text)),
    stderr: () =>
      stderr.trimEnd().split("\n").slice(-15).map((line) => line.slice(0, MAX_STDERR_LINE_CHARS)).join("\n"),
    async close(): Promise<void> {
      input.close().catch(() => {});
      await new Deadline(GRACE_MS).race(child.status);
      await endGroup();
      await ended;
    },
  };
}
