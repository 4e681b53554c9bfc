/** A job object, which ends a process and all that it starts, also when we are killed. */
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

function limit(job: Deno.PointerValue, flags: number): void {
  const limits = new Uint32Array(LIMITS.size / 4);
  limits[LIMITS.flags / 4] = flags;
  kernel32().SetInformationJobObject(job, LIMITS.class, limits, LIMITS.size);
}

/** Call it right after the spawn: what the child starts before that is not in the job. */
export function jobOf(child: Deno.ChildProcess): { end(): void; leave(): void } {
  const k = kernel32();
  let job = k.CreateJobObjectW(null, null);
  limit(job, LIMITS.killOnClose);
  const process = k.OpenProcess(SET_QUOTA_AND_TERMINATE, 0, child.pid);
  const assigned = k.AssignProcessToJobObject(job, process);
  if (process) k.CloseHandle(process);
  function close(): void {
    if (job) k.CloseHandle(job);
    job = null;
  }
  return {
    end(): void {
      close();
      // It may have ended by itself before it could be assigned.
      if (!assigned) Promise.try(() => child.kill()).catch(() => {});
    },
    leave(): void {
      if (job) limit(job, 0);
      close();
    },
  };
}
