import type { Database } from "./database.ts";
import { isHeld } from "./lock.ts";
import { discard } from "./trees.ts";

/** Drops the oldest runs with their kept files until the journal fits. Runs in use stay. */
export async function prune(db: Database, maxBytes: number): Promise<void> {
  let [{ kept }] = db.all<{ kept: number }>("SELECT total(keptBytes) AS kept FROM runs");
  const fits = (): boolean => kept + db.size() <= maxBytes;
  if (fits()) return;
  const oldestFirst = "SELECT id, keptBytes FROM runs ORDER BY started, rowid";
  for (const { id, keptBytes } of db.all<{ id: string; keptBytes: number }>(oldestFirst)) {
    if (isHeld(db, id)) continue;
    // Files first, so that a kill in between leaves none that no row accounts for.
    await discard(db.keptFolder(id));
    db.run("DELETE FROM runs WHERE id = ?", id);
    kept -= keptBytes;
    if (fits()) return;
  }
}
