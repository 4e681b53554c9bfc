/** Run under Wine by uia.test.ts: works the stand-ins of AGENT_TEST_SHELL for parts of Windows 11. */
import { heldObjects, journal } from "./swap.ts";
import assert from "node:assert/strict";
import { Deadline } from "../../core/deadline.ts";
import { NotYet, until } from "../../core/retry.ts";
import { windowsDriver } from "../../ffi/windows/driver.ts";
import { OwnWindow } from "../../ffi/windows/messages.ts";
import { idOf } from "../../ffi/windows/windows.ts";
import { createAgent } from "../../mod.ts";
import { tempFolder } from "../support/folder.ts";
import { PATIENCE_MS, waitUntil } from "../support/processes.ts";

const FORM = Deno.env.get("AGENT_TEST_FORM");
const soon = () => new Deadline(PATIENCE_MS);
const poll = (attempt) =>
  until(soon(), { goal: String(attempt) }, async () => await attempt() || new NotYet("not so"));

function test(name, fn) {
  Deno.test({ name, sanitizeOps: false, sanitizeResources: false }, async () => {
    await using held = new AsyncDisposableStack();
    const folder = held.use(tempFolder({ log: "" }));
    const driver = held.adopt(windowsDriver({}), (opened) => opened.close());
    const end = async (pid) => {
      if (driver.isRunning(pid)) Deno.kill(pid, "SIGKILL");
      await waitUntil(
        "end the program",
        async () => (await driver.windows(soon())).every((one) => one.pid !== pid),
      );
    };
    /** Returns the path of a copy of the stand-in that has this program's name. */
    function copyAs(program) {
      Deno.copyFileSync(Deno.env.get("AGENT_TEST_SHELL"), folder.at(`${program}.exe`));
      return folder.at(`${program}.exe`);
    }
    const launch = async (path, args) =>
      held.adopt((await driver.launch(path, args, { cwd: Deno.cwd(), env: Deno.env.toObject() })).pid, end);
    await fn({
      driver,
      folder,
      copyAs,
      launch,
      start: (program, part) => launch(copyAs(program), [part, folder.at("log")]),
      agentFor: (allow) => held.use(createAgent({ permissions: { allow }, timeout: PATIENCE_MS, yes: true })),
      window: (title) => poll(async () => (await driver.windows(soon())).find((one) => one.title === title)),
      logged: (event) =>
        folder.read("log").split("\n").slice(0, -1).map((line) => JSON.parse(line))
          .filter(([kind]) => kind === event).map(([, value]) => value),
    });
  });
}

test("the new Notepad gets each character in its own time", async ({ driver, start, window, logged }) => {
  await start("Notepad", "notepad");
  const { id } = await poll(async () => (await window("Notepad 11")).active && window("Notepad 11"));
  const text = "Hello World! here is 😀 text";
  for (let rest = text; rest;) rest = rest.slice(await driver.type(soon(), rest, id));
  await waitUntil("type it all", () => logged("text").at(-1)?.length === text.length);
  assert.equal(logged("text").at(-1), text);
});

test("a notification is on top, in no picture, and gets no click", async (hands) => {
  const { driver, start, launch, window, agentFor, logged } = hands;
  await launch(FORM, []);
  const { bounds } = await window("Modern form");
  await start("ShellExperienceHost", "flyout");
  const flyout = await window("New notification");
  assert.deepEqual([(await driver.windows(soon()))[0].id, flyout.kind], [flyout.id, "panel"]);
  const agent = agentFor({ app: ["modern"] });
  const point = { x: flyout.bounds.x + 50, y: flyout.bounds.y + 30 };
  await waitUntil(
    "draw the flyout",
    async () => (await driver.capture(soon(), { ...point, width: 1, height: 1 })).data[0] === 0,
  );
  const { bytes, masked } = await agent.app("modern").screenshot();
  const { default: sharp } = await import("sharp");
  const spot = { left: point.x - bounds.x, top: point.y - bounds.y, width: 1, height: 1 };
  assert.deepEqual([masked, (await sharp(bytes).extract(spot).raw().toBuffer())[0]], [true, 0x80]);
  await assert.rejects(agentFor({ app: ["modern"], screen: true }).mouse.click(point.x, point.y), {
    code: "denied",
    message: /ShellExperienceHost/,
  });
  assert.deepEqual(logged("click"), []);
});

test("a covered window is captured by itself, and a blank picture is not passed on", async (hands) => {
  const { driver, start, launch, window } = hands;
  await driver.screen(soon());
  // Wine draws a window into a picture only for the window's own process.
  using own = new OwnWindow({ x: 310, y: 260, size: 40 });
  using timers = new DisposableStack();
  timers.adopt(setInterval(() => own.pump(() => {}), 5), clearInterval);
  await start("ShellExperienceHost", "flyout");
  const { id } = await window("New notification");
  await waitUntil("cover the window", async () => await driver.windowAt(soon(), { x: 330, y: 280 }) === id);
  const { width, height, data } = await driver.captureWindow(soon(), idOf(own.hwnd));
  assert.deepEqual([width, height], [40, 40]);
  assert.ok(data[4 * (20 * 40 + 20)] > 0x80, "the button's face is light, and its cover is black");
  await launch(FORM, []);
  assert.equal(await driver.captureWindow(soon(), (await window("Modern form")).id), undefined);
});

