/** Works out which steps of a run that broke off are finished, and which are to be made again. */
import { AgentError, type Reason } from "../../core/errors.ts";
import { entryInfo } from "../../core/paths.ts";
import { quote } from "../../core/text.ts";
import { readRealText, withoutBom } from "../../runtime/disk.ts";
import type { Database } from "../../runtime/journal/database.ts";
import {
  callsOf,
  findRun,
  isDone,
  jobOf,
  journalFor,
  laterPartsOf,
  type RecordedStep,
  type Run,
  stepsOf,
  undoneShareOf,
} from "../../runtime/journal/runs.ts";
import { digest, type Job, JOB_ITEMS, JOB_MARK } from "../../runtime/journal/steps.ts";
import { removeScratch } from "../../runtime/journal/undo.ts";
import { HIDDEN, holdsMask } from "../../runtime/masks.ts";
import { findBuiltInTool } from "../../tools/table.ts";

export interface Resumption {
  run: Run;
  job: Job;
  /** The steps that count as finished, in order. */
  steps: RecordedStep[];
  /** The steps that are to be made again. */
  open: RecordedStep[];
  /** A read that must be made again may give another result than before. */
  reread?: boolean;
}

/** What the journal cannot settle about an action, so that the user must. */
export interface Doubt {
  /** The action may not have happened, or it happened and its result was not kept, or it was undone. */
  kind: "uncertain" | "resultLost" | "undone";
  summary: string;
}

/** Says for each doubt whether the action is to be made again. */
export type Decide = (doubts: Doubt[]) => Promise<boolean[]>;

function whyNotResumable(db: Database, run: Run, job?: Job): Reason | undefined {
  if (run.status === "done") return { found: "it has finished" };
  if (run.status === "running") return { found: "it is still running" };
  if (run.dryRun) return { found: "it was a dry run", hint: "Start it again." };
  if (!job) return { found: 'only a script or "agent do" can be resumed' };
  const laterRun = laterPartsOf(db, run.id).at(-1);
  if (laterRun) return { found: `run ${laterRun} has taken it up`, hint: "Resume that one." };
  if (job.argv.some((word) => word.includes(HIDDEN))) {
    return { found: "its command line held a secret, which was not kept" };
  }
  if (undoneShareOf(db, run.id) === "some") {
    return {
      found: "its changes to files have been undone in part",
      hint: "Undo the rest, or start it anew.",
    };
  }
  const calls = callsOf(db, run);
  if (calls.some(({ tool }) => tool === JOB_ITEMS || tool === JOB_MARK) && job.sources) {
    return { found: "it used agent.each, which keeps its own progress", hint: "Run the script again." };
  }
  if ((calls[0]?.id ?? 1) > 1) {
    return { found: "the journal has dropped its first steps", hint: "Raise journal.max_mb." };
  }
  for (const [path, hash] of Object.entries(job.sources ?? {})) {
    if (entryInfo(path) && digest(withoutBom(readRealText(path))) === hash) continue;
    return { found: `${quote(path)} has changed since`, hint: "Put it back as it was, or start it anew." };
  }
  return undefined;
}

/** Whether the run's error is this step's, was caused by it, or is one of the script's own that quotes it. */
function endedRun({ id, error, step: { failure } }: RecordedStep, run: Run, { failedCall }: Job): boolean {
  if (id === failedCall) return true;
  if (error === null || run.error === null) return false;
  // A run of version 0.1.0 has only the message, whose first line holds the goal and what was found.
  const facts = failure?.goal === undefined ? [error] : [failure.goal, failure.found];
  return facts.every((fact) => run.error!.includes(fact.split("\n")[0]));
}

interface SplitSteps {
  finished: RecordedStep[];
  open: RecordedStep[];
}

/**
 * A script resumes at the step that ended it. An earlier failure counts as finished, as the script caught it.
 */
