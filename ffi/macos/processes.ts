/** Reads a process's state and ancestors, and the app that it belongs to. */
import { basename } from "node:path";
import { asText, decode, Pool } from "./pool.ts";
import { cf, libproc, SHORT_INFO } from "./symbols.ts";

const PATH_BYTES = 4096;
const POSIX_PATH = 0n;
const MAX_PROCESSES = 8192;

export interface Program {
  /** The app's name, executable, bundle id and bundle folder. */
  names: string[];
  /** Empty for a program that is not an app. */
  bundleId: string;
}

const programs = new Map<string, Program>();

function readShortInfo(pid: number): Uint32Array | undefined {
  const info = new Uint32Array(SHORT_INFO.bytes / 4);
  return libproc().proc_pidinfo(pid, SHORT_INFO.flavor, 0n, info, SHORT_INFO.bytes) > 0 ? info : undefined;
}

export function isRunning(pid: number): boolean {
  return (readShortInfo(pid)?.[SHORT_INFO.status] ?? SHORT_INFO.zombie) !== SHORT_INFO.zombie;
}

export function listPids(): number[] {
  const pids = new Int32Array(MAX_PROCESSES);
  return [...pids.subarray(0, Math.max(0, libproc().proc_listallpids(pids, pids.byteLength)))];
}

/** Returns the process and its ancestors. */
export function ancestry(pid: number): number[] {
  const chain: number[] = [];
  while (pid > 1 && !chain.includes(pid)) {
    chain.push(pid);
    pid = readShortInfo(pid)?.[SHORT_INFO.parent] ?? 0;
  }
  return chain;
}

/**
 * A program that we start leads a process group, whose id still identifies it after it has handed over and
 * ended.
 */
export function launchersOf(pid: number): number[] {
  return [...new Set([...ancestry(pid), readShortInfo(pid)?.[SHORT_INFO.group] ?? pid])];
}

function describe(path: string): Program {
  const bundle = /^(.*\.app)\/Contents\/MacOS\/[^/]+$/i.exec(path)?.[1];
  if (!bundle) return { names: path ? [basename(path)] : [], bundleId: "" };
  using pool = new Pool();
  const url = pool.ownCreated(cf().CFURLCreateWithFileSystemPath(null, pool.string(bundle), POSIX_PATH, 1));
  const info = pool.own(cf().CFBundleCopyInfoDictionaryInDirectory(url));
  const bundleId = asText(decode(pool.entry(info, "CFBundleIdentifier")));
  const folder = basename(bundle);
  return {
    names: [folder.slice(0, -".app".length), basename(path), bundleId, folder].filter(Boolean),
    bundleId,
  };
}

export function programOf(pid: number): Program {
  const bytes = new Uint8Array(PATH_BYTES);
  const path = new TextDecoder().decode(
    bytes.subarray(0, Math.max(0, libproc().proc_pidpath(pid, bytes, PATH_BYTES))),
  );
  if (!programs.has(path)) programs.set(path, describe(path));
  return programs.get(path)!;
}
