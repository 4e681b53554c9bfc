/** Lists past runs, and makes the report of one. */
import { z } from "zod";
import { explained } from "../../core/errors.ts";
import { findRun, journalFor, recentRuns } from "../../runtime/journal/runs.ts";
import { reportPage } from "../report/page.ts";
import { localTime } from "../report/wording.ts";
import { action, type Actions } from "./action.ts";

const MAX_RUNS = 200;

/**
 * An iframe cannot send the token, so a report is put in `reports` under a secret address, which works once.
 */
export function runActions(reports: Map<string, string>): Actions {
  return {
    // The browser may be set to another time zone than the one in which the report is written.
    runs: () =>
      explained(
        "read the journal",
        () => recentRuns(MAX_RUNS).map((run) => ({ ...run, localTime: localTime(run.started) })),
      ),
    "runs/report": action(z.object({ id: z.string() }), ({ id }) =>
      explained("read the journal", () => {
        using db = journalFor(id);
        const address = `report/${crypto.randomUUID()}`;
        reports.set(address, reportPage(db, findRun(db, id)));
        return address;
      })),
  };
}
