/** Loads a test file in a sandbox of its own, to list its tests or to run one. */
import { dirname } from "node:path";
import { z } from "zod";
import { AgentError, type ErrorFacts } from "../../core/errors.ts";
import { quote } from "../../core/text.ts";
import { MAX_TIMER_MS } from "../../core/timing.ts";
import type { ScriptLimits } from "../../runtime/config/config.ts";
import { type ListedTest, type Source, testTimeoutFacts } from "../../sandbox/protocol.ts";
import { Sandbox, type SandboxHost, type SandboxOptions } from "../../sandbox/sandbox.ts";

export interface Test extends ListedTest {
  timeout: number;
}

const DEFAULT_TIMEOUT_MS = 60_000;
const LOAD_TIMEOUT_MS = 60_000;

/** A guest that waits ends its test itself and runs the hooks. It gets this much longer for that. */
const GRACE_MS = 2000;

const TEST_LIST = z.array(z.object({
  name: z.string(),
  timeout: z.number().default(DEFAULT_TIMEOUT_MS),
  skip: z.string().optional(),
  only: z.boolean(),
}));
const TEST_RESULT = z.object({ skipped: z.string().optional() });

/** Stops a guest from outside when its time is up, which also works on an endless loop. */
class Watchdog extends AbortController implements Disposable {
  #timer?: ReturnType<typeof setTimeout>;

  constructor(file: Source) {
    super();
    this.set(LOAD_TIMEOUT_MS, {
      goal: `load ${quote(file.name)}`,
      found: `it took over ${LOAD_TIMEOUT_MS / 1000} s`,
      hint: "Move its work into a test.",
    });
  }

  /** Replaces the running timer. */
  set(ms: number, facts: ErrorFacts): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(
      () => this.abort(new AgentError({ ...facts, code: "timeout" })),
      Math.min(ms, MAX_TIMER_MS),
    );
  }

  clear(): void {
    clearTimeout(this.#timer);
  }

  [Symbol.dispose](): void {
    this.clear();
  }
}

/** A file's top level runs again before each test, so it may read but must not act. */
export async function listTests(host: SandboxHost, file: Source, limits?: ScriptLimits): Promise<Test[]> {
  using watchdog = new Watchdog(file);
  const loadError = (found: string, hint: string): AgentError =>
    new AgentError({ goal: `load ${quote(file.name)}`, found, hint });
  await using sandbox = new Sandbox(host, {
    limits,
    signal: watchdog.signal,
    importFolder: dirname(file.path),
    onOutput() {},
    callOptions: {
      dryRun: true,
      onAction: ({ summary }) =>
        watchdog.abort(loadError(`it would ${summary} outside a test`, "Move that into one.")),
    },
  });
  const result = await sandbox.run({ script: file, args: [], tests: {} });
  const tests = TEST_LIST.parse(result?.value);
  if (!tests.length) throw loadError("it declares no test", 'Write agent.test("name", fn).');
  return tests;
}

/**
 * Returns when the test, its timers and its calls have finished, so a forgotten `await` hides no failure. `skipped`
 * is the reason if the test has skipped itself.
 */
export async function runTest(
  host: SandboxHost,
  { file, name, timeout }: Test & { file: Source },
  { onTestFailed, ...options }: Pick<SandboxOptions, "limits" | "onOutput" | "onTestFailed">,
): Promise<{ skipped?: string }> {
  using watchdog = new Watchdog(file);
  const restartWatchdog = (): void => watchdog.set(timeout + GRACE_MS, testTimeoutFacts(timeout));
  await using sandbox = new Sandbox(host, {
    ...options,
    signal: watchdog.signal,
    importFolder: dirname(file.path),
    onTesting: restartWatchdog,
    async onTestFailed() {
      watchdog.clear();
      await onTestFailed?.();
      restartWatchdog();
    },
  });
  const result = await sandbox.run({ script: file, args: [], tests: { run: { name, timeout } } });
  return TEST_RESULT.parse(result?.value);
}
