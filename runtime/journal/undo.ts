/** Undoes a run's changes to files, from the copies that `UndoStore` kept. */
import { dirname, join, relative } from "node:path";
import { AgentError, Problem, reasonOf } from "../../core/errors.ts";
import { entryInfo, isInside, realPath } from "../../core/paths.ts";
import { quote } from "../../core/text.ts";
import type { Database } from "./database.ts";
import { holdRun, isHeld } from "./lock.ts";
import {
  ABSENT,
  discard,
  duplicate,
  fingerprint,
  fingerprintOf,
  type Manifest,
  manifestOf,
} from "./trees.ts";
import type { Change } from "./undo-store.ts";

export interface UndoOptions {
  dryRun: boolean;
  signal: AbortSignal;
  onStep(verb: "restore" | "remove", path: string): void;
}

/** The real disk, or a simulation of it for a dry run. */
interface Disk {
  read(path: string): Promise<Manifest>;
  /** Replaces what is at the path by the copy. Without a copy, leaves nothing there. */
  put(path: string, copy?: string): Promise<void>;
}

const realDisk: Disk = {
  read: manifestOf,
  async put(path, copy) {
    if (!copy) return await discard(path);
    const present = entryInfo(path);
    // A rename would separate the file from its other hard links.
    if (present?.isFile && (present.nlink ?? 1) > 1 && Deno.lstatSync(copy).isFile) {
      return await duplicate(copy, path);
    }
    Deno.mkdirSync(dirname(path), { recursive: true });
    const staged = join(dirname(path), `.restoring-${crypto.randomUUID()}`);
    try {
      await duplicate(copy, staged);
      if (present && (present.isDirectory || Deno.lstatSync(staged).isDirectory)) await discard(path);
      Deno.renameSync(staged, path);
    } finally {
      await discard(staged);
    }
  },
};

/** The disk as it would be after the steps so far. */
function simulatedDisk(): Disk {
  const steps: { target: string; restored: [string, string][] }[] = [];
  return {
    async read(root) {
      let entries = [...await manifestOf(root)];
      for (const { target, restored } of steps) {
        entries = [
          ...entries.filter(([path]) => !isInside(path, target)),
          ...restored.filter(([path]) => isInside(path, root)),
        ];
      }
      return new Map(entries);
    },
    async put(target, copy) {
      const kept = copy ? [...await manifestOf(copy)] : [];
      steps.push({
        target,
        restored: kept.map(([path, entry]) => [join(target, relative(copy!, path)), entry]),
      });
    },
  };
}

/** Whether the change has still to be undone. Throws a `Problem` if undoing it is not safe. */
async function needsUndo(change: Change, disk: Disk, copy: string): Promise<boolean> {
  const { path, kind, old } = change;
  const parent = dirname(path);
  const manifest = await disk.read(path);
  const present = fingerprint(path, manifest);
  if (present === old) return false;
  if (realPath(parent, parent) !== parent) throw new Problem("its folder has become a link");
  if (kind === "folder") {
    if (manifest.size === 1 && manifest.get(path)?.startsWith("folder")) return true;
    throw new Problem("it is no longer an empty folder");
  }
  if (present !== (change.new ?? ABSENT)) {
    const why = change.new === null ? "the run ended while changing it" : "it has changed since";
    throw new Problem(old === ABSENT ? why : `${why}; what it was is kept in ${quote(copy, Infinity)}`);
  }
  if (await fingerprintOf(copy) !== old) throw new Problem("its kept copy is missing or damaged");
  return true;
}

/** Undoes a run's changes, the newest first. Returns each path that was not restored, with the reason. */
export async function undoRun(db: Database, run: string, options: UndoOptions): Promise<Map<string, string>> {
  const { dryRun, signal, onStep } = options;
  if (isHeld(db, run)) {
    throw new AgentError({ goal: `undo ${run}`, found: "it is still running", hint: "Stop it first." });
  }
  using _lock = dryRun ? undefined : holdRun(db, run);
  const disk = dryRun ? simulatedDisk() : realDisk;
  const copyOf = ({ id }: Change): string => join(db.keptFolder(run), String(id));
  const changes = db.all<Change>("SELECT * FROM changes WHERE run = ? AND NOT undone ORDER BY id DESC", run);
  const notUndone = new Map<string, string>();
  // The two ends of a move are undone together or not at all.
  const groups = Map.groupBy(changes, ({ kind, call, id }) => kind === "entry" ? call : -id);
  for (const group of groups.values()) {
    signal.throwIfAborted();
    // The change that is being worked on gets the blame for a failure.
    let current = group[0];
    try {
      const pending: Change[] = [];
      for (const change of group) {
        current = change;
        if (await needsUndo(change, disk, copyOf(change))) pending.push(change);
      }
      // A moved file is back at its source before it leaves its target.
      for (const change of pending.reverse()) {
        current = change;
        const wasAbsent = change.old === ABSENT;
        await disk.put(change.path, wasAbsent ? undefined : copyOf(change));
        onStep(wasAbsent ? "remove" : "restore", change.path);
      }
      if (dryRun) continue;
      for (const { id } of group) db.run("UPDATE changes SET undone = 1 WHERE run = ? AND id = ?", run, id);
    } catch (error) {
      for (const { path } of group) {
        const reason = path === current.path
          ? reasonOf(error)
          : `it goes with ${quote(current.path, Infinity)}`;
        notUndone.set(path, reason);
      }
    }
  }
  return notUndone;
}
