/** Lists the items that a run's jobs have worked on, one row for each. */
import type { RecordedCall } from "../../runtime/journal/runs.ts";
import { JOB_MARK } from "../../runtime/journal/steps.ts";
import type { JobMark } from "../../tools/jobs.ts";

export interface ItemRow {
  /** The item's place in the script's list, counted from 1. */
  number: number;
  label: string;
  status: string;
  started: string;
  durationMs: number | null;
  error?: string;
}

export interface JobRows {
  name: string;
  /** Missing if the run ended before the job did. */
  summary?: string;
  items: ItemRow[];
}

/** An item that has begun and not ended is "running" while its run is, and afterwards "unsure". */
export function jobRowsOf(calls: RecordedCall[], runStatus: string): JobRows[] {
  const jobs: JobRows[] = [];
  for (const { tool, status, started, arguments: args } of calls) {
    if (tool !== JOB_MARK || status !== "done") continue;
    const mark = args as JobMark;
    let job = jobs.findLast(({ name, summary }) => name === mark.name && summary === undefined);
    if (!job) jobs.push(job = { name: mark.name, items: [] });
    if (mark.state === "ended") {
      job.summary = mark.summary;
      continue;
    }
    const error = "error" in mark ? mark.error : undefined;
    if (mark.state === "begun" || mark.state === "unsure") {
      const status = mark.state === "begun" && runStatus === "running" ? "running" : "unsure";
      job.items.push({ number: mark.index + 1, label: mark.label, status, started, durationMs: null, error });
      continue;
    }
    const item = job.items.at(-1);
    if (item) {
      Object.assign(item, {
        status: mark.state,
        error,
        durationMs: Date.parse(started) - Date.parse(item.started),
      });
    }
  }
  return jobs;
}
