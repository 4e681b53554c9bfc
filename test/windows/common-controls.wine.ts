/** Runs inside Windows or Wine, with the built form of common-controls.c in AGENT_TEST_FORM. */
import assert from "node:assert/strict";
import { Deadline } from "../../core/deadline.ts";
import { ClassicControls } from "../../ffi/windows/classic.ts";
import { listWindows } from "../../ffi/windows/windows.ts";
import { PATIENCE_MS, waitUntil } from "../support/processes.ts";
import { launchForm } from "./classic-form.ts";

const BRIEF = { timeout: 2500 };

const CHECKS = {
  async "a toolbar's buttons are named by their text or tooltip"({ app, button, gets }) {
    await button("Bold").check();
    await button("Print").click();
    assert.equal((await button("Print").info()).id, "114");
    await gets("Bold", [1]);
    await gets("tool", ["Print"]);
    assert.equal(await button("Cut").isEnabled(), false);
    assert.equal(await app.getByRole("toolbar").getByRole("button").count(), 3);
  },

  async "a status bar has a text for each part"({ app }) {
    assert.equal(await app.getByRole("status").text(), "Ready\n第 3 行");
  },

  async "a tree's program hears of each opening, and its items are checked and selected"({ app, gets }) {
    const item = (name) => app.getByRole("treeitem", { name });
    await item("Europe").expand();
    await item("Europe").collapse();
    await item("Europe").expand();
    await gets("expand", ["Europe", "Europe"]);
    await item("Town 18").check();
    assert.deepEqual([await item("Town 18").isChecked(), await item("Town 17").isChecked()], [true, false]);
    await app.getByLabel("Places").select("Town 2");
    await gets("branch", "Town 2");
  },

  async "a row that lies under the header is scrolled out before it is clicked"(
    { app, cell, gets, received },
  ) {
    await cell(0, "Item").click();
    await app.press("End");
    await gets("row", 199);
    let row = 199;
    while (!(await cell(row, "Item").info()).states.includes("offscreen")) row--;
    await cell(row, "Item").click();
    await gets("row", row);
    assert.deepEqual(received("sort"), []);
    await app.getByRole("columnheader", { name: "Shelf" }).click();
    await gets("sort", [1]);
  },

  async "a table scrolls sideways to a cell, and back to a check box"({ cell, gets }) {
    await cell(190, "Left").click();
    await gets("row", 190);
    await cell(191, "Item").check();
    await gets("ticked", [191]);
  },

  async "a text for one column does not go into the editor of another"({ cell, gets }) {
    await assert.rejects(cell(192, "Shelf").fill("lost"), { found: /another cell/ });
    await cell(193, "Item").fill("Nut");
    await gets("edited", ["Nut"]);
  },

  "a long table is read whole, or from a cell on"() {
    const window = listWindows().find(({ title }) => title === "Common controls");
    const nothing = { handles: new Set(), hasMenuBar: false };
    const read = (options) =>
      new ClassicControls().read(new Deadline(PATIENCE_MS), window, [], nothing, options).children
        .find(({ role }) => role === "table");
    const whole = read({ wholeTables: true });
    assert.deepEqual([whole.page, whole.children.length], [undefined, 201]);
    const { page, children } = read({ cell: { table: whole.id, row: 70, column: 1 } });
    assert.deepEqual([page.from, children[1].children[1].name], [70, "Shelf 70"]);
  },

  async "a ComboBoxEx has its texts"({ app, gets }) {
    await app.getByLabel("City").select("北京");
    await gets("City", 1);
  },

  async "a field with an up-down control has its range"({ app, gets }) {
    await app.getByRole("spinbutton", { name: "Count" }).setValue(1234);
    await gets("Count", "1234");
    await assert.rejects(app.getByLabel("Count").setValue(2.5), { found: "its program refused" });
    await assert.rejects(app.getByLabel("Count").setValue(5001), { found: "it takes -5 to 5000" });
  },

  async "a RichEdit selects across line ends and surrogate pairs"({ app, gets }) {
    const letter = app.getByLabel("Letter");
    await letter.fill("😀 a\nb\nc 😀 c");
    await letter.selectText("a\nb");
    assert.equal(await letter.selectedText(), "a\nb");
    await letter.selectText("c", { occurrence: 1 });
    await app.type("d");
    await gets("Letter", "😀 a\r\nb\r\nc 😀 d");
  },

  async "the classes of Windows Forms and Delphi are known, and a date is read"({ app, gets }) {
    await app.getByLabel("Legacy").fill("old");
    await gets("Legacy", "old");
    assert.equal(await app.getByLabel("Due").text(), "2031-06-24");
  },

  async "labels that are listed before all fields go to the fields below them"({ app, gets }) {
    await app.getByLabel("Mines").fill("15");
    await app.getByLabel("Rows").fill("9");
    await gets("Mines", "15");
    await gets("Rows", "9");
  },

  async "a text that is cut to the same number is not confirmed"({ app }) {
    await assert.rejects(app.getByLabel("Mines").fill("10.100"), { found: /holds "10.10"/ });
  },

  async "a combo box whose list is always open has its options"({ app, gets }) {
    for (const name of ["Heavy", "R&D", "RD"]) await app.getByLabel("Style").select(name);
    await gets("Style", [5, 1, 0]);
  },

  async "a tick that the program draws itself is not taken for absent"({ agent, app, cell, button }) {
    for (
      const element of [
        app.getByRole("treeitem", { name: "Adware" }),
        cell(191, "Left"),
        button("Delete all"),
      ]
    ) {
      const refusal = { found: /may draw one of its own/ };
      await assert.rejects(element.isChecked(), refusal);
      await assert.rejects(element.uncheck(), refusal);
      await assert.rejects(agent.expect(element).not.toBeChecked(), refusal);
    }
  },

  async "the rows of an owner-drawn list are not given as empty"({ app }) {
    await assert.rejects(app.getByRole("listbox").rows(), { found: /draws them/ });
  },

  async "each link is clicked on its own words"({ app, gets }) {
    for (const name of ["help", "Terms"]) await app.getByRole("link", { name }).click();
    await gets("link", [1, 0]);
  },

  async "keys that would press a risky button need a yes"({ app, questions, gets, received }) {
    await assert.rejects(app.getByLabel("Legacy").press("Enter", BRIEF));
    await assert.rejects(app.getByLabel("Legacy").press("Alt+R", BRIEF));
    // This field leaves Enter to its dialog.
    await assert.rejects(app.getByLabel("Note").type("a\nb", BRIEF));
    assert.deepEqual(questions.map((text) => /Delete all|Remove/.exec(text)?.[0]), [
      "Delete all",
      "Remove",
      "Delete all",
    ]);
    await app.getByLabel("Note").fill("a\nb");
    await gets("Note", "a\r\nb");
    assert.deepEqual(received("click"), []);
  },

  async "a program's own question in a Save dialog is left to the user"({ app, button, folder, received }) {
    const path = `${folder}\\old.txt`;
    Deno.writeTextFileSync(path, "old");
    await button("Export").click();
    await assert.rejects(app.chooseFile(path), { code: "blocked", found: /Pictures will be lost/ });
    assert.deepEqual(received("loss"), []);
  },
};

Deno.test({ name: "common controls", sanitizeOps: false, sanitizeResources: false }, async (t) => {
  const questions = [];
  function confirm(question) {
    questions.push(question);
    return Promise.resolve(question.includes("old.txt"));
  }
  await using form = await launchForm(`${Deno.env.get("AGENT_TEST_FORM")}.exe`, { yes: false, confirm });
  const { agent, app, events, folder } = form;
  const received = (event) => events().filter(([kind]) => kind === event).map(([, value]) => value);
  /** Waits for all values of an event, or if `expected` is no list for the last one. */
  async function gets(event, expected) {
    const actual = () => Array.isArray(expected) ? received(event) : received(event).at(-1);
    await waitUntil(`receive ${event}`, () => String(actual()) === String(expected))
      .catch(() => assert.deepEqual(actual(), expected));
  }
  const button = (name) => app.getByRole("button", { name });
  const cell = (row, column) => app.getByRole("table", { name: "Stock" }).cell({ row, column });
  for (const [name, check] of Object.entries(CHECKS)) {
    await t.step(name, () => check({ agent, app, folder, questions, received, gets, button, cell }));
  }
});
