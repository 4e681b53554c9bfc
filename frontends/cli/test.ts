/** `agent test`: runs the tests of *.test.ts files, and prints and saves their outcomes. */
import { dirname } from "node:path";
import { AgentError, explained, messageWithLog } from "../../core/errors.ts";
import { parseShard } from "../../core/shard.ts";
import { quote } from "../../core/text.ts";
import { toJunitXml } from "../test-runner/junit.ts";
import { type Outcome, runFiles } from "../test-runner/runner.ts";
import { findFiles, parseFilter, shardOf } from "../test-runner/select.ts";
import type { Invocation } from "./command.ts";
import { formatCommandLine } from "./main.ts";
import { note, print } from "./output.ts";

const MAX_WORKERS = 64;
const MAX_RETRIES = 100;
const LABELS = { passed: "PASS", flaky: "FLAKY", skipped: "SKIP", failed: "FAIL", error: "ERROR" };

function parseWorkers(text: string): number {
  const goal = "use --workers";
  if (!/^[1-9]\d*$/.test(text) || Number(text) > MAX_WORKERS) {
    throw new AgentError({
      goal,
      found: `${quote(text)} is no whole number from 1 to ${MAX_WORKERS}`,
      code: "usage",
    });
  }
  if (Deno.build.os !== "linux") {
    throw new AgentError({
      goal,
      found: "only Linux has virtual desktops",
      hint: "Use --shard over several machines.",
      code: "usage",
    });
  }
  return Number(text);
}

function parseRetries(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= MAX_RETRIES) return Number(text);
  const found = `${quote(text)} is no whole number from 0 to ${MAX_RETRIES}`;
  throw new AgentError({ goal: "use --retries", found, code: "usage" });
}

function failureLines({ error, run, evidence = [] }: Outcome): string[] {
  if (error === undefined) return [];
  const message = messageWithLog(error);
  const unnamed = evidence.filter((path) => !message.includes(path));
  return [message, ...unnamed, ...run ? [`For its steps: agent report ${run}`] : []];
}

function printOutcome(outcome: Outcome): void {
  const { file, name, status, durationMs, run, reason, earlier = [], writtenBaselines = [] } = outcome;
  const test = name === undefined ? "" : ` ${quote(name, Infinity)}`;
  const attempt = earlier.length ? `, attempt ${earlier.length + 1}` : "";
  const facts = run ? ` (${(durationMs / 1000).toFixed(1)} s, run ${run}${attempt})` : "";
  print(`${LABELS[status]} ${quote(file, Infinity).slice(1, -1)}${test}${facts}`);
  const lines = [
    ...reason ? [reason] : [],
    ...failureLines(status === "flaky" ? earlier[0] : outcome),
    ...writtenBaselines.map((path) => `Saved ${path}`),
  ];
  if (lines.length) print(lines.join("\n").replace(/^/gm, "    "));
}

function summaryText(outcomes: Outcome[]): string {
  const { passed = [], failed = [], flaky, skipped, error } = Object.groupBy(
    outcomes,
    ({ status }) => status,
  );
  const counts = [`${passed.length} passed`, `${failed.length} failed`];
  if (flaky) counts.push(`${flaky.length} flaky`);
  if (skipped) counts.push(`${skipped.length} skipped`);
  if (error) counts.push(`${error.length} ${error.length > 1 ? "files" : "file"} did not load`);
  return `${counts.join(", ")}.`;
}

async function runSuite({ args, flags, session, options, config, liveView }: Invocation): Promise<Outcome[]> {
  if (options.dryRun) {
    throw new AgentError({
      goal: "test with --dry-run",
      found: "no assertion would be checked",
      hint: "Leave it out.",
      code: "usage",
    });
  }
  const { filter, output = "test-results" } = flags;
  const matchesFilter = filter ? parseFilter(filter) : () => true;
  const shard = flags.shard ? parseShard(flags.shard) : undefined;
  const workers = flags.workers ? parseWorkers(flags.workers) : undefined;
  const files = await findFiles(args.length ? args : ["."], session.cwd, session.signal);
  const outcomes = await runFiles(shard ? shardOf(files, shard) : files, {
    parent: session,
    options: { ...options, virtual: options.virtual || workers !== undefined },
    workers: workers ?? 1,
    retries: parseRetries(flags.retries ?? "0"),
    updateSnapshots: flags["update-snapshots"] === true,
    forbidsOnly: flags["forbid-only"] === true,
    onSession: liveView?.show,
    output,
    matchesFilter,
    journalOf: (file, name) => ({
      command: formatCommandLine(["test", file, "--filter", name]),
      maxBytes: config.journalBytes,
    }),
    onLine: note,
    onOutcome: printOutcome,
  });
  if (outcomes.length) return outcomes;
  const where = shard ? ` in shard ${flags.shard}` : "";
  throw new AgentError({
    goal: "test",
    found: `no test's name${where} fits ${quote(String(filter))}`,
    hint: "Change --filter.",
  });
}

export default async function test(invocation: Invocation): Promise<void> {
  const { flags: { junit }, session } = invocation;
  if (junit !== undefined && !/\.xml$/i.test(junit)) {
    throw new AgentError({
      goal: `save as ${quote(junit)}`,
      found: "use a name that ends in .xml",
      code: "usage",
    });
  }
  const saveJunit = async (outcomes: Outcome[]): Promise<void> => {
    if (junit === undefined) return;
    await explained(`write ${quote(junit)}`, async () => {
      await Deno.mkdir(dirname(junit), { recursive: true });
      await Deno.writeTextFile(junit, toJunitXml(outcomes));
    });
  };
  const saveSuiteError = (error: unknown): Promise<void> =>
    saveJunit([{ file: "agent test", status: "error", durationMs: 0, error }]);
  // If this run is killed, the passing results of an earlier run must not be left in the file.
  await saveSuiteError(new AgentError("The test run did not finish."));
  let outcomes: Outcome[];
  try {
    outcomes = await runSuite(invocation);
  } catch (error) {
    await saveSuiteError(error);
    throw error;
  }
  await saveJunit(outcomes);
  session.signal.throwIfAborted();
  const summary = summaryText(outcomes);
  if (outcomes.some(({ status }) => status === "failed" || status === "error")) throw new AgentError(summary);
  if (outcomes.every(({ status }) => status === "skipped")) {
    throw new AgentError(`${summary} No test has run.`);
  }
  print(summary);
}
