// The page of `agent ui` in a real Chromium.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:net";
import { META } from "../../plugins/market/catalogue.ts";
import { FORMS, runAgent } from "../support/cli.ts";
import {
  command,
  endProcess,
  fixture,
  guiTest,
  onVirtualDesktop,
  openBlind,
  openForm,
  trustingAgent,
} from "../support/desktop.ts";
import { scriptedModel } from "../support/model.ts";
import { openPage, startUi } from "../support/page.ts";
import { waitUntil } from "../support/processes.ts";
import { startRegistry } from "../support/registry.ts";

onVirtualDesktop();

const HTML = `<img src=x onerror="document.title='ran'"><b>'&amp;</b>`;
const config = (ui) => JSON.parse(ui.folder.read("home/config.json"));

/** Presses Tab until the control has the focus. */
async function tabTo(control) {
  await control.waitFor();
  for (let presses = 0; !await control.evaluate((self) => self.matches(":focus")); presses++) {
    assert.ok(presses < 40, `Tab does not reach ${control}`);
    await control.page().keyboard.press("Tab");
  }
}

function noteBeside(control, text) {
  return control.locator("+ .note", { hasText: text }).waitFor();
}

guiTest(
  "a new user sets the model and a permission by keyboard alone, and the next run has them",
  async () => {
    await using model = scriptedModel(["OK"], { key: "sk-right" });
    await using ui = await startUi({ "note.txt": "noted" }, { env: { MY_KEY: "sk-right" } });
    await using browser = await openPage(ui.url);
    const { page, page: { keyboard }, says } = browser;
    const enter = async (role, name) => {
      await tabTo(page.getByRole(role, { name, exact: true }));
      await keyboard.press("Enter");
    };
    for (
      const [label, text] of [["Model name", "scripted"], ["Address", model.url], ["Key variable", "MY_KEY"]]
    ) {
      await tabTo(page.getByLabel(label));
      await keyboard.type(text);
    }
    assert.doesNotMatch(page.url(), /token/);
    await enter("button", "Test");
    await says(/"scripted" at .* answered/);

    await enter("link", "Permissions");
    await page.getByRole("dialog", { name: "Leave without saving?" }).waitFor();
    await keyboard.press("Escape");
    await enter("button", "Save");
    await says("Saved");
    assert.deepEqual(config(ui).model, { name: "scripted", base_url: model.url, api_key_env: "MY_KEY" });

    const read = () => runAgent(["call", "fs_read", '{"path":"note.txt"}'], ui.place);
    assert.equal((await read()).code, 3);
    await enter("link", "Permissions");
    await tabTo(page.getByRole("radiogroup", { name: "Allow: Read files" }).getByLabel("None"));
    await keyboard.press("ArrowRight");
    await keyboard.press("Tab");
    await keyboard.type(ui.folder.at("note.txt"));
    await enter("button", "Save");
    await says("Saved");
    assert.match((await read()).stdout, /noted/);

    const brightness = async (colorScheme) => {
      await page.emulateMedia({ colorScheme });
      const color = await page.evaluate("getComputedStyle(document.body).backgroundColor");
      return Number(/\d+/.exec(color));
    };
    assert.ok(await brightness("light") > 200 && await brightness("dark") < 50);

    Deno.writeTextFileSync(ui.folder.at("task.ts"), `throw new Error(${JSON.stringify(HTML)});`);
    await runAgent(["run", "task.ts", HTML], ui.place);
    await enter("link", "Past runs");
    const report = page.frameLocator("iframe");
    await report.locator(".error", { hasText: HTML }).waitFor();
    assert.equal(await page.locator("main img, main b").count() + await report.locator("img").count(), 0);
    await enter("button", /fs_read.*done/);
    await report.getByRole("heading", { name: /done/ }).waitFor();

    await page.evaluate("sessionStorage.clear()");
    await page.reload();
    await page.getByRole("alert").filter({ hasText: "Cannot sign in" }).waitFor();
  },
);

