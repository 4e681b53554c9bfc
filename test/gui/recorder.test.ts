import assert from "node:assert/strict";
import { guiTest, onVirtualDesktop, openForm } from "../support/desktop.ts";
import { tempFolder } from "../support/folder.ts";
import { recordStandIn, runByHeader } from "../support/stand-in.ts";

onVirtualDesktop();

const WORKBENCHES = {
  gtk3: { program: "workbench-gtk", args: ["3"] },
  gtk4: { program: "workbench-gtk", args: ["4"] },
  qt: { program: "workbench-qt", args: ["5"] },
};
const orderDesk = (layout) => ({ program: "order-desk", args: [JSON.stringify(layout)] });
const nearStart = ({ x, y, height }) => ({ x: x + 9, y: y + Math.floor(height / 2) });
const nearEnd = ({ x, y, width, height }) => ({ x: x + width - 12, y: y + Math.floor(height / 2) });

/** Records `act` in a program. Returns the script's steps and comments without their variable, and what was printed. */
async function record(folder, [toolkit, program], act) {
  await using form = await openForm(toolkit, program);
  const said = await recordStandIn({ app: form.name, cwd: folder.path }, async (person, app) => {
    await act({ person, app, form, role: (role, name) => app.getByRole(role, { name }) });
    await person.pause();
  });
  const [body] = folder.read("task.ts").split("\n// Traits");
  const [, variable] = /const (\w+) = agent\.app/.exec(body);
  const lines = body.split("\n").slice(2).filter((line) => line && !line.startsWith("const "));
  return { said, steps: lines.map((line) => line.replace("await ", "").replaceAll(variable, "")) };
}

/** Replays the script on a fresh and moved program, and lets `check` judge what that program received. */
async function replay(folder, [toolkit, program], check, env) {
  await using form = await openForm(toolkit, program);
  await form.app.window().move(400, 100);
  await runByHeader(folder.path, env);
  await check(form);
}

guiTest("a person's clicks and keys become a script that replays", async () => {
  using folder = tempFolder();
  const { steps } = await record(folder, ["gtk3"], async ({ person, app, role }) => {
    await person.click(app.getByLabel("Name"));
    await person.pause();
    person.type("Adx");
    person.press("BackSpace");
    person.type("a L.");
    await person.pause();
    person.press("Tab");
    await person.click(app.getByLabel("Password"));
    person.type("hunter22");
    await person.click(role("checkbox", "Agree"));
    await person.click(role("combobox", "Fruit"));
    await person.click(role("option", "Cherry"));
    await person.click(role("menuitem", "File"));
    await person.pause();
    person.press("Escape");
    await person.click(role("menuitem", "File"));
    await person.hoverUntil(role("menuitem", "Recent"), role("menuitem", "Clear list"));
    await person.click(role("menuitem", "Clear list"));
    await person.click(role("button", "Ask"));
    await person.click(role("button", "No"));
    await app.window("Question").waitFor({ state: "hidden" });
    await person.pointAt(role("button", "One"));
    person.press("ctrl+s");
    await person.click(role("button", "Two"));
  });
  assert.deepEqual(steps, [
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
  ]);
  assert.doesNotMatch(folder.read("task.ts"), /hunter/);
  await replay(folder, ["gtk3"], async (form) => {
    await form.gets("click", ["Ask", "Two"]);
    assert.deepEqual(
      ["Name", "Password", "Agree", "Fruit", "answer"].map((event) => form.received(event).at(-1)),
      ["Ada L.", "swordfish", true, "Cherry", "No"],
    );
    assert.deepEqual(form.received("menu"), ["Clear list", "Save"]);
  }, { PASSWORD: "swordfish" });
});

for (const toolkit of ["gtk3", "qt"]) {
  guiTest(
    `${toolkit}: an arrow, a check box in a cell and a context menu are recorded by what they do`,
    async () => {
      using folder = tempFolder();
      const program = [toolkit, WORKBENCHES[toolkit]];
      const { steps } = await record(folder, program, async ({ person, app, form, role }) => {
        const { x: left } = (await role("tree", "Places").info()).bounds;
        await person.click(role("treeitem", "France"), { at: (item) => nearStart({ ...item, x: left }) });
        await app.getByText("Lyon").waitFor();
        const sold = role("table", "Stock").cell({ row: "Part 2", column: "Sold" });
        await person.click(sold, { at: toolkit === "qt" ? nearStart : undefined });
        await form.gets("cell", [[2, 3, true]]);
        await person.click(role("button", "One"), { button: "right" });
        await person.hoverUntil(role("menuitem", "Send to"), role("menuitem", "Printer"));
        await person.click(role("menuitem", "Printer"));
      });
      assert.deepEqual(steps, [
        '.getByRole("treeitem", { name: "France" }).expand();',
        '.getByRole("table", { name: "Stock" }).cell({ row: "Part 2", column: "Sold" }).check();',
        '.getByRole("button", { name: "One" }).click({ button: "right" });',
        '.menu("Send to", "Printer");',
      ]);
      await replay(folder, program, async (form) => {
        await form.gets("menu", ["Printer"]);
        assert.deepEqual([form.received("expanded"), form.received("cell")], [["France"], [[2, 3, true]]]);
      });
    },
  );
}

