// A property of every program in the task bench: whatever its snapshot names, a locator finds by that name.
import assert from "node:assert/strict";
import { attempt } from "../../bench/tasks/attempt.ts";
import { TASKS } from "../../bench/tasks/table.ts";
import { fixture } from "../support/desktop.ts";

const tasksByProgram = Map.groupBy(
  TASKS.filter(({ application }) => application),
  (task) => task.application,
);

for (const [program, [task]] of tasksByProgram) {
  Deno.test(`${program}: a locator finds what the snapshot names`, async () => {
    const options = { by: "reference", script: fixture("find-snapshot-names.js") };
    const { status, error } = await attempt({ ...task, check() {} }, options);
    assert.deepEqual({ status, error }, { status: "done", error: undefined });
  });
}
