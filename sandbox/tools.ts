/** The `run_script` tool, with which a model runs TypeScript in a sandbox. */
import { z } from "zod";
import { Deadline } from "../core/deadline.ts";
import { AgentError, factsOf, type Reason, withDetails } from "../core/errors.ts";
import { quote, toJson } from "../core/text.ts";
import { scriptTimeLimits } from "../core/timing.ts";
import type { ScriptLimits } from "../runtime/config/config.ts";
import type { CallOptions } from "../runtime/gate.ts";
import { holdsMask } from "../runtime/masks.ts";
import { timeout } from "../tools/timeout.ts";
import { type CompositeCall, compositeTool, type Tool } from "../tools/tool.ts";
import type { CodeOutcome } from "./run-code.ts";

const MAX_CODE_LENGTH = 1 << 20;
/** Each script has a process of its own, of about 90 MB. */
const MAX_RUNNING_SCRIPTS = 8;
const MAX_FAILED_OUTPUT_LENGTH = 4000;

const DESCRIPTION = `Run TypeScript in a sandbox, for loops and many steps. Gives its output and last value.
const app = agent.app("name"); const l = app.window("Title").getByRole("button", { name: "OK" }) // getByLabel getByText .nth(i) .cell("B2"); RegExp names
await l.click() // fill(text) check() select(option) press(keys) hover() text() count() rows() waitFor()
await app.menu("File", "Save"); app.chooseFile(path); app.snapshot(); agent.expect(l).toHaveText(/x/)
agent.fs.readText/writeText/readTable/glob/move, agent.run(cmd, args), agent.mouse.move/down/up, agent.keyboard.down/up, agent.clipboard.read/write, fetch, console.log`;

function printOutcome({ output, value }: { output: string; value: unknown }): string {
  const shownValue = typeof value === "string" ? value : toJson(value);
  return [output.trimEnd(), shownValue].filter(Boolean).join("\n");
}

function whyEnded(deadline: Deadline, { idleMs, openCall }: { idleMs: number; openCall?: string }): Reason {
  if (!deadline.expired) {
    return {
      found: `it made no call for ${idleMs / 1000} s`,
      hint: 'Look for a timer left running. To sleep for that long, give run_script a "timeout".',
    };
  }
  return {
    found: "it had not ended in time",
    hint: 'Look for an endless loop or wait, or give run_script a longer "timeout".',
    details: openCall && `It was in a call of ${quote(openCall, 70)}.`,
  };
}

/** Runs the code, and ends it at the call's deadline or after `idleMs` without a call. */
async function runLimited(
  code: string,
  { host: caller, nestedOptions, deadline }: CompositeCall,
  { limits, idleMs }: { limits?: ScriptLimits; idleMs: number },
): Promise<CodeOutcome> {
  const { runCode } = await import("./run-code.ts");
  const host = caller.withCaller();
  const idle = new Deadline(idleMs);
  const openCalls = new Set<{ name: string }>();
  async function callByName(name: string, args: object, options?: Partial<CallOptions>): Promise<unknown> {
    using _pause = idle.pause();
    idle.extendTo(idleMs);
    const open = { name };
    openCalls.add(open);
    return await host.callByName(name, args, options).finally(() => openCalls.delete(open));
  }
  // The time that the sandbox takes to start is not the script's.
  using starting = new DisposableStack();
  starting.use(deadline.pause());
  starting.use(idle.pause());
  const stopper = new AbortController();
  const signal = AbortSignal.any([deadline.signal, stopper.signal]);
  const outcome = runCode({ ...host, callByName }, code, {
    // A script reads real values, so a mask can reach its calls only from its code.
    callOptions: { ...nestedOptions, mayHoldMask: nestedOptions.mayHoldMask && holdsMask(code) },
    signal,
    limits,
    onStarted: () => starting.dispose(),
  });
  // A stop of the call reaches the script by its signal, and comes back in the outcome.
  const inTime = await Promise.race([deadline.race(outcome), idle.race(outcome)]).catch(() => true);
  if (!inTime) {
    const reason = whyEnded(deadline, { idleMs, openCall: [...openCalls].at(0)?.name });
    stopper.abort(new AgentError({ goal: "finish the script", ...reason, code: "timeout" }));
  }
  return await outcome.finally(() => host.releaseInput());
}

/** The tool changes nothing itself: each call that the script makes passes the gate as its caller's would. */
export function scriptTool(runTimeout: number, limits?: ScriptLimits): Tool {
  const { total, idle } = scriptTimeLimits(runTimeout);
  let running = 0;
  return compositeTool.read({
    name: "run_script",
    description: DESCRIPTION,
    composite: true,
    listedArgs: ["timeout"],
    input: z.strictObject({ code: z.string().max(MAX_CODE_LENGTH).describe("the script"), timeout }),
    plainText: printOutcome,
    defaultTimeout: () => total,
    async run({ code, timeout }, call) {
      const idleMs = timeout === undefined ? idle : Infinity;
      if (running >= MAX_RUNNING_SCRIPTS) {
        throw new AgentError({
          goal: "start the script",
          found: `${MAX_RUNNING_SCRIPTS} scripts are running, which is the limit`,
          hint: "Wait for one to end, or cancel one.",
        });
      }
      running++;
      const { output, result, error } = await runLimited(code, call, { limits, idleMs }).finally(() =>
        running--
      );
      if (error === undefined) return { output, value: result?.value ?? result?.text };
      const printed = output
        ? ["Its output until then:", output.trimEnd().slice(-MAX_FAILED_OUTPUT_LENGTH)]
        : [];
      throw new AgentError(withDetails(factsOf(error), printed));
    },
  });
}
