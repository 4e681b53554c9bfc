/** Collects the tests, groups and hooks that one file declares. */
import type { Test, TestOptions } from "../../api/testing.ts";
import { AgentError, type Reason } from "../../core/errors.ts";
import { quote } from "../../core/text.ts";
import type { ListedTest } from "../protocol.ts";

const MAX_NAME_LENGTH = 500;
const NAME_SEPARATOR = " › ";

type Hook = () => unknown;

interface Marks {
  /** Why the test is skipped. The text is empty if no reason was given. */
  skip?: string;
  only?: boolean;
}

interface Group extends Marks {
  name?: string;
  beforeEach: Hook[];
  afterEach: Hook[];
}

export interface DeclaredTest extends TestOptions, Marks {
  fn(): unknown;
  /** The groups around the test, beginning with the file itself. */
  groups: Group[];
}

function problemWithOptions(options: TestOptions): Reason | undefined {
  if (typeof options !== "object" || options === null) {
    return { found: "its options are no object", hint: "Write { timeout: MS }." };
  }
  const { timeout, ...rest } = options;
  const [unknown] = Object.keys(rest);
  if (unknown !== undefined) {
    return { found: `it has no option ${quote(unknown)}`, hint: "The only one is timeout." };
  }
  if (timeout !== undefined && !(Number.isFinite(timeout) && timeout > 0)) {
    return { found: "its timeout is no positive number", hint: "Give it in milliseconds." };
  }
  return undefined;
}

function checkNameAndFunction(what: string, method: string, name: unknown, fn: unknown): void {
  if (typeof name === "string" && name.trim() && typeof fn === "function") return;
  throw new AgentError({
    goal: `declare a ${what}`,
    found: "it needs a name and a function",
    hint: `Write ${method}("name", fn).`,
  });
}

function refuseHookForAll(): never {
  throw new AgentError({
    goal: "declare a hook for all tests",
    found: "each test has a sandbox of its own, so tests share nothing",
    hint: "Use beforeEach and afterEach.",
  });
}

export class Suite {
  readonly tests = new Map<string, DeclaredTest>();
  /** Set when the file has loaded. It ends the running test as skipped. */
  skipRunningTest?: (reason: string) => never;
  readonly #openGroups: Group[] = [{ beforeEach: [], afterEach: [] }];

  /** Implements `agent.test`. */
  readonly api: Test = Object.assign(this.#testDeclarer({}), {
    only: this.#testDeclarer({ only: true }),
    skip: (...args: unknown[]): void => this.#skip(args),
    describe: Object.assign(this.#groupDeclarer({}), {
      only: this.#groupDeclarer({ only: true }),
      skip: this.#groupDeclarer({ skip: "" }),
    }),
    beforeEach: (fn: Hook): void => this.#addHook("beforeEach", fn),
    afterEach: (fn: Hook): void => this.#addHook("afterEach", fn),
    beforeAll: refuseHookForAll,
    afterAll: refuseHookForAll,
  });

  list(): ListedTest[] {
    return [...this.tests].map(([name, test]) => {
      const levels = [...test.groups, test];
      const skip = levels.findLast((level) => level.skip !== undefined)?.skip;
      return { name, timeout: test.timeout, skip, only: levels.some(({ only }) => only) };
    });
  }

  #checkIsLoading(goal: string): void {
    if (!this.skipRunningTest) return;
    throw new AgentError({
      goal,
      found: "its file has loaded",
      hint: "Declare it at the top level, and use agent.step inside a test.",
    });
  }

  #testDeclarer(marks: Marks): (name: string, fn: Hook, options?: TestOptions) => void {
    return (ownName, fn, options = {}) => {
      checkNameAndFunction("test", "agent.test", ownName, fn);
      const groups = [...this.#openGroups];
      const name = [...groups.flatMap((group) => group.name ?? []), ownName].join(NAME_SEPARATOR);
      const goal = `declare the test ${quote(name)}`;
      this.#checkIsLoading(goal);
      const problem = this.#problemWithName(name) ?? problemWithOptions(options);
      if (problem) throw new AgentError({ goal, ...problem });
      this.tests.set(name, { ...marks, fn, groups, timeout: options.timeout });
    };
  }

  #problemWithName(name: string): Reason | undefined {
    if (this.tests.has(name)) return { found: "the file has another of this name", hint: "Rename one." };
    if (name.length > MAX_NAME_LENGTH) {
      return { found: `its name has over ${MAX_NAME_LENGTH} characters`, hint: "Shorten it." };
    }
    return undefined;
  }

  #groupDeclarer(marks: Marks): (name: string, fn: () => unknown) => void {
    return (name, fn) => {
      checkNameAndFunction("group", "agent.test.describe", name, fn);
      const goal = `declare the group ${quote(name)}`;
      this.#checkIsLoading(goal);
      this.#openGroups.push({ ...marks, name, beforeEach: [], afterEach: [] });
      try {
        if (fn() instanceof Promise) {
          throw new AgentError({
            goal,
            found: "its function is async",
            hint: "Await at the top level, or in a test.",
          });
        }
      } finally {
        this.#openGroups.pop();
      }
    };
  }

  #addHook(kind: "beforeEach" | "afterEach", fn: Hook): void {
    const goal = `declare the hook ${kind}`;
    this.#checkIsLoading(goal);
    if (typeof fn !== "function") throw new AgentError({ goal, found: "it needs a function" });
    this.#openGroups.at(-1)![kind].push(fn);
  }

  #skip(args: unknown[]): void {
    if (typeof args[1] === "function") return this.#testDeclarer({ skip: "" })(...args as [string, Hook]);
    const [condition, reason = ""] = args;
    // A promise or a function would always count as true.
    if (condition instanceof Promise || typeof condition === "function") {
      throw new AgentError({
        goal: "skip",
        found: "the condition is no plain value",
        hint: "Call the function, or await the promise.",
      });
    }
    if (args.length && !condition) return;
    this.skipRunningTest?.(String(reason));
    this.#openGroups.at(-1)!.skip = String(reason);
  }
}
