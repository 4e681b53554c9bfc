/** Lists, fingerprints, copies and removes whole trees of files, for undo. */
import { createHash } from "node:crypto";
import { join, relative } from "node:path";
import { Deadline } from "../../core/deadline.ts";
import { entryInfo } from "../../core/paths.ts";
import { walk } from "../disk.ts";

/** For each absolute path at or below some root, its type, mode and content. */
export type Manifest = Map<string, string>;

/** The fingerprint of a place where nothing is. */
export const ABSENT = "";

/** The root and all below it, parents first. Pipes, sockets and devices hold no data and are left out. */
export async function* entriesOf(
  root: string,
  signal?: AbortSignal,
): AsyncGenerator<[string, Deno.FileInfo]> {
  const holdsData = (info: Deno.FileInfo): boolean => info.isFile || info.isDirectory || info.isSymlink;
  const top = entryInfo(root);
  if (top && holdsData(top)) yield [root, top];
  if (!top?.isDirectory) return;
  for await (const { path } of walk(root, { deadline: new Deadline(Infinity, signal) })) {
    const info = Deno.lstatSync(path);
    if (holdsData(info)) yield [path, info];
  }
}

async function contentHash(path: string, size: number, signal?: AbortSignal): Promise<string> {
  const hash = createHash("sha256");
  const buffer = new Uint8Array(Math.min(size + 1, 1 << 20));
  using file = Deno.openSync(path);
  while (true) {
    const count = await file.read(buffer);
    if (count === null) break;
    signal?.throwIfAborted();
    hash.update(buffer.subarray(0, count));
  }
  return hash.digest("hex");
}

export async function manifestOf(root: string, signal?: AbortSignal): Promise<Manifest> {
  const manifest: Manifest = new Map();
  for await (const [path, { isSymlink, isFile, mode, size }] of entriesOf(root, signal)) {
    if (isSymlink) manifest.set(path, `link ${Deno.readLinkSync(path)}`);
    else if (isFile) manifest.set(path, `file ${mode} ${await contentHash(path, size, signal)}`);
    else manifest.set(path, `folder ${mode}`);
  }
  return manifest;
}

/** A hash that is the same for two trees exactly if their names, types, modes and contents are. */
export function fingerprint(root: string, manifest: Manifest): string {
  if (manifest.size === 0) return ABSENT;
  const lines = [...manifest].map(([path, entry]) => JSON.stringify([relative(root, path), entry]));
  return createHash("sha256").update(lines.sort().join("\n")).digest("hex");
}

export async function fingerprintOf(root: string, signal?: AbortSignal): Promise<string> {
  return fingerprint(root, await manifestOf(root, signal));
}

export async function sizeOf(root: string, signal?: AbortSignal): Promise<number> {
  let bytes = 0;
  for await (const [, { size }] of entriesOf(root, signal)) bytes += size;
  return bytes;
}

/** Copies with modes, times and links, and for the superuser with owners. */
export async function duplicate(from: string, to: string, signal?: AbortSignal): Promise<void> {
  const copies: [string, Deno.FileInfo][] = [];
  for await (const [path, info] of entriesOf(from, signal)) {
    const target = join(to, relative(from, path));
    if (info.isSymlink) {
      Deno.symlinkSync(Deno.readLinkSync(path), target);
      continue;
    }
    if (info.isFile) await Deno.copyFile(path, target);
    else await Deno.mkdir(target, { mode: 0o700 });
    copies.push([target, info]);
  }
  // Children come before their folder, whose mode may forbid changing them.
  for (const [target, { mode, atime, mtime, uid, gid }] of copies.reverse()) {
    if (Deno.build.os !== "windows") {
      if (Deno.uid() === 0) await Deno.chown(target, uid, gid);
      await Deno.chmod(target, mode! & 0o7777);
    }
    if (mtime) await Deno.utime(target, atime ?? mtime, mtime);
  }
}

/** Removes a tree if it is there, also one with read-only folders. */
export async function discard(root: string): Promise<void> {
  try {
    if (Deno.build.os !== "windows") {
      for await (const [path, info] of entriesOf(root)) if (info.isDirectory) Deno.chmodSync(path, 0o700);
    }
    await Deno.remove(root, { recursive: true });
  } catch (error) {
    if (!(error instanceof Deno.errors.NotFound)) throw error;
  }
}
