/** Records each step by which a run changes files, and keeps what the step destroys. */
import { createHash, type Hash } from "node:crypto";
import { join } from "node:path";
import { Deadline } from "../../core/deadline.ts";
import { AgentError } from "../../core/errors.ts";
import { withAncestors } from "../../core/path-set.ts";
import { entryInfo, isInside } from "../../core/paths.ts";
import { quote } from "../../core/text.ts";
import { hasHardLinks } from "../files/in-place.ts";
import { copyTree, discard, listTree, type TreeEntry } from "../files/trees.ts";
import { type FileStep, type LoggedStep, scratchPath } from "../files/undo-log.ts";
import type { Database } from "./database.ts";
import { ABSENT, ANYTHING, fingerprintOf, outlineOf } from "./fingerprints.ts";
import { makeRoomForCopies } from "./prune.ts";

/**
 * One row of the table `changes`. What its states are depends on its kind:
 * - "entry": fingerprints. The old entry is kept under the row's id, or is the copy at `source`;
 * - "append": `old` is the file's size and time, and a later state is its size and the hash of what was added;
 * - "rename": the outline of the entry that came from `source`;
 * - "folder": none. The call made the folder, and undo removes it if it is empty.
 */
export interface Change {
  id: number;
  call: number;
  path: string;
  kind: "entry" | "append" | "rename" | "folder";
  source: string | null;
  old: string;
  /** The state after the last finished step. */
  new: string | null;
  /** The state after a step that has begun. If it is set, the run may have been killed before or after that. */
  pending: string | null;
}

/** Where the entry that a change destroyed is kept. */
export function keptPath(db: Database, run: string, { id }: Change): string {
  return join(db.keptFolder(run), String(id));
}

export function scratchOf(run: string, { id, path }: Pick<Change, "id" | "path">): string {
  return scratchPath(path, `${run}-${id}`);
}

/** The call that makes a step. */
export interface StepContext {
  call: number;
  signal: AbortSignal;
  warn(text: string): void;
}

interface OpenChange extends Change {
  keptBytes: number;
  /** For "append": the hash of all that was added so far. */
  added?: Hash;
}

/** How the old entry gets into the journal. Each way falls back to a copy, as between file systems. */
type Keeping = "copy" | "link" | "move";

export class UndoStore {
  #lastId = 0;
  #keptBytes = 0;
  /** By path, the changes that a further step may extend, so that a loop of writes keeps one copy. */
  readonly #extendable = new Map<string, OpenChange>();

  constructor(
    private readonly db: Database,
    private readonly run: string,
    private readonly maxBytes: number,
  ) {}

  async begin(step: FileStep, context: StepContext): Promise<LoggedStep> {
    switch (step.kind) {
      case "folder":
        return this.#stepOf(this.#insert({ kind: "folder", path: step.path, pending: ANYTHING }, context));
      case "append":
        return this.#beginAppend(step, context);
      case "rename":
        return await this.#beginRename(step, context);
      case "remove":
        if (step.movedTo === undefined) return await this.#beginEntry(step, context);
        return await this.#beginRemovalOfMoved(step.path, step.movedTo, context);
      default:
        return await this.#beginEntry(step, context);
    }
  }

  async #beginEntry({ kind, path }: FileStep, context: StepContext): Promise<LoggedStep> {
    const pending = { remove: ABSENT, overwrite: ANYTHING }[kind as string] ?? null;
    let change = this.#earlier(path, "entry", kind === "overwrite");
    let hasTakenEntry = false;
    if (change && change.new === await fingerprintOf(path, context)) this.#update(change, { pending });
    else {
      const keeping = ({ remove: "move", replace: "link" } as Record<string, Keeping>)[kind] ?? "copy";
      ({ change, hasTakenEntry } = await this.#keep(path, { keeping, pending }, context));
    }
    this.#forgetAround(path);
    this.#extendable.set(path, change);
    return { ...this.#stepOf(change), hasTakenEntry };
  }

  #beginAppend({ path, bytes }: FileStep & { kind: "append" }, context: StepContext): LoggedStep {
    const { size, mtime } = Deno.lstatSync(path);
    const earlier = this.#earlier(path, "append", true);
    const isExtended = earlier?.new?.startsWith(`${size} `);
    const added = (isExtended ? earlier!.added!.copy() : createHash("sha256")).update(bytes);
    const pending = `${size + bytes.length} ${added.copy().digest("hex")}`;
    const change = isExtended
      ? this.#update(earlier!, { pending })
      : this.#insert({ kind: "append", path, old: `${size} ${mtime?.getTime() ?? 0}`, pending }, context);
    this.#extendable.set(path, change);
    const step = this.#stepOf(change);
    return { ...step, done: () => step.done().then(() => void (change.added = added)) };
  }

