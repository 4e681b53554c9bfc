import { Deadline } from "../core/deadline.ts";
import { PathSet } from "../core/path-set.ts";
import { entryInfo } from "../core/paths.ts";
import { listTree } from "./files/trees.ts";

/** A key for an entry that stays the same through a rename, and changes when anyone writes to the file. */
function identity(path: string, info: Deno.FileInfo): string {
  const state = info.isDirectory ? [] : [info.size, info.mtime?.getTime()];
  return [info.dev, info.ino || path, info.birthtime?.getTime(), ...state].join();
}

/**
 * Tracks what this run has created on disk, and what a dry run would have changed. Works without a journal.
 */
export class CreatedFiles {
  readonly #made = new Set<string>();
  readonly #skipped = new PathSet();

  /** Notes that this run made the entry and all below it. */
  async claim(root: string): Promise<void> {
    for (const { path, info } of await listTree(root)) this.#made.add(identity(path, info));
  }

  /** Notes that this run made the entry itself, whatever is in it. */
  claimEntry(path: string): void {
    this.#made.add(identity(path, Deno.lstatSync(path)));
  }

  /** Whether losing this tree loses only what the run itself made. */
  async owns(root: string, signal: AbortSignal): Promise<boolean> {
    const top = entryInfo(root);
    if (top && !this.#made.has(identity(root, top))) return false;
    const tree = await listTree(root, new Deadline(Infinity, signal));
    return tree.every(({ path, info }) => this.#made.has(identity(path, info)));
  }

  /** Notes that a dry run has skipped a change to this real path. */
  skip(path: string): void {
    this.#skipped.add(path);
  }

  /** Whether a change that a dry run skipped would have altered what is at this real path. */
  wouldDiffer(path: string): boolean {
    return this.#skipped.overlaps(path);
  }
}
