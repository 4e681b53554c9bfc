import assert from "node:assert/strict";
import { Deadline } from "../../core/deadline.ts";
import { captureCopied } from "../../ffi/x11/capture.ts";
import { Display } from "../../ffi/x11/display.ts";
import { x11Driver } from "../../ffi/x11/driver.ts";
import {
  chromiumArguments,
  command,
  guiTest,
  onVirtualDesktop,
  openForm,
  trustingAgent,
} from "../support/desktop.ts";
import { tempFolder } from "../support/folder.ts";

onVirtualDesktop();

guiTest("a stopped program times out, gets no late input, and holds up no other", async () => {
  await using stopped = await openForm("gtk3");
  await using healthy = await openForm("qt");
  const { agent } = stopped;
  Deno.kill(stopped.pid, "SIGSTOP");
  const stuck = stopped.button("One").click({ timeout: 600_000 }).catch((error) => error);
  await agent.app(healthy.name).getByRole("button", { name: "Two" }).click();
  await healthy.gets("click", ["Two"]);
  assert.equal((await agent.windows()).length, 2);
  await agent.close();
  assert.equal((await stuck).code, "stopped");

  const app = healthy.agent.app(stopped.name);
  await assert.rejects(app.getByText("One").click({ timeout: 2000 }), /gtk3-form does not answer/);
  await assert.rejects(app.type("late", { timeout: 1500 }), /does not answer|does not become/);
  assert.match(await app.snapshot({ timeout: 2000 }), /Not read: gtk3-form does not answer/);
  Deno.kill(stopped.pid, "SIGCONT");
  await app.getByText("Two").click();
  await stopped.gets("click", ["Two"]);
  assert.equal(stopped.events().length, 1);
});

for (const toolkit of ["gtk3", "gtk4", "qt"]) {
  guiTest(`${toolkit}: a program that exits mid-action gives an error that says so`, async () => {
    await using form = await openForm(toolkit);
    await using other = trustingAgent();
    const waiting = other.call("gui_click", {
      app: form.name,
      pid: form.pid,
      name: "Later",
      timeout: 600_000,
    }).catch((error) => error);
    await form.button("Crash").click();
    assert.match((await waiting).message, /has exited/);
  });
}

for (const toolkit of ["gtk3", "qt"]) {
  guiTest(
    `${toolkit}: a table of 100,000 rows gives a short snapshot with the controls after it`,
    async () => {
      await using form = await openForm(toolkit, { args: ["100000"] });
      const snapshot = await form.app.snapshot();
      assert.match(snapshot, /table "Parts" \(rows 1-30 of 100000\).*Part 30 \| 300.*button "Last"/s);
      assert.ok(snapshot.length < 5000);
      const table = form.app.getByRole("table");
      assert.deepEqual(await table.rows({ from: 99_998, limit: 5 }), [["Part 99999", "999990"], [
        "Part 100000",
        "1000000",
      ]]);
      await assert.rejects(table.rows(), /Give \{ from, limit \}/);
      await table.select("Part 25");
      await form.endsWith("row", ["Part 25"]);
      await table.press("Control+End");
      await table.getByText("Part 99999").waitFor();
    },
  );
}

guiTest("Chromium started without its flag is explained", async () => {
  using folder = tempFolder();
  const args = [
    ...chromiumArguments(folder.at("profile")),
    "--app=data:text/html,<title>Bare</title><button>One</button>",
  ];
  const browser = new Deno.Command("chromium", { args, stdout: "null", stderr: "null", detached: true })
    .spawn();
  try {
    await using agent = trustingAgent();
    await agent.window("Bare").waitFor({ timeout: 60_000 });
    assert.match(await agent.window("Bare").snapshot(), /Read by OCR.*--force-renderer-accessibility/);
  } finally {
    Deno.kill(-browser.pid, "SIGKILL");
    await browser.status;
  }
});

guiTest("a click on a GTK 4 text view is never its first action", async () => {
  await using form = await openForm("gtk4");
  const notes = form.app.getByLabel("Notes");
  await notes.fill("keep\nthis");
  await assert.rejects(notes.click({ via: "accessibility" }), /offers no click/);
  await notes.click();
  assert.equal(await notes.value(), "keep\nthis");
});

guiTest("an Xlib error does not end the process, and both ways to capture agree", async () => {
  const display = new Display(Deno.env.toObject());
  const driver = x11Driver(Deno.env.toObject());
  assert.equal(display.attributes(0x7fffffn), undefined);
  assert.throws(() => captureCopied(display, { x: -5, y: 0, width: 10, height: 10 }), /refused/);
  const area = { x: 3, y: 5, width: 101, height: 33 };
  assert.deepEqual(await driver.capture(new Deadline(5000), area), captureCopied(display, area));
  await driver.close();
  display.close();
});

guiTest("an event ends a wait, and leaves the event loop free", async () => {
  await using form = await openForm("gtk3");
  const driver = x11Driver(Deno.env.toObject());
  await driver.windows(new Deadline(5000));
  let woken = false;
  const waiting = driver.waitForChange(new Deadline(600_000), [form.pid]).then(() => woken = true);
  for (let round = 0; !woken; round++) await form.app.getByLabel("Name").fill(`text ${round}`);
  assert.equal(await waiting, true);
  await driver.close();
});

guiTest("two workers can each work the desktop", async () => {
  await using form = await openForm("gtk3");
  const source = `import { createAgent } from ${JSON.stringify(import.meta.resolve("../../mod.ts"))};
    const agent = createAgent({ permissions: { allow: { app: true } } });
    for (let n = 0; n < 5; n++) await agent.app("gtk3-form").getByRole("button", { name: "One" }).click();
    await agent.close();
    postMessage("done");`;
  await Promise.all([1, 2].map(() =>
    new Promise((resolve, reject) => {
      const worker = new Worker(`data:text/javascript,${encodeURIComponent(source)}`, { type: "module" });
      worker.onmessage = () => resolve(worker.terminate());
      worker.onerror = reject;
    })
  ));
  await form.gets("click", Array(10).fill("One"));
});

guiTest("accessibility is switched on, and speech is not", () => {
  const status = (name) =>
    command(
      "dbus-send",
      "--session",
      "--print-reply",
      "--dest=org.a11y.Bus",
      "/org/a11y/bus",
      "org.freedesktop.DBus.Properties.Get",
      "string:org.a11y.Status",
      `string:${name}`,
    );
  assert.match(status("IsEnabled"), /true/);
  assert.match(status("ScreenReaderEnabled"), /false/);
});

guiTest("actions use a connection again, as GTK 3 slows down with each that it was ever given", async () => {
  await using form = await openForm("gtk3");
  const sockets = () => command("ls", "-l", `/proc/${form.pid}/fd`).match(/socket:\[\d+\]/g);
  const opened = new Set();
  const before = sockets();
  for (let n = 0; n < 20; n++) {
    await form.app.getByLabel("Name").fill(`${n}`);
    for (const socket of sockets()) if (!before.includes(socket)) opened.add(socket);
  }
  await form.endsWith("Name", "19");
  assert.ok(opened.size > 0 && opened.size < 5, [...opened].join());
});
