// The API reference is up to date with the doc comments, and each of its examples runs as it stands there.
import assert from "node:assert/strict";
import { globSync } from "node:fs";
import { declarations } from "../../frontends/cli/declarations.ts";
import { collectReference, readSources } from "../../scripts/reference/reference.ts";
import { renderPages } from "../../scripts/reference/render.ts";
import { runAgent } from "../support/cli.ts";
import { fixture, guiTest, onVirtualDesktop } from "../support/desktop.ts";
import { tempFolder } from "../support/folder.ts";
import { examples as codeBlocks, pageText, ROOT } from "../support/manual.ts";
import { call, scriptedModel } from "../support/model.ts";
import { PATIENCE_MS } from "../support/processes.ts";

onVirtualDesktop();

const sources = await readSources();
const reference = collectReference(sources);
/** A member's second example has an id such as "Files.glob 2". */
const EXAMPLES = [...reference.members.values()].flat().flatMap(({ id, forms }) =>
  forms.flatMap((form) => form.examples).map((code, index) => ({
    id: index ? `${id} ${index + 1}` : id,
    code,
  }))
);
const declaresTest = ({ code }) => code.includes("agent.test");

/** The last value of each event that the form must have logged during an example. */
const RECEIVED = {
  "Agent.launch": { closed: true },
  "Agent.app": { saved: "Ada" },
  "Agent.window": { Customer: "Grace" },
  "Agent.open": { closed: true },
  "Agent.onDialog": { "tip closed": true, saved: "Ada" },
  "Agent.mouse": { "up on screen": [200, 180] },
  "Agent.keyboard": { saved: "Ada" },
  "System.secret": { Password: "sesame-7" },
  "Jobs.each": { saved: "Grace" },
  "Tasks.do": { Express: true },
  "TopLevel.activate": { saved: "Ada" },
  "TopLevel.menu": { saved: "Ada" },
  "TopLevel.chooseFile": { opened: "orders.csv" },
  "TopLevel.close": { closed: true },
  "App.window": { "tip closed": true },
  "Scope.getByRole": { saved: "Ada" },
  "Scope.getByText": { saved: "Ada" },
  "Scope.getByLabel": { Customer: "Grace" },
  "Scope.getByImage": { printed: true },
  "Scope.getByDescription": { printed: true },
  "Scope.press": { Customer: "" },
  "Scope.type": { Customer: "Ada Lovelace" },
  "Scope.waitFor": { saved: "Ada" },
  "Locator.click": { saved: "Ada", up: [40, 25], button: 3 },
  "Locator.dblclick": { "row activated": "Pears" },
  "Locator.fill": { Customer: "Grace Hopper" },
  "Locator.check": { Express: true },
  "Locator.uncheck": { "Gift wrap": false },
  "Locator.select": { Country: "Spain" },
  "Locator.setValue": { Copies: 3 },
  "Locator.expand": { expanded: "Fruit" },
  "Locator.collapse": { collapsed: "Tools" },
  "Locator.scroll": { wheel: ["down", "down", "down"] },
  "Locator.dragTo": { down: [10, 10], up: [90, 60] },
  "Locator.all": { Express: true },
  "Locator.cell": { quantities: ["4", "5", "6"] },
  "Locator.selectText": { Notes: "Call first, then call later" },
  "Locator.filter": { row: "Plums" },
  "Locator.or": { saved: "Ada" },
  "Locator.rightOf": { Customer: "Grace" },
  "Locator.below": { Express: true },
  "Locator.last": { tab: "Shipping" },
  "CellRange.fill": { quantities: ["10", "20", "6"] },
  "Assertions.toBeVisible": { saved: "Ada" },
  "Assertions.toBeHidden": { saved: "Ada" },
  "Mouse.move": { pointer: [200, 180] },
  "Mouse.click": { "down on screen": [200, 180], shift: true },
  "Mouse.dblclick": { "double click": true },
  "Mouse.down": { "down on screen": [150, 180], "up on screen": [300, 200] },
  "Mouse.up": { "up on screen": [200, 180], button: 2 },
  "Mouse.wheel": { wheel: ["up", "up"] },
  "Keyboard.press": { saved: "Ada" },
  "Keyboard.type": { Customer: "Grace" },
  "Keyboard.down": { shift: true },
  "Keyboard.up": { saved: "Ada" },
  "Clipboard.write": { Customer: "Grace" },
};

/** The window after an example that changes it, or nothing if it must be gone. */
const WINDOWS = {
  "TopLevel.minimize": [{ minimized: true }],
  "TopLevel.maximize": [{ bounds: { x: 0, width: 1920 } }],
  "TopLevel.restore": [{ minimized: false }],
  "TopLevel.close": [],
  "Window.move": [{ bounds: { x: 200, y: 120 } }],
  "Window.resize": [{ bounds: { width: 900, height: 600 } }],
  "App.kill": [],
};

