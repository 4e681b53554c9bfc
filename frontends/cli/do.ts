import { AgentError } from "../../core/errors.ts";
import { Conversation } from "../../model/conversation.ts";
import { doing } from "../../model/purposes.ts";
import { checkDestination, saveScript, scriptOfRun } from "../replay/save.ts";
import type { Invocation } from "./command.ts";
import { note } from "./output.ts";
import { showTask } from "./task.ts";

export default async function doTask(
  { args, flags, session, options, job, resumption }: Invocation,
): Promise<void> {
  const words = args.join(" ").trim();
  if (!words) {
    throw new AgentError({
      goal: "start",
      found: "the task is empty",
      hint: 'Write agent do "what to do".',
      code: "usage",
    });
  }
  if (flags.save) checkDestination(flags.save, options.yes);
  session.permissions.grant("model");
  await session.recorder?.job(job);
  const earlier = resumption?.steps.flatMap(({ summary }) => summary ?? []);
  await showTask(await Conversation.open(session, doing), words, {
    ...flags,
    earlier,
    signal: session.signal,
  });
  if (!flags.save || session.dryRun) return;
  await saveScript(flags.save, scriptOfRun(session.runId, flags.save, session.redact(words)));
  note(`Saved as ${flags.save}. Its second line is the command that runs it.`);
}