guiTest("a plugin is found, installed after a yes, allowed, configured and removed", async () => {
  await using registry = await startRegistry();
  const [version, server] = ["1.0.0", Deno.readTextFileSync(fixture("marketplace/server.js"))];
  registry.publish({ name: "probe", version, type: "module", bin: "server.js" }, {
    "server.js": server.replace(/import \{ description.*/, 'const description = "Tries.";'),
  });
  const servers = [{
    name: "team/probe",
    description: HTML,
    version,
    packages: [{ registryType: "npm", identifier: "probe", version, transport: { type: "stdio" } }],
    _meta: {
      [META]: {
        name: "probe",
        permissions: { read: ["{args}"], env: true },
        paths: { usage: "FOLDER", kind: "folders" },
      },
    },
  }];
  const files = { "team.json": JSON.stringify({ version: 1, servers }), "一/a": "one", "two/a": "two" };
  // The compiled file would need the real Deno package. A request for any other registry ends at ours.
  const settings = { NPM_CONFIG_REGISTRY: registry.url, HTTPS_PROXY: registry.url, NO_PROXY: "127.0.0.1" };
  const fromSource = {
    command: FORMS.source.toSpliced(-1, 0, "--preload", fixture("marketplace/settings.ts")),
    env: { TEST_SETTINGS: JSON.stringify({ ...settings, NPM_CONFIG_USERCONFIG: "npmrc" }) },
  };
  await using ui = await startUi({ ...files, npmrc: "" }, { ...fromSource, args: ["--catalogue=team.json"] });
  await using browser = await openPage(ui.url);
  const { page, go, press, says } = browser;
  const steps = ["一/a", "two/a"].map((name) => ["read", ui.folder.at(name)]);
  const run = (...args) => runAgent(args, { ...ui.place, ...fromSource });
  const reads = async () => {
    const outcome = await run("call", "probe__try", JSON.stringify({ steps }));
    return JSON.parse(outcome.stdout || assert.fail(outcome.stderr));
  };
  const setUp = async (verb, folder, answer) => {
    await press(`${verb} probe`);
    await page.getByLabel("Arguments").fill(folder);
    await page.getByLabel("Variables").fill("PROBE_TOKEN");
    await press("Continue");
    await page.getByRole("dialog").getByText(`may read "${ui.folder.at(folder)}"`).waitFor();
    await press(answer);
  };

  await go("Plugins");
  await page.getByLabel("Search plugins").fill("PROBE");
  assert.deepEqual(await page.locator("article > p").allTextContents(), [HTML]);
  await press("Install probe");
  await page.getByLabel("Arguments").fill("none");
  await press("Continue");
  await noteBeside(page.getByLabel("Arguments"), /none" is no folder\.$/);
  await press("Cancel");
  await setUp("Install", "一", "Cancel");
  assert.deepEqual(registry.requests, []);
  await setUp("Install", "一", "Approve");
  await says("Installed probe");
  await press("Allow probe");
  await says("Allowed probe");
  assert.deepEqual(await reads(), ["one", "NotCapable"]);
  await setUp("Configure", "two", "Approve");
  await says("Configured probe");
  assert.deepEqual(await reads(), ["NotCapable", "two"]);
  assert.match((await run("plugin", "update")).stderr, /up to date/);
  assert.deepEqual((await ui.ask("plugins")).installed[0].settings.variables, ["PROBE_TOKEN"]);
  await press("Remove probe");
  await press("Remove");
  await says("Removed probe");
  assert.deepEqual((await ui.ask("plugins")).installed, []);
  assert.deepEqual(config(ui).permissions.allow.plugin, []);
});

guiTest("a locator that is copied from the inspector works in a script, and a title stays text", async () => {
  await using form = await openForm("gtk3");
  await form.app.getByLabel("Name").fill(HTML);
  await form.app.getByLabel("Password").fill("hunter22");
  const { bounds: twin } = await form.button("Twin").last().info();
  await using blind = await openBlind(form.agent);
  const { title } = (await form.agent.call("gui_windows", {})).find(({ pid }) => pid === blind.pid);
  command("xprop", "-name", title, "-f", "_NET_WM_NAME", "8u", "-set", "_NET_WM_NAME", HTML);
  await using ui = await startUi();
  await using browser = await openPage(ui.url);
  const { page, page: { keyboard }, go, press, says } = browser;
  const inspect = async (label) => {
    await page.getByLabel("Window", { exact: true }).selectOption({ label });
    const [answer] = await Promise.all([page.waitForResponse("**/windows/inspect"), press("Inspect")]);
    await page.getByRole("tree").waitFor();
    return answer.json();
  };
  const runCopied = async (action) => {
    await says("Copied.");
    const locator = await page.evaluate("navigator.clipboard.readText()");
    Deno.writeTextFileSync(ui.folder.at("task.ts"), `await ${locator}.${action};`);
    const { code, stderr } = await runAgent(["run", `--allow-app=${form.name}`, "task.ts"], ui.place);
    assert.equal(code, 0, stderr);
    return locator;
  };

  await go("Inspect");
  await inspect(`${HTML} — blind`);
  await page.getByRole("treeitem", { name: HTML }).click();
  await page.locator(".locator code", { hasText: JSON.stringify(HTML) }).waitFor();
  assert.equal(await page.locator("main img:not([alt]), main b").count(), 0);

  const seen = await inspect(`GTK 3 form — ${form.name}`);
  assert.doesNotMatch(JSON.stringify(seen.tree), /hunter22/);
  await page.getByRole("treeitem", { name: HTML }).waitFor();
  const photo = page.getByAltText("The window");
  const scale = (await photo.boundingBox()).width / seen.picture.width;
  const position = { x: (twin.x + 9 - seen.picture.x) * scale, y: (twin.y + 9 - seen.picture.y) * scale };
  await photo.click({ position });
  await press("Copy locator");
  assert.match(await runCopied("click()"), /"Twin" \}\)\.nth\(1\)$/);
  await form.gets("click", ["Twin"]);

  await keyboard.press("Shift+Tab");
  for (const key of ["ArrowUp", "ArrowUp", "Enter"]) await keyboard.press(key);
  await runCopied("click()");
  await form.gets("click", ["Twin", "Two"]);

  await ui.ask("permissions/save", { ...await ui.ask("permissions"), deny: { app: [form.name] } });
  await press("Inspect");
  await says("closed, renamed or denied");
});

