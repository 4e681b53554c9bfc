/** Takes up a run that broke off: what it finished is answered from the journal, and not done again. */
import { AgentError } from "../../core/errors.ts";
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
  type RecordedStep,
  resumerOf,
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
  /** Those that count as over, in their order. */
  steps: RecordedStep[];
  /** Those that are to be made again. */
  open: RecordedStep[];
}

/** Says whether an action that may have happened is to be made again. */
export type Decide = (summary: string) => Promise<boolean>;

function obstacle(db: Database, run: Run, job?: Job): string | undefined {
  if (run.status === "done" || run.status === "running") {
    return run.status === "done" ? "it has finished" : "it is still running";
  }
  if (run.dryRun) return "it was a dry run. Start it again";
  if (!job) return 'only a script or "agent do" can be resumed';
  const later = resumerOf(db, run);
  if (later) return `run ${later} has taken it up. Resume that one`;
  if (job.argv.some((word) => word.includes(HIDDEN))) {
    return "its command line held a secret, which was not kept";
  }
  if ((callsOf(db, run)[0]?.id ?? 1) > 1) {
    return "the journal has dropped its first steps. Raise journal.max_mb";
  }
  const [changed] =
    Object.entries(job.sources ?? {}).find(([path, hash]) =>
      !entryInfo(path) || digest(withoutBom(readRealText(path))) !== hash
    ) ?? [];
  if (changed) return `${quote(changed)} has changed since. Put it back as it was, or start it anew`;
}

/** Whether the run ended by this step's error. */
function endedRun({ id, error }: RecordedStep, run: Run, { failedCall }: Job): boolean {
  if (failedCall !== undefined) return id === failedCall;
  // No id is known in a run of version 0.1.0, or if the script threw an error of its own that quotes the step's.
  return error !== null && run.error !== null && run.error.includes(error);
}

/** A script goes on at the step that ended it. Earlier failures are those that it caught. */
function overInScript(
  run: Run,
  job: Job,
  all: RecordedStep[],
): { over: RecordedStep[]; open: RecordedStep[] } {
  const steps = all.filter(({ step }) => !step.nested);
  const fatal = steps.findLast((step) => endedRun(step, run, job));
  const isOpen = (step: RecordedStep, index: number): boolean =>
    !isDone(step) &&
    (step === fatal || !["failed", "denied"].includes(step.status) || index === steps.length - 1);
  const first = steps.findIndex(isOpen);
  // What it did after that step began was to clean up, or went on beside it.
  const beside = (step: RecordedStep): boolean =>
    Date.parse(step.started) <= Date.parse(steps[first].started) + (steps[first].durationMs ?? Infinity);
  const over = steps.filter((step, index) =>
    !isOpen(step, index) && (first < 0 || index < first || beside(step) && isDone(step) && step.step.change)
  );
  return { over, open: steps.filter(isOpen) };
}

export async function resumptionOf(name: string, decide: Decide): Promise<Resumption> {
  using db = journalFor(name);
  const run = findRun(db, name);
  const job = jobOf(db, run);
  const hindered = obstacle(db, run, job);
  if (hindered) throw new AgentError({ goal: `resume run ${run.id}`, found: hindered });
  const all = stepsOf(db, run);
  const changes = all.filter(({ step }) => step.change);
  // A model has seen its failed calls, and has dealt with them.
  const { over, open } = job!.sources ? overInScript(run, job!, all) : {
    over: all.filter((one) => isDone(one) && (one.step.change || findBuiltInTool(one.tool)?.asserts)),
    open: changes.filter(({ status }) => ["killed", "stopped", "unknown"].includes(status)),
  };
  for (const doubtful of open.filter(({ step }) => step.acted)) {
    if (await decide(doubtful.summary ?? doubtful.tool)) continue;
    over.push({ ...doubtful, status: "done", error: null, step: { ...doubtful.step, kept: undefined } });
  }
  return { run, job: job!, open, steps: over.sort((a, b) => a.id - b.id) };
}

/** A hidden text stands for any. */
function fits(recorded: unknown, now: unknown): boolean {
  const [head, ...rest] = stringify(recorded).split(HIDDEN);
  return new RegExp(`^${[head, ...rest].map(RegExp.escape).join('(?:[^"\\\\]|\\\\.)*')}$`, "s").test(
    stringify(now),
  );
}

function isSameCall(recorded: RecordedStep, name: string, args: object): boolean {
  const { tool, step } = recorded;
  // What was to be typed into a field that was not found is not kept.
  const unsure = !step.arguments || !isDone(recorded) && findBuiltInTool(tool)?.secretArgs !== undefined;
  return tool === name &&
    (unsure ||
      (stringify(step.arguments).includes(HIDDEN)
        ? fits(step.arguments, args)
        : stringify(step.arguments) === stringify(args)));
}

/** The session's `call`, for a script that is run again from its start. */
export function recalling(
  session: ToolHost & Pick<Session, "stop">,
  resumption: Resumption,
): ToolHost["callByName"] {
  const { run } = resumption;
  const [ahead, open] = [[...resumption.steps], [...resumption.open]];
  const refuse = (found: string): never => {
    const error = new AgentError({ goal: `resume run ${run.id}`, found, hint: "Start it anew." });
    // The script must not catch this and go on.
    session.stop(error);
    throw error;
  };
  return async (name, args, options) => {
    const live = (): Promise<unknown> => session.callByName(name, args, options);
    if (!ahead.length) return await live();
    const tool = (await session.tools(name)).find((one) => isCalled(one, name));
    if (tool?.privateResult) return await live();
    const [next] = ahead;
    // Calls that were under way together may come in another order.
    const ends = Date.parse(next.started) + (next.durationMs ?? 0);
    const at = ahead.findIndex((step) =>
      (step === next || Date.parse(step.started) < ends - 1) && isSameCall(step, tool?.name ?? name, args)
    );
    const reopened = at < 0
      ? open.findIndex((step) => step.id < next.id && isSameCall(step, tool?.name ?? name, args))
      : -1;
    if (reopened >= 0) {
      open.splice(reopened, 1);
      return await live();
    }
    if (at < 0) {
      const shown = (tool: string, given: unknown): string => {
        const { secretArgs = [] } = findBuiltInTool(tool) ?? {};
        const others = Object.entries(Object(given)).filter(([key]) => !secretArgs.includes(key));
        return `${tool} ${
          printable(session.secrets.redact(stringify(Object.fromEntries(others)))).slice(0, 300)
        }`;
      };
      return refuse(
        `the script takes another path. Its next step was ${
          shown(next.tool, next.step.arguments)
        }, and is now ${shown(name, args)}`,
      );
    }
    const [recalled] = ahead.splice(at, 1);
    const { kept, change, code, acted, failure } = recalled.step;
    const whole = kept && !stringify(kept).includes(HIDDEN);
    if (isDone(recalled) && !whole && !change && !acted) {
      return await session.callByName(name, args, { ...options, origin: "observer" });
    }
    if (!isDone(recalled)) throw new AgentError({ found: recalled.error ?? "It failed.", ...failure, code });
    return kept ? kept.result : tool?.dryRunResult?.(args);
  };
}
