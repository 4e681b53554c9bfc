import assert from "node:assert/strict";
import { decodeImage } from "../../vision/image.ts";
import { runAgent } from "../support/cli.ts";
import { command, fixture, guiTest, onVirtualDesktop, openForm } from "../support/desktop.ts";
import { tempFolder } from "../support/folder.ts";
import { stdioClient } from "../support/mcp.ts";
import { call, scriptedModel } from "../support/model.ts";
import { waitUntil } from "../support/processes.ts";

onVirtualDesktop();

const app = "gtk3-form";
const hostFor = (...flags) =>
  stdioClient([`--allow-app=${app}`, "--profile=model", ...flags], {
    env: Object.fromEntries(
      ["DISPLAY", "XAUTHORITY", "DBUS_SESSION_BUS_ADDRESS"].map((name) => [name, Deno.env.get(name)]),
    ),
  });
const refOf = (element, text) => new RegExp(`${element}(?: \\[\\w+\\])* \\[ref=(\\w+)`).exec(text)[1];

guiTest(
  "each result names the windows that opened or closed, and an error shows the dialog in the way",
  async () => {
    await using form = await openForm("gtk3");
    await using host = await hostFor();
    const asked = await host.call("gui_click", { app, name: "Ask" });
    assert.match(asked.text, /^On screen:\nOpened: dialog "Question" of gtk3-form \[modal\]\n\+ dialog/m);
    for (
      const [tool, args] of [["gui_click", { name: "One" }], ["gui_click", { name: "Nowhere" }], [
        "gui_read",
        { name: "Nowhere" },
      ]]
    ) {
      const { isError, text } = await host.call(tool, { app, ...args });
      assert.ok(isError);
      assert.equal(text.match(/^[ +-]+button "Yes".* \[ref=\w+\]$/gm)?.length, 1, text);
      assert.doesNotMatch(text, /agent\.|getBy/);
    }
    const { text } = await host.call("run_script", {
      code:
        `await agent.app("${app}").getByText("Yes").click(); console.log("said"); throw new Error("late")`,
    });
    await form.gets("answer", ["Yes"]);
    assert.match(text, /late[^]*said\nOn screen:\nClosed: dialog "Question" of gtk3-form/);
    assert.doesNotMatch(text, /Go on\?/);
    assert.match((await host.call("gui_press", { app, keys: "Shift" })).text, /On screen: no change/);

    // A window that opens between two calls is reported with the second.
    await form.button("Ask").click();
    await form.button("No").waitFor();
    assert.match((await host.call("gui_press", { app, keys: "Shift" })).text, /^Opened: dialog "Question"/m);
  },
);

