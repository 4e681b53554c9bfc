/** What Deno cannot do with files, or does too slowly: attributes, exact times, odd names, and many small reads. */
import { Buffer, isUtf8 } from "node:buffer";
import { constants, lutimesSync } from "node:fs";
import { cString, library } from "./library.ts";

const linux = library("libc.so.6", {
  open: { parameters: ["buffer", "i32"], result: "i32" },
  read: { parameters: ["i32", "buffer", "u32"], result: "i32" },
  close: { parameters: ["i32"], result: "i32" },
  syscall: { parameters: ["i64", "i64", "buffer", "u64"], result: "i32" },
  llistxattr: { parameters: ["buffer", "buffer", "usize"], result: "isize" },
  lgetxattr: { parameters: ["buffer", "buffer", "buffer", "usize"], result: "isize" },
  lsetxattr: { parameters: ["buffer", "buffer", "buffer", "usize", "i32"], result: "i32" },
  statx: { parameters: ["i32", "buffer", "i32", "u32", "buffer"], result: "i32" },
  utimensat: { parameters: ["i32", "buffer", "buffer", "i32"], result: "i32" },
}, "Install it (Debian, Ubuntu: libc6).");

const macos = library("/usr/lib/libSystem.B.dylib", {
  copyfile: { parameters: ["buffer", "buffer", "pointer", "u32"], result: "i32" },
}, "It is part of macOS.");

const PATH_MAX = 4096;
const AT_FDCWD = -100;
const AT_SYMLINK_NOFOLLOW = 0x100;
const STATX_ATIME_AND_MTIME = 0x20 | 0x40;
const DIRENT_LENGTH_OFFSET = 16;
const DIRENT_TYPE_OFFSET = 18;
const DIRENT_NAME_OFFSET = 19;
const [DT_UNKNOWN, DT_DIR, DT_REG, DT_LNK] = [0, 4, 8, 10];
/** The C library has a function for this system call only since version 2.30. */
const SYS_GETDENTS64 = Deno.build.arch === "aarch64" ? 61n : 217n;
const STATX_SIZE = 256;
const STATX_ATIME_OFFSET = 64;
const STATX_MTIME_OFFSET = 112;
/** Linux allows no more for a list of names, or for one value. */
const MAX_ATTRIBUTE_BYTES = 65_536;

const COPYFILE_ACL_AND_XATTR = 1 << 0 | 1 << 2;
const COPYFILE_NOFOLLOW = 1 << 18 | 1 << 19;

const names = new Uint8Array(MAX_ATTRIBUTE_BYTES);
const value = new Uint8Array(MAX_ATTRIBUTE_BYTES);

function copyLinuxAttributes(from: Uint8Array<ArrayBuffer>, to: Uint8Array<ArrayBuffer>): boolean {
  const { llistxattr, lgetxattr, lsetxattr } = linux();
  const listLength = Number(llistxattr(from, names, BigInt(names.length)));
  let copiedAll = true;
  for (let start = 0; start < listLength; start = names.indexOf(0, start) + 1) {
    const name = names.subarray(start);
    const length = lgetxattr(from, name, value, BigInt(value.length));
    if (length < 0 || lsetxattr(to, name, value, length, 0) !== 0) copiedAll = false;
  }
  return copiedAll;
}

/** Returns false if an attribute could not be copied. Links are not followed. Does nothing on Windows. */
export function copyExtendedAttributes(from: string, to: string): boolean {
  if (Deno.build.os === "linux") return copyLinuxAttributes(cString(from), cString(to));
  if (Deno.build.os !== "darwin") return true;
  return macos().copyfile(cString(from), cString(to), null, COPYFILE_ACL_AND_XATTR | COPYFILE_NOFOLLOW) === 0;
}

