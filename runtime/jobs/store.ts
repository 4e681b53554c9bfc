/**
 * Remembers which items of each `agent.each` job are done. The file is apart from the journal, which drops old
 * runs. It holds hashes of the items, and names only those that are not done.
 */
import { join } from "node:path";
import { Problem } from "../../core/errors.ts";
import { dataFolder } from "../../core/folders.ts";
import type { Shard } from "../../core/shard.ts";
import { Database, type Format } from "../journal/database.ts";
import { digest } from "../journal/steps.ts";

export interface ItemRecord {
  /** The hash of the item's key. */
  key: string;
  /** The hash of the whole item. */
  content: string;
  /** An item is stored as "unsure" before it begins, so that a kill leaves it so. */
  status: "done" | "failed" | "unsure";
  label: string | null;
  /** The run that last worked on the item. */
  run: string;
  error: string | null;
}

export interface JobSummary {
  name: string;
  done: number;
  failed: number;
  unsure: number;
}

const FORMAT: Format = {
  name: "jobs",
  migrations: [`
    CREATE TABLE jobs (
      id INTEGER PRIMARY KEY, folder TEXT NOT NULL, name TEXT NOT NULL, keyedBy TEXT, UNIQUE (folder, name)
    );
    CREATE TABLE items (
      job INTEGER NOT NULL REFERENCES jobs ON DELETE CASCADE, key TEXT NOT NULL, content TEXT NOT NULL,
      status TEXT NOT NULL, label TEXT, run TEXT NOT NULL, error TEXT, PRIMARY KEY (job, key)
    );`],
};
const COLUMNS = "key, content, status, label, run, error";

/** The jobs that have run in this working folder. */
export function jobsIn(folder: string): JobSummary[] {
  using db = Database.existing(dataFolder(), FORMAT);
  const count = (status: string): string => `count(*) FILTER (WHERE status = '${status}') AS ${status}`;
  return db?.all<JobSummary>(
    `SELECT name, ${["done", "failed", "unsure"].map(count)} FROM jobs JOIN items ON job = id
     WHERE folder = ? GROUP BY id ORDER BY name`,
    folder,
  ) ?? [];
}

/** The records of one job, which is known by its name and its working folder. */
export class JobStore implements Disposable {
  readonly #resources = new DisposableStack();
  readonly #db: Database;
  readonly #id: number;

  constructor(private readonly folder: string, private readonly name: string) {
    this.#db = this.#resources.use(new Database(dataFolder(), FORMAT));
    // A record must outlast a power cut too, or its item would be entered again.
    this.#db.run("PRAGMA synchronous = FULL");
    this.#db.run("INSERT OR IGNORE INTO jobs (folder, name) VALUES (?, ?)", folder, name);
    [{ id: this.#id }] = this.#db.all<{ id: number }>(
      "SELECT id FROM jobs WHERE folder = ? AND name = ?",
      folder,
      name,
    );
  }

  /** Keeps other runs out until the store is closed. Only the other shards of a job may run beside a shard. */
  lock(shard?: Shard): void {
    const folder = join(dataFolder(), "job-locks");
    Deno.mkdirSync(folder, { recursive: true, mode: 0o700 });
    const take = (suffix: string, isExclusive: boolean): void => {
      const path = join(folder, digest(JSON.stringify([this.folder, this.name])) + suffix);
      const file = this.#resources.use(Deno.openSync(path, { create: true, read: true, write: true }));
      if (file.tryLockSync(isExclusive)) return;
      throw new Problem("it is running already", "Wait until that run has ended.");
    };
    take("", !shard);
    if (shard) take(`-${shard.index}-${shard.count}`, true);
  }

  /** Describes how the keys of the stored items were made. */
  get keyedBy(): string | null {
    return this.#db.all<{ keyedBy: string | null }>("SELECT keyedBy FROM jobs WHERE id = ?", this.#id)[0]
      .keyedBy;
  }

  /** Stores how keys are made from now on. `newKeys` gives the new key of a stored item by its old key. */
  rekey(keyedBy: string, newKeys: Map<string, string>): void {
    this.#db.transaction(() => {
      const moved = this.records().filter(({ key }) => newKeys.has(key));
      for (const { key } of moved) this.forget(key);
      for (const record of moved) this.put({ ...record, key: newKeys.get(record.key)! });
      this.#db.run("UPDATE jobs SET keyedBy = ? WHERE id = ?", keyedBy, this.#id);
    });
  }

  records(): ItemRecord[] {
    return this.#db.all<ItemRecord>(`SELECT ${COLUMNS} FROM items WHERE job = ? ORDER BY rowid`, this.#id);
  }

  /** The keys of the done items of the jobs with this name in other folders. */
  doneElsewhere(): { folder: string; key: string }[] {
    const sql =
      "SELECT folder, key FROM jobs JOIN items ON job = id WHERE name = ? AND id != ? AND status = 'done'";
    return this.#db.all(sql, this.name, this.#id);
  }

  put({ key, content, status, label, run, error }: ItemRecord): void {
    const details = status === "done" ? [null, run, null] : [label, run, error];
    const sql = `INSERT OR REPLACE INTO items (job, ${COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?)`;
    this.#db.run(sql, this.#id, key, content, status, ...details);
  }

  /** Stores the record of an item that begins. Throws if a shard of another count has taken the item. */
  claim(record: ItemRecord): void {
    this.#db.transaction(() => {
      const sql = "SELECT 1 FROM items WHERE job = ? AND key = ? AND status != 'failed'";
      if (this.#db.all(sql, this.#id, record.key).length) {
        throw new Problem("another run has taken the item", "Give all shards the same count.");
      }
      this.put(record);
    });
  }

  forget(key: string): void {
    this.#db.run("DELETE FROM items WHERE job = ? AND key = ?", this.#id, key);
  }

  forgetAll(): void {
    this.#db.run("DELETE FROM items WHERE job = ?", this.#id);
  }

  [Symbol.dispose](): void {
    this.#resources.dispose();
  }
}
