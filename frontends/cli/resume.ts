/** Turns `agent resume RUN` into that run's own command line. */
import { AgentError, explained } from "../../core/errors.ts";
import { type Resumption, resumptionOf } from "../replay/resume.ts";
import type { CommandLine } from "./arguments.ts";
import { note } from "./output.ts";
import { askYesNo, canAsk } from "./prompt.ts";

/**
 * Returns the earlier run's command line with the flags of this one added. `--yes` does not decide whether an
 * action that may have happened is repeated.
 */
export async function prepareResume(
  { args: [name], flags }: CommandLine,
  argv: string[],
): Promise<{ argv: string[]; resumption: Resumption }> {
  if (flags.redo && flags.skip) {
    throw new AgentError({ found: "Cannot use both --redo and --skip.", hint: "Choose one.", code: "usage" });
  }
  const resumption = await resumptionOf(name, async (summary) => {
    if (flags.redo || flags.skip) return Boolean(flags.redo);
    const { signal } = new AbortController();
    if (canAsk() && await askYesNo(`repeat what may or may not have happened: ${summary}`, signal)) {
      return true;
    }
    if (canAsk() && await askYesNo("take it as done, and go on after it", signal)) return false;
    throw new AgentError({
      goal: "resume",
      found: `this may or may not have happened: ${summary}`,
      hint: "Look, then add --redo to make it again, or --skip to take it as done.",
      code: "denied",
    });
  });
  const { run, job, steps } = resumption;
  await explained(`resume run ${run.id} in its folder`, () => Deno.chdir(run.cwd));
  note(
    `Resuming after ${steps.length} finished ${steps.length === 1 ? "step" : "steps"}: agent ${run.command}`,
  );
  const resumeWordIndexes = [
    argv.indexOf("resume"),
    argv.lastIndexOf(name),
    argv.indexOf("--redo"),
    argv.indexOf("--skip"),
  ];
  const addedFlags = argv.filter((_, index) => !resumeWordIndexes.includes(index));
  // The later of two flags wins, but those after a script's name are the script's.
  const resumedArgv = job.sources ? [...addedFlags, ...job.argv] : [...job.argv, ...addedFlags];
  return { argv: resumedArgv, resumption };
}
