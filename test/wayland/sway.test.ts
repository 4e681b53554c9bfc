import assert from "node:assert/strict";
import { Deadline } from "../../core/deadline.ts";
import { waylandDriver } from "../../ffi/wayland/driver.ts";
import { decodeImage } from "../../vision/image.ts";
import { actionContract } from "../support/action-contract.ts";
import { runAgent, spawnAgent } from "../support/cli.ts";
import { driverContract } from "../support/contract.ts";
import { openForActions } from "../support/contract-form.ts";
import { BRIEF, command, openBlind, openForm, trustingAgent, withEnv } from "../support/desktop.ts";
import { tempFolder } from "../support/folder.ts";
import { waitUntil } from "../support/processes.ts";
import { NEEDS_LINUX } from "../support/skip.ts";
import { onWayland, waylandTest } from "./session.ts";

onWayland("sway");

const LACKS = { "window states": "sway neither maximises nor minimises a window" };

driverContract("sway", async () => {
  const form = await openForm("gtk3");
  const driver = waylandDriver(Deno.env.toObject());
  const close = () => driver.close().then(form[Symbol.asyncDispose]);
  return { driver, title: "GTK 3 form", events: form.events, close };
}, { skip: NEEDS_LINUX, lacks: { ...LACKS, watching: "Wayland shows no program the input of others" } });

actionContract("sway", openForActions, { skip: NEEDS_LINUX, lacks: LACKS });

const HANZI = Array.from({ length: 50 }, (_, n) => String.fromCodePoint(0x4e00 + n * 7)).join("");

for (
  const [toolkit, variables] of [
    ["gtk3", { GTK_CSD: "1" }],
    ["gtk4", {}],
    ["qt", {}],
    ["gtk3", { GDK_BACKEND: "x11" }],
  ]
) {
  waylandTest(
    `sway: pointer, keys, menus and dialogs in ${toolkit} ${JSON.stringify(variables)}`,
    async () => {
      using _env = withEnv(variables);
      await using form = await openForm(toolkit);
      const { app, button } = form;
      await button("Two").click({ via: "pointer" });
      await form.gets("click", ["Two"]);
      const text = `a"B $(x) é😀 ${HANZI}`;
      await app.getByLabel("Name").type(text);
      await form.endsWith("Name", text);
      await app.getByLabel("Name").press("Mod+A");
      await app.getByLabel("Name").press("Backspace");
      await form.endsWith("Name", "");
      await app.menu("File", "Save");
      await form.gets("menu", ["Save"]);
      await app.getByLabel("Fruit").select("Cherry");
      await form.endsWith("Fruit", "Cherry");
      await button("Ask").click();
      await button("Yes").waitFor();
      await assert.rejects(button("One").click(), /the dialog "Question" is in the way/);
      await button("Yes").click({ via: "pointer" });
      await form.gets("answer", ["Yes"]);
      await form.gets("click", ["Two", "Ask"]);
    },
  );
}

waylandTest(
  "sway: the pointer lands on the very pixel, also beside a shadow, and not through a menu",
  async () => {
    using _env = withEnv({ GTK_CSD: "1" });
    await using form = await openForm("gtk3");
    const pad = form.app.getByRole("generic", { name: "Pad" });
    const { width, height } = (await pad.info()).bounds;
    await pad.click({ button: "right", modifiers: ["Shift"] });
    await form.gets("press", [["button-press", 3, 1]]);
    await form.gets("release", [[Math.floor(width / 2), Math.floor(height / 2)]]);
    await form.agent.mouse.wheel(0, 2);
    await form.gets("wheel", ["down", "down"]);
    await form.app.getByRole("menuitem", { name: "File" }).click();
    const save = form.app.getByRole("menuitem", { name: "Save" });
    await save.waitFor();
    await assert.rejects(save.click({ via: "pointer", ...BRIEF }), /place on the screen is not known/);
    await assert.rejects(form.button("One").click({ via: "pointer", ...BRIEF }), /covered by a popup/);
    assert.deepEqual([form.received("menu"), form.received("click")], [[], []]);
  },
);

waylandTest("sway: a program that is not granted gets no input and is greyed out", async () => {
  await using form = await openForm("gtk3");
  await using blind = await openBlind(form.agent);
  await using agent = trustingAgent({
    permissions: { allow: { app: ["gtk3-form"], screen: true }, deny: { app: ["blind"] } },
  });
  const { bounds } = (await form.agent.windows()).find(({ pid }) => pid === blind.pid);
  const middle = { x: bounds.x + (bounds.width >> 1), y: bounds.y + (bounds.height >> 1) };
  const colour = async (viewer) => {
    const { data, width } = await decodeImage((await viewer.call("gui_screenshot", {})).bytes);
    return [...data.subarray((middle.y * width + middle.x) * 4).subarray(0, 3)];
  };
  await blind.app.window().waitFor({ state: "still" });
  assert.deepEqual(await colour(form.agent), [255, 0, 0]);
  assert.deepEqual(await colour(agent), [128, 128, 128]);
  await assert.rejects(agent.mouse.click(middle.x, middle.y), { code: "denied" });
  await assert.rejects(agent.keyboard.type("x"), { code: "denied" });
  await agent.app("gtk3-form").getByLabel("Name").type("mine");
  await form.endsWith("Name", "mine");
  assert.deepEqual(blind.events(), []);
});

