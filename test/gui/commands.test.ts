import assert from "node:assert/strict";
import { fileURLToPath } from "node:url";
import { decodeImage } from "../../vision/image.ts";
import { runAgent, spawnAgent } from "../support/cli.ts";
import {
  command,
  endProcess,
  guiTest,
  onVirtualDesktop,
  openForm,
  trustingAgent,
} from "../support/desktop.ts";
import { tempFolder } from "../support/folder.ts";
import { processesWithVariable, readUntil, waitUntil } from "../support/processes.ts";
import { runScript } from "../support/script.ts";

onVirtualDesktop();

guiTest("the calculator's result is saved through the editor's dialog, and no process stays", async () => {
  using folder = tempFolder({ "结果 dir/.keep": "" });
  const out = folder.at("结果 dir");
  const script = fileURLToPath(new URL("../../examples/calculator-to-editor.ts", import.meta.url));
  const flags = [
    "--virtual",
    "--allow-app=gnome-calculator,mousepad",
    `--allow-read=${out}`,
    `--allow-write=${out}`,
  ];
  const { code, stdout, stderr } = await runAgent([...flags, script, out], { env: { MARK: folder.path } });
  assert.equal(code, 0, stderr);
  assert.equal(folder.read("结果 dir/result.txt"), "209236");
  assert.match(stdout, /209236/);
  assert.match(stderr, /\[ACTION\] click button "×".*via pointer/);
  assert.ok((await decodeImage(Deno.readFileSync(`${out}/editor.png`))).width > 300);
  assert.deepEqual(processesWithVariable(`MARK=${folder.path}`), []);
});

guiTest("a virtual desktop ends also when agent is killed", async () => {
  using folder = tempFolder({
    "main.ts": `await agent.launch("mousepad"); console.log("up"); await agent.sleep(600_000);`,
  });
  const child = spawnAgent(["--virtual", "--allow-app=mousepad", "main.ts"], {
    cwd: folder.path,
    env: { MARK: folder.path },
  });
  await readUntil(child.stdout, "up");
  assert.ok(processesWithVariable(`MARK=${folder.path}`).length > 4);
  child.kill("SIGKILL");
  await child.status;
  await waitUntil("end the desktop", () => processesWithVariable(`MARK=${folder.path}`).length === 0);
});

guiTest("windows, snapshot, screenshot, call and doctor show and work a program", async () => {
  await using form = await openForm("qt");
  using folder = tempFolder();
  const run = async (...args) => {
    const { code, stdout, stderr } = await runAgent(args, { cwd: folder.path });
    assert.equal(code, 0, stdout + stderr);
    return stdout;
  };
  assert.match(await run("windows"), /qt-form .*active +"Qt form"/);
  assert.match(
    await run("snapshot", "QT-Form"),
    /^- window "Qt form" \[active\]\n.*- button "Later" \[disabled\] \[ref=e\d+\]/s,
  );
  const [{ children, bounds }] = JSON.parse(await run("snapshot", "qt-form", "--json"));
  assert.deepEqual(
    children.find(({ name }) => name === "One").bounds,
    (await form.button("One").info()).bounds,
  );
  await run("screenshot", "qt-form", "-o", "a b.jpg");
  assert.equal((await decodeImage(Deno.readFileSync(folder.at("a b.jpg")))).width, bounds.width);
  await run(
    "call",
    "gui_fill",
    '{"app": "qt-form", "label": "Name", "value": "by call"}',
    "--allow-app=qt-form",
  );
  await form.endsWith("Name", "by call");
  await form.app.getByLabel("Code").focus();
  assert.match(
    await run("doctor", "--input-test"),
    /ok +input +a click and a key arrived.*textbox "Code:" in qt-form/s,
  );
  assert.equal(form.events().length, form.received("Name").length);
});

