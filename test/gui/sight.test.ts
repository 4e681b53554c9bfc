import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { crop, decodeImage, encodeImage } from "../../vision/image.ts";
import { runAgent } from "../support/cli.ts";
import { BRIEF, guiTest, onVirtualDesktop, openForm, trustingAgent } from "../support/desktop.ts";
import { tempFolder } from "../support/folder.ts";
import { call, scriptedModel } from "../support/model.ts";

onVirtualDesktop();

const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** Where the form's blue icons are, from the left. */
async function iconsIn(bytes) {
  const frame = await decodeImage(bytes);
  const first = new Uint32Array(frame.data.slice().buffer).indexOf(0xffc06020);
  const [x, y] = [first % frame.width, Math.floor(first / frame.width)];
  return { frame, boxes: [x, x + 110].map((x) => ({ x, y, width: 40, height: 40 })) };
}

guiTest("a Tk form is worked by the same calls as one with a tree", async () => {
  await using form = await openForm("tk");
  const { app, button } = form;
  await app.getByLabel("Name").fill("/opt/my app_2");
  await form.endsWith("Name", "/opt/my app_2");
  await app.getByLabel("Name").type("x");
  await form.endsWith("Name", "/opt/my app_2x");
  await app.getByLabel("Password").fill("hunter2");
  await form.endsWith("Password", "hunter2");
  const agree = app.getByRole("checkbox", { name: "Agree to terms" });
  await agree.check();
  await agree.check();
  await agree.uncheck();
  await form.gets("Agree", [true, false]);
  await button("Apple").select("Cherry");
  await form.gets("Fruit", ["Cherry"]);
  await app.menu("File", "Recent", "Letter");
  await app.menu("File", "Save As");
  await form.gets("menu", ["Letter", "Save As"]);

  await app.window().move(4, 300);
  await button("Arm").click();
  await button("Late").click();
  await app.getByText("Armed and ready").waitFor();
  await app.getByText("Nothing yet").waitFor({ state: "hidden" });
  await app.waitFor({ state: "still" });
  await form.gets("click", ["Late"]);
  assert.match(await app.text(), /One Twin Twin Delete/);
  assert.match(await form.agent.screen.text(), /Armed and ready/);
  assert.match(form.actions.at(-1), /click button "Late" \(found by OCR\)/);
  assert.doesNotMatch(form.actions.join("\n"), /hunter2/);
});

guiTest("a blinking caret is not taken for a key that the program has yet to draw", async () => {
  await using form = await openForm("tk", { program: "tk-late-drawing" });
  await assert.rejects(form.app.getByLabel("Name").type("abcdef"), { found: /focus left it after 3 of 6/ });
  assert.deepEqual([form.received("Name"), form.received("Memo")], [["a", "b", "c"], []]);
});

guiTest("what sight is not sure of is not clicked", async () => {
  await using form = await openForm("tk", { options: { yes: false } });
  const { app, agent, button } = form;
  await assert.rejects(app.getByText("Twin").click(), /2 match/);
  await assert.rejects(button("One").click({ via: "accessibility" }), /in no accessibility tree/);
  await assert.rejects(app.getByText("Once").click(BRIEF), /no text "Once".*\nNearest: button "One"/);
  await assert.rejects(app.getByText("Nothing").click(BRIEF), /no text "Nothing"/);
  await assert.rejects(button("Late").click(BRIEF), /it is disabled/);
  await assert.rejects(button("Delete").click(), { code: "denied" });
  const { x, y } = (await button("Delete").info()).bounds;
  await assert.rejects(agent.mouse.click(x + 5, y + 5), { code: "denied" });
  await assert.rejects(button("Delete").fill("x"), /is no field/);
  await assert.rejects(app.getByRole("slider").count(), /shows no elements/);

  await button("Ask").click();
  await app.window("Question").waitFor();
  await assert.rejects(button("One").click(), /"Question" is in the way[^]*Shall it go on/);
  await button("Yes").click();
  await form.gets("answer", [true]);
  await button("One").click();
  await form.gets("click", ["One"]);
});

guiTest("a blind window's snapshot gives refs, which die with their text", async () => {
  await using form = await openForm("tk");
  const snapshot = await form.app.snapshot();
  assert.match(snapshot, /textbox "Name:" \[ocr\] \[ref=\w+\]: old text/);
  assert.match(snapshot, /button "Late" \[disabled\]/);
  const ref = (name) => new RegExp(`"${name}" \\[ocr\\] \\[ref=(\\w+)`).exec(snapshot)[1];
  await form.agent.call("gui_click", { ref: ref("One") });
  await form.gets("click", ["One"]);
  await form.agent.call("gui_click", { ref: ref("Arm") });
  await form.app.getByText("Armed and ready").waitFor();
  await assert.rejects(form.agent.call("gui_click", { ref: ref("Nothing yet") }), { code: "gone" });
});

