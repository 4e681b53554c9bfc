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
    const left = await undoRun(db, id, {
      dryRun,
      signal: session.signal,
      onStep(verb, path) {
        steps++;
        print(`${dryRun ? `[DRY-RUN] ${verb}` : `${verb}d`} ${quote(path, Infinity)}`);
      },
    });
    if (left.size > 0) {
      const lines = [...left].map(([path, why]) => `\n  ${quote(path, Infinity)}: ${why}`);
      throw new AgentError(`Cannot undo all of ${id}: these are left as they are.${lines.join("")}`);
    }
    if (steps === 0) note(`Run ${id} has no change to files that is left to undo.`);
  });
}
