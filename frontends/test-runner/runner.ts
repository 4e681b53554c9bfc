/** Runs test files. Each test gets a session of its own, and so a run of its own in the journal. */
import { join } from "node:path";
import { AgentError, messageOf } from "../../core/errors.ts";
import { quote } from "../../core/text.ts";
import type { Source } from "../../sandbox/protocol.ts";
import { readScript } from "../../sandbox/sources.ts";
import type { SessionOptions } from "../../session/options.ts";
import { openSession, type Session } from "../../session/session.ts";
import { TestFiles } from "./evidence.ts";
import { listTests, runTest, type Test } from "./guest.ts";

export interface Outcome {
  file: string;
  /** The test's name. It is missing from the outcome of a file that did not load. */
  name?: string;
  /**
   * A "flaky" test has passed on a retry. An "error" is no verdict on the program: the test could not run, or was
   * stopped.
   */
  status: "passed" | "flaky" | "failed" | "skipped" | "error";
  /** Why the test was skipped, if a reason is known. */
  reason?: string;
  /** The failed attempts before this one. */
  earlier?: Outcome[];
  /** The baselines of `toHaveScreenshot` that the test has saved. */
  writtenBaselines?: string[];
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
  /** How often a failed test is run again. */
  retries: number;
  updateSnapshots: boolean;
  forbidsOnly: boolean;
  /** The folder in which each failed test gets a subfolder, named after its run. */
  output: string;
  matchesFilter(name: string): boolean;
  journalOf(file: string, name: string): SessionOptions["journal"];
  /** Receives a test's actions and what it prints. */
  onLine(line: string): void;
  /** Receives the session of each test that begins. */
  onSession?(session: Session): void;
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

async function runOnce(plan: Plan, file: string, test: Test & { file: Source }): Promise<Outcome> {
  const { name } = test;
  const outcome: Outcome = { file, name, status: "passed", durationMs: 0 };
  const log = (line: string): void => plan.onLine(plan.workers > 1 ? `${quote(name, 40)}: ${line}` : line);
  const overrides = {
    journal: plan.journalOf(file, name),
    onAction: plan.options.onAction ? log : undefined,
  };
  const started = performance.now();

  async function runInSession(session: Session): Promise<void> {
    outcome.run = session.runId;
    plan.onSession?.(session);
    const files = new TestFiles({
      file,
      name,
      folder: join(plan.output, session.runId),
      update: plan.updateSnapshots,
    });
    outcome.evidence = files.evidence;
    outcome.writtenBaselines = files.writtenBaselines;
    const host = session.withCaller({ baselines: files });
    let savingScreen: Promise<void> | undefined;
    // The screen is saved once, before a hook closes the program. A failure to save must not hide the test's own.
    const onTestFailed = (): Promise<void> =>
      savingScreen ??= host.releaseInput().then(() => files.saveScreen(host)).catch((error) =>
        log(messageOf(error))
      );
    try {
      const { skipped } = await runTest(host, test, {
        limits: plan.options.limits,
        onOutput: (_, text) => log(text),
        onTestFailed,
      });
      if (skipped !== undefined) {
        Object.assign(outcome, { status: "skipped", reason: session.redact(skipped) });
      }
    } catch (error) {
      await onTestFailed();
      throw error;
    } finally {
      outcome.durationMs = performance.now() - started;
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

async function runWithRetries(plan: Plan, file: string, test: Test & { file: Source }): Promise<Outcome> {
  const earlier: Outcome[] = [];
  while (true) {
    const outcome = await runOnce(plan, file, test);
    // A retry would compare the screen with the picture that this attempt has just taken of it.
    const hasNewBaseline = !plan.updateSnapshots && Boolean(outcome.writtenBaselines?.length);
    if (outcome.status === "failed" && earlier.length < plan.retries && !hasNewBaseline) {
      earlier.push(outcome);
      plan.onLine(`${quote(test.name)} has failed. Retry ${earlier.length} of ${plan.retries} begins.`);
      continue;
    }
    if (!earlier.length) return outcome;
    // A retry that skips itself does not undo the failure.
    if (outcome.status === "skipped") return { ...earlier.pop()!, earlier };
    return { ...outcome, earlier, status: outcome.status === "passed" ? "flaky" : outcome.status };
  }
}

interface LoadedFile {
  file: string;
  /** The tests that the filter lets through. */
  tests: (Test & { file: Source })[];
  /** Set if the file did not load. */
  failure?: Outcome;
}

async function loadFile(plan: Plan, file: string): Promise<LoadedFile> {
  try {
    const source = await readScript(file, plan.parent.cwd);
    const list = (session: Session): Promise<Test[]> => listTests(session, source, plan.options.limits);
    const tests = await inSession(plan, { onAction: undefined }, list);
    const marked = plan.forbidsOnly && tests.find(({ only }) => only);
    if (marked) {
      const found = `${quote(marked.name)} is marked as only`;
      throw new AgentError({
        goal: `load ${quote(file)} under --forbid-only`,
        found,
        hint: "Remove the mark.",
      });
    }
    return {
      file,
      tests: tests.filter(({ name }) => plan.matchesFilter(name)).map((test) => ({ ...test, file: source })),
    };
  } catch (error) {
    return { file, tests: [], failure: { file, status: "error", durationMs: 0, error } };
  }
}

async function runFile(
  plan: Plan,
  { file, tests, failure }: LoadedFile,
  hasOnly: boolean,
): Promise<Outcome[]> {
  const outcomes: Outcome[] = [];
  const add = (outcome: Outcome): void => {
    outcomes.push(outcome);
    if (!plan.parent.signal.aborted) plan.onOutcome(outcome);
  };
  if (failure) add(failure);
  for (const test of tests) {
    const reason = test.skip ?? (hasOnly && !test.only ? "another test is marked as only" : undefined);
    if (reason === undefined) add(await runWithRetries(plan, file, test));
    else add({ file, name: test.name, status: "skipped", reason: plan.parent.redact(reason), durationMs: 0 });
  }
  return outcomes;
}

/** Gives the results in the order of the items. */
async function mapWithWorkers<Item, Result>(
  items: Item[],
  workers: number,
  work: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  const queue = items.entries();
  await Promise.all(Array.from({ length: workers }, async () => {
    for (const [index, item] of queue) results[index] = await work(item);
  }));
  return results;
}

/**
 * All files load first, since `only` in one of them skips the others. Each worker then takes a whole file, and runs
 * its tests in order. After a stop, the files and tests that are left get the status "error".
 */
export async function runFiles(files: string[], plan: Plan): Promise<Outcome[]> {
  const loaded = await mapWithWorkers(files, plan.workers, (file) => loadFile(plan, file));
  const hasOnly = loaded.some(({ tests }) => tests.some(({ only }) => only));
  return (await mapWithWorkers(loaded, plan.workers, (file) => runFile(plan, file, hasOnly))).flat();
}
