/** Runs one test with its hooks. A guest runs at most one test. */
import { setImmediate } from "node:timers/promises";
import { AgentError, messageFor, withDetails } from "../../core/errors.ts";
import { quote } from "../../core/text.ts";
import { MAX_TIMER_MS } from "../../core/timing.ts";
import { type Failure, type Job, type Result, type Source, testTimeoutFacts } from "../protocol.ts";
import { allResponses, requestFromHost, sendToHost } from "./channel.ts";
import { type Owner, owners } from "./owner.ts";
import type { Realm } from "./repl.ts";
import { type DeclaredTest, Suite } from "./suite.ts";

export class TestRun {
  readonly suite = new Suite();
  /** Fails the part that is running, for an error that nothing has caught. */
  failRunningPart?: (thrown: unknown) => void;
  /** Why the test has skipped itself, if it has. */
  #skipReason?: string;
  readonly #skipSignal = new Error("The test is skipped.");

  constructor(private readonly realm: Realm, private readonly wanted: NonNullable<Job["tests"]>["run"]) {}

  /** Loads the file, and then runs the wanted test, or lists all the tests if there is none to run. */
  async serve(file: Source): Promise<{ result?: Result; failure?: Failure }> {
    const { suite, wanted } = this;
    const asResult = (value: unknown): { result: Result } => ({
      result: { text: "", json: JSON.stringify(value) },
    });
    await this.realm.modules.run(file);
    suite.skipRunningTest = (reason) => {
      this.#skipReason = reason;
      throw this.#skipSignal;
    };
    if (!wanted) return asResult(suite.list());
    const test = suite.tests.get(wanted.name);
    if (!test) {
      throw new AgentError({
        goal: `run the test ${quote(wanted.name)}`,
        found: "its file did not declare it again",
        hint: "Give it a name that is the same at each load, and holds no secret.",
      });
    }
    const failure = await this.#runWithHooks(test, wanted.timeout);
    return failure ? { failure } : asResult({ skipped: this.#skipReason });
  }

  async #runWithHooks({ groups, fn }: DeclaredTest, timeout: number): Promise<Failure | undefined> {
    const before = groups.flatMap(({ beforeEach }) => beforeEach);
    const after = groups.toReversed().flatMap(({ afterEach }) => afterEach);
    let failure = await this.#runPart([...before, fn], { entry: 0, timeout });
    for (const [index, hook] of after.entries()) {
      const hookFailure = await this.#runPart([hook], { entry: index + 1, timeout });
      if (!hookFailure) continue;
      failure = failure
        ? withDetails(failure, [`Then afterEach failed too: ${messageFor(hookFailure)}`])
        : hookFailure;
    }
    return failure;
  }

  /** Runs the functions in turn. After a failure, none of their timers and calls goes on. */
  async #runPart(
    functions: (() => unknown)[],
    { entry, timeout }: { entry: number; timeout: number },
  ): Promise<Failure | undefined> {
    const owner: Owner = { entry, interrupted: false };
    const broken = Promise.withResolvers<never>();
    this.failRunningPart = broken.reject;
    sendToHost({ type: "testing" });
    const timer = setTimeout(
      () => broken.reject(new AgentError(testTimeoutFacts(timeout))),
      Math.min(timeout, MAX_TIMER_MS),
    );
    // The timer must not hide that the test waits for a promise which nothing will settle.
    Deno.unrefTimer(timer);
    const work = async (): Promise<void> => {
      for (const fn of functions) await fn();
      // An assertion without `await` ends before a hook closes its program, and its rejection needs a turn.
      while (await allResponses()) await setImmediate();
      await setImmediate();
    };
    try {
      await Promise.race([owners.run(owner, work), broken.promise]);
      return undefined;
    } catch (error) {
      owner.interrupted = true;
      const failed = error !== this.#skipSignal;
      await requestFromHost({ type: "testPartEnded", entry, failed });
      return failed ? this.realm.failureOf(error) : undefined;
    } finally {
      clearTimeout(timer);
      this.failRunningPart = undefined;
    }
  }
}
