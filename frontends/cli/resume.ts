/** Turns `agent resume RUN` into that run's own command line. */
import { AgentError, explained } from "../../core/errors.ts";
import { type Resumption, resumptionOf } from "../replay/resume.ts";
import type { CommandLine } from "./arguments.ts";
import { note } from "./output.ts";
import { askYesNo, canAsk } from "./prompt.ts";

/** The run keeps its flags, and gets those that are given now. `--yes` decides nothing here. */
export async function takeUp(
  { args: [name], flags }: CommandLine,
  argv: string[],
): Promise<[string[], Resumption]> {
  if (flags.redo && flags.skip) {
    throw new AgentError("Cannot use both --redo and --skip. Choose one.", "usage");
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
  const own = [
    argv.indexOf("resume"),
    argv.lastIndexOf(name),
    argv.indexOf("--redo"),
    argv.indexOf("--skip"),
  ];
  const more = argv.filter((_, index) => !own.includes(index));
  // The later of two flags wins, but those after a script's name are the script's.
  return [job.sources ? [...more, ...job.argv] : [...job.argv, ...more], resumption];
}