waylandTest("sway: no menu of a program that is not granted gets into a picture", async () => {
  await using form = await openForm("gtk3");
  await using blind = await openBlind(form.agent);
  await blind.app.window().move(20, 40);
  await form.app.getByRole("menuitem", { name: "File" }).click({ via: "pointer" });
  await form.app.getByRole("menuitem", { name: "Save" }).waitFor();
  const colours = async (allow, target) => {
    await using agent = trustingAgent({ permissions: { allow, deny: { app: [form.name] } } });
    const { data } = await decodeImage((await agent.call("gui_screenshot", target)).bytes);
    return [...new Set(new Uint32Array(Uint8Array.from(data).buffer))];
  };
  assert.deepEqual(await colours({ screen: true }, {}), [0xff808080]);
  assert.deepEqual(await colours({ app: ["blind"] }, { app: "blind" }), [0xff0000ff]);
  await form.app.getByRole("menuitem", { name: "Save" }).waitFor({ state: "hidden" });
  assert.deepEqual(blind.events(), []);
});

waylandTest("sway: the pointer lands on a moved window of a scaled monitor", async () => {
  using scaled = new DisposableStack();
  command("swaymsg", "output * scale 1.25");
  scaled.defer(() => command("swaymsg", "output * scale 1"));
  await using form = await openForm("gtk3");
  for (const x of [30, 500]) {
    await form.app.window().move(x, 30);
    for (const name of ["One", "Delete"]) await form.button(name).click({ via: "pointer" });
  }
  await form.gets("click", ["One", "Delete", "One", "Delete"]);
});

for (const signal of ["SIGINT", "SIGKILL"]) {
  waylandTest(`sway: a held key comes up on ${signal}, and the turn passes on`, async () => {
    await using form = await openForm("gtk3");
    await form.app.getByLabel("Name").type("a");
    using folder = tempFolder({
      "hold.ts":
        `await agent.keyboard.down("Shift"); await agent.keyboard.press("b"); await agent.sleep(60000);`,
    });
    const run = spawnAgent(["run", "--allow-app=gtk3-form", folder.at("hold.ts")]);
    await form.endsWith("Name", "aB");
    await assert.rejects(form.agent.keyboard.type("x", BRIEF), /another run is using/);
    run.kill(signal);
    await run.output();
    await form.app.getByRole("generic", { name: "Pad" }).click();
    await form.gets("press", [["button-press", 1, 0]]);
  });
}

waylandTest("sway: a stopped program gets no keys, and does not hold up the list", async () => {
  await using form = await openForm("gtk3");
  await form.app.getByLabel("Name").type("a");
  const driver = waylandDriver(Deno.env.toObject());
  Deno.kill(form.pid, "SIGSTOP");
  await waitUntil("stop", () => command("ps", "-o", "stat=", String(form.pid)).startsWith("T"));
  const [{ id }] = await driver.windows(new Deadline(20_000));
  await assert.rejects(driver.type(new Deadline(20_000), "x", id), /does not answer/);
  await driver.close();
  Deno.kill(form.pid, "SIGCONT");
  await form.app.getByLabel("Name").type("b");
  await form.endsWith("Name", "ab");
});

waylandTest("sway: doctor says what works, and record refuses", async () => {
  const { code, stdout } = await runAgent(["doctor"]);
  assert.equal(code, 0, stdout);
  for (
    const line of [/display +Wayland.*1280×900/, /pointer +a virtual one/, /capture +by grim/, /no hotkeys/]
  ) {
    assert.match(stdout, line);
  }
  using folder = tempFolder();
  assert.match((await runAgent(["record", "-o", folder.at("a.ts")])).stderr, /Cannot record: Wayland/);
  const lost = await runAgent(["doctor"], { env: { WAYLAND_DISPLAY: folder.at("none") } });
  assert.match(lost.stdout, /FAIL +display +Cannot reach the Wayland display/);
});

waylandTest("sway: --virtual leaves the session alone", async () => {
  const { code, stdout } = await runAgent(["doctor", "--virtual"]);
  assert.equal(code, 0, stdout);
  assert.match(stdout, /display +:\d/);
});

waylandTest("wlroots without sway's socket: keys work, and the pointer is refused", async () => {
  using _env = withEnv({ SWAYSOCK: "" });
  await using form = await openForm("gtk3");
  await assert.rejects(form.button("One").click({ via: "pointer" }), /does not tell where its windows are/);
  await form.app.getByLabel("Name").type("a中");
  await form.endsWith("Name", "a中");
  assert.deepEqual(form.received("click"), []);
});