const SAMPLE_FILES = {
  "orders.csv": "Order,Customer\n007,Ada\n008,Grace\n",
  "notes.txt": "Buy milk\nPay the rent\nCall Ada\n",
  "settings.ini": "theme=light\n",
  "reports/april.csv": "",
  "reports/may.csv": "",
  "inbox/scan.txt": "Scan",
  "cache/old.tmp": "",
};

/** A working folder with the sample files, and a function that runs `agent` there with all permissions. */
function shop(files) {
  const notes = {
    command: Deno.execPath(),
    args: ["run", "-A", "--no-config", fixture("mcp-client/server.ts")],
  };
  const folder = tempFolder({
    ...SAMPLE_FILES,
    ...files,
    log: "",
    "bin/xdg-open": "#!/bin/sh\nshop-form &",
  });
  const home = tempFolder({ "config.json": JSON.stringify({ mcpServers: { notes } }) });
  Deno.chmodSync(folder.at("bin/xdg-open"), 0o755);
  const env = {
    PATH: [folder.at("bin"), fixture(""), Deno.env.get("PATH")].join(":"),
    SHOP_FORM_LOG: folder.at("log"),
    SHOP_PASSWORD: "sesame-7",
  };
  return {
    ...folder,
    events: () => folder.read("log").split("\n").slice(0, -1).map((line) => JSON.parse(line)),
    async agent(...args) {
      const flags = ["-A", "--yes", `--timeout=${PATIENCE_MS}`];
      const { code, stdout, stderr } = await runAgent([...flags, ...args], {
        cwd: folder.path,
        home: home.path,
        env,
      });
      assert.equal(code, 0, stdout + stderr.slice(-4000));
      return stdout;
    },
    [Symbol.dispose]: () => [folder, home].forEach((each) => each[Symbol.dispose]()),
  };
}

/** Turns each `console.log(x); // value` into an assertion, so that the value in the comment is checked. */
const withChecks = (code) =>
  code.replace(/console\.log\((.*)\); \/\/ (.*)/g, "agent.expect($1).toEqual($2);");

/**
 * A script that runs the examples in turn, and writes into the form's log where each one begins and how it
 * ended. After an example the form is reset, or launched again if the example has changed its window.
 */
function scriptOf(examples) {
  const [preamble] = codeBlocks("docs/api.md", "ts");
  const entries = examples.map(({ id, code }) => {
    const usesDesktop = /\bapp\b|agent\.(launch|open|window|mouse|keyboard)/.test(code);
    return `["${id}", ${usesDesktop}, async (app) => {\n${withChecks(code)}\n}],`;
  });
  return `
    const log = (...event) => agent.fs.writeText("log", JSON.stringify(event) + "\\n", { append: true });
    const resetButton = () => form.getByRole("button", { name: "Reset " + resets });
    const layoutOf = (windows) => JSON.stringify(windows.map(({ bounds, minimized }) => [bounds, minimized]));
    let form, resets, layout;
    async function launch() {
      ${preamble}
      [form, resets] = [app, 0];
      await resetButton().waitFor();
      layout = layoutOf(await agent.windows());
    }
    async function reset() {
      const windows = await agent.windows();
      await log("windows", windows);
      if (layoutOf(windows) !== layout) {
        if (windows.length) await form.kill();
        return await launch();
      }
      await resetButton().click({ via: "accessibility" });
      resets++;
      await resetButton().waitFor();
    }

    await launch();
    const icon = await form.getByRole("button", { name: "Print" }).screenshot({ path: "icons/print.png" });
    const [{ bounds }] = await agent.windows();
    await log("icon", { x: icon.x - bounds.x + icon.width / 2, y: icon.y - bounds.y + icon.height / 2 });
    for (const [id, usesDesktop, example] of [${entries.join("\n")}]) {
      await log("example", id);
      await example(form).catch((error) => log("error", id + ": " + error.message));
      if (usesDesktop) await reset();
    }
    await form.kill();`;
}

/** The last value of each event in the log, for each example. */
function lastValues(events) {
  const byExample = {};
  let values = {};
  for (const [event, value] of events) {
    if (event === "example") values = byExample[value] = {};
    else values[event] = value;
  }
  return byExample;
}

Deno.test("the reference is up to date; if not, run `deno task reference`", async () => {
  const pages = await renderPages(reference);
  assert.deepEqual(globSync(["docs/api.md", "docs/api/*"], { cwd: ROOT }).sort(), [...pages.keys()].sort());
  assert.deepEqual([...pages].filter(([path, text]) => pageText(path) !== text).map(([path]) => path), []);
});

