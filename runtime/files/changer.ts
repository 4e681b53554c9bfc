/**
 * Changes files so that a failure or a kill leaves each path as it was or as it should be. A new entry is built
 * beside its path and then renamed onto it. Each step goes into the undo log before it is made.
 */
import { dirname } from "node:path";
import type { Deadline } from "../../core/deadline.ts";
import { Problem } from "../../core/errors.ts";
import { entryInfo } from "../../core/paths.ts";
import { quote } from "../../core/text.ts";
import { confirmReal, missingFolders } from "../disk.ts";
import {
  appendInPlace,
  type Content,
  forbidsReplacing,
  hasHardLinks,
  overwriteInPlace,
  PartlyChanged,
} from "./in-place.ts";
import {
  checkRemovable,
  copyOwnerAndMode,
  copyTree,
  discard,
  holdsData,
  isUnchanged,
  linkTarget,
  listTree,
  removeAtOnce,
  renameWithinFileSystem,
  type TreeEntry,
  versionOf,
} from "./trees.ts";
import type { FileStep, LoggedStep, UndoLog } from "./undo-log.ts";

/** Something else changed a path after the change was planned. Nothing was changed, so it can be planned anew. */
export class ChangedMeanwhile extends Problem {
  constructor(path: string) {
    super(`${quote(path, Infinity)} keeps changing`, "Stop the program that writes to it.");
  }
}

/** A real path that has been permitted, with what was there when the change was planned. */
export interface Destination {
  path: string;
  info: Deno.FileInfo | undefined;
}

export function destinationAt(path: string): Destination {
  return { path, info: entryInfo(path) };
}

/** A new file could not get the owner or the attributes of the file that it was to replace. */
class CannotImitate extends Error {}

function confirmAsPlanned({ path, info }: Destination): void {
  confirmReal(dirname(path));
  if (versionOf(entryInfo(path)) !== versionOf(info)) throw new ChangedMeanwhile(path);
}

async function removeListed(tree: TreeEntry[], scratch: string): Promise<void> {
  try {
    await removeAtOnce(tree[0].path, scratch);
  } catch (error) {
    throw await isUnchanged(tree).catch(() => false) ? error : new PartlyChanged(error);
  }
}

export function isSameFile(a: Deno.FileInfo, b: Deno.FileInfo | undefined): boolean {
  return Boolean(a.ino) && a.ino === b?.ino && a.dev === b.dev && hasHardLinks(a);
}

export class FileChanger {
  constructor(private readonly log: UndoLog, private readonly deadline: Deadline) {}

