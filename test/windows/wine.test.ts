/** The Windows driver under Wine, against a form of our own and Wine's Notepad and winecfg. */
import assert from "node:assert/strict";
import sharp from "sharp";
import { fixture, onVirtualDesktop } from "../support/desktop.ts";
import { tempFolder } from "../support/folder.ts";
import { compileForWindows, inWine, windowsPath, wineTest } from "../support/wine.ts";

onVirtualDesktop();

function buildForm(folder, kind = "exe") {
  const flags = ["-municode", "-mwindows", "-lcomctl32", ...kind === "dll" ? ["-shared"] : []];
  compileForWindows(fixture("windows/classic.c"), folder.at(`classic.${kind}`), flags);
}

async function succeeds(args, options) {
  const { code, stdout, stderr } = await inWine(args, options);
  assert.equal(code, 0, stdout + stderr);
  return stdout;
}

wineTest("the driver keeps its contract with classic controls", async () => {
  using folder = tempFolder();
  for (const kind of ["exe", "dll"]) buildForm(folder, kind);
  await succeeds(["reg", "add", "HKCR\\.txt", "/ve", "/d", "txtfile", "/f"]);
  const report = await succeeds(["deno.exe", "test", "-A", "--no-check", "test/windows/classic.wine.ts"], {
    env: { AGENT_TEST_FORM: windowsPath(folder.at("classic")) },
  });
  assert.match(report, /\| 0 failed/);
});

const agent = (...args) => succeeds(["deno.exe", "run", "-Aq", "cli.ts", ...args]);

/** `script` is run by the real command line, in its sandbox. */
function runScript(folder, script, ...args) {
  Deno.writeTextFileSync(folder.at("job.js"), `await (${script})(agent, ...agent.args);`);
  return agent("-A", "--yes", windowsPath(folder.at("job.js")), ...args);
}

async function worksNotepad() {
  using folder = tempFolder();
  const paths = ["笔记 1.txt", "shot.png"].map((name) => windowsPath(folder.at(name)));
  await runScript(folder, async (agent, file, path) => {
    const pad = await agent.launch("notepad");
    await pad.getByRole("textbox").type("你好, world\nsecond 😀");
    await pad.screenshot({ path });
    // Wine shows a menu to no other process, so it is worked by its keys.
    await pad.press("Alt+F");
    await agent.keyboard.press("s");
    await pad.getByLabel("File name").fill(file);
    await pad.getByLabel("Encoding").select("Unicode (UTF-8)");
    await pad.getByRole("button", { name: "Save" }).click();
    await pad.window(/^笔记 1/).waitFor();

    await pad.close();
  }, ...paths);
  assert.equal(
    Deno.readTextFileSync(folder.at("笔记 1.txt")).replace("\ufeff", ""),
    "你好, world\r\nsecond 😀",
  );
  const { channels: [{ min, max }] } = await sharp(folder.at("shot.png")).stats();
  assert.deepEqual([min, max], [0, 255]);
}

async function worksTheForm() {
  using folder = tempFolder({ log: "" });
  buildForm(folder);
  await runScript(
    folder,
    async (agent, program, log) => {
      const form = await agent.launch(program, [log]);
      await form.getByRole("button", { name: "Two" }).click();
      await form.getByRole("checkbox", { name: "Agree" }).check();
      await form.getByLabel("Colour").select("绿色");
      await form.getByLabel("Fruit").select("Fruit 25");
      await form.getByLabel("Parts").select("Part 2");
      await form.getByRole("button", { name: "Ask" }).click();
      await form.getByRole("button", { name: "No" }).click();
      await form.close();
    },
    windowsPath(folder.at("classic.exe")),
    windowsPath(folder.at("log")),
  );
  assert.deepEqual(folder.read("log").trim().split("\n").map((line) => JSON.parse(line)), [
    ["click", "Two"],
    ["Agree", true],
    ["Colour", 1],
    ["Fruit", 25],
    ["answer", "No"],
  ]);
}

wineTest(
  "the command line types Chinese into Notepad, captures it, and saves through its dialog",
  worksNotepad,
);

wineTest("the command line works drop-downs, lists and a dialog", worksTheForm);

wineTest("winecfg is set to 192 dpi through its controls, and all works there too", async (t) => {
  using folder = tempFolder();
  await runScript(folder, async (agent) => {
    const settings = await agent.launch("winecfg");
    await settings.getByRole("tab", { name: "Graphics" }).click();
    await settings.getByRole("checkbox", { name: /^Automatically capture/ }).check();
    await settings.getByRole("slider").setValue(4);
    await agent.expect(settings.getByRole("textbox").last()).toHaveValue("192");
    await settings.getByRole("button", { name: "OK" }).click();
    await settings.waitFor({ state: "hidden" });
  });
  assert.match(
    await succeeds(["reg", "query", "HKCU\\Software\\Wine\\X11 Driver"]),
    /GrabFullscreen\s+REG_SZ\s+Y/,
  );
  assert.match(await agent("doctor", "--input-test"), /192 dpi[^]*a click and a key arrived/);
  await t.step("Notepad", worksNotepad);
  await t.step("a form that Windows stretches", worksTheForm);
});
