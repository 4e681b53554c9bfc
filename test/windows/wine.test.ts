/** The Windows driver under Wine, against a form of our own and Wine's Notepad and winecfg. */
import assert from "node:assert/strict";
import sharp from "sharp";
import { fixture } from "../support/desktop.ts";
import { tempFolder } from "../support/folder.ts";
import { compileForWindows, inWine, windowsPath } from "../support/wine.ts";
import { onWineDesktop, wineTest } from "../support/wine-test.ts";

onWineDesktop();

function buildForm(folder, kind = "exe", name = "classic") {
  const flags = ["-municode", "-mwindows", "-lcomctl32", ...kind === "dll" ? ["-shared"] : []];
  compileForWindows(fixture(`windows/${name}.c`), folder.at(`${name}.${kind}`), flags);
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
  // Wine and the X window manager lose a window's size if it is restored just after it was maximised.
  const x11Options = "HKCU\\Software\\Wine\\AppDefaults\\classic.exe\\X11 Driver";
  await succeeds(["reg", "add", x11Options, "/v", "Managed", "/d", "N", "/f"]);
  const report = await succeeds(["deno.exe", "test", "-A", "--no-check", "test/windows/classic.wine.ts"], {
    env: { AGENT_TEST_FORM: windowsPath(folder.at("classic")) },
  });
  assert.match(report, /\| 0 failed/);
});

wineTest("trees, toolbars and the other common controls are worked", async () => {
  using folder = tempFolder();
  buildForm(folder, "exe", "common-controls");
  const report = await succeeds([
    "deno.exe",
    "test",
    "-A",
    "--no-check",
    "test/windows/common-controls.wine.ts",
  ], {
    env: { AGENT_TEST_FORM: windowsPath(folder.at("common-controls")) },
  });
  assert.match(report, /1 passed .*\| 0 failed/);
});

wineTest("windows are listed while others close", async () => {
  const args = ["deno.exe", "test", "-A", "--no-check", "test/windows/closing-windows.wine.ts"];
  assert.match(await succeeds(args, { maxSeconds: 60 }), /1 passed \| 0 failed/);
});

wineTest("files are chosen in German dialogs", async () => {
  using folder = tempFolder({ log: "", "old.txt": "old" });
  buildForm(folder);
  const [program, log, file] = ["classic.exe", "log", "old.txt"].map((name) => windowsPath(folder.at(name)));
  await runScript(
    { folder, locale: "de_DE" },
    async (agent, program, log, file) => {
      const form = await agent.launch(program, [log]);
      for (const [name, title] of [["Open", "Öffnen"], ["Save", /^Speichern/]]) {
        await form.getByRole("button", { name }).click();
        await form.window(title).waitFor();
        await form.chooseFile(file);
      }
      await form.close();
    },
    program,
    log,
    file,
  );
  assert.deepEqual(eventsIn(folder), [["open", file], ["save", file]]);
});

const agent = (options, ...args) => succeeds(["deno.exe", "run", "-Aq", "cli.ts", ...args], options);
const eventsIn = (folder) => folder.read("log").trim().split("\n").map((line) => JSON.parse(line));

/** `script` is run by the real command line, in its sandbox. */
function runScript({ folder, ...options }, script, ...args) {
  Deno.writeTextFileSync(folder.at("job.js"), `await (${script})(agent, ...agent.args);`);
  return agent(options, "-A", "--yes", windowsPath(folder.at("job.js")), ...args);
}

async function worksNotepad(dpi) {
  using folder = tempFolder();
  const paths = ["笔记 1.txt", "shot.png"].map((name) => windowsPath(folder.at(name)));
  await runScript({ folder, dpi }, async (agent, file, path) => {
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

async function worksTheForm(dpi) {
  using folder = tempFolder({ log: "" });
  buildForm(folder);
  await runScript(
    { folder, dpi },
    async (agent, program, log) => {
      const form = await agent.launch(program, [log]);
      await form.getByRole("button", { name: "Two" }).click();
      await form.getByRole("checkbox", { name: "Agree" }).check();
      await form.getByLabel("Colour").select("Green");
      await form.getByLabel("Fruit").select("Fruit 25");
      await form.getByLabel("Parts").select("Part 2");
      await form.getByRole("button", { name: "Ask" }).click();
      await form.getByRole("button", { name: "No" }).click();
      await form.close();
    },
    windowsPath(folder.at("classic.exe")),
    windowsPath(folder.at("log")),
  );
  assert.deepEqual(eventsIn(folder), [
    ["click", "Two"],
    ["Agree", true],
    ["Colour", "Green"],
    ["Fruit", 25],
    ["Parts", "Part 2"],
    ["answer", "No"],
  ]);
}

async function worksWinecfg(dpi) {
  using folder = tempFolder();
  await runScript({ folder, dpi }, async (agent) => {
    const settings = await agent.launch("winecfg");
    await settings.getByRole("tab", { name: "Graphics" }).click();
    await settings.getByRole("checkbox", { name: /^Automatically capture/ }).check();
    await settings.getByRole("slider").setValue(1);
    await settings.getByRole("button", { name: "OK" }).click();
    await settings.waitFor({ state: "hidden" });
  });
  const saved = (key) => succeeds(["reg", "query", `HKCU\\${key}`], { dpi });
  assert.match(await saved("Software\\Wine\\X11 Driver"), /GrabFullscreen\s+REG_SZ\s+Y/);
  assert.match(await saved("Control Panel\\Desktop"), /LogPixels\s+REG_DWORD\s+0x78/);
}

for (const dpi of [96, 192]) {
  wineTest(`doctor's click and key arrive at ${dpi} dpi`, async () => {
    assert.match(
      await agent({ dpi }, "doctor", "--input-test"),
      new RegExp(`1920×1080 from 0,0, ${dpi} dpi[^]*a click and a key arrived`),
    );
  });
  wineTest(
    `Notepad takes Chinese, is captured, and saves through its dialog at ${dpi} dpi`,
    () => worksNotepad(dpi),
  );
  wineTest(`drop-downs, lists and a dialog are worked at ${dpi} dpi`, () => worksTheForm(dpi));
  wineTest(`winecfg's tabs, check box and slider are worked at ${dpi} dpi`, () => worksWinecfg(dpi));
}
