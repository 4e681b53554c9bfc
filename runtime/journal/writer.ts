import { join } from "node:path";
import { parse, stringify } from "../../core/messages.ts";
import { mapTexts } from "../masks.ts";
import { Database } from "./database.ts";
import { holdRun } from "./lock.ts";
import type { Meter } from "./meter.ts";
import { makeRoomForRows } from "./prune.ts";
import { digest, type Job, MAX_CHANGE_RESULT_CHARACTERS, MAX_STEP_CHARACTERS, type Step } from "./steps.ts";
import { UndoStore } from "./undo-store.ts";
import { boundedJson, boundedText } from "./values.ts";

export interface RunFacts {
  id: string;
  command: string;
  cwd: string;
  dryRun: boolean;
  maxBytes: number;
  meter: Meter;
}

export interface CallFacts {
  id: number;
  tool: string;
  meter: { started: string; read(): (number | null)[] };
  status: string;
  args?: unknown;
  summary?: string;
  result?: unknown;
  error?: string;
  route?: string;
  step?: Step;
}

type Texts = Record<"arguments" | "summary" | "result" | "error" | "step", string | null>;

/** The size limit is checked again after this many characters of rows. */
const PRUNE_EVERY_CHARACTERS = 64 * 1024;

/** Writes the rows of one run. */
export class Writer {
  readonly undoStore: UndoStore;
  readonly #db: Database;
  readonly #lock: Deno.FsFile;
  #writtenSincePrune = 0;

  constructor(
    folder: string,
    private readonly run: RunFacts,
    private readonly redact: (text: string) => string,
  ) {
    using opened = new DisposableStack();
    this.#db = opened.use(new Database(folder));
    this.#lock = opened.use(holdRun(this.#db, run.id));
    this.#db.run(
      "INSERT INTO runs (id, command, cwd, dryRun, started, status) VALUES (?, ?, ?, ?, ?, 'running')",
      ...[run.id, this.#textColumn(run.command), run.cwd, Number(run.dryRun), run.meter.started],
    );
    this.undoStore = new UndoStore(this.#db, run.id, run.maxBytes);
    opened.move();
  }

  async call({ id, tool, meter, status, ...facts }: CallFacts): Promise<void> {
    const [args, result] = [facts.args, facts.result].map((value) => boundedJson(value, this.redact));
    const [summary, error] = [facts.summary, facts.error].map((text) => this.#textColumn(text));
    const row = [
      this.run.id,
      id,
      tool,
      args,
      summary,
      meter.started,
      status,
      result,
      error,
      facts.route ?? null,
      facts.step ? this.#stepColumn(facts.step) : null,
    ];
    this.#db.run(
      "INSERT OR REPLACE INTO calls VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
      ...row,
      ...status === "running" ? [null, null, null] : meter.read(),
    );
    this.#writtenSincePrune += row.join().length;
    if (this.#writtenSincePrune > PRUNE_EVERY_CHARACTERS) await this.#shrink();
  }

  job(job: Job): void {
    this.#db.run("UPDATE runs SET job = ? WHERE id = ?", stringify(job, this.redact), this.run.id);
  }

  /** Redacts this run's rows again, since a text may be stored before it is known to be secret. */
  scrub(): void {
    const { id, command } = this.run;
    const db = this.#db;
    const [{ before }] = db.all<{ before: number }>("SELECT total_changes() AS before");
    const redactJson = (json: string | null): string | null =>
      json ? stringify(parse(json), this.redact) : json;
    const redactText = (text: string | null): string | null => text ? this.redact(text) : text;
    db.transaction(() => {
      const storedCommand = this.#textColumn(command);
      db.run("UPDATE runs SET command = ? WHERE id = ? AND command != ?", storedCommand, id, storedCommand);
      const [{ job }] = db.all<{ job: string | null }>("SELECT job FROM runs WHERE id = ?", id);
      if (redactJson(job) !== job) db.run("UPDATE runs SET job = ? WHERE id = ?", redactJson(job), id);
      const select = "SELECT id, arguments, summary, result, error, step FROM calls WHERE run = ?";
      for (const row of db.all<Texts & { id: number }>(select, id)) {
        const old = [row.arguments, row.result, row.step, row.summary, row.error];
        const clean = [
          ...[row.arguments, row.result].map(redactJson),
          row.step && this.#stepColumn(parse(row.step) as Step),
          ...[row.summary, row.error].map(redactText),
        ];
        if (clean.every((text, i) => text === old[i])) continue;
        const update =
          "UPDATE calls SET arguments = ?, result = ?, step = ?, summary = ?, error = ? WHERE run = ? AND id = ?";
        db.run(update, ...clean, id, row.id);
      }
    });
    const [{ after }] = db.all<{ after: number }>("SELECT total_changes() AS after");
    // The write-ahead log still holds the pages with the secrets in them.
    if (after > before) db.all("PRAGMA wal_checkpoint(TRUNCATE)");
  }

  async close(status: string, error?: string): Promise<void> {
    using db = this.#db;
    const folder = db.keptFolder(this.run.id);
    {
      using _lock = this.#lock;
      db.run(
        "UPDATE runs SET status = ?, error = ?, durationMs = ?, cpuMs = ?, peakBytes = ? WHERE id = ?",
        ...[status, this.#textColumn(error), ...this.run.meter.read(), this.run.id],
      );
      await this.#shrink();
    }
    try {
      await Deno.remove(join(folder, "lock"));
      await Deno.remove(folder);
    } catch {
      // The folder stays if it holds copies for undo.
    }
  }

  #stepColumn({ arguments: args, kept, failure, ...step }: Step): string {
    const unlessTooLarge = <T>(value: T): T | undefined =>
      stringify(value ?? null).length > MAX_STEP_CHARACTERS ? undefined : mapTexts(value, this.redact);
    const maxChangeResult = Math.min(MAX_CHANGE_RESULT_CHARACTERS, this.run.maxBytes / 16);
    const maxResult = Math.max(MAX_STEP_CHARACTERS, step.change || step.acted ? maxChangeResult : 0);
    const maskedKept = mapTexts(kept, this.redact);
    const keptJson = stringify(maskedKept ?? null);
    const result = keptJson.length > maxResult ? { resultDigest: digest(keptJson) } : { kept: maskedKept };
    const rest = parse(stringify(step, this.redact)) as Step;
    return stringify({
      ...rest,
      ...result,
      arguments: unlessTooLarge(args),
      failure: unlessTooLarge(failure),
    });
  }

  #textColumn(text?: string): string | null {
    return text === undefined ? null : boundedText(this.redact(text), 16_000);
  }

  /**
   * Prunes old runs. If the runs in use exceed the limit by themselves, this run drops the older half of its
   * calls.
   */
  async #shrink(): Promise<void> {
    const { id, maxBytes } = this.run;
    this.#writtenSincePrune = 0;
    await makeRoomForRows(this.#db, maxBytes);
    if (this.#db.size() <= maxBytes) return;
    this.#db.run(
      `DELETE FROM calls WHERE run = ? AND status != 'running'
       AND id < (SELECT avg(id) FROM calls WHERE run = ? AND status != 'running')`,
      id,
      id,
    );
  }
}
