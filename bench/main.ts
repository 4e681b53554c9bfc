// Times Deskhand beside its peers on a virtual desktop: deno task bench [--rounds N] [WORDS OF A WORK'S NAME]
// deno-lint-ignore-file no-console
import { cpus, loadavg } from "node:os";
import { parseArgs } from "node:util";
import { messageOf } from "../base/errors.ts";
import { startVirtualDesktop } from "../ffi/linux/virtual.ts";
import { type Agent, type App, createAgent } from "../mod.ts";
import { OURS, PEERS, type Running, start } from "./contenders.ts";
import { type Work, WORKS } from "./works.ts";

const WARM_UP_ROUNDS = 2;
/** What a new program is given to finish drawing itself. */
const SETTLE_MS = 500;

interface Score {
  contender: Running;
  times: number[];
  /** How many elements its snapshot has. */
  size?: number;
  /** Why it is out. */
  failure?: string;
}

function median(times: number[]): number {
  const sorted = times.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

async function measure(referee: Agent, work: Work, contenders: Running[], rounds: number): Promise<Score[]> {
  const scores = contenders.map((contender): Score => ({ contender, times: [] }));
  let app: App | undefined;
  for (let round = 0; round < WARM_UP_ROUNDS + rounds; round++) {
    // Each round starts with another contender.
    for (const score of scores.map((_, turn) => scores[(round + turn) % scores.length])) {
      if (score.failure) continue;
      if (!app || work.fresh) {
        await app?.close();
        app = await referee.launch(work.request.input.app);
        await referee.sleep(SETTLE_MS);
      }
      try {
        const reply = await score.contender.ask(work.request);
        if ("error" in reply) throw new Error(reply.error);
        await work.check(reply.result, app);
        if (round >= WARM_UP_ROUNDS) score.times.push(reply.ms);
        if (Array.isArray(reply.result)) score.size = reply.result.length;
      } catch (error) {
        score.failure = `round ${round + 1}: ${messageOf(error)}`;
      }
    }
  }
  await app?.close();
  return scores;
}

function report(work: Work, scores: Score[]): void {
  console.log(`\n${work.name}`);
  for (const { contender, times, size, failure } of scores) {
    const figures = failure ? `FAILED in ${failure}` : [
      `${median(times).toFixed(1).padStart(7)} ms`,
      `(${Math.min(...times).toFixed(1)} to ${Math.max(...times).toFixed(1)})`,
      size === undefined ? "" : `${size} elements`,
    ].join("  ").trimEnd();
    console.log(`  ${contender.name.padEnd(18)}${figures}`);
  }
  const [ours, ...peers] = scores;
  const [best] = peers.filter(({ failure }) => !failure).sort((a, b) => median(a.times) - median(b.times));
  if (ours.failure || !best) return;
  const ratio = median(best.times) / median(ours.times);
  console.log(`  ${ratio.toFixed(2)} times the speed of the fastest peer (${best.contender.name})`);
}

async function run(works: Work[], rounds: number): Promise<void> {
  const apps = works.map(({ request }) => request.input.app);
  await using referee = createAgent({ permissions: { allow: { app: apps } } });
  await using stack = new AsyncDisposableStack();
  const contenders = [OURS, ...PEERS].map((contender) => stack.use(start(contender)));
  for (const work of works) {
    const scores = await measure(referee, work, contenders, rounds);
    report(work, scores);
    if (scores.some(({ failure }) => failure)) Deno.exitCode = 1;
  }
}

const { values, positionals } = parseArgs({
  args: Deno.args,
  options: { rounds: { type: "string", default: "11" } },
  allowPositionals: true,
});
const rounds = Number(values.rounds);
const works = WORKS.filter(({ name }) => positionals.every((word) => name.includes(word)));
if (!Number.isInteger(rounds) || rounds < 1 || !works.length) {
  const names = WORKS.map(({ name }) => `\n  ${name}`).join("");
  console.error(`Usage: deno task bench [--rounds N] [WORDS OF A WORK'S NAME]${names}`);
  Deno.exit(2);
}

console.log(
  `${cpus().length} cores of ${cpus()[0].model}, load ${loadavg()[0].toFixed(1)}, Deno ${Deno.version.deno}`,
);
console.log(`Median (least to most) of ${rounds} rounds`);
const desktop = await startVirtualDesktop();
try {
  // The referee and the contenders find the desktop through this process's environment.
  for (const name of Object.keys(Deno.env.toObject())) Deno.env.delete(name);
  for (const [name, value] of Object.entries(desktop.env)) Deno.env.set(name, value);
  await run(works, rounds);
} finally {
  await desktop.close();
}
