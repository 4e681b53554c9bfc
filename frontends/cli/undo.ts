/** `agent undo`: restores the files that a run changed. */
import { AgentError, explained } from "../../core/errors.ts";
import { quote } from "../../core/text.ts";
import { findRun, journalFor, laterPartsOf, partsOf } from "../../runtime/journal/runs.ts";
import { undoRuns } from "../../runtime/journal/undo.ts";
import type { Invocation } from "./command.ts";
import { note, print } from "./output.ts";

export default function undo({ args: [name], options, session }: Invocation): Promise<void> {
  return explained(`undo ${quote(name)}`, async () => {
    using db = journalFor(name);
    const { id } = findRun(db, name);
    const dryRun = Boolean(options.dryRun);
    let steps = 0;
    const { parts, dropped } = partsOf(db, id);
    const notUndone = await undoRuns(db, parts, {
      dryRun,
      signal: session.signal,
      onStep(verb, path, remark) {
        steps++;
        print(
          `${dryRun ? `[DRY-RUN] ${verb}` : `${verb}d`} ${quote(path, Infinity)}${
            remark ? ` (${remark})` : ""
          }`,
        );
      },
    });
    if (parts.length > 1) note(`Run ${id} resumed ${parts.slice(1).join(", ")}, whose changes belong to it.`);
    const later = laterPartsOf(db, id).at(-1);
    if (later) note(`Run ${later} went on from run ${id}. Undo that one to take back the rest.`);
    if (notUndone.size > 0) {
      const lines = [...notUndone].map(([path, reason]) => `  ${quote(path, Infinity)}: ${reason}`);
      throw new AgentError({
        goal: `undo all of ${id}`,
        found: "these are left as they are",
        details: lines.join("\n"),
      });
    }
    if (dropped) {
      throw new AgentError({
        goal: `undo all of ${id}`,
        found: `it resumed run ${dropped}, which the journal has dropped`,
        hint: "Raise journal.max_mb in the config to keep more.",
      });
    }
    if (steps === 0) note(`Run ${id} has no change to files that is left to undo.`);
  });
}
