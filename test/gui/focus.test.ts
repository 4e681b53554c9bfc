import assert from "node:assert/strict";
import { guiTest, onVirtualDesktop, openBlind, openForm, trustingAgent } from "../support/desktop.ts";

onVirtualDesktop();

const LATE = { gtk3: () => openForm("late"), web: () => openForm("web", { page: "late.html" }) };
const refused = { code: "denied", message: /"Delete"/ };

for (const [toolkit, open] of Object.entries(LATE)) {
  guiTest(`${toolkit}: a key after Tab is judged by the new focus, also if that is told late`, async () => {
    await using form = await open();
    await using refusing = trustingAgent({ yes: false });
    const app = refusing.app(form.name);
    await assert.rejects(app.getByText("Two").type("\t "), refused);
    await assert.rejects(app.getByText("One").type("\t\t\n"), refused);
    await app.getByText("Last").press("Shift+Tab");
    await assert.rejects(app.press("Space"), refused);

    await app.getByText("Two").press("Tab");
    await app.getByText("Two").press("Space");
    await app.getByText("Last").press("Space");
    await app.getByText("One").type("\t ");
    await form.gets("click", ["Two", "Last", "Two"]);
  });
}

guiTest("gtk3: a key waits while the focus is between two controls", async () => {
  await using form = await LATE.gtk3();
  await using refusing = trustingAgent({ yes: false });
  const app = refusing.app(form.name);
  await app.getByText("Two").press("ArrowRight");
  await assert.rejects(app.press("Space"), refused);
  await app.getByText("One").press("Space");
  await form.gets("click", ["One"]);
});

guiTest("web: a field that keeps its tabs gets all of them", async () => {
  await using form = await LATE.web();
  const text = "\ta b".repeat(40);
  await form.app.getByLabel("Editor").type(text);
  await form.endsWith("Editor", text);
});

for (const toolkit of ["gtk3", "qt", "web"]) {
  guiTest(`${toolkit}: keys for a window in the back are judged by the control that gets them`, async () => {
    await using form = await openForm(toolkit);
    await using other = await openBlind(form.agent);
    const lines = [];
    await using refusing = trustingAgent({ yes: false, onAction: (line) => lines.push(line) });
    const leave = async (control) => {
      await control.focus();
      await other.app.activate();
    };
    await leave(form.button("Delete"));
    await assert.rejects(refusing.app(form.name).press("Space"), refused);
    await leave(form.app.getByLabel("Password"));
    await refusing.app(form.name).type("hunter2");
    await form.endsWith("Password", "hunter2");
    assert.match(JSON.stringify(lines), /a password/);
    assert.doesNotMatch(JSON.stringify(lines), /hunter2/);

    await leave(form.button("Delete"));
    await form.app.press("Space");
    await form.button("One").click();
    await form.gets("click", ["Delete", "One"]);
  });
}

for (const toolkit of ["gtk3", "gtk4", "qt"]) {
  guiTest(`${toolkit}: Enter in an open menu is judged by its highlighted item`, async () => {
    await using form = await openForm(toolkit);
    await using refusing = trustingAgent({ yes: false, controls: { confirm: ["Save"] } });
    await form.app.activate();
    await form.app.press(toolkit === "gtk4" ? "F10" : "Alt+F");
    await form.app.getByRole("menuitem", { name: "Save" }).waitFor();
    await assert.rejects(refusing.app(form.name).press("Enter"), { code: "denied", message: /"Save"/ });
    await form.app.press("Enter");
    await form.gets("menu", ["Save"]);
  });
}

guiTest("text that reaches a password field by Tab is a secret", async () => {
  await using form = await openForm("gtk3");
  await form.app.getByLabel("Code").type("ann\thunter2");
  await form.endsWith("Password", "hunter2");
  assert.match(form.actions.at(-1), /type a password/);
  assert.doesNotMatch(form.actions.join(), /hunter2/);
});
