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

/** Without a `copy`, `put` leaves nothing at the path. */
interface Disk {
  look(path: string): Promise<Manifest>;
  put(path: string, copy?: string): Promise<void>;
}

const realDisk: Disk = {
  look: manifestOf,
  async put(path, copy) {
    if (!copy) return await discard(path);
    const present = entryInfo(path);
    // A rename would part the file from its other names.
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
function imaginedDisk(): Disk {
  const steps: [string, [string, string][]][] = [];
  return {
    async look(root) {
      let entries = [...await manifestOf(root)];
      for (const [path, put] of steps) {
        entries = [
          ...entries.filter(([at]) => !isInside(at, path)),
          ...put.filter(([at]) => isInside(at, root)),
        ];
      }
      return new Map(entries);
    },
    async put(path, copy) {
      const kept = copy ? [...await manifestOf(copy)] : [];
      steps.push([path, kept.map(([at, entry]) => [join(path, relative(copy!, at)), entry])]);
    },
  };
}

/** Whether the change has still to be undone. Throws the reason if it must be left. */
async function isDue(change: Change, disk: Disk, copy: string): Promise<boolean> {
  const { path, kind, old } = change;
  const parent = dirname(path);
  const found = await disk.look(path);
  const present = fingerprint(path, found);
  if (present === old) return false;
  if (realPath(parent, parent) !== parent) throw new Problem("its folder has become a link");
  if (kind === "folder") {
    if (found.size === 1 && found.get(path)?.startsWith("folder")) return true;
    throw new Problem("it is no longer an empty folder");
  }
  if (present !== (change.new ?? ABSENT)) {
    const why = change.new === null ? "the run ended while changing it" : "it has changed since";
    throw new Problem(old === ABSENT ? why : `${why}; what it was is kept in ${quote(copy, Infinity)}`);
  }
  if (await fingerprintOf(copy) !== old) throw new Problem("its kept copy is missing or damaged");
  return true;
}

/** Takes back a run's changes to files, the newest first. Gives each path that it left, with the reason. */
export async function undoRun(db: Database, run: string, options: UndoOptions): Promise<Map<string, string>> {
  const { dryRun, signal, onStep } = options;
  if (isHeld(db, run)) {
    throw new AgentError({ goal: `undo ${run}`, found: "it is still running", hint: "Stop it first." });
  }
  using _lock = dryRun ? undefined : holdRun(db, run);
  const disk = dryRun ? imaginedDisk() : realDisk;
  const copyOf = ({ id }: Change): string => join(db.keptFolder(run), String(id));
  const changes = db.all<Change>("SELECT * FROM changes WHERE run = ? AND NOT undone ORDER BY id DESC", run);
  const left = new Map<string, string>();
  // The two ends of a move are undone together or not at all.
  const groups = Map.groupBy(changes, ({ kind, call, id }) => kind === "entry" ? call : -id);
  for (const group of groups.values()) {
    signal.throwIfAborted();
    let current = group[0];
    try {
      const due: Change[] = [];
      for (current of group) if (await isDue(current, disk, copyOf(current))) due.push(current);
      // A moved file is back at its source before it leaves its target.
      for (current of due.reverse()) {
        await disk.put(current.path, current.old === ABSENT ? undefined : copyOf(current));
        onStep(current.old === ABSENT ? "remove" : "restore", current.path);
      }
      for (const { id } of dryRun ? [] : group) {
        db.run("UPDATE changes SET undone = 1 WHERE run = ? AND id = ?", run, id);
      }
    } catch (error) {
      for (const { path } of group) {
        left.set(
          path,
          path === current.path ? reasonOf(error) : `it goes with ${quote(current.path, Infinity)}`,
        );
      }
    }
  }
  return left;
}
