import { dirname, resolve } from "node:path";
import { AgentError, explained } from "../../../core/errors.ts";
import { quote } from "../../../core/text.ts";
import type { Session } from "../../../session/session.ts";
import { askYesNo, canAsk } from "../prompt.ts";
import { type SucceededEntry, transcript } from "./transcript.ts";

/**
 * Writes the entries as a script. The user has named the file, so no grant is needed, but replacing a file
 * must be confirmed.
 */
export async function save(
  name: string,
  entries: SucceededEntry[],
  { cwd, redact, signal }: Pick<Session, "cwd" | "redact" | "signal">,
): Promise<void> {
  if (!name) throw new AgentError({ goal: "save", found: "no file is named", hint: "Write .save FILE." });
  if (entries.length === 0) {
    throw new AgentError({ goal: "save", found: "no entry has succeeded yet", hint: "Run one first." });
  }
  const path = resolve(cwd, name);
  const script = redact(transcript(entries, { cwd, folder: dirname(path) }));
  await explained(`save ${quote(name)}`, async () => {
    try {
      Deno.writeTextFileSync(path, script, { createNew: true });
    } catch (error) {
      if (!(error instanceof Deno.errors.AlreadyExists)) throw error;
      if (!canAsk() || !await askYesNo(`overwrite ${quote(path)}`, signal)) {
        throw new AgentError({ goal: `save ${quote(name)}`, found: "it exists", hint: "Name another file." });
      }
      Deno.writeTextFileSync(path, script);
    }
  });
}
