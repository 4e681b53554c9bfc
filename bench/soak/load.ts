/** Many actions in one run of `agent serve`, and what it holds meanwhile. */
import assert from "node:assert/strict";
import { availableParallelism } from "node:os";
import { print } from "../../frontends/cli/output.ts";
import { checkJournal, holdings, inputState, residentMb } from "./gauges.ts";
import { Rig } from "./rig.ts";
import { APPS, look, Work } from "./work.ts";

const TIMEOUT_MS = 20_000;
const WARM_ACTIONS = 1000;
const SAMPLE_ACTIONS = 250;
const MAX_MB = 250;
const MAX_DRIFT = 0.1;

type Sample = Record<string, number>;

/** Pools and calls in flight come and go. A leak lifts even the least of the late samples over all the early ones. */
function misses(samples: Sample[]): string[] {
  const third = Math.ceil(samples.length / 3);
  const { actions: _, MB: first, ...held } = samples[0];
  const grown = Object.keys(held).filter((name) => {
    const values = samples.map((sample) => sample[name]);
    return Math.min(...values.slice(-third)) > Math.max(...values.slice(0, third));
  });
  const drift = Math.max(...samples.map(({ MB }) => MB)) / first - 1;
  return [
    ...grown.map((name) => `${name} grew`),
    ...drift > MAX_DRIFT ? [`memory rose by ${Math.round(drift * 100)} %`] : [],
  ];
}

export async function load(actions: number, seed: number): Promise<void> {
  await using rig = await Rig.open(TIMEOUT_MS);
  const work = new Work(seed);
  const idle = await inputState(rig);
  const samples: Sample[] = [];
  const started = performance.now();
  let [calls, peak] = [0, 0];
  while (rig.made < actions) {
    for (const call of work.next()) {
      await rig.demand(call);
      calls++;
    }
    peak = Math.max(peak, residentMb(rig.pid));
    if (rig.made < Math.min(actions, (samples.length + 1) * SAMPLE_ACTIONS)) continue;
    const sample = { actions: rig.made, MB: Math.round(residentMb(rig.pid)), ...await holdings(rig) };
    if (samples.push(sample) === 1) print(Object.keys(sample).join("  "));
    print(Object.entries(sample).map(([name, value]) => String(value).padStart(name.length)).join("  "));
  }
  // Whatever came twice or late shows by now.
  for (const app of APPS) await rig.demand(look("gui_snapshot", app, /button/));
  const seconds = Math.round((performance.now() - started) / 1000);
  print(
    `${rig.made} actions in ${calls} calls and ${seconds} s, all as logged; at most ${Math.round(peak)} MB`,
  );
  assert.deepEqual(await inputState(rig), idle);
  await checkJournal(rig, "running");
  const warm = samples.filter((sample) => sample.actions >= WARM_ACTIONS);
  const missed = [
    ...peak > MAX_MB ? [`memory passed ${MAX_MB} MB`] : [],
    ...warm.length ? misses(warm) : [],
  ];
  if (missed.length) throw new Error(missed.join("; "));
}

export async function busyLoad(actions: number, seed: number): Promise<void> {
  using spinners = new DisposableStack();
  for (let core = 0; core < availableParallelism(); core++) {
    // Threads, so that they cannot outlive us.
    spinners.adopt(new Worker("data:text/javascript,for(;;);", { type: "module" }), (one) => one.terminate());
  }
  await load(actions, seed);
}