  /** Makes the folder with its parents, and runs `work`. If that fails, the new folders are removed again. */
  async inFolder(folder: string, work: () => Promise<void> = () => Promise.resolve()): Promise<void> {
    const [outermost] = missingFolders(folder);
    if (!outermost) {
      if (!entryInfo(folder)?.isDirectory) throw new Problem(`${quote(folder, Infinity)} is not a folder`);
      return await work();
    }
    await this.#logged({ kind: "folder", path: outermost }, async () => {
      confirmReal(dirname(outermost));
      Deno.mkdirSync(outermost);
      try {
        await this.inFolder(folder, work);
      } catch (error) {
        await Deno.remove(outermost).catch(() => {});
        throw error;
      }
    });
  }

  /** Creates or overwrites a file. One that is overwritten keeps its mode, owner, attributes and hard links. */
  async write(destination: Destination, content: Content): Promise<void> {
    const { path, info } = destination;
    // A rename would also replace a file that may not be written.
    if (info) Deno.openSync(path, { write: true }).close();
    const build = async (scratch: string): Promise<void> => {
      if (typeof content === "string") await Deno.copyFile(content, scratch);
      else await Deno.writeFile(scratch, content, { createNew: true, mode: info ? 0o600 : undefined });
      if (info && !copyOwnerAndMode({ path, info }, scratch)) throw new CannotImitate();
    };
    try {
      if (!hasHardLinks(info)) return await this.#replace(destination, build);
    } catch (error) {
      if (!info || !(error instanceof CannotImitate || forbidsReplacing(error))) throw error;
    }
    await this.#logged({ kind: "overwrite", path }, () => {
      confirmAsPlanned(destination);
      overwriteInPlace(path, content);
    });
  }

  async append(path: string, bytes: Uint8Array): Promise<void> {
    if (!entryInfo(path)) return await this.write({ path, info: undefined }, bytes);
    await this.#logged({ kind: "append", path, bytes }, () => {
      confirmReal(path);
      appendInPlace(path, bytes);
    });
  }

  async copy(from: string, destination: Destination): Promise<void> {
    const tree = await this.#listToCopy(from);
    if (destination.info) return await this.write(destination, from);
    await this.#replace(
      destination,
      (scratch) => copyTree(tree, scratch, { exact: false, deadline: this.deadline }),
    );
  }

  async move(from: string, destination: Destination): Promise<void> {
    const { path, info } = destination;
    // A rename between two hard links of one file does nothing.
    if (isSameFile(Deno.lstatSync(from), info)) return await this.remove(from);
    // The folders tell that before a file at the target has been kept.
    const deviceOf = (entry: string): number => Deno.lstatSync(dirname(entry)).dev;
    if (deviceOf(from) === deviceOf(path) && await this.#rename(from, destination)) return;

    const tree = await this.#listToCopy(from);
    checkRemovable(tree);
    await this.#replace(destination, async (scratch) => {
      await copyTree(tree, scratch, { exact: true, deadline: this.deadline });
      if (!await isUnchanged(tree)) throw new ChangedMeanwhile(from);
    });
    await this.#logged({ kind: "remove", path: from, movedTo: path }, async ({ scratch }) => {
      if (!await isUnchanged(tree)) throw new Problem("it changed after it was copied, so both are left");
      await removeListed(tree, scratch);
    });
  }

  async remove(path: string): Promise<void> {
    confirmReal(dirname(path));
    const tree = await listTree(path, this.deadline.overtime(Infinity));
    if (!tree.length) throw new ChangedMeanwhile(path);
    checkRemovable(tree);
    await this.#logged({ kind: "remove", path }, async ({ scratch, hasTakenEntry }) => {
      if (hasTakenEntry) return;
      if (!await isUnchanged(tree)) throw new ChangedMeanwhile(path);
      await removeListed(tree, scratch);
    });
  }

  /** Lists a tree, and throws unless all of it can be copied. */
  async #listToCopy(root: string): Promise<TreeEntry[]> {
    confirmReal(dirname(root));
    const tree = await listTree(root, this.deadline);
    if (!tree.length) throw new ChangedMeanwhile(root);
    for (const { path, info } of tree) {
      if (!holdsData(info)) throw new Problem(`${quote(path, Infinity)} is not a regular file`);
      if (info.isSymlink) linkTarget(path);
    }
    return tree;
  }

  /** Returns false, with nothing changed, if the system cannot rename between the two places. */
  async #rename(source: string, destination: Destination): Promise<boolean> {
    const logged = await this.log.begin({ kind: "rename", path: destination.path, source });
    let isRenamed = false;
    try {
      confirmReal(dirname(source));
      confirmAsPlanned(destination);
      isRenamed = renameWithinFileSystem(source, destination.path);
    } finally {
      await (isRenamed ? logged.done() : logged.cancel());
    }
    return isRenamed;
  }

  #replace(destination: Destination, build: (scratch: string) => Promise<void>): Promise<void> {
    return this.#logged({ kind: "replace", path: destination.path }, async ({ scratch, built }) => {
      try {
        confirmAsPlanned(destination);
        await build(scratch);
        await built();
        this.deadline.signal.throwIfAborted();
        confirmAsPlanned(destination);
        Deno.renameSync(scratch, destination.path);
      } catch (error) {
        await discard(scratch);
        throw error;
      }
    });
  }

  async #logged(step: FileStep, work: (logged: LoggedStep) => void | Promise<void>): Promise<void> {
    const logged = await this.deadline.pausedDuring(() => this.log.begin(step));
    try {
      await work(logged);
    } catch (error) {
      await (error instanceof PartlyChanged ? logged.done() : logged.cancel());
      throw error;
    }
    await logged.done();
  }
}
