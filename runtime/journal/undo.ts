/** Undoes a run's changes to files, from what `UndoStore` recorded and kept. */
import { dirname } from "node:path";
import { AgentError, Problem, reasonOf } from "../../core/errors.ts";
import { PathSet } from "../../core/path-set.ts";
import { realPath } from "../../core/paths.ts";
import { quote } from "../../core/text.ts";
import { copyTree, discard, listTree } from "../files/trees.ts";
import type { Database } from "./database.ts";
import { ABSENT, ANYTHING, fingerprintOf, hashOfRange, outlineOf } from "./fingerprints.ts";
import { holdRun, isHeld } from "./lock.ts";
import { laterPartsOf } from "./runs.ts";
import { type Disk, REAL_DISK, SimulatedDisk } from "./undo-disks.ts";
import { type Change, keptPath, scratchOf } from "./undo-store.ts";

export interface UndoOptions {
  dryRun: boolean;
  signal: AbortSignal;
  /** `remark` says more about the step, if there is more to say. */
  onStep(verb: "restore" | "remove", path: string, remark?: string): void;
}

/** A step that has been found safe, and not made yet. */
type UndoStep = () => void | Promise<void>;

const CHANGED_SINCE = "it has changed since";

/** Works out how to undo each change of one run. Each method throws a `Problem` if undoing it is not safe. */
class UndoPlanner {
  constructor(
    private readonly db: Database,
    private readonly run: string,
    private readonly disk: Disk,
    private readonly options: UndoOptions,
  ) {}

  /** Returns `undefined` if the change never took effect, or has been taken back already. */
  async stepFor(change: Change): Promise<UndoStep | undefined> {
    if (change.kind !== "folder" && change.new === null && change.pending === null) return undefined;
    const step = await this[change.kind](change);
    for (const path of step ? pathsOf(change) : []) {
      const parent = dirname(path);
      if (!this.options.dryRun && realPath(parent, parent) !== parent) {
        throw new Problem("its folder has become a link");
      }
    }
    return step;
  }

  folder(change: Change): UndoStep | undefined {
    const { path } = change;
    const found = this.disk.find(path);
    if (!found) return undefined;
    if (!found.info.isDirectory || this.disk.names(path).length) {
      throw new Problem("it is no longer an empty folder");
    }
    return () => this.#remove(change);
  }

  rename({ path, source, new: finished, pending }: Change): UndoStep | undefined {
    const { disk } = this;
    const outline = finished ?? pending;
    const isAtTarget = outlineOf(path, disk) === outline;
    if (disk.find(source!)) {
      if (finished === null || !isAtTarget && outlineOf(source!, disk) === outline) return undefined;
      throw new Problem(`it was moved from ${quote(source!, Infinity)}, where something else is now`);
    }
    if (!isAtTarget) throw new Problem(`it was moved from ${quote(source!, Infinity)}, and ${CHANGED_SINCE}`);
    return () => {
      disk.rename(path, source!);
      this.options.onStep("restore", source!, `moved back from ${quote(path, Infinity)}`);
    };
  }

  async append({ path, old, new: finished, pending }: Change): Promise<UndoStep | undefined> {
    const [oldSize, oldTime] = old.split(" ").map(Number);
    const [finishedSize, finishedHash] = finished?.split(" ") ?? [oldSize];
    const { info, real } = this.disk.find(path) ?? {};
    if (!info?.isFile) throw new Problem(CHANGED_SINCE);
    const end = Number(finishedSize);
    const hashTo = (end: number): Promise<string> => hashOfRange(real!, { start: oldSize, end });
    if (info.size !== oldSize) {
      // A kill can cut the last append short.
      const mayBeCut = pending !== null && info.size < parseInt(pending);
      const isAsLeft = (info.size === end || mayBeCut && info.size > end)
        ? finishedHash === undefined || finishedHash === await hashTo(end)
        : info.size > end && pending === `${info.size} ${await hashTo(info.size)}`;
      if (!isAsLeft) {
        throw new Problem(`${CHANGED_SINCE}; it had ${oldSize} bytes before the run added to it`);
      }
    }
    return () => {
      this.disk.truncate(path, oldSize, new Date(oldTime));
      if (info.size !== oldSize) this.options.onStep("restore", path);
    };
  }

  async entry(change: Change): Promise<UndoStep | undefined> {
    const { path, old, source, pending } = change;
    const view = this.disk;
    const present = await fingerprintOf(path, { view });
    const copy = source ?? keptPath(this.db, this.run, change);
    if (present === old) return await this.#restoreTime(path, copy, old);
    const isKnown = present === change.new || present === pending;
    if (!isKnown && !(pending === ANYTHING && view.find(path)?.info.isFile)) {
      const place = view.find(copy) ? `; what it was is kept in ${quote(copy, Infinity)}` : "";
      throw new Problem((change.new === null ? "the run ended while changing it" : CHANGED_SINCE) + place);
    }
    if (old === ABSENT) return () => this.#remove(change);
    if (await fingerprintOf(copy, { view }) !== old) {
      const what = source ? "the entry that it was moved to," : "its kept copy";
      throw new Problem(`${what} ${quote(copy, Infinity)}${source ? "," : ""} is missing or has changed`);
    }
    return async () => {
      const remark = isKnown ? undefined : await this.#setAside(change);
      await this.disk.restore({
        path,
        copy,
        mayTakeCopy: source === null,
        scratch: scratchOf(this.run, change),
        mayPassThrough: (state) =>
          this.db.run("UPDATE changes SET pending = ? WHERE run = ? AND id = ?", state, this.run, change.id),
      });
      this.options.onStep("restore", path, remark);
    };
  }

