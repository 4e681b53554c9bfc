import assert from "node:assert/strict";
import { runAgent } from "../support/cli.ts";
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

/** Runs task.ts on the order desk with this layout, and gives the outcome and the menu items that were chosen. */
async function onOrderDesk(folder, layout, ...flags) {
  await using form = await openForm("gtk3", { program: "order-desk", args: [JSON.stringify(layout)] });
  const where = { cwd: folder.path, home: folder.at("home") };
  const outcome = await runAgent(["--allow-app=order-desk", "--timeout=3000", ...flags, "task.ts"], where);
  // The program has handled all earlier input once it has handled this.
  await form.app.getByRole("spinbutton").setValue(9);
  await form.endsWith("amount", 9);
  return { ...outcome, chosen: form.received("menu"), greeted: form.received("greeted") };
}

/** Runs the code, and saves that run as task.ts with its traits. */
async function saveWithTraits(folder, layout, code) {
  Deno.writeTextFileSync(folder.at("task.ts"), `const desk = agent.app("order-desk");\n${code}`);
  const first = await onOrderDesk(folder, layout, "--timeout=20000");
  assert.equal(first.code, 0, first.stderr);
  const where = { cwd: folder.path, home: folder.at("home") };
  await runAgent(["history", "last", "--script", "-o", "task.ts", "--yes"], where);
}

guiTest("a renamed menu item is proposed, and healed only where it is clearly right", async () => {
  using folder = tempFolder();
  const menu = (title, item) => ({ menu: [title, "Open", item, "Save as", "Quit"].filter(Boolean) });
  await saveWithTraits(folder, menu("File", "Save"), `await desk.menu("File", "Save");`);

  const proposed = await onOrderDesk(folder, menu("File", "Save order"));
  assert.match(proposed.stderr, /likely one .* is menuitem "Save order".*--heal would go on/);
  assert.deepEqual([proposed.code, proposed.chosen], [1, []]);
  for (const item of ["Save and delete", undefined]) {
    const { code, chosen } = await onOrderDesk(folder, menu("File", item), "--heal", "--yes");
    assert.deepEqual([code, chosen], [1, []], item);
  }

  const healed = await onOrderDesk(folder, menu("Files", "Save order"), "--heal");
  assert.deepEqual([healed.code, healed.chosen], [0, ["Save order"]], healed.stderr);
  command("git", "-C", folder.path, "apply", "task.ts.diff");
  assert.match(folder.read("task.ts"), /\.menu\("Files", "Save order"\)[^]*Files\\" > \\"Save order/);
});

guiTest("an assertion's locator is healed, but never its value, its text or its row", async () => {
  using folder = tempFolder();
  const layout = { guests: ["Ann", "Bob", "Cy"], status: "Order saved" };
  await saveWithTraits(
    folder,
    layout,
    `await agent.expect(desk.getByRole("spinbutton", { name: "Amount" })).toHaveValue("1");
    await agent.expect(desk.getByText("Order saved")).toBeVisible();
    await desk.getByRole("button", { name: "Greet" }).rightOf("Bob").click();`,
  );
  for (
    const [change, reason] of [
      [{ field: "Amount due", amount: 2 }, /its value is "2"/],
      [{ status: "Order half saved" }, /does not take it, as that would change the text/],
      [{ guests: ["Ann", "Cy"] }, /text "Bob"/],
    ]
  ) {
    const { code, stderr, greeted } = await onOrderDesk(folder, { ...layout, ...change }, "--heal");
    assert.deepEqual([code, greeted], [1, []]);
    assert.match(stderr, reason);
  }
  const script = folder.read("task.ts");
  Deno.writeTextFileSync(folder.at("task.ts"), script.replace('.toHaveValue("1")', '.not.toHaveValue("5")'));
  const negated = await onOrderDesk(folder, { ...layout, field: "Amount due" }, "--heal");
  assert.deepEqual([negated.code, /HEALED/.test(negated.stderr)], [1, false]);
  Deno.writeTextFileSync(folder.at("task.ts"), script);

  const healed = await onOrderDesk(
    folder,
    { ...layout, field: "Amount due", button: "Greet guest" },
    "--heal",
  );
  assert.deepEqual([healed.code, healed.greeted], [0, ["Bob"]], healed.stderr);
  command("git", "-C", folder.path, "apply", "task.ts.diff");
  assert.match(
    folder.read("task.ts"),
    /"Amount due".*\.toHaveValue\("1"\)[^]*"Greet guest".*orderDesk\.getByText\("Bob"\)/,
  );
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
