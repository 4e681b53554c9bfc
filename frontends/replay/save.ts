/** Puts a script and its pictures on disk. */
import { dirname, join } from "node:path";
import { AgentError, explained } from "../../core/errors.ts";
import { entryInfo } from "../../core/paths.ts";
import { quote } from "../../core/text.ts";
import { findRun, isDone, journalFor, stepsOf } from "../../runtime/journal/runs.ts";
import { type Script, scriptOf } from "./script.ts";

/** Throws if a script cannot be saved there. Call it before the work starts, so that no work is lost. */
export function checkDestination(file: string, yes = false): void {
  const refuse = (found: string, hint?: string): never => {
    throw new AgentError({ goal: `save as ${quote(file)}`, found, hint, code: "usage" });
  };
  if (!/\.m?[jt]s$/i.test(file)) refuse("its name does not end in .ts");
  if (!entryInfo(dirname(file))) refuse("its folder does not exist", "Make it first.");
  if (entryInfo(file) && !yes) refuse("it exists", "Choose another name, or add --yes to replace it.");
}

export function saveScript(file: string, { text, images }: Script): Promise<void> {
  return explained(`save ${quote(file)}`, async () => {
    for (const [name, bytes] of images) await Deno.writeFile(join(dirname(file), name), bytes);
    await Deno.writeTextFile(file, text);
  });
}

export function scriptOfRun(name: string, file: string, about?: string): Script {
  using db = journalFor(name);
  const run = findRun(db, name);
  const steps = stepsOf(db, run).filter(isDone);
  if (!steps.some(({ step }) => step.change)) {
    throw new AgentError({
      goal: `write run ${run.id} as a script`,
      found: `it made no action${run.dryRun ? ", being a dry run" : ""}`,
    });
  }
  return scriptOf(steps, { about: about ?? `From the run: agent ${run.command}`, file });
}
