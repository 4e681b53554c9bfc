/** Makes many actions in one run of `agent serve`, and samples the resources that the server holds. */
import assert from "node:assert/strict";
import { availableParallelism } from "node:os";
import { print } from "../../frontends/cli/output.ts";
import { checkJournal, countResources, inputState, residentMb } from "./gauges.ts";
import { Rig } from "./rig.ts";
import { APPS, readCall, Workload } from "./workload.ts";

const TIMEOUT_MS = 20_000;
const WARM_ACTIONS = 1000;
const SAMPLE_ACTIONS = 250;
const MAX_MB = 250;
const MAX_DRIFT = 0.1;

type Sample = Record<string, number>;

/**
 * Describes each resource that leaks. Pools and calls in flight come and go, so a resource counts as leaking
 * only if the lowest of its late samples is above all the early ones.
 */
function findLeaks(samples: Sample[]): string[] {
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
  const workload = new Workload(seed);
  const idle = await inputState(rig);
  const samples: Sample[] = [];
  const started = performance.now();
  let [calls, peak] = [0, 0];
  while (rig.actionCount < actions) {
    for (const call of workload.next()) {
      await rig.callAndCheck(call);
      calls++;
    }
    peak = Math.max(peak, residentMb(rig.pid));
    if (rig.actionCount < Math.min(actions, (samples.length + 1) * SAMPLE_ACTIONS)) continue;
    const sample = {
      actions: rig.actionCount,
      MB: Math.round(residentMb(rig.pid)),
      ...await countResources(rig),
    };
    samples.push(sample);
    if (samples.length === 1) print(Object.keys(sample).join("  "));
    print(Object.entries(sample).map(([name, value]) => String(value).padStart(name.length)).join("  "));
  }
  // Any input that arrived twice or late has been logged by the time these snapshots return.
  for (const app of APPS) await rig.callAndCheck(readCall("gui_snapshot", app, /button/));
  const seconds = Math.round((performance.now() - started) / 1000);
  print(
    `${rig.actionCount} actions in ${calls} calls and ${seconds} s, all as logged; at most ${
      Math.round(peak)
    } MB`,
  );
  assert.deepEqual(await inputState(rig), idle);
  await checkJournal(rig, "running");
  const warm = samples.filter((sample) => sample.actions >= WARM_ACTIONS);
  const failures = [
    ...peak > MAX_MB ? [`memory passed ${MAX_MB} MB`] : [],
    ...warm.length ? findLeaks(warm) : [],
  ];
  if (failures.length) throw new Error(failures.join("; "));
}

export async function busyLoad(actions: number, seed: number): Promise<void> {
  using spinners = new DisposableStack();
  for (let core = 0; core < availableParallelism(); core++) {
    // The spinners are threads, so that they cannot outlive this process.
    spinners.adopt(
      new Worker("data:text/javascript,for(;;);", { type: "module" }),
      (worker) => worker.terminate(),
    );
  }
  await load(actions, seed);
}
