/** Reads a process's names, ancestors and integrity level. */
import { basename } from "node:path/win32";
import type { Reason } from "../../core/errors.ts";
import { LAYOUTS, WIN } from "./constants.ts";
import { ownHandle, readWide, Struct } from "./memory.ts";
import { advapi32, kernel32, ntdll } from "./symbols.ts";

const MAX_PATH_LENGTH = 1024;
const MAX_LINEAGE_LENGTH = 32;
/** Programs that are started by a stub of another name. */
const COMMANDS = new Map([
  ["calculatorapp", "calc"],
  ["calculator", "calc"],
  ["win32calc", "calc"],
  ["windowsterminal", "wt"],
  ["soffice.bin", "soffice"],
]);

function openProcess(pid: number): ReturnType<typeof ownHandle> {
  return ownHandle(kernel32().OpenProcess(WIN.PROCESS_QUERY_LIMITED_INFORMATION, 0, pid));
}

export function exitCode(process: bigint): number | undefined {
  const code = new Uint32Array(1);
  kernel32().GetExitCodeProcess(process, code);
  return code[0] === WIN.STILL_ACTIVE ? undefined : code[0];
}

export function isRunning(pid: number): boolean {
  using process = openProcess(pid);
  return !!process && exitCode(process.handle) === undefined;
}

/** Returns the names of the executable and of the command that starts it, each without and with ".exe". */
export function programNames(pid: number): string[] {
  using process = openProcess(pid);
  const path = process &&
    readWide(
      MAX_PATH_LENGTH,
      (bytes, capacity) =>
        kernel32().QueryFullProcessImageNameW(process.handle, 0, bytes, Uint32Array.of(capacity)),
    );
  if (!path) return [`process ${pid}`];
  const name = basename(path).replace(/\.exe$/i, "");
  const command = COMMANDS.get(name.toLowerCase());
  return [...new Set([name, basename(path), ...command ? [command, `${command}.exe`] : []])];
}

/** In units of 100 ns since the year 1601. */
function creationTime(process: bigint): bigint | undefined {
  const [created, unused] = [new BigUint64Array(1), new BigUint64Array(1)];
  return kernel32().GetProcessTimes(process, created, unused, unused, unused) ? created[0] : undefined;
}

/** Returns a test for whether a process was started before this call. */
export function makeAgeTest(): (process: bigint) => boolean {
  const now = new BigUint64Array(1);
  kernel32().GetSystemTimeAsFileTime(now);
  return (process) => (creationTime(process) ?? 0n) < now[0];
}

/** Returns the process and its ancestors. A "parent" that is younger than its child only reuses the id. */
export function processAncestry(pid: number): number[] {
  const chain: number[] = [];
  const creationTimes: bigint[] = [];
  while (chain.length < MAX_LINEAGE_LENGTH) {
    using process = openProcess(pid);
    const created = process && creationTime(process.handle);
    if (created === undefined || creationTimes.some((child) => created > child)) break;
    chain.push(pid);
    const basics = new Struct(LAYOUTS.PROCESS_BASIC_INFORMATION);
    ntdll().NtQueryInformationProcess(
      process!.handle,
      WIN.ProcessBasicInformation,
      basics.bytes,
      basics.bytes.length,
      null,
    );
    pid = basics.number("InheritedFromUniqueProcessId");
    creationTimes.push(created);
  }
  return chain;
}

/** Returns the process's integrity level, or `undefined` if we may not read it. */
export function integrityLevel(pid: number): number | undefined {
  using process = openProcess(pid);
  const opened = new BigUint64Array(1);
  if (process) advapi32().OpenProcessToken(process.handle, WIN.TOKEN_QUERY, opened);
  using token = ownHandle(opened[0]);
  const [label, length] = [new Uint32Array(32), new Uint32Array(1)];
  if (
    !token ||
    !advapi32().GetTokenInformation(token.handle, WIN.TokenIntegrityLevel, label, label.byteLength, length)
  ) {
    return undefined;
  }
  // The level is the last number of the SID, which is at the end of the buffer.
  return label[length[0] / 4 - 1];
}

/** Windows drops input and messages for a program with more rights than ours, and does not say so. */
export function hasMoreRights(pid: number): boolean {
  const theirs = integrityLevel(pid) ?? (isRunning(pid) ? WIN.SECURITY_MANDATORY_HIGH_RID : 0);
  return theirs > integrityLevel(Deno.pid)!;
}

export function moreRightsReason(pid: number): Reason {
  const [name] = programNames(pid);
  return {
    found: `${name} runs as administrator, and Windows keeps other programs from working it`,
    hint: "Start it normally, or run agent from an administrator's terminal.",
  };
}
