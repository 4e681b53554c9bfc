/** A job object, which ends a process and all its descendants, even if our own process is killed. */
import type { PipedProcess } from "../../core/piped-process.ts";
import { library } from "../library.ts";

const kernel32 = library("kernel32.dll", {
  CreateJobObjectW: { parameters: ["pointer", "pointer"], result: "pointer" },
  SetInformationJobObject: { parameters: ["pointer", "i32", "buffer", "u32"], result: "i32" },
  AssignProcessToJobObject: { parameters: ["pointer", "pointer"], result: "i32" },
  OpenProcess: { parameters: ["u32", "i32", "u32"], result: "pointer" },
  CloseHandle: { parameters: ["pointer"], result: "i32" },
}, "Repair Windows.");

/** JOBOBJECT_EXTENDED_LIMIT_INFORMATION, and its class. */
const LIMITS = { class: 9, size: 144, flags: 16, killOnClose: 0x2000 } as const;
const SET_QUOTA_AND_TERMINATE = 0x101;

function setLimits(job: Deno.PointerValue, flags: number): void {
  const limits = new Uint32Array(LIMITS.size / 4);
  limits[LIMITS.flags / 4] = flags;
  kernel32().SetInformationJobObject(job, LIMITS.class, limits, LIMITS.size);
}

/**
 * Puts the child in a job. Call it right after the spawn: what the child starts earlier is not in the job.
 */
export function assignToJob(child: PipedProcess): { end(): void; leave(): void } {
  const kernel = kernel32();
  let job = kernel.CreateJobObjectW(null, null);
  setLimits(job, LIMITS.killOnClose);
  const process = kernel.OpenProcess(SET_QUOTA_AND_TERMINATE, 0, child.pid);
  const assigned = kernel.AssignProcessToJobObject(job, process);
  if (process) kernel.CloseHandle(process);
  function close(): void {
    if (job) kernel.CloseHandle(job);
    job = null;
  }
  return {
    end(): void {
      close();
      // The child may have ended by itself before it could be assigned.
      if (!assigned) Promise.try(() => child.kill()).catch(() => {});
    },
    leave(): void {
      if (job) setLimits(job, 0);
      close();
    },
  };
}