guiTest("a picture file finds an icon, under the read grant and the order of gui_preference", async () => {
  await using form = await openForm("tk");
  using folder = tempFolder({
    "broken.png": "text",
    "tree.json": '{"gui_preference": "accessibility_only"}',
  });
  const { frame, boxes } = await iconsIn((await form.app.screenshot()).bytes);
  const path = folder.at("停 止.png");
  Deno.writeFileSync(path, await encodeImage(crop(frame, boxes[1]), "png"));
  await form.app.getByImage(path).click();
  await form.app.getByRole("button", { name: "Stop", image: path }).click();
  await form.gets("click", ["stop", "stop"]);
  assert.match(form.actions.at(-1), /found by template/);
  await assert.rejects(form.app.getByImage(folder.at("broken.png")).click(), /Cannot use the picture/);

  const click = (target, ...flags) =>
    runAgent([
      "call",
      "gui_click",
      JSON.stringify({ app: form.name, ...target }),
      `--allow-app=${form.name}`,
      ...flags,
    ]);
  assert.match((await click({ image: path })).stderr, /--allow-read/);
  const treeOnly = await click({ text: "One", ...BRIEF }, "--config", folder.at("tree.json"));
  assert.match(treeOnly.stderr, /shows no elements/);
  assert.deepEqual(form.received("click"), ["stop", "stop"]);
});

guiTest("a scripted model's point is hit as it is, and refused on a changed screen", async () => {
  await using form = await openForm("tk");
  const app = form.name;
  const { frame, boxes: [play, stop] } = await iconsIn((await form.app.screenshot()).bytes);
  await using model = scriptedModel([
    call("gui_screenshot", { app, marks: true }),
    call("gui_click", { x: play.x + 20, y: play.y + 20 }),
    call("gui_click", { x: frame.width + 50, y: 10 }),
    call("gui_click", { x: play.x + 44, y: play.y + 20 }),
    async () => {
      await form.app.window().move(20, 20);
      return call("gui_click", { x: stop.x + 20, y: stop.y + 20 });
    },
    "Done.",
  ]);
  const { stderr } = await runAgent(["do", "play", ...model.flags, `--allow-app=${app}`]);
  const said = model.requests.map(({ turns }) => turns.findLast(({ role }) => role === "tool")?.text);
  assert.match(said[1], /e\d+ button "One"/, stderr);
  assert.match(said[2], /click at \d+,\d+/);
  assert.match(said[3], /outside the screenshot/);
  assert.match(said[4], /Sent, and not read back/);
  assert.match(said[5], /has changed since the screenshot/);
  assert.deepEqual(form.received("click"), ["play"]);
});

guiTest("a description is put to a scripted model, and only with the grant", async () => {
  await using form = await openForm("tk");
  const { boxes: [, stop] } = await iconsIn((await form.app.screenshot()).bytes);
  await using model = scriptedModel([JSON.stringify({ x: stop.x + 5, y: stop.y + 30 })]);
  const target = JSON.stringify({ app: form.name, description: "the round icon" });
  const click = (...flags) =>
    runAgent(["call", "gui_click", target, `--allow-app=${form.name}`, ...model.flags, ...flags]);
  assert.equal((await click()).code, 3);
  assert.equal(model.requests.length, 0);
  assert.match((await click("--allow-model")).stderr, /found by the model/);
  await form.gets("click", ["stop"]);
});

guiTest("a canvas is read where the page's tree ends, also at 200 %", async () => {
  for (const scale of [1, 2]) {
    await using form = await openForm("web", { page: "canvas.html", first: "Real", scale });
    await form.app.getByText("Open").click();
    await form.button("Open project").click();
    await form.button("Real").click();
    await form.gets("click", ["drawn Open", "drawn Open project", "Real"]);
    assert.match(await form.app.snapshot(), /button "Open project" \[ocr\] \[ref/);
  }
});

guiTest("sight alone works a program that has a tree", async () => {
  await using form = await openForm("gtk3");
  await using agent = trustingAgent({ sight: { preference: "vision_only" } });
  assert.match(await agent.app(form.name).snapshot(), /Read by OCR/);
  await agent.app(form.name).getByText("Two").click();
  await form.gets("click", ["Two"]);
});

guiTest("the examples finish a blind installer and a queue, with no early or stray click", async () => {
  using folder = tempFolder();
  const run = async (program, script, ...args) => {
    const { code, stderr } = await runAgent([
      `--allow-app=examples/programs/${program}`,
      `examples/${script}.ts`,
      ...args,
    ], { cwd: ROOT });
    assert.equal(code, 0, stderr);
  };
  await run("old-installer", "blind-installer", folder.at("app"), "1");
  assert.match(folder.read("app/receipt.txt"), /shortcut True\nearly clicks 0/);
  await run("old-queue", "blind-rounds", folder.at("report"), "10");
  assert.equal(folder.read("report"), "10 rounds, 0 stray clicks\n");
});
