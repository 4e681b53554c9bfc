import { dirname, join } from "node:path";
import { AgentError } from "../../core/errors.ts";
import { isInside } from "../../core/paths.ts";
import { quote } from "../../core/text.ts";
import type { Plan } from "../../core/tool.ts";
import { missingFolders } from "../disk.ts";
import type { Database } from "./database.ts";
import { prune } from "./prune.ts";
import { ABSENT, discard, duplicate, fingerprintOf, sizeOf } from "./trees.ts";

/** One path that one call changed. `old` and `new` are fingerprints; `new` is null if the run was killed. */
export interface Change {
  id: number;
  call: number;
  path: string;
  /** A "folder" is one that the call made, and is undone by removing it if it is empty. */
  kind: "entry" | "folder";
  old: string;
  new: string | null;
}

/** Keeps copies of the files that a run's changes are about to replace. */
export class UndoStore {
  #lastChangeId = 0;
  #bytes = 0;
  /** Changes that a further write to the same file may extend, so that a loop of appends keeps one copy. */
  readonly #extendable = new Map<string, Change>();

  constructor(
    private readonly db: Database,
    private readonly run: string,
    private readonly maxBytes: number,
  ) {}

  /** Copies and records every path that the plan touches. If this throws, no path is recorded. */
  async before(call: number, plan: Omit<Plan<unknown>, "run">, signal: AbortSignal): Promise<Change[]> {
    const { touches = [], makesFolder } = plan;
    const previous = touches.length === 1 ? this.#extendable.get(touches[0]) : undefined;
    if (previous?.new && previous.new === await fingerprintOf(previous.path, signal)) return [previous];
    for (const path of this.#extendable.keys()) {
      if (touches.some((touched) => isInside(path, touched) || isInside(touched, path))) {
        this.#extendable.delete(path);
      }
    }
    const newChange = (kind: Change["kind"], path: string): Change => (
      { id: ++this.#lastChangeId, call, path, kind, old: ABSENT, new: null }
    );
    const parents = makesFolder ? [makesFolder] : touches.map((path) => dirname(path));
    const folders = parents.flatMap(missingFolders).map((path) => newChange("folder", path));
    const entries = touches.map((path) => newChange("entry", path));
    await this.#store(folders, entries, signal);
    if (entries.length === 1) this.#extendable.set(entries[0].path, entries[0]);
    return entries;
  }

  /** Stores the fingerprint of what each change left, so that undo can detect a later change to the path. */
  async after(changes: Change[]): Promise<void> {
    for (const change of changes) {
      change.new = await fingerprintOf(change.path);
      this.db.run("UPDATE changes SET new = ? WHERE run = ? AND id = ?", change.new, this.run, change.id);
    }
  }

  async #store(folders: Change[], entries: Change[], signal: AbortSignal): Promise<void> {
    const { db, run } = this;
    const copyOf = ({ id }: Change): string => join(db.keptFolder(run), String(id));
    let bytes = 0;
    for (const { path } of entries) bytes += await sizeOf(path, signal);
    if (this.#bytes + bytes > this.maxBytes) {
      throw new AgentError({
        goal: `keep ${quote(entries[0].path)} for undo`,
        found:
          `its ${bytes} bytes would take this run over the journal's limit of ${this.maxBytes}, so nothing was changed`,
        hint: "Raise journal.max_mb in the config.",
      });
    }
    this.#addKeptBytes(bytes);
    try {
      if (bytes > 0) await prune(db, this.maxBytes);
      for (const entry of entries) {
        await duplicate(entry.path, copyOf(entry), signal);
        entry.old = await fingerprintOf(entry.path, signal);
      }
      db.transaction(() => {
        for (const { id, call, path, kind, old } of [...folders, ...entries]) {
          const sql = "INSERT INTO changes (run, id, call, path, kind, old) VALUES (?, ?, ?, ?, ?, ?)";
          db.run(sql, run, id, call, path, kind, old);
        }
      });
    } catch (error) {
      for (const entry of entries) await discard(copyOf(entry));
      this.#addKeptBytes(-bytes);
      throw error;
    }
  }

  #addKeptBytes(bytes: number): void {
    if (bytes === 0) return;
    this.db.run("UPDATE runs SET keptBytes = ? WHERE id = ?", this.#bytes + bytes, this.run);
    this.#bytes += bytes;
  }
}
