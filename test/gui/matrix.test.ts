// One short seed of the toolkit matrix. `deno task matrix` runs long ones.
import assert from "node:assert/strict";
import { DISTURBANCES, isBySight, LINUX_TOOLKITS, TOOLKITS } from "../../bench/matrix/form.ts";
import { sweepRounds } from "../../bench/matrix/generator.ts";
import { describeResult } from "../../bench/matrix/results.ts";
import { listsAsFailing, PAGE, parseTable } from "../../bench/matrix/table.ts";
import { runInWorker } from "../../bench/matrix/worker.ts";
import { guiTest } from "../support/desktop.ts";
import { PATIENCE_MS } from "../support/processes.ts";

const table = parseTable(Deno.readTextFileSync(PAGE));
// Rows that shift on a timer can do so between Deskhand's last look and its click.
const disturbances = DISTURBANCES.filter((name) => name !== "timer");

for (const toolkit of LINUX_TOOLKITS) {
  guiTest(`matrix: ${TOOLKITS[toolkit].title} gets what is reported as done`, async () => {
    const actions = isBySight(toolkit) ? 10 : 35;
    const job = { toolkit, seed: 1, actions, disturbances, load: 0, timeout: PATIENCE_MS };
    const results = await Array.fromAsync(runInWorker(job));
    const faults = results.filter((result) =>
      result.ending === "wrong" || result.ending === "loud" && !listsAsFailing(table, result)
    );
    assert.equal(faults.map(describeResult).join("\n"), "");
    assert.equal(results.length, actions);
  });
}

/** Cells that the short seed does not reach, and for which a toolkit needs special handling. */
const SPECIAL_CELLS = {
  gtk4: ({ control }) => control === "Balance",
  swing: ({ control, disturbance }) => control === "Copies" || disturbance?.name === "focus",
  tk: ({ disturbance }) => ["dialog", "focus", "shift", "reuse"].includes(disturbance?.name),
  firefox: ({ control, disturbance }) => !disturbance && ["Country", "Offices"].includes(control),
};

for (const [toolkit, isSpecial] of Object.entries(SPECIAL_CELLS)) {
  guiTest(`matrix: ${TOOLKITS[toolkit].title} is right where it needs special handling`, async () => {
    const rounds = sweepRounds(toolkit, 1).flatMap((actions, index) =>
      actions.some(isSpecial) ? index + 1 : []
    );
    assert.ok(rounds.length > 0);
    const job = { toolkit, seed: 1, actions: "sweep", rounds, disturbances, load: 0, timeout: PATIENCE_MS };
    const results = await Array.fromAsync(runInWorker(job));
    const faults = results.filter(({ ending }) => ending === "wrong" || ending === "loud");
    assert.equal(faults.map(describeResult).join("\n"), "");
    assert.deepEqual([...new Set(results.map(({ round }) => round))], rounds);
  });
}
