/** Lists past runs, and makes the report of one. */
import { z } from "zod";
import { dataFolder } from "../base/folders.ts";
import { explained } from "../host/disk.ts";
import { Database } from "../host/journal/database.ts";
import { findRun, lastRuns, noSuchRun } from "../host/journal/runs.ts";
import { reportPage } from "../report/page.ts";
import { action, type Actions } from "./action.ts";

const MOST_RUNS = 200;

function fromJournal<T>(read: (db?: Database) => T): Promise<T> {
  return explained("read the journal", () => {
    using db = Database.existing(dataFolder());
    return read(db);
  });
}

/** A frame cannot send the token, so a report is put in `reports` under a secret address, to be read once. */
export function runActions(reports: Map<string, string>): Actions {
  return {
    runs: () => fromJournal((db) => db ? lastRuns(db, MOST_RUNS) : []),
    "runs/report": action(z.object({ id: z.string() }), ({ id }) =>
      fromJournal((db) => {
        if (!db) throw noSuchRun(id);
        const address = `report/${crypto.randomUUID()}`;
        reports.set(address, reportPage(db, findRun(db, id)));
        return address;
      })),
  };
}
