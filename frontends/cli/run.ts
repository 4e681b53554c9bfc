/** `agent run`: runs a script in the sandbox. */
import { dirname } from "node:path";
import { AgentError, exitStatus, factsOf, messageOf } from "../../core/errors.ts";
import { parseShard } from "../../core/shard.ts";
import { nearest } from "../../core/text.ts";
import { statusOf } from "../../runtime/journal/recorder.ts";
import { digest } from "../../runtime/journal/steps.ts";
import type { JobReport, Source } from "../../sandbox/protocol.ts";
import { Sandbox } from "../../sandbox/sandbox.ts";
import { readScript } from "../../sandbox/sources.ts";
import { Healer } from "../replay/heal.ts";
import type { Invocation } from "./command.ts";
import { keepFailurePicture } from "./failure-picture.ts";
import { note, print, printJson } from "./output.ts";
import { COMMANDS } from "./table.ts";

const USES_DESKTOP = /\bagent\s*\.(app|window|launch)\(/;

/** A bare word that names no script may be a mistyped command, so the error suggests the nearest command. */
async function readScriptArgument(path: string, cwd: string): Promise<Source> {
  try {
    return await readScript(path, cwd);
  } catch (error) {
    const [near] = /^[\w-]+$/.test(path) ? nearest(path, Object.keys(COMMANDS)) : [];
    const facts = factsOf(error);
    const hint = near ? `The nearest command is "${near}".` : facts.hint;
    throw new AgentError({ ...facts, hint, code: "usage" });
  }
}

/** What `--json` tells of a run, besides how it ended. */
interface Collected {
  /** What the script printed with `console.log`. */
  output: string;
  jobs: JobReport[];
}

async function runScript(invocation: Invocation, collected: Collected): Promise<void> {
  const { args: [path, ...args], flags, session, limits, job, resumption } = invocation;
  const shard = flags.shard ? parseShard(flags.shard) : undefined;
  const script = await readScriptArgument(path, session.cwd);
  const healer = new Healer(script, flags.heal ? note : undefined);
  const sources: Record<string, string> = {};
  async function onImport({ path, text }: Source): Promise<void> {
    sources[path] = digest(text);
    await session.recorder?.job({ ...job, sources });
  }
  const host = session.withCaller({
    shard,
    healing: healer.healing.traits.size ? healer.healing : undefined,
  });
  let { callByName } = host;
  if (resumption) {
    const { createResumingCall } = await import("../replay/recall.ts");
    callByName = createResumingCall({ ...host, stop: session.stop, recorder: session.recorder }, resumption);
  }
  await using sandbox = new Sandbox({ ...host, callByName }, {
    limits,
    onImport,
    importFolder: dirname(script.path),
    onJobs: (reports) => collected.jobs = reports,
    onOutput(stream, text) {
      if (stream === "stderr") note(text);
      else if (flags.json) collected.output += `${text}\n`;
      else print(text);
    },
  });
  try {
    // The journal, the tool table and the desktop load while the guest starts.
    if (session.permissions.grantsAny("app") && USES_DESKTOP.test(script.text)) session.expectDesktop();
    await Promise.all([onImport(script), sandbox.run({ script, args }), session.tools("")]);
  } finally {
    const diff = await healer.writeDiff();
    if (diff) note(`The script was not changed. Review ${diff}, and apply it with git apply or patch -p1.`);
  }
  if (shard && !collected.jobs.length) {
    note("Warning: --shard had no effect, since the script did not call agent.each.");
  }
}

function errorAsData(error: unknown): object {
  const { code = "failed", goal, found, hint, details, sent, permission, log } = factsOf(error);
  return { message: messageOf(error), code, goal, found, hint, details, sent, permission, log };
}

export default async function run(invocation: Invocation): Promise<void> {
  const { flags, session } = invocation;
  const started = performance.now();
  const collected: Collected = { output: "", jobs: [] };
  const printOutcome = (ending: object): void => {
    if (!flags.json) return;
    printJson({
      run: session.runId,
      ...ending,
      durationMs: Math.round(performance.now() - started),
      ...collected,
    });
  };
  try {
    await runScript(invocation, collected);
    session.signal.throwIfAborted();
  } catch (thrown) {
    const error = session.signal.aborted ? session.signal.reason : thrown;
    const hasPicture = await keepFailurePicture(session);
    printOutcome({
      status: statusOf(error),
      exitCode: exitStatus(error),
      error: errorAsData(error),
      hasPicture,
    });
    throw error;
  }
  printOutcome({ status: "done", exitCode: 0 });
}
