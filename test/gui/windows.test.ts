import assert from "node:assert/strict";
import { createAgent } from "../../mod.ts";
import { decodeImage } from "../../vision/image.ts";
import {
  BRIEF,
  command,
  fixture,
  guiTest,
  onVirtualDesktop,
  openBlind,
  openForm,
  trustingAgent,
} from "../support/desktop.ts";
import { isRunning, waitUntil } from "../support/processes.ts";

onVirtualDesktop();

function geometry(title) {
  const report = command("xwininfo", "-name", title);
  return ["upper-left X", "upper-left Y", "Width", "Height"].map((key) =>
    Number(new RegExp(`${key}: +(-?\\d+)`).exec(report)[1])
  );
}

async function colourAt(picture, x, y) {
  const { data, width } = await decodeImage(picture.bytes);
  return [...data.subarray((y * width + x) * 4, (y * width + x) * 4 + 3)];
}

guiTest("windows are listed without hidden ones, moved, resized and closed", async () => {
  await using form = await openForm("gtk3");
  const window = form.agent.window("gtk 3 form");
  // The program has an unmapped leader window as well.
  assert.deepEqual((await form.agent.windows()).map(({ app, title, pid }) => [app, title, pid]), [[
    "gtk3-form",
    "GTK 3 form",
    form.pid,
  ]]);
  await window.move(200, 100);
  await window.resize(700, 800);
  assert.deepEqual(geometry("GTK 3 form"), [200, 100, 700, 800]);
  await assert.rejects(window.resize(10, 10), /keeps it at/);
  await window.close();
  await waitUntil("exit", () => !isRunning(form.pid));
});

guiTest("the pointer's buttons, wheel and drag arrive", async () => {
  await using form = await openForm("gtk3");
  const pad = form.app.getByRole("generic", { name: "Pad" });
  await pad.hover();
  await form.gets("enter", [null]);
  await pad.click();
  await pad.click();
  await pad.click({ button: "right", modifiers: ["Shift"] });
  await pad.dblclick();
  const press = ["button-press", 1, 0];
  // Two single clicks are not taken as a double one.
  await form.gets("press", [press, press, ["button-press", 3, 1], press, press, ["2button-press", 1, 0]]);
  await pad.scroll({ dy: 2 });
  await pad.scroll({ dx: -1 });
  await form.gets("wheel", ["down", "down", "left"]);

  await pad.dragTo(form.button("Last"));
  const [from, to] = [(await pad.info()).bounds, (await form.button("Last").info()).bounds];
  await form.endsWith("release", [to.x + (to.width >> 1) - from.x, to.y + (to.height >> 1) - from.y]);
  await form.button("Details").expand();
  await form.button("Inside").click();
  await form.gets("click", ["Inside"]);
});

guiTest("a covered window is raised first, and nothing is sent where that fails", async () => {
  await using form = await openForm("gtk4");
  const { agent, app, button } = form;
  await app.window().move(100, 100);
  await using blind = await openBlind(agent);
  await blind.app.window().move(80, 120);
  await button("One").click();
  await form.gets("click", ["One"]);

  command("/usr/bin/python3", fixture("ask-manager"), "Blind", "above");
  await assert.rejects(button("Two").click(BRIEF), /covered by/);
  await app.window().move(1800, 100);
  await assert.rejects(button("Delete").click(BRIEF), /off the screen/);
  assert.deepEqual([form.received("click"), blind.events()], [["One"], []]);
});

guiTest("pictures show the screen, a window or an element, and no program that is not granted", async () => {
  await using form = await openForm("gtk3");
  await using blind = await openBlind(form.agent);
  await form.app.window().move(100, 100);
  await blind.app.window().move(900, 300);
  const screen = await form.agent.screen.screenshot();
  assert.deepEqual([screen.width, screen.height, await colourAt(screen, 900, 300)], [1920, 1080, [
    255,
    0,
    0,
  ]]);
  assert.notDeepEqual(await colourAt(screen, 899, 299), [255, 0, 0]);
  const { x, y, width, height } = await form.button("Two").screenshot();
  assert.deepEqual({ x, y, width, height }, (await form.button("Two").info()).bounds);

  await blind.app.window().move(150, 150);
  await blind.app.activate();
  await using limited = createAgent({ permissions: { allow: { app: ["gtk3-form"] } } });
  assert.equal((await limited.app("gtk3-form").screenshot()).masked, false);
  command("/usr/bin/python3", fixture("ask-manager"), "Blind", "above");
  const partial = await limited.app("gtk3-form").screenshot();
  assert.deepEqual([partial.masked, await colourAt(partial, 150, 150)], [true, [128, 128, 128]]);
  await assert.rejects(limited.screen.screenshot(), /--allow-screen/);
});

guiTest("a program that is not granted is out of reach by every route", async () => {
  await using form = await openForm("gtk3");
  await using agent = createAgent({
    permissions: { allow: { app: ["other"], screen: true } },
    timeout: 2000,
  });
  const { x, y } = (await form.button("One").info()).bounds;
  const denied = { code: "denied", message: /--allow-app=gtk3-form/ };
  await assert.rejects(agent.app("gtk3-form").getByRole("button", { name: "One" }).click(), denied);
  await assert.rejects(agent.app("gtk3-form").snapshot(), denied);
  await assert.rejects(agent.window("GTK 3 form").close(), denied);
  await assert.rejects(agent.window(/GTK/).snapshot(), (error) => !error.message.includes("gtk3-form"));
  await assert.rejects(agent.keyboard.press("Enter"), denied);
  await assert.rejects(agent.mouse.click(x + 5, y + 5), denied);
  await assert.rejects(agent.focused(), denied);
  await assert.rejects(agent.launch("mousepad"), /--allow-app=mousepad/);
  assert.deepEqual(await agent.windows(), []);
  await form.agent.mouse.click(x + 5, y + 5);
  await form.gets("click", ["One"]);
});

guiTest("a launch that fails says why", async () => {
  await using agent = trustingAgent();
  await assert.rejects(agent.launch("no-such-program"), /no such program/);
  await assert.rejects(agent.launch("sh", ["-c", "exit 7"]), /ended with status 7/);
});

guiTest("a window without a title has its tree, although it shows the title of the main window", async () => {
  await using form = await openForm("gtk3", { program: "order-desk", args: ['{"untitled": "Pick"}'] });
  assert.equal((await form.button("Pick").info()).seen, undefined);
  assert.deepEqual(
    (await form.agent.windows()).filter(({ pid }) => pid === form.pid).map(({ title }) => title),
    ["Order desk", "Order desk"],
  );
  await form.button("Pick").click();
  await form.gets("untitled", [true]);
});
