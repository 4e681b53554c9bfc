// What the system, and other programs on it, do to the driver.
import assert from "node:assert/strict";
import { centre } from "../../core/geometry.ts";
import { withKeysHeld } from "../../core/keys.ts";
import { waitUntil } from "../support/processes.ts";
import { macTest, soon } from "./harness.ts";

/** Gives the field "Name" the keys, and returns a function that types into it. */
async function focusName({ driver, window, element, set }) {
  set("front");
  await driver.perform(soon(), (await element("textbox", "Name")).id, { kind: "focus" });
  const { id } = await window();
  return (text) => driver.type(soon(), text, id);
}

const findingsOf = async (driver, options = {}) =>
  Object.fromEntries((await driver.diagnose(soon(), options)).map((finding) => [finding.subject, finding]));

macTest("an overlay covers a window only if it takes clicks", async ({ driver, window, set }) => {
  const { id, bounds } = await window();
  set("overlay", 1);
  assert.equal(await driver.windowAt(soon(), centre(bounds)), id);
  set("overlay", 2);
  const cover = await driver.windowAt(soon(), centre(bounds));
  assert.equal((await driver.windows(soon())).find(({ id }) => id === cover).names[0], "Overlay");
});

macTest(
  "a window is captured alone, at the scale of its bounds",
  async ({ driver, window, element, set }) => {
    const { id, bounds } = await window();
    set("overlay", 2);
    const { width, height, data } = await driver.captureWindow(soon(), id);
    assert.deepEqual([width, height], [bounds.width, bounds.height]);
    const at = (41 * width + 21) * 4;
    assert.deepEqual([...data.subarray(at, at + 4)], [10, 20, 1, 255]);
    // The picture of a sheet shows its whole window, so it does not fit the sheet's bounds.
    await driver.perform(soon(), (await element("button", "Ask")).id, { kind: "click" });
    const sheet = (await driver.windows(soon())).find(({ title }) => title === "Question");
    assert.equal(await driver.captureWindow(soon(), sheet.id), undefined);
    set("minimized");
    assert.equal(await driver.captureWindow(soon(), id), undefined);
  },
);

for (const [kind, how] of [[1, "fails"], [2, "stays silent"]]) {
  macTest(
    `without Input Monitoring nothing is worked, where a tap of keys ${how}`,
    async ({ driver, set, logged }) => {
      set("untapped", kind);
      driver.watchInput(() => {});
      for (const _ of [1, 2]) {
        await assert.rejects(driver.windows(soon()), { code: "denied", found: /Input Monitoring/ });
      }
      assert.deepEqual(logged("prompt"), ["Input Monitoring"]);
      const findings = await findingsOf(driver, { inputTest: true });
      assert.deepEqual([findings["Input Monitoring permission"].ok, findings.input.ok], [false, false]);
    },
  );
}

macTest(
  "keys that arrive count for more than the system's word that they may not",
  async ({ driver, window, set, logged }) => {
    set("stalePreflight");
    driver.watchInput(() => {});
    assert.ok(await window());
    assert.deepEqual([logged("prompt"), logged("terminal")], [[], []]);
  },
);

macTest("the system is asked once to show its prompt for Accessibility", async ({ driver, set, logged }) => {
  set("untrusted");
  for (const _ of [1, 2]) await assert.rejects(driver.windows(soon()), { code: "denied" });
  assert.deepEqual(logged("prompt"), ["Accessibility"]);
});

macTest(
  "doctor names the version and the holder of Secure Input, and takes a picture",
  async ({ driver, set, logged }) => {
    const findings = await findingsOf(driver, { inputTest: true });
    assert.ok(Object.values(findings).every(({ ok }) => ok));
    assert.match(findings.system.detail, /^macOS 26\.4\.1 /);
    assert.match(findings.screenshot.detail, /private window picker/);
    assert.deepEqual(logged("consent"), [true]);
    set("secure");
    const { ok, detail } = (await findingsOf(driver))["Secure Input"];
    assert.deepEqual([ok, /"Terminal"/.test(detail)], [false, true]);
  },
);

