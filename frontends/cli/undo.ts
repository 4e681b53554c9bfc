/** `agent undo`: restores the files that a run changed. */
import { AgentError, explained } from "../../core/errors.ts";
import { quote } from "../../core/text.ts";
import { findRun, journalFor } from "../../runtime/journal/runs.ts";
import { undoRun } from "../../runtime/journal/undo.ts";
import type { Invocation } from "./command.ts";
import { note, print } from "./output.ts";

export default function undo({ args: [name], options, session }: Invocation): Promise<void> {
  return explained(`undo ${quote(name)}`, async () => {
    using db = journalFor(name);
    const { id } = findRun(db, name);
    const dryRun = Boolean(options.dryRun);
    let steps = 0;
    const notUndone = await undoRun(db, id, {
      dryRun,
      signal: session.signal,
      onStep(verb, path) {
        steps++;
        print(`${dryRun ? `[DRY-RUN] ${verb}` : `${verb}d`} ${quote(path, Infinity)}`);
      },
    });
    if (notUndone.size > 0) {
      const lines = [...notUndone].map(([path, reason]) => `  ${quote(path, Infinity)}: ${reason}`);
      throw new AgentError({
        goal: `undo all of ${id}`,
        found: "these are left as they are",
        details: lines.join("\n"),
      });
    }
    if (steps === 0) note(`Run ${id} has no change to files that is left to undo.`);
  });
}
