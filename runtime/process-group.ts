/** A program together with all that it starts: a process group, or on Windows a job. */
import { type PipedProcess, spawnPiped } from "../core/piped-process.ts";
import { assignToJob } from "../ffi/windows/job.ts";
import { throughCmd } from "./batch-file.ts";

export interface ProcessGroup {
  readonly child: PipedProcess;
  /** Kills the program and all that it started. */
  end(): void;
  /** Lets the processes that are still running outlive Deskhand. */
  leave(): void;
}

export interface ProcessGroupOptions {
  args: string[];
  cwd: string;
  env: Record<string, string>;
  stdin: "piped" | "null";
}

function killGroup(pid: number): void {
  try {
    Deno.kill(-pid, "SIGKILL");
  } catch (error) {
    if (!(error instanceof Deno.errors.NotFound)) throw error;
  }
}

export function startProcessGroup(command: string, options: ProcessGroupOptions): ProcessGroup {
  const windows = Deno.build.os === "windows";
  const viaCmd = windows ? throughCmd(command, options) : undefined;
  const { command: program, ...cmdOptions } = viaCmd ?? { command };
  const child = spawnPiped(program, { ...options, ...cmdOptions, detached: !windows });
  if (windows) return { child, ...assignToJob(child) };
  return { child, end: () => killGroup(child.pid), leave(): void {} };
}