macTest("text does not go through an input method, which comes back afterwards", async (mac) => {
  const { driver, set, logged, window } = mac;
  const type = await focusName(mac);
  await driver.writeClipboard(soon(), "mine");
  set("pinyin");
  await type("ni 好");
  await driver.input(soon(), withKeysHeld(["a"]), (await window()).id);
  assert.equal(logged("Name").at(-1), "ni 好a");
  await waitUntil("get the input method back", () => logged("source").at(-1) === "Pinyin");
  await type("o");
  await driver.close();
  assert.deepEqual([logged("Name").at(-1), logged("source").at(-1)], ["ni 好ao", "Pinyin"]);
  assert.equal(await driver.readClipboard(soon()), "mine");
});

macTest("nothing is typed through an input method that stays on", async (mac) => {
  const type = await focusName(mac);
  mac.set("pinyin");
  mac.set("stuckSource");
  await assert.rejects(type("ni"), { sent: false, found: /input method/ });
  assert.deepEqual(mac.logged("Name"), []);
});

macTest("symbols have their real keys, for a program that reads only those", async (mac) => {
  const type = await focusName(mac);
  mac.set("keyCodesOnly");
  await type("a@B:_!?");
  mac.set("french");
  await type("q1.{@");
  assert.equal(mac.logged("Name").at(-1), "a@B:_!?q1.{@");
  mac.set("keyCodesOnly", 0);
  await type("^é");
  assert.equal(mac.logged("Name").at(-1), "a@B:_!?q1.{@^é");
  mac.set("french", 0);
  await mac.driver.input(soon(), withKeysHeld(["Meta", "?"]));
  assert.deepEqual(mac.logged("shortcut"), ["Shift+/"]);
});

macTest("an app is not active while Spotlight has the keys", async (mac) => {
  const type = await focusName(mac);
  mac.set("spotlight");
  assert.equal(await type("calc\n"), 0);
  assert.deepEqual(mac.logged("spotlight"), []);
  const active = (await mac.driver.windows(soon())).filter(({ active }) => active);
  assert.deepEqual(active.map(({ names }) => names[0]), ["Spotlight"]);
});

macTest(
  "Chrome moves exactly, and gets its setting back",
  async ({ driver, window, all, set, isEnhanced }) => {
    set("chrome");
    await all();
    await driver.changeWindow(soon(), (await window()).id, { kind: "move", x: 60, y: 70 });
    await driver.changeWindow(soon(), (await window()).id, { kind: "resize", width: 1100, height: 900 });
    assert.deepEqual([(await window()).bounds, isEnhanced()], [
      { x: 60, y: 70, width: 1100, height: 900 },
      true,
    ]);
    await driver.close();
    assert.equal(isEnhanced(), false);
  },
);

macTest(
  "the setting stays on in Chrome if a screen reader had switched it on",
  async ({ driver, all, set, isEnhanced }) => {
    set("chrome");
    set("enhanced");
    await all();
    await driver.close();
    assert.equal(isEnhanced(), true);
  },
);

macTest("a maximised window leaves the menu bar and the Dock free", async ({ driver, window, set }) => {
  const { id } = await window();
  await driver.changeWindow(soon(), id, { kind: "move", x: 60, y: 70 });
  await driver.changeWindow(soon(), id, { kind: "maximize" });
  assert.deepEqual((await window()).bounds, { x: 0, y: 48, width: 2880, height: 1632 });
  await driver.changeWindow(soon(), id, { kind: "restore" });
  assert.deepEqual((await window()).bounds, { x: 60, y: 70, width: 1000, height: 800 });
  set("fullScreen");
  assert.ok((await window()).maximized);
  await driver.changeWindow(soon(), id, { kind: "restore" });
  assert.ok(!(await window()).maximized);
});

macTest("the rows of an outline have their levels", async ({ element }) => {
  const { children } = await element("tree", "Places");
  assert.deepEqual(children.map(({ name, level }) => [name, level]), [["France", 1], ["Paris", 2]]);
});

macTest(
  "a status item is found to be its app's, also if the app was busy at first",
  async ({ driver, set }) => {
    const owner = async () =>
      (await driver.windows(soon())).find(({ title }) => title === "Status item").names[0];
    set("statusItem", 2);
    set("stopped");
    assert.equal(await owner(), "ControlCenter");
    set("stopped", 0);
    await waitUntil("find the app", async () => await owner() === "Test Form");
  },
);
