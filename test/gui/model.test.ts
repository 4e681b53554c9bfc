import assert from "node:assert/strict";
import { runAgent } from "../support/cli.ts";
import { endProcess, guiTest, onVirtualDesktop, openForm } from "../support/desktop.ts";
import { tempFolder } from "../support/folder.ts";
import { call, refuse, scriptedModel } from "../support/model.ts";

onVirtualDesktop();

guiTest("a scripted model works a real form from the changes that it is shown", async () => {
  await using form = await openForm("gtk3");
  const app = form.name;
  const looks = [call("gui_screenshot", { app }), call("gui_snapshot", { app })];
  await using model = scriptedModel([
    call("gui_snapshot", { app }),
    ({ last }) => call("gui_click", { ref: /button "One" \[ref=(\w+)/.exec(last)[1] }),
    call("gui_fill", { app, label: "Name", value: "李雷" }),
    ...looks,
    ...looks,
    looks[0],
    refuse(400, "image input is not supported"),
    "Done.",
    call("answer", { value: "李雷" }),
  ]);
  const flags = [...model.flags, `--allow-app=${app}`];
  const { code, stderr } = await runAgent(["do", "fill the form", ...flags]);
  assert.equal(code, 0, stderr);
  await form.gets("click", ["One"]);
  await form.endsWith("Name", "李雷");

  const { requests } = model;
  assert.match(requests[0].last, new RegExp(`Open windows:\n- app "${app}"`));
  assert.match(requests[3].last, /Confirmed\.\nOn screen:\n[^]*^\+.*李雷/m);
  assert.ok(requests[3].last.length < requests[1].last.length / 2);
  assert.match(requests[4].turns.at(-1).images[0], /^data:image\/png;base64,iVBOR/);
  const views = ({ turns }) => turns.filter(({ text, images }) => images.length || /button "Two"/.test(text));
  assert.ok(requests.every((request) => views(request).length <= 3));
  assert.ok(requests[9].turns.every(({ images }) => !images.length));

  using folder = tempFolder({ "ask.ts": `console.log(await agent.extract("the name?"))` });
  assert.equal((await runAgent([...flags, "--allow-model", folder.at("ask.ts")])).stdout, "李雷\n");
  assert.match(requests.at(-1).last, /textbox "Name.*李雷/);
});

guiTest("a scripted model changes a program's code, starts it and reads its window", async () => {
  using folder = tempFolder({
    adder: `#!/usr/bin/python3
import gi
gi.require_version("Gtk", "3.0")
from gi.repository import Gtk
window = Gtk.Window(title="Adder", child=Gtk.Label(label=f"Sum: {2 - 3}"))
window.show_all()
Gtk.main()
`,
  });
  Deno.chmodSync(folder.at("adder"), 0o755);
  await using model = scriptedModel([
    call("fs_edit", { path: "adder", oldText: "2 - 3", newText: "2 + 3" }),
    call("gui_launch", { command: "./adder" }),
    "It shows 5.",
  ]);
  const grants = ["--allow-read=.", "--allow-write=.", "--allow-app=./adder"];
  const { code, stderr } = await runAgent(["do", "mend it", ...model.flags, ...grants], { cwd: folder.path });
  assert.equal(code, 0, stderr);
  const { last } = model.requests[2];
  await endProcess(Number(/"pid":(\d+)/.exec(last)[1]));
  assert.match(last, /Sum: 5/);
});
