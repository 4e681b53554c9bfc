import assert from "node:assert/strict";
import * as fc from "fast-check";
import { Deadline } from "../../core/deadline.ts";
import { NoAnswer } from "../../core/errors.ts";
import { centre, contains } from "../../core/geometry.ts";
import { withKeysHeld } from "../../core/keys.ts";
import { macosDriver } from "../../ffi/macos/driver.ts";
import { Pool } from "../../ffi/macos/pool.ts";
import { Screen } from "../../ffi/macos/screen.ts";
import { cf, services } from "../../ffi/macos/symbols.ts";
import { tempFolder } from "../support/folder.ts";
import { waitUntil } from "../support/processes.ts";
import { openDouble } from "./double.ts";
import { macTest, openAgent, soon, UNSANITIZED } from "./harness.ts";

const press = (down, button = "left") => ({ kind: "button", button, down });

Deno.test("macOS double: a planted leak and over-release are caught", UNSANITIZED, async () => {
  const leaky = openDouble();
  services().AXUIElementCreateSystemWide();
  await assert.rejects(leaky.close(), /objects leaked/);
  const hasty = openDouble();
  {
    using pool = new Pool();
    cf().CFRelease(pool.number(1));
  }
  await assert.rejects(hasty.close(), /released twice/);
});

Deno.test("macOS: on any displays, a pixel of a rectangle is a point of its frame, and comes back the same", () => {
  const [place, size] = [fc.integer({ min: -8000, max: 8000 }), fc.integer({ min: 1, max: 4000 })];
  const frames = fc.record({ x: place, y: place, width: size, height: size });
  const displays = fc.array(fc.record({ frame: frames, scale: fc.constantFrom(1, 2, 3) }), {
    minLength: 1,
    maxLength: 4,
  });
  fc.assert(
    fc.property(displays, (all) => {
      const screen = new Screen(all);
      for (const { frame, scale } of all) {
        const rect = screen.toPixelRect(frame);
        assert.ok(rect.width >= frame.width * scale);
        for (
          const { x, y } of [rect, centre(rect), { x: rect.x + rect.width - 1, y: rect.y + rect.height - 1 }]
        ) {
          assert.ok(contains(frame, screen.toPoint({ x, y })) && contains(screen.bounds, { x, y }));
          assert.deepEqual(screen.toPixel(screen.toPoint({ x, y })), { x, y });
        }
        assert.ok(!contains(frame, screen.toPoint({ x: rect.x - 1, y: rect.y })));
      }
    }),
    { seed: 7 },
  );
});

macTest(
  "the real tools work the form through the driver's two processes",
  async ({ logged, opened, env }) => {
    {
      await using run = openAgent({ env });
      const app = await run.agent.launch("Test Form");
      await app.getByRole("button", { name: "One" }).click();
      await app.getByLabel("Name").fill("李雷");
      await app.getByLabel("Name").type(" Ok");
      await app.menu("File", "Save");
      await app.menu("File", "Export", "PDF");
      await app.getByLabel("Colour").select("Blue");
      await app.getByRole("button", { name: "Two" }).click({ button: "right" });
      await app.menu("Paste");
      await app.getByRole("button", { name: "Ask" }).click();
      await assert.rejects(
        app.getByRole("button", { name: "One" }).click({ timeout: 1500 }),
        /"Question" is in the way/,
      );
      await app.getByRole("button", { name: "No" }).click();
    }
    assert.deepEqual(opened(), ["-a", "Test Form"]);
    assert.deepEqual([logged("click"), logged("Name").at(-1)], [["One"], "李雷 Ok"]);
    assert.deepEqual(logged("menu"), ["Save", "PDF", "Blue", "Paste"]);
    assert.deepEqual([logged("asked"), logged("answer")], [[true], ["No"]]);
    assert.deepEqual(logged("left"), [0, 0], "each process ends without an object");
  },
  { running: false },
);