  /** A file that holds its old content again also gets its old time, by which an earlier rename knows it. */
  async #restoreTime(path: string, copy: string, old: string): Promise<UndoStep | undefined> {
    const kept = this.disk.find(copy)?.info;
    if (!kept?.isFile || !kept.mtime || await fingerprintOf(copy, { view: this.disk }) !== old) {
      return undefined;
    }
    return () => this.disk.truncate(path, kept.size, kept.mtime!);
  }

  async #remove(change: Change): Promise<void> {
    await this.disk.remove(change.path, scratchOf(this.run, change));
    this.options.onStep("remove", change.path);
  }

  /** Keeps a file that a kill left half written, since someone may have worked on it afterwards. */
  async #setAside(change: Change): Promise<string | undefined> {
    if (this.options.dryRun) return undefined;
    const aside = `${keptPath(this.db, this.run, change)}-${Date.now()}`;
    await copyTree(await listTree(change.path), aside, { exact: true });
    return `its writing was cut off; what it held is kept in ${quote(aside, Infinity)}`;
  }
}

function pathsOf({ kind, path, source }: Change): string[] {
  return kind === "rename" ? [path, source!] : [path];
}

function changesToUndo(db: Database, run: string): Change[] {
  return db.all<Change>("SELECT * FROM changes WHERE run = ? AND NOT undone ORDER BY id DESC", run);
}

/** Removes the half-built and half-removed entries that a killed run has left beside its files. */
export async function removeScratch(db: Database, run: string): Promise<void> {
  for (const change of changesToUndo(db, run)) await discard(scratchOf(run, change));
}

/** The two ends of a move between file systems are undone together or not at all, the source first. */
function groupsOf(changes: Change[]): Change[][] {
  const groups = Map.groupBy(changes, ({ kind, call, id }) => kind === "entry" ? call : -id);
  const isSource = (change: Change): number => Number((change.new ?? change.pending) === ABSENT);
  return [...groups.values()].map((group) =>
    group.toSorted((a, b) => isSource(b) - isSource(a) || a.id - b.id)
  );
}

/**
 * Undoes the changes of the runs, which are given with the newest first. Returns each path that was not
 * restored, with the reason.
 */
export async function undoRuns(
  db: Database,
  runs: string[],
  options: UndoOptions,
): Promise<Map<string, string>> {
  const { dryRun, signal } = options;
  using locks = new DisposableStack();
  for (const run of runs) {
    if (isHeld(db, run)) {
      throw new AgentError({ goal: `undo ${run}`, found: "it is still running", hint: "Stop it first." });
    }
    if (!dryRun) locks.use(holdRun(db, run));
  }
  const disk = dryRun ? new SimulatedDisk() : REAL_DISK;
  const notUndone = new Map<string, string>();
  // An earlier change waits for a later one at, above or below its path.
  const held = new PathSet();
  for (const run of runs) {
    const planner = new UndoPlanner(db, run, disk, options);
    const changes = changesToUndo(db, run);
    // A run cannot simply be resumed once a change that it builds on may have been undone.
    for (const part of changes.length && !dryRun ? [run, ...laterPartsOf(db, run)] : []) {
      db.run("UPDATE runs SET undone = 1 WHERE id = ?", part);
    }
    for (const group of groupsOf(changes)) {
      signal.throwIfAborted();
      // The change that is being worked on gets the blame for a failure.
      let current = group[0];
      try {
        const steps = new Map<Change, UndoStep | undefined>();
        for (current of group) {
          if (pathsOf(current).some((path) => held.overlaps(path))) {
            throw new Problem("a later change there could not be undone");
          }
          await disk.discard(scratchOf(run, current));
          steps.set(current, await planner.stepFor(current));
        }
        for (current of group) await steps.get(current)?.();
      } catch (error) {
        for (const path of group.flatMap(pathsOf)) {
          const reason = path === current.path
            ? reasonOf(error)
            : `it goes with ${quote(current.path, Infinity)}`;
          if (!notUndone.has(path)) notUndone.set(path, reason);
          held.add(path);
        }
        continue;
      }
      if (dryRun) continue;
      for (const { id } of group) db.run("UPDATE changes SET undone = 1 WHERE run = ? AND id = ?", run, id);
    }
    if (!dryRun && !notUndone.size) await dropCopies(db, run);
  }
  return notUndone;
}

/** Frees the room of a run that is wholly undone. Files that undo has set aside stay. */
async function dropCopies(db: Database, run: string): Promise<void> {
  for (const change of db.all<Change>("SELECT id FROM changes WHERE run = ? AND kind = 'entry'", run)) {
    await discard(keptPath(db, run, change));
  }
  db.run("UPDATE runs SET keptBytes = 0 WHERE id = ?", run);
}
