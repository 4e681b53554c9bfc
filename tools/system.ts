/** The tools that run a program or read an environment variable. */
import { z } from "zod";
import { AgentError, explained, Problem } from "../core/errors.ts";
import { entryInfo, entryPath, isPath, realPath } from "../core/paths.ts";
import { quote } from "../core/text.ts";
import { MODEL_COMMAND_TIMEOUT_MS } from "../core/timing.ts";
import { isCredentialName } from "../runtime/environment.ts";
import { MODEL_COMMAND_RISK } from "../runtime/guarded.ts";
import { MAX_OUTPUT_BYTES } from "../runtime/limits.ts";
import { OutputCapture } from "../runtime/output-capture.ts";
import { type ProcessGroup, startProcessGroup } from "../runtime/process-group.ts";
import type { RunResult } from "./results.ts";
import { timeout } from "./timeout.ts";
import { type ProgramCall, runTool, toolsOfKind } from "./tool.ts";

/** How long output is awaited after the exit, as a program left in the background may hold the pipes. */
const LAST_OUTPUT_MS = 500;

/** Waits for the program to exit, and kills its process group at the deadline or on a stop. */
async function waitForExit(
  { child, end, leave }: ProcessGroup,
  goal: string,
  call: ProgramCall,
): Promise<RunResult> {
  const stdout = new OutputCapture(child.stdout, MAX_OUTPUT_BYTES);
  const stderr = new OutputCapture(child.stderr, MAX_OUTPUT_BYTES);
  try {
    const status = await call.deadline.race(child.status);
    if (!status) {
      const lastOutput = call.secrets.redact(stderr.text() || stdout.text()).trimEnd().slice(-200);
      throw new AgentError({
        goal,
        found: "it had not ended in time and was killed",
        hint: "Raise the timeout.",
        details: lastOutput ? `Its last output: ${quote(lastOutput)}` : undefined,
        code: "timeout",
      });
    }
    await call.deadline.child(LAST_OUTPUT_MS).race(Promise.all([stdout.done, stderr.done]));
    leave();
    const { code, signal } = status;
    const truncated = stdout.truncated || stderr.truncated;
    return { code, signal, stdout: stdout.text(), stderr: stderr.text(), truncated };
  } catch (error) {
    end();
    await child.status;
    throw error;
  } finally {
    await Promise.all([stdout.cancel(), stderr.cancel()]);
  }
}

function printRun({ code, signal, stdout, stderr, truncated }: RunResult): string {
  const lines = [signal ? `Ended by ${signal}.` : `Exit code ${code}.`, stdout.trimEnd()];
  if (stderr) lines.push("On stderr:", stderr.trimEnd());
  if (truncated) lines.push("(The output is cut.)");
  return lines.filter(Boolean).join("\n");
}

const programTool = toolsOfKind<ProgramCall>({ surface: "programs", needs: ["run"] });

const shellRun = programTool.change({
  name: "shell_run",
  listedArgs: ["timeout", "cwd"],
  argsForSmallModels: ["args"],
  description: `Run a program, with no shell. It is killed after ${
    MODEL_COMMAND_TIMEOUT_MS / 1000
  } s, unless timeout is given.`,
  defaultTimeout: (runTimeout, chosenByModel) =>
    Math.max(runTimeout, chosenByModel ? MODEL_COMMAND_TIMEOUT_MS : 0),
  plainText: printRun,
  input: z.strictObject({
    command: z.string().min(1).describe("name or path"),
    args: z.array(z.string()).default([]).describe("arguments"),
    cwd: z.string().optional().describe("folder"),
    stdin: z.string().optional().describe("its input"),
    timeout,
  }),
  // A program may be waiting for a click, so it holds up no other call.
  queueKey: () => crypto.randomUUID(),
  dryRunResult: (): RunResult => ({ code: 0, signal: null, stdout: "", stderr: "", truncated: false }),
  async plan({ command, args, cwd = ".", stdin }, call) {
    await call.permissions.require("run", command);
    const program = isPath(command) ? entryPath(command, call.cwd) : command;
    await call.permissions.requireIfRemote("read", cwd);
    const folder = realPath(cwd, call.cwd);
    const where = folder === call.cwd ? "" : ` in ${quote(folder, Infinity)}`;
    // For a shell or an interpreter, the input is the command, so a model's input is shown in full.
    const maxInputLength = call.chosenByModel ? Infinity : undefined;
    const input = stdin ? ` with the input ${quote(stdin, maxInputLength)}` : "";
    const commandLine = [program, ...args].map((word) => quote(word, Infinity)).join(" ");
    const summary = `run ${commandLine}${where}${input}`;
    if (!entryInfo(folder)?.isDirectory && !call.createdFiles.wouldDiffer(folder)) {
      throw new AgentError({ goal: summary, found: "there is no such folder" });
    }
    const spawn = (env: Record<string, string>): ProcessGroup => {
      try {
        return startProcessGroup(program, {
          args,
          cwd: folder,
          env,
          stdin: stdin === undefined ? "null" : "piped",
        });
      } catch (error) {
        if (!(error instanceof Deno.errors.NotFound)) throw error;
        throw new Problem("there is no such program", "Give the program alone, and its arguments as a list.");
      }
    };
    return {
      summary,
      risk: call.chosenByModel ? { ...MODEL_COMMAND_RISK, subject: quote(program, Infinity) } : undefined,
      run: () =>
        explained(summary, async () => {
          const group = spawn(await call.childEnv());
          // A program is free to end without reading its input.
          if (stdin !== undefined) new Blob([stdin]).stream().pipeTo(group.child.stdin).catch(() => {});
          return await waitForExit(group, summary, call);
        }),
    };
  },
});

const variable = z.strictObject({ name: z.string().regex(/^[^=\0]+$/, "expected a variable's name") });

const envGet = runTool.read({
  name: "env_get",
  givesCredential: ({ name }) => isCredentialName(name),
  needs: ["env"],
  description: "Read an environment variable; null if it is not set.",
  unlisted: true,
  privateResult: true,
  input: variable,
  async run({ name }, { permissions }): Promise<string | null> {
    await permissions.require("env", name);
    return Deno.env.get(name) ?? null;
  },
});

const envSecret = runTool.read({
  name: "env_secret",
  needs: ["env"],
  description: "Read an environment variable, and hide its value from then on.",
  unlisted: true,
  privateResult: true,
  input: variable,
  async run({ name }, { permissions, secrets }): Promise<string> {
    await permissions.require("env", name);
    const value = Deno.env.get(name);
    if (!value) {
      const found = value === undefined ? "not set" : "empty";
      throw new AgentError({
        goal: `read the secret ${quote(name)}`,
        found: `that environment variable is ${found}`,
        hint: "Set it before the run.",
      });
    }
    secrets.add(value);
    secrets.variables.add(name);
    return value;
  },
});

export const systemTools = [shellRun, envGet, envSecret];
