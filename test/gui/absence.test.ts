import assert from "node:assert/strict";
import { join } from "node:path";
import { BRIEF, guiTest, onVirtualDesktop, openForm, trustingAgent } from "../support/desktop.ts";
import { ROOT } from "../support/manual.ts";

onVirtualDesktop();

const openQt = (args, options) => openForm("qt", { program: "long-lists-qt", args, options });
const openGtk = (version, rows) =>
  openForm(`gtk${version}`, { program: "long-lists-gtk", args: [String(version), String(rows)] });

guiTest("a table that is read by pages is read whole for a count, an absence or an index", async () => {
  await using form = await openGtk(3, 900);
  const { agent, app } = form;
  const cells = app.getByRole("cell");
  assert.equal(await cells.count(), 900);
  assert.equal(await cells.last().text(), "Invoice 899");
  assert.equal(await cells.nth(500).text(), "Invoice 500");
  await assert.rejects(agent.expect(app.getByText("Invoice 800")).toBeHidden({ timeout: 3000 }), {
    code: "timeout",
  });
  await agent.expect(app.getByText("Invoice 900")).toBeHidden();
});

guiTest("a huge table refuses what its unread rows could change, and nothing else", async () => {
  await using form = await openQt(["invoices", "100000", "100000", "2"]);
  const { agent, app, button } = form;
  const unread = { found: /only rows 1-30 of the 100000/ };
  await assert.rejects(app.getByRole("row").count(), unread);
  await assert.rejects(app.getByRole("row").last().text(BRIEF), unread);
  await assert.rejects(agent.expect(app.getByText("Invoice 7000")).not.toBeVisible(BRIEF), unread);
  await assert.rejects(agent.expect(app.getByText(/^Invoice 1\d$/)).toHaveCount(10, BRIEF), unread);
  await agent.expect(app.getByRole("row")).not.toHaveCount(3);
  assert.equal(await app.getByRole("cell").first().text(), "Invoice 0");
  await button("One").click();
  await button("Yes").click();
  await button("Yes").waitFor({ state: "hidden" });
  await agent.expect(app.getByRole("dialog", { name: "Question" })).toBeHidden();
  await agent.expect(app.getByRole("text", { name: "Go on?" })).toBeHidden();
  assert.deepEqual(form.received("top"), []);
});

guiTest("all columns of a wide table are read", async () => {
  await using form = await openQt(["invoices", "3", "3", "300"]);
  assert.equal((await form.app.getByRole("table").rows())[2][299], "2/299");
  assert.equal(await form.app.getByText("1/290").count(), 1);
});

guiTest("a Qt model that fetches rows is scrolled until it has them all, and back", async () => {
  await using form = await openQt(["invoices", "130", "37", "1"]);
  const table = form.app.getByRole("table");
  assert.equal((await table.rows({ limit: 5 })).length, 5);
  assert.deepEqual(form.received("fetched"), []);
  assert.equal((await table.rows()).length, 130);
  assert.equal(await table.getByRole("cell").count(), 130);
  await form.endsWith("top", 0);
  assert.deepEqual(form.received("current").filter((row) => row > 0), []);
});

guiTest("widgets in Qt's cells are found by sight, and not counted as absent", async () => {
  const notices = [];
  await using form = await openQt(["widgets"], { onNotice: (line) => notices.push(line) });
  const { agent, app, button } = form;
  await button("Refund").nth(1).click();
  await form.gets("refund", [1]);
  await assert.rejects(agent.expect(button("Refund").first()).toBeHidden(BRIEF), { code: "timeout" });
  await assert.rejects(button("Refund").count(), { found: /does not describe/ });
  await assert.rejects(app.getByRole("spinbutton").count(), { found: /does not describe/ });
  await agent.expect(button("Yes")).toBeHidden();
  assert.equal((await app.getByRole("table").rows()).length, 40);
  assert.match(notices.join("\n"), /read as empty/);
  assert.deepEqual(form.received("spun"), []);
});