function splitScriptSteps(run: Run, job: Job, all: RecordedStep[]): SplitSteps {
  const steps = all.filter(({ step }) => !step.nested);
  const fatal = steps.findLast((step) => endedRun(step, run, job));
  const isOpen = (step: RecordedStep, index: number): boolean =>
    !isDone(step) &&
    (step === fatal || !["failed", "denied"].includes(step.status) || index === steps.length - 1);
  const open = steps.filter(isOpen);
  const firstOpen = steps.findIndex(isOpen);
  const finished = steps.filter((step, index) => {
    if (isOpen(step, index)) return false;
    if (firstOpen < 0 || index < firstOpen) return true;
    // A later step either cleaned up or ran concurrently. Only a concurrent change counts as finished.
    const { started, durationMs } = steps[firstOpen];
    const wasConcurrent = Date.parse(step.started) <= Date.parse(started) + (durationMs ?? Infinity);
    return wasConcurrent && isDone(step) && step.step.change;
  });
  // The script may have failed because of what it read last, so all reads after its last action are made afresh.
  // An action that may have happened counts too, since it may have changed what was read before it.
  const lastAction = open.findLast(({ step }) => step.acted);
  const lastId = Math.max(
    lastAction?.id ?? 0,
    finished.findLast(({ step }) => step.change || step.acted)?.id ?? 0,
  );
  return { finished: finished.filter(({ id }) => id <= lastId), open };
}

/** A model has seen its failed calls and dealt with them, so only the interrupted changes are open. */
function splitModelSteps(all: RecordedStep[]): SplitSteps {
  return {
    finished: all.filter((call) => isDone(call) && (call.step.change || findBuiltInTool(call.tool)?.asserts)),
    open: all.filter(({ step, status }) => step.change && ["killed", "stopped", "unknown"].includes(status)),
  };
}

/** Whether the script got a result from this action that the journal has only masked, or not at all. */
function hasLostResult(recorded: RecordedStep): boolean {
  const { change, acted, kept, takenAsDone } = recorded.step;
  return isDone(recorded) && Boolean(change || acted) && !takenAsDone && (!kept || holdsMask(kept));
}

function changesFiles(recorded: RecordedStep): boolean {
  return isDone(recorded) && Boolean(recorded.step.change) &&
    findBuiltInTool(recorded.tool)?.surface === "files";
}

export async function resumptionOf(name: string, decide: Decide, dryRun = false): Promise<Resumption> {
  using db = journalFor(name);
  const run = findRun(db, name);
  const job = jobOf(db, run);
  const reason = whyNotResumable(db, run, job);
  if (reason) throw new AgentError({ goal: `resume run ${run.id}`, ...reason });
  const all = stepsOf(db, run);
  const split = job!.sources ? splitScriptSteps(run, job!, all) : splitModelSteps(all);
  const finished = new Set(split.finished);
  const { open } = split;

  const isUndone = undoneShareOf(db, run.id) === "all";
  const uncertain = open.filter(({ step, tool }) =>
    step.acted && !(isUndone && findBuiltInTool(tool)?.surface === "files")
  );
  const lost = job!.sources ? split.finished.filter(hasLostResult) : [];
  const doubts = [
    ...uncertain.map((recorded) => ({ kind: "uncertain" as const, steps: [recorded] })),
    ...lost.map((recorded) => ({ kind: "resultLost" as const, steps: [recorded] })),
    ...isUndone ? [{ kind: "undone" as const, steps: split.finished.filter(changesFiles) }] : [],
  ].filter(({ steps }) => steps.length);
  const repeats = await decide(doubts.map(({ kind, steps: [first, ...others] }) => ({
    kind,
    summary: (first.summary ?? first.tool) + (others.length ? `, and ${others.length} more` : ""),
  })));
  for (const [index, { kind, steps }] of doubts.entries()) {
    for (const recorded of steps) {
      finished.delete(recorded);
      if (!repeats[index]) {
        finished.add({
          ...recorded,
          status: "done",
          error: null,
          step: { ...recorded.step, takenAsDone: true },
        });
      } else if (kind !== "uncertain") open.push(recorded);
    }
  }
  if (!dryRun) await removeScratch(db, run.id);
  return { run, job: job!, open, steps: [...finished].sort((a, b) => a.id - b.id) };
}
