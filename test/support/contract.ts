/**
 * What every `Driver` must do. It imports no npm package, so that it runs wherever a driver does.
 *
 * `open()` gives `{ driver, title, events, close }`: a driver, and a fresh form whose window has that title.
 * `events()` is the form's own log of `[event, value]`. The form has, and logs:
 *
 * - buttons "One" and "Two", and a disabled one, "Later": `["click", name]`
 * - a field labelled "Name", at each change: `["Name", text]`; and a password field labelled "Password"
 * - a check box "Agree": `["Agree", true or false]`
 * - a slider "Volume" from 0 to 100: `["Volume", number]`
 * - a table "Parts" with the columns Part and Price, and the rows "Part 1" | "10" to "Part 3" | "30"
 * - a button "Ask", which opens a modal dialog "Question" with "Yes" and "No": `["answer", name]`
 * - a button "Crash", which ends the program
 *
 * `lacks` names the checks that a back end cannot pass, each with the reason.
 */
import assert from "node:assert/strict";
import { Deadline } from "../../core/deadline.ts";
import { descendants } from "../../core/element.ts";
import { centre, contains } from "../../core/geometry.ts";
import { NotYet, until } from "../../core/retry.ts";
import { plainName } from "../../core/target.ts";
import { contractOf } from "./run-contract.ts";

const soon = () => new Deadline(20_000);
const eventually = (goal, attempt) =>
  until(soon(), { goal }, async () => await attempt() || new NotYet("not so"));

function handsOn({ driver, title, events }) {
  const window = (wanted = title) =>
    eventually(
      `find ${wanted}`,
      async () => (await driver.windows(soon())).find((one) => one.title === wanted),
    );
  const element = (role, name, within) =>
    eventually(`find ${role} ${name}`, async () => {
      const tree = await driver.tree(soon(), await window(within));
      return !("noTree" in tree) &&
        descendants(tree).find((one) => one.role === role && plainName(one.name) === plainName(name));
    });
  const details = async ({ id }, wanted) => (await driver.inspect(soon(), [id], wanted))[0];
  const logged = (event) => events().filter(([kind]) => kind === event).map(([, value]) => value);
  async function activate() {
    await driver.changeWindow(soon(), (await window()).id, { kind: "activate" });
    return await eventually("activate", async () => (await window()).active && window());
  }
  async function click(target) {
    const { id } = await activate();
    const point = centre((await details(target, { visible: true })).visible);
    assert.equal(await driver.windowAt(soon(), point), id);
    const press = (down) => ({ kind: "button", button: "left", down });
    await driver.input(soon(), [{ kind: "move", ...point }, press(true), press(false)], id);
    return point;
  }
  const got = (event, value) => eventually(`receive ${event} ${value}`, () => logged(event).at(-1) === value);
  return { driver, window, element, details, logged, activate, click, got };
}

