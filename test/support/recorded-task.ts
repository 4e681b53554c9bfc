import assert from "node:assert/strict";
import { attempt } from "../../bench/tasks/attempt.ts";
import { withEnv } from "./desktop.ts";
import { waitUntil } from "./processes.ts";
import { recordStandIn, runByHeader } from "./stand-in.ts";

function passes(task, workspace) {
  try {
    task.check(workspace);
    return true;
  } catch {
    return false;
  }
}

/** Does a task of the bench on a fresh desktop, in a fresh folder, and fails unless the task's check passes. */
async function perform(task, work) {
  const { fault } = await attempt(task, {
    by: "reference",
    async perform(workspace) {
      using _ = withEnv({ ...workspace.env, WAYLAND_DISPLAY: "" });
      await work(workspace);
    },
  });
  assert.equal(fault, undefined);
}

/** Records how the stand-in does the task with `act`, and returns the script. */
export async function recordTask(task, act) {
  const app = task.grants[0].replace("--allow-app=", "");
  let script;
  await perform(task, async (workspace) => {
    await recordStandIn({ app, cwd: workspace.home }, async (person, program) => {
      await act(person, program);
      await waitUntil("finish the task", () => passes(task, workspace)).catch(() => task.check(workspace));
    });
    script = workspace.read("task.ts");
  });
  return script;
}

export function replayTask(task, script, env = {}) {
  return perform(task, (workspace) => {
    workspace.write({ "task.ts": script });
    return runByHeader(workspace.home, env);
  });
}
