/** Turns `agent resume RUN` into that run's own command line. */
import { AgentError, explained } from "../../core/errors.ts";
import { type Doubt, type Resumption, resumptionOf } from "../replay/resume.ts";
import type { CommandLine } from "./arguments.ts";
import { note } from "./output.ts";
import { askYesNo, canAsk } from "./prompt.ts";

const MAX_LISTED_DOUBTS = 10;

/** For each kind of doubt: what is wrong, and the question whether to go on without repeating the action. */
const WORDING: Record<Doubt["kind"], { found: string; skip?: string }> = {
  uncertain: { found: "this may or may not have happened", skip: "take it as done, and go on after it" },
  resultLost: {
    found: "this happened, but its result held a secret or was too large to keep",
    skip: "go on, and stop only if the script reads what is missing",
  },
  undone: { found: "this was undone" },
};

function describeDoubt({ kind, summary }: Doubt): string {
  return `${WORDING[kind].found}: ${summary}`;
}

/** Returns whether to repeat the action, or `undefined` if neither a flag nor a person says. */
async function answerTo(doubt: Doubt, flags: CommandLine["flags"]): Promise<boolean | undefined> {
  const { skip } = WORDING[doubt.kind];
  if (flags.redo) return true;
  if (flags.skip && skip) return false;
  if (!canAsk()) return undefined;
  const { signal } = new AbortController();
  if (await askYesNo(`repeat an action, since ${describeDoubt(doubt)}`, signal)) return true;
  return skip && await askYesNo(skip, signal) ? false : undefined;
}

async function decide(doubts: Doubt[], flags: CommandLine["flags"]): Promise<boolean[]> {
  const answers: boolean[] = [];
  for (const doubt of doubts) {
    const answer = await answerTo(doubt, flags);
    if (answer === undefined) {
      // A flag answers all doubts alike, so the error names them all.
      const others = doubts.filter((other) => other !== doubt).map(describeDoubt);
      const unlisted = others.length > MAX_LISTED_DOUBTS ? [`${others.length - MAX_LISTED_DOUBTS} more`] : [];
      const maySkip = doubts.every(({ kind }) => WORDING[kind].skip);
      throw new AgentError({
        goal: "resume",
        found: describeDoubt(doubt),
        hint: `Look, then add --redo to make it again${maySkip ? ", or --skip to take it as done" : ""}.`,
        details: [...others.slice(0, MAX_LISTED_DOUBTS), ...unlisted].map((line) => `Also, ${line}`).join(
          "\n",
        ),
        code: "denied",
      });
    }
    answers.push(answer);
  }
  return answers;
}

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
  const resumption = await resumptionOf(name, (doubts) => decide(doubts, flags), Boolean(flags["dry-run"]));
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
    argv.indexOf("--reread"),
  ];
  const addedFlags = argv.filter((_, index) => !resumeWordIndexes.includes(index));
  // The later of two flags wins, but those after a script's name are the script's.
  const resumedArgv = job.sources ? [...addedFlags, ...job.argv] : [...job.argv, ...addedFlags];
  return { argv: resumedArgv, resumption: { ...resumption, reread: flags.reread === true } };
}