const CHECKS = {
  async windows({ driver, window, activate }) {
    const { id, pid, names, bounds, outer, kind, minimized } = await activate();
    assert.deepEqual([kind, minimized, driver.isRunning(pid)], ["window", false, true]);
    assert.ok(names[0] && contains(outer, bounds) && contains(await driver.screen(soon()), centre(bounds)));
    await driver.changeWindow(soon(), id, { kind: "move", x: 60, y: 70 });
    await eventually(
      "move",
      async () => (await window()).bounds.x === 60 && (await window()).bounds.y === 70,
    );
    const size = { width: bounds.width + 40, height: bounds.height + 20 };
    await driver.changeWindow(soon(), id, { kind: "resize", ...size });
    await eventually("resize", async () => (await window()).bounds.width === size.width);
    assert.equal((await window()).bounds.height, size.height);
  },

  async "window states"({ driver, window, activate }) {
    const { id, bounds } = await activate();
    const change = async (kind, isDone) => {
      await driver.changeWindow(soon(), id, { kind });
      await eventually(kind, async () => isDone(await window()));
    };
    await change("maximize", (now) => now.maximized && now.bounds.width > bounds.width);
    await change("restore", (now) => !now.maximized && now.bounds.width === bounds.width);
    await change("minimize", (now) => now.minimized);
    await change("activate", (now) => !now.minimized && now.active);
  },

  async elements({ driver, window, element, details }) {
    const one = await element("button", "One");
    assert.equal((await element("button", "One")).id, one.id);
    assert.notEqual((await element("button", "Two")).id, one.id);
    assert.ok(!one.states.includes("disabled") && !driver.inPopup(one.id));
    assert.ok((await element("button", "Later")).states.includes("disabled"));
    assert.ok((await element("textbox", "Password")).states.includes("password"));
    assert.ok(contains((await window()).bounds, centre((await details(one, { bounds: true })).bounds)));
    assert.equal(await driver.findCover(soon(), one.id), undefined);
  },

  async actions({ driver, element, details, logged, got }) {
    const [two, agree, name] = [
      await element("button", "Two"),
      await element("checkbox", "Agree"),
      await element("textbox", "Name"),
    ];
    assert.ok((await details(two, { actions: true })).actions.includes("click"));
    assert.ok(await driver.perform(soon(), two.id, { kind: "click" }));
    assert.ok(await driver.perform(soon(), agree.id, { kind: "click" }));
    await got("Agree", true);
    assert.deepEqual(logged("click"), ["Two"]);
    assert.ok((await details(agree, { states: true })).states.includes("checked"));
    assert.ok(await driver.perform(soon(), name.id, { kind: "setText", text: "李雷 😀" }));
    await got("Name", "李雷 😀");
    assert.equal((await details(name, { value: 100 })).value, "李雷 😀");
    assert.equal((await details(name, { value: 1 })).valueCut, true);
  },

  async "text selection"({ driver, element, details, activate }) {
    await activate();
    const name = await element("textbox", "Name");
    const selects = async (action, expected) => {
      assert.ok(await driver.perform(soon(), name.id, action));
      await eventually(
        `select "${expected}"`,
        async () => (await details(name, { selectedText: true })).selectedText === expected,
      );
    };
    assert.ok(await driver.perform(soon(), name.id, { kind: "focus" }));
    assert.ok(await driver.perform(soon(), name.id, { kind: "setText", text: "😀 one 李 One one" }));
    const { actions } = await details(name, { actions: true });
    // A driver need not offer `selectAll`: without it, `fill` presses the shortcut.
    assert.ok(actions.includes("selectText"));
    await selects({ kind: "selectText", phrase: "李 One", occurrence: 0 }, "李 One");
    await selects({ kind: "selectText", phrase: "one", occurrence: 1 }, "one");
    assert.equal(
      await driver.perform(soon(), name.id, { kind: "selectText", phrase: "one", occurrence: 2 }),
      false,
    );
    await selects({ kind: "selectAll" }, "😀 one 李 One one");
    await selects({ kind: "caretToEnd" }, "");
  },

  async ranges({ driver, element, details, got }) {
    const volume = await element("slider", "Volume");
    assert.ok(await driver.perform(soon(), volume.id, { kind: "setNumber", value: 42 }));
    await got("Volume", 42);
    assert.deepEqual((await details(volume, { value: 100 })).range, { min: 0, max: 100, now: 42 });
  },

  async tables({ driver, element }) {
    const table = await driver.table(soon(), (await element("table", "Parts")).id, { from: 1, count: 5 });
    assert.deepEqual(table, {
      headers: ["Part", "Price"],
      rows: [["Part 2", "20"], ["Part 3", "30"]],
      total: 3,
    });
  },

  async cells({ element }) {
    assert.deepEqual((await element("cell", "20")).position, { row: 1, column: 1 });
  },

  async pointer({ driver, element, click, got }) {
    const point = await click(await element("button", "One"));
    await got("click", "One");
    assert.deepEqual(await driver.pointer(soon()), point);
  },

  async keys({ driver, window, element, details, click, got }) {
    const name = await element("textbox", "Name");
    await driver.perform(soon(), name.id, { kind: "setText", text: "" });
    await click(name);
    await eventually("focus", async () => (await details(name, { states: true })).states.includes("focused"));
    const { id } = await window();
    for (let rest = "aB 你好!"; rest;) {
      const sent = await driver.type(soon(), rest, id);
      assert.ok(sent > 0);
      rest = rest.slice(sent);
    }
    const key = (key, down) => ({ kind: "key", key, down });
    await driver.input(soon(), [key("Backspace", true), key("Backspace", false), key("Shift", true)], id);
    await driver.release();
    await driver.input(soon(), [key("c", true), key("c", false)], id);
    await got("Name", "aB 你好c");
  },

  async watching({ driver, element, click }) {
    const seen = [];
    driver.watchInput((input) => seen.push(input));
    const point = await click(await element("textbox", "Name"));
    await driver.input(soon(), [true, false].map((down) => ({ kind: "key", key: "a", down })));
    const key = await eventually("see the key", () => seen.find(({ kind, down }) => kind === "key" && down));
    assert.deepEqual([key.key, key.text, key.person], ["a", "a", false]);
    const { button, x, y } = seen.find(({ kind, down }) => kind === "button" && down);
    assert.deepEqual({ button, x, y }, { button: "left", ...point });
  },

  async dialogs({ driver, window, element, got }) {
    assert.ok(await driver.perform(soon(), (await element("button", "Ask")).id, { kind: "click" }));
    const { kind, modal, owner } = await window("Question");
    assert.deepEqual([kind, modal, owner], ["dialog", true, (await window()).id]);
    await driver.perform(soon(), (await element("button", "Yes", "Question")).id, { kind: "click" });
    await got("answer", "Yes");
  },

  async "typing behind a dialog"({ driver, window, element, logged, click, got }) {
    await click(await element("button", "Ask"));
    await eventually("see the dialog in front", async () => (await window("Question")).active);
    const before = logged("Name");
    assert.equal(await driver.type(soon(), "lost", (await window()).id), 0);
    await driver.perform(soon(), (await element("button", "No", "Question")).id, { kind: "click" });
    await got("answer", "No");
    assert.deepEqual(logged("Name"), before);
  },

  async capture({ driver, activate }) {
    const { bounds } = await activate();
    await eventually("see the form drawn", async () => {
      const { width, height, data } = await driver.capture(soon(), bounds);
      assert.deepEqual([width, height, data.length, data[3]], [
        bounds.width,
        bounds.height,
        width * height * 4,
        255,
      ]);
      return new Set(new Uint32Array(data.slice().buffer)).size > 2;
    });
  },

  async clipboard({ driver }) {
    await driver.writeClipboard(soon(), "你好\nworld 😀");
    assert.equal(await driver.readClipboard(soon()), "你好\nworld 😀");
  },

  async turns({ driver }) {
    for (const _ of [1, 2]) {
      assert.ok(await driver.acquireInputLock(soon()));
      await driver.releaseInputLock();
    }
  },

  async "a program that has gone"({ driver, window, element, click }) {
    const [{ id, pid }, one] = [await window(), await element("button", "One")];
    await click(await element("button", "Crash"));
    await eventually(
      "see it go",
      async () => !driver.isRunning(pid) && (await driver.windows(soon())).every((other) => other.id !== id),
    );
    const orGone = (error) => void assert.equal(error.code, "gone", error.stack);
    assert.ok(!(await driver.inspect(soon(), [one.id], { states: true }).catch(orGone))?.[0]);
    assert.ok(!await driver.perform(soon(), one.id, { kind: "click" }).catch(orGone));
  },
};

export const driverContract = contractOf("driver", CHECKS, handsOn);