guiTest(
  "a miss ends long before the timeout, and offers refs; a wait and a change still get their time",
  async () => {
    await using form = await openForm("gtk3");
    await using host = await hostFor();
    const missed = await host.call("gui_click", { app, role: "button", name: "Tow" });
    assert.match(missed.text, /\(waited \d\.\d s\)\nNearest: /);
    await host.call("gui_click", { ref: refOf('button "Two"', missed.text) });
    const twins = await host.call("gui_click", { app, name: "Twin" });
    await host.call("gui_click", { ref: /1: .*\[ref=(\w+)/.exec(twins.text)[1] });
    assert.match((await host.call("gui_click", { app, name: "Later" })).text, /disabled \(waited \d\.\d s\)/);
    assert.match(
      (await host.call("gui_menu", { app, path: ["File", "Sav"] })).text,
      /There are: "Save", "Print…", "Recent"/,
    );
    assert.match(
      (await host.call("gui_wait", { app, name: "Nowhere", timeout: 3000 })).text,
      /waited [3-9]\.\d s/,
    );
    await host.call("gui_click", { app, name: "Unlock" });
    await host.call("gui_click", { app, name: "Later" });
    await form.gets("click", ["Two", "Twin", "Unlock", "Later"]);
  },
);

guiTest("one call fills several fields or presses several keys, and says where it stopped", async () => {
  await using form = await openForm("gtk3");
  await using host = await hostFor();
  const values = { Name: "true", Agree: "TRUE", Fruit: "Cherry", Volume: "30", Password: "open-sesame" };
  const filled = await host.call("gui_fill", {
    app,
    fields: Object.entries(values).map(([label, value]) => ({ label, value })),
  });
  for (const [name, value] of Object.entries({ ...values, Agree: true, Volume: 30 })) {
    await form.endsWith(name, value);
  }
  assert.doesNotMatch(filled.text, /open-sesame/);

  const fields = [{ label: "Name", value: "Ann" }, { label: "Nmae", value: "x" }, {
    label: "Notes",
    value: "never",
  }];
  const { text } = await host.call("gui_fill", { app, fields });
  assert.match(
    text,
    /field 2 of 3\. Those before it were done\. Those after it were not tried\.\nOn screen:[^]*: Ann/,
  );
  assert.deepEqual(form.received("Notes"), []);

  assert.match((await host.call("gui_press", { app, label: "Name", keys: "x Entre" })).text, /no such key/);
  await host.call("gui_press", { app, label: "Name", keys: "End Ctrl + A b Tab c +" });
  await form.endsWith("Code", "c+");
  assert.deepEqual(form.received("Name").filter((name) => /x|b/.test(name)), ["b"]);
  // Each key passes the gate by itself.
  assert.match(
    (await host.call("gui_press", { app, name: "Ask", keys: "Tab Enter", dry_run: true })).text,
    /"Tab"[^]*"Enter"/,
  );
});

guiTest("a task with several fields and keys is saved as a script that does the same", async () => {
  await using form = await openForm("gtk3");
  using folder = tempFolder();
  await using model = scriptedModel([
    call("gui_fill", {
      app,
      fields: [{ label: "Agree", value: "true" }, { label: "Fruit", value: "Cherry" }, {
        label: "Name",
        value: "A",
      }],
    }),
    call("gui_press", { app, keys: "End b" }),
    "Done.",
  ]);
  const run = (...args) => runAgent([`--allow-app=${app}`, ...args], { cwd: folder.path });
  assert.equal((await run("do", "fill it", "--save=job.ts", ...model.flags)).code, 0);
  await form.app.getByLabel("Agree").uncheck();
  await form.app.getByLabel("Fruit").select("Apple");
  await form.app.getByLabel("Name").fill("");
  const { code, stderr } = await run("job.ts");
  assert.equal(code, 0, stderr);
  for (const [name, value] of [["Agree", true], ["Fruit", "Cherry"], ["Name", "Ab"]]) {
    await form.endsWith(name, value);
  }
});

guiTest("find reaches a row that is out of view, and a snapshot for a model is short", async () => {
  await using form = await openForm("gtk3", { args: ["400"] });
  await using host = await hostFor();
  const { text: whole } = await host.call("gui_snapshot", { app });
  assert.match(whole, /menubar \[ref=\w+\]: File\n[^]*of these rows are left out/);
  const { text } = await host.call("gui_snapshot", { app, find: "part 377|checkbox" });
  assert.match(
    text,
    /^- window .*\n {2}- checkbox "Agree" .*\n {2}- checkbox "Stuck" .*\n {2}- table "Parts" .*\n {4}- row .*: Part 377 \| 3770$/,
  );
  await host.call("gui_click", { ref: /row .*\[ref=(\w+)/.exec(text)[1] });
  await form.endsWith("row", ["Part 377"]);
  assert.match(
    (await host.call("gui_snapshot", { app, find: "nowhere" })).text,
    /No element that was read has "nowhere"/,
  );
});

guiTest("a region is enlarged, and a point of that picture is hit", async () => {
  await using form = await openForm("gtk3");
  await using host = await hostFor();
  const [{ bounds: window }] = await form.agent.call("gui_windows", {});
  const { bounds } = await form.button("Two").info();
  const region = { ...bounds, x: bounds.x - window.x, y: bounds.y - window.y };
  await host.call("gui_screenshot", { app });
  const { content: [image] } = await host.call("gui_screenshot", { region });
  const { width, height } = await decodeImage(Uint8Array.fromBase64(image.data));
  assert.deepEqual([width, height], [4 * bounds.width, 4 * bounds.height]);
  await host.call("gui_click", { x: width - 20, y: height - 20 });
  await form.gets("click", ["Two"]);
  assert.match(
    (await host.call("gui_screenshot", { app, region: { ...region, x: 5000 } })).text,
    /outside the picture/,
  );
});

guiTest("a model that points in thousandths is told so", async () => {
  await using _form = await openForm("gtk3");
  await using model = scriptedModel([call("gui_screenshot", { app }), "Done."]);
  await runAgent(["do", "look", `--base-url=${model.url}`, "--model=gemini-4", `--allow-app=${app}`]);
  assert.match(model.requests[1].turns.at(-2).text, /in thousandths/);
});

guiTest(
  "a host that cannot ask has the person asked on the desktop, and only real keys say yes",
  async () => {
    const CONTROL_ALT_SHIFT_Y = ["37", "64", "50", "29"];
    await using form = await openForm("gtk3");
    await using host = await hostFor();
    const findQuestion = async () =>
      (await form.agent.call("gui_windows", {})).find(({ title }) => title === "Deskhand asks");
    async function answer(act) {
      const result = host.call("gui_click", { app, name: "Delete" });
      await waitUntil("see the question", findQuestion);
      await act();
      const { text } = await result;
      await waitUntil("see the question close", async () => !await findQuestion());
      return text;
    }
    const refused = await answer(async () => {
      // Neither Deskhand nor any other program that fakes input can say yes.
      await assert.rejects(form.app.press("Ctrl+Alt+Shift+Y", { timeout: 500 }), /another run is using/);
      command("xdotool", "key", "ctrl+alt+shift+y");
      Deno.kill((await findQuestion()).pid);
    });
    assert.match(refused, /not confirmed/);
    assert.deepEqual(form.received("click"), []);
    await answer(() => command("/usr/bin/python3", fixture("person"), ...CONTROL_ALT_SHIFT_Y));
    await form.gets("click", ["Delete"]);
  },
);
