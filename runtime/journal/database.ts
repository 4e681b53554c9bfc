import { join } from "node:path";
import { DatabaseSync, type SQLInputValue, type StatementSync } from "node:sqlite";
import { AgentError } from "../../core/errors.ts";
import { entryInfo } from "../../core/paths.ts";
import { quote } from "../../core/text.ts";

const VERSION_1 = `
  CREATE TABLE runs (
    id TEXT PRIMARY KEY, command TEXT NOT NULL, cwd TEXT NOT NULL, dryRun INTEGER NOT NULL,
    started TEXT NOT NULL, status TEXT NOT NULL, error TEXT,
    durationMs REAL, cpuMs REAL, peakBytes INTEGER, keptBytes INTEGER NOT NULL DEFAULT 0, job TEXT
  );
  CREATE INDEX runs_by_start ON runs (started);
  CREATE TABLE calls (
    run TEXT NOT NULL REFERENCES runs ON DELETE CASCADE, id INTEGER NOT NULL,
    tool TEXT NOT NULL, arguments TEXT, summary TEXT, started TEXT NOT NULL, status TEXT NOT NULL,
    result TEXT, error TEXT, route TEXT, step TEXT, durationMs REAL, cpuMs REAL, peakBytes INTEGER,
    PRIMARY KEY (run, id)
  );
  CREATE TABLE changes (
    run TEXT NOT NULL REFERENCES runs ON DELETE CASCADE, id INTEGER NOT NULL, call INTEGER NOT NULL,
    path TEXT NOT NULL, kind TEXT NOT NULL, old TEXT NOT NULL, new TEXT, undone INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (run, id)
  );
`;

/** Version 1 took a change whose run was killed as finished if nothing was left at its path. */
const VERSION_2 = `
  ALTER TABLE changes ADD COLUMN source TEXT;
  ALTER TABLE changes ADD COLUMN pending TEXT;
  UPDATE changes SET pending = '' WHERE new IS NULL;
  ALTER TABLE runs ADD COLUMN undone INTEGER NOT NULL DEFAULT 0;
  UPDATE runs SET undone = 1 WHERE id IN (SELECT run FROM changes WHERE undone);
  CREATE INDEX runs_with_copies ON runs (keptBytes) WHERE keptBytes > 0;`;

/** A kind of database in Deskhand's data folder. */
export interface Format {
  /** The name of its file, without ".db". */
  name: string;
  /** Entry N brings a file of format N to the next format. A new file has format 0. */
  migrations: string[];
}

const JOURNAL: Format = { name: "journal", migrations: [VERSION_1, VERSION_2] };

/** A SQLite file, by default the journal. Every statement commits by itself, unless it is in a transaction. */
export class Database implements Disposable {
  readonly #db: DatabaseSync;
  readonly #statements = new Map<string, StatementSync>();

  /** Opens the database if it has been written. */
  static existing(folder: string, format = JOURNAL): Database | undefined {
    return entryInfo(join(folder, `${format.name}.db`)) ? new Database(folder, format) : undefined;
  }

  constructor(readonly folder: string, format = JOURNAL) {
    const path = join(folder, `${format.name}.db`);
    Deno.mkdirSync(folder, { recursive: true, mode: 0o700 });
    // SQLite does not wait for other processes while it switches a new file to WAL.
    using openingLock = Deno.openSync(join(folder, `${format.name}.lock`), {
      create: true,
      write: true,
      mode: 0o600,
    });
    openingLock.lockSync(true);
    if (!entryInfo(path)) Deno.writeFileSync(path, new Uint8Array(), { mode: 0o600 });
    this.#db = new DatabaseSync(path);
    try {
      this.#prepare(path, format);
    } catch (error) {
      this.#db.close();
      throw error;
    }
  }

  #prepare(path: string, { name, migrations }: Format): void {
    this.#db.exec("PRAGMA busy_timeout = 10000");
    const [{ user_version: version }] = this.all<{ user_version: number }>("PRAGMA user_version");
    if (version > migrations.length) {
      throw new AgentError({
        goal: `use the ${name} ${quote(path)}`,
        found: `it has format ${version}, and this agent knows format ${migrations.length}`,
        hint: "Update agent, or set AGENT_HOME to another folder.",
      });
    }
    if (version === 0) this.#db.exec("PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL");
    if (version < migrations.length) {
      const steps = [...migrations.slice(version), `PRAGMA user_version = ${migrations.length}`];
      this.transaction(() => this.#db.exec(steps.join("\n")));
    }
    this.#db.exec(
      `PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;
       PRAGMA journal_size_limit = 4194304`,
    );
  }

  #statement(sql: string): StatementSync {
    if (!this.#statements.has(sql)) this.#statements.set(sql, this.#db.prepare(sql));
    return this.#statements.get(sql)!;
  }

  run(sql: string, ...values: SQLInputValue[]): void {
    this.#statement(sql).run(...values);
  }

  all<Row>(sql: string, ...values: SQLInputValue[]): Row[] {
    return this.#statement(sql).all(...values) as Row[];
  }

  transaction(work: () => void): void {
    this.#db.exec("BEGIN IMMEDIATE");
    try {
      work();
      this.#db.exec("COMMIT");
    } finally {
      if (this.#db.isTransaction) this.#db.exec("ROLLBACK");
    }
  }

  /** The bytes that the rows take. */
  size(): number {
    const sql = "SELECT page_count * page_size AS bytes FROM pragma_page_count, pragma_page_size";
    return this.all<{ bytes: number }>(sql)[0].bytes;
  }

  /** The folder for a run's lock and its copies for undo. Each copy is named by the id of its change. */
  keptFolder(run: string): string {
    return join(this.folder, "kept", run);
  }

  [Symbol.dispose](): void {
    this.#db.close();
  }
}
