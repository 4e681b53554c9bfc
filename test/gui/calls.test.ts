/** What holds around a call on a real program: its error, its time, and other calls beside it. */
import assert from "node:assert/strict";
import { createAgent } from "../../mod.ts";
import { runAgent } from "../support/cli.ts";
import { BRIEF, guiTest, inputState, onVirtualDesktop, openForm, trustingAgent } from "../support/desktop.ts";
import { stdioClient } from "../support/mcp.ts";
import { waitUntil } from "../support/processes.ts";
import { workplace } from "../support/workplace.ts";

onVirtualDesktop();

const openContacts = () => openForm("contacts", { first: "Add" });
const centreOf = async (locator) => {
  const { x, y, width, height } = (await locator.info()).bounds;
  return [x + width / 2, y + height / 2];
};
function desktopClient(flags) {
  const names = ["DISPLAY", "XAUTHORITY", "DBUS_SESSION_BUS_ADDRESS"];
  return stdioClient(flags, { env: Object.fromEntries(names.map((name) => [name, Deno.env.get(name)])) });
}

guiTest("a model's click is reported as done while a row with brackets shows", async () => {
  await using form = await openContacts();
  await using peer = await desktopClient([`--allow-app=${form.name}`]);
  assert.match(
    (await peer.call("gui_snapshot", { app: form.name })).text,
    /"Ann \(sales\)" \| "\(555\) 0100"/,
  );
  const { isError, text } = await peer.call("gui_click", { app: form.name, role: "button", name: "Add" });
  assert.ok(!isError, text);
  await form.gets("click", ["Add"]);
});