macTest(
  "windows have names and a host, and the Dock takes clicks only where it draws",
  async ({ driver, window, set }) => {
    assert.deepEqual(await driver.screen(soon()), { x: -2048, y: -400, width: 4928, height: 2200 });
    const [bar, dock, form, terminal] = await driver.windows(soon());
    assert.deepEqual(form.names, ["Test Form", "form", "org.example.form", "Test Form.app"]);
    assert.deepEqual([form.host, terminal.host, terminal.active, dock.kind], [false, true, true, "panel"]);
    assert.deepEqual(dock.bounds, { x: 1000, y: 1680, width: 1200, height: 112 });
    assert.match((await driver.tree(soon(), terminal)).noTree, /does not describe/);
    assert.equal(await driver.windowAt(soon(), { x: 2000, y: 1200 }), terminal.id);
    assert.equal(await driver.windowAt(soon(), { x: 2000, y: 1700 }), dock.id);
    set("minimized");
    assert.ok((await window()).minimized);
    await driver.changeWindow(soon(), form.id, { kind: "activate" });
    assert.deepEqual([(await window()).minimized, (await window()).active], [false, true]);
    assert.equal(await driver.windowAt(soon(), { x: 120, y: 20 }), form.id);
    assert.equal(await driver.windowAt(soon(), { x: 40, y: 20 }), bar.id, "Apple's menu is not the app's");
    await driver.changeWindow(soon(), form.id, { kind: "close" });
    assert.equal(await window(), undefined);
  },
);

macTest(
  "the tree pages long tables, and leaves out closed menus and Apple's",
  async ({ driver, all, element, set }) => {
    set("asleep");
    assert.deepEqual((await all()).filter(({ role }) => role === "menuitem").map(({ name }) => name), [
      "File",
    ]);
    const log = await element("table", "Log");
    assert.deepEqual([log.page, log.children[0].name], [{ from: 10, count: 5, total: 300 }, "Line 10"]);
    assert.deepEqual((await driver.table(soon(), log.id, { from: 299, count: 9 })).rows, [["Line 299"]]);
    assert.deepEqual((await driver.table(soon(), log.id, { from: 400, count: 9 })).rows, []);
  },
);

macTest(
  "a reused row, a covered button and an id of another driver are noticed",
  async ({ driver, env, window, element, set }) => {
    const row = await element("row", "Part 1 10");
    set("recycle");
    assert.deepEqual(await driver.inspect(soon(), [row.id], { states: true }), [undefined]);
    const one = await element("button", "One");
    set("covered");
    assert.match(await driver.findCover(soon(), one.id), /Banner/);
    assert.equal(
      await driver.perform(soon(), (await element("button", "Later")).id, { kind: "click" }),
      false,
    );
    const restarted = macosDriver(env);
    await restarted.tree(soon(), await window());
    await assert.rejects(restarted.perform(soon(), one.id, { kind: "click" }), { code: "gone" });
    await restarted.close();
  },
);

macTest(
  "a program that stops is not waited for, and a press without an answer is no success",
  async ({ driver, window, element, set, logged }) => {
    const [form, one] = [await window(), await element("button", "One")];
    set("freezes");
    await assert.rejects(
      driver.perform(new Deadline(500), one.id, { kind: "click" }),
      /Look before you repeat it/,
    );
    assert.deepEqual(logged("click"), ["One"]);
    await assert.rejects(driver.tree(new Deadline(50), form), NoAnswer);
    await assert.rejects(driver.inspect(new Deadline(50), [one.id], { states: true }), NoAnswer);
    assert.equal((await window()).id, form.id);
  },
);

macTest("a change ends the wait for it", async ({ driver, window, element }) => {
  const [{ pid }, agree, deadline] = [await window(), await element("checkbox", "Agree"), soon()];
  const waiting = driver.waitForChange(deadline, [pid]);
  await driver.perform(soon(), agree.id, { kind: "click" });
  await waiting;
  assert.ok(deadline.remaining() > 0);
});

macTest(
  "a missing permission is an error with the steps, and its pane opens",
  async ({ driver, window, set, opened }) => {
    const form = await window();
    const denied = (right) => ({ code: "denied", message: new RegExp(`Privacy & Security > ${right},`) });
    const failing = async (options) =>
      (await driver.diagnose(soon(), options)).filter(({ ok }) => !ok).map(({ subject }) => subject);
    assert.deepEqual(await failing({ inputTest: true }), []);
    set("unrecorded");
    await assert.rejects(driver.capture(soon(), form.bounds), denied("Screen Recording"));
    assert.deepEqual(await failing({ openSettings: true }), ["Screen Recording permission"]);
    assert.match(opened()[0], /\?Privacy_ScreenCapture$/);
    set("untapped");
    driver.watchInput(() => {});
    await assert.rejects(driver.input(soon(), withKeysHeld(["a"])), denied("Input Monitoring"));
    set("untrusted");
    await assert.rejects(driver.tree(soon(), form), denied("Accessibility"));
    await assert.rejects(driver.windows(soon()), denied("Accessibility"));
    await assert.rejects(driver.input(soon(), withKeysHeld(["a"])), denied("Accessibility"));
  },
);

