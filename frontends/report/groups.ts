/** Nests a run's calls in the steps that made them. */
import type { RecordedCall } from "../../runtime/journal/runs.ts";
import { STEP_MARK } from "../../runtime/journal/steps.ts";

export interface Group {
  name: string;
  started: string;
  /** A group that never ended has the run's status, or "unknown" if the run succeeded. */
  status: string;
  durationMs: number | null;
  entries: Entry[];
}

export type Entry = Group | RecordedCall;

/** When steps run concurrently, a call is put in the step that began last. */
export function groupCalls(calls: RecordedCall[], runStatus: string): Entry[] {
  const top: Entry[] = [];
  const open: Group[] = [];
  for (const call of calls) {
    const entries = open.at(-1)?.entries ?? top;
    if (call.tool !== STEP_MARK || call.status !== "done") {
      entries.push(call);
      continue;
    }
    const { name, state } = call.arguments as { name: string; state: string };
    if (state === "begun") {
      const status = runStatus === "done" ? "unknown" : runStatus;
      open.push({ name, started: call.started, status, durationMs: null, entries: [] });
      entries.push(open.at(-1)!);
      continue;
    }
    const index = open.findLastIndex((group) => group.name === name);
    if (index < 0) continue;
    // A failed step also closes the steps inside it, which must not collect the calls that follow.
    const closed = open.splice(index, state === "failed" ? Infinity : 1);
    for (const group of closed) {
      group.status = state;
      group.durationMs = Date.parse(call.started) - Date.parse(group.started);
    }
  }
  return top;
}

/** Keeps the calls that are to be shown, and the groups that hold one or are empty. */
export function withOnly(entries: Entry[], shown: Set<RecordedCall>): Entry[] {
  return entries.flatMap((entry): Entry[] => {
    if ("tool" in entry) return shown.has(entry) ? [entry] : [];
    const kept = withOnly(entry.entries, shown);
    return kept.length || !entry.entries.length ? [{ ...entry, entries: kept }] : [];
  });
}
