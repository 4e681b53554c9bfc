import type { TestOptions } from "../../api/steps.ts";
import { AgentError } from "../../core/errors.ts";
import { quote } from "../../core/text.ts";
import type { Result, Source } from "../protocol.ts";
import { tell } from "./channel.ts";
import type { Modules } from "./modules.ts";

const MAX_NAME = 500;

function faultIn(options: TestOptions): string | undefined {
  if (typeof options !== "object" || options === null) {
    return "its options are no object. Write { timeout: MS }";
  }
  const { timeout, ...rest } = options;
  const [stray] = Object.keys(rest);
  if (stray !== undefined) return `it has no option ${quote(stray)}. The only one is timeout`;
  if (timeout !== undefined && !(Number.isFinite(timeout) && timeout > 0)) {
    return "its timeout is no positive number. Give it in milliseconds";
  }
}

/** The tests that one file declares. A guest runs at most one of them. */
export class Suite {
  readonly #tests = new Map<string, TestOptions & { fn(): unknown }>();
  #loaded = false;

  constructor(private readonly wanted?: string) {}

  /** `agent.test`. */
  readonly declare = (name: string, fn: () => unknown, options: TestOptions = {}): void => {
    if (typeof name !== "string" || !name.trim() || typeof fn !== "function") {
      throw new AgentError({
        goal: "declare a test",
        found: "it needs a name and a function",
        hint: 'Write agent.test("name", fn).',
      });
    }
    const fault = this.#loaded
      ? "its file has loaded. Declare it at the top level, and use agent.step inside a test"
      : this.#tests.has(name)
      ? "the file has another of this name. Rename one"
      : name.length > MAX_NAME
      ? `its name has over ${MAX_NAME} characters. Shorten it`
      : faultIn(options);
    if (fault) throw new AgentError({ goal: `declare the test ${quote(name)}`, found: fault });
    this.#tests.set(name, { fn, timeout: options.timeout });
  };

  /** Loads the file, and then runs the wanted test or lists all. */
  async serve(modules: Modules, file: Source): Promise<Result | undefined> {
    await modules.run(file);
    this.#loaded = true;
    if (this.wanted === undefined) {
      const listed = [...this.#tests].map(([name, { timeout }]) => ({ name, timeout }));
      return { text: "", json: JSON.stringify(listed) };
    }
    const { fn } = this.#tests.get(this.wanted) ?? {};
    if (!fn) {
      throw new AgentError({
        goal: `run the test ${quote(this.wanted)}`,
        found: "its file did not declare it again",
        hint: "Give it a name that is the same at each load, and holds no secret.",
      });
    }
    tell({ type: "testing" });
    await fn();
  }
}