guiTest("gtk4: a submenu that the pointer has opened is part of the path", async () => {
  using folder = tempFolder();
  const { steps } = await record(folder, ["gtk4"], async ({ person, role, form }) => {
    await person.click(role("menuitem", "File"));
    await person.hoverUntil(role("menuitem", "Recent"), role("menuitem", "notes.txt"));
    await person.click(role("menuitem", "notes.txt"));
    await form.gets("menu", ["notes.txt"]);
  });
  assert.deepEqual(steps, ['.menu("File", "Recent", "notes.txt");']);
});

for (const toolkit of ["gtk4", "qt"]) {
  guiTest(`${toolkit}: a Save dialog becomes one chooseFile, with its grant`, async () => {
    using folder = tempFolder();
    const program = [toolkit, WORKBENCHES[toolkit]];
    await record(folder, program, async ({ person, app, form, role }) => {
      await person.click(role("button", "Save"));
      await person.pointAt(app.getByLabel(/^(File n|N)ame/));
      person.type(folder.at("my notes.txt"));
      await person.pause();
      person.press("Return");
      await form.gets("saved", [folder.at("my notes.txt")]);
    });
    assert.match(
      folder.read("task.ts"),
      /--allow-write='my notes.txt' task.ts\n[^]*\.chooseFile\("my notes.txt"\)/,
    );
    await replay(folder, program, (form) => form.gets("saved", [folder.at("my notes.txt")]));
  });
}

guiTest("a button beside a name is found by that name when the rows have another order", async () => {
  using folder = tempFolder();
  const before = ["gtk3", orderDesk({ guests: ["Ann", "Bob", "Cy"] })];
  await record(folder, before, async ({ person, role }) => {
    await person.click(role("button", "Greet").nth(1));
    await person.click(role("spinbutton", "Amount"), { at: nearEnd });
  });
  await replay(folder, ["gtk3", orderDesk({ guests: ["Bob", "Bobby", "Cy", "Ann"] })], async (form) => {
    await form.gets("amount", [2]);
    assert.deepEqual(form.received("greeted"), ["Bob"]);
  });
});

guiTest("a step that goes by the order of like elements is marked", async () => {
  using folder = tempFolder();
  const { steps } = await record(
    folder,
    ["gtk3", orderDesk({ guests: ["Ann", "Ann"] })],
    ({ person, role }) => person.click(role("button", "Greet").last()),
  );
  assert.match(steps.join("\n"), /^\/\/ Check this step: .* by their order\.\n.*\.nth\(1\)\.click\(\)/);
});

guiTest("what the script does not hold is said at once, and in a comment at its place", async () => {
  using folder = tempFolder();
  const program = ["gtk3", { program: "sketch", first: "Save" }];
  const { steps, said } = await record(folder, program, async ({ person, app, role }) => {
    const canvas = app.getByText("Canvas");
    await person.click(role("button", "Save"));
    await person.pointAt(canvas);
    person.wheel(3);
    await person.hears(/\[WARNING\] Not recorded: the wheel/);
    await person.click(canvas, { at: ({ x, y }) => ({ x: x + 20, y: y + 30 }) });
    await person.hears(/\[WARNING\] Check this step/);
    await person.drag(canvas, canvas, { toAt: ({ x, y }) => ({ x: x - 200, y }) });
    await person.hears(/\[WARNING\] Not recorded: a drag/);
    await person.click(role("button", "Save"));
  });
  const expected = [
    /"Save" \}\)\.click\(\)/,
    /^\/\/ Not recorded: the wheel/,
    /^\/\/ Check this step: it goes by a position/,
    /"Canvas" \}\)\.click\(\{ position: \{ x: 20, y: 30 \} \}\)/,
    /^\/\/ Not recorded: a drag from .*"Canvas"/,
    /"Save" \}\)\.click\(\)/,
  ];
  assert.equal(steps.length, expected.length, steps.join("\n"));
  for (const [index, pattern] of expected.entries()) assert.match(steps[index], pattern);
  assert.match(said, /3 comments in it/);
  await replay(folder, program, (form) => form.gets("down", [[20, 30]]));
});

guiTest("a blind window is recorded by its texts, without what does not show", async () => {
  using folder = tempFolder();
  await record(folder, ["tk"], async ({ person, app }) => {
    await person.click(app.getByText("Arm"));
    await person.click(app.getByLabel("Name"), { at: nearEnd });
    await person.pause();
    person.type(" more");
    await person.pause();
    person.press("Tab");
    person.type("hunter22");
    await person.click(app.getByText("Late"));
  });
  assert.doesNotMatch(folder.read("task.ts"), /hunter/);
  await replay(folder, ["tk"], async (form) => {
    await form.gets("click", ["Late"]);
    assert.deepEqual([form.received("Name").at(-1), form.received("Password").at(-1)], [
      "old text more",
      "swordfish",
    ]);
  }, { SECRET: "swordfish" });
});
