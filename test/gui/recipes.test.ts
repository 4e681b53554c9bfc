// Runs the recipes as they are written, and judges each by what its program saved.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { guiTest, onVirtualDesktop } from "../support/desktop.ts";
import { casesIn } from "../support/junit.ts";
import { examples, pageText } from "../support/manual.ts";
import { call, scriptedModel } from "../support/model.ts";
import { skipIf } from "../support/skip.ts";
import { readerOf } from "../support/walkthrough.ts";

onVirtualDesktop();

const NEEDS_ACTIONLINT = spawnSync("actionlint", ["--version"]).status !== 0 &&
  "They need actionlint. Put it on the PATH, or install micromamba, with which scripts/test fetches it.";
const CI_PAGE = "docs/recipes/ci.md";

guiTest("the spreadsheet recipe enters each row once, also after a row has failed", async () => {
  using reader = readerOf("docs/recipes/spreadsheet-to-form.md");
  const [enter, decide] = reader.commands;
  const [show, redo, skip] = decide.code.split("\n");
  const again = { code: enter.code };
  const saved = ["0071,Bakery,12.50,express", "0072,Bookshop,340.00,standard", "0073,Florist,8.75,standard"];
  const savedLines = () => reader.work.read("saved-orders.csv").trim().split("\n");

  await reader.run(enter);
  assert.deepEqual(savedLines(), saved);
  assert.match(await reader.run(again), /^0071 skipped\n0072 skipped\n0073 skipped$/m);
  assert.deepEqual(savedLines(), saved);

  // The form refuses this amount after the click on Save. The short timeout only saves the test's time.
  await reader.run({ code: redo });
  reader.edit("examples/orders.csv", "340.00", "unknown");
  reader.edit("enter-orders.ts", "toBeVisible()", "toBeVisible({ timeout: 500 })");
  assert.match(await reader.run(again, 1), /^0072 failed$/m);
  assert.match(await reader.run({ code: show }), /0072/);
  reader.edit("examples/orders.csv", "unknown", "340.00");
  assert.match(await reader.run(again, 1), /^0072 unsure$/m);
  await reader.run({ code: skip });
  assert.match(await reader.run(again), /^0072 skipped$/m);
  assert.deepEqual(savedLines(), saved);
});

guiTest("the installer recipe waits until the files are copied", async () => {
  using reader = readerOf("docs/recipes/installer.md");
  await reader.run(reader.commands[0]);
  assert.match(reader.work.read("old-app/receipt.txt"), /^shortcut True\nearly clicks 0\n/);
});

guiTest("the CI recipe's suite passes without a display, and writes its JUnit file", async () => {
  using reader = readerOf(CI_PAGE);
  const { code, shown } = reader.commands.find(({ code }) => code.startsWith("npx "));
  const inWorkflow = examples(CI_PAGE, "yaml")[0].match(/(?<=- run: )npx .*\n/g);
  assert.equal(inWorkflow.at(-1), code);
  await reader.run({ code: `unset DISPLAY DBUS_SESSION_BUS_ADDRESS\n${inWorkflow.join("")}`, shown });
  const cases = casesIn(reader.work.at("test-results/junit.xml"));
  assert.deepEqual(cases.map(({ name, failure, error, skipped }) => [name, failure ?? error ?? skipped]), [
    ["multiplies", undefined],
    ["refuses to divide by zero", undefined],
  ]);
});

Deno.test("the CI recipe's workflow installs the packages that the demo needs for the calculator", () => {
  const words = (text) => text.match(/\w\S*/g).sort();
  const installed = /--no-install-recommends([^]*?)- run/.exec(examples(CI_PAGE, "yaml")[0])[1];
  const forDemo = /demo_packages=\(([^]*?)\)/.exec(pageText("scripts/setup"))[1];
  assert.deepEqual(words(installed), words(forDemo).filter((name) => name !== "mousepad"));
});

Deno.test(skipIf(NEEDS_ACTIONLINT, "actionlint finds nothing in the CI recipe's workflow"), () => {
  const [input] = examples(CI_PAGE, "yaml");
  const { status, stdout, stderr } = spawnSync("actionlint", ["-no-color", "-"], { input, encoding: "utf8" });
  assert.equal(status, 0, stdout + stderr);
});

guiTest("the recipe for a program without a tree fills its form by OCR, and finds its icon", async () => {
  using reader = readerOf("docs/recipes/no-accessibility-tree.md");
  await reader.run(reader.commands[0]);
  assert.equal(reader.work.read("labels.txt"), "12 Harbour Road (fragile)\n");
});

// A scripted server on loopback stands in for Ollama. This proves Deskhand's loop, and not a model's skill.
guiTest("the local model recipe saves its order, and the saved script repeats it", async () => {
  using reader = readerOf("docs/recipes/local-model.md");
  const [_startOllama, task, check, replay] = reader.commands;
  const app = "order-form";
  await using model = scriptedModel([
    call("gui_launch", { command: "examples/programs/order-form" }),
    call("gui_fill", { app, label: "Order", value: "0074" }),
    call("gui_fill", { app, label: "Customer", value: "Garage" }),
    call("gui_fill", { app, label: "Amount", value: "19.90" }),
    call("gui_click", { app, role: "button", name: "Save" }),
    call("gui_wait", { app, text: "Saved 0074" }),
    call("gui_window", { app, action: "close" }),
    "The order is saved.",
  ]);
  await reader.run({ code: task.code.replace("--provider", `--base-url=${model.url} --provider`) });
  assert.equal(model.requests[0].body.model, "qwen3");
  await reader.run(check);

  await reader.run(replay);
  assert.equal(reader.work.read("saved-orders.csv"), check.shown.repeat(2));
});