macTest(
  "double clicks count, drags drag, and shortcuts follow the layout",
  async ({ driver, set, logged }) => {
    const move = { kind: "move", x: 900, y: 900 };
    await driver.input(soon(), [move, press(true), press(false), press(true), press(false)]);
    await driver.input(soon(), [press(true), move, { kind: "wheel", dx: 1, dy: -2 }]);
    await driver.release();
    assert.deepEqual(logged("mouse"), [[5, 0], [1, 1], [2, 1], [1, 2], [2, 2], [1, 1], [6, 0], [2, 1]]);
    assert.deepEqual(logged("wheel"), [[6, -3]]);
    await assert.rejects(driver.input(soon(), [{ kind: "move", x: 100, y: -100 }]), /no display is there/);
    set("front");
    set("french");
    await driver.input(soon(), [...withKeysHeld(["Meta", "a"]), ...withKeysHeld(["Meta", "Shift", "z"])]);
    await assert.rejects(driver.input(soon(), withKeysHeld(["Meta", "你"])), /no such key/);
    await driver.input(soon(), withKeysHeld(["q"]));
    assert.deepEqual(logged("shortcut"), ["a", "Shift+z"]);
  },
);

macTest(
  "nothing is typed into another window, and one run has the input",
  async ({ driver, env, window }) => {
    assert.equal(await driver.type(soon(), "secret", (await window()).id), 0);
    const other = macosDriver(env);
    assert.ok(await driver.acquireInputLock(soon()));
    await driver.input(soon(), [press(true)]);
    await driver.releaseInputLock();
    assert.equal(await other.acquireInputLock(soon()), false);
    await driver.release();
    await driver.releaseInputLock();
    assert.ok(await other.acquireInputLock(soon()));
    await other.close();
  },
);

macTest(
  "a person's key is seen, also after the system switched the tap off",
  async ({ driver, window, set }) => {
    const seen = [];
    driver.watchInput((input) => seen.push(input));
    await window();
    set("tapOff");
    set("personKey", 12);
    await waitUntil("see the key", () => seen.length > 0);
    assert.deepEqual(seen, [{ kind: "key", key: "q", code: 12, down: true, person: true, text: "q" }]);
  },
);

macTest("a picture across two displays has each pixel in its place", async ({ driver }) => {
  const area = { x: -5, y: -3, width: 12, height: 8 };
  const { data } = await driver.capture(soon(), area);
  for (let at = 0; at < area.width * area.height; at++) {
    const [x, y] = [area.x + at % area.width, area.y + Math.floor(at / area.width)];
    const expected = x >= 0 && y < 0 ? [0, 0, 0] : [x >> 1 & 255, y >> 1 & 255, x < 0 ? 1 : 2];
    assert.deepEqual([...data.subarray(at * 4, at * 4 + 4)], [...expected, 255]);
  }
});

macTest(
  "an app starts by name, bundle id or path, and a command directly",
  async ({ driver, env, opened }) => {
    using folder = tempFolder({ "笔记 1.txt": "" });
    const launch = async (command, ...args) => {
      let how;
      (await driver.launch(command, args, { cwd: folder.path, env })).ended.then((ended) => how = ended);
      await waitUntil("see it end", () => how !== undefined);
      return how || opened();
    };
    assert.deepEqual(await launch("org.example.form", "笔记 1.txt"), [
      "-b",
      "org.example.form",
      folder.at("笔记 1.txt"),
    ]);
    assert.deepEqual(await launch("/Applications/A.app", "-x"), [
      "-n",
      "-a",
      "/Applications/A.app",
      "--args",
      "-x",
    ]);
    assert.match(await launch("Nothing"), /no such app/);
    assert.equal(await launch("sh", "-c", "exit 3"), "with status 3");
    await assert.rejects(launch("./missing"), /no such program/);
  },
);
