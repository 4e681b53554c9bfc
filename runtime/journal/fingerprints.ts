/** Short texts by which undo tells whether a path is still as a run left it. The journal stores them. */
import { createHash } from "node:crypto";
import { join } from "node:path";
import { entryInfo } from "../../core/paths.ts";
import { namesIn } from "../disk.ts";
import { linkTarget } from "../files/trees.ts";
import { MIB } from "../limits.ts";

/** The fingerprint of a place where nothing is. */
export const ABSENT = "";
/** Stands for any content, while a file is overwritten in place. */
export const ANYTHING = "*";

/** A way to look at files: the real disk, or the disk as a dry run of undo would have left it. */
export interface DiskView {
  /** Describes the entry, and gives the real path from which its content can be read. */
  find(path: string): { info: Deno.FileInfo; real: string } | undefined;
  names(folder: string): string[];
}

export const REAL_VIEW: DiskView = {
  find(path) {
    const info = entryInfo(path);
    return info && { info, real: path };
  },
  names: namesIn,
};

/** The SHA-256 of the bytes of a file from `start` up to `end`. */
export async function hashOfRange(
  path: string,
  { start = 0, end, signal }: { start?: number; end: number; signal?: AbortSignal },
): Promise<string> {
  const hash = createHash("sha256");
  const buffer = new Uint8Array(Math.min(end - start, MIB));
  using file = Deno.openSync(path);
  file.seekSync(start, Deno.SeekMode.Start);
  for (let position = start; position < end;) {
    const length = await file.read(buffer.subarray(0, end - position));
    if (length === null) break;
    signal?.throwIfAborted();
    hash.update(buffer.subarray(0, length));
    position += length;
  }
  return hash.digest("hex");
}

function hashOfLines(lines: string[]): string {
  return createHash("sha256").update(lines.toSorted().join("\n")).digest("hex");
}

/**
 * A hash that is the same for two trees exactly if their names, types, modes and contents are. Pipes, sockets
 * and devices are left out.
 */
export async function fingerprintOf(
  root: string,
  { view = REAL_VIEW, signal }: { view?: DiskView; signal?: AbortSignal } = {},
): Promise<string> {
  const lines: string[] = [];
  async function visit(path: string, relative: string): Promise<void> {
    const { info, real } = view.find(path) ?? {};
    if (!info || !real) return;
    const add = (text: string): number => lines.push(JSON.stringify([relative, text]));
    if (info.isSymlink) add(`link ${linkTarget(real)}`);
    else if (info.isFile) add(`file ${info.mode} ${await hashOfRange(real, { end: info.size, signal })}`);
    else if (info.isDirectory) {
      add(`folder ${info.mode}`);
      for (const name of view.names(path)) await visit(join(path, name), join(relative, name));
    }
  }
  await visit(root, "");
  return lines.length ? hashOfLines(lines) : ABSENT;
}

/** Tells a renamed entry from another without reading it: a file by size and time, a folder by its names. */
export function outlineOf(path: string, view = REAL_VIEW): string {
  const { info, real } = view.find(path) ?? {};
  if (!info || !real) return ABSENT;
  if (info.isFile) return `file ${info.size} ${info.mtime?.getTime()}`;
  if (!info.isDirectory) return `other ${info.size}`;
  // A folder may be renamed although it cannot be read, or holds names that are not UTF-8.
  try {
    return `folder ${hashOfLines(view.names(path))}`;
  } catch {
    return "folder";
  }
}
