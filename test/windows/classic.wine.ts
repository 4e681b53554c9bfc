/** Runs inside Windows or Wine, with the built form in AGENT_TEST_FORM. */
import assert from "node:assert/strict";
import { Deadline } from "../../core/deadline.ts";
import { descendants } from "../../core/element.ts";
import { NoAnswer } from "../../core/errors.ts";
import { centre } from "../../core/geometry.ts";
import { withKeysHeld } from "../../core/keys.ts";
import { NotYet, until } from "../../core/retry.ts";
import { LAYOUTS, WIN } from "../../ffi/windows/constants.ts";
import { windowsDriver } from "../../ffi/windows/driver.ts";
import { send } from "../../ffi/windows/input-events.ts";
import { Struct, wide } from "../../ffi/windows/memory.ts";
import { actionContract } from "../support/action-contract.ts";
import { driverContract } from "../support/contract.ts";
import { waitUntil } from "../support/processes.ts";
import { launchForm, UNDER_WINE } from "./classic-form.ts";

const FORM = Deno.env.get("AGENT_TEST_FORM");
const title = "Classic form";
const soon = () => new Deadline(20_000);
const test = (name, fn) => Deno.test({ name, fn, sanitizeOps: false, sanitizeResources: false });

const poll = (attempt) =>
  until(soon(), { goal: String(attempt) }, async () => await attempt() || new NotYet("not so"));

/** `start` gives the id of the form's process. */
async function open(start) {
  const driver = windowsDriver(Deno.env.toObject());
  const log = Deno.makeTempFileSync();
  const pid = await start(driver, log);
  const events = () => Deno.readTextFileSync(log).split("\n").slice(0, -1).map((line) => JSON.parse(line));
  const window = () =>
    poll(async () => (await driver.windows(soon())).find((one) => one.pid === pid && one.title === title));
  const find = (name) =>
    poll(async () =>
      descendants(await driver.tree(soon(), await window())).findLast((one) => one.name === name)
    );
  async function close() {
    if (pid !== Deno.pid && driver.isRunning(pid)) Deno.kill(pid, "SIGKILL");
    await driver.close();
  }
  await driver.changeWindow(soon(), (await window()).id, { kind: "activate" });
  await poll(async () => (await window()).active);
  return {
    driver,
    title,
    events,
    window,
    find,
    received: (event) => events().filter(([kind]) => kind === event).map(([, value]) => value),
    async click(name) {
      const [{ visible }] = await driver.inspect(soon(), [(await find(name)).id], { visible: true });
      const presses = [true, false].map((down) => ({ kind: "button", button: "left", down }));
      await driver.input(soon(), [{ kind: "move", ...centre(visible) }, ...presses], (await window()).id);
    },
    close,
    [Symbol.asyncDispose]: close,
  };
}

const options = () => ({ cwd: Deno.cwd(), env: Deno.env.toObject() });
const openForm = (args = []) =>
  open(async (driver, log) => (await driver.launch(`${FORM}.exe`, [log, ...args], options())).pid);

driverContract("Windows, classic controls", openForm);

actionContract("Windows, classic controls", async () => ({ ...await launchForm(`${FORM}.exe`), title }), {
  lacks: UNDER_WINE
    ? { menus: "Wine shows a menu to no other process, and the driver has a process of its own" }
    : {},
});

test("a context menu is chosen from, under Wine by OCR", async () => {
  await using form = await launchForm(`${FORM}.exe`);
  await form.app.getByRole("button", { name: "Two" }).click({ button: "right" });
  await form.app.menu("Paste");
  await waitUntil("choose the item", () => String(form.events().at(-1)) === "menu,Paste");
});

test("arguments arrive as they were given, and a missing program is named", async () => {
  const args = ["", "a b", 'say "hi"', "C:\\end \\", '\\"', "中文 & %PATH%"];
  await using form = await openForm(args);
  assert.deepEqual(form.received("argument"), args);
  const { names, launchers, pid, host } = await form.window();
  assert.deepEqual([names, launchers.slice(0, 2), host], [
    ["classic", "classic.exe"],
    [pid, Deno.pid],
    false,
  ]);
  await assert.rejects(form.driver.launch("no-such-thing", [], options()), /there is no such program/);
});

