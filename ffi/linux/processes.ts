/** Reads facts about processes from `/proc`. */
import { basename } from "node:path";
import type { WindowInfo } from "../../core/driver.ts";

const INTERPRETER = /^(python|perl|ruby|wish|tclsh|gjs(-console)?|node|(ba|da)?sh)[\d.]*$/;

/** Returns "" if the read fails, as it does for a process that has ended or belongs to another user. */
export function readOrEmpty(read: () => string): string {
  try {
    return read();
  } catch {
    return "";
  }
}

export function procFile(pid: number, file: string): string {
  return readOrEmpty(() => Deno.readTextFileSync(`/proc/${pid}/${file}`));
}

export function listPids(): number[] {
  return [...Deno.readDirSync("/proc")].map(({ name }) => Number(name)).filter(Boolean);
}

/** Whether the process belongs to the user who runs this process. */
export function isOwnedByUser(pid: number): boolean {
  return new RegExp(`^Uid:\\s+${Deno.uid()}\\s`, "m").test(procFile(pid, "status"));
}

export function executableOf(pid: number): string {
  return readOrEmpty(() => Deno.readLinkSync(`/proc/${pid}/exe`)).replace(/ \(deleted\)$/, "");
}

/** Returns the name of the process's executable. For an interpreter, the name of its script comes first. */
export function programNames(pid: number): string[] {
  const name = basename(executableOf(pid));
  const [, ...args] = procFile(pid, "cmdline").split("\0");
  const script = INTERPRETER.test(name) ? basename(args.find((arg) => !arg.startsWith("-")) ?? "") : "";
  return [script, name || procFile(pid, "comm").trim()].filter(Boolean);
}

/** A process is `busy` while it computes or waits for the disk. */
export function processStatus(
  pid: number,
): { running: boolean; stopped: boolean; busy: boolean; session: number } {
  const stat = procFile(pid, "stat");
  const [state, , , session] = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  return {
    running: stat !== "" && state !== "Z",
    stopped: state === "T" || state === "t",
    busy: state === "R" || state === "D",
    session: Number(session),
  };
}

function threadsOf(pid: number): string[] {
  return readOrEmpty(() => [...Deno.readDirSync(`/proc/${pid}/task`)].map(({ name }) => name).join(" "))
    .split(" ");
}

/** Whether any thread of the process computes, waits for a processor or the disk, or is stopped. */
export function hasWorkPending(pid: number): boolean {
  return threadsOf(pid).some((thread) => /\) [RDT] /.test(procFile(pid, `task/${thread}/stat`)));
}

/** The name by which the process was called, and that of a shell script which started it and waits for it. */
function commandNames(pid: number): string[] {
  const [called] = procFile(pid, "cmdline").split("\0");
  const [shell, script = ""] = procFile(parentPid(pid), "cmdline").split("\0");
  const wrapper = /^(ba|da)?sh$/.test(basename(shell)) && !script.startsWith("-") ? script : "";
  // Some programs overwrite their command line with a title.
  return [called, wrapper].filter((word) => /^\S+$/.test(word)).map((word) => basename(word))
    .filter((name) => !INTERPRETER.test(name));
}

export type Program = Pick<WindowInfo, "pid" | "names" | "launchers">;

/** Describes the program behind a window. `aliases` are the names that the window gives for its program. */
export function programOf(pid: number, ...aliases: (string | undefined)[]): Program {
  const names = [
    ...new Set([...programNames(pid), ...aliases.flatMap((alias) => alias || []), ...commandNames(pid)]),
  ];
  return { pid, names: names.length ? names : ["unknown"], launchers: [processStatus(pid).session] };
}

/**
 * Returns the number of context switches of the process's main thread, or `undefined` unless that thread is
 * asleep. Two equal counts prove that the thread has not run in between.
 */
export function contextSwitchesOf(pid: number): number | undefined {
  const status = procFile(pid, "status");
  return /^State:\s+S/m.test(status) ? countSwitches(status) : undefined;
}

/**
 * Returns the number of context switches of all threads of the process, or `undefined` if one has work. Unlike
 * one look at each thread, two equal counts cannot miss work that passes from one thread to another.
 */
export function allContextSwitchesOf(pid: number): number | undefined {
  const statuses = threadsOf(pid).map((thread) => procFile(pid, `task/${thread}/status`)).join("");
  return /^State:\s+[RDT]/m.test(statuses) ? undefined : countSwitches(statuses);
}

function countSwitches(status: string): number {
  return [...status.matchAll(/ctxt_switches:\s+(\d+)/g)].reduce((sum, [, count]) => sum + Number(count), 0);
}

export function parentPid(pid: number): number {
  return Number(/^PPid:\s*(\d+)/m.exec(procFile(pid, "status"))?.[1]);
}

/** Returns the ancestors of this process. Under tmux or screen the terminal is not among them. */
export function ancestors(): number[] {
  const chain = [];
  for (let pid = Deno.ppid; pid > 1; pid = parentPid(pid)) chain.push(pid);
  return chain;
}

export function hasChildren(pid: number): boolean {
  return threadsOf(pid).some((thread) => procFile(pid, `task/${thread}/children`) !== "");
}
