/** Drops old runs, so that the journal stays within its limit. Runs that are in use always stay. */
import { quote } from "../../core/text.ts";
import { discard } from "../files/trees.ts";
import type { Database } from "./database.ts";
import { isHeld } from "./lock.ts";

/** The copies of a run that is younger than this are dropped last, and never without a warning. */
const RECENT_MS = 7 * 24 * 60 * 60 * 1000;
/** The rows of recent runs may take this share of the limit, however many copies there are. */
const ROW_SHARE = 0.25;
const MAX_NAMED_PATHS = 3;

interface StoredRun {
  id: string;
  keptBytes: number;
  isRecent: number;
}

function isOverLimit(db: Database, maxBytes: number): boolean {
  const [{ kept }] = db.all<{ kept: number }>(
    "SELECT total(keptBytes) AS kept FROM runs WHERE keptBytes > 0",
  );
  return kept + db.size() > maxBytes;
}

/** Drops the oldest of the runs that `mayDrop` accepts, until the journal fits. */
async function dropRuns(db: Database, maxBytes: number, mayDrop: (run: StoredRun) => boolean): Promise<void> {
  if (!isOverLimit(db, maxBytes)) return;
  const recentSince = new Date(Date.now() - RECENT_MS).toISOString();
  const oldestFirst = "SELECT id, keptBytes, started > ? AS isRecent FROM runs ORDER BY started, rowid";
  for (const run of db.all<StoredRun>(oldestFirst, recentSince)) {
    if (isHeld(db, run.id) || !mayDrop(run)) continue;
    // The files go before the row, so that a kill in between leaves no file that is not accounted for.
    await discard(db.keptFolder(run.id));
    db.run("DELETE FROM runs WHERE id = ?", run.id);
    if (!isOverLimit(db, maxBytes)) return;
  }
}

/** Makes room for rows. A recent run that has kept a file is never dropped for that. */
export function makeRoomForRows(db: Database, maxBytes: number): Promise<void> {
  return dropRuns(
    db,
    maxBytes,
    ({ isRecent, keptBytes }) => !isRecent || keptBytes === 0 && db.size() > maxBytes * ROW_SHARE,
  );
}

function warningOfLoss(db: Database, run: string): string {
  const paths = db.all<{ path: string }>(
    "SELECT DISTINCT path FROM changes WHERE run = ? AND kind = 'entry' AND old != '' AND source IS NULL",
    run,
  );
  const named = paths.slice(0, MAX_NAMED_PATHS).map(({ path }) => quote(path, Infinity)).join(", ");
  const more = paths.length > MAX_NAMED_PATHS ? ` and ${paths.length - MAX_NAMED_PATHS} more` : "";
  return `Warning: the journal is full, so run ${run} was dropped with its copies of ${named}${more}. ` +
    "That run can no longer be undone. Raise journal.max_mb in the config to keep more.";
}

/** Makes room for the copies that a run in use has announced in its `keptBytes`. */
export async function makeRoomForCopies(
  db: Database,
  maxBytes: number,
  warn: (text: string) => void,
): Promise<void> {
  await makeRoomForRows(db, maxBytes);
  // Rows beyond their share are no reason to lose a file.
  const limit = maxBytes + Math.max(0, db.size() - maxBytes * ROW_SHARE);
  await dropRuns(db, limit, ({ id, keptBytes }) => {
    if (keptBytes > 0) warn(warningOfLoss(db, id));
    return keptBytes > 0;
  });
}
