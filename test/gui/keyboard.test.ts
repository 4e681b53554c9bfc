import assert from "node:assert/strict";
import { Display } from "../../ffi/x11/display.ts";
import { CAPS_LOCK, CORE_KEYBOARD, xlib } from "../../ffi/x11/symbols.ts";
import {
  command,
  guiTest,
  inputState,
  onVirtualDesktop,
  openBlind,
  openForm,
  TOOLKITS,
  trustingAgent,
} from "../support/desktop.ts";
import { waitUntil } from "../support/processes.ts";

onVirtualDesktop();

const ASCII = String.fromCharCode(...Array.from({ length: 95 }, (_, n) => 32 + n));
// More distinct characters than any layout has spare keys.
const TEXT = `${ASCII} éÉüÜñçß€ привет Мир 你好世界，天地玄黄宇宙洪荒日月盈昃辰宿列张寒来暑往 😀🎉`;

function lock({ caps = false, group = 0 }) {
  const display = new Display(Deno.env.toObject());
  xlib().XkbLockModifiers(display.pointer, CORE_KEYBOARD, CAPS_LOCK, caps ? CAPS_LOCK : 0);
  xlib().XkbLockGroup(display.pointer, CORE_KEYBOARD, group);
  display.close();
}

const SETTINGS = [["us", {}], ["de", {}], ["fr", {}], ["ara", {}], ["us", { caps: true }], ["us,ara", {
  group: 1,
  caps: true,
}]];

for (const toolkit of TOOLKITS) {
  guiTest(`${toolkit}: text and shortcuts arrive exactly`, async (t) => {
    await using form = await openForm(toolkit);
    const field = form.app.getByLabel("Name");
    let saves = 0;
    for (const [layout, locks] of SETTINGS) {
      await t.step(`${layout} ${JSON.stringify(locks)}`, async () => {
        command("setxkbmap", layout);
        lock(locks);
        const { symbols } = inputState();
        await field.fill("");
        await field.type(TEXT);
        await form.endsWith("Name", TEXT);
        await field.press("Mod+S");
        await form.gets("menu", Array(++saves).fill("Save"));
        const state = {
          keys: [],
          buttons: 0,
          capsLock: locks.caps ?? false,
          group: locks.group ?? 0,
          symbols,
        };
        assert.deepEqual(inputState(), state);
      });
    }
    command("setxkbmap", "us");
    lock({});
    await t.step("typing into a field that lacked the focus adds to its text", async () => {
      await form.app.getByLabel("Notes").fill("first");
      await field.focus();
      await form.app.getByLabel("Notes").type(" line\nsecond");
      await form.endsWith("Notes", "first line\nsecond");
    });
  });
}

guiTest("no key or button stays down after an error or at the end", async () => {
  await using form = await openForm("gtk3");
  const { agent, app } = form;
  await assert.rejects(app.press("Control+Nonsense"), /no such key/);
  assert.deepEqual(inputState().keys, []);

  await agent.keyboard.down("Shift");
  assert.equal(inputState().keys.length, 1);
  await assert.rejects(form.button("Missing").click({ timeout: 300 }));
  assert.deepEqual(inputState().keys, []);

  await using other = trustingAgent();
  await app.getByRole("generic", { name: "Pad" }).hover();
  await other.keyboard.down("Control");
  await other.mouse.down();
  assert.equal(inputState().buttons, 1);
  await other.close();
  await waitUntil("let go", () => inputState().buttons === 0 && !inputState().keys.length);
});

guiTest("keys reach a program that has no elements, and the lack is explained", async () => {
  await using agent = trustingAgent();
  await using blind = await openBlind(agent);
  await blind.app.type("ok");
  await blind.app.press("F5");
  await waitUntil("receive keys", () => blind.events().length === 3);
  assert.deepEqual(blind.events(), [["key", "o"], ["key", "k"], ["key", "F5"]]);
  assert.match(await blind.app.snapshot(), /Read by OCR.*no accessibility support/);
  await assert.rejects(
    agent.expect(blind.app.getById("x")).toBeHidden({ timeout: 2000 }),
    /shows no elements/,
  );
});

guiTest("the clipboard works in both directions, also for long text", async () => {
  await using form = await openForm("gtk3");
  const { agent } = form;
  const notes = form.app.getByLabel("Notes");
  await agent.clipboard.write("héllo 世界");
  await notes.press("Mod+V");
  await form.endsWith("Notes", "héllo 世界");

  // xclip sends a text of this length in parts.
  const long = "0123456789世界\n".repeat(150_000);
  const owner = new Deno.Command("xclip", {
    args: ["-selection", "clipboard", "-quiet"],
    stdin: "piped",
    stdout: "null",
    stderr: "piped",
  }).spawn();
  await new Blob([long]).stream().pipeTo(owner.stdin);
  const said = owner.stderr.getReader();
  await said.read();
  let text;
  while ((text = await agent.clipboard.read()) === "héllo 世界");
  assert.ok(text === long);
  await agent.clipboard.write("");
  await owner.status;
});
