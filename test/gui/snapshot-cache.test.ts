import assert from "node:assert/strict";
import { descendants } from "../../core/element.ts";
import { contextSwitchesOf } from "../../ffi/linux/processes.ts";
import { guiTest, onVirtualDesktop, openForm } from "../support/desktop.ts";
import { waitUntil } from "../support/processes.ts";

onVirtualDesktop();

async function look({ agent, name }) {
  return descendants((await agent.call("gui_snapshot", { app: name, json: true }))[0]);
}

/** Looks until a look no longer makes the program run. */
function untilKept(form) {
  return waitUntil("look without asking the program", async () => {
    const before = contextSwitchesOf(form.pid);
    await look(form);
    return before !== undefined && before === contextSwitchesOf(form.pid);
  });
}

guiTest("a kept look is never stale, also where the window changed while it was read", async () => {
  await using form = await openForm("ticker");
  const left = (await look(form))[1].bounds.x;
  for (let count = 5; count <= 200; count += 5) {
    Deno.kill(form.pid, "SIGUSR1");
    while (form.received("placed").at(-1) !== count) await look(form);
    const [counter, mover] = await look(form);
    assert.deepEqual([counter.name, mover.bounds.x - left], [String(count), count]);
  }
});

guiTest("a kept look ends with a change that sends no event, and with a move of the window", async () => {
  await using form = await openForm("ticker");
  await untilKept(form);
  Deno.kill(form.pid, "SIGUSR2");
  await form.gets("renamed", [true]);
  assert.equal((await look(form))[2].name, "Renamed");

  await form.app.window().move(100, 100);
  await untilKept(form);
  const before = (await look(form))[1].bounds;
  await form.app.window().move(130, 140);
  assert.deepEqual((await look(form))[1].bounds, { ...before, x: before.x + 30, y: before.y + 40 });
});

guiTest("the refs of a kept look can be acted on", async () => {
  await using form = await openForm("gtk3");
  await untilKept(form);
  const { ref } = (await look(form)).find(({ name }) => name === "Two");
  await form.agent.call("gui_click", { ref });
  await form.gets("click", ["Two"]);
});
