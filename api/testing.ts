/** The types of `agent.test`. The sandbox implements it for the files that `agent test` runs. */
import { AgentError } from "../core/errors.ts";
import { quote } from "../core/text.ts";

/** The options of a test. */
export interface TestOptions {
  /**
   * The time limit in milliseconds for the test together with its `beforeEach` hooks. Each `afterEach` hook
   * gets the same time again. The default is 60000.
   */
  timeout?: number;
}

/** The function that declares a group of tests, which {@link Test.describe} holds. */
export interface Describe {
  /**
   * Declares a group of tests. The group's name is put before the name of each of its tests, and hooks that
   * are declared inside the group apply only to those tests. Groups may be nested.
   *
   * @param name - The name of the group.
   * @param fn - A function that declares the group's tests and hooks. It must not be async.
   * @example
   * ```ts
   * agent.test.describe("orders.csv", () => {
   *   agent.test("has two rows", async () => {
   *     agent.expect(await agent.fs.readTable("orders.csv")).toHaveLength(2);
   *   });
   * });
   * ```
   */
  (name: string, fn: () => void): void;

  /**
   * Declares a group whose tests do not run and are reported as skipped.
   *
   * @param name - The name of the group.
   * @param fn - A function that declares the group's tests and hooks.
   * @example
   * ```ts
   * agent.test.describe.skip("printing", () => {
   *   agent.test("prints the order", () => agent.app("shop-form").menu("File", "Print"));
   * });
   * ```
   */
  skip(name: string, fn: () => void): void;

  /**
   * Declares a group, and skips all tests of the run that are not marked with `only`, including those in
   * other files. `--forbid-only` makes the mark an error.
   *
   * @param name - The name of the group.
   * @param fn - A function that declares the group's tests and hooks.
   * @example
   * ```ts
   * agent.test.describe.only("totals", () => {
   *   agent.test("adds", () => agent.expect(4 + 2).toBe(6));
   * });
   * ```
   */
  only(name: string, fn: () => void): void;
}

/**
 * The function that declares tests, which {@link Agent.test} holds. It and all its methods throw unless
 * `agent test` runs the file.
 *
 * Each test runs in a sandbox of its own, in which the file is loaded again. Tests therefore share no
 * variables, and there is no `beforeAll` or `afterAll`. The top level of a test file may read files, but must
 * not change anything.
 */
export interface Test {
  /**
   * Declares a test. The test fails if its function throws or exceeds the timeout. It ends only when all its
   * calls and timers have finished, so an assertion without `await` still fails it. Unlike in Playwright, the
   * function receives no fixtures, and the options come after the function.
   *
   * @param name - The name of the test. Together with the names of its groups, it must be unique in the file.
   * @param fn - The body of the test. It may be async.
   * @example
   * ```ts
   * agent.test("saves an order", async () => {
   *   const app = await agent.launch("shop-form");
   *   await app.getByRole("button", { name: "Save" }).click();
   *   await agent.expect(app.getByText("Saved")).toBeVisible();
   *   await app.close();
   * }, { timeout: 90_000 });
   * ```
   */
  (name: string, fn: () => unknown, options?: TestOptions): void;

  /**
   * Declares a group of tests, as {@link Describe} explains.
   *
   * @example
   * ```ts
   * const { describe } = agent.test;
   * describe("totals", () => agent.test("adds", () => agent.expect(4 + 2).toBe(6)));
   * ```
   */
  readonly describe: Describe;

  /**
   * Declares a hook that runs before each test of the file or the group. The hook runs in the test's own
   * sandbox, so it can set variables for the test. The hooks of outer groups run first.
   *
   * @param fn - The hook. It may be async.
   * @example
   * ```ts
   * let orders: Record<string, string>[];
   * agent.test.beforeEach(async () => {
   *   orders = await agent.fs.readTable("orders.csv");
   * });
   * agent.test("starts with Ada", () => agent.expect(orders[0].Customer).toBe("Ada"));
   * ```
   */
  beforeEach(fn: () => unknown): void;

  /**
   * Declares a hook that runs after each test of the file or the group, even if the test has failed or timed
   * out. The hooks of outer groups run last.
   *
   * @param fn - The hook. It may be async.
   * @example
   * ```ts
   * agent.test.afterEach(() => agent.fs.remove("draft.txt"));
   * agent.test("writes a draft", () => agent.fs.writeText("draft.txt", "Dear Ada"));
   * ```
   */
  afterEach(fn: () => unknown): void;

  /**
   * Declares a test that does not run and is reported as skipped.
   *
   * @param name - The name of the test.
   * @param fn - The body of the test, which is not called.
   * @example
   * ```ts
   * agent.test.skip("prints the order", () => agent.app("shop-form").menu("File", "Print"));
   * ```
   */
  skip(name: string, fn: () => unknown, options?: TestOptions): void;

  /**
   * Skips the running test if a condition holds. Outside a test, the call skips all the tests of the file or
   * the group.
   *
   * @param condition - Whether to skip. Without any argument, the call always skips.
   * @param reason - The reason that is reported with the skipped test.
   * @example
   * ```ts
   * agent.test("reads the archive", async () => {
   *   agent.test.skip(!await agent.fs.exists("archive.csv"), "There is no archive yet.");
   *   agent.expect(await agent.fs.readTable("archive.csv")).not.toHaveLength(0);
   * });
   * ```
   */
  skip(condition?: boolean, reason?: string): void;

  /**
   * Declares a test, and skips all tests of the run that are not marked with `only`, including those in other
   * files. `--forbid-only` makes the mark an error.
   *
   * @param name - The name of the test.
   * @param fn - The body of the test. It may be async.
   * @example
   * ```ts
   * agent.test.only("adds", () => agent.expect(4 + 2).toBe(6));
   * ```
   */
  only(name: string, fn: () => unknown, options?: TestOptions): void;
}

/** `agent.test` outside a test run. */
export function createRefusingTest(): Test {
  const refuse = (name?: unknown): never => {
    throw new AgentError({
      goal: typeof name === "string" ? `run the test ${quote(name)}` : "use agent.test",
      found: "this is no test run",
      hint: 'Start its file with "agent test FILE".',
    });
  };
  const withMarks = (): Describe =>
    Object.assign((name: string) => refuse(name), { skip: refuse, only: refuse });
  return Object.assign(withMarks(), {
    describe: withMarks(),
    beforeEach: refuse,
    afterEach: refuse,
    skip: refuse,
  });
}
