import assert from "node:assert/strict";
import { guiTest, onVirtualDesktop, openForm } from "../support/desktop.ts";
import { waitUntil } from "../support/processes.ts";

onVirtualDesktop();

const openQt = (scene, options) => openForm("qt", { program: "pointer-qt", args: [scene], ...options });
const archiveRefs = async ({ app }) =>
  [...(await app.snapshot()).matchAll(/button "Archive".*?\[ref=(\w+)/g)].map(([, ref]) => ref);

/** Archives Mail 1 by its ref, after which that ref's button belongs to Mail 2. */
async function assertRefDiesWithRow(form, [ref]) {
  await form.agent.call("gui_click", { ref });
  await form.app.getByText("Mail 4").waitFor();
  await assert.rejects(form.agent.call("gui_click", { ref }), { code: "gone", sent: false });
  const [newRef] = await archiveRefs(form);
  assert.notEqual(newRef, ref);
  await form.agent.call("gui_click", { ref: newRef });
  await form.gets("archive", ["Mail 1", "Mail 2"]);
}

for (const scale of [1, 2]) {
  guiTest(`qt at ${scale}00 %: wide and partly covered controls are hit`, async () => {
    await using form = await openQt("shapes", { scale });
    await form.app.getByRole("checkbox", { name: "On" }).click();
    await form.app.getByRole("radio", { name: "A" }).click();
    await form.app.getByRole("checkbox", { name: "Extras" }).click();
    await form.button("Covered").click();
    await form.gets("click", ["On", "A", "Extras", "Covered"]);
  });
}

guiTest("separate clicks make no double click, and wait only on a small control", async () => {
  await using form = await openQt("shapes");
  const points = [];
  for (const name of ["One", "One", "One", "x", "x"]) {
    await form.button(name).click();
    points.push((await form.agent.mouse.position()).x);
  }
  assert.notEqual(points[0], points[1]);
  await form.button("x").dblclick();
  await form.button("x").click();
  const { x, y } = await form.agent.mouse.position();
  await form.agent.mouse.click(x, y);
  await form.agent.mouse.down();
  await form.agent.mouse.up();
  await form.gets("click", ["One", "One", "One", ...Array(7).fill("x")]);
  assert.deepEqual(form.received("double"), ["x"]);
});

guiTest("qt: a cell is hit wherever the table has scrolled, and a row's buttons are left alone", async () => {
  await using form = await openQt("table");
  const row = (n) => form.app.getByRole("row", { name: `User ${n}` });
  const order = [10, 11, 39, 27, 3, 14, 0];
  for (const n of order) await row(n).getByRole("cell").last().click();
  await row(25).click();
  await form.gets("row", [25]);
  assert.deepEqual([form.received("edit"), form.received("drop")], [order, []]);
});

guiTest("qt: a ref outlives a change of status, and dies when its row is reused", async () => {
  await using form = await openQt("mails");
  const refs = await archiveRefs(form);
  await form.button("Read all").click();
  await form.app.getByText("read").first().waitFor();
  await assertRefDiesWithRow(form, refs);
});

guiTest("a row that is reused as the pointer arrives is noticed before the press", async () => {
  await using form = await openQt("mails");
  await form.button("Shift on hover").click();
  const refs = await archiveRefs(form);
  await assert.rejects(form.agent.call("gui_click", { ref: refs[0] }), { code: "gone", sent: false });
  assert.deepEqual(form.received("archive"), []);
});

guiTest("a drag follows a goal that moves, and is cancelled if the goal goes", async () => {
  await using form = await openQt("drags");
  const dragToGoal = (name) => form.app.getByText(name).dragTo(form.app.getByText("Goal"));
  await dragToGoal("Stays");
  await dragToGoal("Moves");
  await assert.rejects(dragToGoal("Goes"), { goal: "drop on the goal", sent: true });
  await form.gets("drop", ["Goal", "Goal", "Goes"]);
  assert.deepEqual(form.received("key"), ["Escape"]);
});

for (const version of ["3", "4"]) {
  guiTest(`gtk${version}: an expander and a row are hit beside what they hold`, async () => {
    await using form = await openForm(`gtk${version}`, { program: "pointer-gtk", args: [version] });
    await form.app.getByRole(version === "3" ? "option" : "listitem").nth(1).click();
    await form.gets("row", ["Mail 2"]);
    await assertRefDiesWithRow(form, await archiveRefs(form));
    // GTK 4.8 gives the expander no name.
    await form.app.getByRole("button").nth(1).click();
    await form.gets("expanded", [false]);
    assert.deepEqual(form.received("click"), []);
  });
}

guiTest(
  "web: odd shapes are hit, also under fixed and sticky bars on a page that scrolls smoothly",
  async () => {
    await using form = await openForm("web", { page: "pointer.html" });
    await form.app.getByRole("link").click();
    await form.button("Round").click();
    await form.gets("click", ["short link", "Round"]);
    await form.app.getByRole("listitem").nth(1).click();
    await form.gets("row", ["Mail 2"]);
    const [ref] = await archiveRefs(form);
    await form.agent.call("gui_click", { ref });
    await waitUntil("show the next mail", async () => /Mail 4/.test(await form.app.snapshot()));
    await assert.rejects(form.agent.call("gui_click", { ref }), { code: "gone" });
    await form.app.getByText("Card").dragTo(form.app.getByText("Tray"));
    await form.gets("drop", ["Tray"]);

    const names = ["Inner 28", "Inner 3", "Item 80", "Item 20", "Item 55", "One", "One"];
    for (const name of names) await form.button(name).click();
    await form.gets("click", ["short link", "Round", ...names]);
    assert.deepEqual([form.received("archive"), form.received("double")], [["Mail 1"], []]);
  },
);

guiTest("gtk3: a double click counts right after a click on another row", async () => {
  await using form = await openForm("gtk3", { program: "pointer-gtk", args: ["3", "double"] });
  await form.app.getByText("Mail 1").click();
  await form.app.getByText("Mail 3").dblclick();
  await form.gets("row", ["Mail 3"]);
});

guiTest("gtk3: an item that slides into a popover is hit, and a hidden tick is not denied", async () => {
  await using form = await openForm("gtk3", { program: "pointer-gtk", args: ["3", "popover"] });
  for (let count = 1; count <= 4; count++) {
    for (const name of ["Menu", "Export", "As PDF"]) await form.button(name).click();
    await form.gets("menu", Array(count).fill("PDF"));
    await form.button("As PDF").waitFor({ state: "hidden" });
  }
  await form.button("Menu").click();
  const warnings = form.app.getByRole("checkbox", { name: "Warnings" });
  await assert.rejects(warnings.uncheck(), { found: /reports no tick/, sent: false });
  await assert.rejects(warnings.isChecked(), { found: /reports no tick/ });
});
