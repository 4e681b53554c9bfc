/** Reads runs and their calls from the journal. */
import { AgentError } from "../../core/errors.ts";
import { dataFolder } from "../../core/folders.ts";
import { parse } from "../../core/messages.ts";
import { quote } from "../../core/text.ts";
import { Database } from "./database.ts";
import { isHeld } from "./lock.ts";
import { type Job, JOB_ITEMS, JOB_MARK, MODEL_REQUEST, type Step, STEP_MARK } from "./steps.ts";

interface Measured {
  started: string;
  status: string;
  error: string | null;
  durationMs: number | null;
  cpuMs: number | null;
  peakBytes: number | null;
}

export interface Run extends Measured {
  id: string;
  command: string;
  cwd: string;
  dryRun: boolean;
  keptBytes: number;
  /** How many rows it has. */
  calls: number;
  /** How many of those rows are calls, by `isCall`. */
  toolCalls: number;
}

export interface RecordedCall extends Measured {
  run: string;
  id: number;
  tool: string;
  arguments: unknown;
  summary: string | null;
  result: unknown;
  route: string | null;
}

export interface RecordedStep extends RecordedCall {
  step: Step;
}

/** The names of the rows that are stored beside a run's calls, but are not counted as calls. */
const NOT_CALLS = [MODEL_REQUEST, STEP_MARK, JOB_ITEMS, JOB_MARK];

const MEASURED = "started, status, error, durationMs, cpuMs, peakBytes";
const SELECT = `SELECT id, command, cwd, dryRun, keptBytes, ${MEASURED},
  (SELECT count(*) FROM calls WHERE run = runs.id) AS calls,
  (SELECT count(*) FROM calls WHERE run = runs.id AND tool NOT IN ('${NOT_CALLS.join("', '")}')) AS toolCalls
  FROM runs`;

export function isCall({ tool }: RecordedCall): boolean {
  return !NOT_CALLS.includes(tool);
}

/** Turns a row into a run. A run that is marked as running, but whose lock is free, was killed. */
function runFromRow(db: Database, row: Run): Run {
  const run = { ...row, dryRun: Boolean(row.dryRun) };
  if (run.status !== "running" || isHeld(db, run.id)) return run;
  // The run may have ended normally since its row was read.
  const [latest = row] = db.all<Run>(`${SELECT} WHERE id = ?`, run.id);
  return { ...latest, dryRun: run.dryRun, status: latest.status === "running" ? "killed" : latest.status };
}

/** Returns the last runs, the newest first. */
function lastRuns(db: Database, count: number): Run[] {
  return db.all<Run>(`${SELECT} ORDER BY started DESC, rowid DESC LIMIT ?`, count).map((row) =>
    runFromRow(db, row)
  );
}

function noSuchRun(name: string): AgentError {
  return new AgentError({
    goal: `find the run ${quote(name)}`,
    found: "the journal does not hold it",
    hint: '"agent history" lists the runs.',
  });
}

/** The user's journal, in which to find the run `name`. Without a journal there is no such run. */
export function journalFor(name: string): Database {
  const db = Database.existing(dataFolder());
  if (!db) throw noSuchRun(name);
  return db;
}

/** The newest runs in the user's journal. */
export function recentRuns(count: number): Run[] {
  using db = Database.existing(dataFolder());
  return db ? lastRuns(db, count) : [];
}

/** `name` is an id, or "last" for the newest. */
export function findRun(db: Database, name: string): Run {
  const [run] = name === "last"
    ? lastRuns(db, 1)
    : db.all<Run>(`${SELECT} WHERE id = ?`, name).map((row) => runFromRow(db, row));
  if (!run) throw noSuchRun(name);
  return run;
}

export function jobOf(db: Database, run: Run): Job | undefined {
  const [{ job }] = db.all<{ job: string | null }>("SELECT job FROM runs WHERE id = ?", run.id);
  return job === null ? undefined : JSON.parse(job);
}

/** The id of the run that resumed this one. */
function resumerOf(db: Database, run: string): string | undefined {
  return db.all<{ id: string }>("SELECT id FROM runs WHERE job ->> 'resumes' = ? AND NOT dryRun", run)[0]?.id;
}

/** The runs that went on from this one, in order. */
export function laterPartsOf(db: Database, run: string): string[] {
  const next = resumerOf(db, run);
  return next ? [next, ...laterPartsOf(db, next)] : [];
}

/** The run and those that it resumed, the newest first. `dropped` is an earlier one that the journal lacks. */
export function partsOf(db: Database, run: string): { parts: string[]; dropped?: string } {
  const sql = "SELECT iif(dryRun, NULL, job ->> 'resumes') AS resumes FROM runs WHERE id = ?";
  const [row] = db.all<{ resumes: string | null }>(sql, run);
  if (!row) return { parts: [], dropped: run };
  const earlier = row.resumes ? partsOf(db, row.resumes) : { parts: [] };
  return { ...earlier, parts: [run, ...earlier.parts] };
}

/** How much of the changes to files that this run builds on has been undone. */
export function undoneShareOf(db: Database, run: string): "none" | "some" | "all" {
  const [{ undone }] = db.all<{ undone: number }>("SELECT undone FROM runs WHERE id = ?", run);
  if (!undone) return "none";
  const isLeft = (part: string): boolean =>
    db.all("SELECT 1 FROM changes WHERE run = ? AND NOT undone LIMIT 1", part).length > 0;
  return partsOf(db, run).parts.some(isLeft) ? "some" : "all";
}

/** Whether the call succeeded, in its own run or in an earlier run that was resumed. */
export function isDone({ status }: RecordedCall): boolean {
  return status === "done" || status === "recalled";
}

/** Those of the calls, by default of all the run's, for which the journal stores a step. */
export function stepsOf(db: Database, run: Run, calls: RecordedCall[] = callsOf(db, run)): RecordedStep[] {
  return calls.flatMap((call) => {
    const [row] = db.all<{ step: string | null }>(
      "SELECT step FROM calls WHERE run = ? AND id = ?",
      run.id,
      call.id,
    );
    return row?.step ? [{ ...call, step: parse(row.step) as Step }] : [];
  });
}

/** A call cannot still be running once its run has ended. */
function callStatus(call: RecordedCall, run: Run): string {
  if (call.status !== "running" || run.status === "running") return call.status;
  return run.status === "killed" ? "killed" : "unknown";
}

/** The run's calls in order, or only the `last` ones. */
export function callsOf(db: Database, run: Run, last = -1): RecordedCall[] {
  const select = `SELECT run, id, tool, arguments, summary, result, route, ${MEASURED} FROM calls`;
  return db.all<RecordedCall>(`${select} WHERE run = ? ORDER BY id DESC LIMIT ?`, run.id, last).reverse().map(
    (call) => ({
      ...call,
      arguments: JSON.parse(String(call.arguments)),
      result: JSON.parse(String(call.result)),
      status: callStatus(call, run),
    }),
  );
}
