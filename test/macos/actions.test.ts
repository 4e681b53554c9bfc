import assert from "node:assert/strict";
import sharp from "sharp";
import { actionContract } from "../support/action-contract.ts";
import { waitUntil } from "../support/processes.ts";
import { openDouble } from "./double.ts";
import { macTest, openAgent } from "./harness.ts";

actionContract("macOS double", () => {
  const mac = openDouble();
  const run = openAgent(mac);
  const close = () => run[Symbol.asyncDispose]().finally(mac.close);
  return { app: run.app, title: mac.title, events: mac.events, folder: run.folder.path, close };
});

const button = (app, name) => app.window("Form").getByRole("button", { name, exact: true });

macTest("a panel of the system's service is answered under the app's grant", async (mac) => {
  await using run = openAgent(mac);
  const { app, folder } = run;
  // The panel shows this folder by a translated name.
  Deno.writeTextFileSync(folder.at(".localized"), "");
  for (const owners of [1, 2]) {
    mac.set("service", owners);
    const path = folder.at(`${owners}.txt`);
    for (const name of ["Save", "Save", "Open"]) {
      await button(app, name).click();
      await app.chooseFile(path);
    }
  }
  const [first, second] = [folder.at("1.txt"), folder.at("2.txt")];
  assert.deepEqual(mac.logged("save"), [first, first, second, second]);
  assert.deepEqual(mac.logged("open"), [first, second]);
});

macTest("a Save panel that would write another file is no success", async (mac) => {
  await using run = openAgent(mac);
  const { app, folder } = run;
  const cancel = () => app.getByRole("button", { name: "Abbrechen" }).first().click();
  await button(app, "Save").click();
  await assert.rejects(app.chooseFile(folder.at("notes.md")), { sent: true, found: /"notes.md.txt"/ });

  // The question is about a file that the caller has not agreed to replace.
  for (const name of ["report", "report.txt"]) Deno.writeTextFileSync(folder.at(name), "old");
  await button(app, "Save").click();
  await assert.rejects(app.chooseFile(folder.at("report")), { code: "blocked", found: /report.txt/ });
  assert.equal(folder.read("report.txt"), "old");
  await cancel();

  await cancel();
  mac.set("wrongFolder");
  await button(app, "Save").click();
  await assert.rejects(app.chooseFile(folder.at("new.txt")), { found: /shows the folder/ });
  assert.deepEqual(mac.logged("save"), [folder.at("notes.md.txt")]);
});

macTest("keys that would press a dangerous default button or menu item need a yes", async (mac) => {
  await using run = openAgent(mac, { yes: false });
  const { app } = run;
  await app.getByLabel("Name").press("Mod+S");
  for (const chord of ["Mod+Backspace", "Mod+Shift+E"]) {
    await assert.rejects(app.press(chord), { code: "denied" });
  }
  assert.deepEqual(mac.logged("shortcut"), ["s"]);
  mac.set("dangerous");
  await button(app, "Ask").click();
  await assert.rejects(app.press("Enter"), { code: "denied" });
  assert.deepEqual(mac.logged("answer"), []);
});

macTest("a chord of the system needs a grant for the program that takes it", async (mac) => {
  {
    await using run = openAgent(mac);
    const { agent, app } = run;
    const denied = (value) => ({ code: "denied", permission: { kind: "app", value } });
    await assert.rejects(app.press("Mod+Space"), denied("Spotlight"));
    await assert.rejects(app.press("Mod+Shift+Tab"), denied("Dock"));
    await app.getByLabel("Name").click();
    await agent.keyboard.down("Meta");
    await assert.rejects(app.type("a b"), denied("Spotlight"));
    await agent.keyboard.down("Meta");
    await assert.rejects(app.press("Tab"), denied("Dock"));
    assert.deepEqual(mac.logged("shortcut"), []);
  }
  await using run = openAgent(mac, { apps: ["Test Form", "Spotlight"] });
  await run.app.press("Mod+Space");
  assert.deepEqual(mac.logged("shortcut"), [" "]);
});

macTest("a status item and the Dock are clicked under a grant by name", async (mac) => {
  for (const owner of [1, 2]) {
    mac.set("statusItem", owner);
    await using run = openAgent(mac);
    await run.app.window("Status item").getByRole("menuitem").click();
    await run.app.getByRole("menuitem", { name: "Sync" }).click();
    await assert.rejects(run.agent.app("Dock").getByRole("button", { name: "Notes" }).click(), {
      code: "denied",
    });
  }
  assert.deepEqual([mac.logged("menu"), mac.logged("dock")], [["Sync", "Sync"], []]);
  await using run = openAgent(mac, { apps: ["Dock", "Test Form"] });
  await run.app.getByRole("button", { name: "Notes" }).click();
  assert.deepEqual(mac.logged("dock"), ["Notes"]);

  // Neither takes keys, which would go to the terminal. Keys for the app go to its window.
  await assert.rejects(run.app.press("Enter"), { sent: false });
  await run.agent.app("Test Form").press("Mod+S");
  assert.deepEqual([mac.logged("terminal"), mac.logged("shortcut")], [[], ["s"]]);
});

macTest("a run says once that Secure Input hides the stop hotkey", async (mac) => {
  const notices = [];
  await using run = openAgent(mac, { onNotice: (line) => notices.push(line) });
  await button(run.app, "One").click();
  assert.deepEqual(notices, []);
  mac.set("secure");
  await waitUntil("be told", () => notices.length > 0);
  await button(run.app, "Two").click();
  assert.equal(notices.length, 1);
  assert.match(notices[0], /"Terminal".*stop hotkey/);
});

macTest("cells are found beyond the rows in view, and below the headers of a web page", async (mac) => {
  await using run = openAgent(mac);
  const table = (name) => run.app.getByRole("table", { name });
  assert.equal(await table("Log").cell({ row: 250, column: 0 }).text(), "Line 250");
  assert.equal(await table("Log").getByRole("row").count(), 300);
  assert.equal(await table("Cities").cell({ row: "Rome", column: "City" }).text(), "Rome");
  mac.set("statedRows", 500);
  await assert.rejects(table("Cities").getByRole("row").count({ timeout: 1000 }), { found: /only the rows/ });
});

macTest("fill replaces the text of a field that ignores a request to select it", async (mac) => {
  await using run = openAgent(mac);
  const name = run.app.getByLabel("Name");
  await name.fill("old");
  mac.set("deafToSelection");
  await name.fill("new");
  assert.equal(mac.logged("Name").at(-1), "new");
});

macTest("a picture shows the window, and not the overlay of another program", async (mac) => {
  mac.set("overlay", 1);
  await using run = openAgent(mac);
  const { bytes, masked } = await run.app.window("Form").screenshot();
  const { data } = await sharp(bytes).extract({ left: 21, top: 41, width: 1, height: 1 }).raw().toBuffer({
    resolveWithObject: true,
  });
  assert.deepEqual([masked, ...data.subarray(0, 3)], [false, 10, 20, 1]);
});