Deno.test("the generator names each member and option whose comment is incomplete", () => {
  const changed = structuredClone(sources);
  const find = (type, kind, wanted) => changed.get(type).def[kind].find(({ name }) => name === wanted);
  delete find("Locator", "methods", "hover").jsDoc.doc;
  delete find("Clipboard", "methods", "write").jsDoc.tags;
  delete find("RowsOptions", "properties", "limit").jsDoc;
  delete find("RunResult", "properties", "code").jsDoc;
  assert.throws(() => collectReference(changed), ({ message }) => {
    assert.deepEqual(message.split("\n  ").slice(1), [
      "Locator.hover has no description",
      "Locator.rows has no description of the option limit",
      "Clipboard.write has no @example with a ts block",
      "Clipboard.write has no @param for text",
      "RunResult.code has no description",
    ]);
    return true;
  });
});

Deno.test("every example type-checks against agent.d.ts", async () => {
  const functions = EXAMPLES.map(({ id, code }) => `// ${id}\n(async () => {\n${code}\n});`);
  using folder = tempFolder({
    "agent.d.ts": declarations(),
    "examples.ts": [
      `/// <reference path="./agent.d.ts" />`,
      "export {};",
      ...codeBlocks("docs/api.md", "ts"),
      ...functions,
    ]
      .join("\n"),
  });
  const options = { args: ["check", "examples.ts"], cwd: folder.path, env: { NO_COLOR: "1" } };
  const { success, stderr } = await new Deno.Command(Deno.execPath(), options).output();
  assert.ok(success, new TextDecoder().decode(stderr));
});

guiTest("the examples for scripts run, print what they say, and reach the form and the files", async () => {
  const scripts = EXAMPLES.filter((example) => !declaresTest(example));
  using place = shop({ "main.ts": scriptOf(scripts) });
  await using model = scriptedModel([
    call("gui_fill", { app: "shop-form", name: "Express", value: true }),
    "Express delivery is on.",
    call("answer", { value: 2 }),
    () => JSON.stringify(place.events().find(([event]) => event === "icon")[1]),
  ]);
  await place.agent(...model.flags, "main.ts");

  const events = place.events();
  assert.deepEqual(events.filter(([event]) => event === "error"), []);
  const logged = lastValues(events);
  assert.deepEqual(Object.keys(logged), scripts.map(({ id }) => id));
  for (const [id, expected] of Object.entries(RECEIVED)) {
    const received = Object.fromEntries(Object.keys(expected).map((event) => [event, logged[id][event]]));
    assert.deepEqual({ [id]: received }, { [id]: expected });
  }
  const sentInput = (id) => Object.keys(logged[id]).some((event) => !["windows", "pointer"].includes(event));
  assert.deepEqual(
    Object.keys(logged).filter((id) => sentInput(id) && !RECEIVED[id]),
    [],
    "add these to RECEIVED",
  );
  for (const [id, expected] of Object.entries(WINDOWS)) {
    assert.equal(logged[id].windows.length, expected.length, id);
    assert.partialDeepStrictEqual({ [id]: logged[id].windows }, { [id]: expected });
  }

  assert.equal(place.read("logs/run.txt"), "Started\n");
  assert.equal(place.read("hello.bin"), "Hi");
  assert.match(place.read("totals.csv"), /Customer,Total\r\nAda,12\.5/);
  assert.equal(place.read("settings.ini"), "theme=dark\n");
  assert.equal(place.read("backup/orders.csv"), SAMPLE_FILES["orders.csv"]);
  assert.deepEqual(
    globSync(["archive/*", "cache", "*/scan.txt", "form.png", "screen.jpg"], { cwd: place.path }).sort(),
    ["archive/2031", "done/scan.txt", "form.png", "screen.jpg"],
  );
});

guiTest("the examples for tests pass under agent test", async () => {
  // A test that is marked with `only` would skip all the others, so those have a run of their own.
  const pathOf = ({ id, code }) =>
    `${code.includes(".only(") ? "only" : "all"}/${id.replace(/\W/g, "-")}.test.ts`;
  using place = shop(
    Object.fromEntries(EXAMPLES.filter(declaresTest).map((each) => [pathOf(each), each.code])),
  );
  const [all, only] = await Promise.all([
    place.agent("test", "all", "--update-snapshots"),
    place.agent("test", "only"),
  ]);
  assert.match(all, /^8 passed, 0 failed, 3 skipped/m);
  assert.match(only, /^2 passed/m);
  assert.deepEqual(place.events().filter(([event]) => event === "saved"), [["saved", "Ada"]]);
  assert.equal(globSync("all/*-snapshots/*.png", { cwd: place.path }).length, 2);
});
