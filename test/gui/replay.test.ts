import assert from "node:assert/strict";
import { runAgent, spawnAgent } from "../support/cli.ts";
import {
  command,
  endProcess,
  fixture,
  guiTest,
  onVirtualDesktop,
  openForm,
  trustingAgent,
} from "../support/desktop.ts";
import { tempFolder } from "../support/folder.ts";
import { call, scriptedModel } from "../support/model.ts";
import { waitUntil } from "../support/processes.ts";

onVirtualDesktop();

const ref = (text, line) => new RegExp(`${line}[^\\n]*?\\[ref=(\\w+)`).exec(text)[1];
const code = (script) => script.split("\n").filter((line) => line && !line.startsWith("//"));

/** Runs a saved script by the command in its header, on a fresh and moved form, and gives what that received. */
async function replay(toolkit, folder, env = {}) {
  await using form = await openForm(toolkit);
  await form.app.window().move(400, 150);
  const [, ...words] = folder.read("task.ts").split("\n")[1].slice(3).split(" ");
  const { code, stderr } = await runAgent(words, { cwd: folder.path, env });
  assert.equal(code, 0, stderr + folder.read("task.ts"));
  await form.button("One").click();
  await form.endsWith("click", "One");
  return Object.groupBy(form.events(), ([event]) => event);
}

const values = (events) => events.map(([, value]) => value);

guiTest("what a scripted model did is saved, and replays with no model", async () => {
  using folder = tempFolder();
  {
    await using form = await openForm("gtk3");
    const app = form.name;
    let seen;
    await using model = scriptedModel([
      call("gui_snapshot", { app }),
      ({ last }) => call("gui_fill", { ref: ref(seen = last, 'textbox "Name'), value: '李"雷\u2028*/' }),
      () => call("gui_fill", { ref: ref(seen, 'textbox "Password'), value: "hunter22" }),
      call("gui_click", { ref: "e9999" }),
      () => call("gui_click", { ref: ref(seen, 'button "Twin"[^\\n]*\\n *- button "Twin"') }),
      call("gui_click", { app, name: "Ask" }),
      ({ last }) => call("gui_click", { ref: ref(last, 'button "Yes"') }),
      call("run_script", { code: `await agent.app("${app}").menu("File", "Save")` }),
      call("fs_write", { path: "note.txt", content: "done" }),
      "Done.",
    ]);
    const flags = [...model.flags, `--allow-app=${app}`, "--allow-write=."];
    const where = { cwd: folder.path, home: folder.at("home") };
    const saved = await runAgent(["do", "fill it\nin", "--save", "task.ts", ...flags], where);
    assert.equal(saved.code, 0, saved.stderr);
    const printed = await runAgent(["history", "last", "--script"], where);
    assert.deepEqual(code(printed.stdout), code(folder.read("task.ts")));
    assert.match((await runAgent(["do", "again", "--save", "task.ts", ...flags], where)).stderr, /it exists/);
  }
  assert.doesNotMatch(folder.read("task.ts") + folder.read("home/data/journal.db"), /hunter22/);
  assert.deepEqual(code(folder.read("task.ts")), [
    'const password = await agent.secret("PASSWORD");',
    'const gtk3Form = agent.app("gtk3-form");',
    String.raw`await gtk3Form.getByLabel("Name:").fill("李\"雷\u2028*/");`,
    'await gtk3Form.getByLabel("Password:").fill(password);',
    'await gtk3Form.getByRole("button", { name: "Twin" }).nth(1).click();',
    'await gtk3Form.getByRole("button", { name: "Ask" }).click();',
    'await agent.expect(gtk3Form.window("Question")).toBeVisible();',
    'await gtk3Form.window("Question").getByRole("button", { name: "Yes" }).click();',
    'await agent.expect(gtk3Form.window("Question")).toBeHidden();',
    'await gtk3Form.menu("File", "Save");',
    'await agent.fs.writeText("note.txt", "done");',
  ]);
  Deno.removeSync(folder.at("note.txt"));
  const got = await replay("gtk3", folder, { PASSWORD: "swordfish" });
  assert.deepEqual([got.Name, got.Password, got.answer, got.menu].map((events) => values(events).at(-1)), [
    '李"雷\u2028*/',
    "swordfish",
    "Yes",
    "Save",
  ]);
  assert.deepEqual(values(got.click), ["Twin", "Ask", "One"]);
  assert.equal(folder.read("note.txt"), "done");
});

