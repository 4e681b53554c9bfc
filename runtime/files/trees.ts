/** Lists, copies and removes whole trees of files. */
import { Buffer } from "node:buffer";
import { accessSync, constants, lchownSync } from "node:fs";
import { dirname, join } from "node:path";
import { Deadline } from "../../core/deadline.ts";
import { Problem, systemCodeOf } from "../../core/errors.ts";
import { writeAllSync } from "../../core/io.ts";
import { entryInfo } from "../../core/paths.ts";
import { quote } from "../../core/text.ts";
import { copyExtendedAttributes, copyTimes } from "../../ffi/files.ts";
import { checkInTime, walk } from "../disk.ts";
import { MIB } from "../limits.ts";

const HAS_MODES = Deno.build.os !== "windows";

export interface TreeEntry {
  path: string;
  /** From the tree's root, which itself has "". */
  relative: string;
  info: Deno.FileInfo;
}

/** Pipes, sockets and devices hold no data. */
export function holdsData(info: Deno.FileInfo): boolean {
  return info.isFile || info.isDirectory || info.isSymlink;
}

/** Where a link leads. Throws a `Problem` if that cannot be written as text. */
export function linkTarget(path: string): string {
  try {
    return Deno.readLinkSync(path);
  } catch (error) {
    if (!(error instanceof Deno.errors.InvalidData)) throw error;
    throw new Problem(`the link ${quote(path, Infinity)} leads to a name that is not UTF-8`, "Use mv or cp.");
  }
}

/** The root and all below it, parents first. Throws if a folder cannot be read or a name is not UTF-8. */
export async function listTree(root: string, deadline = new Deadline(Infinity)): Promise<TreeEntry[]> {
  const info = entryInfo(root);
  const entries = info ? [{ path: root, relative: "", info }] : [];
  if (!info?.isDirectory) return entries;
  for await (const { path, relative } of walk(root, { deadline })) {
    entries.push({ path, relative, info: Deno.lstatSync(path) });
  }
  return entries;
}

/** A text that changes when the entry is replaced or written to. */
export function versionOf(info: Deno.FileInfo | undefined): string {
  return info ? [info.ino, info.size, info.mtime?.getTime()].join() : "";
}

/** Whether the tree is still as it was listed. */
export async function isUnchanged(listed: TreeEntry[]): Promise<boolean> {
  const versions = (entries: TreeEntry[]): string =>
    entries.map(({ relative, info }) => `${relative}\0${versionOf(info)}`).join("\0");
  return versions(listed) === versions(await listTree(listed[0].path));
}

/** Throws unless every entry can be removed, so that a removal does not stop halfway. */
export function checkRemovable(tree: TreeEntry[]): void {
  const parent = dirname(tree[0].path);
  const { dev } = Deno.lstatSync(parent);
  accessSync(parent, constants.W_OK);
  for (const { path, info } of tree) {
    if (!info.isDirectory) continue;
    if (info.dev !== dev) {
      throw new Problem(`another file system is mounted at ${quote(path, Infinity)}`, "Unmount it first.");
    }
    // The owner of a read-only folder can make it writable.
    if (HAS_MODES && info.uid !== Deno.uid()) accessSync(path, constants.W_OK);
  }
}

/** Skips the blocks of zeros, so that the copy takes no more room than the original. */
async function copySparseFile(from: string, to: string, size: number, deadline: Deadline): Promise<void> {
  using source = Deno.openSync(from);
  using target = Deno.openSync(to, { createNew: true, write: true, mode: 0o600 });
  const block = Buffer.alloc(MIB / 16);
  const zeros = Buffer.alloc(block.length);
  for (let length; (length = await source.read(block)) !== null;) {
    deadline.signal.throwIfAborted();
    if (block.equals(zeros)) target.seekSync(length, Deno.SeekMode.Current);
    else writeAllSync(target, block.subarray(0, length));
  }
  target.truncateSync(size);
}

