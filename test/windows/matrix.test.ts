// One short seed of the toolkit matrix for classic Win32 controls. `deno task matrix --toolkits win32` runs long ones.
import assert from "node:assert/strict";
import { DISTURBANCES } from "../../bench/matrix/form.ts";
import { describeResult } from "../../bench/matrix/results.ts";
import { runInWorker } from "../../bench/matrix/worker.ts";
import { PATIENCE_MS } from "../support/processes.ts";
import { wineTest } from "../support/wine-test.ts";

// Rows that shift on a timer can do so between Deskhand's last look and its click.
const disturbances = DISTURBANCES.filter((name) => name !== "timer");

wineTest("matrix: classic Win32 controls get what is reported as done", async () => {
  const job = { toolkit: "win32", seed: 1, actions: 35, disturbances, load: 0, timeout: PATIENCE_MS };
  const results = await Array.fromAsync(runInWorker(job));
  const faults = results.filter(({ ending }) => ending === "wrong" || ending === "loud");
  assert.equal(faults.map(describeResult).join("\n"), "");
  assert.equal(results.length, job.actions);
});
