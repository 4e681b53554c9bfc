import { z } from "zod";
import type { RunResult } from "../api/system.ts";
import { byDeadline, within } from "../core/deadline.ts";
import { AgentError } from "../core/errors.ts";
import { entryInfo, entryPath, isPath, realPath } from "../core/paths.ts";
import { quote } from "../core/text.ts";
import { type Call, changeTool, readTool, type Tool } from "../core/tool.ts";
import { explained } from "../runtime/disk.ts";
import { MAX_OUTPUT_BYTES } from "../runtime/limits.ts";
import { Capture } from "../runtime/output-capture.ts";
import { type Family, startFamily } from "../runtime/process-group.ts";
import { timeout } from "./timeout.ts";

/** How long output is awaited after the exit, as a program left in the background may hold the pipes. */
const LAST_OUTPUT_MS = 500;

async function outcome({ child, end, leave }: Family, goal: string, context: Call): Promise<RunResult> {
  const stdout = new Capture(child.stdout, MAX_OUTPUT_BYTES);
  const stderr = new Capture(child.stderr, MAX_OUTPUT_BYTES);
  try {
    const status = await byDeadline(context, child.status);
    if (!status) {
      const last = context.secrets.redact(stderr.text() || stdout.text()).trimEnd().slice(-200);
      throw new AgentError(
        `Cannot ${goal}: it had not ended in time and was killed. Raise the timeout.` +
          (last && `\nIts last output: ${quote(last)}`),
        "timeout",
      );
    }
    await byDeadline(within(context, LAST_OUTPUT_MS), Promise.all([stdout.done, stderr.done]));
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

const shellRun = changeTool({
  name: "shell_run",
  description: "Run a program to its end and give its exit code and output. No shell reads the arguments.",
  input: z.strictObject({
    command: z.string().min(1).describe("a name on the PATH, or a path"),
    args: z.array(z.string()).default([]),
    cwd: z.string().optional(),
    stdin: z.string().optional(),
    timeout,
  }),
  // A program may be waiting for a click, so it holds up no other call.
  lane: () => crypto.randomUUID(),
  assumed: (): RunResult => ({ code: 0, signal: null, stdout: "", stderr: "", truncated: false }),
  async plan({ command, args, cwd = ".", stdin }, call) {
    await call.permissions.require("run", command);
    const program = isPath(command) ? entryPath(command, call.cwd) : command;
    const folder = realPath(cwd, call.cwd);
    const where = folder === call.cwd ? "" : ` in ${quote(folder, Infinity)}`;
    // For a shell or an interpreter, the input is the command.
    const input = !stdin ? "" : ` with the input ${quote(stdin, call.untrusted ? Infinity : undefined)}`;
    const summary = `run ${
      [program, ...args].map((word) => quote(word, Infinity)).join(" ")
    }${where}${input}`;
    if (!entryInfo(folder)?.isDirectory && !call.footprint.wouldDiffer(folder)) {
      throw new AgentError(`Cannot ${summary}: there is no such folder.`);
    }
    const spawn = (env: Record<string, string>): Family => {
      try {
        return startFamily(program, {
          args,
          cwd: folder,
          env,
          stdin: stdin === undefined ? "null" : "piped",
        });
      } catch (error) {
        if (!(error instanceof Deno.errors.NotFound)) throw error;
        throw new Error(`there is no such program. Give the program alone, and its arguments as a list`);
      }
    };
    return {
      summary,
      risk: call.untrusted ? "a model chose this command" : undefined,
      run: () =>
        explained(summary, async () => {
          const family = spawn(await call.childEnv());
          // A program is free to end without reading its input.
          if (stdin !== undefined) new Blob([stdin]).stream().pipeTo(family.child.stdin).catch(() => {});
          return await outcome(family, summary, call);
        }),
    };
  },
});

const variable = z.strictObject({ name: z.string().regex(/^[^=\0]+$/, "expected a variable's name") });

const envGet = readTool({
  name: "env_get",
  description: "Read an environment variable; null if it is not set.",
  unlisted: true,
  privateResult: true,
  input: variable,
  async run({ name }, { permissions }): Promise<string | null> {
    await permissions.require("env", name);
    return Deno.env.get(name) ?? null;
  },
});

const envSecret = readTool({
  name: "env_secret",
  description: "Read an environment variable, and hide its value from then on.",
  unlisted: true,
  privateResult: true,
  input: variable,
  async run({ name }, { permissions, secrets }): Promise<string> {
    await permissions.require("env", name);
    const value = Deno.env.get(name);
    if (!value) {
      const found = value === undefined ? "not set" : "empty";
      throw new AgentError(
        `Cannot read the secret ${
          quote(name)
        }: that environment variable is ${found}. Set it before the run.`,
      );
    }
    secrets.add(value);
    secrets.variables.add(name);
    return value;
  },
});

export const systemTools: Tool[] = [shellRun, envGet, envSecret];