test("chords, the wheel, exact positions and covers", async () => {
  await using form = await openForm();
  const { driver, received } = form;
  const { id, bounds } = await form.window();
  const seen = [];
  driver.watchInput((input) => seen.push(input));
  const { width, height } = await driver.screen(soon());
  for (
    const point of [{ x: 0, y: 0 }, { x: width - 1, y: height - 1 }, { x: bounds.x + 3, y: bounds.y + 3 }]
  ) {
    await driver.input(soon(), [{ kind: "move", ...point }]);
    assert.deepEqual(await driver.pointer(soon()), point);
  }
  await assert.rejects(driver.input(soon(), [{ kind: "move", x: width + 50, y: 0 }]), /no screen is there/);
  await driver.input(soon(), [{ kind: "move", x: bounds.x + 3, y: bounds.y + 3 }, {
    kind: "wheel",
    dx: 0,
    dy: 2,
  }], id);
  await waitUntil("turn the wheel", () => received("wheel").reduce((sum, delta) => sum + delta, 0) === -240);
  await form.click("Name");
  for (const key of ["A", "?", "é", "😀"]) await driver.input(soon(), withKeysHeld([key]), id);
  await waitUntil("press characters", () => received("Name").at(-1) === "A?é😀");
  await driver.input(soon(), withKeysHeld(["Control", "k"]), id);
  await waitUntil("press the chord", () => received("chord").at(-1) === "K".charCodeAt(0));
  await assert.rejects(driver.input(soon(), withKeysHeld(["Control", "中"]), id), /layout lacks it/);
  await waitUntil("see the keys", () => seen.some(({ key }) => key === "k"));
  assert.deepEqual(seen.flatMap(({ text }) => text ?? []), ["A", "?"]);
  // After moves in quick succession, Wine reports the X server's late echo as a move of its own.
  assert.deepEqual(seen.filter(({ kind, person }) => person && kind !== "pointer"), []);
  assert.equal(await driver.findCover(soon(), (await form.find("Beneath")).id), 'button "Lid"');
  assert.equal(await driver.findCover(soon(), (await form.find("Agree")).id), undefined);
  assert.equal(await driver.perform(soon(), (await form.find("Later")).id, { kind: "click" }), false);
});

test("input that no run sent counts as a person's", async () => {
  await using form = await openForm();
  const seen = [];
  form.driver.watchInput((input) => seen.push(input));
  const key = (flags) =>
    new Struct(LAYOUTS.INPUT, { type: WIN.INPUT_KEYBOARD, "ki.wVk": WIN.VK_F1, "ki.dwFlags": flags });
  send([
    key(0),
    key(WIN.KEYEVENTF_KEYUP),
    new Struct(LAYOUTS.INPUT, { "mi.dx": 5, "mi.dwFlags": WIN.MOUSEEVENTF_MOVE }),
  ]);
  await waitUntil("see the input", () => seen.length >= 3);
  assert.deepEqual(seen.map(({ kind, key, down, person }) => [key ?? kind, down, person]), [
    ["F1", true, true],
    ["F1", false, true],
    ["pointer", undefined, true],
  ]);
});

test("the opener shows a file in its program, which then loses the foreground and gets no text", async () => {
  await using form = await openForm();
  const { driver } = form;
  await assert.rejects(driver.launch(driver.opener, [`${FORM}.EXE`], options()), /would run it/);
  const file = Deno.makeTempFileSync({ prefix: "a&b,c ", suffix: ".txt" });
  assert.equal(await (await driver.launch(driver.opener, [file], options())).ended, "");
  const shown = () =>
    driver.windows(soon()).then((all) => all.find(({ title }) => title.startsWith("a&b,c ")));
  const { id } = await poll(async () => (await shown())?.active && shown());
  await driver.changeWindow(soon(), (await form.window()).id, { kind: "activate" });
  await poll(async () => (await form.window()).active);
  assert.equal(await driver.type(soon(), "lost", id), 0);
  await driver.changeWindow(soon(), id, { kind: "close" });
  await poll(async () => !await shown());
});

test("a frozen program costs only the deadline, and is sent nothing", async () => {
  await using form = await openForm();
  const { driver } = form;
  const [window, freeze] = [await form.window(), await form.find("Freeze")];
  await assert.rejects(
    driver.perform(new Deadline(1000), freeze.id, { kind: "click" }),
    /Cannot confirm the action/,
  );
  assert.deepEqual(form.received("frozen"), [true]);
  assert.equal((await form.window()).id, window.id);
  await assert.rejects(driver.inspect(new Deadline(200), [freeze.id], { states: true }), NoAnswer);
  await assert.rejects(driver.type(new Deadline(200), "a", window.id), NoAnswer);
});

test("one run at a time has the input", async () => {
  const driver = windowsDriver({});
  const lock = new URL("../../ffi/windows/input-lock.ts", import.meta.url);
  const rivalGetsIt = () =>
    new Deno.Command(Deno.execPath(), {
      args: ["eval", `Deno.exit(+!(await import("${lock}")).acquireInputLock())`],
    }).outputSync().success;
  assert.ok(await driver.acquireInputLock(soon()) && !rivalGetsIt());
  await driver.releaseInputLock();
  assert.ok(rivalGetsIt() && await driver.acquireInputLock(soon()));
  await driver.close();
});

test("menus are read and chosen from, and a window closes", async () => {
  const { symbols } = Deno.dlopen(`${FORM}.dll`, {
    show_form: { parameters: ["buffer"], result: "void", nonblocking: true },
  });
  let shown;
  await using form = await open(async (driver, log) => {
    await driver.screen(soon());
    shown = symbols.show_form(wide(log));
    return Deno.pid;
  });
  await form.click("File");
  assert.ok(form.driver.inPopup((await form.find("New")).id) && await form.driver.inputGrabbed(soon()));
  await form.click("Recent");
  await form.click("报告 & notes");
  await waitUntil("choose the item", () => form.received("menu").at(-1) === "报告 & notes");
  await form.driver.changeWindow(soon(), (await form.window()).id, { kind: "close" });
  await shown;
});
