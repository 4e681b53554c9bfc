/** Nests a run's calls in the steps, and the items of jobs, that made them. */
import type { RecordedCall } from "../../runtime/journal/runs.ts";
import { JOB_ITEMS, JOB_MARK, STEP_MARK } from "../../runtime/journal/steps.ts";
import type { JobMark } from "../../tools/jobs.ts";

export interface Group {
  name: string;
  /** The row that began the group. */
  mark: RecordedCall;
  /** A group that never ended has the run's status, or "unknown" if the run succeeded. */
  status: string;
  durationMs: number | null;
  entries: Entry[];
}

export type Entry = Group | RecordedCall;

/** Returns how a row begins or ends a group, "other" for another mark, or `undefined` for a call. */
function boundaryOf(
  { tool, status, arguments: args }: RecordedCall,
): { name: string; state: string } | "other" | undefined {
  if (status !== "done") return undefined;
  if (tool === STEP_MARK) return args as { name: string; state: string };
  if (tool !== JOB_MARK) return tool === JOB_ITEMS ? "other" : undefined;
  const mark = args as JobMark;
  return mark.state === "ended" || mark.state === "unsure"
    ? "other"
    : { name: `${mark.name}: ${mark.label}`, state: mark.state };
}

/** When steps run concurrently, a call is put in the step that began last. */
export function groupCalls(calls: RecordedCall[], runStatus: string): Entry[] {
  const top: Entry[] = [];
  const open: Group[] = [];
  for (const call of calls) {
    const entries = open.at(-1)?.entries ?? top;
    const boundary = boundaryOf(call);
    if (boundary === undefined) entries.push(call);
    if (typeof boundary !== "object") continue;
    const { name, state } = boundary;
    if (state === "begun") {
      const status = runStatus === "done" ? "unknown" : runStatus;
      open.push({ name, mark: call, status, durationMs: null, entries: [] });
      entries.push(open.at(-1)!);
      continue;
    }
    const index = open.findLastIndex((group) => group.name === name);
    if (index < 0) continue;
    // A failed step also closes the steps inside it, which must not collect the calls that follow.
    const closed = open.splice(index, state === "failed" ? Infinity : 1);
    for (const group of closed) {
      group.status = state;
      group.durationMs = Date.parse(call.started) - Date.parse(group.mark.started);
    }
  }
  return top;
}

/** Keeps the calls that are to be shown, the groups that hold one, and the empty groups among them. */
export function withOnly(entries: Entry[], shown: Set<RecordedCall>): Entry[] {
  return entries.flatMap((entry): Entry[] => {
    if ("tool" in entry) return shown.has(entry) ? [entry] : [];
    const kept = withOnly(entry.entries, shown);
    return kept.length || !entry.entries.length && shown.has(entry.mark) ? [{ ...entry, entries: kept }] : [];
  });
}