test("the task bar and its hidden icons are launched and worked by name, and never closed", async (hands) => {
  const { folder, copyAs, start, window, agentFor, logged } = hands;
  const program = copyAs("taskbar");
  const shell = await agentFor({ app: [program] }).launch(program, ["taskbar", folder.at("log")]);
  try {
    await shell.window("Taskbar").getByRole("button", { name: "Volume" }).click();
    await shell.window("Hidden icons").getByRole("button", { name: "Backup" }).click();
    await waitUntil("click both icons", () => logged("click").join() === "icon,icon");
    await assert.rejects(shell.window("Taskbar").close(), /part of the desktop/);
    await start("Notepad", "notepad");
    await waitUntil("give the keyboard to another program", async () => (await window("Notepad 11")).active);
    await shell.window("Taskbar").press("k");
    await waitUntil("press the key", () => logged("key").join() === "k");
    assert.deepEqual([logged("close"), logged("text")], [[], []]);
  } finally {
    await shell.kill();
  }
});

test("the menu of a program that has only a tray icon is reached by the program's name", async ({ start, agentFor, logged }) => {
  await start("backup", "tray-menu");
  await agentFor({ app: ["backup"] }).app("backup").press("q");
  await waitUntil("choose the item", () => logged("menu").join() === "Quit");
});

test("a console program is launched into Windows Terminal, and gets no other window of it", async (hands) => {
  const { driver, folder, start, copyAs, window, agentFor, logged } = hands;
  const terminal = await start("WindowsTerminal", "terminal");
  await window("The user's shell");
  const program = copyAs("prompt");
  const agent = agentFor({ app: [program] });
  const app = await agent.launch(program, ["console", folder.at("log")]);
  try {
    await app.type("d");
    await waitUntil("type the key", () => logged("key").join() === "d");
    assert.deepEqual((await agent.windows()).map(({ title }) => title), ["Command Prompt"]);
  } finally {
    await app.kill();
  }
  assert.ok(driver.isRunning(terminal));
});

test("a Store app is launched by its name or its id", async ({ driver, agentFor, window }) => {
  const [name, id] = ["wecker & uhr", "Test.Clock_8wekyb3d8bbwe!App"];
  const logged = (event) => journal().filter(([kind]) => kind === event).map(([, value]) => value);
  const first = agentFor({ app: [name, "Twin", "Desktop Program", "No.Such_1!App"] });
  const app = await first.launch(name, ["two words"]);
  await app.getByRole("button", { name: "One" }).click();
  await waitUntil("click the button", () => logged("click").join() === "One");

  const again = await agentFor({ app: [id] }).launch(id);
  await again.getByRole("button", { name: "Two" }).click();
  await assert.rejects(again.kill(), /this run did not launch it/);
  assert.ok(driver.isRunning((await window("Modern form")).pid));
  await app.kill();
  assert.deepEqual(logged("activated"), ['"two words"', ""]);

  await assert.rejects(first.launch("Twin"), /First\.Twin_8wekyb3d8bbwe!App.*Second\.Twin/s);
  for (const missing of ["Desktop Program", "No.Such_1!App"]) {
    await assert.rejects(first.launch(missing), /no such program/);
  }
  assert.deepEqual([heldObjects(), logged("fault")], [0, []]);
});

test("a page of Settings is opened, and no other scheme", async ({ folder, copyAs, agentFor, window, driver }) => {
  const handler = `${copyAs("SystemSettings")} notepad "${folder.at("log")}" "%1"`;
  for (const values of [["", "/v", "URL Protocol"], ["\\shell\\open\\command", "/ve", "/d", handler]]) {
    const args = ["add", `HKCR\\ms-settings${values[0]}`, ...values.slice(1), "/f"];
    assert.ok(new Deno.Command("reg", { args }).outputSync().success);
  }
  await assert.rejects(agentFor({ app: ["SystemSettings"] }).open("ms-settings:display"), { code: "denied" });
  const agent = agentFor({ app: ["start", "SystemSettings"] });
  await assert.rejects(agent.open("ms-msdt:/id"), { code: "usage" });
  await (await agent.open("ms-settings:display")).waitFor();
  const { pid, names } = await window("Notepad 11");
  Deno.kill(pid, "SIGKILL");
  await waitUntil("end the program", () => !driver.isRunning(pid));
  assert.equal(names[0], "SystemSettings");
});