async function copyEntry({ path, info }: TreeEntry, target: string, deadline: Deadline): Promise<void> {
  if (info.isSymlink) Deno.symlinkSync(linkTarget(path), target);
  else if (info.isDirectory) Deno.mkdirSync(target, { mode: (info.mode ?? 0o777) | 0o700 });
  else if (HAS_MODES && info.size > info.blocks! * 512 + MIB) {
    await copySparseFile(path, target, info.size, deadline);
    Deno.chmodSync(target, info.mode! & 0o777);
  } else await Deno.copyFile(path, target);
}

/** Gives `target` the owner, attributes and mode of the entry. Returns false if one could not be given. */
export function copyOwnerAndMode({ path, info }: Pick<TreeEntry, "path" | "info">, target: string): boolean {
  if (!HAS_MODES) return true;
  const succeeds = (change: () => void): boolean => {
    try {
      change();
      return true;
    } catch (error) {
      // Only the superuser may give a file away, and some file systems have no owners or modes.
      if (!["EPERM", "EINVAL", "ENOTSUP"].includes(systemCodeOf(error))) throw error;
      return false;
    }
  };
  const setMode = (mode: number): boolean => info.isSymlink || succeeds(() => Deno.chmodSync(target, mode));
  const hasOwner = succeeds(() => lchownSync(target, info.uid!, info.gid!));
  // Attributes can be set only while the target is writable.
  setMode(info.mode! & 0o777 | 0o200);
  const hasAttributes = copyExtendedAttributes(path, target);
  return setMode(info.mode! & (hasOwner ? 0o7777 : 0o1777)) && hasOwner && hasAttributes;
}

/**
 * Copies a listed tree to `to`, where nothing may be. Links are copied as links. An `exact` copy keeps what
 * `mv` keeps, as far as the target allows: modes, times, owners, hard links and extended attributes.
 */
export async function copyTree(
  tree: TreeEntry[],
  to: string,
  { exact, deadline = new Deadline(Infinity) }: { exact: boolean; deadline?: Deadline },
): Promise<void> {
  const entries = tree.filter(({ info }) => holdsData(info));
  const copyByInode = new Map<number | null, string>();
  for (const entry of entries) {
    checkInTime(deadline, tree[0].path);
    const target = join(to, entry.relative);
    const { isFile, nlink, ino } = entry.info;
    const isLinked = exact && isFile && (nlink ?? 1) > 1;
    if (isLinked && copyByInode.has(ino)) Deno.linkSync(copyByInode.get(ino)!, target);
    else await copyEntry(entry, target, deadline);
    if (isLinked) copyByInode.set(ino, target);
  }
  if (!exact) return;
  // Children come before their folder, whose mode may forbid changing them.
  for (const entry of entries.toReversed()) {
    copyOwnerAndMode(entry, join(to, entry.relative));
    copyTimes(entry.path, join(to, entry.relative));
  }
}

/** Removes a tree if it is there, also one with read-only folders. */
export async function discard(root: string): Promise<void> {
  if (!entryInfo(root)) return;
  try {
    await Deno.remove(root, { recursive: true });
  } catch (error) {
    if (!HAS_MODES || !(error instanceof Deno.errors.PermissionDenied)) throw error;
    for (const { path, info } of await listTree(root)) {
      if (info.isDirectory && info.uid === Deno.uid()) Deno.chmodSync(path, 0o700);
    }
    await Deno.remove(root, { recursive: true });
  }
}

/** Renames, and returns false if the two paths are on different file systems. */
export function renameWithinFileSystem(from: string, to: string): boolean {
  try {
    Deno.renameSync(from, to);
    return true;
  } catch (error) {
    if (systemCodeOf(error) !== "EXDEV") throw error;
    return false;
  }
}

/** Removes a tree by way of the free path `scratch` beside it, so that a kill leaves all of it or nothing. */
export async function removeAtOnce(root: string, scratch: string): Promise<void> {
  const info = entryInfo(root);
  // A container's overlay cannot rename a folder of its image.
  await discard(info?.isDirectory && renameWithinFileSystem(root, scratch) ? scratch : root);
}
