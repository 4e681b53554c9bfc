/** `agent history`: lists past runs or the calls of one, or turns a run into a script. */
import { AgentError, explained } from "../../core/errors.ts";
import { approves } from "../../core/risk.ts";
import { quote } from "../../core/text.ts";
import {
  callsOf,
  findRun,
  journalFor,
  recentRuns,
  type RecordedCall,
  type Run,
} from "../../runtime/journal/runs.ts";
import { MIB } from "../../runtime/limits.ts";
import { describeCall, localTime } from "../report/wording.ts";
import type { Invocation } from "./command.ts";
import { columns, note, print } from "./output.ts";

const DEFAULT_COUNT = 20;

function oneLine(text: string): string {
  return text.replace(/\s*[\n\t]\s*/g, " ");
}

function costCells({ durationMs, cpuMs, peakBytes }: Run | RecordedCall): string[] {
  const cell = (value: number | null, unit: string): string =>
    value === null ? "-" : `${Math.round(value)} ${unit}`;
  const peakMib = peakBytes === null ? null : peakBytes / MIB;
  return [cell(durationMs, "ms"), cell(cpuMs, "ms"), cell(peakMib, "MiB")];
}

function runTable(runs: Run[]): string {
  return columns([
    ["RUN", "STARTED", "STATUS", "CALLS", "TIME", "CPU", "MEMORY", "COMMAND"],
    ...runs.map((run) => [
      run.id,
      localTime(run.started),
      run.dryRun ? `${run.status} (dry)` : run.status,
      String(run.toolCalls),
      ...costCells(run),
      oneLine(run.command),
    ]),
  ]);
}

function callTable(calls: RecordedCall[]): string {
  return columns([
    ["CALL", "TOOL", "STATUS", "ROUTE", "TIME", "CPU", "MEMORY", "WHAT"],
    ...calls.map((call) => [
      String(call.id),
      call.tool,
      call.status,
      call.route ?? "-",
      ...costCells(call),
      oneLine([describeCall(call), call.error].filter(Boolean).join(" => ")),
    ]),
  ]);
}

/** A run's JSON counts all its rows, as the lines that follow it do. */
function runAsJson({ toolCalls: _, ...run }: Run): Omit<Run, "toolCalls"> {
  return run;
}

function printJsonLines(type: "run" | "call", rows: object[]): void {
  for (const row of rows) print(JSON.stringify({ type, ...row }));
}

async function writeScript({ args: [name], flags: { output }, options }: Invocation): Promise<void> {
  if (name === undefined) {
    throw new AgentError({
      goal: "use --script",
      found: "no run is named",
      hint: 'Write "history last --script".',
      code: "usage",
    });
  }
  const { checkDestination, saveScript, scriptOfRun } = await import("../replay/save.ts");
  if (output) checkDestination(output, approves(options.yes, "overwrite"));
  const script = scriptOfRun(name, output ?? "task.ts");
  if (output) return await saveScript(output, script);
  if (script.images.size) {
    throw new AgentError({
      goal: "print the script",
      found: "it comes with pictures",
      hint: "Add -o FILE.",
      code: "usage",
    });
  }
  print(script.text.trimEnd());
}

export default function history(invocation: Invocation): Promise<void> {
  const { args: [name], flags } = invocation;
  if (flags.script) return writeScript(invocation);
  return explained("read the journal", () => {
    const count = Number(flags.last ?? DEFAULT_COUNT);
    if (!Number.isSafeInteger(count) || count < 1) {
      throw new AgentError({
        goal: `use --last ${quote(String(flags.last))}`,
        found: "expected a whole number from 1",
        code: "usage",
      });
    }
    if (name === undefined) {
      const runs = recentRuns(count);
      if (flags.json) return printJsonLines("run", runs.map(runAsJson));
      if (runs.length === 0) return note("No run is recorded.");
      return print(runTable(runs));
    }
    using db = journalFor(name);
    const run = findRun(db, name);
    const calls = callsOf(db, run, flags.last === undefined ? undefined : count);
    if (flags.json) {
      printJsonLines("run", [runAsJson(run)]);
      return printJsonLines("call", calls);
    }
    print(runTable([run]));
    if (calls.length > 0) print(`\n${callTable(calls)}`);
    if (run.error) print(`\n${run.error}`);
  });
}
