/** What Deno cannot do with files: copy extended attributes and exact times, and see names that are not UTF-8. */
import { isUtf8 } from "node:buffer";
import { lutimesSync } from "node:fs";
import { cString, library, nativeBytes } from "./library.ts";

const linux = library("libc.so.6", {
  opendir: { parameters: ["buffer"], result: "pointer" },
  readdir: { parameters: ["pointer"], result: "pointer" },
  closedir: { parameters: ["pointer"], result: "i32" },
  llistxattr: { parameters: ["buffer", "buffer", "usize"], result: "isize" },
  lgetxattr: { parameters: ["buffer", "buffer", "buffer", "usize"], result: "isize" },
  lsetxattr: { parameters: ["buffer", "buffer", "buffer", "usize", "i32"], result: "i32" },
  statx: { parameters: ["i32", "buffer", "i32", "u32", "buffer"], result: "i32" },
  utimensat: { parameters: ["i32", "buffer", "buffer", "i32"], result: "i32" },
}, "Install it (Debian, Ubuntu: libc6).");

const macos = library("/usr/lib/libSystem.B.dylib", {
  copyfile: { parameters: ["buffer", "buffer", "pointer", "u32"], result: "i32" },
}, "It is part of macOS.");

const AT_FDCWD = -100;
const AT_SYMLINK_NOFOLLOW = 0x100;
const STATX_ATIME_AND_MTIME = 0x20 | 0x40;
const DIRENT_LENGTH_OFFSET = 16;
const DIRENT_NAME_OFFSET = 19;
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

/**
 * Returns the names in a folder that are not UTF-8, with U+FFFD for the odd bytes. Deno 2.7 leaves such names out
 * of a listing without a word. Only Linux is asked, as macOS allows no such name.
 */
export function foreignNamesIn(folder: string): string[] {
  if (Deno.build.os !== "linux") return [];
  const { opendir, readdir, closedir } = linux();
  const stream = opendir(cString(folder));
  if (!stream) throw new Error("it cannot be opened");
  const foreign: string[] = [];
  for (let entry; (entry = readdir(stream));) {
    const length = new Deno.UnsafePointerView(entry).getUint16(DIRENT_LENGTH_OFFSET);
    const padded = new Uint8Array(nativeBytes(entry, length), DIRENT_NAME_OFFSET);
    const name = padded.subarray(0, padded.indexOf(0));
    if (name.some((byte) => byte > 0x7f) && !isUtf8(name)) foreign.push(new TextDecoder().decode(name));
  }
  closedir(stream);
  return foreign.sort();
}
