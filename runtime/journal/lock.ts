import { join } from "node:path";
import type { Database } from "./database.ts";

const lockFile = (db: Database, run: string): string => join(db.keptFolder(run), "lock");

/**
 * Marks a run as in use. The system frees the lock however its process ends, and no reused pid can fake it.
 */
export function holdRun(db: Database, run: string): Deno.FsFile {
  Deno.mkdirSync(db.keptFolder(run), { recursive: true, mode: 0o700 });
  const file = Deno.openSync(lockFile(db, run), { create: true, write: true, mode: 0o600 });
  file.lockSync(true);
  return file;
}

/** Whether a process holds the run's lock, to write the run or to undo it. */
export function isHeld(db: Database, run: string): boolean {
  try {
    using file = Deno.openSync(lockFile(db, run));
    return !file.tryLockSync(false);
  } catch (error) {
    if (error instanceof Deno.errors.NotFound) return false;
    throw error;
  }
}
