import assert from "node:assert/strict";
import { decodeImage } from "../../vision/image.ts";
import { agentCommand, spawnAgent } from "../support/cli.ts";
import {
  command,
  fixture,
  guiTest,
  inputState,
  onVirtualDesktop,
  openBlind,
  openForm,
  trustingAgent,
} from "../support/desktop.ts";
import { tempFolder } from "../support/folder.ts";
import { waitUntil } from "../support/processes.ts";
import { runScript } from "../support/script.ts";

onVirtualDesktop();

const CONTROL_ALT_SHIFT = ["37", "64", "50"];
const LONG = "Some Words ".repeat(5000);
const person = (...what) => command("/usr/bin/python3", fixture("person"), ...what);
const typed = (form) => form.received("Name").at(-1) ?? "";

guiTest("a high-impact control needs a yes by every route", async () => {
  await using form = await openForm("gtk3");
  const { app, button } = form;
  const questions = [];
  await using refusing = trustingAgent({
    yes: false,
    confirm: (question) => Promise.resolve(void questions.push(question)),
  });
  const there = refusing.app(form.name);
  const { x, y } = (await button("Delete").info()).bounds;
  await button("Delete").focus();
  for (
    const attempt of [
      () => there.getByText(/^Del/).click(),
      () => there.press("Enter"),
      () => refusing.keyboard.type(" "),
      () => refusing.mouse.click(x + 5, y + 5),
      () => there.menu("File", "Delete all"),
    ]
  ) await assert.rejects(attempt(), { code: "denied", message: /not confirmed/ });
  assert.match(questions[0], /^click button "Delete" in window "GTK 3 form" of gtk3-form/);
  await assert.rejects(there.getByRole("button", { name: "Ask" }).type("\t "), {
    code: "denied",
    message: /in passing/,
  });

  const code = `await agent.app("gtk3-form").getByText("Delete").click();`;
  assert.equal((await runScript(code, { flags: ["-A"] })).code, 3);
  await app.getByText("One").click();
  assert.equal((await runScript(code, { flags: ["-A", "--yes"] })).code, 0);
  await form.gets("click", ["One", "Delete"]);
});

guiTest("the config's patterns limit controls", async () => {
  await using form = await openForm("gtk3");
  await using agent = trustingAgent({ controls: { deny: ["tw*", "Save"] } });
  const app = agent.app(form.name);
  const { x, y } = (await form.button("Two").info()).bounds;
  await form.button("Two").focus();
  for (
    const attempt of [
      () => app.getByText("Two").click(),
      () => app.press("Space"),
      () => agent.mouse.click(x + 5, y + 5),
      () => app.menu("File", /^Sa/),
    ]
  ) {
    await assert.rejects(attempt(), { code: "denied", message: /controls\.deny/ });
  }
  await app.getByText("One").click();
  await form.gets("click", ["One"]);
  assert.equal(form.events().length, 1);
});

guiTest("a dry run looks, prints each action and changes nothing", async () => {
  await using form = await openForm("gtk3");
  const { code, stderr } = await runScript(
    `const app = agent.app("gtk3-form");
     await app.getByText("Delete").click();
     await app.getByLabel("Name").fill("x");
     await app.getByLabel("Fruit").select("Cherry");
     await app.menu("File", "Save");
     await app.type("y");
     await app.getByText("Yes").click();
     await agent.expect(app.getByLabel("Name")).toHaveValue("x");
     await agent.launch("mousepad");
     await app.close();`,
    { flags: ["-A", "--dry-run"] },
  );
  assert.equal(code, 0, stderr);
  assert.equal(stderr.match(/^\[DRY-RUN\]/gm).length, 9, stderr);
  assert.match(stderr, /\(unchecked\) click text "Yes"/);
  assert.deepEqual([form.events(), (await form.agent.windows()).length], [[], 1]);
});

for (
  const [how, stop] of [["Ctrl+C", (child) => child.kill("SIGINT")], [
    "the hotkey",
    () => person(...CONTROL_ALT_SHIFT, "24"),
  ]]
) {
  guiTest(`${how} stops a run in the middle of typing, with no key down`, async () => {
    await using form = await openForm("qt");
    using folder = tempFolder({
      "main.ts": `await agent.app("qt-form").getByLabel("Name").type(${
        JSON.stringify(LONG)
      }, { timeout: 600_000 });`,
    });
    const child = spawnAgent(["-A", "main.ts"], { cwd: folder.path });
    await waitUntil("start typing", () => typed(form).length > 0);
    stop(child);
    assert.equal((await child.output()).code, 130);
    assert.ok(typed(form).length < 30_000);
    assert.deepEqual(inputState().keys, []);
  });
}

