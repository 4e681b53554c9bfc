/** Runs test files. Each test gets a session of its own, and so a run of its own in the journal. */
import { join } from "node:path";
import { explained, messageOf } from "../../core/errors.ts";
import { quote } from "../../core/text.ts";
import type { Source } from "../../sandbox/protocol.ts";
import { readScript } from "../../sandbox/sources.ts";
import type { SessionOptions } from "../../session/options.ts";
import { openSession, type Session } from "../../session/session.ts";
import { EvidenceCollector } from "./evidence.ts";
import { listTests, runTest, type Test } from "./guest.ts";

export interface Outcome {
  file: string;
  /** The test's name. It is missing from the outcome of a file that did not load. */
  name?: string;
  /** An "error" is no verdict on the program: the test could not run, or was stopped. */
  status: "passed" | "failed" | "error";
  durationMs: number;
  /** What was thrown, unless the test passed. */
  error?: unknown;
  /** The id of the test's run in the journal. */
  run?: string;
  /** The paths of the screenshots and the snapshot that were saved after a failure. */
  evidence?: string[];
}

export interface Plan {
  /** The command's session. Each test shares its grants, and stopping it stops all tests. */
  parent: Session;
  options: SessionOptions;
  workers: number;
  /** The folder in which each failed test gets a subfolder, named after its run. */
  output: string;
  matchesFilter(name: string): boolean;
  journalOf(file: string, name: string): SessionOptions["journal"];
  /** Receives a test's actions and what it prints. */
  onLine(line: string): void;
  onOutcome(outcome: Outcome): void;
}

/**
 * Runs `work` in a new session. That session stops with its parent, and stops the parent when the stop key is
 * pressed on its desktop.
 */
async function inSession<T>(
  { parent, options }: Plan,
  overrides: SessionOptions,
  work: (session: Session) => Promise<T>,
): Promise<T> {
  parent.signal.throwIfAborted();
  const session = openSession({ ...options, ...overrides }, parent.permissions);
  const stop = (): void => session.stop(parent.signal.reason);
  parent.signal.addEventListener("abort", stop);
  let failure: unknown;
  try {
    return await work(session);
  } catch (error) {
    failure = error;
    throw error;
  } finally {
    parent.signal.removeEventListener("abort", stop);
    if (session.signal.aborted) parent.stop(session.signal.reason);
    await session.close(failure);
  }
}

async function runOneTest(plan: Plan, file: string, test: Test & { file: Source }): Promise<Outcome> {
  const { name } = test;
  const outcome: Outcome = { file, name, status: "passed", durationMs: 0 };
  const log = (line: string): void => plan.onLine(plan.workers > 1 ? `${quote(name, 40)}: ${line}` : line);
  const overrides = {
    journal: plan.journalOf(file, name),
    onAction: plan.options.onAction ? log : undefined,
  };
  const started = performance.now();

  async function saveEvidence(collector: EvidenceCollector, runId: string): Promise<void> {
    const folder = join(plan.output, runId);
    try {
      const goal = `save the failure's pictures in ${quote(folder)}`;
      outcome.evidence = await explained(goal, () => collector.save(folder));
    } catch (error) {
      // A failure to save the evidence must not hide the test's own error.
      log(messageOf(error));
    }
  }

  async function runInSession(session: Session): Promise<void> {
    outcome.run = session.runId;
    const collector = new EvidenceCollector(session);
    try {
      await runTest({ ...session, callByName: collector.callByName }, test, {
        limits: plan.options.limits,
        onOutput: (_, text) => log(text),
      });
      outcome.durationMs = performance.now() - started;
    } catch (error) {
      outcome.durationMs = performance.now() - started;
      if (!session.signal.aborted) await saveEvidence(collector, session.runId);
      throw error;
    }
  }

  try {
    await inSession(plan, overrides, runInSession);
  } catch (error) {
    outcome.status = plan.parent.signal.aborted ? "error" : "failed";
    outcome.error = error;
  }
  return outcome;
}

async function* runFile(plan: Plan, file: string): AsyncGenerator<Outcome> {
  let source: Source;
  let tests: Test[];
  try {
    source = await readScript(file, plan.parent.cwd);
    const list = (session: Session): Promise<Test[]> => listTests(session, source, plan.options.limits);
    tests = await inSession(plan, { onAction: undefined }, list);
  } catch (error) {
    yield { file, status: "error", durationMs: 0, error };
    return;
  }
  for (const test of tests) {
    if (plan.matchesFilter(test.name)) yield await runOneTest(plan, file, { ...test, file: source });
  }
}

/**
 * Each worker takes a whole file, and runs its tests in order. After a stop, the files and tests that are
 * left get the status "error".
 */
export async function runFiles(files: string[], plan: Plan): Promise<Outcome[]> {
  const outcomes = files.map((): Outcome[] => []);
  const queue = files.entries();
  async function work(): Promise<void> {
    for (const [index, file] of queue) {
      for await (const outcome of runFile(plan, file)) {
        outcomes[index].push(outcome);
        if (!plan.parent.signal.aborted) plan.onOutcome(outcome);
      }
    }
  }
  await Promise.all(Array.from({ length: Math.min(plan.workers, files.length) }, work));
  return outcomes.flat();
}
