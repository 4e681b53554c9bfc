/** Times Deskhand and its peers on one case. The contenders take turns in each round. */
import { messageOf } from "../core/errors.ts";
import { print } from "../frontends/cli/output.ts";
import type { LibraryAgent } from "../mod.ts";
import { DESKHAND, type RunningContender, start } from "./contenders.ts";
import { formatTimes, median, WARM_UP_ROUNDS } from "./figures.ts";
import { type LaunchedTarget, launchTarget } from "./launch.ts";
import type { BenchCase } from "./cases.ts";

interface Score {
  contender: RunningContender;
  times: number[];
  cpu: number[];
  /** How many elements the contender's snapshot has. */
  size?: number;
  /** Why the contender was dropped from the case. */
  failure?: string;
}

async function takeTurn(
  benchCase: BenchCase,
  program: LaunchedTarget,
  score: Score,
  counted: boolean,
): Promise<void> {
  // Any other query makes Deskhand drop its cached snapshot, so that its next snapshot reads everything.
  if (benchCase.turn === "again") await program.measure(score.contender, benchCase);
  else if (!benchCase.turn) await program.view.getByRole("button").first().info({ timeout: 60_000 });
  const { result, ms, cpu } = await program.measure(score.contender, benchCase);
  await benchCase.check(result, program);
  if (Array.isArray(result)) score.size = result.length;
  if (!counted) return;
  score.times.push(ms);
  score.cpu.push(cpu);
}

function report([ours, ...peers]: Score[]): void {
  for (const { contender, times, cpu, size, failure } of [ours, ...peers]) {
    const label = `  ${contender.name.padEnd(17)}`;
    if (failure) {
      print(`${label}FAILED in ${failure}`);
      continue;
    }
    const figures = [formatTimes(times), `target's CPU ${median(cpu).toFixed(1)} ms`];
    if (contender === ours.contender && median(cpu) > 0) {
      figures.push(`${(median(times) / median(cpu)).toFixed(1)}× that`);
    }
    if (size !== undefined) figures.push(`${size} elements`);
    if (contender !== ours.contender && !ours.failure) {
      figures.push(`${(median(times) / median(ours.times)).toFixed(1)}× ours`);
    }
    print(label + figures.join("  "));
  }
}

/** The contenders take turns on one program. A program on which a turn has failed is replaced. */
async function playRounds(
  referee: LibraryAgent,
  benchCase: BenchCase,
  scores: Score[],
  rounds: number,
): Promise<void> {
  const { warmUps = WARM_UP_ROUNDS, maxRounds = rounds } = benchCase;
  let program: LaunchedTarget | undefined;
  try {
    for (let round = 0; round < warmUps + Math.min(rounds, maxRounds); round++) {
      // Each round starts with another contender.
      for (const score of scores.map((_, turn) => scores[(round + turn) % scores.length])) {
        if (score.failure) continue;
        const isPeer = score !== scores[0];
        if (benchCase.long && isPeer && round !== warmUps) continue;
        program ??= await launchTarget(referee, benchCase.target);
        try {
          await takeTurn(benchCase, program, score, round >= warmUps);
        } catch (error) {
          score.failure = `round ${round + 1}: ${messageOf(error)}`;
        }
        if (score.failure || benchCase.turn === "fresh") {
          await program[Symbol.asyncDispose]();
          program = undefined;
        }
      }
    }
  } finally {
    await program?.[Symbol.asyncDispose]();
  }
}

/** Returns whether all of Deskhand's answers were right. A wrong answer drops its contender from the case. */
export async function compareContenders(
  referee: LibraryAgent,
  benchCase: BenchCase,
  { rounds, peers }: { rounds: number; peers: string },
): Promise<boolean> {
  await using stack = new AsyncDisposableStack();
  const chosenPeers = benchCase.peers.filter(({ name }) => name.includes(peers));
  const scores = [benchCase.ours ?? DESKHAND, ...chosenPeers].map((contender): Score => ({
    contender: stack.use(start(contender)),
    times: [],
    cpu: [],
  }));
  for (const group of benchCase.apart ? scores.map((score) => [score]) : [scores]) {
    await playRounds(referee, benchCase, group, rounds);
  }
  report(scores);
  return !scores[0].failure;
}