guiTest("the pause hotkey and a person's mouse hold the run, which then looks again", async () => {
  await using form = await openForm("gtk4");
  const notices = [];
  await using agent = trustingAgent({ onNotice: (line) => notices.push(line) });
  const click = (name) => agent.app(form.name).getByRole("button", { name }).click();
  await click("One");
  person(...CONTROL_ALT_SHIFT, "33");
  await waitUntil("pause", () => notices.length === 1);
  const held = click("Two");
  // Another run works meanwhile, and moves what the paused one was aiming at.
  await using other = trustingAgent();
  await other.app(form.name).window().move(40, 50);
  await other.app(form.name).getByRole("button", { name: "Last" }).click();
  await form.gets("click", ["One", "Last"]);
  person(...CONTROL_ALT_SHIFT, "33");
  await held;
  person("move");
  await click("One");
  await form.gets("click", ["One", "Last", "Two", "One"]);
  assert.match(notices.join("\n"), /^Paused\. Press .*\nGoing on\.\n(.*\n)*Paused while you use the mouse/);
});

guiTest("typing stops when the focus moves to another program", async () => {
  await using form = await openForm("qt");
  await using blind = await openBlind(form.agent);
  const typing = form.app.getByLabel("Name").type(LONG, { timeout: 600_000 }).catch((error) => error);
  await waitUntil("start typing", () => typed(form).length > 0);
  await new Deno.Command("/usr/bin/python3", { args: [fixture("ask-manager"), "Blind", "activate"] })
    .output();
  assert.match((await typing).message, /the focus left window "Qt form"/);
  await blind.app.press("F5");
  await waitUntil("receive a key", () => blind.events().length > 0);
  assert.deepEqual(blind.events(), [["key", "F5"]]);
});

guiTest("two runs never interleave their input", async () => {
  await using first = await openForm("gtk3");
  await using second = await openForm("qt");
  const line = (letter) => letter.repeat(40);
  await Promise.all([[first, "a"], [second, "b"]].map(async ([form, letter]) => {
    for (let round = 0; round < 5; round++) await form.app.getByLabel("Name").type(line(letter));
    await form.endsWith("Name", line(letter).repeat(5));
  }));
});

guiTest(
  "a dialog in the way stops the run with its text and picture, unless a handler knows it",
  async () => {
    await using form = await openForm("gtk3");
    await form.button("Ask").click();
    await form.button("Yes").waitFor();
    const error = await form.button("One").click({ timeout: 600_000 }).catch((error) => error);
    assert.match(error.message, /dialog "Question" is in the way.*Go on\?.*button "Yes"/s);
    assert.ok((await decodeImage(Deno.readFileSync(/Screenshot: (.*)/.exec(error.message)[1]))).width > 100);

    const { code, stderr } = await runScript(
      `agent.onDialog("Question", (dialog) => dialog.getByRole("button", { name: "No" }).click());
     await agent.app("gtk3-form").getByText("Two").click();`,
      { flags: ["-A"] },
    );
    assert.equal(code, 0, stderr);
    await form.gets("click", ["Ask", "Two"]);
    await form.gets("answer", ["No"]);
  },
);

guiTest("the program that runs agent is refused under -A, unless it is named", async () => {
  const host = `import subprocess, sys, tkinter
root = tkinter.Tk(className="shell"); root.wait_visibility(); root.update()
print(*[subprocess.run([*sys.argv[1:], "call", "gui_window", '{"app": "shell", "action": "activate"}', "-A", *more], capture_output=True).returncode for more in [[], ["--allow-app=shell"]]])`;
  const { stdout } = await new Deno.Command("/usr/bin/python3", { args: ["-c", host, ...agentCommand()] })
    .output();
  assert.equal(new TextDecoder().decode(stdout).trim(), "3 0");
});

guiTest("a password that a script fills in is not in the journal", async () => {
  await using form = await openForm("gtk3");
  using folder = tempFolder({
    "main.ts": `await agent.app("gtk3-form").getByLabel("Password").fill("hunter" + 2);`,
  });
  // These runs share the AGENT_HOME of this desktop.
  const agent = (...args) => command(...agentCommand(), ...args);
  agent("-A", folder.at("main.ts"));
  await form.endsWith("Password", "hunter2");
  const calls = agent("history", "last", "--json");
  assert.deepEqual([/gui_fill/.test(calls), /hunter2/.test(calls)], [true, false]);
});

guiTest("a pattern that never ends does not hang the host", async () => {
  await using form = await openForm("gtk3");
  await form.app.getByLabel("Name").fill("a".repeat(60));
  await assert.rejects(
    form.agent.expect(form.app.getByLabel("Name")).toHaveText(/^(?=a)(a+)+b$/),
    /takes over a second/,
  );
});
