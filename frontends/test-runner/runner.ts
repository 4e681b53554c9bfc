/** Runs test files, each test in a session of its own, which is its run in the journal. */
import { join } from "node:path";
import { explained, messageOf, messageWithLog } from "../../core/errors.ts";
import { quote } from "../../core/text.ts";
import type { Source } from "../../sandbox/protocol.ts";
import { readScript } from "../../sandbox/sources.ts";
import type { SessionOptions } from "../../session/options.ts";
import { openSession, type Session } from "../../session/session.ts";
import { Witness } from "./evidence.ts";
import { listTests, runTest, type Test } from "./guest.ts";

export interface Outcome {
  file: string;
  /** Without one, the outcome is that of the file, which did not load. */
  name?: string;
  /** An "error" is no verdict on the program: the test could not run, or was stopped. */
  status: "passed" | "failed" | "error";
  durationMs: number;
  error?: string;
  /** Its run in the journal. */
  run?: string;
  evidence?: string[];
}

export interface Plan {
  /** It lends its grants to each test, and to stop it stops them all. */
  parent: Session;
  options: SessionOptions;
  workers: number;
  /** Where a failed test gets a folder, named as its run. */
  output: string;
  takes(name: string): boolean;
  journalOf(file: string, name: string): SessionOptions["journal"];
  /** Receives a test's actions and what it prints. */
  onLine(line: string): void;
  onOutcome(outcome: Outcome): void;
}

/** A session that stops with its parent, and stops the parent when the stop key is pressed on its desktop. */
async function inSession<T>(
  { parent, options }: Plan,
  own: SessionOptions,
  work: (session: Session) => Promise<T>,
): Promise<T> {
  parent.signal.throwIfAborted();
  const session = openSession({ ...options, ...own }, parent.permissions);
  const stop = (): void => session.stop(parent.signal.reason);
  parent.signal.addEventListener("abort", stop);
  let failure: unknown;
  try {
    return await work(session);
  } catch (error) {
    throw failure = error;
  } finally {
    parent.signal.removeEventListener("abort", stop);
    if (session.signal.aborted) parent.stop(session.signal.reason);
    await session.close(failure);
  }
}

function unsuccessful({ parent }: Plan, error: unknown): Pick<Outcome, "status" | "error"> {
  return { status: parent.signal.aborted ? "error" : "failed", error: messageWithLog(error) };
}

async function attempt(plan: Plan, file: string, test: Test & { file: Source }): Promise<Outcome> {
  const { name } = test;
  const outcome: Outcome = { file, name, status: "passed", durationMs: 0 };
  const tell = (line: string): void => plan.onLine(plan.workers > 1 ? `${quote(name, 40)}: ${line}` : line);
  const own = { journal: plan.journalOf(file, name), onAction: plan.options.onAction && tell };
  const started = performance.now();
  await inSession(plan, own, async (session) => {
    outcome.run = session.runId;
    const witness = new Witness(session);
    try {
      await runTest({ ...session, callByName: witness.callByName }, test, {
        limits: plan.options.limits,
        onOutput: (_, text) => tell(text),
      }).finally(() => outcome.durationMs = performance.now() - started);
    } catch (error) {
      const folder = join(plan.output, session.runId);
      // A look that fails too must not hide the test's error.
      if (!session.signal.aborted) {
        await explained(`save the failure's pictures in ${quote(folder)}`, () => witness.save(folder))
          .then((files) => outcome.evidence = files, (error) => tell(messageOf(error)));
      }
      throw error;
    }
  }).catch((error) => Object.assign(outcome, unsuccessful(plan, error)));
  return outcome;
}

async function* outcomesOf(plan: Plan, file: string): AsyncGenerator<Outcome> {
  let source: Source;
  let tests: Test[];
  try {
    source = await readScript(file, plan.parent.cwd);
    const list = (session: Session): Promise<Test[]> => listTests(session, source, plan.options.limits);
    tests = await inSession(plan, { onAction: undefined }, list);
  } catch (error) {
    return yield { file, status: "error", durationMs: 0, error: messageOf(error) };
  }
  for (const test of tests) {
    if (plan.takes(test.name)) yield await attempt(plan, file, { ...test, file: source });
  }
}

/** A worker takes a whole file, whose tests run in their order. After a stop, what is left counts as errors. */
export async function runFiles(files: string[], plan: Plan): Promise<Outcome[]> {
  const outcomes = files.map((): Outcome[] => []);
  const queue = files.entries();
  async function work(): Promise<void> {
    for (const [at, file] of queue) {
      for await (const outcome of outcomesOf(plan, file)) {
        outcomes[at].push(outcome);
        if (!plan.parent.signal.aborted) plan.onOutcome(outcome);
      }
    }
  }
  await Promise.all(Array.from({ length: Math.min(plan.workers, files.length) }, work));
  return outcomes.flat();
}
