/** The types of `agent.test`. The sandbox implements it for the files that `agent test` runs. */
import { AgentError } from "../core/errors.ts";
import { quote } from "../core/text.ts";

export interface TestOptions {
  /** Milliseconds for the test with its `beforeEach` hooks; 60000 by default. */
  timeout?: number;
}

export interface Describe {
  /** Groups the tests and hooks that `fn` declares. The group's name goes before each test's name. */
  (name: string, fn: () => void): void;
  /** Declares a group whose tests do not run. */
  skip(name: string, fn: () => void): void;
  /** Declares a group, and skips all tests that are not marked so. */
  only(name: string, fn: () => void): void;
}

export interface Test {
  /** Declares a test, in a file that `agent test` runs. Anywhere else it throws. */
  (name: string, fn: () => unknown, options?: TestOptions): void;
  readonly describe: Describe;
  /** Runs before each test of the file or group, in that test's own sandbox. */
  beforeEach(fn: () => unknown): void;
  /** Runs after each test of the file or group, also after a failure. */
  afterEach(fn: () => unknown): void;
  /** Declares a test that does not run. */
  skip(name: string, fn: () => unknown, options?: TestOptions): void;
  /** If the condition holds, skips the running test, or outside a test all those of the file or group. */
  skip(condition?: boolean, reason?: string): void;
  /** Declares a test, and skips all tests that are not marked so. */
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
