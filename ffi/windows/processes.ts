/** What Windows tells about a process: its names, its ancestors and its rights. */
import { basename } from "node:path/win32";
import { LAYOUTS, WIN } from "./constants.ts";
import { owned, readWide, Struct } from "./memory.ts";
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

function open(pid: number): ReturnType<typeof owned> {
  return owned(kernel32().OpenProcess(WIN.PROCESS_QUERY_LIMITED_INFORMATION, 0, pid));
}

export function exitCode(process: bigint): number | undefined {
  const code = new Uint32Array(1);
  kernel32().GetExitCodeProcess(process, code);
  return code[0] === WIN.STILL_ACTIVE ? undefined : code[0];
}

export function isRunning(pid: number): boolean {
  using process = open(pid);
  return !!process && exitCode(process.handle) === undefined;
}

/** Its executable, and the command that starts it, each without and with ".exe". */
export function programNames(pid: number): string[] {
  using process = open(pid);
  const path = process &&
    readWide(
      MAX_PATH_LENGTH,
      (bytes, room) => kernel32().QueryFullProcessImageNameW(process.handle, 0, bytes, Uint32Array.of(room)),
    );
  if (!path) return [`process ${pid}`];
  const name = basename(path).replace(/\.exe$/i, "");
  const command = COMMANDS.get(name.toLowerCase());
  return [...new Set([name, basename(path), ...command ? [command, `${command}.exe`] : []])];
}

/** The process and those that it descends from. One that is younger than its child only reuses the id. */
export function lineage(pid: number): number[] {
  const chain: number[] = [];
  const births: bigint[] = [];
  while (chain.length < MAX_LINEAGE_LENGTH) {
    using process = open(pid);
    const [born, unused] = [new BigUint64Array(1), new BigUint64Array(1)];
    if (!process || !kernel32().GetProcessTimes(process.handle, born, unused, unused, unused)) break;
    if (births.some((child) => born[0] > child)) break;
    chain.push(pid);
    const basics = new Struct(LAYOUTS.PROCESS_BASIC_INFORMATION);
    ntdll().NtQueryInformationProcess(
      process.handle,
      WIN.ProcessBasicInformation,
      basics.bytes,
      basics.bytes.length,
      null,
    );
    pid = basics.number("InheritedFromUniqueProcessId");
    births.push(born[0]);
  }
  return chain;
}

/** `undefined` if we may not even ask. */
export function integrity(pid: number): number | undefined {
  using process = open(pid);
  const opened = new BigUint64Array(1);
  if (process) advapi32().OpenProcessToken(process.handle, WIN.TOKEN_QUERY, opened);
  using token = owned(opened[0]);
  const [label, length] = [new Uint32Array(32), new Uint32Array(1)];
  if (
    !token ||
    !advapi32().GetTokenInformation(token.handle, WIN.TokenIntegrityLevel, label, label.byteLength, length)
  ) {
    return undefined;
  }
  // The level is the last number of the SID, which ends the answer.
  return label[length[0] / 4 - 1];
}

/** Windows drops input and messages for a program with more rights than ours, and does not say so. */
export function outranksUs(pid: number): boolean {
  const theirs = integrity(pid) ?? (isRunning(pid) ? WIN.SECURITY_MANDATORY_HIGH_RID : 0);
  return theirs > integrity(Deno.pid)!;
}

export function explainRank(pid: number): string {
  return `${programNames(pid)[0]} runs as administrator, and Windows keeps other programs from working it. ` +
    "Start it normally, or run agent from an administrator's terminal.";
}
