import { AgentError } from "../../base/errors.ts";
import { quote } from "../../base/text.ts";
import type { Database } from "./database.ts";
import { isHeld } from "./lock.ts";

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
  calls: number;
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

const SELECT = "SELECT *, (SELECT count(*) FROM calls WHERE run = runs.id) AS calls FROM runs";

function settled(db: Database, row: Run): Run {
  const run = { ...row, dryRun: Boolean(row.dryRun) };
  if (run.status !== "running" || isHeld(db, run.id)) return run;
  // It may have ended in good order since its row was read.
  const [now = row] = db.all<Run>(`${SELECT} WHERE id = ?`, run.id);
  return { ...now, dryRun: run.dryRun, status: now.status === "running" ? "killed" : now.status };
}

/** The newest first. */
export function lastRuns(db: Database, count: number): Run[] {
  return db.all<Run>(`${SELECT} ORDER BY started DESC, rowid DESC LIMIT ?`, count).map((row) =>
    settled(db, row)
  );
}

export function noSuchRun(name: string): AgentError {
  return new AgentError(
    `Cannot find the run ${quote(name)}: the journal does not hold it. "agent history" lists the runs.`,
  );
}

/** `name` is an id, or "last" for the newest. */
export function findRun(db: Database, name: string): Run {
  const [run] = name === "last"
    ? lastRuns(db, 1)
    : db.all<Run>(`${SELECT} WHERE id = ?`, name).map((row) => settled(db, row));
  if (!run) throw noSuchRun(name);
  return run;
}

export function callsOf(db: Database, run: Run): RecordedCall[] {
  return db.all<RecordedCall>("SELECT * FROM calls WHERE run = ? ORDER BY id", run.id).map((call) => ({
    ...call,
    arguments: JSON.parse(String(call.arguments)),
    result: JSON.parse(String(call.result)),
    status: call.status === "running" && run.status !== "running"
      ? run.status === "killed" ? "killed" : "unknown"
      : call.status,
  }));
}
