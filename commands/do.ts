import { AgentError } from "../base/errors.ts";
import { Conversation } from "../model/conversation.ts";
import { doing } from "../model/purposes.ts";
import type { Invocation } from "./command.ts";
import { showTask } from "./task.ts";

export default async function doTask({ args, flags, session }: Invocation): Promise<void> {
  const words = args.join(" ").trim();
  if (!words) throw new AgentError(`Cannot start: the task is empty. Write agent do "what to do".`, "usage");
  session.permissions.grant("model");
  await showTask(await Conversation.open(session, doing), words, { ...flags, signal: session.signal });
}
