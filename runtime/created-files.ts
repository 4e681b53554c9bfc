import { entryInfo, isInside } from "../core/paths.ts";
import { entriesOf } from "./journal/trees.ts";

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
  readonly #skipped = new Set<string>();

  /** Notes that this run made the entry and all below it. */
  async claim(root: string): Promise<void> {
    for await (const [path, info] of entriesOf(root)) this.#made.add(identity(path, info));
  }

  /** Whether losing this tree loses only what the run itself made. */
  async owns(root: string, signal: AbortSignal): Promise<boolean> {
    const top = entryInfo(root);
    if (top && !this.#made.has(identity(root, top))) return false;
    for await (const [path, info] of entriesOf(root, signal)) {
      if (!this.#made.has(identity(path, info))) return false;
    }
    return true;
  }

  /** Notes that a dry run has skipped a change to this real path. */
  skip(path: string): void {
    this.#skipped.add(path);
  }

  /** Whether a change that a dry run skipped would have altered what is at this real path. */
  wouldDiffer(path: string): boolean {
    return this.#skipped.values().some((skipped) => isInside(path, skipped) || isInside(skipped, path));
  }
}
