import type { Database } from "./database.ts";
import { isHeld } from "./lock.ts";
import { discard } from "./trees.ts";

/** Drops the oldest runs with their kept files until the journal fits. Runs in use stay. */
export async function prune(db: Database, maxBytes: number): Promise<void> {
  let [{ totalKept }] = db.all<{ totalKept: number }>("SELECT total(keptBytes) AS totalKept FROM runs");
  const fits = (): boolean => totalKept + db.size() <= maxBytes;
  if (fits()) return;
  const oldestFirst = "SELECT id, keptBytes FROM runs ORDER BY started, rowid";
  for (const { id, keptBytes } of db.all<{ id: string; keptBytes: number }>(oldestFirst)) {
    if (isHeld(db, id)) continue;
    // The files go before the row, so that a kill in between leaves no file that is not accounted for.
    await discard(db.keptFolder(id));
    db.run("DELETE FROM runs WHERE id = ?", id);
    totalKept -= keptBytes;
    if (fits()) return;
  }
}
