/** The rows by which `agent.step` groups a run's calls in the journal. */
import { z } from "zod";
import { STEP_MARK } from "../runtime/journal/steps.ts";
import { runTool } from "./tool.ts";

export const stepMark = runTool.read({
  name: STEP_MARK,
  description: "Note in the journal that a named group of calls begins, is done or has failed.",
  unlisted: true,
  // The journal then stores no step, so a resumed run neither waits for a mark nor takes one for its last
  // step.
  privateResult: true,
  input: z.strictObject({
    name: z.string().trim().min(1).max(500),
    state: z.enum(["begun", "done", "failed"]),
  }),
  run: () => Promise.resolve(),
});