guiTest("in a blind window, texts and positions are saved in place of refs and points", async () => {
  using folder = tempFolder();
  {
    await using form = await openForm("tk");
    const app = form.name;
    await using model = scriptedModel([
      call("gui_snapshot", { app }),
      ({ last }) => call("gui_click", { ref: ref(last, 'button "Arm"') }),
      call("gui_screenshot", { app }),
      call("gui_click", { x: 146, y: 278 }),
      "Done.",
    ]);
    await runAgent(["do", "stop", "--save", "task.ts", ...model.flags, `--allow-app=${app}`], {
      cwd: folder.path,
    });
    await form.gets("click", ["stop"]);
  }
  assert.match(
    folder.read("task.ts"),
    /getByText\("Arm"\)[^]*getByRole\("window"\)\.click\(\{ position: \{ x: 146, y: 278 \} \}\)/,
  );
  assert.deepEqual(values((await replay("tk", folder)).click), ["stop", "One"]);
});

/** Records what `act` does with real input, at a person's pace. */
async function record(toolkit, folder, act, program) {
  await using form = await openForm(toolkit, program);
  await using person = trustingAgent({ pace: 500 });
  const recorder = spawnAgent(["record", "-o", "task.ts", `--allow-app=${form.name}`], { cwd: folder.path });
  let said = "";
  const ended = recorder.stderr.pipeThrough(new TextDecoderStream()).pipeTo(
    new WritableStream({ write: (text) => void (said += text) }),
  );
  await waitUntil("start recording", () => said.includes("Recording."));
  const app = person.app(form.name);
  const click = async (locator) => {
    await locator.hover();
    await locator.click({ via: "pointer" });
  };
  await act({
    app,
    click,
    person,
    recorded: (text) => waitUntil(`record ${text}`, () => said.includes(text)).catch(() => assert.fail(said)),
  });
  recorder.kill("SIGINT");
  await Promise.all([ended, recorder.stdout.cancel()]);
  assert.equal((await recorder.status).code, 0, said);
}

guiTest("a person's clicks and keys become a script that replays", async () => {
  using folder = tempFolder();
  await record("gtk3", folder, async ({ app, click, recorded }) => {
    const role = (role, name) => app.getByRole(role, { name });
    await click(app.getByLabel("Name"));
    await app.type("Adx");
    await app.press("Backspace");
    await app.type("a L.");
    await app.press("Tab");
    await click(app.getByLabel("Password"));
    await app.type("hunter22");
    await click(role("checkbox", "Agree"));
    await click(role("combobox", "Fruit"));
    await click(role("option", "Cherry"));
    await click(role("menuitem", "File"));
    // The hover opens the submenu, and a click more than a second later would close it again.
    await role("menuitem", "Recent").hover();
    await click(role("menuitem", "Clear list"));
    await click(role("button", "Ask"));
    await click(role("button", "No"));
    await app.window("Question").waitFor({ state: "hidden" });
    await app.press("Mod+S");
    await click(role("button", "Two"));
    await recorded('"Two"');
  });
  assert.deepEqual(
    code(folder.read("task.ts")).slice(2).map((line) => line.replace(/await |gtk3Form/g, "")),
    [
      '.getByLabel("Name:").fill("Ada L.");',
      '.press("Tab");',
      '.getByLabel("Password:").fill(password);',
      '.getByRole("checkbox", { name: "Agree" }).check();',
      '.getByLabel("Fruit:").select("Cherry");',
      '.menu("File", "Recent", "Clear list");',
      '.getByRole("button", { name: "Ask" }).click();',
      'agent.expect(.window("Question")).toBeVisible();',
      '.window("Question").getByRole("button", { name: "No" }).click();',
      'agent.expect(.window("Question")).toBeHidden();',
      '.press("Control+s");',
      '.getByRole("button", { name: "Two" }).click();',
    ],
  );
  assert.doesNotMatch(folder.read("task.ts"), /hunter/);
  const got = await replay("gtk3", folder, { PASSWORD: "swordfish" });
  assert.deepEqual(
    [got.Name, got.Password, got.Agree, got.Fruit, got.answer].map((events) => values(events).at(-1)),
    ["Ada L.", "swordfish", true, "Cherry", "No"],
  );
  assert.deepEqual([values(got.menu), values(got.click)], [["Clear list", "Save"], ["Ask", "Two", "One"]]);
});

guiTest("a click on the arrow of a Qt branch is recorded as expanding it", async () => {
  using folder = tempFolder();
  await record("qt", folder, async ({ app, recorded }) => {
    const [france, tree] = [app.getByRole("treeitem", { name: "France" }), app.getByRole("tree")];
    await france.hover();
    await france.expand();
    await tree.getByText("Lyon").waitFor();
    await recorded('"France"');
  }, { program: "workbench-qt", args: ["5"] });
  assert.match(folder.read("task.ts"), /getByRole\("treeitem", \{ name: "France" \}\)\.expand\(\)/);
});

