/** Lets Deskhand and its peers take turns at one work. */
import { messageOf } from "../core/errors.ts";
import { print } from "../frontends/cli/output.ts";
import type { LibraryAgent } from "../mod.ts";
import { OURS, type Running, start } from "./contenders.ts";
import { median, spread, WARM_UP_ROUNDS } from "./figures.ts";
import { stage, type Staged } from "./stage.ts";
import type { Work } from "./works.ts";

interface Score {
  contender: Running;
  times: number[];
  cpu: number[];
  /** How many elements its snapshot has. */
  size?: number;
  /** Why it is out. */
  failure?: string;
}

async function takeTurn(work: Work, program: Staged, score: Score, counted: boolean): Promise<void> {
  // Any question makes Deskhand forget its last look, so that its next one reads everything.
  if (work.turn === "again") await program.ask(score.contender, work);
  else if (!work.turn) await program.view.getByRole("button").first().info({ timeout: 60_000 });
  const { result, ms, cpu } = await program.ask(score.contender, work);
  await work.check(result, program.view);
  if (Array.isArray(result)) score.size = result.length;
  if (!counted) return;
  score.times.push(ms);
  score.cpu.push(cpu);
}

function report([ours, ...peers]: Score[]): void {
  for (const { contender, times, cpu, size, failure } of [ours, ...peers]) {
    const figures = failure ? `FAILED in ${failure}` : [
      spread(times),
      `target's CPU ${median(cpu).toFixed(1)} ms`,
      size === undefined ? "" : `${size} elements`,
      contender === ours.contender || ours.failure
        ? ""
        : `${(median(times) / median(ours.times)).toFixed(1)}× ours`,
    ].filter(Boolean).join("  ");
    print(`  ${contender.name.padEnd(16)}${figures}`);
  }
}

/** Whether every answer of ours was right. A wrong one puts its contender out. */
export async function race(referee: LibraryAgent, work: Work, rounds: number): Promise<boolean> {
  await using stack = new AsyncDisposableStack();
  const scores = [OURS, ...work.peers].map((one): Score => ({
    contender: stack.use(start(one)),
    times: [],
    cpu: [],
  }));
  let program: Staged | undefined;
  for (let round = 0; round < WARM_UP_ROUNDS + rounds; round++) {
    // Each round starts with another contender.
    for (const score of scores.map((_, turn) => scores[(round + turn) % scores.length])) {
      if (score.failure || work.long && score !== scores[0] && round !== WARM_UP_ROUNDS) continue;
      if (!program || work.turn === "fresh") {
        await program?.[Symbol.asyncDispose]();
        program = await stage(referee, work.target);
      }
      await takeTurn(work, program, score, round >= WARM_UP_ROUNDS).catch((error) =>
        score.failure = `round ${round + 1}: ${messageOf(error)}`
      );
    }
  }
  await program?.[Symbol.asyncDispose]();
  report(scores);
  return !scores[0].failure;
}
