/** `agent session`: lists or ends the sessions that `--session` has started. */
import { AgentError } from "../../core/errors.ts";
import { entryInfo } from "../../core/paths.ts";
import { quote } from "../../core/text.ts";
import type { Invocation } from "./command.ts";
import { endSession, isRunning } from "./named-session/client.ts";
import { readSessionFile, sessionPath, sessionsFolder } from "./named-session/protocol.ts";
import { columns, note, print, printJson } from "./output.ts";

function runningSessions(): { name: string; virtual: boolean }[] {
  const files = entryInfo(sessionsFolder()) ? [...Deno.readDirSync(sessionsFolder())] : [];
  const names = files.flatMap(({ name }) => /^(.+)\.json$/.exec(name)?.[1] ?? []).sort();
  return names.filter((name) => isRunning(sessionPath(name))).map((name) => ({
    name,
    virtual: Boolean(readSessionFile(sessionPath(name))?.virtual),
  }));
}

export default async function session(
  { args: [verb = "list", name], flags, options }: Invocation,
): Promise<void> {
  if (verb === "list" && name === undefined) {
    const sessions = runningSessions();
    if (flags.json) return printJson(sessions);
    if (!sessions.length) return note("No session is running.");
    return print(
      columns(sessions.map(({ name, virtual }) => [name, virtual ? "virtual desktop" : "real desktop"])),
    );
  }
  if (verb !== "end" || name === undefined) {
    throw new AgentError({ goal: 'start "session"', found: 'expected "list" or "end NAME"', code: "usage" });
  }
  if (!entryInfo(sessionPath(name))) {
    const hint = '"agent session list" names those that run.';
    throw new AgentError({
      goal: `end the session ${quote(name)}`,
      found: "there is none",
      hint,
      code: "usage",
    });
  }
  if (options.dryRun) return note(`Would end the session ${name}.`);
  await endSession(name);
}
