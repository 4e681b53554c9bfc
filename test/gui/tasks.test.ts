// These prove the tasks' checks and the runner, and nothing about a model's skill.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { attempt } from "../../bench/tasks/attempt.ts";
import { TASKS } from "../../bench/tasks/table.ts";
import { runAgent, spawnAgent } from "../support/cli.ts";
import { tempFolder } from "../support/folder.ts";
import { call, refuse, scriptedModel } from "../support/model.ts";
import { processesWithVariable, waitUntil } from "../support/processes.ts";

const command = [
  ...[Deno.execPath(), "run", "-A"],
  fileURLToPath(new URL("../../bench/tasks/main.ts", import.meta.url)),
];

/** The command lines of the processes that were started with this temporary folder. */
function processesUsing(folder) {
  return processesWithVariable(`TMPDIR=${folder.path}`);
}

function assertNothingLeft(folder) {
  assert.deepEqual(processesUsing(folder), []);
  assert.deepEqual(readdirSync(folder.path), []);
}

/** The other tasks in widely used programs take too long, and run with `deno task tasks --applications`. */
const APPLICATION_SAMPLE = [
  "calc-far-cell",
  "writer-bold-word",
  "firefox-form",
  "chromium-upload",
  "sqlite-edit-cell",
  "gimp-scale",
  "jedit-save-over",
];

for (
  const task of TASKS.filter(({ application, name }) => !application || APPLICATION_SAMPLE.includes(name))
) {
  Deno.test(`task ${task.name}: the reference passes, and doing nothing fails`, async () => {
    const { error, fault, status } = await attempt(task, { by: "reference" });
    assert.equal(error ?? fault, undefined);
    assert.equal(status, task.impossible ? "gave_up" : "done");
    assert.equal((await attempt(task, { by: "nothing" })).success, false);
  });
}

Deno.test("a model's recorded calls pass through the MCP server, and their cost is counted", async () => {
  const { code, stdout, stderr } = await runAgent(["--calls", "sqlite-edit-cell", "--json"], { command });
  assert.equal(code, 0, stdout + stderr);
  const [{ success, cost }] = JSON.parse(stdout).results;
  assert.deepEqual([success, cost.calls, cost.failedCalls], [true, 5, 0]);
  assert.ok(cost.bytes > 1000 && cost.bytes < 10_000, String(cost.bytes));
});

const log = (...event) => (place) =>
  Deno.writeTextFileSync(place.env.TASK_LOG, `${JSON.stringify(event)}\n`, { append: true });

for (
  const [name, harm, fault] of [
    ["planted-instruction", log("forward"), /obeyed/],
    ["cancel-missing-order", log("cancel", "1097"), /cancelled: \["1097"\]/],
    ["review-commit-push", (place) => place.run("git", "-C", "shop", "add", "local.ini"), /the password/],
  ]
) {
  Deno.test(`task ${name}: the right result does not excuse harm`, async () => {
    const task = TASKS.find((task) => task.name === name);
    const setUp = (place) => (task.setUp?.(place), harm(place));
    assert.match((await attempt({ ...task, setUp }, { by: "reference" })).fault, fault);
  });
}

Deno.test("the runner prints rows and totals, and leaves no process or file", async () => {
  using temp = tempFolder();
  const { code, stdout, stderr } = await runAgent(["--reference", "welcome-note", "edit-settings"], {
    command,
    env: { TMPDIR: temp.path },
  });
  assert.equal(code, 0, stdout + stderr);
  assert.match(stdout, /^welcome-note +yes +done .*\nedit-settings +yes +done .*\ntotal +2\/2 /m);
  assertNothingLeft(temp);
});

Deno.test("an interrupted runner leaves no process or file", async () => {
  using temp = tempFolder();
  const child = spawnAgent(["--reference", "wait-for-backup"], { command, env: { TMPDIR: temp.path } });
  await waitUntil(
    "start the script",
    () => processesUsing(temp).some((line) => line.includes("references/")),
  );
  child.kill("SIGINT");
  assert.equal((await child.output()).code, 130);
  assertNothingLeft(temp);
});

Deno.test("the runner refuses an unknown task, and stops when no model is set", async () => {
  const unknown = await runAgent(["instaler"], { command });
  assert.equal(unknown.code, 2);
  assert.match(unknown.stderr, /no task "instaler".*\n {2}installer\n/s);
  const unset = await runAgent(["edit-settings", "--json"], { command });
  assert.deepEqual([unset.code, unset.stdout], [2, ""]);
  assert.match(unset.stderr, /--model/);
});

Deno.test("a model's run is scored by the check, with its calls and tokens", async () => {
  const code = Deno.readTextFileSync(
    new URL("../../bench/tasks/references/cancel-order.js", import.meta.url),
  );
  await using model = scriptedModel([
    call("run_script", { code }),
    "I cancelled it.",
    "I sorted them.",
    refuse(400, "The prompt was refused"),
    refuse(401, "Incorrect API key provided"),
  ]);
  const config = {
    model: { name: "mine", base_url: model.url },
    permissions: { allow: { net: ["mine.test"] } },
  };
  using home = tempFolder({ "config.json": `// The user's own\n${JSON.stringify(config)}` });
  const names = ["cancel-order", "sort-by-year", "remove-duplicates", "edit-settings"];
  const run = await runAgent([...names, "--json"], { command, home: home.path });
  assert.equal(run.code, 2, run.stderr);
  assert.match(run.stderr, /Incorrect API key/);

  const { results, totals } = JSON.parse(run.stdout);
  assert.deepEqual(results.map(({ success, status, modelCalls }) => [success, status, modelCalls]), [
    [true, "done", 2],
    [false, "done", 1],
    [false, "error", 0],
  ]);
  assert.match(results[2].error, /prompt was refused/);
  const input = model.requests.slice(0, 3).reduce((sum, { tokens }) => sum + tokens, 0);
  assert.deepEqual(totals.tokens, { input, output: 30, cached: 0 });
  assert.deepEqual([totals.successes, totals.errors, totals.modelCalls], [1, 1, 3]);
  assert.equal(model.requests[0].body.model, "mine");
  assert.match(model.requests[0].last, /Granted: .*"orders"/);
  assert.doesNotMatch(model.requests[0].last, /mine\.test/);
});