/** Copies the times of the last access and the last change. Only Linux gets them finer than a millisecond. */
export function copyTimes(from: string, to: string): void {
  if (Deno.build.os !== "linux") {
    const { atime, mtime } = Deno.lstatSync(from);
    if (mtime) lutimesSync(to, atime ?? mtime, mtime);
    return;
  }
  const status = new DataView(new ArrayBuffer(STATX_SIZE));
  const { statx, utimensat } = linux();
  if (statx(AT_FDCWD, cString(from), AT_SYMLINK_NOFOLLOW, STATX_ATIME_AND_MTIME, status) !== 0) return;
  const secondsAndNanoseconds = [STATX_ATIME_OFFSET, STATX_MTIME_OFFSET].flatMap((offset) => [
    status.getBigInt64(offset, true),
    BigInt(status.getUint32(offset + 8, true)),
  ]);
  utimensat(AT_FDCWD, cString(to), new BigInt64Array(secondsAndNanoseconds), AT_SYMLINK_NOFOLLOW);
}

export interface FolderContents {
  entries: Deno.DirEntry[];
  /** The names that are not UTF-8, with U+FFFD for the odd bytes. No path of ours reaches such an entry. */
  foreignNames: string[];
}

const records = Buffer.alloc(65_536);

function entryOf(folder: string, name: string, type: number): Deno.DirEntry {
  if (type !== DT_UNKNOWN) {
    return { name, isFile: type === DT_REG, isDirectory: type === DT_DIR, isSymlink: type === DT_LNK };
  }
  const { isFile, isDirectory, isSymlink } = Deno.lstatSync(`${folder}/${name}`);
  return { name, isFile, isDirectory, isSymlink };
}

/**
 * Lists a folder. Linux is asked directly, since Deno 2.7 leaves out a name that is not UTF-8 without a word, and
 * Deno 2.9 changes it. macOS allows no such name.
 */
export function listFolder(folder: string): FolderContents {
  if (Deno.build.os !== "linux") return { entries: [...Deno.readDirSync(folder)], foreignNames: [] };
  const { open, syscall, close } = linux();
  const contents: FolderContents = { entries: [], foreignNames: [] };
  const descriptor = open(cString(folder), constants.O_RDONLY | constants.O_NONBLOCK);
  using _descriptor = { [Symbol.dispose]: () => void close(descriptor) };
  let filled: number;
  while ((filled = syscall(SYS_GETDENTS64, BigInt(descriptor), records, BigInt(records.length))) > 0) {
    for (let start = 0; start < filled; start += records.readUInt16LE(start + DIRENT_LENGTH_OFFSET)) {
      const nameStart = start + DIRENT_NAME_OFFSET;
      let nameEnd = nameStart;
      while (records[nameEnd]) nameEnd++;
      const name = records.toString("utf8", nameStart, nameEnd);
      if (name.includes("\uFFFD") && !isUtf8(records.subarray(nameStart, nameEnd))) {
        contents.foreignNames.push(name);
      } else if (name !== "." && name !== "..") {
        contents.entries.push(entryOf(folder, name, records[start + DIRENT_TYPE_OFFSET]));
      }
    }
  }
  if (filled === 0) return contents;
  // Deno's own attempt gives an error that names the cause.
  Array.from(Deno.readDirSync(folder));
  throw new Error("it could not be listed to its end");
}

const pathBuffer = new Uint8Array(PATH_MAX + 1);
const encoder = new TextEncoder();

/**
 * Reads as much of a file as fits the buffer, in half the time that Deno takes for a small file, and returns the
 * length. Follows no link. Returns `undefined` on any failure, and on any system but Linux.
 */
export function readQuickly(path: string, buffer: Uint8Array<ArrayBuffer>): number | undefined {
  if (Deno.build.os !== "linux") return undefined;
  const { written } = encoder.encodeInto(path, pathBuffer);
  if (written >= PATH_MAX) return undefined;
  pathBuffer[written] = 0;
  const { open, read, close } = linux();
  const descriptor = open(pathBuffer, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  if (descriptor < 0) return undefined;
  let length = 0;
  let count: number;
  while ((count = read(descriptor, buffer.subarray(length), buffer.length - length)) > 0) length += count;
  close(descriptor);
  return count < 0 ? undefined : length;
}
