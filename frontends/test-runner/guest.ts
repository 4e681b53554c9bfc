/** Loads a test file in a sandbox of its own, to list its tests or to run one. */
import { dirname } from "node:path";
import { z } from "zod";
import { AgentError } from "../../core/errors.ts";
import { quote } from "../../core/text.ts";
import { MAX_TIMER_MS } from "../../core/timing.ts";
import type { ScriptLimits } from "../../runtime/config/config.ts";
import type { Source } from "../../sandbox/protocol.ts";
import { Sandbox, type SandboxHost, type SandboxOptions } from "../../sandbox/sandbox.ts";

export interface Test {
  name: string;
  timeout: number;
}

const DEFAULT_TIMEOUT_MS = 60_000;
const LOAD_MS = 60_000;

const LISTED = z.array(z.object({ name: z.string(), timeout: z.number().default(DEFAULT_TIMEOUT_MS) }));

/** Ends a guest from outside, so that it also ends one in an endless loop. */
class Alarm extends AbortController implements Disposable {
  #timer?: ReturnType<typeof setTimeout>;

  constructor(file: Source) {
    super();
    this.set(
      LOAD_MS,
      `Cannot load ${quote(file.name)}: it took over ${LOAD_MS / 1000} s. Move its work into a test.`,
    );
  }

  set(ms: number, message: string): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(
      () => this.abort(new AgentError(message, "timeout")),
      Math.min(ms, MAX_TIMER_MS),
    );
  }

  [Symbol.dispose](): void {
    clearTimeout(this.#timer);
  }
}

/** The top level runs again before each test, so it may read but not act. */
export async function listTests(host: SandboxHost, file: Source, limits?: ScriptLimits): Promise<Test[]> {
  using alarm = new Alarm(file);
  const refuse = (found: string, hint: string): AgentError =>
    new AgentError({ goal: `load ${quote(file.name)}`, found, hint });
  await using sandbox = new Sandbox(host, {
    limits,
    signal: alarm.signal,
    importFolder: dirname(file.path),
    onOutput() {},
    callOptions: {
      dryRun: true,
      onAction: ({ summary }) =>
        alarm.abort(refuse(`it would ${summary} outside a test`, "Move that into one.")),
    },
  });
  const tests = LISTED.parse((await sandbox.run({ script: file, args: [], tests: {} }))?.value);
  if (!tests.length) throw refuse("it declares no test", 'Write agent.test("name", fn).');
  return tests;
}

/** Returns when the test, its timers and its calls have finished, so a forgotten `await` hides no failure. */
export async function runTest(
  host: SandboxHost,
  { file, name, timeout }: Test & { file: Source },
  options: Pick<SandboxOptions, "limits" | "onOutput">,
): Promise<void> {
  using alarm = new Alarm(file);
  const late = `Cannot finish the test: it took over its ${timeout} ms. ` +
    "Look for an endless loop or a timer left running, or raise its { timeout }.";
  await using sandbox = new Sandbox(host, {
    ...options,
    signal: alarm.signal,
    importFolder: dirname(file.path),
    onTesting: () => alarm.set(timeout, late),
  });
  await sandbox.run({ script: file, args: [], tests: { run: name } });
}