guiTest("a click on a button inside an expander is recorded as one on that button", async () => {
  using folder = tempFolder();
  await record("gtk3", folder, async ({ app, click, recorded }) => {
    await click(app.getByRole("button", { name: "Inside" }));
    await recorded('"Inside"');
  }, { program: "workbench-gtk", args: ["3"] });
  assert.match(folder.read("task.ts"), /getByRole\("button", \{ name: "Inside" \}\)\.click\(\)/);
});

guiTest("a blind window is recorded by its texts, without what does not show", async () => {
  using folder = tempFolder();
  await record("tk", folder, async ({ app, click, recorded }) => {
    await click(app.getByText("Arm"));
    await recorded('"Arm"');
    await click(app.getByLabel("Name"));
    await app.type(" more");
    await app.press("Tab");
    await app.type("hunter22");
    await click(app.getByText("Late"));
    await recorded('"Late"');
  });
  assert.doesNotMatch(folder.read("task.ts"), /hunter/);
  const got = await replay("tk", folder, { SECRET: "swordfish" });
  assert.deepEqual([got.Name, got.Password].map((events) => values(events).at(-1)), [
    "old text more",
    "swordfish",
  ]);
  assert.deepEqual(values(got.click), ["Late", "One"]);
});

/** Runs task.ts on a row of buttons with these names, and gives the outcome and the clicks. */
async function onButtons(folder, names, flags = []) {
  Deno.writeTextFileSync(folder.at("log"), "");
  await using agent = trustingAgent();
  const { pid } = await agent.call("gui_launch", {
    command: fixture("buttons"),
    args: [folder.at("log"), ...names],
  });
  const outcome = await runAgent(["--allow-app=buttons", "--timeout=1500", ...flags, "task.ts"], {
    cwd: folder.path,
    home: folder.at("home"),
  });
  await endProcess(pid);
  return {
    ...outcome,
    clicks: folder.read("log").split("\n").slice(0, -1).map((line) => JSON.parse(line)[1]),
  };
}

guiTest("a renamed control is proposed, and healed only where it is clearly right", async () => {
  using folder = tempFolder({
    "task.ts": `await agent.app("buttons").getByRole("button", { name: "Save" }).click();`,
  });
  await onButtons(folder, ["Help", "Save", "Cancel"]);
  await runAgent(["history", "last", "--script", "-o", "task.ts", "--yes"], {
    cwd: folder.path,
    home: folder.at("home"),
  });

  const proposed = await onButtons(folder, ["Help", "Save changes", "Cancel"]);
  assert.match(proposed.stderr, /likely one .* is button "Save changes".*--heal would go on/);
  assert.deepEqual([proposed.code, proposed.clicks], [1, []]);
  for (
    const names of [["Help", "Cancel"], ["Help", "Don't save", "Cancel"], [
      "Help",
      "Save and delete",
      "Cancel",
    ], ["Help", "Store", "Cancel"]]
  ) {
    const { code, clicks } = await onButtons(folder, names, ["--heal", "--yes"]);
    assert.deepEqual([code, clicks], [1, []], names.join());
  }
  await using model = scriptedModel(["1", "0"]);
  for (const clicks of [["Store"], []]) {
    assert.deepEqual(
      (await onButtons(folder, ["Help", "Store", "Cancel"], ["--heal", "--allow-model", ...model.flags]))
        .clicks,
      clicks,
    );
  }

  const before = folder.read("task.ts");
  const healed = await onButtons(folder, ["Help", "Save changes", "Cancel"], ["--heal"]);
  assert.deepEqual([healed.code, healed.clicks, folder.read("task.ts")], [0, ["Save changes"], before]);
  command("git", "-C", folder.path, "apply", "task.ts.diff");
  const patched = await onButtons(folder, ["Help", "Save changes", "Cancel"]);
  assert.deepEqual([patched.code, patched.clicks], [0, ["Save changes"]]);
});

guiTest("a script that failed at a missing control goes on there", async () => {
  await using form = await openForm("gtk3");
  using folder = tempFolder({
    "task.ts": `const app = agent.app("${form.name}");
      await app.getByLabel("Password").fill("hunter22");
      for (const name of ["One", "Later", "Two"]) await app.getByRole("button", { name }).click();`,
  });
  const where = { cwd: folder.path, home: folder.at("home") };
  assert.equal((await runAgent(["--timeout=1500", `--allow-app=${form.name}`, "task.ts"], where)).code, 1);
  await form.button("Unlock").click();
  const resumed = await runAgent(["resume", "last"], { home: where.home });
  assert.equal(resumed.code, 0, resumed.stderr);
  await form.gets("click", ["One", "Unlock", "Later", "Two"]);
  // The password was typed once, key by key.
  assert.deepEqual(
    form.received("Password"),
    [..."hunter22"].map((_, index) => "hunter22".slice(0, index + 1)),
  );
});
