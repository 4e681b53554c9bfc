/**
 * Resumes a run that broke off. The calls that it finished are answered from the journal and not made again.
 */
import { AgentError, type Reason } from "../../core/errors.ts";
import { stringify } from "../../core/messages.ts";
import { entryInfo } from "../../core/paths.ts";
import { printable, quote } from "../../core/text.ts";
import { isCalled } from "../../core/tool.ts";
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
} from "../../runtime/journal/runs.ts";
import { digest, type Job } from "../../runtime/journal/steps.ts";
import { HIDDEN } from "../../runtime/secrets.ts";
import type { Session } from "../../session/session.ts";
import type { ToolHost } from "../../tools/host.ts";
import { findBuiltInTool } from "../../tools/table.ts";

export interface Resumption {
  run: Run;
  job: Job;
  /** The steps that count as finished, in order. */
  steps: RecordedStep[];
  /** The steps that are to be made again. */
  open: RecordedStep[];
}

/** Says whether an action that may have happened is to be made again. */
export type Decide = (summary: string) => Promise<boolean>;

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
  if ((callsOf(db, run)[0]?.id ?? 1) > 1) {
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
  const firstOpen = steps.findIndex(isOpen);
  const finished = steps.filter((step, index) => {
    if (isOpen(step, index)) return false;
    if (firstOpen < 0 || index < firstOpen) return true;
    // A later step either cleaned up or ran concurrently. Only a concurrent change counts as finished.
    const { started, durationMs } = steps[firstOpen];
    const wasConcurrent = Date.parse(step.started) <= Date.parse(started) + (durationMs ?? Infinity);
    return wasConcurrent && isDone(step) && step.step.change;
  });
  return { finished, open: steps.filter(isOpen) };
}

/** A model has seen its failed calls and dealt with them, so only the interrupted changes are open. */
function splitModelSteps(all: RecordedStep[]): SplitSteps {
  return {
    finished: all.filter((call) => isDone(call) && (call.step.change || findBuiltInTool(call.tool)?.asserts)),
    open: all.filter(({ step, status }) => step.change && ["killed", "stopped", "unknown"].includes(status)),
  };
}

export async function resumptionOf(name: string, decide: Decide): Promise<Resumption> {
  using db = journalFor(name);
  const run = findRun(db, name);
  const job = jobOf(db, run);
  const reason = whyNotResumable(db, run, job);
  if (reason) throw new AgentError({ goal: `resume run ${run.id}`, ...reason });
  const all = stepsOf(db, run);
  const { finished, open } = job!.sources ? splitScriptSteps(run, job!, all) : splitModelSteps(all);
  for (const uncertain of open.filter(({ step }) => step.acted)) {
    const shouldRepeat = await decide(uncertain.summary ?? uncertain.tool);
    if (shouldRepeat) continue;
    finished.push({
      ...uncertain,
      status: "done",
      error: null,
      step: { ...uncertain.step, kept: undefined },
    });
  }
  return { run, job: job!, open, steps: finished.sort((a, b) => a.id - b.id) };
}

/** Compares arguments, where each masked secret in the recorded ones matches any text. */
function matchesMasked(recorded: unknown, current: unknown): boolean {
  const pattern = stringify(recorded).split(HIDDEN).map(RegExp.escape).join('(?:[^"\\\\]|\\\\.)*');
  return new RegExp(`^${pattern}$`, "s").test(stringify(current));
}

/** The script API of version 0.1.0 did not send these arguments with the same calls on the desktop. */
const NEWER_ARGUMENTS = ["exact", "pointer"];

function isSameCall(recorded: RecordedStep, name: string, args: object): boolean {
  if (hasSameArguments(recorded, name, args)) return true;
  if (findBuiltInTool(name)?.surface !== "desktop") return false;
  const older = JSON.stringify(args, (key, value) => NEWER_ARGUMENTS.includes(key) ? undefined : value);
  return hasSameArguments(recorded, name, JSON.parse(older));
}

function hasSameArguments(recorded: RecordedStep, name: string, args: object): boolean {
  const { tool, step } = recorded;
  if (tool !== name) return false;
  // The journal keeps neither very large arguments nor the text for a field that was not found.
  if (!step.arguments) return true;
  if (!isDone(recorded) && findBuiltInTool(tool)?.secretArgs !== undefined) return true;
  if (stringify(step.arguments).includes(HIDDEN)) return matchesMasked(step.arguments, args);
  return stringify(step.arguments) === stringify(args);
}

/**
 * Returns the `callByName` for a script that is run again from its start. It answers the finished steps from
 * the journal, and passes all other calls to the session.
 */
export function createResumingCall(
  session: ToolHost & Pick<Session, "stop">,
  resumption: Resumption,
): ToolHost["callByName"] {
  const { run } = resumption;
  const remaining = [...resumption.steps];
  const open = [...resumption.open];
  const describeCall = (tool: string, args: unknown): string => {
    const { secretArgs = [] } = findBuiltInTool(tool) ?? {};
    const publicArgs = Object.entries(Object(args)).filter(([key]) => !secretArgs.includes(key));
    const json = session.secrets.redact(stringify(Object.fromEntries(publicArgs)));
    return `${tool} ${printable(json).slice(0, 300)}`;
  };
  const refuse = (found: string): never => {
    const error = new AgentError({ goal: `resume run ${run.id}`, found, hint: "Start it anew." });
    // The session is stopped too, so that the script cannot catch the error and go on.
    session.stop(error);
    throw error;
  };
  return async (name, args, options) => {
    const callSession = (): Promise<unknown> => session.callByName(name, args, options);
    if (!remaining.length) return await callSession();
    const tool = (await session.tools(name)).find((tool) => isCalled(tool, name));
    if (tool?.privateResult) return await callSession();
    const [next] = remaining;
    // Calls that ran concurrently may come in another order this time.
    const nextEndedAt = Date.parse(next.started) + (next.durationMs ?? 0);
    const isThisCall = (step: RecordedStep): boolean => isSameCall(step, tool?.name ?? name, args);
    const index = remaining.findIndex((step) =>
      (step === next || Date.parse(step.started) < nextEndedAt - 1) && isThisCall(step)
    );
    if (index < 0) {
      const openIndex = open.findIndex((step) => step.id < next.id && isThisCall(step));
      if (openIndex < 0) {
        const expected = describeCall(next.tool, next.step.arguments);
        const actual = describeCall(name, args);
        return refuse(`the script takes another path. Its next step was ${expected}, and is now ${actual}`);
      }
      open.splice(openIndex, 1);
      return await callSession();
    }
    const [recalled] = remaining.splice(index, 1);
    const { kept, change, code, acted, failure } = recalled.step;
    const hasWholeResult = kept && !stringify(kept).includes(HIDDEN);
    // A read whose result was not kept, or was masked, is made again.
    if (isDone(recalled) && !hasWholeResult && !change && !acted) {
      return await session.callByName(name, args, { ...options, origin: "observer" });
    }
    if (!isDone(recalled)) throw new AgentError({ found: recalled.error ?? "It failed.", ...failure, code });
    return kept ? kept.result : tool?.dryRunResult?.(args);
  };
}