guiTest("a missed locator in a script shows its line and near names; a missing grant exits 3", async () => {
  await using _form = await openForm("gtk3");
  const code =
    `const app = agent.app("gtk3-form");\nawait app.getByRole("button", { name: "Onee" }).click();`;
  const missed = await runScript(code, { flags: ["--allow-app=gtk3-form", "--timeout=1500"] });
  assert.equal(missed.code, 1);
  assert.match(missed.stderr, /Nearest: button "One".*main\.ts:2.*name: "Onee"/s);
  const denied = await runScript(code);
  assert.deepEqual([denied.code, /--allow-app=gtk3-form/.test(denied.stderr)], [3, true]);
});

guiTest("a program that uses the library ends without closing it", async () => {
  await using form = await openForm("gtk3");
  const code = `import { createAgent } from ${JSON.stringify(import.meta.resolve("../../mod.ts"))};
    await createAgent({ permissions: { allow: { app: true } } }).app("gtk3-form").getByText("One").click();`;
  command("timeout", "60", Deno.execPath(), "eval", code);
  await form.gets("click", ["One"]);
});

guiTest("open starts a file's default program", async () => {
  using folder = tempFolder({
    "welcome.txt": "hello there",
    "data/applications/viewer.desktop":
      "[Desktop Entry]\nType=Application\nName=Viewer\nExec=mousepad --disable-server %f\n",
    "config/mimeapps.list": "[Default Applications]\ntext/plain=viewer.desktop\n",
  });
  const { code, stdout, stderr } = await runScript(
    `const editor = await agent.open(${JSON.stringify(folder.at("welcome.txt"))});
     await agent.expect(editor.getByRole("textbox")).toHaveText("hello there");
     console.log((await agent.windows())[0].pid);`,
    {
      flags: ["--allow-run=xdg-open", "--allow-app=mousepad", `--allow-read=${folder.path}`],
      env: { XDG_DATA_HOME: folder.at("data"), XDG_CONFIG_HOME: folder.at("config") },
    },
  );
  assert.equal(code, 0, stderr);
  await endProcess(Number(stdout));
});

guiTest("no display or no bus is a clear error, never an abort", async () => {
  await using _form = await openForm("gtk3");
  const { PATH, HOME, DISPLAY, XAUTHORITY, DENO_DIR = "" } = Deno.env.toObject();
  const bare = { PATH, HOME, ...DENO_DIR && { DENO_DIR } };
  const run = (args, env) => runAgent(args, { clearEnv: true, env: { ...bare, ...env } });

  const headless = await run(["windows"]);
  assert.deepEqual([headless.code, /DISPLAY is not set.*--virtual/.test(headless.stderr)], [1, true]);
  assert.match((await run(["doctor"])).stdout, /FAIL +display.*FAIL +accessibility bus.*at-spi2-core/s);

  // The display names its bus, and libatspi follows that.
  assert.match((await run(["snapshot", "gtk3-form"], { DISPLAY, XAUTHORITY })).stdout, /button "One"/);
  command("xprop", "-root", "-remove", "AT_SPI_BUS");
  const busless = await run(["snapshot", "gtk3-form"], { DISPLAY, XAUTHORITY });
  assert.match(busless.stdout, /Read by OCR. Cannot reach the accessibility bus[^]*"One"/);
  assert.match((await run(["windows"], { DISPLAY, XAUTHORITY })).stdout, /GTK 3 form/);
});

guiTest(
  "a launch that a running program takes over gives a notice, unless the run started that program",
  async () => {
    const notices = [];
    await using owner = trustingAgent({ onNotice: (line) => notices.push(["owner", line]) });
    await using other = trustingAgent({ onNotice: (line) => notices.push(["other", line]) });
    const editor = await owner.launch("mousepad");
    await owner.launch("mousepad");
    await other.launch("mousepad");
    await editor.kill();
    assert.equal(notices.length, 1);
    assert.match(notices[0].join(), /^other,"mousepad" was running already/);
  },
);
