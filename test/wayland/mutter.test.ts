import assert from "node:assert/strict";
import { decodeImage } from "../../vision/image.ts";
import { actionContract } from "../support/action-contract.ts";
import { runAgent } from "../support/cli.ts";
import { openForActions } from "../support/contract-form.ts";
import { openBlind, openForm, trustingAgent } from "../support/desktop.ts";
import { NEEDS_LINUX } from "../support/skip.ts";
import { onWayland, seesRed, waylandTest } from "./session.ts";

onWayland("mutter");

actionContract("mutter", openForActions, {
  skip: NEEDS_LINUX,
  lacks: {
    menus: "a context menu needs the pointer, and GNOME does not tell where its windows are",
    cells: "a cell of Qt needs the pointer, and GNOME does not tell where its windows are",
    "editing a cell": "a cell of Qt needs the pointer, and GNOME does not tell where its windows are",
    "window states": "GNOME lets only a person change a window",
  },
});

const NO_PLACES = /does not tell where its windows are/;

for (const toolkit of ["gtk3", "gtk4", "qt"]) {
  waylandTest(`mutter: the tree, keys, menus and dialogs in ${toolkit}`, async () => {
    await using form = await openForm(toolkit);
    const { app, button } = form;
    await button("Two").click();
    await form.gets("click", ["Two"]);
    await app.getByLabel("Name").fill("中é");
    await form.endsWith("Name", "中é");
    await app.getByLabel("Name").type('a"B $(x)');
    await form.endsWith("Name", '中éa"B $(x)');
    await app.menu("File", "Save");
    await form.gets("menu", ["Save"]);
    await app.getByLabel("Fruit").select("Cherry");
    await form.gets("Fruit", ["Cherry"]);
    await button("Ask").click();
    await button("Yes").click();
    await form.gets("answer", ["Yes"]);
  });
}

waylandTest("mutter: the pointer, and a key that would be dropped, are refused", async () => {
  await using form = await openForm("gtk3");
  const { agent, app, button } = form;
  await assert.rejects(button("One").click({ via: "pointer" }), NO_PLACES);
  await assert.rejects(button("One").click({ button: "right" }), NO_PLACES);
  await assert.rejects(agent.mouse.click(640, 450), NO_PLACES);
  await assert.rejects(app.window().move(0, 0), { sent: false, found: /lets only a person/ });
  await assert.rejects(app.getByLabel("Name").type("a中"), /not on the keyboard layout/);
  await app.getByLabel("Name").type("b");
  await form.gets("Name", ["b"]);
  assert.deepEqual([form.received("click"), form.received("press")], [[], []]);
});

waylandTest("mutter: keys are refused for a window without the focus, and without a grant", async () => {
  await using form = await openForm("gtk3");
  await form.app.getByLabel("Name").type("a");
  await using other = await openForm("qt");
  await other.app.getByLabel("Name").type("b");
  await using agent = trustingAgent({ permissions: { allow: { app: ["gtk3-form"] } } });
  await assert.rejects(
    agent.app("gtk3-form").getByLabel("Name").type("x", { timeout: 1500 }),
    /not known to have the focus|does not become the active/,
  );
  await assert.rejects(agent.keyboard.type("x"), { code: "denied" });
  await other.app.getByLabel("Name").type("c");
  await other.gets("Name", ["b", "bc"]);
  assert.deepEqual(form.received("Name"), ["a"]);
});

waylandTest("mutter: the screen is captured whole, and not while it may show a denied program", async () => {
  await using form = await openForm("gtk3");
  await using blind = await openBlind(form.agent);
  await seesRed(form.agent);
  const { width, height } = await decodeImage((await form.agent.call("gui_screenshot", {})).bytes);
  assert.deepEqual([width, height], [1280, 900]);
  await assert.rejects(blind.app.window().screenshot(), /place of that on the screen is not known/);
  await using agent = trustingAgent({ permissions: { allow: { screen: true }, deny: { app: ["blind"] } } });
  await assert.rejects(agent.call("gui_screenshot", {}), { code: "denied", message: /"blind"/ });
});

waylandTest("mutter: doctor says what works", async () => {
  const { code, stdout } = await runAgent(["doctor"]);
  assert.equal(code, 0, stdout);
  for (const line of [/pointer +refused/, /keys +through Mutter/, /capture +through Mutter; the whole/]) {
    assert.match(stdout, line);
  }
});
