import { dirname } from "node:path";
import { AgentError, explained, messageOf } from "../../core/errors.ts";
import { quote } from "../../core/text.ts";
import { junitOf } from "../test-runner/junit.ts";
import { type Outcome, runFiles } from "../test-runner/runner.ts";
import { findFiles, parseFilter, parseShard, shardOf } from "../test-runner/select.ts";
import type { Invocation } from "./command.ts";
import { asTyped } from "./main.ts";
import { note, print } from "./output.ts";

const MAX_WORKERS = 64;
const LABELS = { passed: "PASS", failed: "FAIL", error: "ERROR" };

function workersOf(text: string): number {
  const found = !/^[1-9]\d*$/.test(text) || Number(text) > MAX_WORKERS
    ? `${quote(text)} is no whole number from 1 to ${MAX_WORKERS}`
    : Deno.build.os !== "linux" && "only Linux has virtual desktops. Use --shard over several machines";
  if (found) throw new AgentError({ goal: "use --workers", found, code: "usage" });
  return Number(text);
}

function show({ file, name, status, durationMs, error, run, evidence = [] }: Outcome): void {
  const test = name === undefined ? "" : ` ${quote(name, Infinity)}`;
  const facts = run ? ` (${(durationMs / 1000).toFixed(1)} s, run ${run})` : "";
  print(`${LABELS[status]} ${quote(file, Infinity).slice(1, -1)}${test}${facts}`);
  if (error === undefined) return;
  const more = [error, ...evidence, ...run ? [`For its steps: agent report ${run}`] : []];
  print(more.join("\n").replace(/^/gm, "    "));
}

async function runSuite({ args, flags, session, options, config }: Invocation): Promise<Outcome[]> {
  if (options.dryRun) {
    throw new AgentError({
      goal: "test with --dry-run",
      found: "no assertion would be checked",
      hint: "Leave it out.",
      code: "usage",
    });
  }
  const { filter, output = "test-results" } = flags;
  const takes = filter ? parseFilter(filter) : () => true;
  const shard = flags.shard && parseShard(flags.shard);
  const workers = flags.workers && workersOf(flags.workers);
  const files = await findFiles(args.length ? args : ["."], session.cwd, session.signal);
  const outcomes = await runFiles(shard ? shardOf(files, shard) : files, {
    parent: session,
    options: { ...options, virtual: options.virtual || Boolean(workers) },
    workers: workers || 1,
    output,
    takes,
    journalOf: (file, name) => ({
      command: asTyped(["test", file, "--filter", name]),
      maxBytes: config.journalBytes,
    }),
    onLine: note,
    onOutcome: show,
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
  const save = async (outcomes: Outcome[]): Promise<void> => {
    if (junit === undefined) return;
    await explained(`write ${quote(junit)}`, async () => {
      await Deno.mkdir(dirname(junit), { recursive: true });
      await Deno.writeTextFile(junit, junitOf(outcomes));
    });
  };
  const broken = (error: string): Promise<void> =>
    save([{ file: "agent test", status: "error", durationMs: 0, error }]);
  // So that an earlier, green file cannot stand for a run that is killed.
  await broken("The test run did not finish.");
  const outcomes = await runSuite(invocation).catch(async (error) => {
    await broken(messageOf(error));
    throw error;
  });
  await save(outcomes);
  session.signal.throwIfAborted();
  const { passed = [], failed = [], error = [] } = Object.groupBy(outcomes, ({ status }) => status);
  const unloaded = error.length
    ? `, ${error.length} ${error.length > 1 ? "files" : "file"} did not load`
    : "";
  const summary = `${passed.length} passed, ${failed.length} failed${unloaded}.`;
  if (passed.length < outcomes.length) throw new AgentError(summary);
  print(summary);
}