guiTest("a covered window without a tree is named by sight, and the focus goes back", async () => {
  await using agent = trustingAgent();
  await using ui = await startUi({ log: "" });
  await using held = new AsyncDisposableStack();
  const { pid } = await agent.call("gui_launch", {
    command: fixture("tk-form"),
    args: [ui.folder.at("log")],
  });
  held.defer(() => endProcess(pid));
  await using cover = await openBlind(agent);
  const windowOf = async (pid) => (await ui.ask("windows")).find((window) => window.pid === pid);
  const form = await windowOf(pid);
  await cover.app.window().move(form.bounds.x, form.bounds.y);
  await using browser = await openPage(ui.url);
  const { page, go, press } = browser;
  await go("Inspect");
  await page.getByLabel("Window", { exact: true }).selectOption({ label: `${form.title} — tk-form` });
  await press("Inspect");
  await page.getByRole("treeitem", { name: "button One" }).click();
  const locator = await page.locator(".locator code", { hasText: "One" }).textContent();
  assert.ok((await windowOf(cover.pid)).active);
  Deno.writeTextFileSync(ui.folder.at("task.ts"), `await ${locator}.click();`);
  const { code, stderr } = await runAgent(["run", "--allow-app=tk-form", "task.ts"], ui.place);
  assert.equal(code, 0, stderr);
  await waitUntil("receive the click", () => ui.folder.read("log").includes('["click", "One"]'));
});

guiTest("every element of a real program has a locator that finds it alone", async () => {
  await using agent = trustingAgent();
  await using ui = await startUi({ "files/a.txt": "", log: "" });
  const below = ({ children }) => children.flatMap((child) => [child, ...below(child)]);
  // The form's window buttons are filled by their icons, and Nautilus lists buttons that it does not draw.
  const programs = [
    ["gnome-calculator", [], "Primary menu"],
    [fixture("gtk4-form"), [ui.folder.at("log")], "Close"],
    ["nautilus", [ui.folder.at("files")], "a.txt"],
  ];
  for (const [command, args, lastToShow] of programs) {
    await using held = new AsyncDisposableStack();
    const { app, pid } = await agent.call("gui_launch", { command, args });
    held.defer(() => endProcess(pid));
    await agent.call("gui_wait", { app, name: lastToShow, nth: 0 });
    const window = (await ui.ask("windows")).find((window) => window.pid === pid);
    const { tree, locatorsByRef } = await ui.ask("windows/inspect", window);
    assert.ok(below(tree).length > 15);
    for (const { ref, role, name } of below(tree)) {
      const { code, caution } = locatorsByRef[ref] ?? await ui.ask("windows/locator", { ref });
      assert.equal(caution, undefined, `${role} "${name}": ${code}`);
    }
  }
});

guiTest("an element that has no locator leaves no other element's on the clipboard", async () => {
  await using form = await openForm("gtk3");
  await using ui = await startUi();
  await using browser = await openPage(ui.url);
  const { page, go, press, says } = browser;
  await go("Inspect");
  await press("Inspect");
  await page.getByRole("treeitem", { name: "button One" }).click();
  await press("Copy locator");
  await says("Copied.");
  await endProcess(form.pid);
  await page.getByRole("treeitem", { name: "button Two" }).click();
  await says("the window has changed");
  await press("Copy locator");
  await says("Nothing was copied");
  assert.equal(await page.evaluate("navigator.clipboard.readText()"), "");
});