guiTest("a GTK 4 list counts its rows out of view, and is scrolled through once it reuses them", async () => {
  {
    await using form = await openGtk(4, 100);
    assert.equal(await form.app.getByRole("listitem").count(), 100);
    assert.equal((await form.app.getByRole("list").rows()).length, 100);
  }
  await using form = await openGtk(4, 260);
  const list = form.app.getByRole("list");
  await assert.rejects(form.app.getByText("Invoice 250").count(), { found: /only its first rows/ });
  assert.deepEqual(await list.rows({ from: 1, limit: 2 }), [["Invoice 1"], ["Invoice 2"]]);
  assert.equal(await form.button("Yes").count(), 0);
  const expected = Array.from({ length: 260 }, (_, index) => [`Invoice ${index}`]);
  assert.deepEqual(await list.rows({ timeout: 120_000 }), expected);
});

guiTest("a page's stated sizes and its loading are believed", async () => {
  await using form = await openForm("web", { page: "long-lists.html" });
  const named = (role, name) => form.app.getByRole(role, { name });
  await assert.rejects(named("table", "Invoices").rows(), { found: /only its first rows/ });
  await assert.rejects(named("table", "Scrolled").rows({ limit: 1 }), { found: /only the rows near/ });
  const towns = named("listbox", "Towns").getByRole("option");
  await assert.rejects(towns.count(), { found: /only the rows near/ });
  await assert.rejects(towns.first().text(BRIEF), { found: /not known which/ });
  assert.deepEqual(await named("table", "Whole").rows(), [["Bolt"]]);
  assert.equal(await named("list", "Short").getByRole("listitem").count(), 2);
  await form.button("One").click();
  assert.equal(await named("list", "Results").getByRole("listitem").count(), 2);
});

guiTest("what OCR reads is marked, and what it cannot read is not called absent", async () => {
  const notices = [];
  const options = { onNotice: (line) => notices.push(line) };
  await using form = await openForm("tk", { program: "hard-to-read", options });
  const { app } = form;
  assert.equal(await app.getByText("Step 1 of 3").count(), 0);
  await assert.rejects(app.getByText("正在保存").count(), { found: /cannot read the script/ });
  await assert.rejects(app.getByText("Größe ändern").count(), { found: /which may be/ });
  await assert.rejects(app.getByText("Your files are being copied").count(), { found: /several pieces/ });

  assert.match(await app.snapshot(), /button "One" \[ocr\] \[ref/);
  const { seen, confidence } = await form.button("One").info();
  assert.ok(seen === "OCR" && confidence >= 80);
  assert.equal(await form.button("One").text(), "One");
  assert.deepEqual(notices, []);
  const { text, phrases } = await app.ocr();
  assert.ok(phrases.find((phrase) => phrase.text === "Step 2 of 3").confidence >= 80);
  assert.equal(await app.text(), text);
  assert.match(notices.join("\n"), /may have misread/);
});

guiTest("a text that only OCR can read counts for toContainText, and for its negation", async () => {
  await using agent = trustingAgent();
  const editor = await agent.launch("abiword");
  await editor.type("Invoice overdue\nSecond line");
  await agent.expect(editor).toContainText("overdue");
  for (const part of ["overdue", /over\w+/, "overdue Second"]) {
    await assert.rejects(agent.expect(editor).not.toContainText(part, BRIEF), { code: "timeout" });
  }
  await agent.expect(editor).not.toContainText("Payment received");
  await editor.kill();

  const installer = await agent.launch(join(ROOT, "examples/programs/old-installer"));
  await agent.expect(installer).toContainText("Install to");
  await assert.rejects(agent.expect(installer).not.toContainText("Install to", BRIEF), { code: "timeout" });
  await agent.expect(installer).not.toContainText("Payment received");
  await installer.kill();
});
