/** The evidence by which a wait is skipped: that a program has not run, and that it has not drawn. */
import assert from "node:assert/strict";
import { Deadline } from "../../core/deadline.ts";
import { descendants } from "../../core/element.ts";
import { centre } from "../../core/geometry.ts";
import { x11Driver } from "../../ffi/x11/driver.ts";
import { runAgent } from "../support/cli.ts";
import { guiTest, onVirtualDesktop, openForm } from "../support/desktop.ts";
import { tempFolder } from "../support/folder.ts";
import { stdioClient } from "../support/mcp.ts";
import { PATIENCE_MS, waitUntil } from "../support/processes.ts";

onVirtualDesktop();

const soon = () => new Deadline(PATIENCE_MS);

function openDriver() {
  const driver = x11Driver(Deno.env.toObject());
  return { ...driver, [Symbol.asyncDispose]: () => driver.close() };
}

guiTest(
  "a place counts as undrawn only until it is drawn in, its window moves, or more is sent",
  async () => {
    await using form = await openForm("qt");
    await using driver = openDriver();
    const window = (await driver.windows(soon())).find(({ pid }) => pid === form.pid);
    const elements = descendants(await driver.tree(soon(), window));
    const idOf = (wanted) => elements.find(({ role, name }) => `${role} ${name}`.startsWith(wanted)).id;
    async function undrawnSince(element) {
      const [{ bounds }] = await driver.inspect(soon(), [idOf(element)], { bounds: true });
      return await driver.undrawnSince(soon(), window.id, { ...centre(bounds), width: 1, height: 1 });
    }
    async function act() {
      await driver.becomesIdle(soon(), [form.pid]);
      await driver.acquireInputLock(soon());
      await driver.input(
        soon(),
        [true, false].map((down) => ({ kind: "key", key: "Shift", down })),
        window.id,
      );
      await driver.releaseInputLock();
    }
    assert.equal(await undrawnSince("button Two"), undefined);

    const started = performance.now();
    await act();
    assert.ok(await undrawnSince("button Two") > started);
    assert.ok(await undrawnSince("textbox") > started);
    await form.app.getByLabel("Name").fill("x".repeat(80), { via: "accessibility" });
    await waitUntil("see the drawing", async () => await undrawnSince("textbox") === undefined);
    assert.ok(await undrawnSince("button Two") > started);

    await driver.perform(soon(), idOf("textbox"), { kind: "setText", text: "" });
    assert.equal(await undrawnSince("button Two"), undefined);

    await act();
    await form.app.window(window.title).move(window.bounds.x + 30, window.bounds.y + 30);
    assert.equal(await undrawnSince("button Two"), undefined);
  },
);

guiTest("a program is idle only while it sleeps, and has no child process to wait for", async () => {
  await using form = await openForm("gtk3");
  await using driver = openDriver();
  assert.equal(await driver.becomesIdle(soon(), [form.pid]), true);

  await using sleeper = new Deno.Command("sh", { args: ["-c", "exec 3<&0; cat <&3 & wait"], stdin: "piped" })
    .spawn();
  await using worker = new Deno.Command("sh", { args: ["-c", "while :; do :; done"] }).spawn();
  Deno.kill(form.pid, "SIGSTOP");
  for (const pid of [sleeper.pid, worker.pid, form.pid]) {
    assert.equal(await driver.becomesIdle(new Deadline(300), [pid]), false);
  }
  Deno.kill(form.pid, "SIGCONT");
  await sleeper.stdin.close();
});

guiTest("a model's click that changes nothing is one call in the journal", async () => {
  await using form = await openForm("gtk3");
  using home = tempFolder();
  const names = ["DISPLAY", "XAUTHORITY", "DBUS_SESSION_BUS_ADDRESS"];
  const env = {
    ...Object.fromEntries(names.map((name) => [name, Deno.env.get(name)])),
    AGENT_HOME: home.path,
  };
  {
    await using host = await stdioClient(["--allow-app=gtk3-form", "--profile=model"], { env });
    await host.call("gui_click", { app: "gtk3-form", name: "One" });
    await form.gets("click", ["One"]);
  }
  const { stdout, stderr } = await runAgent(["history", "last", "--json"], { home: home.path });
  assert.deepEqual(stdout.match(/gui_\w+/g), ["gui_click"], stderr);
});
