import type { Session } from "../../session/session.ts";
import { note } from "./output.ts";

/** Keeps in the journal a picture of the programs that a failed run has used, and returns whether there is one. */
export async function keepFailurePicture(session: Session): Promise<boolean> {
  if (!session.activity.usedDesktop) return false;
  const { keepEvidence } = await import("../../tools/gui/evidence.ts");
  // A failure to take the picture must not hide the run's own error.
  const evidence = await keepEvidence(session).catch(() => undefined);
  if (!evidence?.pictures.length) return false;
  note(`The run has failed. For a screenshot of the failure: agent report ${session.runId}`);
  return true;
}
