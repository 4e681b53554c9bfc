/** `agent do`: has a model do one task, and can save what worked as a script. */
import { AgentError } from "../../core/errors.ts";
import { approves } from "../../core/risk.ts";
import { Conversation } from "../../model/conversation.ts";
import { taskPurpose } from "../../model/purposes.ts";
import { holdsMask } from "../../runtime/masks.ts";
import { checkDestination, saveScript, scriptOfRun } from "../replay/save.ts";
import type { Invocation } from "./command.ts";
import { keepFailurePicture } from "./failure-picture.ts";
import { note } from "./output.ts";
import { runTask } from "./task.ts";

export default async function doTask(
  { args, flags, session, options, job, resumption }: Invocation,
): Promise<void> {
  const task = args.join(" ").trim();
  if (!task) {
    throw new AgentError({
      goal: "start",
      found: "the task is empty",
      hint: 'Write agent do "what to do".',
      code: "usage",
    });
  }
  if (flags.save) checkDestination(flags.save, approves(options.yes, "overwrite"));
  session.permissions.grant("model");
  await session.recorder?.job(job);
  const earlierActions = resumption?.steps.flatMap(({ summary }) => summary ?? []);
  if (holdsMask(earlierActions)) session.secrets.hasMasked = true;
  await runTask(await Conversation.open(session, taskPurpose), task, {
    ...flags,
    earlierActions,
    signal: session.signal,
  }).catch(async (error) => {
    await keepFailurePicture(session);
    throw error;
  });
  if (!flags.save || session.dryRun) return;
  await saveScript(flags.save, scriptOfRun(session.runId, flags.save, session.redact(task)));
  note(`Saved as ${flags.save}. Its second line is the command that runs it.`);
}