  async #beginRename(
    { path, source }: FileStep & { kind: "rename" },
    context: StepContext,
  ): Promise<LoggedStep> {
    const replaced = entryInfo(path) &&
      this.#stepOf((await this.#keep(path, { keeping: "link", pending: ABSENT }, context)).change);
    const rename = this.#stepOf(
      this.#insert({ kind: "rename", path, source, pending: outlineOf(source) }, context),
    );
    return {
      ...rename,
      done: () => rename.done().then(replaced?.done),
      cancel: () => rename.cancel().then(replaced?.cancel),
    };
  }

  async #beginRemovalOfMoved(path: string, movedTo: string, context: StepContext): Promise<LoggedStep> {
    const old = this.#extendable.get(movedTo)?.new ?? await fingerprintOf(movedTo);
    return this.#stepOf(
      this.#insert({ kind: "entry", path, source: movedTo, old, pending: ABSENT }, context),
    );
  }

  /** The earlier change of this path that a step may extend. */
  #earlier(path: string, kind: Change["kind"], isInPlace: boolean): OpenChange | undefined {
    const change = this.#extendable.get(path);
    if (change?.kind !== kind) return undefined;
    // Any change in between may have reached the file by another of its names.
    if (hasHardLinks(entryInfo(path)) && !(isInPlace && change.id === this.#lastId)) return undefined;
    return change;
  }

  /** A change at, above or below this path must be undone in its turn, so no later step may extend it. */
  #forgetAround(path: string): void {
    for (const above of withAncestors(path)) this.#extendable.delete(above);
    if (!entryInfo(path)?.isDirectory) return;
    for (const other of this.#extendable.keys()) if (isInside(other, path)) this.#extendable.delete(other);
  }

  #insert(fields: Partial<Change> & Pick<Change, "kind" | "path">, { call }: StepContext): OpenChange {
    const change = {
      id: ++this.#lastId,
      call,
      source: null,
      old: ABSENT,
      new: null,
      pending: null,
      ...fields,
    };
    const { id, path, kind, source, old, pending } = change;
    this.db.run(
      "INSERT INTO changes (run, id, call, path, kind, source, old, pending) VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
      ...[this.run, id, call, path, kind, source, old, pending],
    );
    this.#forgetAround(path);
    if (source) this.#forgetAround(source);
    return { ...change, keptBytes: 0 };
  }

  #update(change: OpenChange, states: Partial<Pick<Change, "new" | "pending">>): OpenChange {
    const updated = { ...change, ...states };
    const sql = "UPDATE changes SET new = ?, pending = ? WHERE run = ? AND id = ?";
    this.db.run(sql, updated.new, updated.pending, this.run, change.id);
    return Object.assign(change, states);
  }

  /** Adds a change of the kind "entry", and keeps what is at the path now. */
  async #keep(
    path: string,
    { keeping, pending }: { keeping: Keeping; pending: string | null },
    context: StepContext,
  ): Promise<{ change: OpenChange; hasTakenEntry: boolean }> {
    const deadline = new Deadline(Infinity, context.signal);
    const tree = await listTree(path, deadline);
    const bytes = tree.reduce((sum, { info }) => sum + info.size, 0);
    if (this.#keptBytes + bytes > this.maxBytes) {
      throw new AgentError({
        goal: `keep ${quote(path)} for undo`,
        found:
          `its ${bytes} bytes would take this run over the journal's limit of ${this.maxBytes}, so nothing was changed`,
        hint: "Raise journal.max_mb in the config.",
      });
    }
    const old = await fingerprintOf(path, context);
    const change = this.#insert({ kind: "entry", path, old, pending }, context);
    if (old === ABSENT) return { change, hasTakenEntry: false };
    try {
      this.#addKeptBytes(change, bytes);
      await makeRoomForCopies(this.db, this.maxBytes, context.warn);
      const way = await keepTree(tree, keptPath(this.db, this.run, change), { keeping, deadline });
      return { change, hasTakenEntry: way === "move" };
    } catch (error) {
      await this.#cancel(change);
      throw error;
    }
  }

  #addKeptBytes(change: OpenChange, bytes: number): void {
    if (bytes === 0) return;
    this.db.run("UPDATE runs SET keptBytes = ? WHERE id = ?", this.#keptBytes + bytes, this.run);
    this.#keptBytes += bytes;
    change.keptBytes += bytes;
  }

  async #cancel(change: OpenChange): Promise<void> {
    this.#extendable.delete(change.path);
    if (change.new !== null) return void this.#update(change, { pending: null });
    await discard(keptPath(this.db, this.run, change));
    this.db.run("DELETE FROM changes WHERE run = ? AND id = ?", this.run, change.id);
    this.#addKeptBytes(change, -change.keptBytes);
  }

  #stepOf(change: OpenChange): LoggedStep {
    const scratch = scratchOf(this.run, change);
    return {
      scratch,
      built: async () => void this.#update(change, { pending: await fingerprintOf(scratch) }),
      done: async () => {
        const wasOverwritten = change.kind === "entry" && change.pending === ANYTHING;
        const state = wasOverwritten ? await fingerprintOf(change.path) : change.pending;
        this.#update(change, { new: state, pending: null });
      },
      cancel: () => this.#cancel(change),
    };
  }
}

/** Returns the way that was taken. */
async function keepTree(
  tree: TreeEntry[],
  kept: string,
  { keeping, deadline }: { keeping: Keeping; deadline: Deadline },
): Promise<Keeping> {
  const [{ path, info }] = tree;
  const shortcut =
    { move: Deno.renameSync, link: info.isFile && Deno.linkSync, copy: false as const }[keeping];
  try {
    if (shortcut) {
      shortcut(path, kept);
      return keeping;
    }
  } catch {
    // The journal is on another file system, or on one without hard links.
  }
  await copyTree(tree, kept, { exact: true, deadline });
  return "copy";
}