guiTest("a test that hangs can be cancelled, and does not hold up a save", async () => {
  const sockets = new Set();
  await using silent = createServer((socket) => {
    sockets.add(socket);
    socket.on("error", () => {}).on("close", () => sockets.delete(socket)).resume();
  });
  await once(silent.listen(0, "127.0.0.1"), "listening");
  await using ui = await startUi();
  await using browser = await openPage(ui.url);
  const { page, go, press, says } = browser;
  await page.getByLabel("Model name").fill("slow");
  await page.getByLabel("Address").fill(`http://127.0.0.1:${silent.address().port}/v1`);
  async function interruptTest(interrupt) {
    await press("Test");
    await waitUntil("get the request", () => sockets.size > 0);
    await interrupt();
    await waitUntil("lose the request", () => sockets.size === 0);
  }
  await interruptTest(() => press("Cancel"));
  await says("Cancelled.");
  await interruptTest(() => press("Save"));
  await says("Saved");
  assert.equal(config(ui).model.name, "slow");
  await interruptTest(() => go("Past runs"));
});

guiTest("the model's form refuses beside the field, and keeps what was typed", async () => {
  const model = { provider: "openai", name: "old", api_key_env: "OLD_KEY" };
  await using ui = await startUi({ "home/config.json": JSON.stringify({ model }) });
  await using browser = await openPage(ui.url);
  const { page, press, says } = browser;
  const [provider, name, address, key] = ["Provider", "Model name", "Address", "Key variable"]
    .map((label) => page.getByLabel(label));
  await name.fill("");
  await provider.selectOption("");
  await noteBeside(key, "OLD_KEY was for the other provider");
  await press("Save");
  await noteBeside(name, "Give the model's name");
  await noteBeside(address, "Give the address");
  assert.equal(await name.and(page.locator(":focus[aria-invalid]")).count(), 1);
  assert.deepEqual(config(ui), { model });

  await name.fill("new");
  await address.fill("http://127.0.0.1:9/v1");
  await provider.selectOption("openai");
  assert.equal(await key.inputValue(), "OLD_KEY");
  await provider.selectOption("vllm");
  await press("Save");
  await says("Saved");
  assert.deepEqual(config(ui).model, { provider: "vllm", name: "new", base_url: "http://127.0.0.1:9/v1" });
});

guiTest(
  "the permissions warn of a denial that misses, offer running apps, and keep their headings",
  async () => {
    await using form = await openForm("gtk3");
    await using ui = await startUi();
    await using browser = await openPage(ui.url, { viewport: { width: 1280, height: 500 } });
    const { page, go, press, says } = browser;
    const denials = async (title) => {
      await page.getByRole("radiogroup", { name: `Deny: ${title}` }).getByLabel("Listed").check();
      return page.getByRole("textbox", { name: `Deny: ${title}` });
    };
    await go("Permissions");
    const [apps, paths] = [await denials("Apps"), await denials("Read files")];
    await apps.fill("no-such-app");
    await press(form.name);
    await paths.fill("/no/such");
    await press("Save");
    await says("with a warning");
    assert.deepEqual(config(ui).permissions.deny, { app: ["no-such-app", form.name], read: ["/no/such"] });
    await page.reload();
    await noteBeside(apps, /^Warning: the denied app "no-such-app"[^\n]*$/);
    await noteBeside(paths, '"/no/such" does not exist');

    await page.getByRole("heading", { name: "Clipboard" }).scrollIntoViewIfNeeded();
    assert.equal((await page.locator(".rule.head").boundingBox()).y, 0);
  },
);

guiTest(
  "a second tab signs in through the first, and no cookie or lasting storage holds the token",
  async () => {
    await using ui = await startUi();
    await using browser = await openPage(ui.url);
    const { page } = browser;
    await page.getByLabel("Model name").waitFor();
    for (const address of [page.url(), ui.url, `${ui.origin}/#token=0ld`]) {
      const tab = await page.context().newPage();
      await tab.goto(address);
      await tab.getByLabel("Model name").waitFor();
    }
    await page.reload();
    await page.getByLabel("Model name").waitFor();
    assert.deepEqual([await page.context().cookies(), await page.evaluate("localStorage.length")], [[], 0]);
  },
);

guiTest("values that were not edited stay as they are, even if blank or of several lines", async () => {
  const args = [" a ", "", "two\r\n lines", "--level", "1", "\t"];
  const before = { mcpServers: { own: { command: "server", args } }, permissions: { allow_read: ["a "] } };
  await using ui = await startUi({ "home/config.json": JSON.stringify(before) });
  await using browser = await openPage(ui.url);
  const { page, go, press, says } = browser;
  await go("Plugins");
  await press("Configure own");
  const list = page.getByLabel("Arguments");
  await list.fill(`\n new \n${(await list.inputValue()).replace("1", "2 ")}\n`);
  await press("Continue");
  await says("Configured own");
  assert.deepEqual(config(ui).mcpServers.own.args, ["new", ...args.with(4, "2")]);
  await go("Permissions");
  await press("Save");
  await says("Saved");
  assert.deepEqual(config(ui).permissions, before.permissions);
});
