/** Nests a run's calls in the steps that made them. */
import type { RecordedCall } from "../../runtime/journal/runs.ts";
import { STEP_MARK } from "../../runtime/journal/steps.ts";

export interface Group {
  name: string;
  started: string;
  /** The run's own, if the group never ended. */
  status: string;
  durationMs: number | null;
  entries: Entry[];
}

export type Entry = Group | RecordedCall;

/** Where steps run side by side, a call goes to the one that began last. */
export function grouped(calls: RecordedCall[], runStatus: string): Entry[] {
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
    const at = open.findLastIndex((group) => group.name === name);
    // A failure may have cut off the steps inside, which must not take in what follows.
    for (const group of at < 0 ? [] : open.splice(at, state === "failed" ? Infinity : 1)) {
      group.status = state;
      group.durationMs = Date.parse(call.started) - Date.parse(group.started);
    }
  }
  return top;
}
