/** A program together with all that it starts: a process group, or on Windows a job. */
import { assignToJob } from "../ffi/windows/job.ts";
import { throughCmd } from "./batch-file.ts";

export interface ProcessGroup {
  readonly child: Deno.ChildProcess;
  /** Kills them all. */
  end(): void;
  /** Lets those that are left outlive us. */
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
  const { command: program = command, ...batch } = windows && throughCmd(command, options) || {};
  const child = new Deno.Command(program, {
    ...options,
    ...batch,
    clearEnv: true,
    detached: !windows,
    stdout: "piped",
    stderr: "piped",
  }).spawn();
  return { child, ...windows ? assignToJob(child) : { end: () => killGroup(child.pid), leave(): void {} } };
}