guiTest(
  "a failed action has its facts and its log in a script, at the terminal and in the report",
  async () => {
    await using form = await openForm("gtk3");
    using place = workplace();
    const { stdout, stderr } = await place.run(`
    const later = agent.app("${form.name}").getByRole("button", { name: "Later" });
    await later.click({ timeout: ${BRIEF.timeout} }).catch((error) => {
      console.log(JSON.stringify(error));
      throw error;
    });`);
    const { goal, found, hint, log, code } = JSON.parse(stdout);
    assert.deepEqual([goal, found, code], ['click button "Later" in gtk3-form', "it is disabled", "timeout"]);
    assert.match(hint, /raise the timeout/);
    assert.match(log.join("\n"), /^retrying to click button "Later" in gtk3-form\nnot yet: it is disabled/);
    assert.match(
      stderr,
      /\.click\([^]*\nCall log:\n {2}- retrying to click [^\n]*\n {2}- not yet: it is disabled/,
    );
    await place.agent("report", "last", "-o", "report.html");
    assert.match(
      place.work.read("report.html"),
      /Call log:\n {2}- retrying to click [^\n]*\n {2}- not yet: it is disabled/,
    );
  },
);

guiTest("the REPL prints the call log of a failed entry", async () => {
  await using form = await openForm("gtk3");
  using place = workplace();
  const later = `agent.app("${form.name}").getByRole("button", { name: "Later" })`;
  const stdin = `await ${later}.click({ timeout: ${BRIEF.timeout} })`;
  const { stderr } = await runAgent(["-A", "repl"], { ...place.options, stdin });
  assert.match(stderr, /\nCall log:\n {2}- retrying to click [^\n]*\n {2}- not yet: it is disabled/);
});

guiTest("a longer timeout gives a slow program more time to show a value", async () => {
  await using form = await openContacts();
  await using patient = trustingAgent({ timeout: 90_000 });
  await patient.app(form.name).getByRole("checkbox").check();
  await form.gets("Slow", [true]);
});

guiTest(
  "a key that waited for another call's input is judged by the focus that the other call left",
  async () => {
    await using form = await openContacts();
    await using refusing = trustingAgent({ yes: false });
    const typing = refusing.app(form.name).getByRole("textbox").type(`${"a".repeat(1000)}\t`);
    await waitUntil("receive a key", () => form.received("Name").length > 0);
    await assert.rejects(refusing.keyboard.press("Space"), { code: "denied", message: /"Delete"/ });
    await typing;
    await form.button("Add").click();
    await form.gets("click", ["Add"]);
  },
);

guiTest("a button that is held down does not choose a high-impact menu item unasked", async () => {
  await using form = await openContacts();
  await using refusing = trustingAgent({ yes: false });
  const { mouse } = refusing;
  const item = (name) => refusing.app(form.name).getByRole("menuitem", { name });
  const dragTo = async (name) => {
    await form.app.activate();
    await mouse.move(...await centreOf(item("Edit")));
    await mouse.down();
    await mouse.move(...await centreOf(item(name)));
    // GTK takes a release in the first half second for the end of the click that opened the menu.
    await refusing.sleep(600);
    await mouse.up();
  };
  await assert.rejects(dragTo("Delete all"), { code: "denied", message: /"Delete all"/ });
  await form.app.press("Escape");
  await item("Keep").waitFor({ state: "hidden" });
  await dragTo("Keep");
  await form.gets("menu", ["Keep"]);
});

guiTest("a held key outlasts a caught file error, but not a failed action", async () => {
  await using form = await openContacts();
  await form.app.activate();
  await form.agent.keyboard.down("Shift");
  const held = inputState();
  await assert.rejects(form.agent.fs.readText("/no/such/file"));
  assert.deepEqual(inputState(), held);
  await assert.rejects(form.button("Missing").click({ timeout: 100 }));
  assert.notDeepEqual(inputState(), held);
});

guiTest(
  "one script's failure does not release another script's key, but that script's end does",
  async () => {
    await using form = await openContacts();
    using place = workplace();
    await form.app.activate();
    const idle = JSON.stringify(inputState());
    const isHeld = () => JSON.stringify(inputState()) !== idle;
    const holding = form.agent.call("run_script", {
      code: `await agent.keyboard.down("Shift");
      while (!(await agent.fs.list(${JSON.stringify(place.work.path)})).length) await agent.sleep(20);`,
    });
    await waitUntil("hold the key", isHeld);
    await assert.rejects(
      form.agent.call("run_script", { code: `await agent.app("none").activate({ timeout: 100 })` }),
    );
    const heldAfterFailure = isHeld();
    Deno.writeTextFileSync(place.work.at("go"), "");
    await holding;
    assert.deepEqual([heldAfterFailure, isHeld()], [true, false]);
  },
);

guiTest("without a grant, the pointer's position is not told and no key is released", async () => {
  await using agent = createAgent();
  await assert.rejects(agent.mouse.position(), { code: "denied" });
  assert.equal((await agent.call("gui_screen")).pointer, undefined);
  await assert.rejects(agent.keyboard.up("Shift"), { code: "denied" });
  assert.ok((await agent.screen.bounds()).width > 0);
  await using granted = createAgent({ permissions: { allow: { app: ["editor"] } } });
  assert.equal(typeof (await granted.mouse.position()).x, "number");
});

guiTest("with exact, a name's case counts, and its trailing mark still does not", async () => {
  await using form = await openForm("buttons", {
    program: "buttons",
    args: ["Save…", "SAVE"],
    first: /SAVE/,
  });
  const button = (name) => form.app.getByRole("button", { name, exact: true });
  assert.deepEqual([await form.button("save").count(), await button("save").count()], [2, 0]);
  await button("SAVE").click();
  await button("Save").click();
  await form.gets("click", ["SAVE", "Save…"]);
});

guiTest("a call that its script's timeout cuts off is named, and keeps its log in the report", async () => {
  await using form = await openForm("gtk3");
  using place = workplace();
  const code = `await agent.app("${form.name}").getByText("Nowhere").click({ timeout: 600000 })`;
  const { stderr } = await place.agent("-A", "call", "run_script", JSON.stringify({ code, timeout: 5000 }));
  assert.match(stderr, /it had not ended in time[^]*\nIt was in a call of "gui_click"/);
  await place.agent("report", "last", "-o", "report.html");
  assert.match(place.work.read("report.html"), /Call log:[^<]*not yet: no text [^<]*Nowhere/);
});
