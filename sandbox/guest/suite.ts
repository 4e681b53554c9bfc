import type { TestOptions } from "../../api/steps.ts";
import { AgentError, type Reason } from "../../core/errors.ts";
import { quote } from "../../core/text.ts";
import type { Result, Source } from "../protocol.ts";
import { sendToHost } from "./channel.ts";
import type { Modules } from "./modules.ts";

const MAX_NAME_LENGTH = 500;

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

/** The tests that one file declares. A guest runs at most one of them. */
export class Suite {
  readonly #tests = new Map<string, TestOptions & { fn(): unknown }>();
  #loaded = false;

  constructor(private readonly testToRun?: string) {}

  /** Implements `agent.test`. */
  readonly declare = (name: string, fn: () => unknown, options: TestOptions = {}): void => {
    if (typeof name !== "string" || !name.trim() || typeof fn !== "function") {
      throw new AgentError({
        goal: "declare a test",
        found: "it needs a name and a function",
        hint: 'Write agent.test("name", fn).',
      });
    }
    const problem = this.#problemWithTest(name) ?? problemWithOptions(options);
    if (problem) throw new AgentError({ goal: `declare the test ${quote(name)}`, ...problem });
    this.#tests.set(name, { fn, timeout: options.timeout });
  };

  #problemWithTest(name: string): Reason | undefined {
    if (this.#loaded) {
      return {
        found: "its file has loaded",
        hint: "Declare it at the top level, and use agent.step inside a test.",
      };
    }
    if (this.#tests.has(name)) return { found: "the file has another of this name", hint: "Rename one." };
    if (name.length > MAX_NAME_LENGTH) {
      return { found: `its name has over ${MAX_NAME_LENGTH} characters`, hint: "Shorten it." };
    }
    return undefined;
  }

  /** Loads the file, and then runs `testToRun`, or lists all the tests if there is none to run. */
  async serve(modules: Modules, file: Source): Promise<Result | undefined> {
    await modules.run(file);
    this.#loaded = true;
    if (this.testToRun === undefined) {
      const listed = [...this.#tests].map(([name, { timeout }]) => ({ name, timeout }));
      return { text: "", json: JSON.stringify(listed) };
    }
    const { fn } = this.#tests.get(this.testToRun) ?? {};
    if (!fn) {
      throw new AgentError({
        goal: `run the test ${quote(this.testToRun)}`,
        found: "its file did not declare it again",
        hint: "Give it a name that is the same at each load, and holds no secret.",
      });
    }
    sendToHost({ type: "testing" });
    await fn();
  }
}
