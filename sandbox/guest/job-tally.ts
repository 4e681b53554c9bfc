/** Keeps the last outcome of each item of a script's jobs, so that an unfinished job fails the script. */
import { type AnyOutcome, summaryOf } from "../../api/jobs.ts";
import { quote, shellWord } from "../../core/text.ts";
import type { Failure, JobReport } from "../protocol.ts";

const MAX_LISTED_ITEMS = 10;

function isUnfinished({ status }: AnyOutcome): boolean {
  return status !== "done" && status !== "skipped";
}

export class JobTally {
  readonly #jobs = new Map<string, Map<string, AnyOutcome>>();

  /** A script may call `each` again for a job's failed items, or for more items. The outcomes go by item id. */
  add(name: string, outcomes: Map<string, AnyOutcome>): void {
    const known = this.#jobs.get(name) ?? new Map<string, AnyOutcome>();
    this.#jobs.set(name, known);
    for (const [id, outcome] of outcomes) {
      if (outcome.status !== "skipped" || !known.has(id)) known.set(id, { ...outcome });
    }
  }

  reports(): JobReport[] {
    return [...this.#jobs].map(([name, outcomes]) => {
      const counts = { done: 0, skipped: 0, failed: 0, unsure: 0, pending: 0, changed: 0 };
      for (const { status, changed } of outcomes.values()) {
        counts[status]++;
        if (changed) counts.changed++;
      }
      const unfinished = [...outcomes.values()].filter(isUnfinished);
      return {
        name,
        counts,
        unfinished: unfinished.map(({ label, status, error }) => ({ label, status, error })),
      };
    });
  }

  /** Describes the first job that has items left, if there is one. */
  failure(): Failure | undefined {
    for (const [name, byId] of this.#jobs) {
      const outcomes = [...byId.values()];
      const unfinished = outcomes.filter(isUnfinished);
      if (!unfinished.length) continue;
      const lines = unfinished.slice(0, MAX_LISTED_ITEMS).map(({ label, status, error = "" }) =>
        `  ${quote(label)} ${status}${error && `: ${error}`}`
      );
      if (unfinished.length > lines.length) lines.push(`  and ${unfinished.length - lines.length} more`);
      return {
        goal: `finish the job ${quote(name)}`,
        found: summaryOf(outcomes),
        hint: `The next run leaves out the items that are done or may be done. See: agent jobs show ${
          shellWord(name)
        }`,
        details: lines.join("\n"),
      };
    }
    return undefined;
  }
}
