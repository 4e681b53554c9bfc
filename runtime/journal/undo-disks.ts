/** The steps of undo on the real disk, and on a simulation of it for a dry run. */
import { basename, dirname, join } from "node:path";
import { entryInfo } from "../../core/paths.ts";
import { copyTimes } from "../../ffi/files.ts";
import { namesIn } from "../disk.ts";
import { forbidsReplacing, hasHardLinks, overwriteInPlace } from "../files/in-place.ts";
import { copyOwnerAndMode, copyTree, discard, listTree, removeAtOnce } from "../files/trees.ts";
import { ABSENT, ANYTHING, type DiskView, REAL_VIEW } from "./fingerprints.ts";

export interface Restoration {
  path: string;
  /** Where the old entry is. */
  copy: string;
  /** The copy lies in the journal, which needs it no longer. */
  mayTakeCopy: boolean;
  scratch: string;
  /** Notes a state that the path may be left in if undo is killed. */
  mayPassThrough(state: string): void;
}

export interface Disk extends DiskView {
  restore(restoration: Restoration): Promise<void>;
  remove(path: string, scratch: string): Promise<void>;
  discard(scratch: string): Promise<void>;
  rename(from: string, to: string): void;
  /** Gives a file its earlier size and time. */
  truncate(path: string, size: number, mtime: Date): void;
}

function restoreInPlace({ path, copy, mayPassThrough }: Restoration): void {
  mayPassThrough(ANYTHING);
  overwriteInPlace(path, copy);
  copyOwnerAndMode({ path: copy, info: Deno.lstatSync(copy) }, path);
  copyTimes(copy, path);
}

async function restoreByRename(restoration: Restoration): Promise<void> {
  const { path, copy, mayTakeCopy, scratch, mayPassThrough } = restoration;
  Deno.mkdirSync(dirname(path), { recursive: true });
  // A rename cannot replace a folder by a file, a file by a folder, or a folder that is not empty.
  if (entryInfo(path) && (Deno.lstatSync(path).isDirectory || Deno.lstatSync(copy).isDirectory)) {
    mayPassThrough(ABSENT);
    await removeAtOnce(path, scratch);
  }
  try {
    if (mayTakeCopy) return Deno.renameSync(copy, path);
  } catch {
    // The journal is on another file system.
  }
  try {
    await copyTree(await listTree(copy), scratch, { exact: true });
    Deno.renameSync(scratch, path);
  } finally {
    await discard(scratch);
  }
}

export const REAL_DISK: Disk = {
  ...REAL_VIEW,
  async restore(restoration) {
    const present = entryInfo(restoration.path);
    const old = Deno.lstatSync(restoration.copy);
    const areFiles = present?.isFile && old.isFile;
    // A copy of another user's file may belong to this user, and so would the file after a rename.
    if (areFiles && (hasHardLinks(present) || present.uid !== old.uid)) return restoreInPlace(restoration);
    try {
      await restoreByRename(restoration);
    } catch (error) {
      if (!areFiles || !forbidsReplacing(error)) throw error;
      restoreInPlace(restoration);
    }
  },
  remove: removeAtOnce,
  discard,
  rename(from, to) {
    Deno.mkdirSync(dirname(to), { recursive: true });
    Deno.renameSync(from, to);
  },
  truncate(path, size, mtime) {
    if (Deno.lstatSync(path).size !== size) Deno.truncateSync(path, size);
    try {
      Deno.utimeSync(path, new Date(), mtime);
    } catch {
      // Only a file's owner may set its times.
    }
  },
};

/** An entry of the simulated disk. A folder's entries are those of the real folder, apart from `changed`. */
interface Node {
  real: string;
  changed: Map<string, Node | undefined>;
}

const nodeAt = (real: string): Node => ({ real, changed: new Map() });

/** The disk as it would be after the steps so far. */
export class SimulatedDisk implements Disk {
  readonly #roots = new Map<string, Node>();
  /** What was changed in place, by device and inode, so that it shows under each hard link. */
  readonly #contents = new Map<string, { info: Deno.FileInfo; real: string }>();

  find(path: string): { info: Deno.FileInfo; real: string } | undefined {
    const node = this.#node(path);
    const found = node && REAL_VIEW.find(node.real);
    return found && (this.#contents.get(keyOf(found)) ?? found);
  }

  names(folder: string): string[] {
    const { real, changed } = this.#node(folder)!;
    return [...new Set([...namesIn(real), ...changed.keys()])].filter((name) =>
      this.find(join(folder, name))
    );
  }

  restore({ path, copy, mayTakeCopy }: Restoration): Promise<void> {
    const old = this.find(copy)!;
    const present = this.#node(path) && REAL_VIEW.find(this.#node(path)!.real);
    if (old.info.isFile && hasHardLinks(present?.info)) this.#contents.set(keyOf(present!), old);
    else this.#set(path, mayTakeCopy ? nodeAt(copy) : this.#node(copy));
    return Promise.resolve();
  }

  remove(path: string): Promise<void> {
    return Promise.resolve(this.#set(path, undefined));
  }

  discard(scratch: string): Promise<void> {
    return this.remove(scratch);
  }

  rename(from: string, to: string): void {
    this.#set(to, this.#node(from));
    this.#set(from, undefined);
  }

  truncate(path: string, size: number, mtime: Date): void {
    const { info, real } = this.find(path)!;
    this.#contents.set(keyOf(REAL_VIEW.find(this.#node(path)!.real)!), {
      info: { ...info, size, mtime },
      real,
    });
  }

  #node(path: string): Node | undefined {
    const isRoot = dirname(path) === path;
    const parent = isRoot ? { real: "", changed: this.#roots } : this.#node(dirname(path));
    const name = isRoot ? path : basename(path);
    if (parent && !parent.changed.has(name)) parent.changed.set(name, nodeAt(join(parent.real, name)));
    return parent?.changed.get(name);
  }

  #set(path: string, node: Node | undefined): void {
    this.#node(dirname(path))?.changed.set(basename(path), node);
  }
}

function keyOf({ info, real }: { info: Deno.FileInfo; real: string }): string {
  return info.ino ? `${info.dev} ${info.ino}` : real;
}
