// Starting and ending programs, the states of their windows, terminals, and what `chooseFile` may do.
import assert from "node:assert/strict";
import {
  command,
  fixture,
  guiTest,
  onVirtualDesktop,
  openForm,
  trustingAgent,
  withEnv,
} from "../support/desktop.ts";
import { tempFolder } from "../support/folder.ts";
import { isRunning, waitUntil } from "../support/processes.ts";

onVirtualDesktop();

const WORKBENCH = { program: "workbench-gtk", args: ["3"] };

guiTest("launch passes variables and a folder, and kill ends only what it launched", async () => {
  using folder = tempFolder({ "my work/log": "" });
  await using agent = trustingAgent();
  const options = { env: { GREETING: "你好 $HOME" }, cwd: folder.at("my work") };
  const app = await agent.launch(fixture("workbench-gtk"), ["log", "3"], options);
  const [{ pid }] = await agent.windows();
  assert.ok(Deno.readTextFileSync(`/proc/${pid}/environ`).split("\0").includes("GREETING=你好 $HOME"));
  assert.equal(Deno.readLinkSync(`/proc/${pid}/cwd`), folder.at("my work"));
  await assert.rejects(agent.launch(fixture("workbench-gtk"), [], { cwd: folder.at("none") }), {
    found: /no such folder/,
  });
  await using other = trustingAgent();
  await assert.rejects(other.app("workbench-gtk").kill(), { code: "denied" });
  await app.kill();
  assert.equal(isRunning(pid), false);
});

guiTest("a variable that loads code needs the grant to run the program", async () => {
  const program = fixture("workbench-gtk");
  await using agent = trustingAgent({ permissions: { allow: { app: [program] } } });
  await assert.rejects(agent.launch(program, [], { env: { LD_PRELOAD: "mine.so" } }), /--allow-run/);
});

guiTest("a window is maximised, minimised and restored", async () => {
  await using form = await openForm("gtk3", WORKBENCH);
  const states = () => command("xprop", "-name", "Workbench", "_NET_WM_STATE");
  await form.app.maximize();
  assert.match(states(), /MAXIMIZED_VERT/);
  await form.app.minimize();
  assert.match(states(), /HIDDEN/);
  await form.app.restore();
  assert.doesNotMatch(states(), /HIDDEN|MAXIMIZED/);
});

guiTest("chooseFile needs a grant for the path, and a yes to replace a file", async () => {
  using folder = tempFolder({ "in/old.txt": "old", "out/other.txt": "" });
  await using form = await openForm("gtk3", WORKBENCH);
  const allow = { app: [form.name], write: [folder.at("in")] };
  await using careful = trustingAgent({ permissions: { allow }, yes: false });
  const app = careful.app(form.name);
  await form.button("Save").click();
  await assert.rejects(app.chooseFile(folder.at("out/new.txt")), { code: "denied" });
  await assert.rejects(app.chooseFile(folder.at("in/old.txt")), { code: "denied" });
  await app.chooseFile(folder.at("in/new.txt"));
  await form.gets("saved", [folder.at("in/new.txt")]);
});

for (const [helper, isReached] of [["export-plugin", true], ["ssh-askpass", false]]) {
  guiTest(
    `the grant of a program ${isReached ? "covers" : "does not cover"} a dialog of its ${helper}`,
    async () => {
      await using form = await openForm("gtk3", { program: "with-helper", args: [helper] });
      await form.button("One").click();
      await waitUntil("see both windows", () => command("xprop", "-root", "_NET_CLIENT_LIST").includes(","));
      await using agent = trustingAgent({ permissions: { allow: { app: ["main-program"] } } });
      const titles = (await agent.windows()).map(({ title }) => title);
      assert.deepEqual(titles.sort(), isReached ? ["Helper", "Main"] : ["Main"]);
      if (!isReached) return;
      await agent.app("main-program").getByRole("button", { name: "Two" }).click();
      await form.gets("click", ["Two"]);
    },
  );
}

const PRINT_NUMBERS = ["sh", "-c", "printf 'Part A008\\nTotal 12.50\\n'; exec sleep 600"];

guiTest("a line of a terminal is found by its text", async () => {
  await using agent = trustingAgent();
  const terminal = await agent.launch("xfce4-terminal", ["--disable-server", "-x", ...PRINT_NUMBERS]);
  assert.equal(await terminal.getByText(/^Total/).text(), "Total 12.50");
  assert.equal(await terminal.getByText("Total 12.51").count(), 0);
  await terminal.kill();
});

guiTest("a number in a terminal's bitmap font is read exactly, or marked as doubtful", async () => {
  await using agent = trustingAgent();
  const terminal = await agent.launch("xterm", ["-e", ...PRINT_NUMBERS]);
  await terminal.getByText(/^Total/).waitFor();
  const sure = (await terminal.ocr()).phrases.filter(({ confidence }) => confidence >= 80);
  assert.deepEqual(sure.filter(({ text }) => !"Total 12.50 Part A008".includes(text)), []);
  await terminal.kill();
});

guiTest("a page's date field is filled, and its list that reuses rows is scrolled through", async () => {
  await using form = await openForm("web", { page: "controls.html" });
  await form.app.getByLabel("Arrival").fill("2031-06-24T14:30");
  await form.endsWith("Arrival", "2031-06-24T14:30");
  const towns = form.app.getByRole("listbox", { name: "Towns" });
  const timeout = 60_000;
  assert.deepEqual(await towns.rows({ timeout }), Array.from({ length: 60 }, (_, row) => [`Town ${row}`]));
  await towns.select("Town 47", { timeout });
  await form.gets("town", ["Town 47"]);
});

guiTest("a running program goes by the command that starts it, in a grant and in a denial", async () => {
  await using form = await openForm("gtk3");
  using bin = tempFolder({ ledger: `#!/bin/sh\nexec ${fixture("gtk3-form")} "$@"\n` });
  using _path = withEnv({ PATH: `${bin.path}:${Deno.env.get("PATH")}` });
  await using denied = trustingAgent({ permissions: { allow: { app: true }, deny: { app: ["ledger"] } } });
  await assert.rejects(
    denied.app(form.name).getByRole("button", { name: "One" }).click(),
    /--deny-app=ledger/,
  );
  await using granted = trustingAgent({ permissions: { allow: { app: ["ledger"] } } });
  await granted.app("ledger").getByRole("button", { name: "Two" }).click();
  await form.gets("click", ["Two"]);
});
